/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Signals: what the fleet's rules know of counters, under the same names on every vendor. */
#ifndef FLEET_SIGNALS_H
#define FLEET_SIGNALS_H

#include "model/catalogue.h"

enum fleet_signal {
	/* Events, of which one is a fault. They are counted over the whole range. */
	SIGNAL_LINK_DOWNS,
	SIGNAL_DEVICE_FAULTS,
	/* The others are rates. These accuse the link that has them, */
	SIGNAL_PAUSE_SENT, /* microseconds */
	SIGNAL_PAUSE_FRAMES_SENT,
	SIGNAL_LINK_ERRORS,
	SIGNAL_DISCARDS,
	SIGNAL_NO_BUFFER,
	SIGNAL_CONGESTED,
	/* and these are symptoms, whose cause is usually elsewhere. */
	SIGNAL_TIMEOUTS,
	SIGNAL_LOSS_IN,
	SIGNAL_LOSS_OUT,
	SIGNAL_PAUSE_RECEIVED, /* microseconds */
	SIGNAL_PAUSE_FRAMES_RECEIVED,
	SIGNAL_PEER_NO_BUFFER,
	SIGNAL_SLOWED,
	SIGNAL_TRAFFIC, /* bytes, in the busier direction */
	SIGNAL_COUNT,
};

#define SIGNAL_FIRST_RATE SIGNAL_PAUSE_SENT
#define SIGNAL_FIRST_SYMPTOM SIGNAL_TIMEOUTS
#define SIGNAL_BIT(signal) (1U << (signal))
#define LOSS_SYMPTOMS (SIGNAL_BIT(SIGNAL_LOSS_IN) | SIGNAL_BIT(SIGNAL_LOSS_OUT))

/* A rate counts only if its stretch has this many events. */
#define SIGNAL_EVENTS_MIN 10

struct signal_info {
	/*
	 * The names of its counters, with commas between them; NULL if there are none. Several may
	 * count one event, so a signal is the highest of them and not their sum.
	 */
	const char *of_link, *of_netdev, *of_pcie;
	/* Rates a second. A symptom shows from `least` on if it is unusual, and always from `loud`.
	 */
	double least, loud;
	double accusing;	  /* from this rate on, an outlier is a suspect; 0 for never */
	unsigned int causes;	  /* the symptoms that it brings about on other hosts */
	const char *cause, *next; /* for such a suspect */
};

extern const struct signal_info signals[SIGNAL_COUNT];

struct signal_counter {
	char name[48];		    /* as in the catalogue, where '#' stands for a digit */
	enum counter_family source; /* as schema_intern() takes it */
};

typedef VEC(struct signal_counter) signal_counter_list;

/* The caller frees the list. */
signal_counter_list signal_counters(enum fleet_signal signal);
/* SIGNAL_COUNT for a counter that is part of none. */
enum fleet_signal signal_of_counter(const char *name);

static inline bool signal_is_pause_time(enum fleet_signal signal)
{
	return signal == SIGNAL_PAUSE_SENT || signal == SIGNAL_PAUSE_RECEIVED;
}

#endif
