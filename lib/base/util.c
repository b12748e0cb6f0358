// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/util.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static const struct oom_message *_Atomic oom_message;

const struct oom_message *on_out_of_memory(const struct oom_message *message)
{
	return atomic_exchange(&oom_message, message);
}

static _Noreturn void run_out_of_memory(void)
{
	static atomic_flag is_ending = ATOMIC_FLAG_INIT;
	const struct oom_message *message = oom_message;

	/* Several threads can run out at once, and only the first may speak. */
	while (atomic_flag_test_and_set(&is_ending))
		pause();
	fputs("rdmastat: out of memory\n", stderr);
	if (!message)
		exit(EXIT_FAILURE);
	(void)!write(STDOUT_FILENO, message->text, strlen(message->text));
	_exit(message->status);
}

static void *or_exit(void *memory)
{
	if (!memory)
		run_out_of_memory();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return or_exit(reallocarray(old, count ? count : 1, size));
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xreallocarray(NULL, size, 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *text)
{
	return or_exit(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return or_exit(strndup(text, length));
}

void *vec_grow(void *at, size_t *room, size_t size)
{
	*room = *room ? *room * 2 : 8;
	return xreallocarray(at, *room, size);
}

/* The kernel lists nearly everything in order, so checking first usually saves the sort. */
void array_sort(void *at, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	const char *bytes = at;

	for (size_t i = 1; i < count; i++) {
		if (compare(bytes + (i - 1) * size, bytes + i * size) > 0) {
			qsort(at, count, size, compare);
			return;
		}
	}
}

void *array_find(const void *key, const void *at, size_t count, size_t size,
		 int (*compare)(const void *, const void *))
{
	return count ? bsearch(key, at, count, size, compare) : NULL;
}

void *array_place_last(void *at, size_t count, size_t size,
		       int (*compare)(const void *, const void *))
{
	char *last = (char *)at + (count - 1) * size, *place = last;
	void *copy = xmemdup(last, size);

	while (place > (char *)at && compare(place - size, copy) > 0)
		place -= size;
	memmove(place + size, place, (size_t)(last - place));
	memcpy(place, copy, size);
	free(copy);
	return place;
}

size_t array_unique(void *at, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	char *bytes = at;
	size_t kept = 0;

	array_sort(at, count, size, compare);
	for (size_t i = 0; i < count; i++) {
		if (kept && compare(bytes + (kept - 1) * size, bytes + i * size) == 0)
			continue;
		if (kept != i)
			memcpy(bytes + kept * size, bytes + i * size, size);
		kept++;
	}
	return kept;
}

int id_compare(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void words_free(word_list *words)
{
	vec_for_each(word, words)
		free(*word);
	vec_free(words);
}

bool list_next(const char **list, char *item, size_t size)
{
	size_t length;

	*list += strspn(*list, ",");
	length = strcspn(*list, ",");
	snprintf(item, size, "%.*s", (int)length, *list);
	*list += length;
	return length;
}

bool id_list_has(const id_list *ids, uint32_t id)
{
	return vec_find(ids, &id, id_compare) != NULL;
}
