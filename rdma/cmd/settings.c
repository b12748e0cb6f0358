// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/settings.h"

/* The link lacks the counter or the feature, has been removed, or has counters in the way. */
static bool link_cannot(int cause)
{
	return cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EBUSY;
}

/* The caller or the kernel is at fault, so the next link would fail in the same way. */
static bool host_cannot(int cause)
{
	return cause == EPERM || cause == ENOSYS;
}

/* Returns how many links took the setting. */
static size_t apply_named(struct cli *cli, const struct request *request, struct setting setting,
			  const link_list *links)
{
	link_list named = { 0 };
	struct stat_error err;
	size_t count;

	vec_for_each(link, links)
		if (link->named)
			vec_push(&named, *link);
	count = named.count;
	if (count && setting.apply(&cli->host, &named, request, &err)) {
		cli_fail(cli, &err);
		count = 0;
	}
	vec_free(&named);
	return count;
}

static size_t apply_others(struct cli *cli, const struct request *request, struct setting setting,
			   const link_list *links)
{
	size_t count = 0;

	vec_for_each(link, links) {
		const link_list one = { .at = link, .count = 1 };
		struct stat_error err;

		if (link->named)
			continue;
		if (!setting.apply(&cli->host, &one, request, &err)) {
			count++;
		} else if (link_cannot(err.cause)) {
			error_prefix(&err, "skipped");
			cli_warn(cli, &err);
		} else {
			cli_fail(cli, &err);
			if (host_cannot(err.cause))
				break;
		}
	}
	return count;
}

static void apply_all(struct cli *cli, const struct request *request, struct setting setting,
		      const link_list *links)
{
	size_t count = apply_named(cli, request, setting, links);
	struct stat_error err;

	if (!cli->failed)
		count += apply_others(cli, request, setting, links);
	if (count || cli->failed || setting.may_skip_all)
		return;
	error_set(&err, EOPNOTSUPP, "no selected link can take this setting; nothing was changed");
	cli_fail(cli, &err);
}

void setting_apply(struct cli *cli, const struct request *request, struct setting setting)
{
	link_list links = cli_links(cli, request);
	struct change_lock lock;

	if (!cli->failed && !links.count) {
		cli_note(cli, "note: there are no links to change");
	} else if (!cli->failed && cli_lock(cli, &links, &lock)) {
		apply_all(cli, request, setting, &links);
		change_lock_close(&lock);
	}
	vec_free(&links);
}

int setting_check_links(const struct request *request, struct stat_error *err)
{
	if (request_has(request, KW_LINK) || request_has(request, KW_DEV))
		return 0;
	return require_link(request, "it says which ports to change, and may be \"link all\"", err);
}
