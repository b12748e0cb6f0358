// SPDX-License-Identifier: GPL-2.0-or-later
/* Which hosts and links are compared with each other, and what is usual among them. */
#include <bsd/string.h>
#include <sys/param.h>

#include "base/hostlist.h"
#include "fleet/correlation.h"
#include "model/netns.h"
#include "model/workload.h"

/* Clocks and the ends of copies may differ by this much, in a range four times as long. */
#define SLACK_NS (60 * NS_PER_S)
/* A link is idle below this part of the traffic of its rail's busiest. */
#define IDLE_SHARE 0.02
/* A host is idle below this part of the traffic of the fleet's busiest link. */
#define IDLE_HOST_SHARE 0.001
#define FEW_MAX 3
#define DIGITS "0123456789"

typedef VEC(double) value_list;

int64_t time_slack(const struct correlation *corr, const struct fleet_host *host)
{
	const int64_t length_ns = corr->verdict.to_ns - corr->verdict.from_ns;
	/* A lone interval is all that there is of a host, so to lack it is no small thing. */
	const int64_t intervals_ns = MIN(3 * host->interval_ns, length_ns / 2);

	return MAX(MAX(intervals_ns, corr->fleet->step_ns), MIN(SLACK_NS, length_ns / 4));
}

static int compare_without_digits(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, DIGITS);
		b += strspn(b, DIGITS);
		if (*a != *b || !*a)
			return COMPARE((unsigned char)*a, (unsigned char)*b);
	}
}

/* Hosts of one make may number their devices differently, as with one more card in some. */
static int make_compare(const struct fleet_link *a, const struct fleet_link *b)
{
	int order = a->ifname == b->ifname ? 0 : compare_without_digits(a->ifname, b->ifname);

	if (!order)
		order = COMPARE(a->port, b->port);
	if (!order)
		order = strcmp(a->board, b->board);
	return order ? order : strcmp(a->link_layer, b->link_layer);
}

int rail_compare(const struct fleet_link *a, const struct fleet_link *b)
{
	const int order = a->ifname == b->ifname ? 0 : strverscmp(a->ifname, b->ifname);

	return order ? order : make_compare(a, b);
}

static int link_order(const void *a, const void *b)
{
	const struct compared_link *left = a, *right = b;
	const int order = rail_compare(left->link, right->link);

	return order ? order : strcmp(left->link->netns, right->link->netns);
}

static int host_order(const void *a, const void *b)
{
	const struct compared_host *left = a, *right = b;

	return host_name_compare(left->host->name, right->host->name);
}

struct compared_host *compared_host(const struct correlation *corr, const struct fleet_host *host)
{
	return vec_find(&corr->hosts, &(struct compared_host){ .host = host }, host_order);
}

struct compared_link *compared_link(const struct correlation *corr,
				    const struct fleet_address *address)
{
	vec_for_each(link, &compared_host(corr, address->host)->links)
		if (link->link == address->link)
			return link;
	return NULL;
}

static void add_links(struct compared_host *host)
{
	vec_for_each(link, &host->host->links) {
		if (!(*link)->is_auxiliary)
			vec_push(&host->links, (struct compared_link){ *link, host });
		vec_for_each(job, &(*link)->jobs)
			vec_push(&host->jobs, *job);
	}
	vec_sort(&host->links, link_order);
	vec_unique(&host->jobs, id_compare);
}

static bool is_the_job(const struct correlation *corr, uint32_t job)
{
	struct workload workload = { 0 };

	strlcpy(workload.job, corr->fleet->job_names.names.at[job], sizeof(workload.job));
	return workload_is_job(&workload, corr->job);
}

void sort_hosts(struct correlation *corr)
{
	vec_for_each(host, &corr->fleet->hosts)
		vec_push(&corr->hosts, (struct compared_host){ *host, .is_in_scope = !corr->job });
	vec_sort(&corr->hosts, host_order);
	vec_for_each(host, &corr->hosts) {
		add_links(host);
		vec_for_each(job, &host->jobs)
			host->is_in_scope = host->is_in_scope || is_the_job(corr, *job);
	}
}

static bool has_left(const struct correlation *corr, const struct compared_link *link)
{
	const struct fleet_host *host = link->host->host;

	return link->link->was_removed ||
	       (link->link->last_ns && !link->link->is_unread && !corr->fleet->is_partial &&
		!corr->fleet->omits_idle_links && !host->hides_links &&
		host->last_ns - link->link->last_ns > time_slack(corr, host));
}

/* Whether another link came as this one left, as when a device is renamed. */
static bool has_successor(const struct correlation *corr, const struct compared_link *link)
{
	const struct fleet_host *host = link->host->host;

	vec_for_each(other, &link->host->links)
		if (other != link && other->link->board == link->link->board &&
		    other->link->first_ns > link->link->first_ns &&
		    other->link->first_ns + corr->fleet->step_ns >= link->link->last_ns &&
		    other->link->first_ns - host->first_ns > corr->fleet->step_ns)
			return true;
	return false;
}

bool is_in_pod(const struct fleet_link *link)
{
	return link->netns[0] && strcmp(link->netns, NETNS_HOST) != 0;
}

/* The same port in the namespace in which it was seen last, if it was seen in several; or NULL. */
static const struct compared_link *last_place_of(const struct compared_link *link)
{
	const struct compared_link *last = NULL;
	size_t places = 0;

	vec_for_each(other, &link->host->links) {
		if (other->link->ifname != link->link->ifname ||
		    other->link->port != link->link->port)
			continue;
		places++;
		if (!last || other->link->last_ns > last->link->last_ns)
			last = other;
	}
	return places > 1 ? last : NULL;
}

/*
 * Puts the links that make the host's kind first. VFs come and go with containers, so they count
 * only on a host that has nothing else.
 */
static void choose_rails(const struct correlation *corr, struct compared_host *host)
{
	VEC(struct compared_link) rails = { 0 }, others = { 0 };
	bool has_function = false;

	vec_for_each(link, &host->links)
		has_function |= !link->link->is_vf;
	vec_for_each(each, &host->links) {
		struct compared_link link = *each;
		const struct compared_link *last = last_place_of(each);
		const bool is_replaced =
			last ? last != each : has_left(corr, each) && has_successor(corr, each);

		link.has_moved = last;
		if (is_replaced || (has_function && link.link->is_vf)) {
			vec_push(&others, link);
			continue;
		}
		link.is_gone = has_left(corr, each) && !link.link->is_vf;
		vec_push(&rails, link);
	}
	host->rail_count = rails.count;
	host->links.count = 0;
	vec_for_each(link, &rails)
		vec_push(&host->links, *link);
	vec_for_each(link, &others)
		vec_push(&host->links, *link);
	vec_free(&rails);
	vec_free(&others);
}

static int kind_compare(const struct compared_host *a, const struct compared_host *b)
{
	int order = COMPARE(a->rail_count, b->rail_count);

	for (size_t i = 0; !order && i < a->rail_count; i++)
		order = make_compare(a->links.at[i].link, b->links.at[i].link);
	return order;
}

static int kind_order(const void *a, const void *b)
{
	const struct compared_host *left = *(struct compared_host *const *)a;
	const struct compared_host *right = *(struct compared_host *const *)b;
	const int order = kind_compare(left, right);

	return order ? order : COMPARE(left, right);
}

static int value_order(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* Of the links that were read and have at least that much traffic. */
static struct spread spread_of(const struct rail *rail, enum fleet_signal signal, double traffic)
{
	struct spread spread = { 0 };
	value_list values = { 0 };

	vec_for_each(each, &rail->links) {
		const struct fleet_link *link = (*each)->link;

		if (link->stretch_ns && (link->is_active || !link->has_state) &&
		    (!link->is_unread || (link->known & SIGNAL_BIT(signal))) &&
		    link->level[SIGNAL_TRAFFIC].value >= traffic)
			vec_push(&values, link->level[signal].value);
	}
	vec_sort(&values, value_order);
	if (values.count >= KIND_MIN) {
		const size_t last = values.count - 1;
		const size_t few = MIN(FEW_MAX, MAX(1, values.count / 8));

		spread = (struct spread){ values.count,	       values.at[0],
					  values.at[last / 4], values.at[last / 2],
					  values.at[last - 1], values.at[last - few] };
	}
	vec_free(&values);
	return spread;
}

/* Idle links have no errors either, so they would make every busy one look noisy. */
static void find_spreads(struct rail *rail)
{
	double busiest = 0;

	vec_for_each(link, &rail->links) {
		busiest = MAX(busiest, (*link)->link->level[SIGNAL_TRAFFIC].value);
		rail->active += (*link)->link->is_active;
		rail->active_in_pods += (*link)->link->is_active && is_in_pod((*link)->link);
	}
	for (enum fleet_signal signal = SIGNAL_FIRST_RATE; signal < SIGNAL_TRAFFIC; signal++) {
		rail->spread[signal] = spread_of(rail, signal, busiest * IDLE_SHARE);
		/* Load does not excuse damage. */
		if (!rail->spread[signal].count && signal == SIGNAL_LINK_ERRORS)
			rail->spread[signal] = spread_of(rail, signal, 0);
	}
}

static void find_rails(struct correlation *corr, const struct kind *kind)
{
	for (size_t i = 0; i < kind->hosts[0]->rail_count; i++) {
		struct rail *rail = xcalloc(1, sizeof(*rail));

		rail->kind = kind;
		for (size_t host = 0; host < kind->count; host++) {
			vec_push(&rail->links, &kind->hosts[host]->links.at[i]);
			kind->hosts[host]->links.at[i].rail = rail;
		}
		find_spreads(rail);
		vec_push(&corr->rails, rail);
	}
}

static double traffic_of(const struct compared_host *host)
{
	double traffic = 0;

	vec_for_each(link, &host->links)
		traffic = MAX(traffic, link->link->level[SIGNAL_TRAFFIC].value);
	return traffic;
}

static void find_idle_hosts(struct correlation *corr)
{
	double busiest = 0;

	vec_for_each(host, &corr->hosts)
		busiest = MAX(busiest, traffic_of(host));
	vec_for_each(host, &corr->hosts)
		host->is_idle = !host->jobs.count && traffic_of(host) < busiest * IDLE_HOST_SHARE;
}

void find_kinds(struct correlation *corr)
{
	find_idle_hosts(corr);
	vec_for_each(host, &corr->hosts) {
		choose_rails(corr, host);
		if (host->rail_count)
			vec_push(&corr->by_kind, host);
	}
	vec_sort(&corr->by_kind, kind_order);
	vec_for_each(host, &corr->by_kind) {
		if (host == corr->by_kind.at || kind_compare(host[-1], *host))
			vec_push(&corr->kinds, (struct kind){ host, 0 });
		vec_last(&corr->kinds)->count++;
	}
	vec_for_each(kind, &corr->kinds)
		find_rails(corr, kind);
}

bool is_many(size_t count, const struct kind *kind)
{
	return count >= (kind->count <= 16 ? 3 : 4);
}
