// SPDX-License-Identifier: GPL-2.0-or-later
#include "state_ticks.h"

#include "health/history.h"

/* Only a link that flaps between any two of very frequent runs gets near this. */
#define TICKS_MAX 64

enum claim_kind {
	CLAIM_READ,   /* this part was read */
	CLAIM_ACTIVE, /* the link was active, at this speed and with so many members in its bond */
	CLAIM_DROPS,  /* this part's count of drops stood at this value */
};

/* One thing that a tick tells of a link. It has no padding, so its bytes can be compared. */
struct claim {
	char device[DEVICE_NAME_SIZE];
	uint32_t port;
	enum claim_kind kind;
	uint64_t which, value;
};

static int claim_compare(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct claim));
}

static void add_claim(claim_list *claims, const struct link *link, enum claim_kind kind,
		      uint64_t which, uint64_t value)
{
	vec_push(claims, (struct claim){ "", link->port, kind, which, value });
	memcpy(vec_last(claims)->device, link->name, strlen(link->name));
}

static void add_claims(claim_list *claims, const struct link_reading *link)
{
	struct value facts[FACT_COUNT] = { 0 };

	for (enum part_id id = 0; id < PART_COUNT; id++) {
		const struct values *values = &link->part[id].values;

		if (!link->part[id].ended_ns)
			continue;
		facts_update(facts, id, &link->part[id]);
		add_claim(claims, &link->link, CLAIM_READ, id, 0);
		for (size_t i = 0; i < values_count(values); i++)
			if (schema_info(values->schema)[i]->signal == MEANS_LINK_DOWN &&
			    values_state(values, i) == VALUE_KNOWN)
				add_claim(claims, &link->link, CLAIM_DROPS, id, values->value[i]);
	}
	/* VFs and their representors come and go, and are not remembered. */
	if (facts[FACT_STATE].number == PORT_STATE_ACTIVE && link->part[PART_IDENTITY].ended_ns &&
	    link->part[PART_SPEED].state != PART_DEFERRED && !facts_say_auxiliary(facts) &&
	    !value_is_known(facts[FACT_PF_DEVICE]))
		add_claim(claims, &link->link, CLAIM_ACTIVE, facts[FACT_BOND_SIZE].number,
			  facts[FACT_SPEED].number);
}

/* Whether the tick has the link, or with `as_left` says that it left without being removed. */
static bool has_link(const struct tick *tick, const struct claim *claim, bool as_left)
{
	vec_for_each(reading, &tick->readings)
		vec_for_each(link, &reading->links)
			if (reading->renamed_away == as_left && link->link.port == claim->port &&
			    strcmp(link->link.name, claim->device) == 0)
				return true;
	return false;
}

static bool still_matters(const struct claim *claim, const struct kept_tick *old,
			  const struct tick *tick, const claim_list *claims)
{
	if (vec_find(claims, claim, claim_compare))
		return false;
	if (claim->kind == CLAIM_ACTIVE)
		return !has_link(tick, claim, true);
	if (claim->kind == CLAIM_DROPS && llabs(tick->wall_ns - old->wall_ns) > FLAPPING_NS)
		return false;
	return tick->list_error.cause || has_link(tick, claim, false);
}

static void kept_tick_free(struct kept_tick *kept)
{
	vec_free(&kept->bytes);
	vec_free(&kept->claims);
}

static void drop_outdated(struct state_ticks *ticks, const struct tick *tick,
			  const claim_list *claims)
{
	size_t kept = 0;

	vec_for_each(old, &ticks->kept) {
		vec_keep(claim, &old->claims, still_matters(claim, old, tick, claims));
		/* At the limit, the oldest ticks stay: they know the links at their best. */
		if (old->claims.count && kept < TICKS_MAX - 1)
			ticks->kept.at[kept++] = *old;
		else
			kept_tick_free(old);
	}
	ticks->kept.count = kept;
}

void state_ticks_add(struct state_ticks *ticks, const struct tick *tick)
{
	struct recording_writer writer = { .encoder.exact = true };
	struct kept_tick new = { .wall_ns = tick->wall_ns };

	if (recording_writer_add(&writer, tick, &new.bytes, &ticks->error)) {
		kept_tick_free(&new);
	} else {
		ticks->error.cause = 0;
		recording_writer_end(&writer, &new.bytes);
		vec_for_each(reading, &tick->readings)
			vec_for_each(link, &reading->links)
				add_claims(&new.claims, link);
		vec_sort(&new.claims, claim_compare);
		drop_outdated(ticks, tick, &new.claims);
		vec_push(&ticks->kept, new);
	}
	recording_writer_free(&writer);
}

void state_ticks_free(struct state_ticks *ticks)
{
	vec_for_each(kept, &ticks->kept)
		kept_tick_free(kept);
	vec_free(&ticks->kept);
}
