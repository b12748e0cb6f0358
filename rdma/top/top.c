// SPDX-License-Identifier: GPL-2.0-or-later
#include "top.h"

#include "wording.h"

/* The longest that a view waits for its first rates, however long the interval. */
#define FIRST_WAIT_NS NS_PER_S
/* A view is up to date without these. */
#define PARTS_EXTRA \
	(PART_BIT(PART_IDENTITY) | PART_BIT(PART_DEVICE) | PART_BIT(PART_PCIE) | PARTS_OF_CAUSES)

#define GROUPINGS_OF_OWNERS                                                       \
	(GROUPING_BIT(BY_PROCESS) | GROUPING_BIT(BY_JOB) | GROUPING_BIT(BY_POD) | \
	 GROUPING_BIT(BY_USER) | GROUPING_BIT(BY_CGROUP))

static const enum grouping groupings[VIEW_DETAIL] = { BY_LINK, BY_PROCESS, BY_JOB,  BY_POD,
						      BY_USER, BY_CGROUP,  BY_PEER, BY_COUNTER };

/* The part that a view's rates come from. */
static unsigned int counters_of(enum view_id id)
{
	return PART_BIT(id == VIEW_LINKS ? PART_DRIVER : PART_COUNTERS);
}

/* Every QP view keeps the sums by owner going, but that of the counters needs no list of QPs. */
static unsigned int parts_of(enum view_id id)
{
	if (id == VIEW_LINKS)
		return PARTS_OF_EVIDENCE & ~PART_BIT(PART_COUNTERS);
	return rows_parts(groupings[id]) | (id == VIEW_COUNTERS ? 0 : PART_BIT(PART_SETTINGS));
}

void top_init(struct top *top, struct source *source, int64_t interval_ns, bool replays,
	      const struct qp_filter *filter, enum grouping by)
{
	*top = (struct top){
		.source = source,
		.sample = { .filter = filter,
			    .groupings =
				    GROUPINGS_OF_OWNERS | (replays ? GROUPING_BIT(BY_PEER) : 0) },
		.owners = VIEW_PROCESSES,
		.interval_ns = interval_ns || replays ? interval_ns : NS_PER_S,
		.replays = replays,
		.paused = replays,
	};
	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_init(&top->views[id], id);
	for (enum view_id id = 0; id < VIEW_DETAIL; id++) {
		top->totals[id].by = groupings[id];
		if (groupings[id] == by)
			top_show(top, id);
	}
	/* A recording costs the NIC nothing, so every view is kept up to date. */
	if (replays)
		source->demand.parts = PART_BIT(PART_COUNT) - 1;
}

void top_restart(struct top *top)
{
	const struct sample fresh = { .filter = top->sample.filter,
				      .groupings = top->sample.groupings };

	for (enum view_id id = 0; id < VIEW_COUNT; id++)
		view_free(&top->views[id]);
	for (enum view_id id = 0; id < VIEW_DETAIL; id++)
		totals_free(&top->totals[id]);
	engine_free(&top->engine);
	sample_free(&top->sample);
	top->engine = (struct engine){ 0 };
	top->sample = fresh;
	memset(top->tabs, 0, sizeof(top->tabs));
}

void top_free(struct top *top)
{
	top_restart(top);
	tick_free(&top->playback.next);
	top->source->close(top->source);
}

void top_show(struct top *top, enum view_id id)
{
	top->tab = id;
	top->opened = false;
	if (id >= VIEW_PROCESSES && id <= VIEW_PEERS)
		top->owners = id;
	if (id == VIEW_PEERS && !(top->sample.groupings & GROUPING_BIT(BY_PEER))) {
		top->sample.groupings |= GROUPING_BIT(BY_PEER);
		top->peers_are_late = top->tabs[VIEW_COUNTERS].ticks;
	}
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
	const unsigned int parts =
		top->replays ? counters_of(top->tab) : parts_of(top->tab) & ~PARTS_EXTRA;

	return (parts & ~top->parts) || (top->tab == VIEW_PEERS && !top->tabs[VIEW_PEERS].ticks);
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
	const unsigned int parts = parts_of(top->tab);
	const struct qp_filter *filter = top->sample.filter;
	/* Once shown, peers are read with all QP counters, to keep their sums going. */
	const bool with_peers =
		top->tab != VIEW_LINKS &&
		((top->sample.groupings & GROUPING_BIT(BY_PEER)) || (filter && filter->peer));
	struct demand *demand = &top->source->demand;

	/* A view that was read a moment ago waits, since a short interval gives wild rates. */
	demand->now = !resting && behind &&
		      (demand->now || demand->parts != parts || demand->with_peers != with_peers) &&
		      (!tab->ticks || top->sample.time_ns - tab->time_ns >= soon_ns);
	demand->interval_ns = resting ? 0 : behind || tab->ticks < 2 ? soon_ns : top->interval_ns;
	if (!resting) {
		demand->parts = parts;
		demand->with_peers = with_peers;
	}
}

void top_update_subject(struct top *top)
{
	struct view *detail = &top->views[VIEW_DETAIL];

	detail_update(&detail->entries, top_subject(top));
	view_arrange(detail);
}

static void add_tick(struct top *top, struct tick *tick)
{
	const struct sample *sample = &top->sample;

	/* A process that ends early in a long step must still be there at its end. */
	top->sample.keep_ended_ns = TROUBLE_NS + (top->is_merging ? top_step_ns(top) : 0);
	sample_apply(&top->sample, tick);
	engine_add_sample(&top->engine, sample);
	for (enum view_id id = 0; top->is_merging && id < VIEW_DETAIL; id++)
		totals_add(&top->totals[id], sample);
	vec_for_each(link, &sample->links)
		if ((*link)->presence != LINK_PRESENT && !sample->rebooted)
			phrase_add(&top->removed, LINK_FMT, LINK_ARG(&(*link)->link));
}

void top_merge(struct top *top, struct tick *tick)
{
	for (enum view_id id = 0; !top->is_merging && id < VIEW_DETAIL; id++) {
		totals_free(&top->totals[id]);
		totals_add(&top->totals[id], &top->sample);
		totals_restart(&top->totals[id]);
	}
	top->is_merging = true;
	add_tick(top, tick);
}

static void update_view(struct top *top, enum view_id id, int64_t from_ns)
{
	const struct sample *sample = &top->sample;
	const bool was_read = top->parts & counters_of(id);
	struct tab *tab = &top->tabs[id];
	row_list means = { 0 };

	if (was_read)
		*tab = (struct tab){ tab->ticks + 1, sample->time_ns, sample->wall_ns,
				     tab->ticks && !sample->rebooted
					     ? sample->time_ns - tab->time_ns
					     : 0 };
	if (top->is_merging)
		totals_rows(&top->totals[id], sample, &means);
	entries_update(&top->views[id].entries,
		       &(struct step){ sample, &top->engine, groupings[id], from_ns, &means,
				       was_read, id == VIEW_PEERS && top->peers_are_late });
	view_arrange(&top->views[id]);
	vec_free(&means);
}

void top_apply(struct top *top, struct tick *tick)
{
	const struct sample *sample = &top->sample;
	const int64_t from_ns = top->is_merging ? top->totals[VIEW_LINKS].from_ns : tick->wall_ns;

	add_tick(top, tick);
	/* The view may have changed while the tick was under way, so the tick says what it read. */
	top->parts = sample->links.count ? 0 : ~0U;
	vec_for_each(link, &sample->links)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if ((*link)->status[id].state != PART_SKIPPED)
				top->parts |= PART_BIT(id);
	for (enum view_id id = 0; id < VIEW_DETAIL; id++)
		if (id != VIEW_PEERS || (sample->groupings & GROUPING_BIT(BY_PEER)))
			update_view(top, id, from_ns);
	top->is_merging = false;
	if (top->opened)
		top_update_subject(top);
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
	top_update_subject(top);
}
