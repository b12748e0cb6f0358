/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Queries to one server, over one connection. This is all that the program uses of libcurl. */
#ifndef FLEET_HTTP_H
#define FLEET_HTTP_H

#include "base/stat_error.h"

struct http;

struct http_query {
	const char *query;
	int64_t start_ms, end_ms, step_ms; /* the first two since 1970 */
	/* Gets the answer's body piece by piece. To stop the transfer, it returns false. */
	bool (*take)(void *context, const char *bytes, size_t size);
	void *context;
};

/* For Prometheus's address. NULL on failure. An error never holds a secret of the address. */
struct http *http_open(const char *url, struct stat_error *err);
/* Returns the HTTP status, also if `take` stopped the transfer; or else -errno. */
int http_post(struct http *http, const struct http_query *query, struct stat_error *err);
void http_close(struct http *http);

#endif
