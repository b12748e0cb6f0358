// SPDX-License-Identifier: GPL-2.0-or-later
/* Look-ups in the counter catalogue. */
#include <bsd/string.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "model/catalogue.h"

/* The table is in family order, so a family's rows can be found by bisection. */
static size_t first_row_of(enum counter_family family)
{
	size_t low = 0;
	size_t high = catalogue_size;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (catalogue[middle].family < family)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool name_matches(const char *pattern, const char *name)
{
	for (; *pattern; pattern++, name++) {
		bool digit = *pattern == '#' && *name >= '0' && *name <= '9';

		if (*pattern != *name && !digit)
			return false;
		while (digit && !pattern[1] && isdigit((unsigned char)name[1]))
			name++;
	}
	/* hfi1 appends the width to the names of its narrower counters. */
	return !*name || strcmp(name, ",32") == 0;
}

static const char *without_prefix(const char *name)
{
	/* An mlx5 representor's, that of Alibaba's own erdma, and this program's. */
	static const char *const prefixes[] = { "vport_", "hw_", DEVICE_TOTAL_PREFIX };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return name + strlen(prefixes[i]);
	return name;
}

const struct counter_info *catalogue_find(enum counter_family family, const char *name)
{
	if (family < FAMILY_PORT)
		name = without_prefix(name);

	for (size_t i = first_row_of(family); i < catalogue_size; i++) {
		if (catalogue[i].family != family)
			break;
		if (name_matches(catalogue[i].name, name))
			return &catalogue[i];
	}
	return NULL;
}

bool catalogue_may_match(enum counter_family family, const glob_list *globs)
{
	for (size_t i = first_row_of(family); i < catalogue_size && catalogue[i].family == family;
	     i++) {
		const size_t digit = strcspn(catalogue[i].name, "#");
		char name[64];

		strlcpy(name, catalogue[i].name, sizeof(name));
		if (globs_allow(globs, name))
			return true;
		for (char c = '0'; catalogue[i].name[digit] && c <= '9'; c++) {
			name[digit] = c;
			if (globs_allow(globs, name))
				return true;
		}
	}
	return false;
}

bool catalogue_borrow(const char *name, struct counter_info *info)
{
	name = without_prefix(name);
	for (size_t i = 0; i < catalogue_size; i++) {
		if (!name_matches(catalogue[i].name, name))
			continue;
		*info = catalogue[i];
		/* Too great a width turns a wrap into a reset; too small a one invents growth. */
		info->bits = 64;
		info->role = ROLE_NONE;
		info->flags &= ~(COUNTER_PORT_ONLY | COUNTER_SATURATES | COUNTER_OPTIONAL);
		return true;
	}
	return false;
}

/* A word ends at anything but a letter, and where the case changes as in "RxICrcErr". */
static size_t word_length(const char *text)
{
	const unsigned char *c = (const unsigned char *)text;
	size_t n = 1;

	while (isalpha(c[0]) && isalpha(c[n]) &&
	       !(isupper(c[n]) && (islower(c[n - 1]) || islower(c[n + 1]))))
		n++;
	return n;
}

static bool has_word(const char *name, const char *const *words, size_t count)
{
	for (size_t length; *name; name += length) {
		length = word_length(name);
		for (size_t i = 0; i < count; i++)
			if (strlen(words[i]) == length && strncasecmp(name, words[i], length) == 0)
				return true;
	}
	return false;
}

bool counter_is_named_like_error(const char *name)
{
	static const char *const failures[] = {
		"err",	    "errs",	"error",     "errors",	  "drop",	   "drops",
		"dropped",  "discard",	"discards",  "discarded", "fail",	   "fails",
		"failed",   "failure",	"failures",  "fatal",	  "timeout",	   "timeouts",
		"exceeded", "overflow", "overflows", "overrun",	  "overruns",	   "invalid",
		"bad",	    "corrupt",	"corrupted", "malformed", "uncorrectable", "lost",
	};
	/* What grows on a healthy link, or is a setting, whatever else its name says. */
	static const char *const harmless[] = { "flush", "flushed",	"flushes",   "corrected",
						"cor",	 "correctable", "threshold", "last" };

	return has_word(name, failures, ARRAY_SIZE(failures)) &&
	       !has_word(name, harmless, ARRAY_SIZE(harmless));
}

enum counter_family catalogue_family_of(const char *const *names, size_t count)
{
	enum counter_family best = FAMILY_UNKNOWN;
	/* Half must match, or a driver that borrows a few names would inherit their widths. */
	size_t misses_to_beat = count / 2 + 1;

	if (!count)
		return FAMILY_UNKNOWN;

	/* A tie goes to the earlier family: mlx5 is first, and others copy its names. */
	for (enum counter_family family = FAMILY_MLX5; family < FAMILY_PORT; family++) {
		size_t misses = 0;

		for (size_t i = 0; i < count && misses < misses_to_beat; i++)
			misses += !catalogue_find(family, names[i]);
		if (misses < misses_to_beat) {
			best = family;
			misses_to_beat = misses;
		}
	}
	return best;
}

const char *counter_family_name(enum counter_family family)
{
	static const char *const names[] = {
		[FAMILY_MLX5] = "mlx5",	      [FAMILY_EFA] = "efa",   [FAMILY_IRDMA] = "irdma",
		[FAMILY_BNXT_RE] = "bnxt_re", [FAMILY_RXE] = "rxe",   [FAMILY_HNS] = "hns",
		[FAMILY_ERDMA] = "erdma",     [FAMILY_MANA] = "mana", [FAMILY_IONIC] = "ionic",
		[FAMILY_MLX4] = "mlx4",	      [FAMILY_HFI1] = "hfi1", [FAMILY_CXGB4] = "cxgb4",
		[FAMILY_PCIE] = "pcie",	      [FAMILY_PORT] = "port", [FAMILY_NETDEV] = "netdev",
		[FAMILY_UNKNOWN] = "unknown",
	};

	return names[family];
}

const char *counter_kind_name(enum counter_kind kind)
{
	static const char *const names[] = {
		[KIND_COUNTER] = "counter",
		[KIND_GAUGE] = "gauge",
	};

	return names[kind];
}

const char *counter_unit_name(enum counter_unit unit)
{
	static const char *const names[] = {
		[UNIT_EVENTS] = "events", [UNIT_PACKETS] = "packets",
		[UNIT_BYTES] = "bytes",	  [UNIT_WORDS] = "words",
		[UNIT_BITS] = "bits",	  [UNIT_MICROSECONDS] = "microseconds",
		[UNIT_TICKS] = "ticks",	  [UNIT_OBJECTS] = "objects",
		[UNIT_NONE] = "none",
	};

	return names[unit];
}

const char *counter_class_name(enum counter_class class)
{
	static const char *const names[] = {
		[CLASS_RESOURCE] = "resource",	   [CLASS_TRAFFIC] = "traffic",
		[CLASS_CONGESTION] = "congestion", [CLASS_RETRY] = "retry",
		[CLASS_ERROR] = "error",
	};

	return names[class];
}

const char *counter_suspect_name(enum counter_suspect suspect)
{
	static const char *const names[] = {
		[SUSPECT_HOST] = "host",
		[SUSPECT_LINK] = "link",
		[SUSPECT_PEER] = "peer",
		[SUSPECT_UNKNOWN] = "unknown",
	};

	return names[suspect];
}

const char *counter_role_name(enum counter_role role)
{
	static const char *const names[] = {
		[ROLE_NONE] = "none",
		[ROLE_RX_BYTES] = "rx_bytes",
		[ROLE_TX_BYTES] = "tx_bytes",
		[ROLE_RX_PACKETS] = "rx_packets",
		[ROLE_TX_PACKETS] = "tx_packets",
	};

	return names[role];
}
