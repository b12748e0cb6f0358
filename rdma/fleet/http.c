// SPDX-License-Identifier: GPL-2.0-or-later
#include "http.h"

#include <curl/curl.h>
#include <inttypes.h>

#include "base/times.h"
#include "output/out.h"

#define TIMEOUT_S 30
#define TIMEOUT_MAX_S 86400
#define CONNECT_MS 10000

struct http {
	CURL *curl;
	struct curl_slist *headers;
	long timeout_ms;
	char error[CURL_ERROR_SIZE];
};

/* libcurl itself reads only the variables for proxies. The first three are those of curl(1). */
static const struct {
	const char *variable;
	CURLoption option;
} settings[] = {
	{ "SSL_CERT_FILE", CURLOPT_CAINFO },	      { "SSL_CERT_DIR", CURLOPT_CAPATH },
	{ "CURL_CA_BUNDLE", CURLOPT_CAINFO },	      { "NETRC", CURLOPT_NETRC_FILE },
	{ "RDMASTAT_CLIENT_CERT", CURLOPT_SSLCERT },  { "RDMASTAT_CLIENT_KEY", CURLOPT_SSLKEY },
	{ "RDMASTAT_TOKEN", CURLOPT_XOAUTH2_BEARER },
};

/* NULL if it is unset or empty. */
static const char *setting(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value ? value : NULL;
}

static int check_url(const char *url, struct stat_error *err)
{
	const char *token = setting("RDMASTAT_TOKEN");

	if (strpbrk(url, "@?#")) {
		error_set(err, EINVAL,
			  "the URL may hold no user, password or query, since every "
			  "user of this host can read a command line");
		return error_hint(err,
				  "put a password into ~/.netrc, or a token into RDMASTAT_TOKEN");
	}
	if (!url[0] || (strstr(url, "://") && strncasecmp(url, "http://", 7) != 0 &&
			strncasecmp(url, "https://", 8) != 0))
		return error_set(err, EINVAL, "the URL must start with http:// or https://");
	if (token && strpbrk(token, "\r\n"))
		return error_set(err, EINVAL, "RDMASTAT_TOKEN holds the end of a line");
	return 0;
}

static int parse_timeout(long *timeout_ms, struct stat_error *err)
{
	const char *text = setting("RDMASTAT_TIMEOUT");
	double seconds = TIMEOUT_S;

	if (text && duration_parse(text, &seconds, err))
		return error_prefix(err, "RDMASTAT_TIMEOUT");
	if (seconds < 0.001 || seconds > TIMEOUT_MAX_S)
		return error_set(err, ERANGE, "RDMASTAT_TIMEOUT must be from 1 ms to a day");
	*timeout_ms = (long)(seconds * 1000);
	return 0;
}

/* RDMASTAT_HEADERS has a header on each line. A message never repeats one, which may be secret. */
static int add_headers(struct curl_slist **headers, struct stat_error *err)
{
	const char *text = setting("RDMASTAT_HEADERS");

	while (text && *(text += strspn(text, " \t\r\n"))) {
		const size_t length = strcspn(text, "\r\n"), name = strcspn(text, ": \t\r\n");
		char *header;

		if (!name || text[name] != ':' ||
		    name + 1 + strspn(text + name + 1, " \t") == length) {
			error_set(err, EINVAL, "a line of RDMASTAT_HEADERS is not \"NAME: VALUE\"");
			return error_hint(err, "as in RDMASTAT_HEADERS='X-Scope-OrgID: tenant'");
		}
		header = xstrndup(text, length);
		*headers = curl_slist_append(*headers, header);
		free(header);
		text += length;
	}
	return 0;
}

static size_t on_bytes(const char *bytes, size_t size, size_t count, void *context)
{
	const struct http_query *query = context;

	return query->take(query->context, bytes, size * count) ? size * count : 0;
}

static void set_url(CURL *curl, const char *url)
{
	struct out whole = { .fd = OUT_MEMORY };
	size_t length = strlen(url);

	while (length && url[length - 1] == '/')
		length--;
	/* With no scheme, libcurl would guess one from the host's name. */
	out_string(&whole, strstr(url, "://") ? "" : "http://");
	out_bytes(&whole, url, length);
	out_string(&whole, "/api/v1/query_range");
	out_char(&whole, '\0');
	curl_easy_setopt(curl, CURLOPT_URL, whole.at);
	out_free(&whole);
}

struct http *http_open(const char *url, struct stat_error *err)
{
	struct http *http;
	long timeout_ms = 0;
	CURL *curl;

	if (check_url(url, err) || parse_timeout(&timeout_ms, err))
		return NULL;
	curl = curl_easy_init();
	if (!curl) {
		error_set(err, ENOMEM, "cannot start libcurl");
		return NULL;
	}
	http = xmemdup(&(struct http){ curl, curl_slist_append(NULL, "Expect:"), timeout_ms },
		       sizeof(*http));
	if (add_headers(&http->headers, err)) {
		http_close(http);
		return NULL;
	}
	set_url(curl, url);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, http->headers);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "rdmastat/" VERSION);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->error);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout_ms);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS,
			 timeout_ms < CONNECT_MS ? timeout_ms : CONNECT_MS);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (setting(settings[i].variable))
			curl_easy_setopt(curl, settings[i].option, setting(settings[i].variable));
	if (setting("RDMASTAT_TOKEN"))
		curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
	return http;
}

static int explain_failure(const struct http *http, CURLcode code, struct stat_error *err)
{
	/* The details of a bad address could repeat a proxy's, with its password. */
	const bool has_details = http->error[0] && !strchr(http->error, '@');

	error_set(err, EIO, "%s", has_details ? http->error : curl_easy_strerror(code));
	if (code == CURLE_OPERATION_TIMEDOUT)
		error_hint(err, "narrow the range or the \"match\", or set RDMASTAT_TIMEOUT to "
				"more seconds");
	else if (code == CURLE_PEER_FAILED_VERIFICATION)
		error_hint(err, "CURL_CA_BUNDLE names the file of a site's own authority");
	return -err->cause;
}

int http_post(struct http *http, const struct http_query *query, struct stat_error *err)
{
	char *escaped = curl_easy_escape(http->curl, query->query, 0);
	struct out form = { .fd = OUT_MEMORY };
	long status = 0;
	CURLcode code;

	if (!escaped)
		return error_set(err, ENOMEM, "out of memory");
	/* With its cache, VictoriaMetrics would move the steps. */
	out_format(&form, "nocache=1&start=%.3f&end=%.3f&step=%" PRId64 "ms",
		   (double)query->start_ms / 1000, (double)query->end_ms / 1000, query->step_ms);
	/* The server need not go on with a query that nobody waits for. */
	out_format(&form, "&timeout=%ldms&query=", http->timeout_ms);
	out_bytes(&form, escaped, strlen(escaped) + 1);
	curl_free(escaped);
	curl_easy_setopt(http->curl, CURLOPT_COPYPOSTFIELDS, form.at);
	curl_easy_setopt(http->curl, CURLOPT_WRITEDATA, query);
	out_free(&form);
	code = curl_easy_perform(http->curl);
	if (code != CURLE_OK && code != CURLE_WRITE_ERROR)
		return explain_failure(http, code, err);
	curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
	return (int)status;
}

void http_close(struct http *http)
{
	curl_easy_cleanup(http->curl);
	curl_slist_free_all(http->headers);
	free(http);
}
