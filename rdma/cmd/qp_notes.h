/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Notes on stderr that a list of QPs or of their counters may lack some that were selected. */
#ifndef QP_NOTES_H
#define QP_NOTES_H

#include "cli/cli.h"

/* If the request selects QPs of the kernel, says which have no counter, and so no row. */
void note_uncounted_kernel_qps(struct cli *cli, const struct request *request);
/* Says on which links "peer" could not judge every QP. Returns whether there are any. */
bool note_unknown_peers(struct cli *cli, const struct sample *sample);
/* The same without a sample, from what peers_read() has said. */
void note_filtered_peers(struct cli *cli, const struct qp_filter *filter,
			 struct stat_error *unknown_peers);

#endif
