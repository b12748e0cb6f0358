// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/hostlist.h"

#include <ctype.h>
#include <stdio.h>

#define DIGITS "0123456789"
#define DIGITS_MAX 9

/* A name, cut around the number by which it folds. */
struct parts {
	size_t prefix, digits; /* their lengths; with no number, the prefix is all */
	const char *suffix;
	unsigned long number;
};

/* The last number before the domain, or the last of all in an IP address. */
static struct parts parts_of(const char *name)
{
	const size_t length = strlen(name);
	size_t end = isdigit((unsigned char)name[0]) ? length : strcspn(name, ".:"), start;

	while (end && !isdigit((unsigned char)name[end - 1]))
		end--;
	for (start = end; start && isdigit((unsigned char)name[start - 1]);)
		start--;
	if (start == end || end - start > DIGITS_MAX || strpbrk(name, "[],"))
		return (struct parts){ length, 0, name + length, 0 };
	return (struct parts){ start, end - start, name + end, strtoul(name + start, NULL, 10) };
}

/* 0 if the names differ only in their numbers. */
static int pattern_compare(const char *left, const char *right)
{
	const struct parts a = parts_of(left), b = parts_of(right);
	int order = memcmp(left, right, a.prefix < b.prefix ? a.prefix : b.prefix);

	if (!order)
		order = COMPARE(a.prefix, b.prefix);
	if (!order)
		order = COMPARE(a.digits > 0, b.digits > 0);
	return order ? order : strcmp(a.suffix, b.suffix);
}

int host_name_compare(const char *left, const char *right)
{
	const int order = pattern_compare(left, right);

	if (order)
		return order;
	return strlen(left) != strlen(right) ? COMPARE(strlen(left), strlen(right))
					     : strcmp(left, right);
}

static int name_compare(const void *a, const void *b)
{
	return host_name_compare(*(const char *const *)a, *(const char *const *)b);
}

/* Whether `name` is `steps` after `first`, and spelt as a range from `first` would spell it. */
static bool continues(const char *first, const char *name, size_t steps)
{
	const struct parts a = parts_of(first), b = parts_of(name);

	return b.number == a.number + steps &&
	       (b.digits == a.digits || (first[a.prefix] != '0' && name[b.prefix] != '0'));
}

static char *put_number(char *to, const char *name)
{
	const struct parts parts = parts_of(name);

	memcpy(to, name + parts.prefix, parts.digits);
	return to + parts.digits;
}

/* Of several names with one pattern. */
static char *put_ranges(char *to, const char *const *names, size_t count)
{
	const struct parts parts = parts_of(names[0]);

	memcpy(to, names[0], parts.prefix);
	to += parts.prefix;
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1;
		     end < count && continues(names[first], names[end], end - first);)
			end++;
		*to++ = first ? ',' : '[';
		to = put_number(to, names[first]);
		if (end - first > 1) {
			*to++ = '-';
			to = put_number(to, names[end - 1]);
		}
	}
	return to + snprintf(to, strlen(parts.suffix) + 2, "]%s", parts.suffix);
}

char *hostlist_fold(host_names *names)
{
	size_t room = 1;
	char *text, *to;

	vec_unique(names, name_compare);
	vec_for_each(name, names)
		room += strlen(*name) + 2;
	to = text = xcalloc(room, 1);
	for (size_t first = 0, end; first < names->count; first = end) {
		const char *name = names->at[first];

		for (end = first + 1; end < names->count && !pattern_compare(name, names->at[end]);)
			end++;
		if (first)
			*to++ = ',';
		if (end - first > 1)
			to = put_ranges(to, names->at + first, end - first);
		else
			to += snprintf(to, strlen(name) + 1, "%s", name);
	}
	return text;
}

struct expansion {
	word_list *names;
	const char *end; /* of the pattern */
	char name[HOST_NAME_LENGTH_MAX + DIGITS_MAX + 1];
};

/* Returns what follows the number, or NULL if there is none. */
static const char *read_number(const char *text, unsigned long *number)
{
	const size_t digits = strspn(text, DIGITS);

	*number = strtoul(text, NULL, 10);
	return digits && digits <= DIGITS_MAX ? text + digits : NULL;
}

/* Adds each name that is the first `used` bytes of the present one and a match of `rest`. */
static int expand_from(struct expansion *expansion, size_t used, const char *rest)
{
	const char *close;

	for (; rest < expansion->end && *rest != '[' && used <= HOST_NAME_LENGTH_MAX; rest++) {
		if (*rest == ']')
			return -EINVAL;
		expansion->name[used++] = *rest;
	}
	if (used > HOST_NAME_LENGTH_MAX || expansion->names->count == HOSTLIST_MAX)
		return -E2BIG;
	if (rest == expansion->end) {
		vec_push(expansion->names, xstrndup(expansion->name, used));
		return used ? 0 : -EINVAL;
	}
	close = memchr(rest, ']', (size_t)(expansion->end - rest));
	while (close && rest != close) {
		const int width = (int)strspn(rest + 1, DIGITS);
		unsigned long first, last;

		rest = read_number(rest + 1, &first);
		last = first;
		if (rest && *rest == '-')
			rest = read_number(rest + 1, &last);
		if (!rest || last < first || (*rest != ',' && rest != close))
			return -EINVAL;
		for (unsigned long number = first; number <= last; number++) {
			const int digits = snprintf(expansion->name + used, DIGITS_MAX + 1, "%0*lu",
						    width, number);
			const int ret = expand_from(expansion, used + (size_t)digits, close + 1);

			if (ret)
				return ret;
		}
	}
	return close ? 0 : -EINVAL;
}

int hostlist_expand(const char *text, word_list *names, struct stat_error *err)
{
	struct expansion expansion = { names, text };
	int ret;

	do {
		const char *pattern = expansion.end;

		for (bool inside = false; *expansion.end && (inside || *expansion.end != ',');
		     expansion.end++)
			inside = *expansion.end == '[' || (inside && *expansion.end != ']');
		ret = expand_from(&expansion, 0, pattern);
	} while (!ret && *expansion.end++);
	if (ret == -E2BIG)
		return error_set(err, E2BIG,
				 "\"%.80s\" is over %d hosts, or a name of over %d bytes", text,
				 HOSTLIST_MAX, HOST_NAME_LENGTH_MAX);
	return ret ? error_set(err, EINVAL, "\"%.80s\" is no host and no range of hosts", text) : 0;
}
