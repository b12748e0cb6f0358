// SPDX-License-Identifier: GPL-2.0-or-later
/* Which hosts Prometheus has, what they are called, and when they were scraped. */
#include <sys/param.h>

#include "prometheus.h"

#define OF_HOST(metric) metric "{instance!=\"\"$H}"
#define LISTED OF_HOST("rdma_scrape_success")
#define NAMED OF_HOST("rdma_host_info")

void add_scrapes(struct prom_session *session, const struct series *series)
{
	struct instance *instance = session_instance(session, series);

	vec_for_each(point, &series->points) {
		struct step *step = session_step(session, instance, point);

		step->scraped_ns = MAX(step->scraped_ns, scrape_time(point->value));
		instance->first_ns = earlier_time(instance->first_ns, step->scraped_ns);
		instance->last_ns = MAX(instance->last_ns, step->scraped_ns);
	}
}

static void add_unlisted(struct prom_session *session, const struct series *series)
{
	vec_for_each(point, &series->points)
		session_step(session, session_instance(session, series), point)->is_unlisted = true;
}

static void add_down(struct prom_session *session, const struct series *series)
{
	session_instance(session, series)->is_down = true;
}

static void add_hiding(struct prom_session *session, const struct series *series)
{
	session_instance(session, series)->hides_links = true;
}

/* Prometheus renames an exporter's label if the target has one of that name. */
static void add_name(struct prom_session *session, const struct series *series)
{
	const char *renamed = text_of(series->labels, "exported_host");

	session_instance(session, series)->name =
		fleet_text(session->fleet, renamed[0] ? renamed : text_of(series->labels, "host"));
}

static void add_doubles(struct prom_session *session, const struct series *series)
{
	const double count = series->points.at[0].value;
	struct stat_error note;

	error_set(
		&note, EEXIST,
		"%.0f instance%s scraped under several sets of labels, and taken for one host each",
		count, count > 1 ? "s are" : " is");
	error_hint(&note, "if they are in different clusters, choose one with \"match\"");
	if (!session->fleet->notes.count)
		vec_push(&session->fleet->notes, note);
}

/* clang-format off */
static const struct question questions[] = {
	{ "max by(instance)(" SCRAPED(LISTED) ")", EACH_STEP, add_scrapes },
	{ "min by(instance)(min_over_time(" LISTED "[$W] $O)) == 0", EACH_STEP, add_unlisted },
	/* The targets that never answered, of the scrape jobs that have exporters. */
	{ "max by(instance)(max_over_time(" OF_HOST("up") "[$R] $O) and on(job) count by(job)("
	  "count_over_time(" LISTED "[$R] $O) or count_over_time(" OF_HOST("rdma_port_state_id") "[$R] $O))) == 0",
	  ONCE, add_down },
	{ "max by(instance)(max_over_time(" OF_HOST("rdma_scrape_netns_hidden") "[$R] $O)) > 0", ONCE, add_hiding },
	/* A host that has long been down is known by what it said before the range. */
	{ "topk by(instance)(1, max by(instance,host,exported_host)(count_over_time(" NAMED "[$R] $O) "
	  "or 0 * count_over_time(" NAMED "[6h] offset $R)))", ONCE, add_name },
	{ "count(count by(instance)(" LISTED " $O) > 1)", ONCE, add_doubles },
};
/* clang-format on */

void ask_hosts(struct prom_session *session)
{
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++)
		session_ask(session, &questions[i], NULL);
}

/* What the instances that could go by one name have been found to be. */
struct claim {
	int64_t first_ns, last_ns;
	bool is_contested;
};

/* Several instances are one host only if they ran one after the other, as a DaemonSet's pods do. */
static void add_claim(struct claim *claim, const struct instance *instance, int64_t step_ns)
{
	const int64_t overlap_ns =
		MIN(claim->last_ns, instance->last_ns) - MAX(claim->first_ns, instance->first_ns);

	claim->is_contested |= claim->last_ns && instance->last_ns &&
			       (overlap_ns > MAX(2 * step_ns, LEVEL_WINDOW_NS) ||
				2 * overlap_ns >= instance->last_ns - instance->first_ns);
	claim->first_ns = earlier_time(claim->first_ns, instance->first_ns);
	claim->last_ns = MAX(claim->last_ns, instance->last_ns);
}

static const char *without_port(struct fleet *fleet, const char *address)
{
	const char *colon = strrchr(address, ':');
	const bool has_port = colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
	char *bare = xstrndup(address, has_port ? (size_t)(colon - address) : strlen(address));

	address = fleet_text(fleet, bare);
	free(bare);
	return address;
}

static void check_scrapes(struct prom_session *session)
{
	const int64_t from_ns = session->promql.start_ms * NS_PER_MS - STEPS_MAX * NS_PER_MS;
	size_t hosts = 0, short_of_scrapes = 0;
	struct stat_error err;

	vec_for_each(each, &session->instances) {
		const struct instance *instance = *each;
		const struct step *step = instance->steps;

		if (instance->last_ns < from_ns)
			continue;
		while (step->scraped_ns < from_ns)
			step++;
		hosts++;
		short_of_scrapes += step->scraped_ns == instance->last_ns;
	}
	if (2 * short_of_scrapes < hosts)
		return;
	if (hosts)
		error_set(&err, ENODATA, "most hosts have fewer than two scrapes in the range");
	else
		error_set(
			&err, ENODATA,
			"Prometheus at %.100s has no series of \"rdmastat export\" in the range%s",
			session->url, session->promql.matchers.all[0] ? " that match" : "");
	fleet_add_problem(session->fleet, &err);
}

/* By the name that its exporter gives, or else by its address: with the port, if that is needed. */
void name_hosts(struct prom_session *session)
{
	const word_list *addresses = &session->instance_names.names;
	struct claim *claims = xcalloc(addresses->count + 1, sizeof(*claims));
	struct name_table names = { 0 }, bare = { 0 };

	check_scrapes(session);
	for (size_t i = 0; i < addresses->count; i++) {
		const struct instance *instance = session->instances.at[i];

		add_claim(&claims[name_table_add(&names, instance->name)], instance,
			  session->fleet->step_ns);
		name_table_add(&bare, without_port(session->fleet, addresses->at[i]));
	}
	for (size_t i = 0; i < addresses->count; i++) {
		struct instance *instance = session->instances.at[i];
		const char *name = instance->name;

		if (!name[0] || claims[name_table_add(&names, name)].is_contested)
			name = bare.names.count == addresses->count ? bare.names.at[i]
								    : addresses->at[i];
		/* One that only an old name or an old scrape is left of is no target any more. */
		if (instance->last_ns <= session->promql.start_ms * NS_PER_MS && !instance->is_down)
			continue;
		instance->host = fleet_host(session->fleet, name);
		instance->host->address = without_port(session->fleet, addresses->at[i]);
	}
	name_table_free(&names);
	name_table_free(&bare);
	free(claims);
}
