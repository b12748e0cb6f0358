// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/budget.h"

/* What a bucket may save up, in seconds of the whole budget, so that two close ticks both read. */
#define SAVINGS 0.0625
#define FAVOURED_SHARE 0.9
#define RETRY_MAX_NS (60 * NS_PER_S)

/* Raises a balance by at most `offer`, and not past `ceiling`. Returns by how much. */
static double top_up(double *balance, double offer, double ceiling)
{
	const double need = ceiling - *balance;

	if (need <= 0)
		return 0;
	*balance = need <= offer ? ceiling : *balance + offer;
	return need <= offer ? need : offer;
}

/* Each round gives equal shares, and what one bucket does not need goes round again. */
static double share_out(struct budget *budget, double commands, double ceiling, size_t except)
{
	for (size_t last = 0;;) {
		size_t needy = 0;
		double share;

		for (size_t i = 0; i < BUCKET_COUNT; i++)
			needy += i != except && budget->balance[i] < ceiling;
		if (!needy || needy == last)
			return needy ? 0 : commands;
		share = commands / (double)needy;
		for (size_t i = 0; i < BUCKET_COUNT; i++)
			if (i != except)
				commands -= top_up(&budget->balance[i], share, ceiling);
		last = needy;
	}
}

void budget_earn(struct budget *budget, size_t favoured, int64_t now_ns)
{
	const double ceiling = (double)budget->rate * SAVINGS;
	double commands = (double)budget->rate * ns_to_seconds(now_ns - budget->paid_ns);

	for (size_t i = 0; !budget->paid_ns && i < BUCKET_COUNT; i++)
		budget->balance[i] = ceiling;
	budget->paid_ns = now_ns;
	commands -= top_up(&budget->balance[favoured], commands * FAVOURED_SHARE, ceiling);
	commands = share_out(budget, commands, ceiling, favoured);
	top_up(&budget->balance[favoured], commands, ceiling);
}

void retry_later(struct retry *retry, int64_t now_ns)
{
	int64_t wait_ns;

	if (!retry->since_ns)
		retry->since_ns = now_ns;
	wait_ns = (now_ns - retry->since_ns) / 2;
	retry->due_ns = now_ns + (wait_ns < RETRY_MAX_NS ? wait_ns : RETRY_MAX_NS);
}
