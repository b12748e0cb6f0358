// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that /proc/labctl passes on to the firmware. Card N is always called mlx5_N. */
#include "labfw.h"

static struct card *card_of(const struct lab_request *req)
{
	return req->dev;
}

static int cmd_inject(struct lab_request *req)
{
	u64 qpn, amount;

	if (lab_parse_number(req, req->word[0], U32_MAX, &qpn) ||
	    lab_parse_number(req, req->word[2], U64_MAX, &amount))
		return -EINVAL;
	guard(mutex)(&card_of(req)->lock);
	switch (inject(card_of(req), qpn, req->word[1], amount)) {
	case 0:
		return 0;
	case -ESTALE:
		return lab_answer(req, -ESTALE, "QP %llu counts in a set that is not allocated",
				  qpn);
	}
	return lab_answer(req, -ENOENT, "no QP %llu, or no counter %s", qpn, req->word[1]);
}

static int change_values(struct lab_request *req, bool add)
{
	guard(mutex)(&card_of(req)->lock);
	for (char **pair = req->word + 1; *pair; pair += 2) {
		u64 amount;

		if (lab_parse_number(req, pair[1], U64_MAX, &amount))
			return -EINVAL;
		if (change_counter(card_of(req), req->word[0], pair[0], amount, add))
			return lab_answer(req, -ENOENT, "no %s counter %s", req->word[0], pair[0]);
	}
	return 0;
}

static int cmd_set(struct lab_request *req)
{
	return change_values(req, false);
}

static int cmd_add(struct lab_request *req)
{
	return change_values(req, true);
}

/* As when its retries run out: a completion tells the program, and nothing tells the driver. */
static int cmd_error(struct lab_request *req)
{
	struct object *qp;
	u64 qpn;

	if (lab_parse_number(req, req->word[0], U32_MAX, &qpn))
		return -EINVAL;
	guard(mutex)(&card_of(req)->lock);
	qp = find(card_of(req), QP, qpn);
	if (!qp)
		return lab_answer(req, -ENOENT, "no QP %llu", qpn);
	MLX5_SET(create_qp_in, qp->in, qpc.state, MLX5_QPC_STATE_ERR);
	return 0;
}

static int cmd_flow(struct lab_request *req)
{
	u64 id, packets, bytes;

	if (lab_parse_number(req, req->word[0], U32_MAX, &id) ||
	    lab_parse_number(req, req->word[1], U64_MAX, &packets) ||
	    lab_parse_number(req, req->word[2], U64_MAX, &bytes))
		return -EINVAL;
	guard(mutex)(&card_of(req)->lock);
	if (count_flow(card_of(req), id, packets, bytes))
		return lab_answer(req, -ENOENT, "no flow counter %llu", id);
	return 0;
}

static int cmd_link(struct lab_request *req)
{
	struct mlx5_eqe event = { .type = MLX5_EVENT_TYPE_PORT_CHANGE, .data.port.port = 1 << 4 };
	const int state = lab_parse_link_state(req, req->word[0]);
	struct card *card = card_of(req);

	if (state < 0)
		return state;
	if (!card->infiniband && state != IB_PORT_DOWN && state != IB_PORT_ACTIVE)
		return lab_answer(req, -EINVAL, "an Ethernet link is up or down");
	guard(mutex)(&card->lock);
	if (card->state != IB_PORT_DOWN && state == IB_PORT_DOWN) {
		change_counter(card, "phy", "link_down_events", 1, true);
		change_counter(card, "pma", "link_downed", 1, true);
	}
	card->state = state;
	event.sub_type = state == IB_PORT_ACTIVE ? MLX5_PORT_CHANGE_SUBTYPE_ACTIVE
			 : state == IB_PORT_DOWN ? MLX5_PORT_CHANGE_SUBTYPE_DOWN
						 : MLX5_PORT_CHANGE_SUBTYPE_INITIALIZED;
	raise_event(card, &event);
	return 0;
}

static int cmd_speed(struct lab_request *req)
{
	const struct link_mode *mode;
	u64 gbps, lanes = 0;

	if (lab_parse_number(req, req->word[0], U32_MAX, &gbps) ||
	    (req->word[1] && lab_parse_number(req, req->word[1], U32_MAX, &lanes)))
		return -EINVAL;
	mode = find_link_mode(gbps, lanes);
	if (!mode)
		return lab_answer(req, -EINVAL, "no speed %s", req->word[0]);
	WRITE_ONCE(card_of(req)->mode, mode);
	return 0;
}

static int cmd_module(struct lab_request *req)
{
	static const struct {
		const char *name;
		u8 status, error;
	} events[] = {
		{ "plug", 1 },	       { "unplug", 2 },	      { "bus-stuck", 3, 2 },
		{ "high-temp", 3, 6 }, { "bad-cable", 3, 7 },
	};
	struct mlx5_eqe event = { .type = MLX5_EVENT_TYPE_PORT_MODULE_EVENT };

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		if (strcmp(events[i].name, req->word[0]))
			continue;
		event.data.port_module.module_status = events[i].status;
		event.data.port_module.error_type = events[i].error;
		mutex_lock(&card_of(req)->lock);
		raise_event(card_of(req), &event);
		mutex_unlock(&card_of(req)->lock);
		return 0;
	}
	return lab_answer(req, -EINVAL, "no module event %s", req->word[0]);
}

static int cmd_fault(struct lab_request *req)
{
	const char *word = req->word[1] ?: "all";
	struct card *card = card_of(req);
	u64 value = 0;

	if (!strcmp(word, "all") && !strstr(req->word[0], "delay"))
		value = ALWAYS;
	else if (strcmp(word, "off") && lab_parse_number(req, word, ALWAYS - 1, &value))
		return -EINVAL;
	guard(mutex)(&card->lock);
	if (strcmp(req->word[0], "clear"))
		return set_fault(card, req->word[0], value);
	memset(card->faults, 0, sizeof(card->faults));
	return 0;
}

static int set_next(struct lab_request *req, u32 *next, u64 max)
{
	u64 number;

	if (lab_parse_number(req, req->word[0], max, &number))
		return -EINVAL;
	guard(mutex)(&card_of(req)->lock);
	*next = number;
	return 0;
}

static int cmd_next_qpn(struct lab_request *req)
{
	return set_next(req, &card_of(req)->next[QP], 0xffffff);
}

static int cmd_next_cntn(struct lab_request *req)
{
	return set_next(req, &card_of(req)->next[COUNTER_SET], COUNTER_SETS - 1);
}

static int cmd_zero(struct lab_request *req)
{
	for (int i = 0; i < num_cards; i++) {
		guard(mutex)(&cards[i]->lock);
		xa_destroy(&cards[i]->tallies);
	}
	return 0;
}

static const struct lab_command commands[] = {
	{ "inject", cmd_inject, DEVICE, 3, 3, "DEV QPN NAME AMOUNT" },
	{ "set", cmd_set, PORT, 3, LAB_MAX_WORDS, "DEV/PORT hw|pma|eth|GROUP NAME VALUE..." },
	{ "add", cmd_add, PORT, 3, LAB_MAX_WORDS, "DEV/PORT hw|pma|eth|GROUP NAME AMOUNT..." },
	{ "error", cmd_error, DEVICE, 1, 1, "DEV QPN" },
	{ "flow", cmd_flow, DEVICE, 3, 3, "DEV ID PACKETS BYTES" },
	{ "link", cmd_link, PORT, 1, 1, "DEV/PORT up|down|init|armed" },
	{ "speed", cmd_speed, PORT, 1, 2, "DEV/PORT GBPS [LANES]" },
	{ "module", cmd_module, PORT, 1, 1, "DEV/PORT plug|unplug|bus-stuck|high-temp|bad-cable" },
	{ "fec", cmd_fec, PORT, 1, 1, "DEV/PORT none|baser|rs528|rs544" },
	{ "fec-bin", cmd_fec_bin, PORT, 2, 2, "DEV/PORT BIN BLOCKS" },
	{ "eeprom", cmd_eeprom, PORT, 3, LAB_MAX_WORDS, "DEV/PORT PAGE OFFSET WORD..." },
	{ "down-reason", cmd_down_reason, PORT, 1, 1, "DEV/PORT OPCODE" },
	{ "health", cmd_health, DEVICE, 1, 1, "DEV error|reset|hot|low-power" },
	{ "fault", cmd_fault, DEVICE, 1, 2, "DEV { NAME [VALUE|off] | clear }" },
	{ "next-qpn", cmd_next_qpn, DEVICE, 1, 1, "DEV QPN" },
	{ "next-cntn", cmd_next_cntn, DEVICE, 1, 1, "DEV ID" },
	{ "zero", cmd_zero, NOTHING, 0, 0, "" },
	{},
};

static void *find_card(const char *name, u32 *num_ports)
{
	unsigned int number;

	*num_ports = 1;
	if (!strstarts(name, "mlx5_") || kstrtouint(name + 5, 10, &number) || number >= num_cards)
		return NULL;
	return cards[number];
}

const struct lab_driver firmware_driver = { commands, find_card };
