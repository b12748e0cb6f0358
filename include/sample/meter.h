/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The former names, until their last user has moved. */
#ifndef METER_H
#define METER_H

#include "sample/counter_set.h"

#define sampled_process account
#define sampled_group account
#define tally counter_stats
#define meter counter_set
#define tally_is_incomplete stats_are_incomplete
#define meter_count set_size
#define meter_find set_find
#define meter_update set_update
#define meter_start set_start
#define meter_rebase set_rebase
#define meter_zero_totals set_zero_totals
#define meter_idle set_idle
#define meter_fail set_fail
#define meter_stand_still set_stand_still
#define meter_has_grown set_has_grown
#define meter_is_lost set_is_lost
#define meter_mark_lost set_mark_lost
#define meter_combine set_combine
#define meter_clear_sums set_clear_sums
#define meter_since_start set_since_start
#define meter_free set_free
#define meter_throughput set_throughput

#endif
