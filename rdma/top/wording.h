/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row's facts in words, for cells, titles and the filter. */
#ifndef TOP_WORDING_H
#define TOP_WORDING_H

#include "entry.h"

/*
 * "?" if it is unknown, "-" if there is none, and with "+" if it may be more. A real has three
 * digits and a prefix, and so has a number of more than six, unless it is to be `exact`.
 */
struct phrase say_value(struct value value, bool exact);
/* The counter that grew, or else the name of the rule. */
const char *trouble_name(const struct trouble *trouble);
/* "NAMESPACE/NAME", or the name alone. */
struct phrase say_pod_of(const char *space, const char *name);
struct phrase say_owners(const owner_list *owners);

struct phrase say_link(const struct entry *entry);
struct phrase say_command(const struct entry *entry);
struct phrase say_pod(const struct entry *entry);
/* Its name, or what it stands for: "(none)", "(shared)" or "(unknown)". */
struct phrase say_group(const struct entry *entry);
struct phrase say_cntn(const struct entry *entry);
struct phrase say_lqpn(const struct entry *entry);
struct phrase say_status(const struct entry *entry);
/* Which link, process, group or QP counter it is. */
struct phrase say_identity(const struct entry *entry);

#endif
