/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules: what counts as a fault, how grave it is, and what to say about it. */
#ifndef HEALTH_RULE_H
#define HEALTH_RULE_H

#include "model/catalogue.h"
#include "model/facts.h"

/* The exit statuses of a monitoring plugin. A finding whose level is HEALTH_OK is a note. */
enum health {
	HEALTH_OK,
	HEALTH_WARNING,
	HEALTH_CRITICAL,
	HEALTH_UNKNOWN,
};

const char *health_name(enum health level);
/* For sorting: critical is the highest, then warning, unknown and note. */
int health_severity(enum health level);

enum rule_test {
	TEST_CUSTOM,	  /* code raises it by its id */
	TEST_IS_SET,	  /* its fact is true, above 0, or a text */
	TEST_IS,	  /* its fact is spelt as its `value` */
	TEST_ABOVE,	  /* its fact is above its `bound` */
	TEST_WAS_SET,	  /* its fact was set when it was first read */
	TEST_CHANGED,	  /* its fact has just changed; without one, any setting without a row */
	TEST_FELL,	  /* its fact is lower than it has been */
	TEST_ROSE,	  /* its fact has just become higher than it ever was */
	TEST_BELOW_MOST,  /* its fact is higher on most of the link's peers */
	TEST_ODD_ONE_OUT, /* its fact is not the commonest among the link's peers */
	TEST_MINORITY,	  /* most of the link's peers agree on another value of its fact */
	TEST_GROWS,	  /* one of its counters grows faster than its limit */
	TEST_OLD_TOTAL,	  /* one of its counters was above its `bound` when it was first read */
};

/* Only the rules that code refers to have an id. */
enum rule_id {
	RULE_WITHOUT_ID,
	/* Whether links are there and up. */
	RULE_NO_SUCH_DEVICE,
	RULE_NO_USABLE_LINK,
	RULE_REMOVED,
	RULE_VF_REMOVED,
	RULE_MISSING_AFTER_REBOOT,
	RULE_DOWN,
	RULE_DOWN_SINCE_MOVE,
	RULE_CAME_UP,
	RULE_CABLED_BUT_DOWN,
	RULE_NO_SUBNET_MANAGER,
	RULE_FLAPPING,
	RULE_FLAP,
	RULE_COUNTED_FLAP,
	RULE_EXPECTED_LINKS,
	RULE_EXPECTED_SPEED,
	RULE_SPEED_UNKNOWN,
	RULE_BOND,
	RULE_SLOWER_THAN_PEERS,
	/* How they are used. */
	RULE_QUIET_RAIL,
	RULE_BUSY_RAIL,
	RULE_UNEVEN_BOND,
	RULE_NO_RDMA,
	RULE_LOSSY_PRIORITY,
	/* What counters did. */
	RULE_CONNECTION_DIED,
	RULE_FAILED_REQUEST,
	RULE_TIMEOUTS,
	RULE_GUESSED_ERROR,
	RULE_THRESHOLD,
	RULE_RESET,
	RULE_SATURATED_ERRORS,
	RULE_SATURATED,
	RULE_POSSIBLE_BURST,
	/* Whether everything was seen. */
	RULE_NO_LINKS,
	RULE_UNLISTED,
	RULE_GAP,
	RULE_TOO_SHORT,
	RULE_REBOOT,
	RULE_CLOCK_STEP,
	RULE_UNREAD,
	RULE_PUT_OFF,
	RULE_NOT_LOOKED_AT,
	RULE_CAUSES_UNREAD,
	RULE_SLOW_DEVICE,
	RULE_OVERSIZED,
	RULE_GROWTH_UNKNOWN,
	RULE_APPEARED,
	RULE_NEW_SINCE_LAST_RUN,
	RULE_RENAMED,
	RULE_MOVED,
	RULE_MAYBE_MOVED,
	RULE_BLIND_HOST,
	RULE_BLIND_LINK,
	RULE_OTHER_NAMESPACES,
	/* Whether the QPs that a filter selects were counted. */
	RULE_NO_SUCH_QP,
	RULE_NOT_COUNTED,
	RULE_UNKNOWN_PEERS,
	RULE_UNOWNED_GROWTH,
	/* What kept the command from its work. */
	RULE_RECORDING,
	RULE_STATE_FILE,
	RULE_USAGE,
	RULE_INTERRUPTED,
};

/* When a rule on facts does not apply. */
enum excuse {
	EXCUSE_AUXILIARY = 1 << 0, /* no job depends on the link */
	EXCUSE_BOND = 1 << 1,	   /* the bond lacks a member, which has its own finding */
	EXCUSE_DOWN = 1 << 2,	   /* the link is not active */
	EXCUSE_VIRTUAL = 1 << 3,   /* it is a VF or in a virtual machine, so others set it up */
	EXCUSE_NO_GPU = 1 << 4,	   /* no GPU shares its PCIe switch */
};

/* What a default limit is measured in. A user's limit is always a second, or percent of time. */
enum limit_unit {
	PER_SECOND,
	PERCENT_OF_TIME,    /* the counter is in microseconds */
	PERCENT_OF_PACKETS, /* of the link's busier direction */
	PERCENT_IF_LONGEST, /* of the time, if each pause frame asked for the longest pause */
	PER_BIT,	    /* that the link can carry */
};

struct limit {
	const char *group; /* the word by which users change it; may be NULL */
	double warning;	   /* in `unit`; INFINITY for never */
	double critical;   /* a second, or percent of the time */
	enum limit_unit unit;
	double least;	/* a second: slower growth gets no warning, whatever its share */
	uint64_t slack; /* so many events beyond the warning limit are chance */
	double note;	/* if above 0: growth beyond this share of the warning limit gets a note */
	bool is_noted;	/* any growth within the limits gets a note */
};

#define SIGNAL_MASK(signal) (UINT64_C(1) << (signal))

struct rule {
	/* Scripts rely on the names. "report" and "fleet" have their own for a few rules. */
	const char *name, *report_name, *fleet_name;
	enum rule_id id;
	enum rule_test test;

	/*
	 * `level_if_needed`, if set, holds for a link that the user named, and for as long as
	 * the condition lasts for one that has been in use and that no admin has shut.
	 */
	enum health level, level_if_needed;

	/* A test of a fact. */
	enum fact_id fact;
	const char *value;
	double bound;
	unsigned int excuses;
	bool is_of_host; /* one finding stands for all links */

	/*
	 * SIGNAL_MASK()s of the faults that it brings about on its own link. The finding of such
	 * a fault then takes this rule's words and suspect, and stands for both.
	 */
	uint64_t explains;
	bool needs_symptom; /* without such a fault, it is not worth a note */

	/* It takes the counters that match all that is set of these, unless an earlier row does. */
	uint64_t signals;	  /* SIGNAL_MASK()s */
	enum counter_class class; /* routine errors and retries are left out */
	enum counter_family family;
	struct limit limit;

	/*
	 * `problem` may hold {found}, {expected}, {amount}, {counter}, {parts}, {death},
	 * {ratio}, {fact} and {detail}, and words for while it lasts and for afterwards, as in
	 * {is|was}. It is followed by `recovery` once the condition is over. Where a rule on
	 * counters has no text or suspect, the catalogue's hold. `next` and `detail` may also hold
	 * the key of any fact, as in {netdev}, which gives its value at the time. Each text may be
	 * NULL.
	 */
	const char *problem, *detail, *recovery, *cause, *next;
	enum counter_suspect suspect;
};

/* Among findings that are equally grave, that of the earlier row comes first. */
extern const struct rule rule_table[];
extern const size_t rule_count;

const struct rule *rule_by_id(enum rule_id id);
/* The row that judges a counter's growth: RULE_THRESHOLD if only a user's limit can. */
const struct rule *rule_of_counter(const char *name, const struct counter_info *info);

/* The row that judges what a counter held when it was first read, or NULL. */
const struct rule *rule_of_total(const struct counter_info *info);

/* Whether it counts a netdev's bytes, which the rules on traffic hold against the link's own. */
static inline bool counts_netdev_bytes(const struct counter_info *info)
{
	return info->family == FAMILY_NETDEV && info->class == CLASS_TRAFFIC &&
	       info->unit == UNIT_BYTES;
}

/* Whether its growth can be a fault under the default limits. */
bool counter_is_judged(const char *name, const struct counter_info *info);

#endif
