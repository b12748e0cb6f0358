// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules on whether a link is there and up. */
#include <sys/param.h>

#include "health/judges.h"

/* A link that was down for longer than this before it moved had failed. */
#define MOVE_NS (15 * NS_PER_S)
/* A host that shuts down takes its links down in about this time before its last sample. */
#define SHUTDOWN_NS (30 * NS_PER_S)

enum {
	STATE_INIT = 2,
	STATE_ARMED = 3,
};

static uint64_t drops_total(const struct drops *drops)
{
	return MAX(drops->seen, MAX(drops->counted[0], drops->counted[1]));
}

/* Those that are no sign of flapping. */
static uint64_t drops_apart(const struct drops *drops)
{
	return MIN(MAX(drops->apart[0], drops->apart[1]) + drops->excused, drops_total(drops));
}

/* Makes the drops take in something that happened since `from_ns`. */
static struct drops *drops_since(const struct engine *engine, struct history *link, int64_t from_ns)
{
	struct drops *drops = &link->drops;

	if (engine->to_ns - drops->to_ns > FLAPPING_NS)
		drops->earlier = 0;
	if (!drops_total(drops) || from_ns - drops->to_ns > FINDINGS_CLOSE_NS) {
		if (engine->to_ns - drops->to_ns <= FLAPPING_NS)
			drops->earlier += drops_total(drops) - drops_apart(drops);
		*drops = (struct drops){ .earlier = drops->earlier, .from_ns = from_ns };
	}
	drops->to_ns = engine->to_ns;
	return drops;
}

void link_state_end_baseline(struct history *link)
{
	struct drops *drops = &link->drops;

	*drops =
		(struct drops){ .earlier = drops->earlier + drops_total(drops) - drops_apart(drops),
				.to_ns = drops->to_ns };
}

/* A link that drops and returns between two readings shows in its counters alone. */
void link_state_count_drops(struct engine *engine, struct history *link,
			    const struct growth *growth)
{
	const bool of_netdev = growth->info->family == FAMILY_NETDEV;
	const int64_t from_ns = growth_start(engine, growth);
	const int64_t span_ns = engine->to_ns - from_ns;
	struct drops *drops;

	if (link->moved_ns && engine->to_ns - MAX(growth->span_ns, 0) <= link->moved_ns)
		return;
	drops = drops_since(engine, link, from_ns);
	drops->counted[of_netdev] += growth->delta;
	/* A state file has a tick for each drop of the last hour, so any others are older. */
	if (span_ns >= FLAPPING_NS &&
	    (engine->is_baseline || (uint64_t)(span_ns / FLAPPING_NS) >= growth->delta - 1))
		drops->apart[of_netdev] += growth->delta;
	drops->at_least |= growth->is_saturated;
	drops->counter = growth->name;
	link->was_active = true;
	link->start_ns = 0;
}

/* A new MTU or PFC resets the link. The drop and the setting may be read in either order. */
void link_state_excuse_drop(const struct engine *engine, struct history *link)
{
	if (values_differ(link->facts[FACT_MTU], link->former[FACT_MTU]) ||
	    values_differ(link->facts[FACT_PFC], link->former[FACT_PFC]))
		link->set_ns = engine->to_ns;
	if (link->set_ns && llabs(link->set_ns - link->drops.to_ns) <= FINDINGS_CLOSE_NS &&
	    drops_total(&link->drops) > drops_apart(&link->drops)) {
		link->drops.excused++;
		link->set_ns = 0;
	}
}

static struct finding *ongoing(const struct engine *engine, enum rule_id id,
			       const struct history *link)
{
	struct finding *finding = findings_find(engine, KIND(id, link));

	return finding && finding->ongoing ? finding : NULL;
}

/* The kernel closes a netdev that moves, which takes its Ethernet link down until it is opened. */
static void add_move(struct engine *engine, struct history *link)
{
	struct finding *down = ongoing(engine, RULE_DOWN, link);
	const bool was_down = link->state && link->state != PORT_STATE_ACTIVE;

	if (strcmp(value_text(link->facts[FACT_LINK_LAYER]), "InfiniBand") == 0 ||
	    (was_down && link->was_active && !link->is_moving &&
	     engine->to_ns - link->down_ns > MOVE_NS))
		return;
	link->is_moving = true;
	link->moved_ns = engine->to_ns;
	if (was_down)
		link->drops = (struct drops){ 0 };
	if (down && !engine->settings.links_named)
		findings_remove(engine, down);
}

/* VFs and their representors come and go with the containers and virtual machines that get them. */
static bool comes_and_goes(const struct engine *engine, const struct history *link)
{
	return !history_is_for_jobs(link) ||
	       (value_is_known(link->facts[FACT_PF_DEVICE]) && !engine->settings.links_named);
}

void link_state_leave(struct engine *engine, struct history *link, const struct evidence *evidence)
{
	struct finding *down = ongoing(engine, RULE_DOWN, link);
	enum rule_id id = evidence->presence == LINK_MOVED_AWAY ? RULE_MOVED : RULE_RENAMED;

	link->presence = evidence->presence;
	link->left_ns = engine->before_ns;
	link->left_window = engine->windows;
	if (evidence->just_moved) {
		add_move(engine, link);
	} else if (link->presence == LINK_REMOVED) {
		if (down && engine->rebooted && down->lasted_ns < SHUTDOWN_NS)
			findings_remove(engine, down);
		link->left_at_reboot = engine->rebooted;
		/* While it watches, a source can tell a move from a removal. */
		link->may_have_moved =
			engine->hides_links && (!link->serial || engine->was_unwatched);
		link->start_ns = engine->rebooted ? engine->boot_ns : 0;
		link->state = 0;
		link->is_moving = false;
		link->drops = (struct drops){ 0 };
		if (engine->rebooted || !comes_and_goes(engine, link))
			return;
		id = RULE_VF_REMOVED;
	}
	if (!engine->is_baseline)
		findings_event(engine, KIND(id, link));
}

static void add_return(struct engine *engine, struct history *link)
{
	if (link->presence == LINK_REMOVED && !link->left_at_reboot) {
		/* Between two runs, the driver may have been loaded at any time. */
		link->start_ns = engine->settings.resumes && engine->was_unwatched ? engine->boot_ns
										   : engine->to_ns;
		if (link->left_window == engine->windows && !engine->is_baseline &&
		    !comes_and_goes(engine, link))
			findings_event(engine, KIND(RULE_REMOVED, link))->has_recovered = true;
	}
	link->presence = LINK_PRESENT;
}

static void add_coming_up(struct engine *engine, struct history *link)
{
	struct finding *unmanaged = ongoing(engine, RULE_NO_SUBNET_MANAGER, link);

	if (unmanaged && engine->to_ns - link->state_ns < LIMIT_WINDOW_NS) {
		findings_remove(engine, unmanaged);
		unmanaged = NULL;
	}
	if (link->state && !link->was_active && !link->start_ns && !link->is_moving && !unmanaged &&
	    engine->judged_windows > 1 && history_is_for_jobs(link) &&
	    !ongoing(engine, RULE_DOWN, link)) {
		struct finding *finding = findings_open(engine, KIND(RULE_CAME_UP, link));

		finding->from_ns = MIN(link->down_ns, engine->to_ns);
	}
}

void link_state_add(struct engine *engine, struct history *link, const struct evidence *evidence)
{
	const uint8_t state = (uint8_t)evidence->facts[FACT_STATE].number;

	if (link->presence != LINK_PRESENT)
		add_return(engine, link);
	if (evidence->just_moved || link->netns_ns == engine->to_ns)
		add_move(engine, link);
	if (evidence->drops) {
		drops_since(engine, link, engine->before_ns)->seen += evidence->drops;
		link->was_active = true;
	}
	link->has_state = state;
	if (state && state != link->state) {
		if (link->state == PORT_STATE_ACTIVE && !link->is_moving)
			drops_since(engine, link, engine->before_ns)->seen++;
		if (!link->state || link->state == PORT_STATE_ACTIVE)
			link->down_ns = engine->before_ns;
		if (state == PORT_STATE_ACTIVE)
			add_coming_up(engine, link);
		link->state_ns = engine->to_ns;
		link->state = state;
	}
	if (state == PORT_STATE_ACTIVE) {
		link->was_active = true;
		link->is_moving = false;
		link->start_ns = 0;
	}
}

/* Shows that a link is down or gone. One that may still be starting is no fault yet. */
static struct finding *show_outage(struct engine *engine, enum rule_id id,
				   const struct history *link, int64_t since_ns)
{
	struct finding *finding = findings_show(engine, KIND(id, link));

	finding->from_ns = MIN(finding->from_ns, since_ns);
	finding->is_provisional = link->start_ns && engine->to_ns - link->start_ns < BOOT_NS;
	if (finding->is_provisional)
		finding->level = HEALTH_UNKNOWN;
	return finding;
}

static void judge_gone(struct engine *engine, const struct history *link)
{
	enum rule_id id = link->left_at_reboot ? RULE_MISSING_AFTER_REBOOT : RULE_REMOVED;

	if (link->presence != LINK_REMOVED || link->host != engine->host || engine->list_failed ||
	    comes_and_goes(engine, link) || (link->left_at_reboot && !link->was_active))
		return;
	if (!link->has_successor)
		show_outage(engine, link->may_have_moved ? RULE_MAYBE_MOVED : id, link,
			    link->left_ns);
	else if (link->left_window == engine->windows && !link->left_at_reboot)
		findings_event(engine, KIND(id, link))->has_recovered = true;
}

/* Ports that were never used are common, and an admin may have shut one that was. */
static bool should_be_up(const struct engine *engine, const struct history *link)
{
	if (engine->settings.links_named)
		return true;
	if (link->is_moving)
		return false;
	if (value_is_set(link->facts[FACT_IS_SHUT]))
		return drops_total(&link->drops);
	return link->was_active || link->has_carried;
}

/* The adapter's own reason may be read later than the state, and says more. */
static void give_reason(struct finding *down, const struct history *link)
{
	down->found = link->facts[FACT_DOWN_REASON];
	finding_replace_text(&down->detail, finding_fill(down, ": {found}").text);
	if (value_is_set(link->facts[FACT_CAGE_EMPTY]))
		finding_replace_text(&down->hint, "The cage is empty: plug the cable in.");
	else if (value_is_set(link->facts[FACT_CABLE_FAULT]))
		finding_replace_text(&down->hint,
				     "Reseat or replace the cable or its transceiver.");
}

static void judge_down(struct engine *engine, const struct history *link)
{
	const struct value physical = link->facts[FACT_PHYSICAL_STATE];
	const struct value reason = link->facts[FACT_DOWN_REASON];
	const char *state = port_state_name(link->state);

	if (should_be_up(engine, link)) {
		struct finding *finding = show_outage(engine, RULE_DOWN, link, link->down_ns);

		if (value_is_known(reason))
			give_reason(finding, link);
		if (value_is_known(physical))
			finding_set_detail(finding, " (state %s, physical state %s)", state,
					   port_physical_state_name((uint8_t)physical.number));
		finding_set_detail(finding, " (state %s)", state);
	} else if (link->is_moving && link->was_active) {
		findings_show(engine, KIND(RULE_DOWN_SINCE_MOVE, link))->is_provisional = true;
	} else if ((link->state == STATE_INIT || link->state == STATE_ARMED) &&
		   (link->state_ns == link->first_ns ||
		    engine->to_ns - link->state_ns >= LIMIT_WINDOW_NS ||
		    ongoing(engine, RULE_NO_SUBNET_MANAGER, link))) {
		show_outage(engine, RULE_NO_SUBNET_MANAGER, link, link->state_ns)->found =
			text_value(state);
	} else if (value_is_known(reason) && !value_is_set(link->facts[FACT_CAGE_EMPTY]) &&
		   !link->start_ns) {
		findings_show(engine, KIND(RULE_CABLED_BUT_DOWN, link))->found = reason;
	}
}

static struct finding *find_flap(const struct engine *engine, const struct history *link)
{
	vec_for_each(finding, &engine->recent)
		if (finding->history == link && finding_is_flap(finding) &&
		    finding->to_ns >= link->drops.from_ns)
			return finding;
	return NULL;
}

/* The state and the counters are read apart, so a drop that seemed over may turn out not to be. */
static void judge_drops(struct engine *engine, struct history *link)
{
	struct drops *drops = &link->drops;
	const uint64_t total = drops_total(drops);
	const uint64_t over = total - (total && link->state && !history_is_active(link));
	struct finding *flap, *down;
	enum rule_id id = drops->seen ? RULE_FLAP : RULE_COUNTED_FLAP;

	if (over < total)
		drops->to_ns = engine->to_ns;
	if (over == drops->reported)
		return;
	flap = drops->reported ? find_flap(engine, link) : NULL;
	if (over < drops->reported && (!flap || flap->times <= drops->reported - over)) {
		if (flap)
			findings_remove(engine, flap);
		drops->reported = over;
		return;
	}
	if (!flap) {
		flap = findings_open(engine, KIND(id, link));
		flap->times = 0;
		flap->from_ns = MIN(drops->from_ns, engine->to_ns);
	}
	flap->rule =
		rule_by_id(drops->earlier + over > 1 + drops_apart(drops) ? RULE_FLAPPING : id);
	flap->level = findings_level(engine, flap->rule, link, false);
	flap->counter = flap->rule->id == RULE_COUNTED_FLAP ? drops->counter : NULL;
	flap->times = flap->times + over - drops->reported;
	flap->amount = flap->link_amount = flap->times;
	flap->found = number_value(drops->earlier + over);
	flap->found.state = drops->at_least ? IS_AT_LEAST : IS_KNOWN;
	flap->to_ns = MAX(flap->to_ns, engine->to_ns);
	if (flap->counter)
		flap->rate = flap->peak_rate =
			(double)flap->times /
			ns_to_seconds(MAX(flap->to_ns - flap->from_ns, LIMIT_WINDOW_NS));
	flap->is_news = !ongoing(engine, RULE_DOWN, link);
	drops->reported = over;
	down = history_is_active(link) ? ongoing(engine, RULE_DOWN, link) : NULL;
	if (down) {
		flap->lasted_ns += down->lasted_ns + engine->to_ns - engine->before_ns;
		findings_remove(engine, down);
	}
}

void link_state_judge(struct engine *engine, struct history *link)
{
	if (link->presence != LINK_PRESENT) {
		judge_gone(engine, link);
	} else if (history_is_for_jobs(link)) {
		if (link->state && link->state != PORT_STATE_ACTIVE)
			judge_down(engine, link);
		judge_drops(engine, link);
	}
}
