// SPDX-License-Identifier: GPL-2.0-or-later
/* Who the timeouts are about. That host may show nothing itself. */
#include <sys/param.h>

#include "fleet/passes.h"

/* With more hosts that may equally be the cause, to name them all would name none. */
#define TIED_MAX 3
#define QUIET_AMONG_MIN 4
/* Hosts with fewer timeouts a second may share a peer by chance. */
#define LOUD_TIMEOUTS 0.5
/* As many as a rank has neighbours in a ring or a tree. */
#define FEW_USERS 3
/* Links with this many times fewer timeouts than the loudest are left out together. */
#define LOUDNESS_RANGE 1000

static const char why_unanswered[] =
	"The host, its NIC or the job's process there has stopped answering, or its path drops "
	"everything.";

static size_t count_missing_it(const struct correlation *corr, const struct compared_host *host)
{
	const struct fleet_suspect would_be = { .host = host->host, .time_ns = host->stopped_ns };

	return count_victims(corr, &would_be, TIMEOUT_SYMPTOM, RELATED_AS_PEER);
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

		/* Loss is reported by peers that answer, so it is no dead host's doing. */
		if (!(link->symptoms & TIMEOUT_SYMPTOM) ||
		    rate_of(link, MEANS_LOSS_OUT) > FAR_MORE * rate_of(link, MEANS_TIMEOUT) ||
		    (!link->has_unknown_peer && !times_out_beyond_doubt(link)))
			continue;
		if (corr->hosts.count <= 2 || (first && first != link->host))
			return true;
		first = link->host;
	}
	return false;
}

static void accuse_silent_host(struct correlation *corr, struct compared_host *host)
{
	const char *failure = host->host->failure;
	const size_t count = count_missing_it(corr, host);

	accuse(corr, host,
	       &(struct fault){ .level = HEALTH_CRITICAL,
				.problem = sentence_of("it %s, while %zu host%s timed out%s%s",
						       host->stopped_ns		? "went silent"
						       : host->host->covered_ns ? "has no RDMA link"
										: "gave no samples",
						       count, plural(count), failure ? ": " : "",
						       failure ? failure : ""),
				.cause = "The host crashed, hung, or lost power or its devices, "
					 "and its peers wait for it.",
				.next = "Look at its console and its kernel log.",
				.time_ns = host->stopped_ns,
				.strength = (double)count });
}

/* Of the hosts that stopped within the range, or of those that never spoke. */
static void accuse_silent(struct correlation *corr, bool dated)
{
	VEC(struct compared_host *) missed = { 0 };
	const size_t first = corr->verdict.suspects.count;

	vec_for_each(host, &corr->hosts)
		if (host->has_stopped && (host->stopped_ns != 0) == dated &&
		    !host->host->bad_output && !host->host->clock_went_back &&
		    count_missing_it(corr, host) >= (corr->hosts.count > 2 ? 2 : 1))
			vec_push(&missed, host);
	vec_sort(&missed, stop_order);
	if (!dated && missed.count > TIED_MAX) {
		add_note(corr, "leave the hosts that are known to be off out of the input",
			 "went-silent was not judged: any of %zu silent hosts may be the cause",
			 missed.count);
		missed.count = 0;
	}
	vec_for_each(host, &missed)
		accuse_silent_host(corr, *host);
	for (size_t i = first; i < corr->verdict.suspects.count; i++)
		explain(corr, corr->verdict.suspects.at[i], TIMEOUT_SYMPTOM, OUTAGE_SYMPTOMS,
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
	uint32_t died; /* the links on which a connection did */
	double loudest;
	const struct compared_link *first, *last;
};

/* One count of the votes of the links that time out at the rate `least` or more. */
struct ballot {
	double least;
	struct votes *votes; /* for each address */
	size_t voters;	     /* hosts */
	size_t ties;	     /* that have been met */
	size_t timing_out;   /* the hosts that have had any timeout at all */
};

static double timeouts_of(const struct compared_link *link)
{
	return link->symptoms & TIMEOUT_SYMPTOM && link->peers.count ? rate_of(link, MEANS_TIMEOUT)
								     : 0;
}

static void count_votes(const struct correlation *corr, struct ballot *ballot)
{
	const struct compared_host *last = NULL;

	memset(ballot->votes, 0, corr->addresses.count * sizeof(*ballot->votes));
	ballot->voters = 0;
	vec_for_each(each, &corr->symptomatic) {
		const struct compared_link *link = *each;

		if (timeouts_of(link) < ballot->least)
			continue;
		ballot->voters += link->host != last;
		last = link->host;
		vec_for_each(peer, &link->peers) {
			const struct compared_link *owner = corr->addresses.at[*peer].link;
			struct votes *vote = &ballot->votes[*peer];

			if (owner && owner->host == last)
				continue;
			vote->links++;
			vote->hosts += !vote->last || vote->last->host != last;
			vote->died += has_lost_a_connection(link);
			vote->first = vote->first ? vote->first : link;
			vote->last = link;
			vote->loudest = MAX(vote->loudest, timeouts_of(link));
		}
	}
}

/*
 * The neighbours of a dead rank time out only a few times each. That is no chance if their
 * connections then died, or if they began together and no other host has any timeout.
 */
static bool is_no_chance(const struct ballot *ballot, const struct votes *vote)
{
	return vote->died >= 2 ||
	       (ballot->timing_out == vote->hosts &&
		llabs(vote->first->onset_ns - vote->last->onset_ns) <= LEVEL_WINDOW_NS);
}

/* One witness is enough if its connection died, this was the peer, and few others use that. */
static bool has_sure_witness(const struct fleet_address *address, const struct votes *vote)
{
	return vote->died && vote->first->peers.count == 1 && address->users <= FEW_USERS &&
	       !(address->link && address->link->times_out);
}

static bool is_shared(const struct correlation *corr, const struct ballot *ballot, uint32_t number)
{
	const struct fleet_address *address = &corr->addresses.at[number];
	const struct votes *vote = &ballot->votes[number];

	if (address->is_ambiguous || vote->hosts < 2)
		return !address->is_ambiguous && has_sure_witness(address, vote);
	/* A server that all use is shared by any two hosts, so most of its users must time out. */
	if (!corr->verdict.job && 5 * (size_t)vote->links < 3 * (size_t)address->users)
		return false;
	if (is_no_chance(ballot, vote))
		return true;
	return vote->loudest >= LOUD_TIMEOUTS &&
	       (vote->hosts == 2 ? ballot->voters <= 3 : 3 * (size_t)vote->hosts >= ballot->voters);
}

/*
 * The addresses with most votes. Where all talk to all, every victim has nearly as many as the
 * cause, so one that does not time out itself goes first. The caller frees the list.
 */
static id_list find_most_shared(const struct correlation *corr, const struct ballot *ballot)
{
	id_list best = { 0 };
	size_t best_score = 0;

	for (uint32_t i = 0; i < corr->addresses.count; i++) {
		const struct compared_link *owner = corr->addresses.at[i].link;
		size_t score;

		if (!is_shared(corr, ballot, i))
			continue;
		score = 2 * (size_t)ballot->votes[i].hosts + !(owner && owner->times_out);
		if (score > best_score)
			best.count = 0;
		if (score >= best_score) {
			best_score = score;
			vec_push(&best, i);
		}
	}
	return best;
}

static struct compared_host *owner_of(const struct correlation *corr, uint32_t address)
{
	const struct compared_link *link = corr->addresses.at[address].link;

	return link ? link->host : NULL;
}

static struct sentence describe_votes(const struct correlation *corr, const struct ballot *ballot,
				      uint32_t number)
{
	const struct fleet_address *address = &corr->addresses.at[number];
	const struct votes *vote = &ballot->votes[number];
	struct sentence text = sentence_of("it is a peer of %u of the %zu host%s with timeouts",
					   vote->hosts, ballot->voters, plural(ballot->voters));

	if (!address->link) {
		owner_places owners = { 0 };

		find_owners(corr, address->name, &owners);
		sentence_add(&text, "; %s%s",
			     owners.count ? "on some fabric it is the address of "
					  : "no host that answered has this address",
			     owners_phrase(&owners).text);
		vec_free(&owners);
	}
	return text;
}

static void accuse_peer(struct correlation *corr, const id_list *addresses,
			const struct ballot *ballot)
{
	const uint32_t first = addresses->at[0];
	struct compared_host *host = owner_of(corr, first);
	const struct fault fault = {
		corr->addresses.at[first].link,
		NULL,
		HEALTH_CRITICAL,
		describe_votes(corr, ballot, first),
		why_unanswered,
		host ? "Run \"rdmastat check\" there, and look at the job's process."
		     : "Find the host that has this address, and look at its console.",
		.strength = ballot->votes[first].hosts
	};
	struct fleet_suspect *suspect = accuse(corr, host, &fault);

	if (host)
		suspect = suspect_of(host, corr->pass->rule);
	if (!suspect)
		return;
	suspect->more_links = host ? addresses->count - 1 : 0;
	for (size_t i = addresses->count; i--;) {
		suspect->address = &corr->addresses.at[addresses->at[i]];
		suspect->peer = suspect->address->name;
		explain(corr, suspect, TIMEOUT_SYMPTOM, OUTAGE_SYMPTOMS, RELATED_AS_PEER);
	}
}

/* In a ring of four, the dead rank's neighbours share the opposite rank too. */
static void note_tie(struct correlation *corr, const id_list *addresses)
{
	struct phrase names = { "" };

	vec_for_each(number, addresses) {
		const struct compared_host *owner = owner_of(corr, *number);

		phrase_add(&names, "%.60s",
			   owner ? owner->host->name : corr->addresses.at[*number].name);
	}
	add_note(corr, "look at the job's process on each",
		 "the hosts that time out share these peers alike, so none is the suspect: %s",
		 names.text);
}

/* Returns whether the voters share one host. */
static bool find_shared_peer(struct correlation *corr, struct ballot *ballot)
{
	id_list best;
	bool is_clear;

	count_votes(corr, ballot);
	best = find_most_shared(corr, ballot);
	/* Addresses that no host owns are taken for one host's, one a rail. */
	is_clear = best.count &&
		   !vec_any(each, &best, owner_of(corr, *each) != owner_of(corr, best.at[0]));
	if (is_clear)
		accuse_peer(corr, &best, ballot);
	else if (best.count && best.count <= TIED_MAX && !ballot->ties++)
		note_tie(corr, &best);
	vec_free(&best);
	return is_clear;
}

/* The few timeouts that a large fleet has everywhere would outvote a small job's many. */
void judge_shared_peers(struct correlation *corr)
{
	struct ballot ballot = { signal_rules[MEANS_TIMEOUT].least,
				 xcalloc(corr->addresses.count + 1, sizeof(struct votes)) };
	double loudest = 0;

	vec_for_each(host, &corr->hosts)
		ballot.timing_out += host->is_in_scope &&
				     vec_any(link, &host->links, link->loudest[MEANS_TIMEOUT]);
	vec_for_each(link, &corr->symptomatic)
		loudest = MAX(loudest, timeouts_of(*link));
	for (size_t found = 0; found < TIED_MAX && ballot.least <= loudest;) {
		if (find_shared_peer(corr, &ballot))
			found++;
		else
			ballot.least = MAX(2 * ballot.least, loudest / LOUDNESS_RANGE);
	}
	free(ballot.votes);
}

struct job_hosts {
	size_t count, timing_out;
	double fewest;		     /* timeouts a second, of the hosts that time out */
	struct compared_host *quiet; /* the last that does not */
	double of_quiet;
};

static void add_job_host(struct job_hosts *job, struct compared_host *host)
{
	bool times_out = false, is_unexplained = false;
	double rate = 0;

	vec_for_each(link, &host->links) {
		times_out |= link->times_out;
		is_unexplained |=
			(link->symptoms & TIMEOUT_SYMPTOM) && times_out_beyond_doubt(link);
		rate = MAX(rate, rate_of(link, MEANS_TIMEOUT));
	}
	job->count++;
	if (is_unexplained)
		job->fewest = job->timing_out++ ? MIN(job->fewest, rate) : rate;
	if (!times_out) {
		job->quiet = host;
		job->of_quiet = rate;
	}
}

/* In a hang the victims time out, and the cause is the one that has nothing to say. */
void judge_quiet_hosts(struct correlation *corr)
{
	const word_list *names = &corr->fleet->job_names.names;
	struct job_hosts *jobs = xcalloc(names->count + 1, sizeof(*jobs));

	vec_for_each(host, &corr->hosts)
		vec_for_each(job, &host->jobs)
			if (!host->is_stale)
				add_job_host(&jobs[*job], host);
	for (size_t i = 0; i < names->count; i++) {
		const struct job_hosts *job = &jobs[i];
		struct fleet_suspect *suspect;

		if (!job->quiet || job->count < QUIET_AMONG_MIN ||
		    job->timing_out + 1 != job->count || FAR_MORE * job->of_quiet > job->fewest ||
		    !count_victims(corr, &(struct fleet_suspect){ 0 }, TIMEOUT_SYMPTOM,
				   RELATED_ANYHOW))
			continue;
		suspect = accuse(
			corr, job->quiet,
			&(struct fault){ .level = HEALTH_WARNING,
					 .problem = sentence_of(
						 "it is the only one of its job's %zu hosts that "
						 "does not time out",
						 job->count),
					 .cause = why_unanswered,
					 .next = "Look at the job's process there, and run "
						 "\"rdmastat check\"." });
		if (!suspect)
			continue;
		suspect->job = names->at[i];
		explain(corr, suspect, TIMEOUT_SYMPTOM, OUTAGE_SYMPTOMS, RELATED_AS_PEER);
	}
	free(jobs);
}
