// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A state's bytes are "KEY=VALUE" fields that each end in a NUL, so names need no escaping. The
 * keys "kept", "owner", "carried" and "failed" begin a record, and "end" shows that the file is
 * whole. A reader skips the keys that it does not know, so a follower may be older or newer than it
 * is.
 */
#include <bsd/string.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"
#include "kernel/follow_state.h"

typedef VEC(char) byte_list;

/* A member that is one field: a text, or else a flag or an unsigned number, as its size tells. */
struct member {
	const char *key;
	size_t offset, size;
	bool is_text;
};

#define MEMBER(type, name) offsetof(struct type, name), sizeof(((struct type *)0)->name)

static const struct member state_members[] = {
	{ "follower", MEMBER(follow_state, id) },
	{ "pid_ns", MEMBER(follow_state, pid_ns) },
	{ "creator", MEMBER(follow_state, tid) },
	{ "protocol", MEMBER(follow_state, protocol) },
	{ "temporary", MEMBER(follow_state, is_temporary) },
	{ NULL },
};

static const struct member entry_members[] = {
	{ "kept", MEMBER(kept_entry, kept) },
	{ "home", MEMBER(kept_entry, parent) },
	{ "port", MEMBER(kept_entry, port) },
	{ "anchor", MEMBER(kept_entry, anchor) },
	{ "cntn", MEMBER(kept_entry, cntn) },
	{ "spent", MEMBER(kept_entry, is_spent) },
	{ "partial", MEMBER(kept_entry, is_partial) },
	{ "moved", MEMBER(kept_entry, owner_moved) },
	{ NULL },
};

static const struct member thread_members[] = {
	{ "owner", MEMBER(thread, owner.pid) },
	{ "start", MEMBER(thread, owner.start) },
	{ "tid", MEMBER(thread, tid) },
	{ "comm", MEMBER(thread, owner.name), true },
	{ "thread", MEMBER(thread, name), true },
	{ "job", MEMBER(thread, names.job), true },
	{ "pod", MEMBER(thread, names.pod), true },
	{ "pod_namespace", MEMBER(thread, names.pod_namespace), true },
	{ "user", MEMBER(thread, names.user), true },
	{ "uid", MEMBER(thread, names.uid), true },
	{ "cgroup", MEMBER(thread, names.cgroup), true },
	{ NULL },
};

void kept_thread_free(struct kept_thread *owner)
{
	free(owner->thread.cgroups);
	vec_free(&owner->ancestors);
}

void kept_entry_free(struct kept_entry *entry)
{
	vec_for_each(owner, &entry->owners)
		kept_thread_free(owner);
	vec_free(&entry->owners);
	vec_free(&entry->lqpns);
	vec_free(&entry->carried);
	vec_free(&entry->failed);
}

void follow_state_free(struct follow_state *state)
{
	vec_for_each(entry, &state->entries)
		kept_entry_free(entry);
	vec_free(&state->entries);
	vec_free(&state->ports);
	*state = (struct follow_state){ 0 };
}

void follow_states_free(follow_states *states)
{
	vec_for_each(state, states)
		follow_state_free(state);
	vec_free(states);
}

static void put_text(byte_list *bytes, const char *key, const char *text)
{
	const size_t size = strlen(key) + strlen("=") + strlen(text) + 1;

	while (bytes->room - bytes->count < size)
		bytes->at = vec_grow(bytes->at, &bytes->room, 1);
	snprintf(bytes->at + bytes->count, size, "%s=%s", key, text);
	bytes->count += size;
}

static void put_number(byte_list *bytes, const char *key, uint64_t number)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, number);
	put_text(bytes, key, text);
}

static void put_members(byte_list *bytes, const struct member *member, const void *record)
{
	for (; member->key; member++) {
		const void *at = (const char *)record + member->offset;

		if (member->is_text)
			put_text(bytes, member->key, at);
		else if (member->size == sizeof(bool))
			put_number(bytes, member->key, *(const bool *)at);
		else
			put_number(bytes, member->key,
				   member->size == sizeof(uint32_t) ? *(const uint32_t *)at
								    : *(const uint64_t *)at);
	}
}

static void put_owner(byte_list *bytes, const struct kept_thread *owner)
{
	const struct thread *thread = &owner->thread;

	put_members(bytes, thread_members, thread);
	if (thread->cgroups)
		put_text(bytes, "cgroups", thread->cgroups);
	vec_for_each(pid, &owner->ancestors)
		put_number(bytes, "ancestor", *pid);
}

static void put_entry(byte_list *bytes, const struct kept_entry *entry, bool with_owners)
{
	put_members(bytes, entry_members, entry);
	vec_for_each(lqpn, &entry->lqpns)
		put_number(bytes, "qp", *lqpn);
	vec_for_each(carried, &entry->carried) {
		put_text(bytes, "carried", carried->name);
		put_number(bytes, "value", carried->value);
	}
	if (!with_owners)
		return;
	vec_for_each(owner, &entry->owners)
		put_owner(bytes, owner);
	vec_for_each(failed, &entry->failed) {
		put_number(bytes, "failed", failed->lqpn);
		put_text(bytes, "peer", failed->peer.text);
	}
}

char *follow_state_format(const struct follow_state *state, bool with_owners, size_t *size)
{
	byte_list bytes = { 0 };

	put_members(&bytes, state_members, state);
	vec_for_each(port, &state->ports)
		put_number(&bytes, "all", *port);
	vec_for_each(entry, &state->entries)
		put_entry(&bytes, entry, with_owners);
	put_text(&bytes, "end", "");
	*size = bytes.count;
	return bytes.at;
}

struct state_field {
	const char *key, *value;
	bool is_bad;
};

static bool is_key(const struct state_field *field, const char *key)
{
	const size_t length = strlen(key);

	return strncmp(field->key, key, length) == 0 && field->key[length] == '=';
}

static uint64_t get_number(struct state_field *field, uint64_t max)
{
	struct stat_error err;
	uint64_t number = 0;

	if (number_parse(field->value, strlen(field->value), 0, max, &number, &err))
		field->is_bad = true;
	return number;
}

static uint32_t get_id(struct state_field *field)
{
	return (uint32_t)get_number(field, UINT32_MAX);
}

static void get_member(struct state_field *field, const struct member *member, void *record)
{
	void *at;

	while (member->key && !is_key(field, member->key))
		member++;
	at = (char *)record + member->offset;
	if (member->is_text)
		strlcpy(at, field->value, member->size);
	else if (member->size == sizeof(bool))
		*(bool *)at = get_number(field, 1);
	else if (member->size == sizeof(uint32_t))
		*(uint32_t *)at = get_id(field);
	else if (member->size)
		*(uint64_t *)at = get_number(field, UINT64_MAX);
}

static void parse_owner_field(struct kept_thread *owner, struct state_field *field)
{
	struct thread *thread = &owner->thread;

	get_member(field, thread_members, thread);
	thread->owner.kind = thread->owner.pid ? OWNER_PROCESS : OWNER_UNKNOWN;
	if (is_key(field, "cgroups") && !thread->cgroups)
		thread->cgroups = xstrdup(field->value);
	else if (is_key(field, "ancestor"))
		vec_push(&owner->ancestors, get_id(field));
}

static void parse_entry_field(struct kept_entry *entry, struct state_field *field)
{
	get_member(field, entry_members, entry);
	if (is_key(field, "qp"))
		vec_push(&entry->lqpns, get_id(field));
	else if (is_key(field, "failed"))
		vec_push(&entry->failed, (struct failed_qp){ .lqpn = get_id(field) });
	else if (is_key(field, "peer") && entry->failed.count)
		strlcpy(vec_last(&entry->failed)->peer.text, field->value,
			sizeof(entry->failed.at->peer.text));
	else if (is_key(field, "owner"))
		vec_push(&entry->owners, (struct kept_thread){ 0 });
	else if (is_key(field, "value") && entry->carried.count)
		vec_last(&entry->carried)->value = get_number(field, UINT64_MAX);
	if (is_key(field, "carried")) {
		vec_push(&entry->carried, (struct carried){ "" });
		strlcpy(vec_last(&entry->carried)->name, field->value,
			sizeof(entry->carried.at->name));
	}
	if (entry->owners.count)
		parse_owner_field(vec_last(&entry->owners), field);
}

static void parse_field(struct follow_state *state, struct state_field *field)
{
	get_member(field, state_members, state);
	if (is_key(field, "all"))
		vec_push(&state->ports, get_id(field));
	else if (is_key(field, "kept"))
		vec_push(&state->entries, (struct kept_entry){ 0 });
	if (state->entries.count)
		parse_entry_field(vec_last(&state->entries), field);
}

bool follow_state_parse(const char *bytes, size_t size, struct follow_state *state)
{
	struct state_field field = { .key = "", .is_bad = !size || bytes[size - 1] };

	*state = (struct follow_state){ 0 };
	for (size_t at = 0; !field.is_bad && at < size; at += strlen(bytes + at) + 1) {
		const char *equals = strchr(bytes + at, '=');

		field = (struct state_field){ bytes + at, equals ? equals + 1 : "", !equals };
		parse_field(state, &field);
	}
	if (!field.is_bad && is_key(&field, "end"))
		return true;
	follow_state_free(state);
	return false;
}
