// SPDX-License-Identifier: GPL-2.0-or-later
/* What a device's users have set: their limits of locked memory, and their QPs' settings. */
#include <linux/capability.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "causes/readers.h"
#include "kernel/addresses.h"
#include "kernel/follow_state.h"
#include "kernel/qp_context.h"
#include "kernel/qps.h"
#include "kernel/table.h"
#include "proc/proc_files.h"

/* Listing costs a firmware command for each QP. */
#define LISTED_QPS_MAX 16
#define KIB 1024

/* What follows the key in a file of /proc, or "". */
static const char *after(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	return found ? found + strlen(key) : "";
}

/* Whether the part has no such fact yet, or a greater one. */
static bool is_lowest(const struct part *part, enum fact_id id, uint64_t number)
{
	return !part->facts || !value_is_known(part->facts[id]) || number < part->facts[id].number;
}

void memlock_add(const char *root, uint32_t pid, struct part *part)
{
	char text[8192], name[OWNER_NAME_SIZE], *end;
	const char *field, *capabilities;
	uint64_t limit;

	file_read(PATH("%s/proc/%u/limits", root, pid), text, sizeof(text));
	field = after(text, "\nMax locked memory");
	limit = strtoull(field, &end, 10);
	if (end == field || !is_lowest(part, FACT_MEMLOCK, limit))
		return;
	file_read(PATH("%s/proc/%u/status", root, pid), text, sizeof(text));
	capabilities = after(text, "\nCapEff:");
	if (!capabilities[0] || (strtoull(capabilities, NULL, 16) >> CAP_IPC_LOCK & 1))
		return;
	field = after(text, "Name:\t");
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(field, "\n"), field);
	part_set_fact(part, FACT_MEMLOCK, number_value(limit));
	part_set_text(part, FACT_MEMLOCK_PROCESS, name);
	part_set_fact(part, FACT_MEMLOCK_PID, number_value(pid));
	part_set_fact(part, FACT_MEMLOCK_PINNED,
		      number_value(strtoull(after(text, "\nVmPin:"), NULL, 10) * KIB));
}

static int add_thread(void *tids, struct span entry, uint32_t *id)
{
	struct creator creator;
	const int ret = decode_creator(entry, RDMA_NLDEV_ATTR_RES_PDN, id, &creator);

	if (!ret && creator.tid)
		vec_push((id_list *)tids, creator.tid);
	return ret;
}

static uint32_t pid_of(struct host *host, uint32_t tid)
{
	return owner_of(&host->procs, &(struct creator){ .tid = tid }).pid;
}

/* Every QP belongs to a PD, and listing those costs the firmware nothing. */
static void read_limits(struct host *host, const struct link *link, struct part *part)
{
	static const struct table table = { RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD,
					    .add = add_thread };
	follow_states followers = follow_states_read(link->dev, true);
	id_list tids = { 0 };

	if (!table_dump(&host->nl, &table, link, 0, &tids))
		for (enum fact_id id = FACT_MEMLOCK; id <= FACT_MEMLOCK_PINNED; id++)
			part_set_fact(part, id, ABSENT_VALUE);
	vec_unique(&tids, id_compare);
	vec_for_each(tid, &tids) {
		/* A follower has QPs too, but registers no memory. */
		const bool is_follower =
			vec_any(each, &followers, pid_of(host, each->tid) == pid_of(host, *tid));

		if (thread_is_hidden(&host->procs, *tid))
			part_list_fact(part, FACT_CONFIG_UNSEEN, "locked memory");
		else if (!is_follower)
			memlock_add("", pid_of(host, *tid), part);
	}
	vec_free(&tids);
	follow_states_free(&followers);
}

static void read_own_limit(struct part *part)
{
	struct part own = { 0 };

	part_set_fact(&own, FACT_MEMLOCK, ABSENT_VALUE);
	memlock_add("", (uint32_t)getpid(), &own);
	/* Root's own limit says nothing about the users' jobs. */
	part_set_fact(part, FACT_OWN_MEMLOCK, geteuid() ? own.facts[FACT_MEMLOCK] : ABSENT_VALUE);
	part_free(&own);
}

/* A fact holds of every QP of the sample, lest one job be blamed for another's settings. */
static void add_qp(struct host *host, const struct link *link, const struct qp *qp, bool is_roce,
		   struct part *part)
{
	struct qp_settings settings;
	struct nl_request request;
	struct span reply, raw;
	const int ret = span_ask(
		&host->nl, request_qp_context(&request, link->dev, qp->port, qp->lqpn), &reply);

	if (ret == -EPERM)
		part_list_fact(part, FACT_CONFIG_UNSEEN, "the settings of QPs");
	if (ret || decode_raw(reply, &raw))
		return;
	settings = qp_context_settings((const uint8_t *)raw.at, span_size(raw), qp);
	if (settings.rnr_timer_us && is_lowest(part, FACT_RNR_TIMER, settings.rnr_timer_us))
		part_set_fact(part, FACT_RNR_TIMER, number_value(settings.rnr_timer_us));
	if (is_roce && settings.peer.text[0] &&
	    is_lowest(part, FACT_LINK_LOCAL_QPS, peer_is_link_local(&settings.peer)))
		part_set_fact(part, FACT_LINK_LOCAL_QPS,
			      flag_value(peer_is_link_local(&settings.peer)));
}

static size_t sample_qps(struct host *host, const struct cause_source *source, bool is_roce,
			 struct part *part)
{
	id_list lqpns = { 0 }, elsewhere = { 0 };
	struct stat_error err;
	qp_list qps = { 0 };
	size_t asked;
	uint64_t total;

	for (size_t i = 0; i < SAMPLED_QPS && source->lqpns[i]; i++)
		vec_push(&lqpns, source->lqpns[i]);
	if (lqpns.count)
		qps_read_some(host, &source->link, &lqpns, &qps, &elsewhere, &err);
	else if (!qps_total(host, &source->link, &total) && total <= LISTED_QPS_MAX)
		qps_read(host, &source->link, &qps, &err);
	asked = qps.count;
	vec_keep(qp, &qps, qp->type == QP_TYPE_RC && qp->state >= QP_STATE_RTR);
	for (size_t i = 0; i < SAMPLED_QPS && i < qps.count; i++, asked++)
		add_qp(host, &source->link, &qps.at[sample_place(i, qps.count)], is_roce, part);
	vec_free(&qps);
	vec_free(&lqpns);
	vec_free(&elsewhere);
	return asked;
}

int users_read(const struct cause_source *source, bool is_roce, struct part *part)
{
	struct host host = { 0 };
	size_t commands = 0;

	link_route(&host, &source->link);
	read_limits(&host, &source->link, part);
	if (source->with_own_memlock)
		read_own_limit(part);
	part_set_fact(part, FACT_LINK_LOCAL_QPS, ABSENT_VALUE);
	part_set_fact(part, FACT_RNR_TIMER, ABSENT_VALUE);
	if (source->with_qps)
		commands = sample_qps(&host, source, is_roce, part);
	host_close(&host);
	return (int)commands;
}
