/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory and growing arrays. */
#ifndef UTIL_H
#define UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* In a function that is PRINTF_LIKE: prints its arguments into an array, as much as fits. */
#define FORMAT_INTO(buffer, format)                              \
	do {                                                     \
		va_list args;                                    \
		va_start(args, format);                          \
		vsnprintf(buffer, sizeof(buffer), format, args); \
		va_end(args);                                    \
	} while (0)

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* What to print on standard output when memory runs out, and with which status to exit. */
struct oom_message {
	const char *text;
	int status;
};

/* It holds for every thread. NULL is a message on stderr and status 1. Returns the former one. */
const struct oom_message *on_out_of_memory(const struct oom_message *message);

/* These end the program when memory runs out, so they never return NULL. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *bytes, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));

/* A growing array. All zeros is the empty one. A push may move the elements. */
#define VEC(type)                   \
	struct {                    \
		type *at;           \
		size_t count, room; \
	}

void *vec_grow(void *at, size_t *room, size_t size) __attribute__((returns_nonnull));
void array_sort(void *at, size_t count, size_t size, int (*compare)(const void *, const void *));
void *array_find(const void *key, const void *at, size_t count, size_t size,
		 int (*compare)(const void *, const void *));
void *array_place_last(void *at, size_t count, size_t size,
		       int (*compare)(const void *, const void *)) __attribute__((returns_nonnull));
/* Sorts, keeps one of each run of equal elements and returns how many are left. */
size_t array_unique(void *at, size_t count, size_t size,
		    int (*compare)(const void *, const void *));

#define vec_push(vec, ...)                                                                 \
	do {                                                                               \
		if ((vec)->count == (vec)->room)                                           \
			(vec)->at = vec_grow((vec)->at, &(vec)->room, sizeof(*(vec)->at)); \
		(vec)->at[(vec)->count] = (__VA_ARGS__);                                   \
		(vec)->count++;                                                            \
	} while (0)
#define vec_for_each(item, vec)                                                                 \
	for (__typeof__(*(vec)->at) *item = (vec)->at; item && item < (vec)->at + (vec)->count; \
	     item++)
/* Whether the condition holds for some element, which it knows as `item`. */
#define vec_any(item, vec, condition)                \
	__extension__({                              \
		bool item##_found = false;           \
		vec_for_each(item, vec)              \
			if (condition) {             \
				item##_found = true; \
				break;               \
			}                            \
		item##_found;                        \
	})
/* Keeps, in their order, the elements for which the condition holds. */
#define vec_keep(item, vec, condition)                            \
	do {                                                      \
		size_t item##_left = 0;                           \
		vec_for_each(item, vec)                           \
			if (condition)                            \
				(vec)->at[item##_left++] = *item; \
		(vec)->count = item##_left;                       \
	} while (0)
/* Takes out the elements for which the condition holds, and runs `release` for each of them. */
#define vec_drop(item, vec, condition, release) \
	vec_keep(item, vec, !(condition) || ((release), false))
#define vec_last(vec) (&(vec)->at[(vec)->count - 1])
#define vec_sort(vec, compare) array_sort((vec)->at, (vec)->count, sizeof(*(vec)->at), compare)
#define vec_unique(vec, compare) \
	((vec)->count = array_unique((vec)->at, (vec)->count, sizeof(*(vec)->at), compare))
#define vec_find(vec, key, compare)                                                             \
	((__typeof__(*(vec)->at) *)array_find(key, (vec)->at, (vec)->count, sizeof(*(vec)->at), \
					      compare))
/* Adds an element to a sorted list, after those that equal it. Gives its place. */
#define vec_insert(vec, compare, ...)                                                    \
	__extension__({                                                                  \
		vec_push(vec, __VA_ARGS__);                                              \
		(__typeof__(*(vec)->at) *)array_place_last((vec)->at, (vec)->count,      \
							   sizeof(*(vec)->at), compare); \
	})
/* Makes `to` a list of the same elements. It must not hold any yet. */
#define vec_copy(to, from)                                                    \
	((to)->at = xmemdup((from)->at, (from)->count * sizeof(*(from)->at)), \
	 (to)->count = (to)->room = (from)->count)
#define vec_free(vec) (free((vec)->at), (vec)->at = NULL, (vec)->count = (vec)->room = 0)

typedef VEC(uint32_t) id_list;
typedef VEC(char *) word_list;

int id_compare(const void *a, const void *b);
/* Frees the words and the list. */
void words_free(word_list *words);
/* The list must be sorted. */
bool id_list_has(const id_list *ids, uint32_t id);

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Moves the first item of a list with commas into `item`, as far as it fits. False at the end. */
bool list_next(const char **list, char *item, size_t size);

#define HASH_START UINT32_C(2166136261)

/* FNV-1a, carried on from `hash`. Metrics' names hold these hashes, so it must never change. */
static inline uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (uint32_t)((hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(16777619));
	return hash;
}

static inline double ns_to_seconds(int64_t ns)
{
	return (double)ns / (double)NS_PER_S;
}

static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

#endif
