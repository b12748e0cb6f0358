// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * /proc/labhca: each write is one command, and the same descriptor then reads its answer or the
 * reason for its failure. Words are split at tabs, or at spaces if there is no tab.
 */
#include <linux/inet.h>
#include <linux/proc_fs.h>
#include <linux/rtnetlink.h>

#include "labhca.h"

#define MAX_WORDS 64

struct lab_request {
	char **word; /* the arguments after the command and its device; ends with NULL */
	struct lab_dev *dev;
	struct lab_port *port;
	char reply[160];
	loff_t reply_read;
};

static __printf(3, 4) int answer(struct lab_request *req, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(req->reply, sizeof(req->reply), format, args);
	va_end(args);
	return err;
}

static int parse_number(struct lab_request *req, const char *word, u64 max, u64 *value)
{
	if (!word)
		return answer(req, -EINVAL, "a number is missing");
	if (kstrtou64(word, 0, value) || *value > max)
		return answer(req, -EINVAL, "bad number %s", word);
	return 0;
}

static int cmd_plug(struct lab_request *req)
{
	const struct lab_kind *kind = lab_find_kind(req->word[0]);
	const char *name = NULL;
	struct lab_dev *dev;
	u64 ports = 0;

	if (!kind)
		return answer(req, -EINVAL, "no personality %s", req->word[0]);
	for (char **word = req->word + 1; *word; word++) {
		if (strstarts(*word, "name=") && (*word)[5] && !strchr(*word, '%'))
			name = *word + 5;
		else if (!strstarts(*word, "ports=") ||
			 parse_number(req, *word + 6, LAB_MAX_PORTS, &ports))
			return answer(req, -EINVAL, "bad option %s", *word);
	}
	if (name && lab_find_dev(name))
		return answer(req, -EEXIST, "%s exists", name);
	dev = lab_plug(kind, name, ports);
	return IS_ERR(dev) ? PTR_ERR(dev) : answer(req, 0, "%s", dev_name(&dev->ib.dev));
}

static int cmd_unplug(struct lab_request *req)
{
	lab_unplug(req->dev);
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
		u64 amount, *value = find_value(req->port, req->word[0], pair[0]);

		if (!value)
			return answer(req, -ENOENT, "no %s counter %s", req->word[0], pair[0]);
		if (parse_number(req, pair[1], U64_MAX, &amount))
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
	int index = lab_stat_index(req->dev, req->word[1]);
	u64 qpn, amount;

	if (index < 0)
		return answer(req, index, "no counter %s", req->word[1]);
	if (parse_number(req, req->word[0], U32_MAX, &qpn) ||
	    parse_number(req, req->word[2], U64_MAX, &amount))
		return -EINVAL;
	if (lab_inject(req->dev, qpn, index, amount))
		return answer(req, -ENOENT, "no QP %llu on a port", qpn);
	return 0;
}

static int cmd_reset(struct lab_request *req)
{
	lab_reset_stats(req->dev);
	return 0;
}

static int cmd_link(struct lab_request *req)
{
	static const char *const states[] = { "down", "init", "armed", "up" };
	int i = match_string(states, ARRAY_SIZE(states), req->word[0]);

	if (i < 0)
		return answer(req, i, "no link state %s", req->word[0]);
	lab_set_state(req->port, IB_PORT_DOWN + i);
	return 0;
}

static int cmd_speed(struct lab_request *req)
{
	u64 gbps;

	if (parse_number(req, req->word[0], U32_MAX, &gbps) || lab_set_speed(req->port, gbps))
		return answer(req, -EINVAL, "no speed %s", req->word[0]);
	return 0;
}

/* The first GID stays, since QPs refer to it. */
static int cmd_address(struct lab_request *req)
{
	union ib_gid gid[LAB_GIDS] = { req->port->gid[0] }, *next = gid + 1;
	u64 lid = 0;

	for (char **word = req->word; *word; word++) {
		if (strstarts(*word, "lid:")) {
			if (parse_number(req, *word + 4, U16_MAX, &lid))
				return -EINVAL;
			continue;
		}
		if (next == gid + LAB_GIDS)
			return answer(req, -ENOSPC, "too many addresses");
		if (in4_pton(*word, -1, next->raw + 12, -1, NULL))
			next->raw[10] = next->raw[11] = 0xff;
		else if (!in6_pton(*word, -1, next->raw, -1, NULL))
			return answer(req, -EINVAL, "bad address %s", *word);
		next++;
	}
	req->port->lid = lid;
	memcpy(req->port->gid, gid, sizeof(gid));
	lab_announce_gids(req->port);
	return 0;
}

static int cmd_context(struct lab_request *req)
{
	static const char *const framings[] = { "wrapped", "bare", "garbage", "off" };
	int i = match_string(framings, ARRAY_SIZE(framings), req->word[0]);

	if (i < 0)
		return answer(req, i, "no framing %s", req->word[0]);
	WRITE_ONCE(req->dev->context, i);
	return 0;
}

static int cmd_failover(struct lab_request *req)
{
	int err = lab_fail_over(req->port);

	if (err == -ENODEV)
		return answer(req, err, "the port has no netdev");
	return err ?: answer(req, 0, "%s", netdev_name(req->port->netdev));
}

static int cmd_pfc(struct lab_request *req)
{
	unsigned long priorities = 0;

	if (!strcmp(req->word[0], "all"))
		priorities = U8_MAX;
	else if (strcmp(req->word[0], "none") &&
		 bitmap_parselist(req->word[0], &priorities, LAB_PAUSE_PRIORITIES))
		return answer(req, -EINVAL, "bad priorities %s", req->word[0]);
	/* ethtool sizes its buffer and fills it under the RTNL. */
	rtnl_lock();
	req->port->pause_priorities = priorities;
	rtnl_unlock();
	return 0;
}

static const char *const fault_names[NUM_FAULTS] = {
	[FAULT_STATS] = "stats",
	[FAULT_COUNTER] = "counter",
	[FAULT_MAD] = "mad",
	[FAULT_ETHTOOL] = "ethtool",
	[FAULT_QP_QUERY] = "qp-query",
	[FAULT_QP_CONTEXT] = "qp-context",
	[FAULT_BIND] = "bind",
	[FAULT_UNBIND] = "unbind",
	[FAULT_BIND_DELAY] = "bind-delay",
	[FAULT_STATS_DELAY] = "stats-delay",
	[FAULT_MAD_DELAY] = "mad-delay",
	[FAULT_OPTIONAL] = "optional",
	[FAULT_DONT_TRAP] = "dont-trap",
	[FAULT_FLOW_COUNTERS] = "flow-counters",
	[FAULT_CREATE_FLOW] = "create-flow",
};

static int parse_fault(struct lab_request *req, enum lab_fault fault, const char *word, u64 *value)
{
	bool needs_number =
		fault == FAULT_BIND_DELAY || fault == FAULT_STATS_DELAY || fault == FAULT_MAD_DELAY;
	int index;

	if (!strcmp(word, "off")) {
		*value = 0;
	} else if (!needs_number && (!strcmp(word, "on") || !strcmp(word, "all"))) {
		*value = LAB_ALWAYS;
	} else if (fault == FAULT_OPTIONAL) {
		index = lab_stat_index(req->dev, word);
		if (index < 0)
			return answer(req, index, "no counter %s", word);
		*value = index + 1;
	} else {
		return parse_number(req, word, LAB_ALWAYS - 1, value);
	}
	return 0;
}

static int cmd_fault(struct lab_request *req)
{
	int fault = match_string(fault_names, NUM_FAULTS, req->word[0]);
	u64 value;

	if (!strcmp(req->word[0], "clear")) {
		memset(req->dev->fault, 0, sizeof(req->dev->fault));
		return 0;
	}
	if (fault < 0)
		return answer(req, fault, "no fault %s", req->word[0]);
	if (parse_fault(req, fault, req->word[1] ?: "on", &value))
		return -EINVAL;
	WRITE_ONCE(req->dev->fault[fault], value);
	return 0;
}

static int cmd_kqp_create(struct lab_request *req)
{
	int qpn = lab_create_kernel_qp(req->port);

	return qpn < 0 ? qpn : answer(req, 0, "%d", qpn);
}

static int cmd_kqp_destroy(struct lab_request *req)
{
	u64 qpn;

	if (parse_number(req, req->word[0], LAB_ALWAYS - 1, &qpn))
		return -EINVAL;
	if (lab_destroy_kernel_qps(req->dev, qpn))
		return answer(req, -ENOENT, "no kernel QP %llu", qpn);
	return 0;
}

static int cmd_next_qpn(struct lab_request *req)
{
	u64 qpn;

	if (parse_number(req, req->word[0], 0xffffff, &qpn))
		return -EINVAL;
	WRITE_ONCE(req->dev->next_qpn, qpn);
	return 0;
}

static int cmd_next_cntn(struct lab_request *req)
{
	u64 id;

	if (parse_number(req, req->word[0], lab_set_ids(req->dev).max, &id))
		return -EINVAL;
	WRITE_ONCE(req->dev->first_set_id, id);
	return 0;
}

static int cmd_mr(struct lab_request *req)
{
	u64 mrn, value[3];

	if (parse_number(req, req->word[0], U32_MAX, &mrn))
		return -EINVAL;
	for (int i = 0; i < ARRAY_SIZE(value); i++)
		if (parse_number(req, req->word[i + 1], U64_MAX, &value[i]))
			return -EINVAL;
	if (lab_set_mr_stats(req->dev, mrn, value))
		return answer(req, -ENOENT, "no on-demand MR %llu", mrn);
	return 0;
}

static int cmd_attach(struct lab_request *req)
{
	int err;

	rtnl_lock();
	err = lab_attach(req->port, req->word[0]);
	rtnl_unlock();
	return err == -ENODEV ? answer(req, err, "no Ethernet netdev %s", req->word[0]) : err;
}

static int cmd_detach(struct lab_request *req)
{
	rtnl_lock();
	lab_detach(req->port);
	rtnl_unlock();
	return 0;
}

enum target {
	NOTHING,
	DEVICE,
	PORT
};

static const struct command {
	const char *name;
	int (*run)(struct lab_request *req);
	enum target target;
	int min_args, max_args; /* after the target */
	const char *usage;
} commands[] = {
	{ "plug", cmd_plug, NOTHING, 1, 3, "KIND [name=NAME] [ports=N]" },
	{ "unplug", cmd_unplug, DEVICE, 0, 0, "DEV" },
	{ "set", cmd_set, PORT, 3, MAX_WORDS,
	  "DEV/PORT hw|pma|eth|standby|device|pci NAME VALUE..." },
	{ "add", cmd_add, PORT, 3, MAX_WORDS,
	  "DEV/PORT hw|pma|eth|standby|device|pci NAME AMOUNT..." },
	{ "inject", cmd_inject, DEVICE, 3, 3, "DEV QPN NAME AMOUNT" },
	{ "reset", cmd_reset, DEVICE, 0, 0, "DEV" },
	{ "link", cmd_link, PORT, 1, 1, "DEV/PORT up|down|init|armed" },
	{ "speed", cmd_speed, PORT, 1, 1, "DEV/PORT GBPS" },
	{ "address", cmd_address, PORT, 0, LAB_GIDS, "DEV/PORT [IP|GID|lid:N]..." },
	{ "context", cmd_context, DEVICE, 1, 1, "DEV wrapped|bare|garbage|off" },
	{ "failover", cmd_failover, PORT, 0, 0, "DEV/PORT" },
	{ "pfc", cmd_pfc, PORT, 1, 1, "DEV/PORT all|none|PRIORITY[,PRIORITY]..." },
	{ "fault", cmd_fault, DEVICE, 1, 2, "DEV { NAME [VALUE|off] | clear }" },
	{ "kqp-create", cmd_kqp_create, PORT, 0, 0, "DEV/PORT" },
	{ "kqp-destroy", cmd_kqp_destroy, DEVICE, 1, 1, "DEV QPN" },
	{ "next-qpn", cmd_next_qpn, DEVICE, 1, 1, "DEV QPN" },
	{ "next-cntn", cmd_next_cntn, DEVICE, 1, 1, "DEV ID" },
	{ "mr", cmd_mr, DEVICE, 4, 4, "DEV MRN FAULTS INVALIDATIONS PREFETCHES" },
	{ "attach", cmd_attach, PORT, 1, 1, "DEV/PORT NETDEV" },
	{ "detach", cmd_detach, PORT, 0, 0, "DEV/PORT" },
};

static int find_target(struct lab_request *req, enum target target, char *word)
{
	const char *name = target == PORT ? strsep(&word, "/") : word;
	u32 port;

	req->dev = lab_find_dev(name);
	if (!req->dev)
		return answer(req, -ENODEV, "no device %s", name);
	if (target == DEVICE)
		return 0;
	if (!word || kstrtou32(word, 10, &port) || !rdma_is_port_valid(&req->dev->ib, port))
		return answer(req, -EINVAL, "no such port on %s", name);
	req->port = to_lab_port(&req->dev->ib, port);
	return 0;
}

static int run_line(struct lab_request *req, char *line)
{
	const char *separator = strchr(line, '\t') ? "\t" : " ";
	char *word[MAX_WORDS + 1] = {};
	int count = 0;

	while (line && count < MAX_WORDS)
		word[count++] = strsep(&line, separator);
	if (line)
		return answer(req, -E2BIG, "too many words");
	for (const struct command *cmd = commands; cmd < commands + ARRAY_SIZE(commands); cmd++) {
		int first = cmd->target == NOTHING ? 1 : 2;

		if (strcmp(cmd->name, word[0]))
			continue;
		if (count - first < cmd->min_args || count - first > cmd->max_args)
			return answer(req, -EINVAL, "usage: %s %s", cmd->name, cmd->usage);
		if (cmd->target != NOTHING && find_target(req, cmd->target, word[1]))
			return -ENODEV;
		req->word = word + first;
		return cmd->run(req);
	}
	return answer(req, -EINVAL, "no command %s", word[0]);
}

static ssize_t control_write(struct file *file, const char __user *buf, size_t size, loff_t *pos)
{
	struct lab_request *req = file->private_data;
	char *line = size < PAGE_SIZE ? memdup_user_nul(buf, size) : ERR_PTR(-E2BIG);
	int err;

	if (IS_ERR(line))
		return PTR_ERR(line);
	mutex_lock(&lab_lock);
	memset(req, 0, sizeof(*req));
	err = run_line(req, strim(line));
	if (err && !req->reply[0])
		answer(req, err, "%pe", ERR_PTR(err));
	mutex_unlock(&lab_lock);
	kfree(line);
	return err ?: size;
}

static ssize_t control_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	struct lab_request *req = file->private_data;

	return simple_read_from_buffer(buf, size, &req->reply_read, req->reply, strlen(req->reply));
}

static int control_open(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc(sizeof(struct lab_request), GFP_KERNEL);
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int control_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

static const struct proc_ops control_ops = {
	.proc_open = control_open,
	.proc_read = control_read,
	.proc_write = control_write,
	.proc_release = control_release,
};

int lab_control_init(void)
{
	return proc_create(KBUILD_MODNAME, 0600, NULL, &control_ops) ? 0 : -ENOMEM;
}

/* Waits for commands that are under way. */
void lab_control_exit(void)
{
	remove_proc_entry(KBUILD_MODNAME, NULL);
}
