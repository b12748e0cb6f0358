/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a read may be made: within a budget of firmware commands, and less often while it fails. */
#ifndef BUDGET_H
#define BUDGET_H

#include "model/reading.h"

/* Each part has a bucket, and the standard counters that make up throughput have another. */
#define BUCKET_THROUGHPUT PART_COUNT
#define BUCKET_COUNT (PART_COUNT + 1)

/* One link's. A read is paid for afterwards, and the next one waits until it has been. */
struct budget {
	uint64_t rate; /* commands a second */
	int64_t paid_ns;
	double balance[BUCKET_COUNT]; /* in commands; negative while in debt */
};

/*
 * Shares out what the time since the last call has earned. The favoured bucket gets what it needs,
 * up to nine tenths, and the others get equal shares, so a cheap read never waits for a dear one.
 */
void budget_earn(struct budget *budget, size_t favoured, int64_t now_ns);

static inline bool budget_allows(const struct budget *budget, size_t bucket)
{
	return budget->balance[bucket] >= 0;
}

static inline void budget_spend(struct budget *budget, size_t bucket, uint64_t commands)
{
	budget->balance[bucket] -= (double)commands;
}

/* Some NICs log each failed read. All zeros is a read that works. */
struct retry {
	int64_t since_ns, due_ns;
};

/* The next try waits half as long as the failure has lasted, and a minute at most. */
void retry_later(struct retry *retry, int64_t now_ns);

#endif
