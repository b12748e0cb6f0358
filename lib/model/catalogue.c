// SPDX-License-Identifier: GPL-2.0-or-later
/* Look-ups in the counter catalogue. */
#include <stdbool.h>
#include <string.h>

#include "model/catalogue.h"

#define REPRESENTOR_PREFIX "vport_"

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
	}
	return !*name;
}

const struct counter_info *catalogue_find(enum counter_family family, const char *name)
{
	if (family == FAMILY_MLX5 && !strncmp(name, REPRESENTOR_PREFIX, strlen(REPRESENTOR_PREFIX)))
		name += strlen(REPRESENTOR_PREFIX);

	for (size_t i = first_row_of(family); i < catalogue_size; i++) {
		if (catalogue[i].family != family)
			break;
		if (name_matches(catalogue[i].name, name))
			return &catalogue[i];
	}
	return NULL;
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
	switch (family) {
	case FAMILY_MLX5:
		return "mlx5";
	case FAMILY_EFA:
		return "efa";
	case FAMILY_IRDMA:
		return "irdma";
	case FAMILY_BNXT_RE:
		return "bnxt_re";
	case FAMILY_RXE:
		return "rxe";
	case FAMILY_HNS:
		return "hns";
	case FAMILY_ERDMA:
		return "erdma";
	case FAMILY_MANA:
		return "mana";
	case FAMILY_PORT:
		return "port";
	case FAMILY_NETDEV:
		return "netdev";
	case FAMILY_UNKNOWN:
		break;
	}
	return "unknown";
}

const char *counter_kind_name(enum counter_kind kind)
{
	switch (kind) {
	case KIND_COUNTER:
		return "counter";
	case KIND_GAUGE:
		return "gauge";
	}
	return "unknown";
}

const char *counter_unit_name(enum counter_unit unit)
{
	switch (unit) {
	case UNIT_EVENTS:
		return "events";
	case UNIT_PACKETS:
		return "packets";
	case UNIT_BYTES:
		return "bytes";
	case UNIT_WORDS:
		return "words";
	case UNIT_BITS:
		return "bits";
	case UNIT_MICROSECONDS:
		return "microseconds";
	case UNIT_TICKS:
		return "ticks";
	case UNIT_OBJECTS:
		return "objects";
	case UNIT_NONE:
		return "none";
	}
	return "unknown";
}

const char *counter_class_name(enum counter_class class)
{
	switch (class) {
	case CLASS_RESOURCE:
		return "resource";
	case CLASS_TRAFFIC:
		return "traffic";
	case CLASS_CONGESTION:
		return "congestion";
	case CLASS_RETRY:
		return "retry";
	case CLASS_ERROR:
		return "error";
	}
	return "unknown";
}

const char *counter_role_name(enum counter_role role)
{
	switch (role) {
	case ROLE_NONE:
		return "none";
	case ROLE_RX_BYTES:
		return "rx_bytes";
	case ROLE_TX_BYTES:
		return "tx_bytes";
	case ROLE_RX_PACKETS:
		return "rx_packets";
	case ROLE_TX_PACKETS:
		return "tx_packets";
	}
	return "unknown";
}
