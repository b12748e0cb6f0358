/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words of a flow rule's match, which the command line and rule files share. */
#ifndef FLOW_WORDS_H
#define FLOW_WORDS_H

#include "base/util.h"

struct flow_word {
	const char *name;
	const char *value; /* its placeholder in help; NULL if it takes none */
	const char *summary;
};

enum flow_word_id {
	FLOW_SRC_MAC,
	FLOW_DST_MAC,
	FLOW_VLAN_ID,
	FLOW_ETHERTYPE,
	FLOW_SRC_IP,
	FLOW_DST_IP,
	FLOW_TOS,
	FLOW_DSCP,
	FLOW_TCP,
	FLOW_UDP,
	FLOW_SPORT,
	FLOW_DPORT,
	FLOW_VNI,
	FLOW_WORD_COUNT,
};

/* This word and all after it match only IP packets. */
#define FLOW_FIRST_IP_WORD FLOW_SRC_IP

extern const struct flow_word flow_words[FLOW_WORD_COUNT];

/* By its whole name, in any case; NULL if there is none. */
const struct flow_word *flow_word_find(const char *name);

#endif
