/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two halves of reading from Prometheus share: the hosts, and then their links. */
#ifndef FLEET_PROMETHEUS_H
#define FLEET_PROMETHEUS_H

#include "answer.h"
#include "fleet/fleet.h"
#include "http.h"
#include "promql.h"

/* One exporter, by Prometheus's label "instance". */
struct instance {
	const char *name;	/* that it gives its host; empty if it gives none */
	struct fleet_host seen; /* its times and its failure */
	double samples;
	struct fleet_host *host;
};

struct prom_session {
	struct fleet *fleet;
	const char *url;
	struct http *http;
	bool has_failed; /* nothing more is asked */
	struct promql promql;
	int64_t to_ms, scrape_ms;
	int64_t since_ms; /* how far back in the range a typical host has samples */
	struct name_table instance_names;
	VEC(struct instance) instances; /* numbered as those names are */
	/* Gets the series of a question about links. */
	void (*add_of_link)(struct prom_session *session, struct fleet_link *link,
			    const struct series *series);
};

/* How finely a query steps through the range. */
enum steps {
	STEPS_NONE,
	STEPS_OF_SCRAPES,  /* for what changes from one scrape to the next */
	STEPS_OF_PRESENCE, /* long enough for each to have a scrape */
	STEPS_OF_RATES,	   /* each window is a stretch, and half of it is in the next too */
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

/* In prometheus_hosts.c and prometheus_links.c. The first returns whether there are any. */
bool session_hosts(struct prom_session *session);
void session_links(struct prom_session *session);

#endif
