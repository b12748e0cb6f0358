/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each key does. */
#ifndef TOP_INPUT_H
#define TOP_INPUT_H

#include "top.h"

void input_key(struct top *top, int key);

#endif
