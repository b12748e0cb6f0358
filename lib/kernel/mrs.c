// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/mrs.h"

#include "kernel/table.h"

/* Up to this many MRs, asking for each is cheaper than listing all of a busy device's. */
#define ASK_EACH_MAX 64

struct lookup {
	const range_list *mrns;
	mr_list *mrs;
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

static void mrs_sort_unique(mr_list *mrs)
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
	static const struct table table = { RDMA_NLDEV_CMD_STAT_GET,
					    RDMA_NLDEV_ATTR_RES_MR,
					    RDMA_NLDEV_ATTR_RES_MRN,
					    UINT32_MAX,
					    .resource = RDMA_NLDEV_ATTR_RES_MR,
					    .add = add_mr };
	struct lookup lookup = { mrns, mrs };
	id_list each = { 0 };
	int ret;

	if (mrns->count && ranges_size(mrns) <= ASK_EACH_MAX)
		ranges_expand(mrns, &each);
	ret = each.count ? table_ask(&host->nl, &table, link, 0, &each, &lookup)
			 : table_dump(&host->nl, &table, link, 0, &lookup);
	vec_free(&each);
	mrs_sort_unique(mrs);
	if (!ret)
		return 0;
	ret = link_error(host, link, ret, "read the MR statistics of", err);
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
	const mr_list *mrs;
	struct creator *creators;
};

static int add_creator(void *context, struct span entry, uint32_t *id)
{
	const struct creator_lookup *lookup = context;
	struct creator creator;
	const int ret = decode_creator(entry, RDMA_NLDEV_ATTR_RES_MRN, id, &creator);
	const struct mr *mr = ret ? NULL : vec_find(lookup->mrs, id, id_compare);

	if (mr)
		lookup->creators[mr - lookup->mrs->at] = creator;
	return ret;
}

int mr_creators_read(struct host *host, const struct link *link, const mr_list *mrs,
		     struct creator **creators, struct stat_error *err)
{
	static const struct table table = { RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR,
					    RDMA_NLDEV_ATTR_RES_MRN, .add = add_creator };
	struct creator_lookup lookup = { mrs, xcalloc(mrs->count, sizeof(**creators)) };
	int ret = mrs->count > ASK_EACH_MAX ? table_dump(&host->nl, &table, link, 0, &lookup) : 0;
	id_list missing = { 0 };

	*creators = lookup.creators;
	for (size_t i = 0; i < mrs->count; i++)
		if (!lookup.creators[i].tid && !lookup.creators[i].module[0])
			vec_push(&missing, mrs->at[i].mrn);
	if (!ret)
		ret = table_ask(&host->nl, &table, link, 0, &missing, &lookup);
	vec_free(&missing);
	return ret ? link_error(host, link, ret, "list the MRs of", err) : 0;
}
