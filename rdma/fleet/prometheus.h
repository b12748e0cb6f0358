/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the steps of reading from Prometheus share: the hosts, their links, and the evidence. */
#ifndef FLEET_PROMETHEUS_H
#define FLEET_PROMETHEUS_H

#include "answer.h"
#include "fleet/fleet.h"
#include "http.h"
#include "model/throughput.h"
#include "promql.h"

/* A fact that fell while its link was active. */
struct fall {
	enum fact_id fact;
	struct value high, low;
	int64_t time_ns;
};

/* The series of one link, under one name and namespace and from one exporter. */
struct scraped_link {
	struct link link;
	int64_t first_ns, last_ns;
	int64_t vanished_ns;		/* when a good scrape first lacked it; or 0 */
	struct value facts[FACT_COUNT]; /* at the end */
	double labelled_s[2];		/* when the port's and the device's labels were scraped */
	char *addresses;
	VEC(struct fall) falls;
	uint64_t drops;	 /* from the active state */
	int64_t drop_ns; /* the first */
	bool is_unread;
	VEC(struct growth) counters;
	double traffic[ROLE_END]; /* a second, in its busiest minute; negative if unknown */
};

/* One exporter, by Prometheus's label "instance". */
struct instance {
	const char *name; /* that it gives its host; empty if it gives none */
	int64_t first_ns, last_ns, covered_ns, gap_ns; /* as in struct fleet_host */
	const char *failure;
	bool hides_links;
	double samples;
	struct fleet_host *host;
	VEC(struct scraped_link *) links;
};

struct prom_session {
	struct fleet *fleet;
	const char *url;
	struct http *http;
	bool has_failed; /* nothing more is asked */
	struct promql promql;
	int64_t to_ms;
	int64_t since_ms; /* how far back in the range a typical host has samples */
	struct name_table instance_names;
	VEC(struct instance) instances; /* numbered as those names are */
	/* Gets the series of a question about links. */
	void (*add_of_link)(struct prom_session *session, struct scraped_link *link,
			    const struct series *series);
};

/* How finely a query steps through the range. */
enum steps {
	STEPS_NONE,
	STEPS_OF_SCRAPES,  /* for what changes from one scrape to the next */
	STEPS_OF_PRESENCE, /* long enough for each to have a scrape */
	STEPS_OF_RATES,	   /* each window is a minute or more, and half of it is in the next too */
};

struct question {
	const char *pattern; /* see promql.h */
	enum steps steps;
	void (*take)(struct prom_session *session, const struct series *series);
};

/* A failure becomes the fleet's problem. */
void session_ask(struct prom_session *session, const struct question *question);
/* For a value from timestamp() in the question being asked: when that step's window ended. */
int64_t session_time(const struct prom_session *session, const struct series *series);
struct instance *session_instance(struct prom_session *session, const struct series *series);

/* The metric that a series is of, in a question with "$(...)"; NULL if the server made it up. */
struct metric *session_metric(const struct prom_session *session, const struct series *series);

/* The steps, each in its prometheus_*.c. The first returns whether there are any hosts. */
bool ask_hosts(struct prom_session *session);
void ask_links(struct prom_session *session);
void ask_counters(struct prom_session *session);
void add_evidence(struct prom_session *session);

struct link_question {
	const char *pattern;
	enum steps steps;
	void (*take)(struct prom_session *session, struct scraped_link *link,
		     const struct series *series);
};

/* `metrics` is for "$(...)", and otherwise NULL. If it is empty, nothing is asked. */
void ask_of_links(struct prom_session *session, const struct link_question *questions, size_t count,
		  const metric_list *metrics);

/* For patterns: a link's series of this metric, and its latest value in the range. */
#define OF(metric) "rdma_" metric "{device!=\"\"$M}"
#define LAST(metric) "last_over_time(" OF(metric) "[$R])"

#endif
