/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Forwards to the new place, until the last user has moved. */
#include "source/devices_read.h"
