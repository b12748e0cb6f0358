/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one thread's reads of this machine share. All zeros is a host that has not been asked yet.
 */
#ifndef HOST_H
#define HOST_H

#include "kernel/decode.h"
#include "kernel/procs.h"
#include "kernel/survey.h"

struct host {
	struct nl nl;
	struct last_reply last_reply;
	struct procs procs;
	struct netns_survey survey;
};

static inline void host_close(struct host *host)
{
	nl_close(&host->nl);
	last_reply_free(&host->last_reply);
	procs_forget(&host->procs);
	survey_free(&host->survey);
}

#endif
