/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The follower's end of proc/broker.h: a thread that answers one request at a time. */
#ifndef FOLLOW_BROKER_H
#define FOLLOW_BROKER_H

#include <pthread.h>

#include "base/stat_error.h"

struct broker {
	int listener;
	pthread_t thread;
};

/* The caller must be able to enter network namespaces. */
int broker_start(struct broker *broker, struct stat_error *err);
void broker_stop(struct broker *broker);

#endif
