/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the grammar's rows point to. Each command's file has its check beside it. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "cli/grammar.h"
#include "cmd/view.h"

/* The root of the command table. */
extern const struct command statistic_command;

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
int cmd_locate(struct cli *cli, const struct request *request);

/*
 * The views behind those commands, on any source. Each sets the source's demand, runs between
 * cli_begin() and cli_end(), and returns the exit status. The caller closes the source.
 */
int watch_view(struct cli *cli, const struct request *request, struct source *source);
int qp_watch_view(struct cli *cli, const struct request *request, struct source *source);
int qp_show_by_pid_view(struct cli *cli, const struct request *request, struct source *source);
int check_view(struct cli *cli, const struct request *request, struct source *source);

int check_set(const struct request *request, struct stat_error *err);
int check_qp_set(const struct request *request, struct stat_error *err);
int check_qp_bind(const struct request *request, struct stat_error *err);
int check_qp_unbind(const struct request *request, struct stat_error *err);
int check_check(const struct request *request, struct stat_error *err);
int check_export(const struct request *request, struct stat_error *err);

int refuse_run(struct cli *cli, const struct stat_error *err);
int refuse_check(struct cli *cli, const struct stat_error *err);

#endif
