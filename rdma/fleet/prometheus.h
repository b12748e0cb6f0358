/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A fleet from Prometheus. The range is cut into steps, and the server is asked what changed in
 * each. Those changes are then played to each host's engine, a window for each step with a scrape.
 */
#ifndef FLEET_PROMETHEUS_H
#define FLEET_PROMETHEUS_H

#include "answer.h"
#include "fleet/fleet.h"
#include "http.h"
#include "printed.h"
#include "promql.h"

/* A longer range gets longer steps, so that the server's work and its answers stay bounded. */
#define STEPS_MAX 60

/* What a change says of its link, and what its text and number are. */
enum change_kind {
	SAYS_SCRAPED,	/* its network namespace, and when it last was */
	SAYS_GAUGE,	/* the fact `which` has this number */
	SAYS_LABEL,	/* the fact `which` has this text */
	SAYS_ADDRESS,	/* it has this one */
	SAYS_TRAFFIC,	/* its bytes are counted */
	SAYS_DROP,	/* it left the active state and came back */
	SAYS_PART,	/* its reading has the enum part_state `which` */
	SAYS_GROWTH,	/* of the counter of this name; below 0 if its total fell */
	SAYS_SATURATED, /* the counter of this name is */
	SAYS_RESET,	/* some counter was */
	SAYS_FAILED_QP, /* the QP `which` to this peer */
	SAYS_JOB,	/* it has had this one's QPs */
	SAYS_PEER,	/* it has had QPs to this one, with so many timeouts */
};

struct scraped_change {
	uint16_t kind, link; /* the second is a place among its instance's */
	uint32_t which;
	const char *text;
	double number;
};

struct step {
	int64_t scraped_ns; /* the latest scrape up to its end, or 0 */
	bool is_unlisted;   /* the exporter could not list the devices */
	VEC(struct scraped_change) changes;
};

/* One exporter, by Prometheus's label "instance". */
struct instance {
	const char *name; /* that it gives its host; empty if it gives none */
	int64_t first_ns, last_ns;
	bool is_down, hides_links;
	struct fleet_host *host; /* NULL if it is no target in the range */
	link_list links;
	struct step steps[STEPS_MAX + 1]; /* the first ends where the range begins */
};

struct question;

struct prom_session {
	struct fleet *fleet;
	const char *url;
	struct http *http;
	bool has_failed; /* nothing more is asked */
	struct promql promql;
	struct name_table instance_names;
	VEC(struct instance *) instances; /* numbered as those names are */
	struct counter_names counters;
	/* What is being asked. */
	const struct question *question;
	const metric_list *metrics;
};

enum asked {
	EACH_STEP,
	ONCE, /* at the end of the range; the answer counts from the first step on */
};

struct question {
	const char *pattern; /* see promql.h */
	enum asked asked;
	void (*take)(struct prom_session *session, const struct series *series);
	/* Of the changes that its series give. `label` has their text, unless a metric does. */
	enum change_kind kind;
	const char *label;
	uint32_t which;
};

/* `metrics` may be NULL. A failure becomes the fleet's problem. */
void session_ask(struct prom_session *session, const struct question *question,
		 const metric_list *metrics);
struct instance *session_instance(struct prom_session *session, const struct series *series);
struct step *session_step(const struct prom_session *session, struct instance *instance,
			  const struct point *point);
/* For the answer to SCRAPED(). */
void add_scrapes(struct prom_session *session, const struct series *series);

/* The stages, each in its prometheus_*.c. */
void ask_hosts(struct prom_session *session);
void ask_links(struct prom_session *session);
void name_hosts(struct prom_session *session);
void play_instance(struct prom_session *session, const struct instance *instance);

/* When the series was last scraped. If it has ended within the step, that is not known exactly. */
#define SCRAPED(series) "timestamp(" series " $O) or 0 * count_over_time(" series "[$W] $O) + $X"

static inline int64_t scrape_time(double seconds)
{
	return seconds > 0 && seconds < SECONDS_MAX ? (int64_t)(seconds * 1000 + 0.5) * NS_PER_MS
						    : 0;
}

#endif
