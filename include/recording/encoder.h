/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns each tick into what differs from the tick before it: the body of one record. */
#ifndef ENCODER_H
#define ENCODER_H

#include "model/reading.h"
#include "recording/format.h"
#include "recording/items.h"

struct encoder;

/*
 * Unless `exact`, the times of a part that stands still may be off by a hundredth of the interval.
 * The true ones follow when it next moves, so no rate depends on that.
 */
struct encoder *encoder_new(bool exact);
void encoder_free(struct encoder *encoder);
/* For the blocks that begin from now on. */
void encoder_set_file(struct encoder *encoder, struct file_facts file);

/* The tick's time since 1970, as a block that began with it would store it. */
int64_t encoder_wall_ns(const struct tick *tick);
/* Whether the tick can continue the block. */
bool encoder_fits(const struct encoder *encoder, const struct tick *tick);
/* Replaces `body`. `first` starts a block. */
void encoder_add(struct encoder *encoder, const struct tick *tick, bool first, byte_list *body);
/* Replaces `body` with the true times of the block's last sample. False if it has them already. */
bool encoder_flush_times(struct encoder *encoder, byte_list *body);
/* The last tick was not stored. The next must start a block, which then follows a gap. */
void encoder_lose(struct encoder *encoder);

#endif
