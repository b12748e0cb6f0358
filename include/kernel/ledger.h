/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The former names of kernel/follow_state.h, until their last users have moved. */
#include "kernel/follow_state.h"

#define ledger_list follow_states
#define ledgers_read follow_states_read
#define ledgers_free follow_states_free
