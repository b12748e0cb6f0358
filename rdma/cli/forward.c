// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/forward.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/spawn.h"

#define DEFAULT_PATH "/usr/sbin:/usr/bin:/sbin:/bin"
/* The files already handed to. A script that wraps us is recognised by leading back here. */
#define TRIED "RDMASTAT_TRIED"

/* The linker puts notes in the first page, where every copy of this program can be told by it. */
static const struct {
	Elf32_Nhdr header;
	char name[12];
} mark __attribute__((section(".note.rdmastat"), aligned(4), used)) = {
	{ .n_namesz = sizeof("rdmastat"), .n_type = 1 },
	"rdmastat",
};

static bool is_rdmastat(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	char start[4096];
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, start, sizeof(start));
	close(fd);
	return length > 0 && memmem(start, (size_t)length, &mark, sizeof(mark));
}

/* Gives the file's path, and its identity as the variable lists it. */
static bool find_next(const char *tried, char path[PATH_MAX], char identity[64])
{
	const char *folders = getenv("PATH");

	for (folders = folders ? folders : DEFAULT_PATH; *folders; folders += *folders == ':') {
		const int length = (int)strcspn(folders, ":");
		const int needed = snprintf(path, PATH_MAX, "%.*s/rdma", length, folders);
		struct stat file;

		folders += length;
		if (!length || needed >= PATH_MAX || stat(path, &file) || !S_ISREG(file.st_mode) ||
		    access(path, X_OK))
			continue;
		snprintf(identity, 64, "<%jx.%jx>", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
		if (!strstr(tried, identity) && !is_rdmastat(path))
			return true;
	}
	return false;
}

int forward_run(struct cli *cli, char *const *args, size_t count)
{
	const unsigned int passed = 1U << OPT_DETAILS | 1U << OPT_RAW | 1U << OPT_ONELINE |
				    1U << OPT_PRETTY | 1U << OPT_JSON;
	const char *inherited = getenv(TRIED), *tried = inherited ? inherited : "";
	struct out variable = { .fd = OUT_MEMORY };
	char path[PATH_MAX], identity[64];
	word_list argv = { 0 };
	int status;

	if (!find_next(tried, path, identity))
		return NOT_FORWARDED;
	out_format(&variable, TRIED "=%s%s", tried, identity);
	vec_push(&argv, "rdma");
	spawn_add_options(cli, passed, &argv);
	for (size_t i = 0; i < count; i++)
		vec_push(&argv, args[i]);
	status = spawn_run(cli, path, &argv, variable.at);
	vec_free(&argv);
	out_free(&variable);
	return status;
}
