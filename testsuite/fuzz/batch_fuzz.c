// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the input as a batch file, without running it. */
#include "base/lines.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct line_reader reader = { .file = size ? fmemopen((void *)data, size, "r") : NULL };
	enum line_result result = LINE_WORDS;
	unsigned long last = 0;
	struct stat_error err;
	size_t bytes = 0;

	if (!reader.file)
		return 0;
	while (result != LINE_BROKEN && (result = line_read(&reader, &err)) != LINE_END) {
		require(reader.number > last);
		require((result == LINE_WORDS) == (reader.words.count > 0));
		last = reader.number;
		vec_for_each(word, &reader.words) {
			require(!strpbrk(*word, "\r\n"));
			bytes += strlen(*word);
		}
	}
	require(bytes <= size);
	fclose(reader.file);
	line_reader_free(&reader);
	return 0;
}
