/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The former place of bind/change_lock.h, until its last user has moved. */
#include "bind/change_lock.h"
