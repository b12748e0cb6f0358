// SPDX-License-Identifier: GPL-2.0-or-later
#include "top.h"

#include "detail.h"
#include "wording.h"

/* The longest that a view waits for its first rates, however long the interval. */
#define FIRST_WAIT_NS NS_PER_S

/* Both QP views keep the sums by process going, but only one needs the costly list of QPs. */
static const struct {
	enum grouping by;
	enum part_id counters; /* the part that its rates come from */
	unsigned int parts;
} needs[VIEW_DETAIL] = {
	[VIEW_LINKS] = { BY_LINK, PART_DRIVER, PARTS_OF_LINK | PART_BIT(PART_SPEED) },
	[VIEW_PROCESSES] = { BY_PROCESS, PART_COUNTERS,
			     PART_BIT(PART_COUNTERS) | PART_BIT(PART_QPS) |
				     PART_BIT(PART_SETTINGS) },
	[VIEW_COUNTERS] = { BY_COUNTER, PART_COUNTERS, PART_BIT(PART_COUNTERS) },
};

void top_init(struct top *top, struct source *source, int64_t interval_ns)
{
	*top = (struct top){
		.source = source,
		.sample.keep_ended_ns = TROUBLE_NS,
		.interval_ns = interval_ns ? interval_ns : NS_PER_S,
	};
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_init(&top->views[id], id);
}

void top_free(struct top *top)
{
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_free(&top->views[id]);
	sample_free(&top->sample);
	top->source->close(top->source);
}

struct view *top_view(struct top *top)
{
	return &top->views[top->opened ? VIEW_DETAIL : top->tab];
}

const struct entry *top_subject(const struct top *top)
{
	vec_for_each(entry, &top->views[top->tab].entries)
		if (entry->id == top->subject)
			return entry;
	return NULL;
}

bool top_is_behind(const struct top *top)
{
	return needs[top->tab].parts & ~top->parts;
}

void top_demand(struct top *top)
{
	const struct tab *tab = &top->tabs[top->tab];
	const int64_t soon_ns = top->interval_ns < FIRST_WAIT_NS ? top->interval_ns : FIRST_WAIT_NS;
	const bool resting = top->paused || top->helping, behind = top_is_behind(top);
	struct demand *demand = &top->source->demand;

	/* A view that was read a moment ago waits, since a short interval gives wild rates. */
	demand->now = !resting && behind &&
		      (demand->now || demand->parts != needs[top->tab].parts) &&
		      (!tab->ticks || top->sample.time_ns - tab->time_ns >= soon_ns);
	demand->interval_ns = resting ? 0 : behind || tab->ticks < 2 ? soon_ns : top->interval_ns;
	if (!resting)
		demand->parts = needs[top->tab].parts;
}

static void follow_subject(struct top *top)
{
	struct view *detail = &top->views[VIEW_DETAIL];

	detail_follow(&detail->entries, top_subject(top));
	view_arrange(detail);
}

void top_apply(struct top *top, struct tick *tick)
{
	const struct sample *sample = &top->sample;

	sample_apply(&top->sample, tick);
	/* The view may have changed while the tick was under way, so the tick says what it read. */
	top->parts = sample->links.count ? 0 : ~0U;
	vec_for_each(link, &sample->links) {
		if ((*link)->presence != LINK_PRESENT)
			phrase_add(&top->removed, LINK_FMT, LINK_ARG(&(*link)->link));
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if ((*link)->status[id].state != PART_SKIPPED)
				top->parts |= PART_BIT(id);
	}
	for (enum view_id id = 0; id < VIEW_DETAIL; id++) {
		const bool was_read = top->parts & PART_BIT(needs[id].counters);
		struct tab *tab = &top->tabs[id];

		if (was_read)
			*tab = (struct tab){ tab->ticks + 1, sample->time_ns, sample->wall_ns,
					     tab->ticks ? sample->time_ns - tab->time_ns : 0 };
		entries_follow(&top->views[id].entries, sample, needs[id].by, was_read);
		view_arrange(&top->views[id]);
	}
	if (top->opened)
		follow_subject(top);
}

void top_open_selected(struct top *top)
{
	const struct entry *entry = view_selected(&top->views[top->tab]);

	if (!entry || top->opened)
		return;
	top->opened = true;
	top->subject = entry->id;
	top->subject_name = say_identity(entry);
	view_free(&top->views[VIEW_DETAIL]);
	view_init(&top->views[VIEW_DETAIL], VIEW_DETAIL);
	follow_subject(top);
}
