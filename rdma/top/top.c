// SPDX-License-Identifier: GPL-2.0-or-later
#include "top.h"

#include "detail.h"
#include "wording.h"

/* The longest that a view waits for its first rates, however long the interval. */
#define FIRST_WAIT_NS NS_PER_S

/* Both QP views keep the sums by process going, but only one needs the costly list of QPs. */
static const unsigned int parts_of[] = {
	[VIEW_LINKS] = SAMPLE_TOTALS | SAMPLE_SPEED,
	[VIEW_PROCESSES] = SAMPLE_COUNTERS | SAMPLE_PROCESSES | SAMPLE_UNCOUNTED,
	[VIEW_COUNTERS] = SAMPLE_COUNTERS | SAMPLE_PROCESSES,
};

void top_init(struct top *top, struct cli *cli, const struct request *request)
{
	*top = (struct top){
		.totals = sampler_for(cli, request, 0),
		.qps = sampler_for(cli, request, 0),
		.interval_ns = request->interval_ns ? request->interval_ns : NS_PER_S,
	};
	top->qps.keep_ended_ns = TROUBLE_NS;
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_init(&top->views[id], id);
}

void top_free(struct top *top)
{
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_free(&top->views[id]);
	sampler_free(&top->totals);
	sampler_free(&top->qps);
}

struct view *top_view(struct top *top)
{
	return &top->views[top->opened ? VIEW_DETAIL : top->tab];
}

const struct sampler *top_sampler(const struct top *top)
{
	return top->tab == VIEW_LINKS ? &top->totals : &top->qps;
}

const struct row *top_subject(const struct top *top)
{
	return vec_find(&top->views[top->tab].rows, &top->subject, row_key_compare);
}

bool top_is_behind(const struct top *top)
{
	return parts_of[top->tab] & ~top_sampler(top)->parts;
}

/* Counted from the last sample, so no key can cause a short interval and its wild rates. */
int64_t top_due_ns(const struct top *top)
{
	const struct sampler *sampler = top_sampler(top);
	const bool eager = sampler->ticks == 1 || top_is_behind(top);

	if (top->paused || top->helping)
		return INT64_MAX;
	if (!sampler->ticks)
		return 0;
	return sampler->time_ns +
	       (eager && top->interval_ns > FIRST_WAIT_NS ? FIRST_WAIT_NS : top->interval_ns);
}

static void follow_subject(struct top *top)
{
	struct view *detail = &top->views[VIEW_DETAIL];

	detail_follow(&detail->rows, top_subject(top));
	view_arrange(detail);
}

int top_sample(struct top *top, error_list *problems)
{
	struct sampler *sampler = top->tab == VIEW_LINKS ? &top->totals : &top->qps;
	int ret;

	sampler->parts = parts_of[top->tab];
	ret = sampler_tick(sampler, problems);
	vec_for_each(link, &sampler->links)
		if ((*link)->gone)
			phrase_add(&top->removed, LINK_FMT, LINK_ARG(&(*link)->link));
	for (enum view_id id = 0; id < VIEW_DETAIL; id++) {
		if ((id == VIEW_LINKS) != (top->tab == VIEW_LINKS))
			continue;
		row_list_follow(&top->views[id].rows, id, sampler);
		view_arrange(&top->views[id]);
	}
	if (top->opened)
		follow_subject(top);
	return ret;
}

void top_open_selected(struct top *top)
{
	const struct row *row = view_selected(&top->views[top->tab]);

	if (!row || top->opened)
		return;
	top->opened = true;
	top->subject = row->key;
	top->subject_name = say_identity(row);
	view_free(&top->views[VIEW_DETAIL]);
	view_init(&top->views[VIEW_DETAIL], VIEW_DETAIL);
	follow_subject(top);
}
