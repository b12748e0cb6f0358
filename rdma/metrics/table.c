// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/table.h"

struct metric_row {
	const struct counter_stats *stats;
	struct label_span labels;
};

/* The rows that share one list of names. */
struct metric_set {
	enum metric_scope scope;
	const struct schema *schema, *beside;
	struct metric_name *names;
	VEC(struct metric_row) rows;
};

struct metric_column {
	const struct metric_set *set;
	size_t index;
	const char *text; /* the name's, or its alias */
	const struct metric_name *name;
	const struct counter_info *info;
};

/* The sums of a process or peer outlive its counters. Other values need a good last read. */
static bool is_known(enum metric_scope scope, const struct counter_info *info,
		     const struct counter_stats *stats)
{
	const bool is_sum = scope == METRICS_OF_PROCESS || scope == METRICS_OF_PEER;
	const bool of_qps = is_sum || scope == METRICS_OF_QP;

	return stats->sampled && !(of_qps && (info->flags & COUNTER_PORT_ONLY)) &&
	       (is_sum ? stats->has_total : stats->has_value);
}

size_t metrics_table_count(enum metric_scope scope, const struct counter_set *counters)
{
	size_t count = 0;

	for (size_t i = 0; i < set_size(counters); i++)
		count += is_known(scope, counters->info[i], &counters->at[i]);
	return count;
}

static int column_compare(const void *a, const void *b)
{
	const struct metric_column *left = a, *right = b;
	int order = strcmp(left->text, right->text);

	if (!order)
		order = COMPARE(left->info->family, right->info->family);
	return order ? order : strcmp(left->name->labels, right->name->labels);
}

static struct metric_set *set_for(struct metrics_table *table, enum metric_scope scope,
				  const struct schema *schema, const struct schema *beside)
{
	struct metric_set *set;

	vec_for_each(each, &table->sets)
		if ((*each)->schema == schema && (*each)->scope == scope &&
		    (*each)->beside == beside)
			return *each;
	set = xcalloc(1, sizeof(*set));
	*set = (struct metric_set){ scope, schema, beside, metric_names(scope, schema, beside) };
	vec_push(&table->sets, set);
	for (size_t i = 0; i < schema->count; i++) {
		const struct metric_name *name = &set->names[i];
		const char *texts[] = { name->text, table->with_aliases ? name->alias : NULL };

		for (size_t j = 0; j < ARRAY_SIZE(texts) && texts[j]; j++)
			vec_push(&table->columns, (struct metric_column){ set, i, texts[j], name,
									  schema_info(schema)[i] });
	}
	vec_sort(&table->columns, column_compare);
	return set;
}

void metrics_table_add(struct metrics_table *table, enum metric_scope scope,
		       const struct counter_set *counters, const struct schema *beside,
		       struct label_span labels)
{
	struct metric_set *set;

	if (!set_size(counters))
		return;
	set = set_for(table, scope, counters->schema, beside);
	vec_push(&set->rows, (struct metric_row){ counters->at, labels });
}

static bool same_meaning(const struct counter_info *a, const struct counter_info *b)
{
	return a->meaning == b->meaning ||
	       (a->meaning && b->meaning && strcmp(a->meaning, b->meaning) == 0);
}

/* Whether the column is in use, and the first such one with its meaning. */
static bool adds_meaning(const struct metric_column *family, size_t i)
{
	for (size_t earlier = 0; earlier < i; earlier++)
		if (family[earlier].set->rows.count &&
		    same_meaning(family[earlier].info, family[i].info))
			return false;
	return family[i].set->rows.count;
}

static void print_meaning(const struct metric_column *column, bool tagged, struct out *out)
{
	if (tagged) {
		out_string(out, column->name->variant ? column->name->variant
						      : counter_family_name(column->info->family));
		out_string(out, ": ");
	}
	if (column->info->meaning) {
		out_string(out, column->info->meaning);
		return;
	}
	out_string(out, "What the driver calls \"");
	metrics_escape(out, column->set->schema->name[column->index].text, false);
	out_string(out, "\", taken for a counter.");
}

static const char *remark_on(const struct metric_column *column)
{
	if (column->set->scope == METRICS_OF_QP)
		return " For one QP counter; part of the link's total.";
	if (column->set->scope == METRICS_OF_PROCESS)
		return " For one process; part of the link's total.";
	if (column->set->scope == METRICS_OF_PEER)
		return " For one peer; part of the link's total.";
	return column->info->unit == UNIT_MICROSECONDS ? " In microseconds." : "";
}

/* One name has one help text, so where drivers or directions differ, it gives each meaning. */
static void print_help(const struct metric_column *family, size_t size, struct out *out)
{
	size_t meanings = 0, printed = 0;

	for (size_t i = 0; i < size; i++)
		meanings += adds_meaning(family, i);
	metrics_help_open(out, family->text);
	for (size_t i = 0; i < size; i++) {
		if (!adds_meaning(family, i))
			continue;
		if (printed++)
			out_char(out, ' ');
		print_meaning(&family[i], meanings > 1, out);
	}
	out_string(out, remark_on(family));
	metrics_help_close(out, family->text);
}

/* A family is the `size` columns that have one name. */
static void print_family(const struct metric_column *family, size_t size, const struct out *labels,
			 struct out *out)
{
	const size_t length = strlen(family->text);
	bool has_help = false;

	for (const struct metric_column *column = family; column < family + size; column++) {
		const size_t own_labels = strlen(column->name->labels);

		vec_for_each(row, &column->set->rows) {
			const struct counter_stats *stats = &row->stats[column->index];

			if (!is_known(column->set->scope, column->info, stats))
				continue;
			if (!has_help)
				print_help(family, size, out);
			has_help = true;
			out_bytes(out, family->text, length);
			out_char(out, '{');
			out_bytes(out, labels->at + row->labels.first, row->labels.length);
			if (own_labels)
				out_bytes(out, column->name->labels, own_labels);
			metrics_value(out, column->info->kind == KIND_GAUGE ? stats->value
									    : stats->total);
		}
	}
}

void metrics_table_print(struct metrics_table *table, const struct out *labels, struct out *out)
{
	const struct metric_column *first = table->columns.at;

	vec_for_each(column, &table->columns) {
		if (column < vec_last(&table->columns) && strcmp(column->text, column[1].text) == 0)
			continue;
		print_family(first, (size_t)(column + 1 - first), labels, out);
		first = column + 1;
	}
	vec_for_each(set, &table->sets)
		(*set)->rows.count = 0;
}

void metrics_table_free(struct metrics_table *table)
{
	vec_for_each(set, &table->sets) {
		metric_names_free((*set)->names, (*set)->schema->count);
		vec_free(&(*set)->rows);
		free(*set);
	}
	vec_free(&table->sets);
	vec_free(&table->columns);
}
