/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replies to structs. Each decoder returns 0, or -EBADMSG if an attribute is cut short, has the
 * wrong size or is missing; then it has allocated nothing. Unknown attributes are not errors,
 * because newer kernels add them.
 */
#ifndef DECODE_H
#define DECODE_H

#include "kernel/nldev.h"
#include "model/peer.h"

/* The payload of the next attribute of a type, which `rest` moves past; `at` is NULL if none. */
struct span span_next(struct span *rest, uint16_t type);
/* Of the first such attribute. */
struct span span_find(struct span all, uint16_t type);
/* Reads an integer of any width, or the first of a 64-bit array. False if there is none. */
bool span_number(struct span all, uint16_t type, uint64_t *number);

/* What rdma_cm knows of a connection, or of a listener. */
struct connection {
	uint32_t lqpn; /* 0 if it has no QP */
	uint32_t id, port;
	uint8_t type, state;
	struct creator creator;
	struct peer peer;
};

int decode_device(struct span span, struct device *device);
int decode_port_state(struct span span, struct port_state *state);
int decode_qp_mode(struct span span, struct qp_mode *mode);
int decode_qp(struct span span, struct qp *qp);
int decode_connection(struct span span, struct connection *connection);
/* The driver's own bytes, in the reply to a raw request. */
int decode_raw(struct span span, struct span *raw);
/* The id in the reply to a bind. */
int decode_cntn(struct span span, uint32_t *cntn);

/* How many objects a device has. */
struct resource_counts {
	uint64_t qps;
	uint64_t all; /* QPs, MRs, CQs and every other kind */
};

int decode_resource_counts(struct span span, struct resource_counts *counts);

int decode_port_values(struct span span, struct values *values);
int decode_statistics(struct span span, statistic_list *statistics);
const struct schema *statistics_schema(const statistic_list *statistics);
/* Makes their names outlive the reply or the list that they came from. */
void statistics_keep_names(statistic_list *statistics);
int decode_counter(struct span span, struct qp_counter *counter);
int decode_mr(struct span span, struct mr *mr);
/* Of any object, with its number, which is in the attribute `id_type`. */
int decode_creator(struct span span, uint16_t id_type, uint32_t *id, struct creator *creator);

/* Hands `take` each entry of the table of type `table`, until it returns an error. */
int decode_table(struct span span, uint16_t table, int (*take)(void *context, struct span entry),
		 void *context);

#endif
