/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From any source's ticks to metrics: what "export" and its server share. */
#ifndef EXPORTER_H
#define EXPORTER_H

#include "cli/cli.h"
#include "metrics/metrics.h"
#include "source/source.h"

struct exporter {
	struct sample sample;
	struct metrics metrics;
	bool was_partial;
	bool hides_users; /* for the reason that HIDDEN_USERS_NOTE gives */
};

#define HIDDEN_USERS_NOTE                                                                     \
	"/proc has hidepid, so the parts qp, process and peer are left out; name them after " \
	"\"parts\" to show every user's commands, jobs and peers to whoever reads these metrics"

/* Whether the request is for the server: it has "listen", or socket activation stands for that. */
bool exporter_serves(const struct request *request);
/* Fails for options that an export cannot honour. */
int exporter_check(const struct cli *cli, struct stat_error *err);
/* A request of all zeros gives every metric, under the default cap. */
void exporter_init(struct exporter *exporter, const struct request *request);
void exporter_free(struct exporter *exporter);

/* Demands what these groups need, as far as they are exported. */
void exporter_demand(const struct exporter *exporter, unsigned int groups, struct demand *demand);
/* Applies the tick, and adds the failures that have just begun to `problems`. */
void exporter_apply(struct exporter *exporter, struct tick *tick, error_list *problems);
/* Warns if this host has come to have namespaces whose devices are not read. */
void exporter_warn_if_partial(struct exporter *exporter, struct cli *cli);
/* `began_ns` is when the reading began, on monotonic_ns()'s clock. */
void exporter_print(struct exporter *exporter, int64_t began_ns, struct out *out);

/*
 * All three for the source's next tick: demands every exported part, applies the tick and prints
 * it. Prints nothing and returns false if the source has ended, or a stop is requested first.
 */
bool exporter_scrape(struct exporter *exporter, struct source *source, struct out *out,
		     error_list *problems);

/* Whether a recording's newest sample, being this old, shows that its recorder has stopped. */
bool exporter_is_stale(const struct exporter *exporter, int64_t age_ns);
/*
 * Prints a recording's newest sample, with its time and its age, and as a failure if it is stale.
 * `age_ns` is negative if there is no time to compare the sample's with.
 */
void exporter_print_recorded(struct exporter *exporter, int64_t age_ns, struct out *out);
/*
 * Follows a recording to its end, and prints the last sample as it looked at `end_ns`, which may be
 * 0. Only that sample's failures are problems. Prints nothing and returns false if there is none.
 */
bool exporter_replay(struct exporter *exporter, struct source *source, int64_t end_ns,
		     struct out *out, error_list *problems);

#endif
