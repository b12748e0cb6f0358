// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each block describes its threads anew, and a thread's job follows from one of two texts. So it is
 * enough to unpack the records and to look at what follows those two keys.
 */
#include "recording/job_search.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/workload.h"
#include "recording/folder.h"
#include "recording/scanner.h"

/* As CBOR has them: 0x60 plus the length, and the text. */
#define CGROUPS_KEY "\147cgroups"
#define JOB_KEY "\143job"

struct job_search {
	const char *job;
	struct scanner scanner;
	int64_t block_ns;	   /* the start of the block that was last read */
	bool block_is_wanted;	   /* so the rest of it is of no interest */
	bool next_is_wanted;	   /* it ends a damaged stretch */
	int64_t first_ns, last_ns; /* the starts of the wanted blocks; 0 if there is none */
	bool failed;
};

static bool text_names_job(const struct item *item, bool is_cgroups, const char *job)
{
	char *text = xstrndup(item->text, item->number);
	struct workload_names names = { "" };
	struct workload workload;

	if (!is_cgroups)
		memcpy(names.job, text, strnlen(text, sizeof(names.job) - 1));
	workload = workload_of(is_cgroups ? text : NULL, &names);
	free(text);
	return workload_is_job(&workload, job);
}

static bool names_job(const struct record *record, bool in_cgroups, const char *job)
{
	const char *key = in_cgroups ? CGROUPS_KEY : JOB_KEY;
	const uint8_t *at = record->body, *end = at + record->size;

	while ((at = memmem(at, (size_t)(end - at), key, strlen(key)))) {
		struct items in = { at += strlen(key), end };
		const struct item item = get_item(&in);

		if (item.kind == ITEM_TEXT && item.number && text_names_job(&item, in_cgroups, job))
			return true;
	}
	return false;
}

static void want_block(struct job_search *search)
{
	search->block_is_wanted = true;
	search->first_ns =
		search->first_ns ? MIN(search->first_ns, search->block_ns) : search->block_ns;
	search->last_ns = MAX(search->last_ns, search->block_ns);
}

static void add_record(struct job_search *search, const struct record *record)
{
	if (record->block_wall_ns) {
		search->block_ns = record->block_wall_ns;
		search->block_is_wanted = false;
	}
	if (search->next_is_wanted ||
	    (!search->block_is_wanted && record->size &&
	     (names_job(record, true, search->job) || names_job(record, false, search->job))))
		want_block(search);
	search->next_is_wanted = false;
}

/* Closes the file. */
static void search_file(struct job_search *search, int fd)
{
	struct record record;
	enum scan scan;

	scanner_start(&search->scanner, fd);
	search->failed |= !search->scanner.is_file;
	while (!search->failed && (scan = scanner_next(&search->scanner, &record)) != SCAN_END) {
		if (scan == SCAN_RECORD) {
			add_record(search, &record);
			continue;
		}
		search->failed = !search->block_ns || (scan != SCAN_DAMAGE && scan != SCAN_NEWER);
		search->next_is_wanted = true;
		want_block(search);
	}
	close(fd);
}

static void search_folder(struct job_search *search, int folder)
{
	file_list files = { 0 };

	search->failed = folder_list(folder, true, &files) != 0;
	for (size_t i = 0; i < files.count && !search->failed; i++) {
		const int fd = openat(folder, files.at[i].name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

		if (fd >= 0)
			search_file(search, fd);
		else /* the recorder deletes its oldest files at any time */
			search->failed = errno != ENOENT;
	}
	files_free(&files);
	close(folder);
}

void job_search(const char *path, const char *job, int64_t *from_ns, int64_t *to_ns)
{
	struct job_search search = { job };
	struct stat status;
	int fd;

	*from_ns = *to_ns = 0;
	/* Even opening a named pipe would disturb its writer. */
	if (strcmp(path, "-") == 0 || stat(path, &status) ||
	    !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
		return;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return;
	(S_ISDIR(status.st_mode) ? search_folder : search_file)(&search, fd);
	scanner_free(&search.scanner);
	if (!search.first_ns)
		want_block(&search);
	if (search.failed || search.first_ns <= 1 || search.last_ns >= TIME_MAX_NS)
		return;
	/* The samples on either side tell that the job's counters began and ended in between. */
	*from_ns = search.first_ns - 1;
	*to_ns = search.next_is_wanted ? 0 : search.last_ns + 2 * BLOCK_SPAN_NS;
}
