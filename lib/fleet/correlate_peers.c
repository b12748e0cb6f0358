// SPDX-License-Identifier: GPL-2.0-or-later
/* Rules on who the timeouts are about. That host may show nothing itself. */
#include <sys/param.h>

#include "fleet/correlation.h"

#define TIMEOUTS SIGNAL_BIT(SIGNAL_TIMEOUTS)
/* With more hosts that may equally be the cause, to name them all would name none. */
#define TIED_MAX 3
#define QUIET_AMONG_MIN 4
/* Two hosts with fewer timeouts a second may share a peer by chance. */
#define PAIR_TIMEOUTS_MIN 0.5
/* Links with this many times fewer timeouts than the loudest are left out together. */
#define LOUDNESS_RANGE 1000

static const char why_unanswered[] =
	"The host, its NIC or the job's process there has stopped answering, or its path drops "
	"everything.";

/* The hosts in scope that have timeouts which no suspect explains yet. */
static size_t count_timing_out(const struct correlation *corr)
{
	return count_victims(corr, &(struct fleet_suspect){ 0 }, TIMEOUTS, RELATED_ANYHOW);
}

static struct fleet_suspect as_silent(const struct compared_host *host)
{
	return (struct fleet_suspect){ .host = host->host, .time_ns = host->stopped_ns };
}

static bool is_missed(const struct correlation *corr, const struct compared_host *host)
{
	const struct fleet_suspect would_be = as_silent(host);
	const size_t missing_it =
		host->has_stopped && !host->host->bad_output
			? count_victims(corr, &would_be, TIMEOUTS, RELATED_AS_PEER)
			: 0;

	return missing_it >= (corr->hosts.count > 2 ? 2 : 1);
}

static int stop_order(const void *a, const void *b)
{
	const struct compared_host *left = *(struct compared_host *const *)a;
	const struct compared_host *right = *(struct compared_host *const *)b;

	return left->stopped_ns != right->stopped_ns ? COMPARE(left->stopped_ns, right->stopped_ns)
						     : COMPARE(left, right);
}

/*
 * A few timeouts are found in any large fleet, and so are hosts that are off. Where neither a time
 * nor an address ties the two together, the timeouts must be beyond doubt.
 */
static bool timeouts_are_marked(const struct correlation *corr)
{
	const struct compared_host *first = NULL;

	vec_for_each(each, &corr->symptomatic) {
		const struct compared_link *link = *each;

		if (!(link->symptoms & TIMEOUTS) ||
		    (!link->has_unknown_peer &&
		     link->link->level[SIGNAL_TIMEOUTS].value < TIMEOUTS_BEYOND_DOUBT))
			continue;
		if (corr->hosts.count <= 2 || (first && first != link->host))
			return true;
		first = link->host;
	}
	return false;
}

/* Of the hosts that stopped within the range, or of those that never spoke. */
static void accuse_silent(struct correlation *corr, bool dated)
{
	VEC(struct compared_host *) missed = { 0 };
	const size_t first = corr->verdict.suspects.count;

	vec_for_each(host, &corr->hosts)
		if ((host->stopped_ns != 0) == dated && is_missed(corr, host))
			vec_push(&missed, host);
	vec_sort(&missed, stop_order);
	if (!dated && missed.count > TIED_MAX) {
		add_note(corr, "leave the hosts that are known to be off out of the input",
			 "went-silent was not judged: any of %zu silent hosts may be the cause",
			 missed.count);
		missed.count = 0;
	}
	vec_for_each(host, &missed) {
		const struct fleet_suspect would_be = as_silent(*host);
		const size_t count = count_victims(corr, &would_be, TIMEOUTS, RELATED_AS_PEER);
		struct fleet_suspect *suspect = accuse(
			corr, *host, NULL, HEALTH_CRITICAL, "it %s, while %zu host%s timed out%s%s",
			dated			    ? "went silent"
			: (*host)->host->covered_ns ? "has no RDMA link"
						    : "gave no samples",
			count, plural(count), (*host)->host->failure ? ": " : "",
			(*host)->host->failure ? (*host)->host->failure : "");

		if (!suspect)
			continue;
		suspect->time_ns = (*host)->stopped_ns;
		suspect->strength = (double)count;
		suspect->cause = "The host crashed, hung, or lost power or its devices, and its "
				 "peers wait for it.";
		suspect->next = "Look at its console and its kernel log.";
	}
	for (size_t i = first; i < corr->verdict.suspects.count; i++)
		explain(corr, corr->verdict.suspects.at[i], TIMEOUTS, OUTAGE_SYMPTOMS,
			RELATED_AS_PEER);
	vec_free(&missed);
}

void judge_silent_hosts(struct correlation *corr)
{
	if (!corr->fleet->is_partial)
		accuse_silent(corr, true);
}

void judge_absent_hosts(struct correlation *corr)
{
	if (!corr->fleet->is_partial && timeouts_are_marked(corr))
		accuse_silent(corr, false);
}

/* What the timeouts that are not yet explained say of one address. */
struct votes {
	uint32_t links, hosts;
	double loudest;
	const struct compared_host *last;
};

static double timeouts_of(const struct compared_link *link)
{
	return link->symptoms & TIMEOUTS && link->link->peers.count
		       ? link->link->level[SIGNAL_TIMEOUTS].value
		       : 0;
}

/* Of the links that time out at the rate `least` or more. Returns how many hosts voted. */
static size_t count_votes(const struct correlation *corr, double least, struct votes *votes)
{
	const struct fleet_host *last = NULL;
	size_t voters = 0;

	memset(votes, 0, corr->fleet->addresses.count * sizeof(*votes));
	vec_for_each(each, &corr->symptomatic) {
		const struct compared_link *link = *each;

		if (timeouts_of(link) < least)
			continue;
		voters += link->host->host != last;
		last = link->host->host;
		vec_for_each(peer, &link->link->peers) {
			struct votes *vote = &votes[peer->address];

			if (!may_time_out_on(link, peer) ||
			    corr->fleet->addresses.at[peer->address].host == last)
				continue;
			vote->links++;
			vote->hosts += vote->last != link->host;
			vote->last = link->host;
			vote->loudest = MAX(vote->loudest, timeouts_of(link));
		}
	}
	return voters;
}

/* A server that all use is shared by any two hosts, so most of those that use it must time out. */
static bool is_shared(const struct correlation *corr, const struct fleet_address *address,
		      const struct votes *vote, size_t voters)
{
	const bool is_of_most = corr->job || 5 * (size_t)vote->links >= 3 * (size_t)address->users;

	return !address->is_ambiguous && is_of_most && vote->hosts >= 2 &&
	       (vote->hosts == 2 ? voters <= 3 && vote->loudest >= PAIR_TIMEOUTS_MIN
				 : 3 * (size_t)vote->hosts >= voters);
}

static bool times_out_itself(const struct correlation *corr, const struct fleet_address *address)
{
	const struct compared_link *link = address->host ? compared_link(corr, address) : NULL;

	return link && link->times_out;
}

/*
 * The addresses with most votes. Where all talk to all, every victim has nearly as many as the
 * cause, so one that does not time out itself goes first. The caller frees the list.
 */
static id_list find_most_shared(const struct correlation *corr, const struct votes *votes,
				size_t voters)
{
	id_list best = { 0 };
	size_t best_score = 0;

	for (uint32_t i = 0; i < corr->fleet->addresses.count; i++) {
		const struct fleet_address *address = &corr->fleet->addresses.at[i];
		size_t score;

		if (!is_shared(corr, address, &votes[i], voters))
			continue;
		score = 2 * (size_t)votes[i].hosts + !times_out_itself(corr, address);
		if (score > best_score)
			best.count = 0;
		if (score >= best_score) {
			best_score = score;
			vec_push(&best, i);
		}
	}
	return best;
}

/* Whether they are of one host. Those that no host owns are taken for one host's, one a rail. */
static bool have_one_owner(const struct correlation *corr, const id_list *addresses)
{
	const struct fleet_host *owner = corr->fleet->addresses.at[addresses->at[0]].host;

	vec_for_each(address, addresses)
		if (corr->fleet->addresses.at[*address].host != owner)
			return false;
	return true;
}

static void accuse_peer(struct correlation *corr, const id_list *addresses, size_t votes,
			size_t voters)
{
	const struct fleet_address *address = &corr->fleet->addresses.at[addresses->at[0]];
	struct compared_host *host = address->host ? compared_host(corr, address->host) : NULL;
	struct fleet_suspect *suspect =
		accuse(corr, host, host ? compared_link(corr, address) : NULL, HEALTH_CRITICAL,
		       "it is a peer of %zu of the %zu hosts that time out%s", votes, voters,
		       host ? "" : "; no host that answered has this address");

	if (host)
		suspect = host->suspect;
	if (!suspect)
		return;
	suspect->more_links = host ? addresses->count - 1 : 0;
	suspect->strength = (double)votes;
	suspect->cause = why_unanswered;
	suspect->next = host ? "Run \"rdmastat check\" there, and look at the job's process."
			     : "Find the host that has this address, and look at its console.";
	for (size_t i = addresses->count; i--;) {
		suspect->peer = corr->fleet->address_names.names.at[addresses->at[i]];
		explain(corr, suspect, TIMEOUTS, OUTAGE_SYMPTOMS, RELATED_AS_PEER);
	}
}

/* Returns whether the links that time out at that rate share one host. */
static bool find_shared_peer(struct correlation *corr, double least, struct votes *votes)
{
	const size_t voters = count_votes(corr, least, votes);
	id_list best = find_most_shared(corr, votes, voters);
	const bool is_clear = best.count && have_one_owner(corr, &best);

	if (is_clear)
		accuse_peer(corr, &best, votes[best.at[0]].hosts, voters);
	vec_free(&best);
	return is_clear;
}

/* The few timeouts that a large fleet has everywhere would outvote a small job's many. */
void judge_shared_peers(struct correlation *corr)
{
	struct votes *votes = xcalloc(corr->fleet->addresses.count + 1, sizeof(*votes));
	double least = signals[SIGNAL_TIMEOUTS].least, loudest = 0;

	vec_for_each(link, &corr->symptomatic)
		loudest = MAX(loudest, timeouts_of(*link));
	for (size_t found = 0; found < TIED_MAX && least <= loudest;) {
		if (find_shared_peer(corr, least, votes))
			found++;
		else
			least = MAX(2 * least, loudest / LOUDNESS_RANGE);
	}
	free(votes);
}

/* The hosts of one job. */
struct job_hosts {
	size_t count, timing_out;
	struct compared_host *quiet; /* the last that has no timeouts */
};

static void count_job_hosts(struct correlation *corr, struct job_hosts *crews)
{
	vec_for_each(host, &corr->hosts) {
		bool times_out = false, is_unexplained = false;

		vec_for_each(link, &host->links) {
			times_out |= link->times_out;
			is_unexplained |= link->symptoms & TIMEOUTS;
		}
		vec_for_each(job, &host->jobs) {
			crews[*job].count++;
			crews[*job].timing_out += is_unexplained;
			if (!times_out)
				crews[*job].quiet = host;
		}
	}
}

/* In a hang the victims time out, and the cause is the one that has nothing to say. */
void judge_quiet_hosts(struct correlation *corr)
{
	const word_list *jobs = &corr->fleet->job_names.names;
	struct job_hosts *crews = xcalloc(jobs->count + 1, sizeof(*crews));

	count_job_hosts(corr, crews);
	for (size_t i = 0; i < jobs->count && count_timing_out(corr); i++) {
		const struct job_hosts *crew = &crews[i];
		struct fleet_suspect *suspect;

		if (!crew->quiet || crew->count < QUIET_AMONG_MIN ||
		    crew->timing_out + 1 != crew->count)
			continue;
		suspect = accuse(corr, crew->quiet, NULL, HEALTH_WARNING,
				 "it is the only one of its job's %zu hosts that does not time out",
				 crew->count);
		if (!suspect)
			continue;
		suspect->job = jobs->at[i];
		suspect->cause = why_unanswered;
		suspect->next = "Look at the job's process there, and run \"rdmastat check\".";
		explain(corr, suspect, TIMEOUTS, OUTAGE_SYMPTOMS, RELATED_AS_PEER);
	}
	free(crews);
}
