// SPDX-License-Identifier: GPL-2.0-or-later
#include "joblog/forms.h"

#include <assert.h>
#include <regex.h>

#define GROUPS_MAX 7

/* An extended regular expression, and the clue that each of its groups gives. */
struct pattern {
	const char *text;
	uint8_t groups[GROUPS_MAX];
	regex_t compiled; /* at its first use */
	bool is_compiled;
};

#define NCCL "NCCL"
#define UCX "UCX"
#define FABRIC "libfabric"

#define NUMBER "(0x[0-9a-f]+|[0-9]+)"
#define ADDRESS "([0-9a-fA-F.:]+)"
#define DEVICE "([A-Za-z][A-Za-z0-9_.-]*)"
#define LINK DEVICE ":([0-9]+)"
/* A letter tells it from the hour of a time. */
#define HOST "([0-9._-]*[A-Za-z][A-Za-z0-9._-]*)"
#define WORDS "([A-Za-z][A-Za-z_ /-]*)"
#define UCX_TEXT "((Transport|Receive-no-ready|Local|Remote|Invalid|Memory|Bad|Generic)[A-Za-z ]*)"
#define DATE_TIME "[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(\\.[0-9]+)?"
/* A value that runs into other text has been cut short, or has been added to. */
#define END "([]),\"'\\ ]|$)"

/*
 * Where two forms match at one place, the earlier row counts. A completion without a status is a
 * failure that cannot be read.
 */
/* clang-format off */
static struct form {
	const char *library;
	enum message_kind kind;
	const char *marker; /* text that every match holds */
	struct pattern pattern;
} forms[] = {
	/* At the end of a line, 1 and 2 may be what is left of a longer number. */
	{ NCCL, MESSAGE_COMPLETION, "Got completion ",
	  { "Got completion (from peer ([^ ]+ )?)?with (error |status=)"
	    "(([12])[, ]|([A-Z_]+\\([0-9]+\\)|[3-9]|[0-9]{2})" END ")", { [4] = CLUE_STATUS, CLUE_STATUS } } },
	{ NCCL, MESSAGE_COMPLETION, "Got completion ", { "Got completion (from peer|with)" } },
	{ NCCL, MESSAGE_BEFORE, "Got CQE with error (", { "Got CQE with error \\(" } },
	{ NCCL, MESSAGE_CONNECT, "Call to ibv_",
	  { "Call to ibv_modify_qp failed( with (error |[0-9]+ )?" WORDS ")?", { [2] = CLUE_WORDS } } },
	{ NCCL, MESSAGE_MEMORY, "Call to ibv_",
	  { "Call to ibv_(reg_mr|reg_mr_iova2|reg_dmabuf_mr|create_qp|create_cq) failed( with (error )?" WORDS ")?",
	    { [3] = CLUE_WORDS } } },
	{ NCCL, MESSAGE_EVENT, " event",
	  { "NET/IB[A-Z/]* ?: (" LINK " )?Got (async|async error|non-fatal async) event ?: " WORDS,
	    { [1] = CLUE_DEVICE, CLUE_PORT, [4] = CLUE_WORDS } } },
	{ NCCL, MESSAGE_EVENT, "async fatal event",
	  { "NET/IB[A-Z/]* ?: " LINK " async fatal event[^:]*: " WORDS,
	    { CLUE_DEVICE, CLUE_PORT, CLUE_WORDS } } },
	{ NCCL, MESSAGE_SOCKETS, "Using network Socket", { "NCCL INFO Using network Socket" } },
	{ UCX, MESSAGE_COMPLETION, "/IB", { UCX_TEXT " on " LINK "/IB", { CLUE_STATUS, [2] = CLUE_DEVICE, CLUE_PORT } } },
	{ UCX, MESSAGE_COMPLETION, "/RoCE",
	  { UCX_TEXT " on " LINK "/(RoCE)", { CLUE_STATUS, [2] = CLUE_DEVICE, CLUE_PORT, CLUE_ROCE } } },
	{ UCX, MESSAGE_COMPLETION, "Error on ",
	  { "Error on " LINK " QP 0x[0-9a-f]+ wqe\\[[0-9]+\\]: " WORDS, { CLUE_DEVICE, CLUE_PORT, CLUE_STATUS } } },
	{ UCX, MESSAGE_MEMORY, "ERROR ibv_reg_", { "ERROR ibv_reg_[a-z_]+\\([^)]*\\) failed: " WORDS, { CLUE_WORDS } } },
	{ UCX, MESSAGE_COMPLETION, "end completion with error: ",
	  { "[Ss]end completion with error: " WORDS, { CLUE_STATUS } } },
	{ UCX, MESSAGE_AFTER, " wqe[", { "QP 0x[0-9a-f]+ wqe\\[" } },
	{ UCX, MESSAGE_AFTER, "[rqpn ", { "\\[rqpn " } },
	{ FABRIC, MESSAGE_PROVIDER, "fi_cq_readerr: err: ",
	  { "fi_cq_readerr: err: [^(]*\\(([0-9]+)\\), prov_err: (.*) \\(([0-9]+)\\)",
	    { CLUE_ERRNO, CLUE_WORDS, CLUE_VENDOR_ERR } } },
	{ FABRIC, MESSAGE_PROVIDER, "completed with error. RC: ",
	  { "completed with error\\. RC: ([0-9]+)\\. (Flags: [0-9]+\\. )?Error: ([0-9]+) \\(([^.]*)",
	    { CLUE_ERRNO, [2] = CLUE_VENDOR_ERR, CLUE_WORDS } } },
	{ FABRIC, MESSAGE_COMPLETION, "completed with error. RC: ", { "completed with error\\. RC: " } },
};

/* What comes before a message: the library's prefix, after any of the launcher's or the logger's. */
static struct pattern prefixes[] = {
	{ "(^|[]>:\") ])" HOST ":([0-9]+):([0-9]+) \\[-?[0-9]+\\] ",
	  { [1] = CLUE_HOST, CLUE_PID, CLUE_TID } },
	{ "\\[" HOST ":([0-9]+) ?:[0-9a-z]+(:[0-9]+)?\\] [a-z0-9_]+\\.(c|inl):", { CLUE_HOST, CLUE_PID } },
	{ "libfabric:([0-9]+):(([0-9]{10}):)?", { CLUE_PID, [2] = CLUE_EPOCH } },
	{ "libfabric:[^ ]*:(efa):", { CLUE_EFA } },
	{ "\\[([0-9]{10}\\.[0-9]{6})\\]", { CLUE_EPOCH } },
	{ "(" DATE_TIME "(Z| ?[+-][0-9]{2}:?[0-9]{2}))", { CLUE_ZONED_TIME } },
	{ "(" DATE_TIME ")", { CLUE_LOCAL_TIME } },
	{ "([A-Z][a-z]{2} [0-9]{1,2} [0-9]{2}:[0-9]{2}:[0-9]{2} [0-9]{4})", { CLUE_CTIME } },
};

/* What a message may go on to say. Versions differ in which of these they have. */
static struct detail {
	const char *library;
	struct pattern pattern;
} details[] = {
	{ NCCL, { "from peer ([A-Za-z0-9.:_-]+)([<%&\\]| with)", { CLUE_PEER_HOST } } },
	{ NCCL, { "vendor[ _]err[ =]" NUMBER, { CLUE_VENDOR_ERR } } },
	{ NCCL, { "local(Gid| GID) " ADDRESS END, { [1] = CLUE_GID } } },
	{ NCCL, { "remote(Gids| GID|Gid) ?" ADDRESS END, { [1] = CLUE_PEER_GID } } },
	{ NCCL, { "(localGid)", { CLUE_ROCE } } },
	{ NCCL, { ", (retrying) [0-9]+/", { CLUE_RETRYING } } },
	{ NCCL, { "hca " DEVICE END, { CLUE_DEVICE } } },
	{ NCCL, { "on dev " LINK, { CLUE_DEVICE, CLUE_PORT } } },
	{ NCCL, { "qp_num=" NUMBER, { CLUE_LQPN } } },
	{ UCX, { "(vend|vendor_err) " NUMBER, { [1] = CLUE_VENDOR_ERR } } },
	{ UCX, { "(QP|\\[qpn) " NUMBER, { [1] = CLUE_LQPN } } },
	{ UCX, { "rqpn " NUMBER, { CLUE_RQPN } } },
	{ UCX, { "(dlid=|rlid )" NUMBER END, { [1] = CLUE_PEER_LID } } },
	{ UCX, { "dgid[= ]" ADDRESS END, { CLUE_PEER_GID } } },
	{ FABRIC, { "(EFA addr|Unresponsive receiver|Unreachable remote|Flushed during)", { CLUE_EFA } } },
	{ FABRIC, { "My EFA addr: fi_addr_efa://\\[" ADDRESS "\\]", { CLUE_GID } } },
	{ FABRIC, { "Peer EFA addr: fi_addr_efa://\\[" ADDRESS "\\]", { CLUE_PEER_GID } } },
	{ FABRIC, { "Peer host id: (i-[0-9a-f]+)" END, { CLUE_PEER_HOST } } },
};
/* clang-format on */

/* Where a pattern matched. The first range is the whole match. */
struct match {
	regmatch_t at[1 + GROUPS_MAX];
};

static bool find(struct pattern *pattern, const char *text, int flags, struct match *match)
{
	if (!pattern->is_compiled)
		pattern->is_compiled = !regcomp(&pattern->compiled, pattern->text, REG_EXTENDED);
	assert(pattern->is_compiled);
	return !regexec(&pattern->compiled, text, ARRAY_SIZE(match->at), match->at, flags);
}

/* Only the library's own words may be cut short: a part of a name or a number would be another. */
static void copy_clues(const struct pattern *pattern, const char *text, const struct match *match,
		       struct message *message)
{
	for (size_t i = 0; i < GROUPS_MAX; i++) {
		const regmatch_t *group = &match->at[1 + i];
		const enum clue clue = pattern->groups[i];
		size_t length = (size_t)(group->rm_eo - group->rm_so);

		if (clue == CLUE_WORDS && length >= CLUE_SIZE)
			length = CLUE_SIZE - 1;
		if (!clue || !length || length >= CLUE_SIZE)
			continue;
		memcpy(message->clues[clue], text + group->rm_so, length);
		message->clues[clue][length] = '\0';
	}
}

/* The form that matches first in the text. A MESSAGE_AFTER counts only if no other form does. */
static struct form *first_form(const char *text, struct match *first)
{
	struct form *found = NULL;
	struct match match;

	for (int pass = 0; pass < 2 && !found; pass++) {
		for (struct form *form = forms; form < forms + ARRAY_SIZE(forms); form++) {
			if ((form->kind == MESSAGE_AFTER) != pass || !strstr(text, form->marker) ||
			    !find(&form->pattern, text, 0, &match) ||
			    (found && match.at[0].rm_so >= first->at[0].rm_so))
				continue;
			found = form;
			*first = match;
		}
	}
	return found;
}

/* Of several matches the last one counts, because it is the nearest to the message. */
static void read_prefix(const char *prefix, struct message *message)
{
	struct match match;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		for (const char *rest = prefix;
		     find(&prefixes[i], rest, rest == prefix ? 0 : REG_NOTBOL, &match);
		     rest += match.at[0].rm_eo - 1)
			copy_clues(&prefixes[i], rest, &match, message);
}

static void read_details(const char *body, struct message *message)
{
	struct match match;

	for (struct detail *detail = details; detail < details + ARRAY_SIZE(details); detail++)
		if (strcmp(detail->library, message->library) == 0 &&
		    find(&detail->pattern, body, 0, &match))
			copy_clues(&detail->pattern, body, &match, message);
}

/* Lets `read` see the text only up to `end`. */
static void read_until(void (*read)(const char *, struct message *), const char *text, char *end,
		       struct message *message)
{
	const char kept = *end;

	*end = '\0';
	read(text, message);
	*end = kept;
}

bool message_may_start(const char *text, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (memmem(text, length, forms[i].marker, strlen(forms[i].marker)))
			return true;
	return false;
}

char *message_read(char *text, struct message *message)
{
	struct match match, next_match;
	const struct form *form = first_form(text, &match), *next;
	char *body, *rest, *end;

	if (!form)
		return NULL;
	*message = (struct message){ form->library, form->kind };
	copy_clues(&form->pattern, text, &match, message);
	body = text + match.at[0].rm_so;
	rest = text + match.at[0].rm_eo;
	next = first_form(rest, &next_match);
	end = next && next->kind != MESSAGE_AFTER ? rest + next_match.at[0].rm_so
						  : rest + strlen(rest);
	read_until(read_prefix, text, body, message);
	read_until(read_details, body, end, message);
	return *end ? rest : end;
}
