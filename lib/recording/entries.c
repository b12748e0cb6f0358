// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/entries.h"

#include "base/globs.h"
#include "recording/format.h"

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

static void cause_put(struct codec *codec, const struct codec_field *field, const void *at)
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

static void cause_get(struct codec *codec, const struct codec_field *field, void *at)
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
static void lasting_get(struct codec *codec, const struct codec_field *field, void *at)
{
	char name[NAME_BYTES_MAX + 1];
	const struct schema *schema;

	(void)field;
	get_text(codec->in, name, sizeof(name));
	schema = codec_intern(codec, FAMILY_UNKNOWN, (const char *const[]){ name }, 1);
	*(const char **)at = schema ? schema->name[0].text : NULL;
}

static void lasting_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	as_string.put(codec, field, at);
}

/* The number of its list of names, and unless all values are known, a letter for each. */
static void values_put(struct codec *codec, const struct codec_field *field, const void *at)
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

static void values_get(struct codec *codec, const struct codec_field *field, void *at)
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

/* The functions for facts take the whole part. A fact's field has its id in `detail_size`. */
static bool fact_is_empty(const struct codec_field *field, const void *at)
{
	const struct value *facts = ((const struct part *)at)->facts;

	return !facts || !value_is_known(facts[field->detail_size]);
}

static void fact_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	const struct value value = ((const struct part *)at)->facts[field->detail_size];

	if (value.type == TYPE_FLAG)
		put_bool(codec->out, value.number);
	else if (value.type == TYPE_NUMBER)
		put_uint(codec->out, value.number);
	else
		put_text(codec->out, value.text);
}

static void fact_get(struct codec *codec, const struct codec_field *field, void *at)
{
	const enum fact_id id = (enum fact_id)field->detail_size;
	const struct part *part = at;
	char text[FACT_TEXT_SIZE];

	if (!part->facts)
		codec_weigh(codec, FACT_COUNT * sizeof(*part->facts));
	if (fact_table[id].type == TYPE_FLAG) {
		part_set_fact(at, id, flag_value(get_kind(codec->in, ITEM_BOOL).number));
	} else if (fact_table[id].type == TYPE_NUMBER) {
		part_set_fact(at, id, number_value(get_uint(codec->in, UINT64_MAX)));
	} else {
		get_text(codec->in, text, sizeof(text));
		part_set_fact(at, id, fact_text(id, text));
	}
}

/* Releases up to 0.2.0 left an identity's flags out if they were false. */
static void identity_get(struct codec *codec, const struct codec_field *field, void *at)
{
	part_set_fact(at, FACT_IS_REPRESENTOR, flag_value(false));
	part_set_fact(at, FACT_IS_MANAGEMENT, flag_value(false));
	part_set_fact(at, FACT_IS_VF, flag_value(false));
	codec_weigh(codec, FACT_COUNT * sizeof(struct value));
	as_map.get(codec, field, at);
}

static void identity_put(struct codec *codec, const struct codec_field *field, const void *at)
{
	as_map.put(codec, field, at);
}

static bool identity_is_empty(const struct codec_field *field, const void *at)
{
	return as_map.is_empty(field, at);
}

static const struct codec_type as_cause = { cause_put, cause_get };
static const struct codec_type as_lasting = { lasting_put, lasting_get };
static const struct codec_type as_values = { values_put, values_get };
static const struct codec_type as_fact = { fact_put, fact_get, fact_is_empty };
static const struct codec_type as_identity = { identity_put, identity_get, identity_is_empty };

/* Each table describes the structure that OF names. A key that has been released never changes. */
#define NUMBER(key, member) FIELD(key, as_number, OF, member)
#define FLAG(key, member) FIELD(key, as_flag, OF, member)
#define TEXT(key, member) FIELD(key, as_text, OF, member)
#define CHOICE(key, member, names) FIELD(key, as_choice, OF, member, names, ARRAY_SIZE(names))
#define FACT(key, id)                              \
	{                                          \
		key, &as_fact, .detail_size = (id) \
	}
#define MAP(key, member, fields) FIELD(key, as_map, OF, member, fields)
#define POINTER(key, member, fields) \
	FIELD(key, as_pointer, OF, member, fields, sizeof(*((OF *)0)->member))
#define LIST(key, member, type, detail) \
	FIELD(key, as_list, OF, member, ELEMENT(type, *((OF *)0)->member.at, detail))

/* clang-format off */
#define OF struct stat_error
static const struct codec_field error_fields[] = {
	FIELD("cause", as_cause, OF, cause), TEXT("what", what), TEXT("hint", hint), { 0 },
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
	LIST("members", members, as_map, member_fields), { 0 },
};

static const struct codec_field identity_fields[] = {
	FACT("firmware", FACT_FIRMWARE), FACT("board", FACT_BOARD), FACT("model", FACT_MODEL),
	FACT("layer", FACT_LINK_LAYER), FACT("pci", FACT_PCI_ADDRESS), FACT("driver", FACT_DRIVER),
	FACT("version", FACT_DRIVER_VERSION), FACT("representor", FACT_IS_REPRESENTOR),
	FACT("management", FACT_IS_MANAGEMENT), FACT("vf", FACT_IS_VF), FACT("pf", FACT_PF_DEVICE),
	FACT("addresses", FACT_ADDRESSES), { 0 },
};
#undef OF

/* The fields of the map "facts", which list_other_facts() takes from the table of facts. */
static struct codec_field other_fact_fields[FACT_COUNT + 1];

#define OF struct qp_mode
static const struct codec_field mode_fields[] = {
	NUMBER("mode", mode), NUMBER("mask", mask), FLAG("has_optional", has_optional),
	FLAG("optional", optional), { 0 },
};
#undef OF

#define OF struct statistic
static const struct codec_field statistic_fields[] = {
	FIELD("name", as_lasting, OF, name), NUMBER("index", index), FLAG("optional", optional),
	FLAG("enabled", enabled), { 0 },
};
#undef OF

#define OF struct settings
static const struct codec_field settings_fields[] = {
	MAP("mode", mode, mode_fields), LIST("statistics", statistics, as_map, statistic_fields),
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
	LIST("lqpns", lqpns, as_number, NULL), FIELD("values", as_values, OF, values),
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
	TEXT("name", name), FIELD("cgroups", as_string, OF, cgroups), TEXT("job", names.job),
	TEXT("pod", names.pod), TEXT("pod_namespace", names.pod_namespace), TEXT("user", names.user),
	TEXT("uid", names.uid), TEXT("process_cgroup", names.cgroup),
	{ 0 },
};
#undef OF

#define OF struct description
const struct codec_field description_fields[] = {
	NUMBER("slot", slot), CHOICE("status", part.state, part_states), FLAG("timed", is_timed),
	POINTER("error", part.error, error_fields),
	MAP("state", part.port_state, port_state_fields),
	MAP("rate", part, rate_fields),
	FIELD("identity", as_identity, OF, part, identity_fields),
	MAP("facts", part, other_fact_fields),
	MAP("settings", part.settings, settings_fields),
	LIST("hops", part.hops, as_map, hop_fields),
	FIELD("values", as_values, OF, part.values),
	LIST("counters", part.counters, as_map, counter_fields),
	FLAG("unlisted", part.counters_unchanged),
	LIST("qps", part.qps.qps, as_map, qp_fields),
	LIST("threads", part.qps.threads, as_map, thread_fields),
	LIST("peers", part.qps.peers, as_map, peer_fields),
	LIST("kept", part.qps.kept, as_map, kept_fields),
	LIST("failed", part.qps.failed, as_map, failed_fields), { 0 },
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
	LIST("links", links, as_map, link_fields), LIST("parts", parts, as_string, NULL), { 0 },
};
#undef OF

#define OF struct listing
const struct codec_field listing_fields[] = {
	MAP("error", error, error_fields), LIST("unmatched", unmatched, as_map, error_fields), { 0 },
};
#undef OF

#define OF struct names
const struct codec_field names_fields[] = {
	TEXT("set", set), LIST("names", names, as_string, NULL), { 0 },
};
#undef OF
/* clang-format on */

static bool has_fact(const struct codec_field *fields, enum fact_id id)
{
	for (; fields->key; fields++)
		if (fields->type == &as_fact && fields->detail_size == id)
			return true;
	return false;
}

__attribute__((constructor)) static void list_other_facts(void)
{
	size_t count = 0;

	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (!has_fact(rate_fields, id) && !has_fact(identity_fields, id))
			other_fact_fields[count++] =
				(struct codec_field)FACT(fact_table[id].key, id);
}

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
	if (part->members.count > BOND_MEMBERS_MAX)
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
