// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/label_fields.h"

static bool has_pod(const void *netns)
{
	return ((const struct netns_label *)netns)->pod[0];
}

static const struct field netns_fields[] = {
	{ "netns", FIELD_NETNS | FIELD_OPTIONAL, MEMBER(struct netns_label, name) },
	{ "pod", FIELD_NETNS, has_pod, MEMBER(struct netns_label, pod) },
	{ "pod_namespace", FIELD_NETNS, has_pod, MEMBER(struct netns_label, pod_namespace) },
	{ 0 },
};

/* Port 0 is that of a QP that has none yet. */
static void write_link(struct writer *writer, const char *key, const void *subject)
{
	const struct link *link = subject;

	write_text(writer, key, phrase_of(link->port ? LINK_FMT : "%s/-", LINK_ARG(link)).text);
}

const struct field link_fields[] = {
	{ "link", FIELD_TEXT_ONLY, .write = write_link },
	{ "ifname", FIELD_NO_TEXT, MEMBER(struct link, name) },
	{ "port", FIELD_NO_TEXT | FIELD_OPTIONAL, MEMBER(struct link, port) },
	{ PART(struct link, netns, netns_fields) },
	{ 0 },
};

const struct field indexed_link_fields[] = {
	{ "ifindex", FIELD_JSON_ONLY, MEMBER(struct link, dev) },
	{ .fields = link_fields },
	{ 0 },
};

const struct field device_fields[] = {
	{ "dev", FIELD_TEXT_ONLY, MEMBER(struct link, name) },
	{ "ifindex", FIELD_JSON_ONLY, MEMBER(struct link, dev) },
	{ "ifname", FIELD_NO_TEXT, MEMBER(struct link, name) },
	{ PART(struct link, netns, netns_fields) },
	{ 0 },
};

static struct value get_pid(const void *subject)
{
	const struct owner *owner = subject;

	if (owner->kind == OWNER_PROCESS)
		return number_value(owner->pid);
	return owner->kind == OWNER_UNKNOWN ? UNKNOWN_VALUE : ABSENT_VALUE;
}

/* Text puts a kernel module in brackets. */
static void write_comm(struct writer *writer, const char *key, const void *subject)
{
	const struct owner *owner = subject;
	const bool in_brackets =
		owner->kind == OWNER_KERNEL && owner->name[0] && writer->format == AS_TEXT;

	write_text(writer, key, phrase_of(in_brackets ? "[%s]" : "%s", owner->name).text);
}

const struct field comm_fields[] = {
	{ "comm", .write = write_comm },
	{ 0 },
};

const struct field owner_fields[] = {
	{ "pid", .get = get_pid },
	{ .fields = comm_fields },
	{ 0 },
};

static struct value get_owner_kind(const void *owner)
{
	return text_or_absent(owner_kind_name(((const struct owner *)owner)->kind));
}

static bool is_shared(const void *owner)
{
	return ((const struct owner *)owner)->kind == OWNER_SHARED;
}

const struct field owner_kind_fields[] = {
	{ "owner", FIELD_NO_TEXT, .get = get_owner_kind },
	{ .fields = owner_fields },
	{ "pid", FIELD_TEXT_ONLY, is_shared, .get = get_owner_kind },
	{ 0 },
};

id_list pids_of(const owner_list *owners)
{
	id_list pids = { 0 };

	vec_for_each(owner, owners)
		if (owner->kind == OWNER_PROCESS)
			vec_push(&pids, owner->pid);
	vec_unique(&pids, id_compare);
	return pids;
}

static void write_pids(struct writer *writer, const char *key, const void *owners)
{
	id_list pids = pids_of(owners);

	write_ids(writer, key, &pids);
	vec_free(&pids);
}

const struct field pids_fields[] = {
	{ "pids", .write = write_pids },
	{ 0 },
};

/* The pod gives way to that of the link's network namespace. */
const struct field workload_fields[] = {
	{ "job", MEMBER(struct workload, job) },
	{ "pod", FIELD_FALLBACK, MEMBER(struct workload, pod) },
	{ "pod_namespace", FIELD_FALLBACK, MEMBER(struct workload, pod_namespace) },
	{ "user", FIELD_NO_TEXT, MEMBER(struct workload, user) },
	{ "cgroup", FIELD_NO_TEXT, MEMBER(struct workload, cgroup) },
	{ 0 },
};

/* Prometheus gives every series a "job" of its own. */
const struct field known_workload_fields[] = {
	{ "job", FIELD_OPTIONAL, MEMBER(struct workload, job), .label = "job_id" },
	{ "slurm_job", FIELD_OPTIONAL, MEMBER(struct workload, slurm_job),
	  .label = "slurm_job_id" },
	{ "pod", FIELD_OPTIONAL, MEMBER(struct workload, pod) },
	{ "pod_namespace", FIELD_OPTIONAL, MEMBER(struct workload, pod_namespace) },
	{ "pod_uid", FIELD_OPTIONAL, MEMBER(struct workload, pod_uid) },
	{ "container", FIELD_OPTIONAL, MEMBER(struct workload, container),
	  .label = "container_id" },
	{ "user", FIELD_OPTIONAL, MEMBER(struct workload, user) },
	{ "cgroup", FIELD_OPTIONAL, MEMBER(struct workload, cgroup) },
	{ 0 },
};

static void write_group_name(struct writer *writer, const char *key, const void *subject)
{
	const struct group *group = subject;

	(void)key;
	write_text(writer, grouping_name(group->by), group->name);
}

static bool is_pod(const void *group)
{
	return ((const struct group *)group)->by == BY_POD;
}

static struct value get_group_kind(const void *group)
{
	return text_or_absent(group_kind_name(((const struct group *)group)->kind));
}

/* "no job", "several jobs" or "unknown job" */
static void write_unnamed(struct writer *writer, const char *key, const void *subject)
{
	const struct group *group = subject;

	(void)key;
	write_flag(writer, group_phrase(group).text, group->kind != GROUP_NAMED);
}

/* CSV has the columns that group_columns() names. */
const struct field group_fields[] = {
	{ .write = write_group_name },
	{ "pod_namespace", FIELD_NETNS, is_pod, MEMBER(struct group, pod_namespace) },
	{ "group", FIELD_NO_TEXT, .get = get_group_kind },
	{ NULL, FIELD_TEXT_ONLY, .write = write_unnamed },
	{ 0 },
};

struct phrase group_columns(enum grouping by)
{
	return phrase_of("%s,%sgroup", grouping_name(by), by == BY_POD ? "pod_namespace," : "");
}

static struct value get_qp_type(const void *subject)
{
	const struct qp_counter *counter = subject;

	return text_or_absent(counter->has_type ? qp_type_name(counter->type) : NULL);
}

const struct field counter_id_fields[] = {
	{ "cntn", MEMBER(struct qp_counter, id) },
	{ "qp-type", FIELD_OPTIONAL, .get = get_qp_type },
	{ 0 },
};

struct value peer_value(const struct peer *peer)
{
	return text_or_absent(!peer ? NULL : peer->text[0] ? peer->text : "unknown");
}

struct value fact_shown(enum fact_id id, struct value value)
{
	const struct fact_info *fact = &fact_table[id];

	if ((fact->flags & FACT_ONLY_IF_SET) && !value_is_set(value))
		return ABSENT_VALUE;
	return fact->name_of && value_is_known(value)
		       ? text_value(fact->name_of((uint8_t)value.number))
		       : value;
}

static void write_fact(struct writer *writer, const char *key, struct value value)
{
	if (!value_is_known(value))
		return;
	if (writer->format == AS_TEXT) {
		text_inner_line(writer);
		if (value.type == TYPE_FLAG)
			value = text_value(value.number ? "yes" : "no");
	}
	write_value(writer, key, value);
}

/* JSON nests them, because scripts take any number beside "port" for a counter. */
static void write_facts(struct writer *writer, const char *key, const void *subject)
{
	const struct value *facts = subject;

	if (writer->format == AS_JSON)
		write_begin(writer, key, SHAPE_RECORD);
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		write_fact(writer, fact_table[id].key, fact_shown(id, facts[id]));
	if (writer->format == AS_JSON)
		write_end(writer);
}

const struct field link_facts_fields[] = {
	{ "facts", FIELD_NO_CSV, .write = write_facts },
	{ 0 },
};
