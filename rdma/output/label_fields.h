/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields that say which link a record is of, and whose it is. Every command takes them here. */
#ifndef OUTPUT_LABEL_FIELDS_H
#define OUTPUT_LABEL_FIELDS_H

#include "model/facts.h"
#include "output/field.h"
#include "sample/group.h"

/* Of a struct link: "ifname" and "port" (in text "link DEV/PORT"), and any "netns" and pod. */
extern const struct field link_fields[];
/* Of a struct link: "ifindex", which iproute2 has in some commands' JSON, and its link_fields. */
extern const struct field indexed_link_fields[];
/* Of a struct link: "ifindex" and "ifname", or in text "dev DEV", and any "netns" and its pod. */
extern const struct field device_fields[];

/* Of a struct owner: "comm", and "pid" before it. */
extern const struct field comm_fields[], owner_fields[];
/* Of a struct owner that may be shared: its kind as "owner", and its owner_fields. */
extern const struct field owner_kind_fields[];
/* Of an owner_list: "pids". */
extern const struct field pids_fields[];
/* Of a struct workload: "job", "pod", "pod_namespace" and, but in text, "user" and "cgroup". */
extern const struct field workload_fields[];
/* Of a struct workload: all that is known of it, and no key for the rest. */
extern const struct field known_workload_fields[];
/* Of a struct group: its name, with its grouping as the key, and its kind as "group". */
extern const struct field group_fields[];
/* Of a struct qp_counter: "cntn" and "qp-type". */
extern const struct field counter_id_fields[];

/* Of a link's array of facts, for -d: those that are known. JSON nests them as "facts". */
extern const struct field link_facts_fields[];

/* A fact as it is printed: by its name if it has one, and absent if it is printed only if set. */
struct value fact_shown(enum fact_id id, struct value value);
/* The columns of group_fields in CSV, with commas between them. */
struct phrase group_columns(enum grouping by);
/* The "peer" of a QP. `peer` is NULL for a QP that is not connected. */
struct value peer_value(const struct peer *peer);
/* Sorted, each once. The caller frees the list. */
id_list pids_of(const owner_list *owners);

#endif
