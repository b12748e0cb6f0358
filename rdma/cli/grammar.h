/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one description of the commands, which feeds parsing, dispatch, help and completion. */
#ifndef GRAMMAR_H
#define GRAMMAR_H

#include "cli/request.h"

struct cli;

/* What a line's first word names. */
enum scope {
	SCOPE_OBJECT,	 /* an object of rdma's */
	SCOPE_STATISTIC, /* a command of "rdma statistic" */
};

/* What the shell should offer for a keyword's value. */
enum offer {
	OFFER_NOTHING,
	OFFER_CHOICES, /* those in `choices` */
	OFFER_LINKS,
	OFFER_DEVICES,
	OFFER_OPTIONAL_COUNTERS,
	OFFER_COUNTERS,
	OFFER_NAMESPACES,
	OFFER_FILES,
	/* What the QPs and counters of the selected links have now. */
	OFFER_CNTNS,
	OFFER_LQPNS,
	OFFER_PIDS,
	OFFER_COMMS,
	OFFER_CGROUPS,
	OFFER_JOBS,
	OFFER_PODS,
	OFFER_USERS,
};

enum keyword_type {
	READS_OTHER, /* with `parse`, if there is one */
	READS_FLAG,
	READS_TEXT,
	READS_GLOBS,
	READS_RANGES,
	READS_NUMBER,
	READS_SECONDS,
};

struct keyword {
	const char *name;
	const char *value; /* its placeholder in help; NULL if it takes none */
	const char *summary;
	int (*parse)(struct request *request, const char *value, struct stat_error *err);
	enum offer offer;
	const char *choices; /* separated by spaces */
	enum keyword_type type;
	size_t offset;	   /* in the request, of what it sets */
	uint32_t min, max; /* for READS_SECONDS, `min` is in milliseconds */
	bool is_single;	   /* its text must be no list */
};

enum command_flag {
	COMMAND_CHANGES = 1 << 0, /* takes one device only, never a list or a glob */
	COMMAND_BARE_LINK =
		1 << 1, /* a last "link" with no name means every link, as in iproute2 */
	COMMAND_OWN_OUTPUT = 1 << 2, /* is not wrapped in one JSON array */
	COMMAND_NAMES = 1 << 3,	     /* takes plain arguments */
	COMMAND_ARGV = 1 << 4,	     /* takes a program after "--" */
	COMMAND_MATCHES = 1 << 5,    /* takes the words of a flow rule */
	COMMAND_ALIAS = 1 << 6,	     /* repeats another row, so help leaves it out */
	COMMAND_CSV = 1 << 7,	     /* takes -csv */
	COMMAND_OWNERS = 1 << 8,     /* names the processes that own QPs */
	COMMAND_RECORDED = 1 << 9,   /* is always about a recording */
	COMMAND_RESOLVES = 1 << 10,  /* takes -resolve */
};

struct command {
	const char *name;
	const char *usage; /* the whole line after "statistic" */
	const char *summary;
	const uint8_t *keywords;	/* enum keyword_id, up to KW_END */
	const struct command *children; /* up to one with no name */
	unsigned int flags;
	/* Refuses missing and contradictory keywords. */
	int (*check)(const struct request *request, struct stat_error *err);
	/* Returns the exit status. */
	int (*run)(struct cli *cli, const struct request *request);
	const char *companion; /* the program that always runs it, or NULL */
	const char *manual;    /* the page that describes it, if that is not the main one */
	/* Reports a bad command line and returns the exit status, where that is not the usual 1. */
	int (*refuse)(struct cli *cli, const struct stat_error *err);
};

extern const struct keyword keywords[KEYWORD_COUNT];

/* Puts the keyword's value, which is NULL if it takes none, into the request. */
int keyword_read(const struct keyword *keyword, const char *value, struct request *request,
		 struct stat_error *err);
/* Whether any command has this keyword, spelt out. */
bool is_keyword(const char *word);
/* Whether the word abbreviates "statistic". A lone "s" is iproute2's "system". */
bool names_statistic(const char *word);
/* The first child that `word` abbreviates, or NULL. */
const struct command *command_child(const struct command *command, const char *word);
/* The first keyword that `word` abbreviates, preferring one not yet given; else KW_END. */
enum keyword_id command_keyword(const struct command *command, const char *word, uint64_t given);

#endif
