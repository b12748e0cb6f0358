/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row's facts in words, for cells, titles and the filter. */
#ifndef TOP_WORDING_H
#define TOP_WORDING_H

#include "entry.h"

struct phrase say(const char *format, ...) PRINTF_LIKE(1, 2);
/* "0.5s", "12s", "3m" */
struct phrase say_duration(int64_t ns);
/* Three digits and a prefix, or with `whole` up to six exact ones; "?" if unknown, "-" if none. */
struct phrase say_figure(const struct figure *figure, bool whole);
/* "NAMESPACE/NAME", or the name alone. */
struct phrase say_pod_of(const char *space, const char *name);
struct phrase say_owners(const owner_list *owners);

struct phrase say_link(const struct entry *entry);
struct phrase say_netns(const struct entry *entry);
struct phrase say_netdev(const struct entry *entry);
struct phrase say_pid(const struct entry *entry);
struct phrase say_command(const struct entry *entry);
struct phrase say_job(const struct entry *entry);
struct phrase say_pod(const struct entry *entry);
/* Its name, or what it stands for: "(none)", "(shared)" or "(unknown)". */
struct phrase say_group(const struct entry *entry);
struct phrase say_cntn(const struct entry *entry);
struct phrase say_lqpn(const struct entry *entry);
struct phrase say_qp_type(const struct entry *entry);
struct phrase say_status(const struct entry *entry);
/* Which link, process, group or QP counter it is. */
struct phrase say_identity(const struct entry *entry);

/* For the rows of a detail view. */
struct phrase say_name(const struct entry *entry);
struct phrase say_source(const struct entry *entry);
struct phrase say_class(const struct entry *entry);
struct phrase say_total(const struct entry *entry);
struct phrase say_growth(const struct entry *entry);

#endif
