// SPDX-License-Identifier: GPL-2.0-or-later
/* The series of QP counters, processes and peers, which the cap applies to. */
#include "metrics/page.h"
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

/* Adds the row, whose labels began at `used`, if its counters and `others` series more fit. */
static void add_subject(struct page *page, enum subject_kind kind, const struct row *row,
			size_t used, size_t others)
{
	const enum metric_scope scope = kind == OF_COUNTER ? METRICS_OF_QP
					: kind == OF_PEER  ? METRICS_OF_PEER
							   : METRICS_OF_PROCESS;
	const size_t values = row->set_count && kind != OF_PEER_LIST
				      ? metrics_table_count(scope, row->sets[0])
				      : 0;
	const struct label_span labels = labels_since(&page->labels, used);

	/* Only a process is worth its series without any count. */
	if ((!values && scope != METRICS_OF_PROCESS) || !admit(page, values + others)) {
		page->labels.used = used;
		return;
	}
	vec_push(&page->subjects[kind], (struct subject){ row, row->link, labels });
	if (values)
		metrics_table_add(&page->metrics->table, scope, row->sets[0], NULL, labels);
}

static void add_counter(struct page *page, const struct row *row)
{
	const struct qp_counter *counter = row->counter;
	const size_t used = label_link(&page->labels, &row->link->link);

	metrics_label_number(&page->labels, "cntn", counter->id);
	label_generation(&page->labels, row);
	if (counter->has_type)
		metrics_label(&page->labels, "qp_type", qp_type_name(counter->type));
	/* Grouped by type alone, its owners come and go while it stays one series. */
	if (!counter->automatic || counter->creator.tid) {
		label_owner(&page->labels, row->owner);
		label_workload(&page->labels, row->workload);
	}
	add_subject(page, OF_COUNTER, row, used, 1);
}

static size_t label_process(struct out *labels, const struct row *row)
{
	const size_t used = label_link(labels, &row->link->link);

	label_owner(labels, row->owner);
	if (row->owner->kind == OWNER_SHARED)
		metrics_label_number(labels, "cntn", row->shared_cntn);
	label_generation(labels, row);
	label_workload(labels, row->workload);
	return used;
}

static void add_process(struct page *page, const struct row *row)
{
	add_subject(page, OF_PROCESS, row, label_process(&page->labels, row),
		    1 + row->link->knows_uncounted);
}

/* A process whose counter "qp follow" still keeps may have its last values yet to be scraped. */
static void add_current_process(struct page *page, const struct row *row)
{
	if (!row->ended_ns || row->cntns->count)
		add_process(page, row);
}

static void add_past_process(struct page *page, const struct row *row)
{
	if (row->ended_ns && !row->cntns->count)
		add_process(page, row);
}

static void add_peer_list(struct page *page, const struct row *row)
{
	if (row->peers->count)
		add_subject(page, OF_PEER_LIST, row, label_process(&page->labels, row),
			    row->peers->count);
}

static void add_peer(struct page *page, const struct row *row)
{
	size_t used;

	if (row->group->kind != GROUP_NAMED)
		return;
	used = label_link(&page->labels, &row->link->link);
	metrics_label(&page->labels, "peer", row->group->name);
	add_subject(page, OF_PEER, row, used, 1 + row->link->knows_uncounted);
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
static const struct family families[] = {
	{ "rdma_qp_bound_qps", METRICS_QP, print_counted,
	  "The QPs that this counter covers.", .of = OF_COUNTER },
	{ "rdma_process_counted_qps", METRICS_PROCESS, print_counted,
	  "The process's QPs that its sums cover.", .of = OF_PROCESS },
	{ "rdma_process_uncounted_qps", METRICS_PROCESS, print_uncounted,
	  "The process's QPs that no counter covers.", .of = OF_PROCESS },
	{ "rdma_process_peer_info", METRICS_PEER, print_peers,
	  "The process has a QP to this peer, or had one when it ended.", .of = OF_PEER_LIST },
	{ "rdma_peer_counted_qps", METRICS_PEER, print_counted,
	  "The QPs to this peer that its sums cover.", .of = OF_PEER },
	{ "rdma_peer_uncounted_qps", METRICS_PEER, print_left_out,
	  "The QPs to this peer that its sums lack: they have no counter, or share one with others.",
	  .of = OF_PEER },
	{ 0 },
};
/* clang-format on */

/* The cap takes from the end of this order. */
static const struct {
	enum metrics_group group;
	enum grouping by;
	void (*add)(struct page *page, const struct row *row);
} capped[] = {
	{ METRICS_PROCESS, BY_PROCESS, add_current_process },
	{ METRICS_QP, BY_COUNTER, add_counter },
	{ METRICS_PROCESS, BY_PROCESS, add_past_process },
	{ METRICS_PEER, BY_PROCESS, add_peer_list },
	{ METRICS_PEER, BY_PEER, add_peer },
};

void metrics_print_owners(struct page *page)
{
	for (size_t i = 0; i < ARRAY_SIZE(capped); i++) {
		row_list *rows = &page->rows[capped[i].by];

		if (!(page->metrics->groups & capped[i].group))
			continue;
		/* The page points into a list, so each is made only once. */
		if (!rows->count)
			rows_group(page->sample, capped[i].by, rows);
		vec_for_each(row, rows)
			if (row->link->presence == LINK_PRESENT)
				capped[i].add(page, row);
	}
	print_families(page, families);
}
