// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/report.h"

static const struct {
	const struct format *format;
	void (*print)(struct printer *printer, const struct report *report,
		      const account_list *accounts);
} formats[] = {
	{ &format_text, report_text },
	{ &format_json, report_json },
	{ &format_csv, report_csv },
};

static int account_compare(const void *a, const void *b)
{
	const struct account *left = *(const struct account *const *)a;
	const struct account *right = *(const struct account *const *)b;
	int order = strverscmp(left->host, right->host);

	order = order ? order : strverscmp(left->link.name, right->link.name);
	order = order ? order : COMPARE(left->link.port, right->link.port);
	order = order ? order : COMPARE(left->from_ns, right->from_ns);
	order = order ? order : group_compare(&left->group, &right->group);
	return order ? order : owner_compare(&left->owner, &right->owner);
}

void report_print(struct printer *printer, const struct report *report)
{
	account_list accounts = { 0 };

	vec_for_each(account, &report->summary->accounts)
		vec_push(&accounts, *account);
	vec_sort(&accounts, account_compare);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].format == printer->format)
			formats[i].print(printer, report, &accounts);
	vec_free(&accounts);
}
