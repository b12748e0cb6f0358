/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The clocks. Layers that must give the same answer on a recording may not call them. */
#ifndef CLOCK_H
#define CLOCK_H

#include "base/util.h"

int64_t monotonic_ns(void);
int64_t realtime_ns(void);

#endif
