// SPDX-License-Identifier: GPL-2.0-or-later
/* Which commands fail, take long or meet the gate. Each of those is set for a kind of command. */
#include <linux/delay.h>

#include "labfw.h"

#define MAX_KINDS 4

/* A command's kinds: "all", its name, and the lab's words for what the driver does with it. */
static void classify(const struct card *card, const void *in, const char *kinds[MAX_KINDS])
{
	const void *reg = MLX5_ADDR_OF(access_register_in, in, register_data);
	u32 set_id;

	kinds[0] = "all";
	kinds[1] = command_name(in);
	kinds[2] = kinds[3] = "";
	switch (OPCODE(in)) {
	case MLX5_CMD_OP_QUERY_Q_COUNTER:
		kinds[2] = "stats";
		if (MLX5_GET(query_q_counter_in, in, counter_set_id) > card->port_set)
			kinds[3] = "counter";
		break;
	case MLX5_CMD_OP_RTS2RTS_QP:
		set_id = MLX5_GET(rts2rts_qp_in, in, qpc.counter_set_id);
		kinds[2] = set_id == card->port_set ? "unbind" : "bind";
		break;
	case MLX5_CMD_OP_QUERY_QP:
		kinds[2] = "qp-query";
		break;
	case MLX5_CMD_OP_QUERY_VPORT_COUNTER:
		kinds[2] = "mad";
		break;
	case MLX5_CMD_OP_ACCESS_REG:
		if (!strcmp(kinds[1], "RESOURCE_DUMP"))
			kinds[2] = "qp-context";
		else if (!strcmp(kinds[1], "PPCNT") &&
			 MLX5_GET(ppcnt_reg, reg, grp) == MLX5_INFINIBAND_PORT_COUNTERS_GROUP)
			kinds[2] = "mad";
	}
}

static u32 qpn_of(const void *in)
{
	if (OPCODE(in) == MLX5_CMD_OP_ACCESS_REG)
		return MLX5_GET(resource_dump, MLX5_ADDR_OF(access_register_in, in, register_data),
				index1);
	return NUMBER(in);
}

/* The value of the fault named KIND followed by the suffix, or 0. Needs the card's lock. */
static u32 fault_value(const struct card *card, const char *kind, const char *suffix)
{
	const size_t length = strlen(kind);

	for (const struct fault *fault = card->faults; fault < card->faults + MAX_FAULTS; fault++)
		if (length && !strncmp(fault->name, kind, length) &&
		    !strcmp(fault->name + length, suffix))
			return fault->value;
	return 0;
}

bool must_fail(const struct card *card, const void *in)
{
	const char *kinds[MAX_KINDS];

	classify(card, in, kinds);
	for (int i = 0; i < MAX_KINDS; i++) {
		const u32 value = fault_value(card, kinds[i], "");

		/* As a fault, "stats" spares QP counters, whose failures the kernel hides. */
		if (!strcmp(kinds[i], "stats") && !strcmp(kinds[3], "counter"))
			continue;
		if (value == ALWAYS || (value && value == qpn_of(in)))
			return true;
	}
	return false;
}

void delay(struct card *card, const void *in)
{
	const char *kinds[MAX_KINDS];
	u32 ms;

	mutex_lock(&card->lock);
	classify(card, in, kinds);
	ms = fault_value(card, "delay", "");
	for (int i = 0; i < MAX_KINDS; i++)
		ms += fault_value(card, kinds[i], "-delay");
	mutex_unlock(&card->lock);
	if (ms)
		fsleep(ms * USEC_PER_MSEC);
}

bool is_caught(const struct card *card, const void *in)
{
	const char *kinds[MAX_KINDS];

	classify(card, in, kinds);
	for (int i = 0; i < MAX_KINDS; i++)
		if (lab_gate_catches(card, kinds[i]))
			return true;
	return false;
}

/* The value 0 switches the fault off. */
int set_fault(struct card *card, const char *name, u32 value)
{
	struct fault *unused = NULL;

	for (struct fault *fault = card->faults; fault < card->faults + MAX_FAULTS; fault++) {
		if (!strcmp(fault->name, name))
			*fault = (struct fault){};
		if (!fault->name[0])
			unused = fault;
	}
	if (!value)
		return 0;
	if (!unused)
		return -ENOSPC;
	strscpy(unused->name, name, sizeof(unused->name));
	unused->value = value;
	return 0;
}
