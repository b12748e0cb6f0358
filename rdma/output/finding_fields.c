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

static struct value get_status(const void *finding)
{
	return text_value(health_name(((const struct finding *)finding)->level));
}

const struct field finding_status_fields[] = {
	{ "status", .get = get_status },
	{ 0 },
};

static struct value get_cause(const void *finding)
{
	return text_or_absent(finding_cause(finding));
}

static struct value get_next(const void *finding)
{
	return text_or_absent(finding_next(finding));
}

static struct value get_setting(const void *finding)
{
	const struct rule *setting = ((const struct finding *)finding)->setting;

	return text_or_absent(setting ? setting->name : NULL);
}

const struct field finding_cause_fields[] = {
	{ "cause", .get = get_cause },
	{ "next", .get = get_next },
	{ "setting", FIELD_OPTIONAL | FIELD_JSON_ONLY, .get = get_setting },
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
