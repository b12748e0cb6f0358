// SPDX-License-Identifier: GPL-2.0-or-later
/* The report of "check", for people and for monitoring systems. */
#include <inttypes.h>

#include "output/advice.h"
#include "output/check_report.h"

/* The headline becomes a drain reason, and a node can have hundreds of counted processes. */
#define SHARES_NAMED 8

static const struct {
	const char *brief, *whole;
} suspects[] = {
	[SUSPECT_HOST] = { "this host", "This host: its applications, adapter, PCIe or memory." },
	[SUSPECT_LINK] = { "the cable or a port", "The cable, or the port at either end of it." },
	[SUSPECT_PEER] = { "elsewhere",
			   "Elsewhere: this host is probably a victim of a peer or the network." },
};

static void put_time(struct out *out, const struct finding *finding)
{
	const struct amount from = date_and_time(finding->from_ns, 0);
	const struct amount to = date_and_time(finding->to_ns, 0);

	if (strcmp(from.text, to.text) == 0)
		out_format(out, " at %s", from.text);
	else
		out_format(out, " from %s to %s", from.text, without_same_date(&to, &from));
}

static void put_growth(struct printer *printer, const struct growth *growth)
{
	const struct surge *worst = &growth->worst;
	struct out *out = printer->out;
	const bool by_group = has_group_shares(worst);
	size_t count = 0;

	out_text(out, growth->name);
	out_format(out, " +%" PRIu64 " (%s)", worst->delta,
		   rate_phrase(growth->info, worst->rate).text);
	if (worst->flushes)
		out_format(out, " with %" PRIu64 " harmless flushes", worst->flushes);
	if (!growth->info->name && counter_is_judged(growth->name, growth->info))
		out_string(out, " (a guess from its name)");
	vec_for_each(share, &worst->shares) {
		if (share_is_of_group(share) != by_group || ++count > SHARES_NAMED)
			continue;
		out_string(out, count > 1 ? ", " : " in ");
		print_share_owners(printer, share);
		out_format(out, "(+%" PRIu64 ")", share_of(share, worst));
	}
	if (count > SHARES_NAMED)
		out_format(out, " and %zu more", count - SHARES_NAMED);
}

static void put_headline(struct printer *printer, const struct health_check *check,
			 const struct finding *finding)
{
	const struct growth *growth = finding->growth;
	struct out *out = printer->out;

	if (finding->link) {
		out_text(out, link_phrase(&finding->link->link).text);
		out_string(out, ": ");
	}
	if (growth)
		put_growth(printer, growth);
	else
		out_text(out, finding->problem.what);
	if (check->look.has_past && finding->from_ns)
		put_time(out, finding);
	if (growth && growth->surges > 1)
		out_format(out, ", the worst of %" PRIu64 " bursts (+%" PRIu64 " in all)",
			   growth->surges, growth->total);
}

static void put_all_clear(struct out *out, const struct health_check *check)
{
	const struct look *look = &check->look;
	const struct qp_filter *filter = check->sample ? check->sample->filter : NULL;
	size_t links = 0, down = 0;

	vec_for_each(link, &look->links) {
		const struct sampled_link *now =
			!filter || look_concerns(check->sample, *link) ? (*link)->now : NULL;

		links += now != NULL;
		down += now && now->has_state && now->state.state != PORT_STATE_ACTIVE;
	}
	out_string(out, filter ? "no fault of " : "no fault");
	if (filter)
		out_text(out, qp_filter_phrase(filter).text);
	out_format(out, " on %zu link%s in ", links, plural(links));
	out_decimal(out, ns_to_seconds(look->watched_ns), 1);
	out_string(out, " s");
	if (look->has_past)
		put_time(out, &(struct finding){ .from_ns = look->from_ns, .to_ns = look->to_ns });
	if (down)
		out_format(out, " (%zu down)", down);
}

/* Monitoring systems show the first line alone, so the gravest finding is on it. */
static void put_summary(struct printer *printer, const struct health_check *check, size_t faults)
{
	if (faults)
		put_headline(printer, check, &check->findings.at[0]);
	if (faults > 1)
		out_format(printer->out, "; and %zu more", faults - 1);
	if (!faults && check->look.is_partial)
		out_string(printer->out, "; " OTHER_NAMESPACES_UNSEEN);
}

static void put_one_line(struct printer *printer, const struct health_check *check, size_t faults)
{
	vec_for_each(finding, &check->findings) {
		if (finding != check->findings.at || !faults)
			out_format(printer->out, "; %s ",
				   finding->health ? health_name(finding->health) : "NOTE");
		put_headline(printer, check, finding);
		if (finding->growth && finding->suspect)
			out_format(printer->out, " [suspect: %s]",
				   suspects[finding->suspect].brief);
	}
}

static void put_details(struct printer *printer, const struct health_check *check, size_t faults)
{
	struct out *out = printer->out;

	vec_for_each(finding, &check->findings) {
		const struct phrase whose = attribution_advice(&check->look, finding);

		if (faults > 1 || !finding->health) {
			out_format(out, "%s ",
				   finding->health ? health_name(finding->health) : "NOTE");
			put_headline(printer, check, finding);
			out_char(out, '\n');
		}
		out_explanation(out, 4, finding->meaning, finding->cause, finding_advice(finding));
		if (finding->growth)
			out_paragraph(out, 4, "Where:", suspects[finding->suspect].whole);
		if (whose.text[0]) {
			out_format(out, "    Whose: %s\n           ",
				   !finding->could_be_attributed
					   ? "For the QP and its peer, run this while it grows:"
				   : check->look.leeway_ns
					   ? "To know next time, keep the QPs counted:"
					   : "To find out, run this while it grows:");
			out_text(out, whose.text);
			out_char(out, '\n');
		}
	}
}

void text_check_report(struct printer *printer, const struct check_result *result)
{
	const struct health_check *check = result->check;
	const bool is_one_line = printer->layout == LAYOUT_ONELINE;
	struct out text = { .fd = OUT_MEMORY };
	struct printer draft = printer_make(printer->format, &text, LAYOUT_LINE, NULL);
	size_t faults = 0;

	vec_for_each(finding, &check->findings)
		faults += finding->health != HEALTH_OK;
	out_format(&text, "RDMA %s - ", health_name(result->verdict));
	if (!faults)
		put_all_clear(&text, check);
	(is_one_line ? put_one_line : put_summary)(&draft, check, faults);
	out_move_without_bars(printer->out, &text);
	if (result->with_perfdata)
		out_perfdata(printer->out, check);
	out_char(printer->out, '\n');
	if (!is_one_line)
		put_details(&draft, check, faults);
	out_move_without_bars(printer->out, &text);
	printer_free(&draft);
	out_free(&text);
}
