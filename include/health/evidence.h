/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Evidence: what is known of one host's links over one window of time. A window is a tick of a
 * sample, the lines of "watch" for one interval, or one step of Prometheus. All zeros means
 * unknown or nothing throughout, so a source fills in only what it has.
 */
#ifndef HEALTH_EVIDENCE_H
#define HEALTH_EVIDENCE_H

#include "health/shares.h"
#include "model/facts.h"
#include "sample/sample.h"

/* What the rules need of each link of a sample. */
#define PARTS_OF_EVIDENCE                                                                       \
	(PARTS_OF_LINK | PART_BIT(PART_SPEED) | PART_BIT(PART_IDENTITY) | PART_BIT(PART_PCIE) | \
	 PART_BIT(PART_COUNTERS) | PARTS_OF_CAUSES)

enum doubt {
	DOUBT_NONE,
	DOUBT_UNTIL_READ, /* its value cannot be trusted now, and the next delta will cover this */
	DOUBT_FOR_GOOD,	  /* two of its readings could not be compared */
};

/* A counter that grew, or about which there is something else to say. */
struct growth {
	const char *name; /* it must outlive the engine */
	const struct counter_info *info;
	enum part_id part;
	uint64_t delta;	    /* without flushes */
	uint64_t flushes;   /* the cancelled work that was taken out */
	uint64_t old_total; /* what it held, if this was its first reading */
	int64_t span_ns;    /* the longest time that the delta may cover; 0 for the window's */
	bool was_reset, is_saturated;
	enum doubt doubt;

	bool of_qps; /* QP counters have this counter too */
	struct shares shares;
	/* If the delta is the selected QPs' own: the link's, and that on counters they share. */
	uint64_t link_delta, shared_delta;
};

/* What would get QPs counted. */
enum remedy {
	REMEDY_FOLLOW,
	REMEDY_FOLLOW_KERNEL,
	REMEDY_ASK_FOLLOWER, /* it runs, and has no counter for them */
	REMEDY_WAIT,	     /* they are bound, and are counted from RTS on */
	REMEDY_NONE,	     /* the driver cannot count QPs */
};

/* If only the QPs that a filter selects are judged: how well they were counted. */
struct selection_evidence {
	bool is_listed; /* it is known which of the link's QPs have no counter */
	bool has_qps;
	bool is_lost; /* their counters missed something, as one does that ends with its QPs */
	size_t uncounted;
	size_t unknown_peers; /* QPs that may be connected to the filter's peer */
	enum remedy remedy;
};

struct part_evidence {
	enum part_state state;
	const struct stat_error *error; /* if it failed or is late */
	bool is_oversized;		/* all was read but a QP counter that is too large */
};

/* One link over the window. */
struct evidence {
	const struct link *link; /* its name, port and namespace, and whether it was named */
	/* Stays through a rename, and changes when the device is removed. If 0, the name tells. */
	uint64_t serial;
	enum presence presence;
	bool just_moved; /* it or its netdev changed network namespace */

	struct value
		facts[FACT_COUNT]; /* at the end; if unknown, as it was. Texts by fact_text() */
	const bond_member_list *members; /* to say which is lost; may be NULL */
	const pcie_path *hops;		 /* to say which is slow; may be NULL */
	/* How often it left the active state besides what the states at the two ends show. */
	uint64_t drops;

	VEC(struct growth) counters;
	failed_qp_list failed; /* the QPs that were newly found in the error state */
	uint64_t rx_bytes, tx_bytes;
	struct value packet_rate; /* a real: a second, in the busier direction */
	bool has_bytes;		  /* the two counts of bytes are known */
	bool is_blind; /* none of its counters can show a fault; one window that says no wins */

	struct part_evidence parts[PART_COUNT];
	struct selection_evidence selection;
};

struct window {
	const char *host;
	int64_t to_ns; /* its end, since 1970 */
	/* Since the last window, on a clock that is never set. In the first, what deltas cover. */
	int64_t length_ns;
	int64_t uptime_ns; /* at its end; 0 if unknown */
	/* Of a recording: how far from an end of the range the nearest reading may be. */
	int64_t leeway_ns;
	bool is_recorded;
	bool after_gap;	  /* nothing was watched during it, though counters went on counting */
	bool rebooted;	  /* during it, so each link of the last boot is LINK_REMOVED */
	bool hides_links; /* other network namespaces may have devices that it cannot see */
	bool omits_links; /* a link may be there without evidence, as an idle one in "watch" */
	const struct stat_error *list_error; /* why the devices cannot be listed, or NULL */
	const error_list *unmatched;	     /* the patterns that select no link, or NULL */
	VEC(struct evidence) links;	     /* a link that is left out stays as it was */
};

struct evidence_options {
	enum grouping by;  /* shares get their group of this kind, if it has groups */
	bool with_traffic; /* counters of traffic are listed too */
	/* A counter that QPs have gives the growth of those that the sample's filter selects. */
	bool of_selection;
};

/* Replaces the window's contents with this tick's. They are good until the next is applied. */
void window_of_sample(struct window *window, const struct sample *sample,
		      const struct evidence_options *options);
/* A recorder may put a part off for a tick, and may hold its newest samples back. 0 if live. */
int64_t sample_leeway_ns(const struct sample *sample);
/* Frees its lists, and leaves all zeros. */
void window_free(struct window *window);

#endif
