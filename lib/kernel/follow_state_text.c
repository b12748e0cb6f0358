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

struct text_field {
	const char *key;
	size_t offset, size;
};

#define TEXT_FIELD(key, member)                                                            \
	{                                                                                  \
		key, offsetof(struct thread, member), sizeof(((struct thread *)0)->member) \
	}

static const struct text_field thread_texts[] = {
	TEXT_FIELD("comm", owner.name),
	TEXT_FIELD("thread", name),
	TEXT_FIELD("job", names.job),
	TEXT_FIELD("pod", names.pod),
	TEXT_FIELD("pod_namespace", names.pod_namespace),
	TEXT_FIELD("user", names.user),
	TEXT_FIELD("uid", names.uid),
	TEXT_FIELD("cgroup", names.cgroup),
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

static void put_owner(byte_list *bytes, const struct kept_thread *owner)
{
	const struct thread *thread = &owner->thread;

	put_number(bytes, "owner", thread->owner.pid);
	put_number(bytes, "start", thread->owner.start);
	put_number(bytes, "tid", thread->tid);
	for (size_t i = 0; i < ARRAY_SIZE(thread_texts); i++)
		put_text(bytes, thread_texts[i].key, (const char *)thread + thread_texts[i].offset);
	if (thread->cgroups)
		put_text(bytes, "cgroups", thread->cgroups);
	vec_for_each(pid, &owner->ancestors)
		put_number(bytes, "ancestor", *pid);
}

static void put_entry(byte_list *bytes, const struct kept_entry *entry, bool with_owners)
{
	put_number(bytes, "kept", entry->kept);
	put_number(bytes, "home", entry->parent);
	put_number(bytes, "port", entry->port);
	put_number(bytes, "anchor", entry->anchor);
	put_number(bytes, "cntn", entry->cntn);
	put_number(bytes, "spent", entry->is_spent);
	put_number(bytes, "partial", entry->is_partial);
	put_number(bytes, "moved", entry->owner_moved);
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

	put_number(&bytes, "follower", state->id);
	put_number(&bytes, "pid_ns", state->pid_ns);
	put_number(&bytes, "creator", state->tid);
	put_number(&bytes, "protocol", state->protocol);
	put_number(&bytes, "temporary", state->is_temporary);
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

static void parse_owner_field(struct kept_thread *owner, struct state_field *field)
{
	struct thread *thread = &owner->thread;

	for (size_t i = 0; i < ARRAY_SIZE(thread_texts); i++)
		if (is_key(field, thread_texts[i].key))
			strlcpy((char *)thread + thread_texts[i].offset, field->value,
				thread_texts[i].size);
	if (is_key(field, "start"))
		thread->owner.start = get_number(field, UINT64_MAX);
	else if (is_key(field, "tid"))
		thread->tid = get_id(field);
	else if (is_key(field, "cgroups") && !thread->cgroups)
		thread->cgroups = xstrndup(field->value, strlen(field->value));
	else if (is_key(field, "ancestor"))
		vec_push(&owner->ancestors, get_id(field));
}

static void parse_entry_field(struct kept_entry *entry, struct state_field *field)
{
	if (is_key(field, "home")) {
		entry->parent = get_number(field, UINT64_MAX);
	} else if (is_key(field, "port")) {
		entry->port = get_id(field);
	} else if (is_key(field, "anchor")) {
		entry->anchor = get_id(field);
	} else if (is_key(field, "cntn")) {
		entry->cntn = get_id(field);
	} else if (is_key(field, "spent")) {
		entry->is_spent = get_number(field, 1);
	} else if (is_key(field, "partial")) {
		entry->is_partial = get_number(field, 1);
	} else if (is_key(field, "moved")) {
		entry->owner_moved = get_number(field, 1);
	} else if (is_key(field, "qp")) {
		vec_push(&entry->lqpns, get_id(field));
	} else if (is_key(field, "failed")) {
		vec_push(&entry->failed, (struct failed_qp){ .lqpn = get_id(field) });
	} else if (is_key(field, "peer") && entry->failed.count) {
		strlcpy(vec_last(&entry->failed)->peer.text, field->value,
			sizeof(entry->failed.at->peer.text));
	} else if (is_key(field, "owner")) {
		const uint32_t pid = get_id(field);
		const struct owner owner = { pid ? OWNER_PROCESS : OWNER_UNKNOWN, pid };

		vec_push(&entry->owners, (struct kept_thread){ .thread.owner = owner });
	} else if (is_key(field, "carried")) {
		struct carried carried = { 0 };

		strlcpy(carried.name, field->value, sizeof(carried.name));
		vec_push(&entry->carried, carried);
	} else if (is_key(field, "value") && entry->carried.count) {
		vec_last(&entry->carried)->value = get_number(field, UINT64_MAX);
	} else if (entry->owners.count) {
		parse_owner_field(vec_last(&entry->owners), field);
	}
}

static void parse_field(struct follow_state *state, struct state_field *field)
{
	if (is_key(field, "follower"))
		state->id = get_number(field, UINT64_MAX);
	else if (is_key(field, "pid_ns"))
		state->pid_ns = get_number(field, UINT64_MAX);
	else if (is_key(field, "creator"))
		state->tid = get_id(field);
	else if (is_key(field, "protocol"))
		state->protocol = get_id(field);
	else if (is_key(field, "temporary"))
		state->is_temporary = get_number(field, 1);
	else if (is_key(field, "all"))
		vec_push(&state->ports, get_id(field));
	else if (is_key(field, "kept"))
		vec_push(&state->entries,
			 (struct kept_entry){ .kept = get_number(field, UINT64_MAX) });
	else if (state->entries.count)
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
