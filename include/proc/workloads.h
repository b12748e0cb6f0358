/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the host says of a thread beyond its cgroups: its user, its pod's name, its job's number. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include "model/owner.h"

/* The kubelet keeps a folder NAMESPACE_NAME_UID here for each pod. */
#define POD_LOGS "/var/log/pods"

/*
 * Gives a thread, whose owner and id are set, its names and a copy of `cgroups`. The names are
 * looked up once for as long as its cgroups stay the same, so they do not change under an account.
 * With empty `cgroups`, as of a thread that is ending, it gets what it had last. Any thread may
 * call this.
 */
void workload_look_up(struct thread *thread, const char *cgroups);
/* Fills in `pod` and `pod_namespace`, if the pod with that UID is known. */
void pod_names_read(const char *pod_uid, struct workload_names *names);

#endif
