// SPDX-License-Identifier: GPL-2.0-or-later
#include "joblog/steps.h"

#include <stdio.h>
#include <time.h>

#include "base/times.h"

/* Retries can take minutes to run out, so the cause comes well before the message. */
#define LEAD_SECONDS 600

/* " from TIME to +15m", or empty. A time without a zone stays so, for its own host to read. */
static struct phrase range_of(const struct failure *failure)
{
	const time_t from = failure->time.ns / NS_PER_S - LEAD_SECONDS;
	struct phrase range = { "" };
	struct tm fields = { 0 };

	if (!value_is_known(failure->time))
		return range;
	if (failure->has_zone || zone_if_ambiguous(from * NS_PER_S).text[0])
		strftime(range.text, sizeof(range.text), " from %FT%TZ to +15m",
			 gmtime_r(&from, &fields));
	else
		strftime(range.text, sizeof(range.text), " from %FT%T to +15m",
			 localtime_r(&from, &fields));
	return range;
}

static struct phrase link_of(const struct failure *failure)
{
	struct phrase link = { "" };

	if (value_is_set(failure->port))
		phrase_add(&link, " link %s/%u", failure->device,
			   (unsigned int)failure->port.number);
	return link;
}

static void add_step(step_list *steps, const char *host, const char *why, const char *command,
		     const char *subject, const char *range)
{
	vec_push(steps, (struct step){ host, why });
	snprintf(vec_last(steps)->command, sizeof(steps->at->command), "rdmastat %s%s%s", command,
		 subject, range);
}

/* Only a rail's own address can be looked up. NCCL's socket is often on another network. */
static void add_peer(step_list *steps, const char *rail, const char *host, const char *range)
{
	if (host && host[0])
		add_step(steps, host, "what happened at the other end", "report", "", range);
	if (rail && rail[0])
		add_step(steps, NULL, "which host and link the peer is, and what happened there",
			 "fleet prometheus \"$PROMETHEUS_URL\" peer ", rail, range);
}

step_list joblog_steps(const struct joblog *log)
{
	const struct failure *first = &log->first;
	const struct common_peer common = joblog_common_peer(log);
	const struct phrase range = range_of(first);
	const struct failure *outage = joblog_other_outage(log);
	step_list steps = { 0 };

	if (outage)
		add_step(&steps, outage->host, "why its link went down", "report",
			 link_of(outage).text, range_of(outage).text);
	/* With no "link", since a wrong setting shows only beside the host's other links. */
	add_step(&steps, first->host, "what happened then, if the recorder ran", "report", "",
		 range.text);
	add_step(&steps, first->host, "what is wrong now", "check", "", "");
	add_peer(&steps, first->peer.text, first->peer_host, range.text);
	if (strcmp(common.rail ? common.rail : "", first->peer.text) != 0)
		add_peer(&steps, common.rail, NULL, range.text);
	if (strcmp(common.host ? common.host : "", first->peer_host) != 0)
		add_peer(&steps, NULL, common.host, range.text);
	return steps;
}
