// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/owners.h"

#include "output/label_fields.h"

static void label_generation(struct out *labels, const struct row *row)
{
	if (row->generation)
		metrics_label_number(labels, "generation", row->generation);
}

static void label_owner(struct out *labels, const struct owner *owner)
{
	if (owner->kind == OWNER_PROCESS)
		metrics_label_number(labels, "pid", owner->pid);
	else
		metrics_label(labels, "owner", owner_kind_name(owner->kind));
	metrics_label(labels, "comm", owner->name);
}

static void label_workload(struct out *labels, const struct workload *workload)
{
	for (const struct field *field = known_workload_fields; workload && field->key; field++)
		metrics_label_value(labels, field->label ? field->label : field->key,
				    field_value(field, workload));
}

/* After the first row that does not fit, none does, so that what stays is easy to foresee. */
static bool admit(struct page *page, size_t series)
{
	if (page->dropped || series > page->room) {
		page->dropped += series;
		return false;
	}
	page->room -= series;
	return true;
}

static size_t count_values(enum metric_scope scope, const struct row *row)
{
	return row->set_count ? metrics_table_count(scope, row->sets[0]) : 0;
}

void metrics_add_counter(struct page *page, const struct row *row)
{
	const struct qp_counter *counter = row->counter;
	const size_t values = count_values(METRICS_OF_QP, row);
	struct label_span labels;
	size_t used;

	if (!values || !admit(page, values + 1))
		return;
	used = label_link(&page->labels, &row->link->link);
	metrics_label_number(&page->labels, "cntn", counter->id);
	label_generation(&page->labels, row);
	if (counter->has_type)
		metrics_label(&page->labels, "qp_type", qp_type_name(counter->type));
	/* Grouped by type alone, its owners come and go while it stays one series. */
	if (!counter->automatic || counter->creator.tid) {
		label_owner(&page->labels, row->owner);
		label_workload(&page->labels, row->workload);
	}
	labels = labels_since(&page->labels, used);
	vec_push(&page->counters, (struct subject){ row, row->link, labels });
	metrics_table_add(&page->metrics->table, METRICS_OF_QP, row->sets[0], NULL, labels);
}

static struct subject process_subject(struct page *page, const struct row *row)
{
	const size_t used = label_link(&page->labels, &row->link->link);

	label_owner(&page->labels, row->owner);
	if (row->owner->kind == OWNER_SHARED)
		metrics_label_number(&page->labels, "cntn", row->shared_cntn);
	label_generation(&page->labels, row);
	label_workload(&page->labels, row->workload);
	return (struct subject){ row, row->link, labels_since(&page->labels, used) };
}

void metrics_add_process(struct page *page, const struct row *row)
{
	const size_t values = count_values(METRICS_OF_PROCESS, row);

	if (!admit(page, values + 1 + row->link->knows_uncounted))
		return;
	vec_push(&page->processes, process_subject(page, row));
	if (values)
		metrics_table_add(&page->metrics->table, METRICS_OF_PROCESS, row->sets[0], NULL,
				  vec_last(&page->processes)->labels);
}

void metrics_add_peer_list(struct page *page, const struct row *row)
{
	if (row->peers->count && admit(page, row->peers->count))
		vec_push(&page->peer_lists, process_subject(page, row));
}

void metrics_add_peer(struct page *page, const struct row *row)
{
	const size_t values = count_values(METRICS_OF_PEER, row);
	size_t used;

	if (row->group->kind != GROUP_NAMED || !values ||
	    !admit(page, values + 1 + row->link->knows_uncounted))
		return;
	used = label_link(&page->labels, &row->link->link);
	metrics_label(&page->labels, "peer", row->group->name);
	vec_push(&page->peers,
		 (struct subject){ row, row->link, labels_since(&page->labels, used) });
	metrics_table_add(&page->metrics->table, METRICS_OF_PEER, row->sets[0], NULL,
			  vec_last(&page->peers)->labels);
}

static void print_peers(struct page *page, const struct subject *subject)
{
	vec_for_each(peer, subject->row->peers)
		print_labelled(page, subject, "peer", peer->text, true);
}

static void print_counted(struct page *page, const struct subject *subject)
{
	print_number(page, subject, subject->row->qps);
}

static void print_uncounted(struct page *page, const struct subject *subject)
{
	if (subject->link->knows_uncounted)
		print_number(page, subject, subject->row->uncounted);
}

static void print_left_out(struct page *page, const struct subject *subject)
{
	if (subject->link->knows_uncounted)
		print_number(page, subject, subject->row->uncounted + subject->row->shared_qps);
}

/* clang-format off */
static const struct family counter_families[] = {
	{ "rdma_qp_bound_qps", METRICS_QP, print_counted, "The QPs that this counter covers." },
	{ 0 },
};

static const struct family process_families[] = {
	{ "rdma_process_counted_qps", METRICS_PROCESS, print_counted,
	  "The process's QPs that its sums cover." },
	{ "rdma_process_uncounted_qps", METRICS_PROCESS, print_uncounted,
	  "The process's QPs that no counter covers." },
	{ 0 },
};

static const struct family peer_list_families[] = {
	{ "rdma_process_peer_info", METRICS_PEER, print_peers,
	  "The process has a QP to this peer, or had one when it ended." },
	{ 0 },
};

static const struct family peer_families[] = {
	{ "rdma_peer_counted_qps", METRICS_PEER, print_counted,
	  "The QPs to this peer that its sums cover." },
	{ "rdma_peer_uncounted_qps", METRICS_PEER, print_left_out,
	  "The QPs to this peer that its sums lack: they have no counter, or share one with others." },
	{ 0 },
};
/* clang-format on */

void metrics_print_owners(struct page *page)
{
	print_families(page, counter_families, &page->counters);
	print_families(page, process_families, &page->processes);
	print_families(page, peer_list_families, &page->peer_lists);
	print_families(page, peer_families, &page->peers);
}
