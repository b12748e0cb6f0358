/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Forwards to the new place, until the last user has moved. */
#include "base/signal_probe.h"

#define witness signal_probe
#define witness_start signal_probe_start
#define witness_saw signal_probe_saw
#define witness_stop signal_probe_stop
