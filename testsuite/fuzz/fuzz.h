/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every fuzz target includes. */
#ifndef FUZZ_H
#define FUZZ_H

#include "base/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : abort())

#endif
