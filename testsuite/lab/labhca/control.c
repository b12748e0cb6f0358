// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that /proc/labctl passes on to these devices. */
#include <linux/inet.h>
#include <linux/rtnetlink.h>

#include "labhca.h"

static struct lab_dev *dev_of(const struct lab_request *req)
{
	return req->dev;
}

static struct lab_port *port_of(const struct lab_request *req)
{
	return &dev_of(req)->port[req->port - 1];
}

static int cmd_plug(struct lab_request *req)
{
	const struct lab_kind *kind = lab_find_kind(req->word[0]);
	const char *name = NULL;
	struct lab_dev *dev;
	u64 ports = 0;

	if (!kind)
		return lab_answer(req, -EINVAL, "no personality %s", req->word[0]);
	for (char **word = req->word + 1; *word; word++) {
		if (strstarts(*word, "name=") && (*word)[5] && !strchr(*word, '%'))
			name = *word + 5;
		else if (!strstarts(*word, "ports=") ||
			 lab_parse_number(req, *word + 6, LAB_MAX_PORTS, &ports))
			return lab_answer(req, -EINVAL, "bad option %s", *word);
	}
	if (name && lab_find_dev(name))
		return lab_answer(req, -EEXIST, "%s exists", name);
	dev = lab_plug(kind, name, ports);
	return IS_ERR(dev) ? PTR_ERR(dev) : lab_answer(req, 0, "%s", dev_name(&dev->ib.dev));
}

static int cmd_unbind(struct lab_request *req)
{
	lab_unbind(dev_of(req));
	return 0;
}

static int cmd_unplug(struct lab_request *req)
{
	lab_unplug(dev_of(req));
	return 0;
}

static u64 *find_value(struct lab_port *port, const char *group, const char *name)
{
	int i;

	if (!strcmp(group, "hw") && (i = lab_stat_index(port->dev, name)) >= 0)
		return &port->hw[i];
	if (!strcmp(group, "pma") && port->dev->kind->features & LAB_PMA &&
	    (i = lab_pma_index(name)) >= 0)
		return &port->pma[i];
	for (i = 0; !strcmp(group, "device") && i < port->dev->kind->num_device_stats; i++)
		if (!strcmp(port->dev->kind->device_stats[i].name, name))
			return &port->dev->hw[i];
	if (!strcmp(group, "pci") && port->dev->pci)
		return lab_pci_value(port->dev, name);
	if (!strcmp(group, "eth") && port->netdev)
		return lab_eth_value(port->netdev, name);
	if (!strcmp(group, "standby") && !lab_standby_add(port))
		return lab_eth_value(port->standby, name);
	return NULL;
}

static int change_values(struct lab_request *req, bool add)
{
	for (char **pair = req->word + 1; *pair; pair += 2) {
		u64 amount, *value = find_value(port_of(req), req->word[0], pair[0]);

		if (!value)
			return lab_answer(req, -ENOENT, "no %s counter %s", req->word[0], pair[0]);
		if (lab_parse_number(req, pair[1], U64_MAX, &amount))
			return -EINVAL;
		*value = add ? *value + amount : amount;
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

static int cmd_inject(struct lab_request *req)
{
	int index = lab_stat_index(dev_of(req), req->word[1]);
	u64 qpn, amount;

	if (index < 0)
		return lab_answer(req, index, "no counter %s", req->word[1]);
	if (lab_parse_number(req, req->word[0], U32_MAX, &qpn) ||
	    lab_parse_number(req, req->word[2], U64_MAX, &amount))
		return -EINVAL;
	if (lab_inject(dev_of(req), qpn, index, amount))
		return lab_answer(req, -ENOENT, "no QP %llu on a port", qpn);
	return 0;
}

static int cmd_reset(struct lab_request *req)
{
	lab_reset_stats(dev_of(req));
	return 0;
}

static int cmd_link(struct lab_request *req)
{
	const int state = lab_parse_link_state(req, req->word[0]);

	if (state < 0)
		return state;
	lab_set_state(port_of(req), state);
	return 0;
}

static int cmd_speed(struct lab_request *req)
{
	u64 gbps;

	if (lab_parse_number(req, req->word[0], U32_MAX, &gbps) ||
	    lab_set_speed(port_of(req), gbps))
		return lab_answer(req, -EINVAL, "no speed %s", req->word[0]);
	return 0;
}

/* The first GID stays, since QPs refer to it. */
static int cmd_address(struct lab_request *req)
{
	union ib_gid gid[LAB_GIDS] = { port_of(req)->gid[0] }, *next = gid + 1;
	u64 lid = 0, lmc = 0;

	for (char **word = req->word; *word; word++) {
		if (strstarts(*word, "lmc:")) {
			if (lab_parse_number(req, *word + 4, 7, &lmc))
				return -EINVAL;
			continue;
		}
		if (strstarts(*word, "lid:")) {
			if (lab_parse_number(req, *word + 4, U16_MAX, &lid))
				return -EINVAL;
			continue;
		}
		if (next == gid + LAB_GIDS)
			return lab_answer(req, -ENOSPC, "too many addresses");
		if (in4_pton(*word, -1, next->raw + 12, -1, NULL))
			next->raw[10] = next->raw[11] = 0xff;
		else if (!in6_pton(*word, -1, next->raw, -1, NULL))
			return lab_answer(req, -EINVAL, "bad address %s", *word);
		next++;
	}
	port_of(req)->lid = lid;
	port_of(req)->lmc = lmc;
	memcpy(port_of(req)->gid, gid, sizeof(gid));
	lab_announce_gids(port_of(req));
	return 0;
}

static int cmd_context(struct lab_request *req)
{
	static const char *const framings[] = { "wrapped", "bare", "garbage", "off" };
	int i = match_string(framings, ARRAY_SIZE(framings), req->word[0]);

	if (i < 0)
		return lab_answer(req, i, "no framing %s", req->word[0]);
	WRITE_ONCE(dev_of(req)->context, i);
	return 0;
}

static int cmd_failover(struct lab_request *req)
{
	int err = lab_fail_over(port_of(req));

	if (err == -ENODEV)
		return lab_answer(req, err, "the port has no netdev");
	return err ?: lab_answer(req, 0, "%s", netdev_name(port_of(req)->netdev));
}

static int cmd_pfc(struct lab_request *req)
{
	unsigned long priorities = 0;

	if (!strcmp(req->word[0], "all"))
		priorities = U8_MAX;
	else if (strcmp(req->word[0], "none") &&
		 bitmap_parselist(req->word[0], &priorities, LAB_PAUSE_PRIORITIES))
		return lab_answer(req, -EINVAL, "bad priorities %s", req->word[0]);
	/* ethtool sizes its buffer and fills it under the RTNL. */
	rtnl_lock();
	port_of(req)->pause_priorities = priorities;
	rtnl_unlock();
	return 0;
}

static const char *const fault_names[NUM_FAULTS] = {
	[FAULT_STATS] = "stats",
	[FAULT_COUNTER] = "counter",
	[FAULT_MAD] = "mad",
	[FAULT_ETHTOOL] = "ethtool",
	[FAULT_QP_QUERY] = "qp-query",
	[FAULT_RSS] = "rss",
	[FAULT_QP_CONTEXT] = "qp-context",
	[FAULT_BIND] = "bind",
	[FAULT_UNBIND] = "unbind",
	[FAULT_BIND_DELAY] = "bind-delay",
	[FAULT_STATS_DELAY] = "stats-delay",
	[FAULT_MAD_DELAY] = "mad-delay",
	[FAULT_DELAY] = "delay",
	[FAULT_OPTIONAL] = "optional",
	[FAULT_DONT_TRAP] = "dont-trap",
	[FAULT_FLOW_COUNTERS] = "flow-counters",
	[FAULT_CREATE_FLOW] = "create-flow",
};

static int parse_fault(struct lab_request *req, enum lab_fault fault, const char *word, u64 *value)
{
	const bool needs_number = strstr(fault_names[fault], "delay");
	int index;

	if (!strcmp(word, "off")) {
		*value = 0;
	} else if (!needs_number && (!strcmp(word, "on") || !strcmp(word, "all"))) {
		*value = LAB_ALWAYS;
	} else if (fault == FAULT_OPTIONAL) {
		index = lab_stat_index(dev_of(req), word);
		if (index < 0)
			return lab_answer(req, index, "no counter %s", word);
		*value = index + 1;
	} else {
		return lab_parse_number(req, word, LAB_ALWAYS - 1, value);
	}
	return 0;
}

static int cmd_fault(struct lab_request *req)
{
	int fault = match_string(fault_names, NUM_FAULTS, req->word[0]);
	u64 value;

	if (!strcmp(req->word[0], "clear")) {
		memset(dev_of(req)->fault, 0, sizeof(dev_of(req)->fault));
		return 0;
	}
	if (fault < 0)
		return lab_answer(req, fault, "no fault %s", req->word[0]);
	if (parse_fault(req, fault, req->word[1] ?: "on", &value))
		return -EINVAL;
	WRITE_ONCE(dev_of(req)->fault[fault], value);
	return 0;
}

static int cmd_next_qpn(struct lab_request *req)
{
	u64 qpn;

	if (lab_parse_number(req, req->word[0], 0xffffff, &qpn))
		return -EINVAL;
	WRITE_ONCE(dev_of(req)->next_qpn, qpn);
	return 0;
}

static int cmd_next_cntn(struct lab_request *req)
{
	u64 id;

	if (lab_parse_number(req, req->word[0], lab_set_ids(dev_of(req)).max, &id))
		return -EINVAL;
	WRITE_ONCE(dev_of(req)->first_set_id, id);
	return 0;
}

static int cmd_mr(struct lab_request *req)
{
	u64 mrn, value[3];

	if (lab_parse_number(req, req->word[0], U32_MAX, &mrn))
		return -EINVAL;
	for (int i = 0; i < ARRAY_SIZE(value); i++)
		if (lab_parse_number(req, req->word[i + 1], U64_MAX, &value[i]))
			return -EINVAL;
	if (lab_set_mr_stats(dev_of(req), mrn, value))
		return lab_answer(req, -ENOENT, "no on-demand MR %llu", mrn);
	return 0;
}

static int cmd_attach(struct lab_request *req)
{
	int err;

	rtnl_lock();
	err = lab_attach(port_of(req), req->word[0]);
	rtnl_unlock();
	return err == -ENODEV ? lab_answer(req, err, "no Ethernet netdev %s", req->word[0]) : err;
}

static int cmd_detach(struct lab_request *req)
{
	rtnl_lock();
	lab_detach(port_of(req));
	rtnl_unlock();
	return 0;
}

static const struct lab_command commands[] = {
	{ "plug", cmd_plug, NOTHING, 1, 3, "KIND [name=NAME] [ports=N]" },
	{ "unbind", cmd_unbind, DEVICE, 0, 0, "DEV" },
	{ "unplug", cmd_unplug, DEVICE, 0, 0, "DEV" },
	{ "set", cmd_set, PORT, 3, LAB_MAX_WORDS,
	  "DEV/PORT hw|pma|eth|standby|device|pci NAME VALUE..." },
	{ "add", cmd_add, PORT, 3, LAB_MAX_WORDS,
	  "DEV/PORT hw|pma|eth|standby|device|pci NAME AMOUNT..." },
	{ "inject", cmd_inject, DEVICE, 3, 3, "DEV QPN NAME AMOUNT" },
	{ "reset", cmd_reset, DEVICE, 0, 0, "DEV" },
	{ "link", cmd_link, PORT, 1, 1, "DEV/PORT up|down|init|armed" },
	{ "speed", cmd_speed, PORT, 1, 1, "DEV/PORT GBPS" },
	{ "address", cmd_address, PORT, 0, LAB_GIDS, "DEV/PORT [IP|GID|lid:N|lmc:N]..." },
	{ "context", cmd_context, DEVICE, 1, 1, "DEV wrapped|bare|garbage|off" },
	{ "failover", cmd_failover, PORT, 0, 0, "DEV/PORT" },
	{ "pfc", cmd_pfc, PORT, 1, 1, "DEV/PORT all|none|PRIORITY[,PRIORITY]..." },
	{ "fault", cmd_fault, DEVICE, 1, 2, "DEV { NAME [VALUE|off] | clear }" },
	{ "next-qpn", cmd_next_qpn, DEVICE, 1, 1, "DEV QPN" },
	{ "next-cntn", cmd_next_cntn, DEVICE, 1, 1, "DEV ID" },
	{ "mr", cmd_mr, DEVICE, 4, 4, "DEV MRN FAULTS INVALIDATIONS PREFETCHES" },
	{ "attach", cmd_attach, PORT, 1, 1, "DEV/PORT NETDEV" },
	{ "detach", cmd_detach, PORT, 0, 0, "DEV/PORT" },
	{},
};

static void *find_dev(const char *name, u32 *num_ports)
{
	struct lab_dev *dev = lab_find_dev(name);

	if (dev)
		*num_ports = dev->ib.phys_port_cnt;
	return dev;
}

const struct lab_driver lab_hca_driver = { commands, find_dev };
