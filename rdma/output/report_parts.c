// SPDX-License-Identifier: GPL-2.0-or-later
/* What the parts of the report share. */
#include "output/report_parts.h"

#include <bsd/string.h>
#include <time.h>

#include "base/times.h"

static struct tm local_time(int64_t wall_ns)
{
	const time_t seconds = wall_ns / NS_PER_S;
	struct tm local = { 0 };

	localtime_r(&seconds, &local);
	return local;
}

struct amount report_time(const struct report *report, int64_t wall_ns, bool with_seconds)
{
	static const char *const layouts[2][2] = { { "%H:%M", "%H:%M:%S" },
						   { "%m-%d %H:%M", "%m-%d %H:%M:%S" } };
	const struct tm from = local_time(report->totals->from_ns);
	const struct tm to = local_time(report->totals->to_ns), local = local_time(wall_ns);
	const bool with_date = from.tm_yday != to.tm_yday || from.tm_year != to.tm_year ||
			       from.tm_yday != local.tm_yday;
	struct amount clock = { "" };

	strftime(clock.text, sizeof(clock.text), layouts[with_date][with_seconds], &local);
	strlcat(clock.text, zone_if_ambiguous(wall_ns).text, sizeof(clock.text));
	return clock;
}

const struct value *report_facts(const struct report *report, const struct row *row)
{
	const struct value *facts = NULL;

	vec_for_each(link, &report->engine->links)
		if (report->with_facts && link_same_name(&(*link)->link, &row->link->link) &&
		    strcmp((*link)->host, row->host) == 0)
			facts = (*link)->facts;
	return facts;
}

size_t count_lines(const struct out *text)
{
	size_t lines = 0;

	for (size_t i = 0; i < text->used; i++)
		lines += text->at[i] == '\n';
	return lines;
}

bool report_has_many_hosts(const struct report *report)
{
	const row_list *rows = &report->rows;

	return rows->count && strcmp(rows->at[0].host, vec_last(rows)->host) != 0;
}

/* What grew while a device moved has no namespace, and is in the host's row. */
static const char *netns_of(const struct link *link)
{
	return link->netns.name[0] ? link->netns.name : NETNS_HOST;
}

bool finding_is_at(const struct finding *finding, const struct row *row)
{
	const struct link *link = &row->link->link;

	if (!finding->history)
		return strcmp(finding->host, row->host) == 0;
	return link_same_name(&finding->link, link) && strcmp(finding->host, row->host) == 0 &&
	       (!finding_is_growth(finding) ||
		strcmp(netns_of(&finding->link), netns_of(link)) == 0);
}

static bool has_share(const struct finding *finding, const struct row *row)
{
	vec_for_each(share, &finding->shares.largest)
		if (row->group ? group_compare(&share->group, row->group) == 0
			       : owner_compare(&share->owner, row->owner) == 0 &&
					 memcmp(&share->workload, row->workload,
						sizeof(share->workload)) == 0)
			return true;
	return false;
}

static bool is_of_another_job(const struct share *share, const struct row *row)
{
	const char *job = row->by == BY_JOB && row->group ? row->group->name
			  : row->workload		  ? row->workload->job
							  : "";

	return job[0] && share->workload.job[0] && strcmp(job, share->workload.job) != 0;
}

/*
 * The kernel does not list every QP, so growth that is mostly in no counter may be anyone's. And a
 * counter ends with its QPs, so what it saw after its last reading is in no share.
 */
static bool may_have_caused(const struct finding *finding, const struct row *row)
{
	if (!finding_unowned(finding))
		return false;
	if (finding->amount > 2 * (shares_sum(&finding->shares) + finding->shares.of_others) &&
	    finding->from_ns < row->to_ns && finding->to_ns > row->from_ns)
		return true;
	vec_for_each(share, &finding->shares.largest)
		if (share->owner.kind == OWNER_SHARED && !is_of_another_job(share, row))
			return true;
	return (finding->from_ns < row->uncounted_to_ns &&
		finding->to_ns > row->uncounted_from_ns) ||
	       row->folded || (finding->to_ns > row->to_ns && !row->is_final);
}

bool finding_concerns(const struct finding *finding, const struct row *row)
{
	if (!finding_is_at(finding, row))
		return false;
	if (row->by == BY_LINK)
		return true;
	if (finding->from_ns > row->to_ns || finding->to_ns < row->from_ns)
		return false;
	return !finding->of_qps || has_share(finding, row) || may_have_caused(finding, row);
}
