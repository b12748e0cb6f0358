/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What moved in one row of a sample: a link, a QP counter or a process. */
#ifndef MOVES_H
#define MOVES_H

#include "cli/cli.h"
#include "model/throughput.h"
#include "sample/sampler.h"

struct moves {
	const struct meter *meters[3];
	size_t count;
	struct tally throughput[ROLE_END]; /* by role; not `sampled` if it is not to be shown */
};

/* `globs` may be NULL. */
struct moves moves_of_link(const struct sampled_link *link, const glob_list *globs);
struct moves moves_of_meter(const struct meter *meter, const glob_list *globs);
/* Whether a counter is only a part of a throughput total that is shown. */
bool moves_hide(const struct moves *moves, const struct counter_info *info);
bool moves_any(const struct moves *moves, struct key_cache *keys);

/* A cache for moves_json(). */
struct key_cache moves_keys(const glob_list *globs);
/* The members "delta" and "rate", and where there are any, "gauge" and "saturated". Compact. */
void moves_json(struct json *json, struct key_cache *keys, const struct moves *moves, bool nonzero);

/* A sampler for the request's links, counters and budget. */
struct sampler sampler_for(struct cli *cli, const struct request *request, unsigned int parts);
/* The command that would count a process's uncounted QPs, or why none would. */
struct phrase counting_advice(const struct sampled_link *link,
			      const struct sampled_process *process);
/* The catalogue's meaning, cause and next step, as indented paragraphs. */
void out_explanation(struct out *out, size_t indent, const char *meaning, const char *cause,
		     const char *next);

#endif
