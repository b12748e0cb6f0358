// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/entries.h"

#include "base/globs.h"

static const char *const part_states[] = {
	[PART_SKIPPED] = "skipped",	    [PART_READ] = "read",
	[PART_DEFERRED] = "deferred",	    [PART_LATE] = "late",
	[PART_UNSUPPORTED] = "unsupported", [PART_FAILED] = "failed",
};

static const char *const owner_kinds[] = {
	[OWNER_PROCESS] = "process",
	[OWNER_KERNEL] = "kernel",
	[OWNER_SHARED] = "shared",
	[OWNER_UNKNOWN] = "unknown",
};

/* Each table describes the structure that OF names. A key that has been released never changes. */
#define FIELD(key, type, member, ...)                                                   \
	{                                                                               \
		key, type, offsetof(OF, member), sizeof(((OF *)0)->member), __VA_ARGS__ \
	}
#define NUMBER(key, member) FIELD(key, AS_NUMBER, member)
#define FLAG(key, member) FIELD(key, AS_FLAG, member)
#define TEXT(key, member) FIELD(key, AS_TEXT, member)
#define CHOICE(key, member, names) FIELD(key, AS_CHOICE, member, names, ARRAY_SIZE(names))
#define FACT(key, id) FIELD(key, AS_FACT, facts, NULL, id)
#define MAP(key, member, fields) FIELD(key, AS_MAP, member, fields)
#define LIST(key, member, type, fields) \
	FIELD(key, AS_LIST, member,     \
	      &(const struct codec_field){ "", type, 0, sizeof(*((OF *)0)->member.at), fields })

/* clang-format off */
#define OF struct stat_error
static const struct codec_field error_fields[] = {
	FIELD("cause", AS_CAUSE, cause), TEXT("what", what), TEXT("hint", hint), { 0 },
};
#undef OF

#define OF struct port_state
static const struct codec_field port_state_fields[] = {
	NUMBER("state", state), NUMBER("physical", physical_state), TEXT("netdev", netdev),
	NUMBER("ifindex", netdev_index), { 0 },
};
#undef OF

#define OF struct bond_member
static const struct codec_field member_fields[] = { TEXT("name", name), FLAG("up", is_up), { 0 } };
#undef OF

/* These two maps have the facts that 0.2.0 reads. Any other fact goes into the map "facts". */
#define OF struct part
static const struct codec_field rate_fields[] = {
	FACT("bps", FACT_SPEED), FACT("speed", FACT_SPEED_TEXT), FACT("width", FACT_WIDTH),
	LIST("members", members, AS_MAP, member_fields), { 0 },
};

static const struct codec_field identity_fields[] = {
	FACT("firmware", FACT_FIRMWARE), FACT("board", FACT_BOARD), FACT("model", FACT_MODEL),
	FACT("layer", FACT_LINK_LAYER), FACT("pci", FACT_PCI_ADDRESS), FACT("driver", FACT_DRIVER),
	FACT("version", FACT_DRIVER_VERSION), FACT("representor", FACT_IS_REPRESENTOR),
	FACT("management", FACT_IS_MANAGEMENT), FACT("vf", FACT_IS_VF), FACT("pf", FACT_PF_DEVICE),
	FACT("addresses", FACT_ADDRESSES), { 0 },
};
#undef OF

#define OF struct qp_mode
static const struct codec_field mode_fields[] = {
	NUMBER("mode", mode), NUMBER("mask", mask), FLAG("has_optional", has_optional),
	FLAG("optional", optional), { 0 },
};
#undef OF

#define OF struct statistic
static const struct codec_field statistic_fields[] = {
	FIELD("name", AS_NAME, name), NUMBER("index", index), FLAG("optional", optional),
	FLAG("enabled", enabled), { 0 },
};
#undef OF

#define OF struct settings
static const struct codec_field settings_fields[] = {
	MAP("mode", mode, mode_fields), LIST("statistics", statistics, AS_MAP, statistic_fields),
	NUMBER("lifespan", lifespan_ms), FLAG("has_mode", has_mode),
	FLAG("has_lifespan", has_lifespan), FLAG("can_bind", can_bind),
	FLAG("followed", is_followed), { 0 },
};
#undef OF

#define OF struct pcie_hop
static const struct codec_field hop_fields[] = {
	TEXT("address", address), TEXT("upstream", upstream), NUMBER("speed", speed),
	NUMBER("width", width), NUMBER("max_speed", max_speed), NUMBER("max_width", max_width),
	{ 0 },
};
#undef OF

#define OF struct qp_counter
static const struct codec_field counter_fields[] = {
	NUMBER("port", port), NUMBER("id", id), FLAG("oversized", oversized),
	FLAG("auto", automatic), FLAG("has_type", has_type), NUMBER("type", type),
	NUMBER("tid", creator.tid), TEXT("module", creator.module),
	LIST("lqpns", lqpns, AS_NUMBER, NULL), FIELD("values", AS_VALUES, values),
	NUMBER("kept", kept), { 0 },
};
#undef OF

#define OF struct owned_qp
static const struct codec_field qp_fields[] = {
	NUMBER("lqpn", lqpn), NUMBER("thread", thread), NUMBER("type", type), NUMBER("peer", peer),
	FLAG("pending", is_pending), { 0 },
};
#undef OF

#define OF struct peer
static const struct codec_field peer_fields[] = { TEXT("address", text), { 0 } };
#undef OF

#define OF struct kept_owner
static const struct codec_field kept_fields[] = { NUMBER("cntn", cntn), NUMBER("thread", thread), { 0 } };
#undef OF

#define OF struct failed_qp
static const struct codec_field failed_fields[] = {
	NUMBER("cntn", cntn), NUMBER("lqpn", lqpn), TEXT("peer", peer.text), { 0 },
};
#undef OF

#define OF struct thread
static const struct codec_field thread_fields[] = {
	CHOICE("kind", owner.kind, owner_kinds), NUMBER("pid", owner.pid),
	NUMBER("start", owner.start), TEXT("owner", owner.name), NUMBER("tid", tid),
	TEXT("name", name), FIELD("cgroups", AS_STRING, cgroups), TEXT("job", names.job),
	TEXT("pod", names.pod), TEXT("pod_namespace", names.pod_namespace), TEXT("user", names.user),
	TEXT("uid", names.uid), TEXT("process_cgroup", names.cgroup),
	{ 0 },
};
#undef OF

#define OF struct description
const struct codec_field description_fields[] = {
	NUMBER("slot", slot), CHOICE("status", part.state, part_states), FLAG("timed", is_timed),
	FIELD("error", AS_POINTER, part.error, error_fields, sizeof(struct stat_error)),
	MAP("state", part.port_state, port_state_fields),
	MAP("rate", part, rate_fields),
	MAP("identity", part, identity_fields),
	FIELD("facts", AS_FACTS, part.facts, description_fields),
	MAP("settings", part.settings, settings_fields),
	LIST("hops", part.hops, AS_MAP, hop_fields),
	FIELD("values", AS_VALUES, part.values),
	LIST("counters", part.counters, AS_MAP, counter_fields),
	FLAG("unlisted", part.counters_unchanged),
	LIST("qps", part.qps.qps, AS_MAP, qp_fields),
	LIST("threads", part.qps.threads, AS_MAP, thread_fields),
	LIST("peers", part.qps.peers, AS_MAP, peer_fields),
	LIST("kept", part.qps.kept, AS_MAP, kept_fields),
	LIST("failed", part.qps.failed, AS_MAP, failed_fields), { 0 },
};
#undef OF

#define OF struct recorded_link
static const struct codec_field link_fields[] = {
	TEXT("name", link.name), NUMBER("index", link.dev), NUMBER("port", link.port),
	NUMBER("ports", link.ports), FLAG("renamed", renamed_away),
	TEXT("netns", link.netns.name), TEXT("pod", link.netns.pod),
	TEXT("pod_namespace", link.netns.pod_namespace), FLAG("moved", moved_away), { 0 },
};
#undef OF

#define OF struct head
const struct codec_field head_fields[] = {
	TEXT("host", origin.host), TEXT("kernel", origin.kernel), TEXT("boot", origin.boot),
	NUMBER("netns", origin.netns), NUMBER("core", origin.core), NUMBER("time", time_ns),
	NUMBER("wall", wall_ns), NUMBER("interval", interval_ns), NUMBER("unit", unit_ns),
	NUMBER("previous", previous_ns), FLAG("gap", after_gap), FLAG("whole", file.is_whole),
	NUMBER("follows", file.size_before), FLAG("partial", origin.is_partial),
	LIST("links", links, AS_MAP, link_fields), LIST("parts", parts, AS_STRING, NULL), { 0 },
};
#undef OF

#define OF struct listing
const struct codec_field listing_fields[] = {
	MAP("error", error, error_fields), LIST("unmatched", unmatched, AS_MAP, error_fields), { 0 },
};
#undef OF

#define OF struct names
const struct codec_field names_fields[] = {
	FIELD("set", AS_STRING, set), LIST("names", names, AS_STRING, NULL), { 0 },
};
#undef OF
/* clang-format on */

void head_free(struct head *head)
{
	vec_free(&head->links);
	words_free(&head->parts);
	*head = (struct head){ 0 };
}

static bool counters_are_sound(const counter_list *counters)
{
	vec_for_each(counter, counters) {
		if ((counter > counters->at && counter[-1].id >= counter->id) ||
		    (!counter->oversized && !counter->values.schema))
			return false;
		for (size_t i = 1; i < counter->lqpns.count; i++)
			if (counter->lqpns.at[i - 1] > counter->lqpns.at[i])
				return false;
	}
	return true;
}

static bool table_is_sound(const struct qp_table *table)
{
	const size_t threads = table->threads.count;

	return !vec_any(qp, &table->qps,
			qp->thread >= threads || qp->peer > table->peers.count ||
				(qp > table->qps.at && qp[-1].lqpn > qp->lqpn)) &&
	       !vec_any(owner, &table->kept,
			owner->thread >= threads ||
				(owner > table->kept.at && owner[-1].cntn > owner->cntn));
}

bool description_complete(struct description *description, enum part_id id)
{
	static const enum fact_id flags[] = { FACT_IS_REPRESENTOR, FACT_IS_MANAGEMENT, FACT_IS_VF };
	struct part *part = &description->part;
	struct stat_error err;

	/* Releases up to 0.2.0 left an identity's flags out if they were false. */
	for (size_t i = 0; id == PART_IDENTITY && part->facts && i < ARRAY_SIZE(flags); i++)
		if (part->facts[flags[i]].state == IS_UNKNOWN)
			part->facts[flags[i]] = flag_value(false);
	/* A status of a later release reads as a failure, and every failure has an error. */
	if (part->state == PART_FAILED && !part->error) {
		error_set(&err, EOPNOTSUPP,
			  "a reading has a status that this release does not know");
		part_set(part, PART_FAILED, &err);
	}
	if ((part->state == PART_FAILED || part->state == PART_LATE) &&
	    !(part->error && part->error->cause))
		return false;
	return part->members.count <= BOND_MEMBERS_MAX &&
	       !vec_any(statistic, &part->settings.statistics, !statistic->name) &&
	       table_is_sound(&part->qps) && counters_are_sound(&part->counters);
}
