/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling text from bytes that only pretend to be text. */
#ifndef UTF8_H
#define UTF8_H

#include "base/util.h"

#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/* The length of the character that starts the string, or 0 if that is not valid UTF-8. */
size_t utf8_decode(const char *text, uint32_t *code);
/* Whether a terminal would obey the character instead of showing it. */
bool utf8_is_control(uint32_t code);

#endif
