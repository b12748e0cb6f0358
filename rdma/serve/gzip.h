/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compressed replies. */
#ifndef SERVE_GZIP_H
#define SERVE_GZIP_H

#include <event2/http.h>

#include "output/out.h"

/* Whether the request's Accept-Encoding allows gzip, and does not rate plain text higher. */
bool gzip_is_wanted(struct evhttp_request *request);
/* `zipped` must be empty, and stays so if memory runs out. */
void gzip_compress(const struct out *text, struct out *zipped);

#endif
