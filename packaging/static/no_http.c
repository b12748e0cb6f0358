// SPDX-License-Identifier: GPL-2.0-or-later
/* Debian's libcurl cannot be linked statically, so the static build's "fleet" only reads files. */
#include "fleet/http.h"

struct http *http_open(const char *url, struct stat_error *err)
{
	(void)url;
	error_set(err, ENOTSUP, "this static build cannot ask Prometheus");
	error_hint(err, "run it on a host that has the rdmastat package, or use \"fleet read\"");
	return NULL;
}

int http_post(struct http *http, const struct http_query *query, struct stat_error *err)
{
	(void)http;
	(void)query;
	return error_set(err, ENOTSUP, "this static build cannot ask Prometheus");
}

void http_close(struct http *http)
{
	(void)http;
}
