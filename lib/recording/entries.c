// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/entries.h"

#include "base/globs.h"
#include "recording/format.h"

const char *const part_names[PART_COUNT] = {
	[PART_STATE] = "state",	      [PART_SPEED] = "speed",	[PART_IDENTITY] = "identity",
	[PART_SETTINGS] = "settings", [PART_PORT] = "port",	[PART_QPS] = "qps",
	[PART_COUNTERS] = "counters", [PART_DRIVER] = "driver", [PART_NETDEV] = "netdev",
	[PART_DEVICE] = "device",     [PART_PCIE] = "pcie",
};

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

/* A letter for each enum value_state. */
static const char value_states[] = {
	[VALUE_KNOWN] = 'k', [VALUE_UNKNOWN] = 'u', [VALUE_SKIPPED] = 's', [VALUE_DEFERRED] = 'd'
};

/* Numbers above ERANGE differ between architectures. One that is not here is stored as EIO. */
/* clang-format off */
#define CAUSE(name) { #name, name }
static const struct {
	const char *name;
	int cause;
} causes[] = {
	CAUSE(EBADMSG), CAUSE(EMSGSIZE), CAUSE(ENOBUFS), CAUSE(ENODATA), CAUSE(ENOSYS),
	CAUSE(EOPNOTSUPP), CAUSE(EOVERFLOW), CAUSE(EPROTO), CAUSE(EPROTONOSUPPORT),
	CAUSE(EAFNOSUPPORT), CAUSE(EREMOTEIO), CAUSE(ETIMEDOUT), CAUSE(ENOLINK), CAUSE(ENETDOWN),
};
/* clang-format on */

static void cause_put(struct codec *codec, const struct field *field, const void *at)
{
	const int cause = *(const int *)at;

	(void)field;
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		if (causes[i].cause == cause) {
			put_text(codec->out, causes[i].name);
			return;
		}
	}
	put_int(codec->out, cause <= ERANGE ? cause : EIO);
}

static void cause_get(struct codec *codec, const struct field *field, void *at)
{
	const struct item item = get_item(codec->in);

	(void)field;
	codec->in->bad |= item.kind != ITEM_UINT && item.kind != ITEM_TEXT;
	*(int *)at = item.kind == ITEM_UINT && item.number <= ERANGE ? (int)item.number : EIO;
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (item_is(&item, causes[i].name))
			*(int *)at = causes[i].cause;
}

/* A statistic's name is never freed, so it comes from a schema. */
static void lasting_get(struct codec *codec, const struct field *field, void *at)
{
	char name[NAME_BYTES_MAX + 1];
	const struct schema *schema;

	(void)field;
	get_text(codec->in, name, sizeof(name));
	schema = codec_intern(codec, FAMILY_UNKNOWN, (const char *const[]){ name }, 1);
	*(const char **)at = schema ? schema->name[0].text : NULL;
}

static void lasting_put(struct codec *codec, const struct field *field, const void *at)
{
	as_string.put(codec, field, at);
}

/* The number of its list of names, and unless all values are known, a letter for each. */
static void values_put(struct codec *codec, const struct field *field, const void *at)
{
	const struct values *values = at;
	const size_t count = values_count(values);
	size_t number = 0, known = 0;
	char *letters;

	(void)field;
	while (number < codec->schemas.count && codec->schemas.at[number] != values->schema)
		number++;
	if (number == codec->schemas.count)
		vec_push(&codec->schemas, values->schema);
	while (known < count && values_state(values, known) == VALUE_KNOWN)
		known++;
	put_array(codec->out, known < count ? 2 : 1);
	put_uint(codec->out, number);
	if (known == count)
		return;
	letters = xcalloc(count + 1, 1);
	for (size_t i = 0; i < count; i++)
		letters[i] = value_states[values_state(values, i)];
	put_text(codec->out, letters);
	free(letters);
}

static void values_get(struct codec *codec, const struct field *field, void *at)
{
	struct item array = get_kind(codec->in, ITEM_ARRAY), letters;
	const uint64_t number =
		get_more(codec->in, &array) ? get_uint(codec->in, SCHEMAS_MAX) : SCHEMAS_MAX;
	struct values *values = at;

	(void)field;
	codec->in->bad |= number >= codec->schemas.count;
	if (codec->in->bad)
		return;
	values->schema = codec->schemas.at[number];
	codec_weigh(codec, values->schema->count * sizeof(*values->value));
	if (!get_more(codec->in, &array))
		return;
	letters = get_kind(codec->in, ITEM_TEXT);
	codec->in->bad |= letters.number != values->schema->count;
	values->state = xcalloc(values->schema->count, sizeof(*values->state));
	for (size_t i = 0; !codec->in->bad && i < letters.number; i++) {
		const char *letter = memchr(value_states, letters.text[i], sizeof(value_states));

		values->state[i] = letter ? (uint8_t)(letter - value_states) : VALUE_UNKNOWN;
	}
	get_rest(codec->in, &array);
}

/* These two take the whole rate, since the number of members is beside them. */
static void members_put(struct codec *codec, const struct field *field, const void *at)
{
	const struct link_rate *rate = (const void *)((const char *)at - field->offset);

	put_array(codec->out, rate->member_count);
	for (size_t i = 0; i < rate->member_count; i++)
		fields_put(codec, field->detail, &rate->members[i]);
}

static void members_get(struct codec *codec, const struct field *field, void *at)
{
	struct link_rate *rate = (void *)((char *)at - field->offset);
	struct item array = get_kind(codec->in, ITEM_ARRAY);

	while (rate->member_count < BOND_MEMBERS_MAX && get_more(codec->in, &array))
		fields_get(codec, field->detail, &rate->members[rate->member_count++]);
	get_rest(codec->in, &array);
}

static const struct field_type as_cause = { cause_put, cause_get },
			       as_lasting = { lasting_put, lasting_get },
			       as_values = { values_put, values_get },
			       as_members = { members_put, members_get };

/* Each table describes the structure that OF names. A key that has been released never changes. */
#define NUMBER(key, member) FIELD(key, as_number, OF, member)
#define FLAG(key, member) FIELD(key, as_flag, OF, member)
#define TEXT(key, member) FIELD(key, as_text, OF, member)
#define CHOICE(key, member, names) FIELD(key, as_choice, OF, member, names, ARRAY_SIZE(names))
#define MAP(key, member, fields) FIELD(key, as_map, OF, member, fields)
#define POINTER(key, member, fields) \
	FIELD(key, as_pointer, OF, member, fields, sizeof(*((OF *)0)->member))
#define LIST(key, member, type, detail) \
	FIELD(key, as_list, OF, member, ELEMENT(type, *((OF *)0)->member.at, detail))

/* clang-format off */
#define OF struct stat_error
static const struct field error_fields[] = {
	FIELD("cause", as_cause, OF, cause), TEXT("what", what), TEXT("hint", hint), { 0 },
};
#undef OF

#define OF struct port_state
static const struct field port_state_fields[] = {
	NUMBER("state", state), NUMBER("physical", physical_state), TEXT("netdev", netdev),
	NUMBER("ifindex", netdev_index), { 0 },
};
#undef OF

#define OF struct bond_member
static const struct field member_fields[] = { TEXT("name", name), FLAG("up", is_up), { 0 } };
#undef OF

#define OF struct link_rate
static const struct field rate_fields[] = {
	NUMBER("bps", bits_per_second), TEXT("speed", speed), TEXT("width", width),
	FIELD("members", as_members, OF, members, member_fields), { 0 },
};
#undef OF

#define OF struct device_info
static const struct field identity_fields[] = {
	TEXT("firmware", firmware), TEXT("board", board), TEXT("model", model),
	TEXT("layer", link_layer), TEXT("pci", pci_address), TEXT("driver", driver),
	TEXT("version", driver_version), FLAG("representor", is_representor),
	FLAG("management", is_management), FLAG("vf", is_vf), TEXT("pf", pf_device),
	TEXT("addresses", addresses), { 0 },
};
#undef OF

#define OF struct qp_mode
static const struct field mode_fields[] = {
	NUMBER("mode", mode), NUMBER("mask", mask), FLAG("has_optional", has_optional),
	FLAG("optional", optional), { 0 },
};
#undef OF

#define OF struct statistic
static const struct field statistic_fields[] = {
	FIELD("name", as_lasting, OF, name), NUMBER("index", index), FLAG("optional", optional),
	FLAG("enabled", enabled), { 0 },
};
#undef OF

#define OF struct settings
static const struct field settings_fields[] = {
	MAP("mode", mode, mode_fields), LIST("statistics", statistics, as_map, statistic_fields),
	NUMBER("lifespan", lifespan_ms), FLAG("has_mode", has_mode),
	FLAG("has_lifespan", has_lifespan), FLAG("can_bind", can_bind), { 0 },
};
#undef OF

#define OF struct pcie_hop
static const struct field hop_fields[] = {
	TEXT("address", address), TEXT("upstream", upstream), NUMBER("speed", speed),
	NUMBER("width", width), NUMBER("max_speed", max_speed), NUMBER("max_width", max_width),
	{ 0 },
};
#undef OF

#define OF struct qp_counter
static const struct field counter_fields[] = {
	NUMBER("port", port), NUMBER("id", id), FLAG("oversized", oversized),
	FLAG("auto", automatic), FLAG("has_type", has_type), NUMBER("type", type),
	NUMBER("tid", creator.tid), TEXT("module", creator.module),
	LIST("lqpns", lqpns, as_number, NULL), FIELD("values", as_values, OF, values),
	NUMBER("kept", kept), { 0 },
};
#undef OF

#define OF struct owned_qp
static const struct field qp_fields[] = {
	NUMBER("lqpn", lqpn), NUMBER("thread", thread), NUMBER("type", type), NUMBER("peer", peer),
	{ 0 },
};
#undef OF

#define OF struct peer
static const struct field peer_fields[] = { TEXT("address", text), { 0 } };
#undef OF

#define OF struct kept_owner
static const struct field kept_fields[] = { NUMBER("cntn", cntn), NUMBER("thread", thread), { 0 } };
#undef OF

#define OF struct thread
static const struct field thread_fields[] = {
	CHOICE("kind", owner.kind, owner_kinds), NUMBER("pid", owner.pid),
	NUMBER("start", owner.start), TEXT("owner", owner.name), NUMBER("tid", tid),
	TEXT("name", name), FIELD("cgroups", as_string, OF, cgroups), TEXT("job", names.job),
	TEXT("pod", names.pod), TEXT("pod_namespace", names.pod_namespace), TEXT("user", names.user),
	TEXT("uid", names.uid), TEXT("process_cgroup", names.cgroup),
	{ 0 },
};
#undef OF

#define OF struct description
const struct field description_fields[] = {
	NUMBER("slot", slot), CHOICE("status", part.state, part_states), FLAG("timed", is_timed),
	POINTER("error", part.error, error_fields),
	MAP("state", part.port_state, port_state_fields),
	MAP("rate", part.rate, rate_fields),
	POINTER("identity", part.identity, identity_fields),
	MAP("settings", part.settings, settings_fields),
	LIST("hops", part.hops, as_map, hop_fields),
	FIELD("values", as_values, OF, part.values),
	LIST("counters", part.counters, as_map, counter_fields),
	FLAG("unlisted", part.counters_unchanged),
	LIST("qps", part.qps.qps, as_map, qp_fields),
	LIST("threads", part.qps.threads, as_map, thread_fields),
	LIST("peers", part.qps.peers, as_map, peer_fields),
	LIST("kept", part.qps.kept, as_map, kept_fields), { 0 },
};
#undef OF

#define OF struct recorded_link
static const struct field link_fields[] = {
	TEXT("name", link.name), NUMBER("index", link.dev), NUMBER("port", link.port),
	NUMBER("ports", link.ports), FLAG("renamed", renamed_away),
	TEXT("netns", link.netns.name), TEXT("pod", link.netns.pod),
	TEXT("pod_namespace", link.netns.pod_namespace), FLAG("moved", moved_away), { 0 },
};
#undef OF

#define OF struct head
const struct field head_fields[] = {
	TEXT("host", origin.host), TEXT("kernel", origin.kernel), TEXT("boot", origin.boot),
	NUMBER("netns", origin.netns), NUMBER("core", origin.core), NUMBER("time", time_ns),
	NUMBER("wall", wall_ns), NUMBER("interval", interval_ns), NUMBER("unit", unit_ns),
	NUMBER("previous", previous_ns), FLAG("gap", after_gap), FLAG("whole", file.is_whole),
	NUMBER("follows", file.size_before), FLAG("partial", origin.is_partial),
	LIST("links", links, as_map, link_fields), LIST("parts", parts, as_string, NULL), { 0 },
};
#undef OF

#define OF struct listing
const struct field listing_fields[] = {
	MAP("error", error, error_fields), LIST("unmatched", unmatched, as_map, error_fields), { 0 },
};
#undef OF

#define OF struct names
const struct field names_fields[] = {
	TEXT("set", set), LIST("names", names, as_string, NULL), { 0 },
};
#undef OF
/* clang-format on */

void head_free(struct head *head)
{
	vec_free(&head->links);
	globs_free(&head->parts);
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

bool description_is_sound(const struct description *description)
{
	const struct part *part = &description->part;

	if ((part->state == PART_FAILED || part->state == PART_LATE) &&
	    !(part->error && part->error->cause))
		return false;
	vec_for_each(statistic, &part->settings.statistics)
		if (!statistic->name)
			return false;
	vec_for_each(qp, &part->qps.qps)
		if (qp->thread >= part->qps.threads.count || qp->peer > part->qps.peers.count ||
		    (qp > part->qps.qps.at && qp[-1].lqpn > qp->lqpn))
			return false;
	vec_for_each(owner, &part->qps.kept)
		if (owner->thread >= part->qps.threads.count ||
		    (owner > part->qps.kept.at && owner[-1].cntn > owner->cntn))
			return false;
	return counters_are_sound(&part->counters);
}
