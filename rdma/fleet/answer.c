// SPDX-License-Identifier: GPL-2.0-or-later
/* An answer is {"status":...,"data":{"resultType":...,"result":[SERIES,...]},"warnings":[...]}. */
#include "answer.h"

#include <math.h>

#define SERIES_DEPTH 3
#define FRAME_MAX (1 << 20)
#define SERIES_MAX (4 << 20)
#define ANSWER_MAX (1 << 30)
#define HTTP_OK 200

/* NULL unless the text is one JSON value, and no more. */
static json_object *parse(struct answer *answer, const struct out *text)
{
	if (!answer->tokener)
		answer->tokener = json_tokener_new();
	json_tokener_reset(answer->tokener);
	json_tokener_set_flags(answer->tokener, JSON_TOKENER_STRICT);
	return text->used ? json_tokener_parse_ex(answer->tokener, text->at, (int)text->used)
			  : NULL;
}

/* A point is a time, and a number in a string. */
static bool add_point(struct series *series, json_object *pair)
{
	struct point point;
	const char *text;
	char *end;

	if (length_of(pair) != 2)
		return false;
	text = text_at(pair, 1);
	point = (struct point){ json_object_get_double(json_object_array_get_idx(pair, 0)),
				strtod(text, &end) };
	vec_push(&series->points, point);
	return *text && !*end && isfinite(point.time_s) && isfinite(point.value);
}

static void end_series(struct answer *answer)
{
	json_object *parsed = parse(answer, &answer->series);
	json_object *values = member_of(parsed, "values", json_type_array);
	struct series series = { member_of(parsed, "metric", json_type_object) };
	bool is_sound = series.labels && length_of(values);

	for (size_t i = 0; is_sound && i < length_of(values); i++)
		is_sound = add_point(&series, json_object_array_get_idx(values, i));
	if (is_sound)
		answer->take(answer->context, &series);
	else
		answer->fault = "has a series that is malformed";
	vec_free(&series.points);
	json_object_put(parsed);
	answer->series.used = 0;
	answer->after_series = true;
}

static void feed_byte(struct answer *answer, char c)
{
	const bool is_syntax = !answer->in_string;
	const bool in_series =
		answer->series.used || (is_syntax && c == '{' && answer->depth == SERIES_DEPTH);

	if (c == '"' && !answer->is_escaped)
		answer->in_string = !answer->in_string;
	answer->is_escaped = !is_syntax && c == '\\' && !answer->is_escaped;
	if (is_syntax && (c == '{' || c == '['))
		answer->depth++;
	else if (is_syntax && (c == '}' || c == ']') && answer->depth)
		answer->depth--;
	if (in_series) {
		out_char(&answer->series, c);
		if (answer->depth == SERIES_DEPTH)
			end_series(answer);
	} else if (!is_syntax || (unsigned char)c > ' ') {
		/* The commas between the series go with them. */
		if (!answer->after_series || c != ',')
			out_char(&answer->frame, c);
		answer->after_series = false;
	}
}

bool answer_feed(void *context, const char *bytes, size_t size)
{
	struct answer *answer = context;

	answer->frame.fd = answer->series.fd = OUT_MEMORY;
	answer->size += size;
	for (size_t i = 0; i < size && !answer->fault; i++)
		feed_byte(answer, bytes[i]);
	if (answer->size > ANSWER_MAX || answer->frame.used > FRAME_MAX ||
	    answer->series.used > SERIES_MAX)
		answer->fault = "is too large";
	return !answer->fault;
}

static int explain_refusal(json_object *frame, int status, struct stat_error *err)
{
	const char *said = text_of(frame, "error"), *type = text_of(frame, "errorType");

	error_set(err, EIO, "it answered with HTTP status %d%s%.250s", status, said[0] ? ": " : "",
		  said);
	if (status == 401 || status == 403)
		error_hint(err, "put a password into ~/.netrc, a token into RDMASTAT_TOKEN, or a "
				"tenant's header into RDMASTAT_HEADERS");
	else if (strcmp(type, "execution") == 0 || strcmp(type, "timeout") == 0)
		error_hint(err, "narrow the range or the \"match\", or raise the server's limits");
	else if (status / 100 == 3 || status == 404 || status == 405)
		error_hint(err, "the URL is that below which the server has /api/v1");
	return -err->cause;
}

static int judge_frame(const struct answer *answer, json_object *frame, int status,
		       struct stat_error *err)
{
	json_object *data = member_of(frame, "data", json_type_object);
	json_object *result = member_of(data, "result", json_type_array);

	if (status != HTTP_OK || strcmp(text_of(frame, "status"), "error") == 0)
		return explain_refusal(frame, status, err);
	if (answer->fault)
		return error_set(err, EBADMSG, "its answer %s", answer->fault);
	if (!frame)
		return error_set(err, EBADMSG, "its answer is %s",
				 answer->depth ? "cut short" : "not JSON");
	if (strcmp(text_of(frame, "status"), "success") != 0 || !result || length_of(result) ||
	    strcmp(text_of(data, "resultType"), "matrix") != 0)
		return error_set(err, EBADMSG, "its answer is not one of Prometheus's query API");
	return 0;
}

int answer_end(struct answer *answer, int status, struct stat_error *warning,
	       struct stat_error *err)
{
	json_object *frame = parse(answer, &answer->frame);
	json_object *warnings = member_of(frame, "warnings", json_type_array);
	const int ret = status < 0 ? status : judge_frame(answer, frame, status, err);
	json_object *first = length_of(warnings) ? json_object_array_get_idx(warnings, 0) : NULL;

	if (first)
		error_set(warning, ENODATA, "its answer is partial: %.250s",
			  json_object_get_string(first));
	else if (flag_of(frame, "isPartial")) /* as VictoriaMetrics says it */
		error_set(warning, ENODATA, "its answer is partial");
	json_object_put(frame);
	json_tokener_free(answer->tokener);
	out_free(&answer->frame);
	out_free(&answer->series);
	return ret;
}
