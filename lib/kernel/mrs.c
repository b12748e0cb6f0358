// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/mrs.h"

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

static int take_mr(void *context, struct span entry, uint32_t *id)
{
	struct lookup *lookup = context;
	struct mr mr;
	const int ret = decode_mr(entry, &lookup->host->last_reply, &mr);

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
		error = take_mr(lookup, span_of_message(reply), &id);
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
	struct table_dump table = { RDMA_NLDEV_ATTR_RES_MR, take_mr, &lookup, UINT32_MAX, { 0 } };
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
