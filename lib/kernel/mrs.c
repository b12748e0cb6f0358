// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/mrs.h"

#include <bsd/string.h>
#include <libmnl/libmnl.h>

#include "kernel/table.h"

/* Up to this many MRs, asking for each is cheaper than listing all of a busy device's. */
#define ASK_EACH_MAX 64

struct lookup {
	struct host *host;
	uint32_t dev;
	const range_list *mrns;
	const id_list *ids;
	mr_list *mrs;
	int error;
};

static int add_mr(void *context, struct span entry, uint32_t *id)
{
	struct lookup *lookup = context;
	struct mr mr;
	const int ret = decode_mr(entry, &mr);

	*id = mr.mrn;
	if (!ret && ranges_allow(lookup->mrns, mr.mrn))
		vec_push(lookup->mrs, mr);
	else
		values_free(&mr.values);
	return ret;
}

static void build_mr(void *context, size_t i, struct nl_request *request)
{
	const struct lookup *lookup = context;

	request_mr(request, lookup->dev, lookup->ids->at[i]);
}

static void answer_mr(void *context, size_t i, int error, const struct nlmsghdr *reply)
{
	struct lookup *lookup = context;
	uint32_t id = lookup->ids->at[i];

	if (!error)
		error = add_mr(lookup, span_of_message(reply), &id);
	if (error && error != -ENOENT)
		lookup->error = error;
}

static void mrs_settle(mr_list *mrs)
{
	size_t kept = 0;

	vec_sort(mrs, id_compare); /* the number comes first in an MR */
	vec_for_each(mr, mrs) {
		if (kept && mrs->at[kept - 1].mrn == mr->mrn)
			values_free(&mr->values);
		else
			mrs->at[kept++] = *mr;
	}
	mrs->count = kept;
}

int mrs_read(struct host *host, const struct link *link, const range_list *mrns, mr_list *mrs,
	     struct stat_error *err)
{
	struct lookup lookup = { .host = host, .dev = link->dev, .mrns = mrns, .mrs = mrs };
	struct table_dump table = { RDMA_NLDEV_ATTR_RES_MR, add_mr, &lookup, UINT32_MAX, { 0 } };
	struct nl_request request;
	int ret;

	if (mrns->count && ranges_size(mrns) <= ASK_EACH_MAX)
		ranges_expand(mrns, &table.doubtful);
	else
		lookup.error = table_dump(&host->nl, request_mrs(&request, link->dev), &table);
	lookup.ids = &table.doubtful;
	nl_ask_all(&host->nl,
		   &(struct nl_batch){ lookup.ids->count, build_mr, answer_mr, &lookup });
	vec_free(&table.doubtful);
	mrs_settle(mrs);
	if (!lookup.error)
		return 0;
	ret = link_error(host, link, lookup.error, "read the MR statistics of", err);
	return ret == -EINVAL ? error_hint(err, "MR statistics need Linux 5.5") : ret;
}

void mrs_free(mr_list *mrs)
{
	vec_for_each(mr, mrs)
		values_free(&mr->values);
	vec_free(mrs);
}

/* The statistics do not tell an MR's creator; the kernel's list of resources does. */
struct creator_lookup {
	uint32_t dev;
	const mr_list *mrs;
	struct creator *creators;
	id_list missing;
	int error;
};

static int add_creator(void *context, struct span entry, uint32_t *id)
{
	const struct creator_lookup *lookup = context;
	struct creator creator = { 0 };
	const struct mr *mr = NULL;

	for (const struct nlattr *attr = (const void *)entry.at;
	     mnl_attr_ok(attr, (int)(entry.end - (const char *)attr)); attr = mnl_attr_next(attr)) {
		const uint16_t type = mnl_attr_get_type(attr);

		if (type == RDMA_NLDEV_ATTR_RES_MRN && !mnl_attr_validate(attr, MNL_TYPE_U32)) {
			*id = mnl_attr_get_u32(attr);
			mr = vec_find(lookup->mrs, id, id_compare);
		} else if (type == RDMA_NLDEV_ATTR_RES_PID &&
			   !mnl_attr_validate(attr, MNL_TYPE_U32)) {
			creator.tid = mnl_attr_get_u32(attr);
		} else if (type == RDMA_NLDEV_ATTR_RES_KERN_NAME &&
			   !mnl_attr_validate(attr, MNL_TYPE_NUL_STRING)) {
			strlcpy(creator.module, mnl_attr_get_str(attr), sizeof(creator.module));
		}
	}
	if (mr)
		lookup->creators[mr - lookup->mrs->at] = creator;
	return 0;
}

static void build_creator(void *context, size_t i, struct nl_request *request)
{
	const struct creator_lookup *lookup = context;

	mnl_attr_put_u32(request_for(request, RDMA_NLDEV_CMD_RES_MR_GET, lookup->dev, 0),
			 RDMA_NLDEV_ATTR_RES_MRN, lookup->missing.at[i]);
}

static void answer_creator(void *context, size_t i, int error, const struct nlmsghdr *reply)
{
	struct creator_lookup *lookup = context;
	uint32_t id = lookup->missing.at[i];

	if (!error)
		add_creator(lookup, span_of_message(reply), &id);
	else if (error != -ENOENT)
		lookup->error = error;
}

int mr_creators_read(struct host *host, const struct link *link, const mr_list *mrs,
		     struct creator **creators, struct stat_error *err)
{
	struct creator_lookup lookup = { link->dev, mrs, xcalloc(mrs->count, sizeof(**creators)) };
	struct table_dump table = {
		RDMA_NLDEV_ATTR_RES_MR, add_creator, &lookup, UINT32_MAX, { 0 }
	};
	struct nl_request request;

	*creators = lookup.creators;
	if (mrs->count > ASK_EACH_MAX)
		lookup.error = table_dump(
			&host->nl, request_for(&request, RDMA_NLDEV_CMD_RES_MR_GET, link->dev, 0),
			&table);
	for (size_t i = 0; !lookup.error && i < mrs->count; i++)
		if (!lookup.creators[i].tid && !lookup.creators[i].module[0])
			vec_push(&lookup.missing, mrs->at[i].mrn);
	nl_ask_all(&host->nl, &(struct nl_batch){ lookup.missing.count, build_creator,
						  answer_creator, &lookup });
	vec_free(&lookup.missing);
	vec_free(&table.doubtful);
	return lookup.error ? link_error(host, link, lookup.error, "list the MRs of", err) : 0;
}
