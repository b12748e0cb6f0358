// SPDX-License-Identifier: GPL-2.0-or-later
/* Which hosts and links are compared with each other, and what is usual among them. */
#include <sys/param.h>

#include "fleet/correlation.h"

/* A link is idle below this part of the traffic of its rail's busiest. */
#define IDLE_SHARE 0.02
#define FEW_MAX 3
#define DIGITS "0123456789"

int compare_without_digits(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, DIGITS);
		b += strspn(b, DIGITS);
		if (*a != *b || !*a)
			return COMPARE((unsigned char)*a, (unsigned char)*b);
	}
}

/* Hosts of one make may number their devices differently, as with one more card in some. */
static int make_compare(const struct history *a, const struct history *b)
{
	int order = compare_without_digits(a->link.name, b->link.name);

	if (!order)
		order = COMPARE(a->link.port, b->link.port);
	return order ? order : value_compare(a->facts[FACT_LINK_LAYER], b->facts[FACT_LINK_LAYER]);
}

bool is_alike(const struct compared_link *a, const struct compared_link *b)
{
	return !make_compare(a->history, b->history);
}

int rail_compare(const struct compared_link *a, const struct compared_link *b)
{
	const int order = strverscmp(a->history->link.name, b->history->link.name);

	return order ? order : make_compare(a->history, b->history);
}

static int kind_compare(const struct compared_host *a, const struct compared_host *b)
{
	int order = COMPARE(a->rail_count, b->rail_count);

	for (size_t i = 0; !order && i < a->rail_count; i++)
		order = make_compare(a->links.at[i].history, b->links.at[i].history);
	return order ? order : strcmp(a->board, b->board);
}

static int kind_order(const void *a, const void *b)
{
	const struct compared_host *left = *(struct compared_host *const *)a;
	const struct compared_host *right = *(struct compared_host *const *)b;
	const int order = kind_compare(left, right);

	return order ? order : COMPARE(left, right);
}

static int rate_order(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* Of the links that were read and have at least that much traffic. */
static struct spread spread_of(const struct rail *rail, enum counter_signal signal, double traffic)
{
	struct spread spread = { 0 };
	VEC(double) rates = { 0 };

	vec_for_each(each, &rail->links) {
		const struct compared_link *link = *each;

		if ((history_is_active(link->history) || !link->history->has_state) &&
		    (!link->is_unread || link->loudest[signal]) && link->traffic >= traffic)
			vec_push(&rates, rate_of(link, signal));
	}
	vec_sort(&rates, rate_order);
	if (rates.count >= KIND_MIN) {
		const size_t last = rates.count - 1;
		const size_t few = MIN(FEW_MAX, MAX(1, rates.count / 8));

		spread = (struct spread){ rates.count,	      rates.at[0],
					  rates.at[last / 4], rates.at[last / 2],
					  rates.at[last - 1], rates.at[last - few] };
	}
	vec_free(&rates);
	return spread;
}

/* Idle links have no errors either, so they would make every busy one look noisy. */
static void find_spreads(struct rail *rail)
{
	double busiest = 0;

	vec_for_each(link, &rail->links) {
		const bool is_active = history_is_active((*link)->history);

		busiest = MAX(busiest, (*link)->traffic);
		rail->active += is_active;
		rail->active_in_pods += is_active && is_in_pod(*link);
	}
	for (enum counter_signal signal = 0; signal < MEANS_COUNT; signal++) {
		if (!signal_rules[signal].events)
			continue;
		rail->spread[signal] = spread_of(rail, signal, busiest * IDLE_SHARE);
		/* Load does not excuse damage. */
		if (!rail->spread[signal].count && signal_rules[signal].steady)
			rail->spread[signal] = spread_of(rail, signal, 0);
	}
}

static void find_rails(struct correlation *corr, const struct kind *kind)
{
	for (size_t i = 0; i < kind->hosts[0]->rail_count; i++) {
		struct rail *rail = xcalloc(1, sizeof(*rail));

		rail->kind = kind;
		for (size_t host = 0; host < kind->count; host++) {
			vec_push(&rail->links, &kind->hosts[host]->links.at[i]);
			kind->hosts[host]->links.at[i].rail = rail;
		}
		find_spreads(rail);
		vec_push(&corr->rails, rail);
	}
}

void find_kinds(struct correlation *corr)
{
	vec_for_each(host, &corr->hosts)
		if (host->rail_count)
			vec_push(&corr->by_kind, host);
	vec_sort(&corr->by_kind, kind_order);
	vec_for_each(host, &corr->by_kind) {
		if (host == corr->by_kind.at || kind_compare(host[-1], *host))
			vec_push(&corr->kinds, (struct kind){ host, 0 });
		vec_last(&corr->kinds)->count++;
	}
	vec_for_each(kind, &corr->kinds)
		find_rails(corr, kind);
}
