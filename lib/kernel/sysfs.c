// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/numbers.h"
#include "model/throughput.h"

#define DEVICES "/sys/class/infiniband/"

struct path {
	char text[512];
};

static struct path port_path(const struct link *link, const char *folder, const char *name)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), DEVICES "%s/ports/%u/%s%s%s", link->name, link->port,
		 folder, name[0] ? "/" : "", name);
	return path;
}

static int read_line(int fd, char *text, size_t size)
{
	const ssize_t length = pread(fd, text, size - 1, 0);
	ssize_t end = 0;

	if (length < 0)
		return -errno;
	while (end < length && text[end] != '\n')
		end++;
	text[end] = '\0';
	return 0;
}

static int read_path(const char *path, char *text, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	int ret;

	text[0] = '\0';
	if (fd < 0)
		return -errno;
	ret = read_line(fd, text, size);
	close(fd);
	return ret;
}

static int parse_number(const char *text, uint64_t *number)
{
	struct stat_error err;

	return number_parse(text, strlen(text), 0, UINT64_MAX, number, &err);
}

int sysfs_device_text(const struct link *link, const char *file, char *text, size_t size)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), DEVICES "%s/%s", link->name, file);
	return read_path(path.text, text, size);
}

int sysfs_port_text(const struct link *link, const char *file, char *text, size_t size)
{
	const struct path path = port_path(link, file, "");

	return read_path(path.text, text, size);
}

int sysfs_port_number(const struct link *link, const char *folder, const char *name,
		      uint64_t *number)
{
	const struct path path = port_path(link, folder, name);
	char text[32];
	const int ret = read_path(path.text, text, sizeof(text));

	return ret ? ret : parse_number(text, number);
}

bool sysfs_port_has(const struct link *link, const char *file)
{
	const struct path path = port_path(link, file, "");

	return access(path.text, F_OK) == 0;
}

uint64_t sysfs_parse_rate(const char *text)
{
	const size_t length = strcspn(text, " ");
	struct stat_error err;
	double gigabits = 0;

	if (strncmp(text + length, " Gb/sec", 7) != 0 ||
	    decimal_parse(text, length, &gigabits, &err) || gigabits > 1e9)
		return 0;
	return (uint64_t)(gigabits * 1e9);
}

static int name_compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void port_files_list(struct host *host, const struct link *link, struct port_files *files)
{
	const struct path path = port_path(link, "counters", "");
	DIR *folder = opendir(path.text);
	const struct dirent *entry;
	glob_list names = { 0 };

	files->listed = folder || errno == ENOENT;
	if (!folder)
		return;
	while ((entry = readdir(folder)))
		if (entry->d_name[0] != '.' && entry->d_type != DT_DIR)
			vec_push(&names, xstrndup(entry->d_name, sizeof(entry->d_name)));
	closedir(folder);
	vec_sort(&names, name_compare);
	if (names.count) {
		files->schema = schema_intern(&host->schemas, FAMILY_PORT,
					      (const char *const *)names.at, names.count);
		files->fd = xreallocarray(NULL, names.count, sizeof(*files->fd));
		memset(files->fd, -1, names.count * sizeof(*files->fd));
	}
	globs_free(&names);
}

static int port_file_read(const struct link *link, const char *name, int *fd, size_t *spare_fds,
			  uint64_t *number)
{
	char text[32];
	int ret;

	if (*fd < 0 && *spare_fds) {
		const struct path path = port_path(link, "counters", name);

		*fd = open(path.text, O_RDONLY | O_CLOEXEC);
		*spare_fds -= *fd >= 0;
	}
	if (*fd < 0)
		return sysfs_port_number(link, "counters", name, number);
	ret = read_line(*fd, text, sizeof(text));
	return ret ? ret : parse_number(text, number);
}

void port_files_read(struct host *host, const struct link *link, struct port_files *files,
		     const glob_list *globs, size_t *spare_fds, struct values *values)
{
	if (!files->listed)
		port_files_list(host, link, files);
	if (!files->schema)
		return;
	values_plan(values, files->schema, globs);
	for (size_t i = 0; i < files->schema->count; i++)
		if (values->state[i] == VALUE_UNKNOWN &&
		    !port_file_read(link, files->schema->name[i].text, &files->fd[i], spare_fds,
				    &values->value[i]))
			values->state[i] = VALUE_KNOWN;
}

void port_files_close(struct port_files *files, size_t *spare_fds)
{
	for (size_t i = 0; files->schema && i < files->schema->count; i++) {
		if (files->fd[i] >= 0) {
			close(files->fd[i]);
			++*spare_fds;
		}
	}
	free(files->fd);
	*files = (struct port_files){ 0 };
}
