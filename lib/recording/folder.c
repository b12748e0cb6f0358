// SPDX-License-Identifier: GPL-2.0-or-later
#include "recording/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TIME_FORMAT "-%Y%m%dT%H%M%SZ.rdmastat"
#define SERIAL_DIGITS_MIN 8
#define SERIAL_DIGITS_MAX 18

void file_name_of(uint64_t serial, int64_t wall_ns, char name[FILE_NAME_SIZE])
{
	const time_t seconds = (time_t)(wall_ns / NS_PER_S);
	const size_t length =
		(size_t)snprintf(name, FILE_NAME_SIZE, "%0*" PRIu64, SERIAL_DIGITS_MIN, serial);
	struct tm time;

	strftime(name + length, FILE_NAME_SIZE - length, TIME_FORMAT, gmtime_r(&seconds, &time));
}

static bool parse_name(const char *name, struct stored_file *file)
{
	const size_t digits = strspn(name, "0123456789");
	struct tm time = { 0 };
	const char *end = strptime(name + digits, TIME_FORMAT, &time);
	const int64_t seconds = end && !*end ? timegm(&time) : -1;

	if (digits < SERIAL_DIGITS_MIN || digits > SERIAL_DIGITS_MAX || seconds < 0 ||
	    seconds >= TIME_MAX_NS / NS_PER_S)
		return false;
	*file = (struct stored_file){ { seconds * NS_PER_S, FILE_SPAN_NS },
				      strtoull(name, NULL, 10) };
	return true;
}

static bool read_start(int folder, const char *name, struct stored_file *file)
{
	uint8_t bytes[MARKER_SIZE];
	struct marker marker = { 0 };
	struct stat status;
	bool found;
	int fd;

	if (fstatat(folder, name, &status, 0) || !S_ISREG(status.st_mode) ||
	    (fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
		return false;
	/* A recording whose marker is damaged is still listed, so that reading it says so. */
	found = read(fd, bytes, sizeof(bytes)) == sizeof(bytes) &&
		memcmp(bytes, MARKER_SIGNATURE, SIGNATURE_SIZE) == 0;
	*file = (struct stored_file){ { found && marker_get(bytes, &marker) ? marker.wall_ns : 0,
					INT64_MAX } };
	close(fd);
	return found;
}

static int file_compare(const void *a, const void *b)
{
	const struct stored_file *left = a, *right = b;

	if (left->serial != right->serial)
		return COMPARE(left->serial, right->serial);
	return left->start.wall_ns != right->start.wall_ns
		       ? COMPARE(left->start.wall_ns, right->start.wall_ns)
		       : strcmp(left->name, right->name);
}

static void add_files(DIR *listing, bool named, file_list *files)
{
	const struct dirent *entry;
	struct stored_file file;

	rewinddir(listing);
	while ((entry = readdir(listing))) {
		if (named ? !parse_name(entry->d_name, &file)
			  : !read_start(dirfd(listing), entry->d_name, &file))
			continue;
		snprintf(file.name, sizeof(file.name), "%s", entry->d_name);
		vec_push(files, file);
	}
}

int folder_list(int folder, bool or_others, file_list *files)
{
	const int fd = fcntl(folder, F_DUPFD_CLOEXEC, 0);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	const int cause = errno;

	if (!listing) {
		if (fd >= 0)
			close(fd);
		return -cause;
	}
	files->count = 0;
	add_files(listing, true, files);
	if (!files->count && or_others)
		add_files(listing, false, files);
	closedir(listing);
	vec_sort(files, file_compare);
	return 0;
}
