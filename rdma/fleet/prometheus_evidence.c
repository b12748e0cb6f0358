// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays what changed on one exporter's links to its host's engine. */
#include <bsd/string.h>
#include <sys/param.h>

#include "prometheus.h"

/* What is known of a link up to the step that is being played. */
struct played_link {
	struct link link;
	struct evidence evidence; /* its facts stay, and the rest is of the next window */
	int64_t scraped_ns;
	char *addresses;
	bool is_there; /* as the engine knows it */
};

static void add_growth(struct prom_session *session, struct evidence *evidence,
		       const struct scraped_change *change, int64_t length_ns)
{
	struct growth growth = growth_of_name(&session->counters, change->text);

	if (!growth.name)
		return;
	if (change->kind == SAYS_SATURATED)
		growth.is_saturated = true;
	else if (change->kind == SAYS_RESET)
		growth.was_reset = true;
	else if (change->number < 0) /* The exporter or its host has started anew. */
		growth.doubt = DOUBT_FOR_GOOD;
	else
		growth.delta = (uint64_t)(change->number + 0.5);
	evidence_add_growth(evidence, &growth, length_ns);
}

static void apply(struct prom_session *session, struct fleet_host *host, struct played_link *link,
		  const struct scraped_change *change, int64_t length_ns)
{
	static const struct stat_error unread = { EIO, "its exporter could not read all of it" };
	struct evidence *evidence = &link->evidence;
	struct failed_qp qp = { .lqpn = change->which };
	struct fleet *fleet = session->fleet;

	switch ((enum change_kind)change->kind) {
	case SAYS_SCRAPED:
		if (scrape_time(change->number) >= link->scraped_ns)
			strlcpy(link->link.netns.name, change->text, sizeof(link->link.netns.name));
		link->scraped_ns = MAX(link->scraped_ns, scrape_time(change->number));
		break;
	case SAYS_GAUGE:
		evidence->facts[change->which] = fact_from_number(
			change->which,
			change->number * MAX(fact_table[change->which].metric_divisor, 1));
		break;
	case SAYS_LABEL:
		evidence->facts[change->which] =
			change->text[0] ? fact_from_text(change->which, change->text)
					: fact_unprinted(change->which);
		break;
	case SAYS_ADDRESS:
		list_append(&link->addresses, change->text);
		evidence->facts[FACT_ADDRESSES] = fact_text(FACT_ADDRESSES, link->addresses);
		break;
	case SAYS_TRAFFIC:
		evidence->has_bytes = true;
		break;
	case SAYS_DROP:
		evidence->drops++;
		break;
	case SAYS_PART:
		evidence->parts[PART_DRIVER] = (struct part_evidence){ change->which, &unread };
		break;
	case SAYS_GROWTH:
	case SAYS_SATURATED:
	case SAYS_RESET:
		if (length_ns)
			add_growth(session, evidence, change, length_ns);
		break;
	case SAYS_FAILED_QP:
		strlcpy(qp.peer.text, change->text, sizeof(qp.peer.text));
		vec_push(&evidence->failed, qp);
		break;
	case SAYS_JOB:
		fleet_add_job(fleet, fleet_qps(fleet, host, &link->link), change->text);
		break;
	case SAYS_PEER:
		fleet_add_peer(fleet, fleet_qps(fleet, host, &link->link), change->text,
			       MIN(MAX(change->number, 0), UINT32_MAX));
		break;
	}
}

/* Moves what has happened into the window. */
static void add_evidence(struct window *window, struct played_link *link)
{
	struct evidence *evidence = &link->evidence;

	subtract_flushes(evidence);
	vec_push(&window->links, *evidence);
	*evidence = (struct evidence){ &link->link, .parts[PART_DRIVER].state = PART_READ,
				       .has_bytes = evidence->has_bytes,
				       .is_blind = evidence->is_blind };
	memcpy(evidence->facts, vec_last(&window->links)->facts, sizeof(evidence->facts));
}

/* Whether another name has just appeared for the link's PCI function and port. */
static bool was_renamed(const struct played_link *link, const struct engine *engine)
{
	const struct value address = link->evidence.facts[FACT_PCI_ADDRESS];

	vec_for_each(other, &engine->links)
		if ((*other)->first_ns == engine->to_ns && (*other)->link.port == link->link.port &&
		    value_is_known(address) &&
		    !value_compare(address, (*other)->facts[FACT_PCI_ADDRESS]))
			return true;
	return false;
}

/* A link that ends within a step leaves in a window of its own, after what it counted. */
static void play_window(struct engine *engine, struct window window, struct played_link *links,
			size_t count)
{
	struct window leaving = window;

	for (struct played_link *link = links; link < links + count; link++) {
		if (link->scraped_ns <= window.to_ns - MAX(window.length_ns, 1))
			continue;
		add_evidence(&window, link);
		link->is_there = true;
	}
	engine_add(engine, &window);
	for (struct played_link *link = links; link < links + count; link++) {
		if (!link->is_there || link->scraped_ns >= window.to_ns || window.list_error)
			continue;
		vec_push(&leaving.links,
			 (struct evidence){ &link->link, .presence = was_renamed(link, engine)
									     ? LINK_RENAMED_AWAY
									     : LINK_REMOVED });
		link->is_there = false;
	}
	leaving.length_ns = 0;
	leaving.after_gap = false;
	if (leaving.links.count)
		engine_add(engine, &leaving);
	window_free(&window);
	window_free(&leaving);
}

/* How far apart its windows are while nothing is amiss. */
static int64_t usual_interval(const struct prom_session *session, const struct instance *instance)
{
	int64_t usual_ns = SCRAPE_MAX_MS * NS_PER_MS, last_ns = 0;

	for (const struct step *step = instance->steps; step <= instance->steps + STEPS_MAX;
	     step++) {
		if (step->scraped_ns > last_ns)
			usual_ns = MIN(usual_ns, step->scraped_ns - last_ns);
		last_ns = MAX(last_ns, step->scraped_ns);
	}
	return MAX(usual_ns, session->fleet->step_ns);
}

static void play_step(struct prom_session *session, const struct instance *instance,
		      const struct step *step, struct played_link *links, int64_t usual_ns)
{
	static const struct stat_error unlisted = { EIO,
						    "its exporter could not list the devices" };
	struct fleet_host *host = instance->host;
	const int64_t last_ns = host->engine.to_ns, since_ns = step->scraped_ns - last_ns;
	/* What the first step counted lies before the range. */
	const int64_t length_ns = step == instance->steps   ? 0
				  : last_ns && since_ns > 0 ? since_ns
							    : usual_ns;
	const struct window window = { NULL,
				       step->scraped_ns,
				       length_ns,
				       .leeway_ns = usual_ns / 2,
				       .after_gap = length_ns > 3 * usual_ns,
				       .hides_links = instance->hides_links,
				       .list_error = step->is_unlisted ? &unlisted : NULL };

	vec_for_each(change, &step->changes)
		if (since_ns > 0 || change->kind != SAYS_SATURATED)
			apply(session, host, &links[change->link], change, length_ns);
	if (since_ns <= 0)
		return;
	play_window(&host->engine, window, links, instance->links.count);
	if (last_ns)
		fleet_cover(host, window.to_ns, window.after_gap ? usual_ns : length_ns);
}

void play_instance(struct prom_session *session, const struct instance *instance)
{
	const size_t count = instance->links.count;
	const int64_t usual_ns = usual_interval(session, instance);
	struct played_link *links = xcalloc(count + 1, sizeof(*links));
	struct fleet_host *host = instance->host;

	for (size_t i = 0; i < count; i++) {
		links[i].link = instance->links.at[i];
		links[i].evidence =
			(struct evidence){ &links[i].link, .parts[PART_DRIVER].state = PART_READ,
					   .is_blind = !session->fleet->signals };
	}
	for (int64_t i = 0; !instance->is_down && i <= session->promql.steps; i++)
		play_step(session, instance, &instance->steps[i], links, usual_ns);
	/* The instances of a host that did answer tell whether it was ever silent. */
	if (!instance->is_down)
		host->failure = NULL;
	else if (!host->covered_ns)
		fleet_fail_host(session->fleet, host, "Prometheus could not scrape it (up is 0)");
	if (count > FLEET_LINKS_MAX)
		fleet_fail_host(session->fleet, host, "it has too many links");
	for (size_t i = 0; i < count; i++) {
		vec_free(&links[i].evidence.counters);
		vec_free(&links[i].evidence.failed);
		free(links[i].addresses);
	}
	free(links);
}
