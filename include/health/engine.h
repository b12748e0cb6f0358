/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The engine applies the rules to one host's evidence, window by window and in bounded memory. It
 * knows neither where the evidence comes from nor which command asks.
 */
#ifndef HEALTH_ENGINE_H
#define HEALTH_ENGINE_H

#include "base/name_table.h"
#include "health/finding.h"
#include "health/thresholds.h"

/* Findings of one kind become one if they are this close. */
#define FINDINGS_CLOSE_NS (60 * NS_PER_S)
/* When there are more than this many, that distance is doubled. */
#define FINDINGS_MAX 2048

/* A port that the user gave by its number. */
struct named_port {
	const char *device; /* a name or a glob */
	uint32_t port;
};

/* All zeros judges by the defaults. */
struct engine_settings {
	const threshold_list *thresholds;
	bool links_named; /* the user named the links, so each must exist and be up */
	VEC(struct named_port) named_ports; /* the engine frees the list */
	bool picks_namespaces;		    /* a link may have come from one that is not read */
	uint64_t expected_links, expected_speed; /* each 0 if there is no such expectation */
	int64_t from_ns, to_ns;			 /* the range to be covered; each may be 0 */
	/* Recorded windows are an earlier run's: they set the scene, and are not judged again. */
	bool resumes;
	const struct qp_filter *selection; /* if set, only the QPs that pass it are judged */
	enum grouping by;		   /* of the shares */
};

struct engine {
	struct engine_settings settings; /* set these, and leave the rest 0 */

	history_list links;
	/* The findings that are ongoing, or ended less than FINDINGS_CLOSE_NS ago. */
	finding_list recent;
	/* Those that are older. After engine_finish(): all of them, in the order of time. */
	finding_list findings;

	const char *host;	/* of the latest window */
	int64_t from_ns, to_ns; /* the start of the first window and the end of the latest */
	int64_t watched_ns;	/* the windows' length, without gaps and reboots */
	int64_t leeway_ns;	/* of the latest window */
	bool has_past;		/* some window was recorded */
	bool has_hidden_links;	/* in some window, other network namespaces may have had devices */
	error_list unmatched;	/* the patterns that never selected a link, and unread namespaces */

	/* private: of the latest window */
	int64_t before_ns, length_ns; /* its start since 1970, and its length on a steady clock */
	int64_t clock_ns; /* its end on that clock, which starts with the first judged window */
	bool is_baseline; /* an earlier run has judged it */
	bool after_gap, rebooted, hides_links, list_failed;
	bool was_unwatched; /* no source was looking during it */
	bool facts_changed;

	/* private */
	struct window of_sample;
	uint64_t windows, judged_windows;
	int64_t boot_ns; /* when the host last booted, if a window showed that */
	int64_t close_ns;
	size_t room;
	struct name_table hosts;
};

/* Opens, extends and closes findings. Windows come in the order of time. */
void engine_add(struct engine *engine, const struct window *window);
/* The same for the sample's latest tick. Call it after each. */
void engine_add_sample(struct engine *engine, const struct sample *sample);
/* Adds a finding about the command itself, such as RULE_USAGE. */
void engine_add_error(struct engine *engine, enum rule_id id, enum health level,
		      const struct stat_error *err);
/* After the last window: judges what only the whole time can show, and sorts the findings. */
void engine_finish(struct engine *engine);
void engine_free(struct engine *engine);

/* The gravest level of any finding. Call it after engine_finish(). */
enum health engine_verdict(const struct engine *engine);
/* The history of the link that has this name now, or had it last; NULL if none has. */
const struct history *engine_link(const struct engine *engine, const struct link *link);

/* Whether the link is judged: with a selection, if it was named or may have had such a QP. */
static inline bool engine_concerns(const struct engine *engine, const struct history *link)
{
	return !engine->settings.selection || link->link.named || link->selection.has_qps ||
	       link->selection.unknown_peers || !link->selection.is_listed;
}

#endif
