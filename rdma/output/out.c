// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/out.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/stop.h"
#include "base/utf8.h"

#define BUFFER_BYTES 32768
#define COLUMNS 79

int out_flush(struct out *out)
{
	size_t done = 0;

	if (out->fd == OUT_MEMORY)
		return 0;
	while (done < out->used && !out->error) {
		const ssize_t length = write(out->fd, out->at + done, out->used - done);

		if (length >= 0)
			done += (size_t)length;
		else if (errno == EAGAIN && !stop_requested())
			poll(&(struct pollfd){ .fd = out->fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR || stop_requested())
			out->error = errno;
	}
	out->flushed += out->used;
	out->used = 0;
	return out->error;
}

void out_make_room(struct out *out, size_t length)
{
	size_t room = out->room ? out->room : out->fd == OUT_MEMORY ? 256 : BUFFER_BYTES;

	out_flush(out);
	while (length >= room - out->used)
		room *= 2;
	if (room != out->room)
		out->at = xreallocarray(out->at, room, 1);
	out->room = room;
}

void out_real(struct out *out, double number, unsigned int decimals)
{
	/* No program sets LC_NUMERIC, so the point is a point. */
	out_format(out, "%.*f", (int)decimals, number);
	while (decimals && out->at[out->used - 1] == '0')
		out->used--;
	out->used -= out->at[out->used - 1] == '.';
}

void out_scalar(struct out *out, struct value value)
{
	if (value.type == TYPE_REAL)
		out_real(out, value.real, value.decimals);
	else if (value.type == TYPE_TIME)
		out_real(out, ns_to_seconds(value.ns), TIME_DECIMALS);
	else if (value.type == TYPE_FLAG)
		out_string(out, value.number ? "true" : "false");
	else
		out_u64(out, value.number);
}

void out_format(struct out *out, const char *format, ...)
{
	size_t length = 0;

	do {
		char *at = out_reserve(out, length);
		va_list args;
		int needed;

		va_start(args, format);
		needed = vsnprintf(at, out->room - out->used, format, args);
		va_end(args);
		length = needed > 0 ? (size_t)needed : 0;
	} while (length >= out->room - out->used);
	out->used += length;
}

void out_text(struct out *out, const char *text)
{
	while (*text) {
		uint32_t code = (unsigned char)*text;
		const size_t length = code < 0x80 ? 1 : utf8_decode(text, &code);

		if (code >= ' ' && code <= '~' && length == 1) {
			out_char(out, *text++);
		} else if (length && !utf8_is_control(code)) {
			out_bytes(out, text, length);
			text += length;
		} else {
			out_format(out, "\\x%02x", (unsigned char)*text++);
		}
	}
}

/*
 * Backticks hold a command together, and brackets the words of a synopsis. A brace stays with what
 * it encloses.
 */
static size_t unbroken_length(const char *text)
{
	bool is_command = false;
	size_t length = 0;

	for (int depth = 0; text[length]; length++) {
		depth += (text[length] == '[') - (text[length] == ']');
		is_command ^= text[length] == '`';
		if (text[length] == ' ' && !is_command && depth <= 0 && text[length + 1] != '}')
			break;
	}
	return length;
}

void out_wrapped(struct out *out, const char *text, size_t indent)
{
	size_t column = indent;

	while (*text) {
		const size_t length = unbroken_length(text);

		if (column > indent && column + 1 + length > COLUMNS) {
			out_format(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (column > indent) {
			out_char(out, ' ');
			column++;
		}
		for (size_t i = 0; i < length; i++)
			out_char(out, (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?'));
		column += length;
		text += length + strspn(text + length, " ");
	}
	out_char(out, '\n');
}

void out_move_without_bars(struct out *to, struct out *from)
{
	for (size_t i = 0; i < from->used; i++)
		out_char(to, (char)(from->at[i] == '|' ? '/' : from->at[i]));
	from->used = 0;
}

void out_free(struct out *out)
{
	free(out->at);
	*out = (struct out){ .fd = out->fd };
}
