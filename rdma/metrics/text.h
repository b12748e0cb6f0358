/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The syntax of Prometheus's text format, version 0.0.4. */
#ifndef METRICS_TEXT_H
#define METRICS_TEXT_H

#include "output/writer.h"

/*
 * Text from elsewhere, for a label's value or a help line. Control characters and invalid UTF-8
 * become \xNN, in such a way that different texts stay different.
 */
void metrics_escape(struct out *out, const char *text, bool in_quotes);

/* Each prints ,NAME="VALUE". An empty value means no label, so it prints nothing. */
void metrics_label(struct out *out, const char *name, const char *value);
void metrics_label_number(struct out *out, const char *name, uint64_t value);
/* It prints nothing for a value that is unknown or absent. */
void metrics_label_value(struct out *out, const char *name, struct value value);

/* The two lines that open a family, around its help text. A name in _total is a counter's. */
void metrics_help_open(struct out *out, const char *name);
void metrics_help_close(struct out *out, const char *name);
/* Begins a series, after its family's two lines unless `help` is NULL. */
void metrics_name(struct out *out, const char *name, const char *help);

/* Labels that several series share, kept in one growing buffer without their first comma. */
struct label_span {
	size_t first, length;
};

/* What has been printed to `labels` since it held `used` bytes. */
static inline struct label_span labels_since(const struct out *labels, size_t used)
{
	return (struct label_span){ used + 1, labels->used - used - 1 };
}

/* Ends a series that has labels. */
static inline void metrics_value(struct out *out, uint64_t value)
{
	out_bytes(out, "} ", 2);
	out_u64(out, value);
	out_char(out, '\n');
}

#endif
