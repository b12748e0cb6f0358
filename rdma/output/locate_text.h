/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What "locate" found, for people. */
#ifndef LOCATE_TEXT_H
#define LOCATE_TEXT_H

#include "output/culprits.h"

/* Of a struct locate_result. */
extern const struct printout locate_printout;

#endif
