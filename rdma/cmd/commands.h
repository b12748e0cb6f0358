/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the grammar's rows point to. Each command's file has its check beside it. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "cli/cli.h"
#include "cli/grammar.h"

int cmd_show(struct cli *cli, const struct request *request);
int cmd_mr(struct cli *cli, const struct request *request);
int cmd_mode(struct cli *cli, const struct request *request);
int cmd_set(struct cli *cli, const struct request *request);
int cmd_qp_show(struct cli *cli, const struct request *request);
int cmd_qp_mode(struct cli *cli, const struct request *request);
int cmd_qp_set(struct cli *cli, const struct request *request);
int cmd_qp_bind(struct cli *cli, const struct request *request);
int cmd_qp_unbind(struct cli *cli, const struct request *request);
int cmd_qp_map(struct cli *cli, const struct request *request);
int cmd_watch(struct cli *cli, const struct request *request);
int cmd_qp_watch(struct cli *cli, const struct request *request);
int cmd_run(struct cli *cli, const struct request *request);
int cmd_check(struct cli *cli, const struct request *request);
int cmd_explain(struct cli *cli, const struct request *request);
int cmd_export(struct cli *cli, const struct request *request);

int check_set(const struct request *request, struct stat_error *err);
int check_qp_set(const struct request *request, struct stat_error *err);
int check_qp_bind(const struct request *request, struct stat_error *err);
int check_qp_unbind(const struct request *request, struct stat_error *err);
int check_export(const struct request *request, struct stat_error *err);

int refuse_run(struct cli *cli, const struct stat_error *err);
int refuse_check(struct cli *cli, const struct stat_error *err);

/* Fails unless the request names a link or a device; `why` ends the message. */
int require_link(const struct request *request, const char *why, struct stat_error *err);
/* Fails if the request has both keywords. */
int forbid_pair(const struct request *request, enum keyword_id a, enum keyword_id b,
		struct stat_error *err);
/* Fails if it has more than one of lqpn, pid, comm, cgroup and all; counts them otherwise. */
int count_selections(const struct request *request, struct stat_error *err);

#endif
