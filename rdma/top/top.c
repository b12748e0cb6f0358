// SPDX-License-Identifier: GPL-2.0-or-later
#include "top.h"

#include "detail.h"
#include "wording.h"

/* The longest that a view waits for its first rates, however long the interval. */
#define FIRST_WAIT_NS NS_PER_S
/* A view is up to date without these. */
#define PARTS_EXTRA (PART_BIT(PART_IDENTITY) | PART_BIT(PART_DEVICE) | PART_BIT(PART_PCIE))

/* Both QP views keep the sums by process going, but only one needs the costly list of QPs. */
static const struct {
	enum grouping by;
	enum part_id counters; /* the part that its rates come from */
	unsigned int parts;
} needs[VIEW_DETAIL] = {
	[VIEW_LINKS] = { BY_LINK, PART_DRIVER,
			 PARTS_OF_LINK | PART_BIT(PART_SPEED) | PART_BIT(PART_IDENTITY) |
				 PART_BIT(PART_PCIE) },
	[VIEW_PROCESSES] = { BY_PROCESS, PART_COUNTERS,
			     PART_BIT(PART_COUNTERS) | PART_BIT(PART_QPS) |
				     PART_BIT(PART_SETTINGS) },
	[VIEW_COUNTERS] = { BY_COUNTER, PART_COUNTERS, PART_BIT(PART_COUNTERS) },
};

void top_init(struct top *top, struct source *source, int64_t interval_ns, bool replays)
{
	*top = (struct top){
		.source = source,
		.sample.keep_ended_ns = TROUBLE_NS,
		.interval_ns = interval_ns || replays ? interval_ns : NS_PER_S,
		.replays = replays,
		.paused = replays,
	};
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_init(&top->views[id], id);
	/* A recording costs the NIC nothing, so every view is kept up to date. */
	for (enum view_id id = 0; replays && id < VIEW_DETAIL; id++)
		source->demand.parts |= needs[id].parts;
}

void top_restart(struct top *top)
{
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_free(&top->views[id]);
	means_withdraw(&top->playback.means);
	sample_free(&top->sample);
	top->sample = (struct sample){ .keep_ended_ns = TROUBLE_NS };
	memset(top->tabs, 0, sizeof(top->tabs));
}

void top_free(struct top *top)
{
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_free(&top->views[id]);
	means_withdraw(&top->playback.means);
	sample_free(&top->sample);
	tick_free(&top->playback.next);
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
	const unsigned int parts = top->replays ? PART_BIT(needs[top->tab].counters)
						: needs[top->tab].parts & ~PARTS_EXTRA;

	return parts & ~top->parts;
}

int64_t top_step_ns(const struct top *top)
{
	return top->interval_ns > top->playback.recorded_ns ? top->interval_ns
							    : top->playback.recorded_ns;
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

void top_follow_subject(struct top *top)
{
	struct view *detail = &top->views[VIEW_DETAIL];

	detail_follow(&detail->entries, top_subject(top));
	view_arrange(detail);
}

static void take_tick(struct top *top, struct tick *tick)
{
	const struct sample *sample = &top->sample;

	sample_apply(&top->sample, tick);
	vec_for_each(link, &sample->links)
		if ((*link)->presence != LINK_PRESENT && !sample->rebooted)
			phrase_add(&top->removed, LINK_FMT, LINK_ARG(&(*link)->link));
}

void top_merge(struct top *top, struct tick *tick)
{
	if (!top->is_merging) {
		means_withdraw(&top->playback.means);
		means_begin(&top->playback.means, &top->sample);
	}
	top->is_merging = true;
	/* A process that ends early in a long step must still be there at its end. */
	top->sample.keep_ended_ns = TROUBLE_NS + top_step_ns(top);
	take_tick(top, tick);
	entries_note_links(&top->views[VIEW_LINKS].entries, &top->sample);
}

void top_apply(struct top *top, struct tick *tick)
{
	const struct sample *sample = &top->sample;

	means_withdraw(&top->playback.means);
	take_tick(top, tick);
	if (top->is_merging)
		means_show(&top->playback.means, sample);
	top->is_merging = false;
	top->sample.keep_ended_ns = TROUBLE_NS;
	/* The view may have changed while the tick was under way, so the tick says what it read. */
	top->parts = sample->links.count ? 0 : ~0U;
	vec_for_each(link, &sample->links)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if ((*link)->status[id].state != PART_SKIPPED)
				top->parts |= PART_BIT(id);
	for (enum view_id id = 0; id < VIEW_DETAIL; id++) {
		const bool was_read = top->parts & PART_BIT(needs[id].counters);
		struct tab *tab = &top->tabs[id];

		if (was_read)
			*tab = (struct tab){ tab->ticks + 1, sample->time_ns, sample->wall_ns,
					     tab->ticks && !sample->rebooted
						     ? sample->time_ns - tab->time_ns
						     : 0 };
		entries_follow(&top->views[id].entries, sample, needs[id].by, was_read);
		view_arrange(&top->views[id]);
	}
	if (top->opened)
		top_follow_subject(top);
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
	top_follow_subject(top);
}
