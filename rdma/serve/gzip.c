// SPDX-License-Identifier: GPL-2.0-or-later
/* Compressed replies. */
#include <event2/keyvalq_struct.h>
#include <strings.h>
#include <zlib.h>

#include "server.h"

#define SPACE " \t"
#define UNLISTED (-1.0)

#define GZIP_WINDOW_BITS (MAX_WBITS + 16) /* zlib's way to ask for gzip's header */
#define MEMORY_LEVEL 8
#define STEP_BYTES (64U << 10)

/* The q-values that a request gives. */
struct weights {
	double gzip, identity, others;
};

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

/* Takes in a list such as "gzip;q=0.8, *;q=0". */
static void weigh(const char *list, struct weights *weights)
{
	while (*(list += strspn(list, SPACE ","))) {
		const size_t length = strcspn(list, SPACE ",;");
		const char *rest = list + length + strspn(list + length, SPACE ";");
		const double weight = strncasecmp(rest, "q=", 2) == 0 ? strtod(rest + 2, NULL) : 1;

		if (is_word(list, length, "gzip") || is_word(list, length, "x-gzip"))
			weights->gzip = weight;
		else if (is_word(list, length, "identity"))
			weights->identity = weight;
		else if (is_word(list, length, "*"))
			weights->others = weight;
		list += strcspn(list, ",");
	}
}

bool gzip_is_wanted(struct evhttp_request *request)
{
	struct weights weights = { UNLISTED, UNLISTED, UNLISTED };

	for (const struct evkeyval *header = evhttp_request_get_input_headers(request)->tqh_first;
	     header; header = header->next.tqe_next)
		if (strcasecmp(header->key, "Accept-Encoding") == 0)
			weigh(header->value, &weights);
	if (weights.gzip == UNLISTED)
		weights.gzip = weights.others;
	if (weights.identity == UNLISTED)
		weights.identity = weights.others;
	return weights.gzip > 0 && weights.gzip >= weights.identity;
}

void gzip_compress(const struct out *text, struct out *zipped)
{
	z_stream stream = { .next_in = (Bytef *)text->at, .avail_in = (uInt)text->used };

	/* The fastest level, since no other request is served meanwhile. */
	if (text->used != stream.avail_in ||
	    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return;
	for (int ret = Z_OK; ret == Z_OK; zipped->used += STEP_BYTES - stream.avail_out) {
		stream.next_out = (Bytef *)out_reserve(zipped, STEP_BYTES);
		stream.avail_out = STEP_BYTES;
		ret = deflate(&stream, Z_FINISH);
	}
	deflateEnd(&stream);
}
