// SPDX-License-Identifier: GPL-2.0-or-later
/* statistic qp bind */
#include <unistd.h>

#include "base/stop.h"
#include "bind/bind.h"
#include "bind/leftovers.h"
#include "cmd/commands.h"
#include "output/label_fields.h"

/* Above this many counters on a port, one read of its totals costs about 2,000 commands. */
#define MANY_COUNTERS 64
#define NAMES_PER_PORT 31

int check_qp_bind(const struct request *request, struct stat_error *err)
{
	const int selections = count_selections(request, err);

	if (selections < 0 || forbid_pair(request, KW_CNTN, KW_EACH, err) ||
	    forbid_pair(request, KW_CNTN, KW_BY, err) || forbid_pair(request, KW_EACH, KW_BY, err))
		return -err->cause;
	if (request_has(request, KW_BY) && request->by != BY_PEER && request->by != BY_PROCESS) {
		error_set(err, EINVAL, "by: QPs are bound by pid or by peer, not by %s",
			  grouping_name(request->by));
		return error_hint(err,
				  "leave it out: \"qp show by %s\" sums the processes' counters",
				  grouping_name(request->by));
	}
	if (!selections && !request->filter.peer)
		return error_set(
			err, EINVAL,
			"the QPs to bind are missing: give %slqpn, pid, comm, cgroup or all; "
			"or job, pod, user or kernel",
			request->links.include.count ? "" : "link and ");
	if (ranges_size(&request->filter.cntn) > 1)
		return error_set(err, EINVAL, "cntn: QPs go on one counter, not on a list");
	if (request_has(request, KW_LQPN) || request_has(request, KW_CNTN))
		return require_link(request, "each device numbers its QPs and counters itself",
				    err);
	return 0;
}

/* In text the list ends the line, with no space after it. */
static void write_bound(struct writer *writer, const char *key, const void *subject)
{
	const id_list *bound = &((const struct binding *)subject)->bound;

	if (writer->format != AS_TEXT)
		write_ids(writer, key, bound);
	for (size_t i = 0; writer->format == AS_TEXT && i < bound->count; i++)
		out_format(writer->out, i ? ",%u" : "lqpn %u", bound->at[i]);
}

static const struct field binding_fields[] = {
	{ PART(struct binding, link, link_fields) },
	{ "cntn", MEMBER(struct binding, cntn) },
	{ "peer", FIELD_OPTIONAL, MEMBER(struct binding, peer.text) },
	{ "lqpn", .write = write_bound },
	{ 0 },
};

static void echo(struct writer *writer, struct binding *binding)
{
	vec_for_each(lqpn, &binding->present)
		vec_push(&binding->bound, *lqpn);
	vec_sort(&binding->bound, id_compare);
	if (binding->bound.count)
		write_record(writer, binding_fields, binding);
}

static void warn_of_sizes(struct cli *cli, const struct bind *bind)
{
	size_t made = 0;

	vec_for_each(binding, &bind->bindings) {
		const size_t qps = binding->qps_before + binding->bound.count;
		const bool ends_link = binding == vec_last(&bind->bindings) ||
				       link_compare(&binding->link, &binding[1].link) != 0;

		if (binding->bound.count && qps > COUNTER_QPS_SAFE)
			cli_note(cli,
				 "warning: counter %u of " LINK_FMT
				 " now has %zu QPs; iproute2's rdma hangs on a counter that has "
				 "many more than %d",
				 binding->cntn, LINK_ARG(&binding->link), qps, COUNTER_QPS_SAFE);
		made += bind->cntn == CNTN_NEW && binding->bound.count;
		if (ends_link && made && binding->neighbours + made > MANY_COUNTERS)
			cli_note(cli,
				 "warning: " LINK_FMT " now has %zu counters, so each read of its "
				 "totals costs about %zu firmware commands",
				 LINK_ARG(&binding->link), binding->neighbours + made,
				 (binding->neighbours + made) * NAMES_PER_PORT);
		if (ends_link)
			made = 0;
	}
}

static void count_skips(struct cli *cli, const struct bind_skips *skipped, size_t bound)
{
	const struct {
		size_t count;
		const char *why;
	} kinds[] = {
		{ skipped->bound, "already bound" },
		{ skipped->portless, "not on a port yet" },
		{ skipped->gone, "gone meanwhile" },
		{ skipped->other_port, "on another port than the counter" },
		{ skipped->unsupported, "on a device that cannot bind" },
	};
	struct phrase list = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].count)
			phrase_add(&list, "%zu %s", kinds[i].count, kinds[i].why);
	if (list.text[0])
		cli_note(cli, "bound %zu QP%s; skipped %s", bound, plural(bound), list.text);
	else if (!bound)
		cli_note(cli, "there is no QP to bind");
}

static void report(struct cli *cli, struct bind *bind)
{
	struct stat_error err;
	size_t bound = 0;

	vec_for_each(binding, &bind->bindings)
		bound += binding->bound.count;
	warn_of_sizes(cli, bind);
	if (bind->unknown_peers.cause)
		cli_warn(cli, &bind->unknown_peers);
	if (!bind->is_named)
		count_skips(cli, &bind->skipped, bound);
	if (!bound && !bind->skipped.bound && bind->skipped.unsupported) {
		error_set(&err, EOPNOTSUPP, "the driver of these QPs cannot bind them to counters");
		error_hint(&err,
			   "mlx5 and ionic can; \"rdma statistic show\" has each port's totals");
		cli_fail(cli, &err);
	}
	if (cli_option(cli, OPT_ECHO) || isatty(STDOUT_FILENO))
		vec_for_each(binding, &bind->bindings)
			echo(&cli->writer, binding);
	if (bound && bind->waits_for_rts && isatty(STDERR_FILENO))
		cli_note(cli, "note: for a QP in INIT or RTR, counting starts when it reaches RTS");
}

int cmd_qp_bind(struct cli *cli, const struct request *request)
{
	link_list links = cli_links(cli, request);
	struct bind bind = {
		.host = &cli->host,
		.links = &links,
		.filter = &request->filter,
		.is_named = request_has(request, KW_LQPN),
		.cntn = request->filter.cntn.count ? request->filter.cntn.at[0].first : CNTN_NEW,
		.each = request_has(request, KW_EACH),
		.by_peer = request->by == BY_PEER,
	};
	struct change_lock lock;
	bool has_failed;

	if (!cli->failed && cli_lock(cli, &links, &lock)) {
		stop_catch();
		vec_for_each(link, &links)
			leftovers_remove(&cli->host, link, 0);
		has_failed = bind_plan(&bind) || bind_apply(&bind);
		stop_release();
		change_lock_close(&lock);
		if (has_failed)
			cli_fail(cli, &bind.err);
		else
			report(cli, &bind);
	}
	bind_free(&bind);
	vec_free(&links);
	return EXIT_SUCCESS;
}
