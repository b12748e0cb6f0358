// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/finding_fields.h"

#include "health/finding.h"
#include "output/label_fields.h"

static bool is_shared(const void *share)
{
	return ((const struct share *)share)->owner.kind == OWNER_SHARED;
}

static bool is_of_group(const void *share)
{
	return is_by_group(((const struct share *)share)->group.by);
}

static bool is_of_process(const void *share)
{
	return !is_of_group(share);
}

static const struct field process_fields[] = {
	{ PART(struct share, owner, owner_kind_fields) },
	{ .when = is_shared, PART(struct share, sharers, pids_fields) },
	{ PART(struct share, workload, workload_fields) },
	{ 0 },
};

const struct field share_owner_fields[] = {
	{ .when = is_of_group, PART(struct share, group, group_fields) },
	{ .when = is_of_process, .fields = process_fields },
	{ 0 },
};

static const struct field failed_qp_fields[] = {
	{ "lqpn", MEMBER(struct failed_qp, lqpn) },
	{ "peer", MEMBER(struct failed_qp, peer.text) },
	{ 0 },
};

static void write_failed_qps(struct writer *writer, const char *key, const void *subject)
{
	const failed_qp_list *failed = subject;

	if (!failed->count)
		return;
	write_begin(writer, key, SHAPE_LIST);
	vec_for_each(qp, failed)
		write_record(writer, failed_qp_fields, qp);
	write_end(writer);
}

const struct field failed_qps_fields[] = {
	{ "failed_qps", FIELD_JSON_ONLY, .write = write_failed_qps },
	{ 0 },
};
