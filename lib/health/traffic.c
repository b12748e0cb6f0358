// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules on how links are used. Each gives a note, since the use may be meant. */
#include <ctype.h>
#include <sys/param.h>

#include "health/judges.h"

/* Traffic is judged by its sums over this time, so that a moment does not count. */
#define STRETCH_NS (30 * NS_PER_S)
/* Shares of a link's speed. */
#define USED_SHARE 0.01
#define BUSY_SHARE 0.1
#define FULL_SHARE 0.5
#define FAR_MORE 10

static double bits_a_second(uint64_t bytes, int64_t ns)
{
	return 8 * (double)bytes / ns_to_seconds(ns);
}

static bool fills(const struct history *link, double rate, double share)
{
	return value_is_set(link->facts[FACT_SPEED]) &&
	       rate > share * (double)link->facts[FACT_SPEED].number;
}

/* Opens or extends a finding that covers the stretch. */
static struct finding *add_finding(struct engine *engine, enum rule_id id,
				   const struct history *link)
{
	struct finding *finding = findings_event(engine, KIND(id, link));

	finding->from_ns = MIN(finding->from_ns, engine->to_ns - link->stretch.length_ns);
	finding->times = 1;
	return finding;
}

/* A port's bytes include those of its VFs, which have links of their own. */
static bool has_vfs(const struct engine *engine, const struct history *link)
{
	return vec_any(other, &engine->links,
		       strcmp(value_text((*other)->facts[FACT_PF_DEVICE]), link->link.name) == 0);
}

static void judge_protocol(struct engine *engine, const struct history *link)
{
	const struct stretch *stretch = &link->stretch;
	const uint64_t all = MAX(stretch->rx.port, stretch->tx.port);
	const double rate = bits_a_second(all, stretch->length_ns);

	/* TCP seldom fills a tenth of a fast link. */
	if (MAX(stretch->rx.rdma, stretch->tx.rdma) < all / 100 &&
	    fills(link, rate, BUSY_SHARE / 2) && !has_vfs(engine, link) &&
	    !value_is_set(link->facts[FACT_IS_VF]))
		finding_set_detail(add_finding(engine, RULE_NO_RDMA, link), "%.1f Gb/s",
				   rate / 1e9);
}

/* The busiest priority without PFC, if those with it cannot hold half of the RDMA; else -1. */
static int lossy_priority(const struct history *link, const struct traffic *traffic)
{
	const char *pfc = value_text(link->facts[FACT_PFC]);
	uint64_t guarded = 0, most = traffic->rdma / 2;
	int busiest = -1;

	for (int priority = 0; priority < PRIORITIES; priority++) {
		if (strchr(pfc, '0' + priority)) {
			guarded += traffic->of_priority[priority];
		} else if (traffic->of_priority[priority] > most) {
			most = traffic->of_priority[priority];
			busiest = priority;
		}
	}
	return isdigit((unsigned char)pfc[0]) && guarded < traffic->rdma / 2 &&
			       fills(link, bits_a_second(traffic->rdma, link->stretch.length_ns),
				     USED_SHARE)
		       ? busiest
		       : -1;
}

static void judge_priority(struct engine *engine, const struct history *link)
{
	const int sent = lossy_priority(link, &link->stretch.tx);
	const int priority = sent >= 0 ? sent : lossy_priority(link, &link->stretch.rx);
	const char *map = value_text(link->facts[FACT_DSCP_MAP]);
	struct sentence advice = { "" };
	struct finding *finding;
	int wanted;

	if (priority < 0)
		return;
	finding = add_finding(engine, RULE_LOSSY_PRIORITY, link);
	finding->found = number_value((uint64_t)priority);
	finding->expected = link->facts[FACT_PFC];
	wanted = finding->expected.text[0] - '0';
	if (strcmp(value_text(link->facts[FACT_TRUST]), "pcp") == 0)
		advice = finding_fill(finding, "Run `mlnx_qos -i {netdev} --trust dscp`. ");
	/* By default the priority is the DSCP over 8. The usual 106 is DSCP 26, with ECN. */
	if (!map[0] || strcmp(map, "default") == 0)
		sentence_add(&advice, "Start jobs with NCCL_IB_TC=%d or UCX_IB_TRAFFIC_CLASS=%d.",
			     wanted * 32 + 10, wanted * 32 + 10);
	else
		sentence_add(&advice, "Set NCCL_IB_TC to 4 times a DSCP that has priority %d.",
			     wanted);
	finding_replace_text(&finding->hint, advice.text);
}

static void end_stretch(struct engine *engine, struct history *link)
{
	if (history_is_active(link) && history_is_for_jobs(link)) {
		judge_protocol(engine, link);
		judge_priority(engine, link);
	}
	link->stretch = (struct stretch){ 0 };
}

void traffic_add(struct engine *engine, struct history *link, const struct evidence *evidence)
{
	struct stretch *stretch = &link->stretch;

	stretch->length_ns += engine->length_ns;
	if (fills(link, bits_a_second(evidence->rx_bytes, MAX(engine->length_ns, 1)), USED_SHARE))
		link->busy_ns = engine->to_ns;
	stretch->rx.rdma += evidence->rx_bytes;
	stretch->tx.rdma += evidence->tx_bytes;
	vec_for_each(growth, &evidence->counters) {
		struct traffic *traffic = growth->name[0] == 'r' ? &stretch->rx : &stretch->tx;
		const char *rest;

		if (!counts_netdev_bytes(growth->info))
			continue;
		rest = growth->name + strlen("tx_");
		if (strcmp(rest, "bytes_phy") == 0)
			traffic->port += growth->delta;
		else if (starts_with(rest, "prio") && rest[4] >= '0' && rest[4] < '0' + PRIORITIES)
			traffic->of_priority[rest[4] - '0'] += growth->delta;
	}
	stretch->is_complete = evidence->has_bytes && stretch->length_ns > 0 &&
			       evidence->parts[PART_PORT].state != PART_DEFERRED &&
			       evidence->parts[PART_PORT].state != PART_LATE &&
			       evidence->parts[PART_NETDEV].state <= PART_READ;
	if (stretch->is_complete && stretch->length_ns >= STRETCH_NS)
		end_stretch(engine, link);
}

/* In bits a second over all of the time, in the busier direction; negative if unknown. */
static double load_of(const struct history *link)
{
	return link->bytes_ns > 0
		       ? bits_a_second(MAX(link->rx_bytes, link->tx_bytes), link->bytes_ns)
		       : -1;
}

static void judge_rail(struct engine *engine, const struct history *link,
		       const history_list *siblings)
{
	const double own = load_of(link);
	size_t busier = 0, idler = 0;

	vec_for_each(each, siblings) {
		const double other = load_of(*each);

		busier += fills(*each, other, BUSY_SHARE) && other > own * FAR_MORE;
		idler += other >= 0 && own > other * FAR_MORE &&
			 !values_differ(link->facts[FACT_SPEED], (*each)->facts[FACT_SPEED]);
	}
	if (own >= 0 && busier * 2 > siblings->count)
		findings_conclude(engine, RULE_QUIET_RAIL, link)->amount = busier;
	else if (fills(link, own, FULL_SHARE) && idler &&
		 (idler * 2 > siblings->count || idler + 1 == siblings->count))
		findings_conclude(engine, RULE_BUSY_RAIL, link)->amount = idler;
}

/* The netdev of a bond has a counter tx_memberN_bytes for each member that may send. */
static void judge_bond(struct engine *engine, const struct history *link)
{
	const struct counter_history *busiest = NULL;
	struct finding *finding;
	uint64_t sum = 0;
	size_t member;

	vec_for_each(counter, &link->counters) {
		if (!starts_with(counter->name, "tx_member"))
			continue;
		sum += counter->total;
		busiest = busiest && busiest->total >= counter->total ? busiest : counter;
	}
	/* A bond that has lost a member for a time sends unevenly for that reason. */
	if (!busiest || link->members.count < 2 || link->lost_member.name[0] ||
	    busiest->total / FAR_MORE <= sum - busiest->total ||
	    !fills(link, bits_a_second(sum, MAX(engine->clock_ns, 1)), BUSY_SHARE))
		return;
	member = strtoul(busiest->name + strlen("tx_member"), NULL, 10);
	finding = findings_conclude(engine, RULE_UNEVEN_BOND, link);
	finding->amount = (uint64_t)(100 * ((double)busiest->total / (double)sum));
	finding_set_detail(finding, "%s",
			   member < link->members.count ? link->members.at[member].name : "?");
}

void traffic_finish(struct engine *engine)
{
	history_list siblings = { 0 };

	vec_for_each(link, &engine->links) {
		/* What is left over counts only in a look that is shorter than a stretch. */
		if ((*link)->stretch.is_complete &&
		    (*link)->stretch.length_ns * 2 > engine->clock_ns)
			end_stretch(engine, *link);
		history_siblings(*link, &engine->links, &siblings);
		judge_rail(engine, *link, &siblings);
		judge_bond(engine, *link);
	}
	vec_free(&siblings);
}
