// SPDX-License-Identifier: GPL-2.0-or-later
/* Which hosts Prometheus has, what they are called, and when they were scraped. */
#include <sys/param.h>

#include "prometheus.h"

/*
 * Each exporter has the first. The second lets those count whose other series were dropped. Some
 * servers refuse a pattern for a metric's name.
 */
#define LISTED "rdma_scrape_success{instance!=\"\"$H"
#define STATES "rdma_port_state_id{instance!=\"\"$H"
#define SAMPLES(range) \
	"count_over_time(" LISTED "}" range ") or count_over_time(" STATES "}" range ")"
#define SCRAPED(offset) "count by(instance)(" SAMPLES("[$W] " offset) ")"
/* A host that has long been down is known by what it said before the range. */
#define NAMED "rdma_host_info{instance!=\"\"$H}"

#define USUAL_SCRAPE_MS 15000
#define SCRAPE_MIN_MS 100

static void add_count(struct prom_session *session, const struct series *series)
{
	session_instance(session, series)->samples = series->value;
}

static int gap_order(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static double time_at(json_object *samples, size_t i)
{
	json_object *pair = json_object_array_get_idx(samples, i);

	return length_of(pair) ? json_object_get_double(json_object_array_get_idx(pair, 0)) : 0;
}

/* One host's scrapes tell how far apart they are, and when the server began to make them. */
static void add_scrapes(struct prom_session *session, const struct series *series)
{
	const size_t count = length_of(series->samples);
	const double range_ms = (double)session->promql.range_ms;
	VEC(double) gaps = { 0 };
	double gap_ms, since_ms;

	for (size_t i = 1; i < count; i++)
		vec_push(&gaps, time_at(series->samples, i) - time_at(series->samples, i - 1));
	if (!gaps.count)
		return;
	vec_sort(&gaps, gap_order);
	gap_ms = gaps.at[(gaps.count - 1) / 2] * 1000 + 0.5;
	since_ms = (double)session->to_ms - time_at(series->samples, 0) * 1000 + gap_ms;
	if (gap_ms > 0 && gap_ms <= range_ms + 1)
		session->promql.scrape_ms = MAX((int64_t)gap_ms, SCRAPE_MIN_MS);
	if (since_ms > 0)
		session->since_ms = MAX(session->since_ms, (int64_t)MIN(since_ms, range_ms));
	vec_free(&gaps);
}

static void add_first(struct prom_session *session, const struct series *series)
{
	session_instance(session, series)->first_ns =
		session_time(session, series) - session->promql.grid.step_ms * NS_PER_MS;
}

static void add_last(struct prom_session *session, const struct series *series)
{
	session_instance(session, series)->last_ns = session_time(session, series);
}

static void add_covered(struct prom_session *session, const struct series *series)
{
	const double covered_ms = MAX(series->value, 0) * (double)session->promql.grid.step_ms;

	session->fleet->step_ns = session->promql.grid.step_ms * NS_PER_MS;
	session_instance(session, series)->covered_ns =
		(int64_t)MIN(covered_ms, (double)session->promql.range_ms) * NS_PER_MS;
}

static void add_gap(struct prom_session *session, const struct series *series)
{
	struct instance *instance = session_instance(session, series);
	const int64_t gap_ns =
		session_time(session, series) - session->promql.grid.step_ms * NS_PER_MS;

	if (gap_ns < instance->last_ns)
		instance->gap_ns = gap_ns;
}

static void add_down(struct prom_session *session, const struct series *series)
{
	struct instance *instance = session_instance(session, series);

	if (!instance->covered_ns)
		instance->failure = "Prometheus could not scrape it (up is 0)";
}

static void add_unlisted(struct prom_session *session, const struct series *series)
{
	session_instance(session, series)->failure = "its exporter could not list the devices";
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
	struct stat_error note;

	error_set(
		&note, EEXIST,
		"%.0f instance%s scraped under several sets of labels, and taken for one host each",
		series->value, series->value > 1 ? "s are" : " is");
	error_hint(&note, "if they are in different clusters, choose one with \"match\"");
	if (!session->fleet->notes.count)
		vec_push(&session->fleet->notes, note);
}

/* clang-format off */
static const struct question questions[] = {
	{ "min_over_time(timestamp(" SCRAPED("$O") ")$S)", STEPS_OF_PRESENCE, add_first },
	{ "max_over_time(timestamp(" SCRAPED("$O") ")$S)", STEPS_OF_PRESENCE, add_last },
	{ "count_over_time((" SCRAPED("$O") ")$S)", STEPS_OF_PRESENCE, add_covered },
	{ "min_over_time(timestamp(" SCRAPED("$P") " unless " SCRAPED("$O") ")$S)",
	  STEPS_OF_PRESENCE, add_gap },
	/* The targets that never answered, of the scrape jobs that have exporters. */
	{ "max by(instance)(max_over_time(up{instance!=\"\"$H}[$R]) and on(job) "
	  "count by(job)(" SAMPLES("[$R]") ")) == 0", STEPS_NONE, add_down },
	{ "min by(instance)(avg_over_time(rdma_scrape_success{instance!=\"\"$H}[$R])) < 0.75",
	  STEPS_NONE, add_unlisted },
	{ "max by(instance)(max_over_time(rdma_scrape_netns_hidden{instance!=\"\"$H}[$R])) > 0",
	  STEPS_NONE, add_hiding },
	{ "topk by(instance)(1, max by(instance,host,exported_host)(count_over_time(" NAMED "[$R]) "
	  "or 0 * count_over_time(" NAMED "[6h] offset $R)))", STEPS_NONE, add_name },
	{ "count(count by(instance)(rdma_scrape_success{instance!=\"\"$H}) > 1)", STEPS_NONE, add_doubles },
};
/* clang-format on */

/* What the instances that could go by one name have been found to be. */
struct claim {
	int64_t first_ns, last_ns;
	bool is_taken, is_contested;
};

/* Several instances are one host only if they ran one after the other, as a DaemonSet's pods do. */
static void add_claim(struct claim *claim, const struct instance *instance, int64_t step_ns)
{
	const int64_t overlap_ns =
		MIN(claim->last_ns, instance->last_ns) - MAX(claim->first_ns, instance->first_ns);

	if (!instance->covered_ns)
		return;
	claim->is_contested |=
		claim->is_taken && (overlap_ns > 2 * step_ns || overlap_ns >= instance->covered_ns);
	claim->first_ns =
		claim->is_taken ? MIN(claim->first_ns, instance->first_ns) : instance->first_ns;
	claim->last_ns = MAX(claim->last_ns, instance->last_ns);
	claim->is_taken = true;
}

static void add_without_port(struct name_table *names, const char *address)
{
	const char *colon = strrchr(address, ':');
	const bool has_port = colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
	char *bare = xstrndup(address, has_port ? (size_t)(colon - address) : strlen(address));

	name_table_add(names, bare);
	free(bare);
}

/* By the name that its exporter gives, or else by its address: with the port, if that is needed. */
static void name_hosts(struct prom_session *session)
{
	const word_list *addresses = &session->instance_names.names;
	struct claim *claims = xcalloc(addresses->count + 1, sizeof(*claims));
	struct name_table names = { 0 }, bare = { 0 };

	for (size_t i = 0; i < addresses->count; i++) {
		const struct instance *instance = &session->instances.at[i];

		add_claim(&claims[name_table_add(&names, instance->name)], instance,
			  session->fleet->step_ns);
		add_without_port(&bare, addresses->at[i]);
	}
	for (size_t i = 0; i < addresses->count; i++) {
		struct instance *instance = &session->instances.at[i];
		const char *name = instance->name;

		if (!name[0] || claims[name_table_add(&names, name)].is_contested)
			name = bare.names.count == addresses->count ? bare.names.at[i]
								    : addresses->at[i];
		/* One that only an old name is left of is no target any more. */
		if (instance->samples > 0 || instance->failure)
			instance->host = fleet_host(session->fleet, name);
	}
	name_table_free(&names);
	name_table_free(&bare);
	free(claims);
}

static void merge_into_host(const struct prom_session *session, const struct instance *instance)
{
	struct fleet_host *host = instance->host;

	if (!instance->covered_ns) {
		host->failure = host->covered_ns ? host->failure : instance->failure;
		return;
	}
	host->failure = host->covered_ns && host->failure ? host->failure : instance->failure;
	host->first_ns =
		host->covered_ns ? MIN(host->first_ns, instance->first_ns) : instance->first_ns;
	host->gap_ns = host->gap_ns ? host->gap_ns : instance->gap_ns;
	host->last_ns = MAX(host->last_ns, instance->last_ns);
	host->covered_ns =
		MIN(host->covered_ns + instance->covered_ns, session->promql.range_ms * NS_PER_MS);
	host->interval_ns = session->promql.scrape_ms * NS_PER_MS;
}

static int sample_order(const void *a, const void *b)
{
	const struct instance *left = *(const struct instance *const *)a;
	const struct instance *right = *(const struct instance *const *)b;

	return left->samples != right->samples ? COMPARE(left->samples, right->samples)
					       : COMPARE(left, right);
}

static void find_scrape_interval(struct prom_session *session)
{
	VEC(const struct instance *) sorted = { 0 };

	vec_for_each(instance, &session->instances)
		vec_push(&sorted, instance);
	vec_sort(&sorted, sample_order);
	if (sorted.count)
		session->promql.instance =
			session->instance_names.names
				.at[sorted.at[sorted.count / 2] - session->instances.at];
	vec_free(&sorted);
	session->promql.scrape_ms = USUAL_SCRAPE_MS;
	session_ask(session,
		    &(struct question){ LISTED ",instance=$I}[$R]", STEPS_NONE, add_scrapes });
	if (!session->since_ms)
		session_ask(session, &(struct question){ STATES ",instance=$I}[$R]", STEPS_NONE,
							 add_scrapes });
	/* Windows that reach back before a new server's first scrape would water its rates down. */
	if (!session->fleet->from_ns && session->since_ms)
		session->promql.range_ms = session->since_ms;
}

bool ask_hosts(struct prom_session *session)
{
	struct stat_error err;

	session_ask(session, &(struct question){ "max by(instance)(" SAMPLES("[$R]") ")",
						 STEPS_NONE, add_count });
	if (!session->instances.count && !session->has_failed) {
		error_set(
			&err, ENODATA,
			"Prometheus at %.100s has no series of \"rdmastat export\" in the range%s",
			session->url, session->promql.matchers.all[0] ? " that match" : "");
		fleet_add_problem(session->fleet, &err);
	}
	if (!session->instances.count)
		return false;
	find_scrape_interval(session);
	if (!session->since_ms && !session->has_failed) {
		error_set(&err, ENODATA, "most hosts have fewer than two scrapes in the range");
		fleet_add_problem(session->fleet, &err);
	}
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++)
		session_ask(session, &questions[i]);
	name_hosts(session);
	vec_for_each(instance, &session->instances)
		if (instance->host)
			merge_into_host(session, instance);
	return true;
}
