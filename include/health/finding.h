/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A finding: one rule that held for one link, or for the host, between two times. */
#ifndef HEALTH_FINDING_H
#define HEALTH_FINDING_H

#include "health/history.h"

struct finding {
	const struct rule *rule;
	enum health level;
	const char *host;
	const struct history *history; /* NULL if it concerns the host */
	struct link link;	       /* its name and namespace at the time */

	/* Since 1970: it lies between these. Both are 0 if it has no time of its own. */
	int64_t from_ns, to_ns;
	int64_t lasted_ns; /* from the first window that showed a condition to the next that did not
			    */
	uint64_t times;	   /* how many separate occurrences it stands for */
	bool ongoing;	   /* the condition held in the latest window */
	bool has_recovered; /* the link was then seen without it */
	bool is_news;	    /* it began, or began again, in the latest window */
	bool in_gap;	    /* it may have happened while nothing was recorded */

	enum fact_id fact; /* of the next two, if the rule has none of its own */
	struct value found, expected;
	unsigned int parts;  /* PART_BIT()s of what went unread */
	char *detail, *hint; /* each may be NULL, and may hold users' text unescaped */

	/* Of a fault that a setting explains: that setting's rule, and what is wrong with it. */
	const struct rule *setting;
	char *setting_problem;
	bool is_hidden; /* of a setting: a fault stands for it, or it needs one; it will not be kept
			 */

	/* Of a counter. For a flap, `amount` is how often the link went down. */
	const char *counter;
	const struct counter_info *info;
	uint64_t amount, flushes; /* the amount is without the flushes */
	double rate;		  /* a second, in its worst LIMIT_WINDOW_NS */
	double peak_rate;	  /* a second, between any two readings */
	bool at_least;		  /* the counter was reset or saturated meanwhile */
	bool of_qps;		  /* QP counters can tell whose it was */
	struct shares shares;
	failed_qp_list failed; /* of a connection that died: the first few that are known */

	/* private */
	uint64_t window;      /* the latest that showed it */
	uint64_t link_amount; /* as the link's own counter has it */
	unsigned int key;     /* tells findings of one rule and link apart */
	bool is_provisional;  /* it is forgotten if it ends now, as a link's usual start is */
};

typedef VEC(struct finding) finding_list;

/* Words for a finding. They may hold users' text unescaped. */
struct sentence {
	char text[640];
};

void sentence_add(struct sentence *sentence, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether the link went down and came back. */
static inline bool finding_is_flap(const struct finding *finding)
{
	const enum rule_id id = finding->rule->id;

	return id == RULE_FLAP || id == RULE_COUNTED_FLAP || id == RULE_FLAPPING;
}

/* Whether a connection died. `found` then has the timeouts before it, if there were any. */
static inline bool finding_is_death(const struct finding *finding)
{
	return finding->rule->id == RULE_CONNECTION_DIED ||
	       finding->rule->id == RULE_FAILED_REQUEST;
}

static inline bool finding_is_growth(const struct finding *finding)
{
	return finding->rule->test == TEST_GROWS;
}

/* Orders by rule, link and counter. Findings that compare equal differ only in their times. */
int finding_kind_compare(const struct finding *a, const struct finding *b);
/* The part of a growth that no single owner is known to have caused. */
uint64_t finding_unowned(const struct finding *finding);

/* What is wrong, without the link's name and the time. It may be empty for a growth. */
struct sentence finding_problem(const struct finding *finding);
/* A text of a rule, with its blanks filled in from the finding and its link's latest facts. */
struct sentence finding_fill(const struct finding *finding, const char *text);
/* What to do, for a finding that no engine has made. It may be empty. */
struct sentence finding_advice(const struct finding *finding);
/* Each is NULL where it would be a guess. */
const char *finding_cause(const struct finding *finding);
const char *finding_next(const struct finding *finding);
enum counter_suspect finding_suspect(const struct finding *finding);

/* A value of a fact, as findings spell it. */
struct phrase fact_phrase(enum fact_id fact, struct value value);
/* "400 Gb/s" or "2.5 Gb/s" */
struct phrase speed_phrase(uint64_t bits_per_second);
/* "45s", "3m20s", "2d5h" */
struct phrase duration_phrase(int64_t ns);

#endif
