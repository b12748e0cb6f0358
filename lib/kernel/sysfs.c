// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/sysfs.h"

#include <bsd/string.h>
#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"
#include "kernel/addresses.h"
#include "model/throughput.h"
#include "proc/namespaces.h"

#define RENAME_TRIES 3
#define LMC_MAX 7
/* A GID table has up to 256 entries and fills from the start, so this many empty ones end it. */
#define EMPTY_GIDS_MAX 16

int sysfs_open_by_name(const struct link *link)
{
	const int root = link->netns.id ? netns_open_sysfs(&link->netns) : AT_FDCWD;
	const int fd = open_in(
		root,
		PATH("%s%s", link->netns.id ? "class/infiniband/" : SYSFS_DEVICES, link->name),
		O_PATH | O_DIRECTORY);

	if (root >= 0)
		close(root);
	return fd;
}

/* sysfs knows a device by name alone, so netlink confirms afterwards whose name that was. */
int sysfs_open(struct host *host, const struct link *link)
{
	struct link known = *link;

	for (int tries = 0; tries < RENAME_TRIES; tries++) {
		const int fd = sysfs_open_by_name(&known);
		struct device now;
		const int ret = device_ask(host, link->dev, &now);

		if (!ret && strcmp(now.name, known.name) == 0)
			return fd;
		if (fd >= 0)
			close(fd);
		if (ret)
			return ret;
		memcpy(known.name, now.name, sizeof(known.name));
	}
	return -EAGAIN;
}

/* An open folder follows its device to another namespace, but the class no longer lists it. */
enum device_place sysfs_device_place(int device, const char *name)
{
	struct stat own, listed;

	if (device < 0)
		return DEVICE_GONE;
	if (!fstatat(device, PATH("subsystem/%s", name), &listed, 0) && !fstat(device, &own) &&
	    listed.st_ino == own.st_ino)
		return DEVICE_HERE;
	return faccessat(device, "subsystem", F_OK, 0) ? DEVICE_GONE : DEVICE_ELSEWHERE;
}

/* Empty for /sys. */
static _Thread_local char thread_root[48];

const char *sysfs_root(void)
{
	return thread_root[0] ? thread_root : "/sys";
}

/* Without the folder, the path leads nowhere, and so not to the caller's netdevs either. */
void sysfs_enter(const struct link *link, int device)
{
	if (link->netns.id)
		snprintf(thread_root, sizeof(thread_root), "/proc/self/fd/%d/subsystem/../..",
			 device);
}

void sysfs_leave(void)
{
	thread_root[0] = '\0';
}

uint64_t sysfs_core_instance(void)
{
	struct stat folder;

	if (!stat(SYSFS_DEVICES, &folder))
		return folder.st_ino;
	return errno != ENOENT || access("/sys/class", F_OK) != 0;
}

int sysfs_device_text(int device, const char *file, char *text, size_t size)
{
	const int length = read_in(device, file, text, size);

	text[strcspn(text, "\n")] = '\0';
	return length < 0 ? length : 0;
}

int sysfs_port_text(int device, uint32_t port, const char *file, char *text, size_t size)
{
	return sysfs_device_text(device, PATH("ports/%u/%s", port, file), text, size);
}

int sysfs_number(int folder, const char *file, uint64_t *number)
{
	char text[32];
	const int ret = sysfs_device_text(folder, file, text, sizeof(text));
	struct stat_error err;

	if (ret)
		return ret;
	return number_parse(text, strlen(text), 0, UINT64_MAX, number, &err) ? -ENODATA : 0;
}

int sysfs_port_number(int device, uint32_t port, const char *folder, const char *name,
		      uint64_t *number)
{
	return sysfs_number(device, PATH("ports/%u/%s/%s", port, folder, name), number);
}

void sysfs_link_name(int folder, const char *link, char *name, size_t size)
{
	struct short_path target;
	const ssize_t length = readlinkat(folder, link, target.text, sizeof(target.text) - 1);

	target.text[length < 0 ? 0 : length] = '\0';
	strlcpy(name, basename(target.text), size);
}

bool sysfs_port_has(int device, uint32_t port, const char *file)
{
	return device >= 0 && faccessat(device, PATH("ports/%u/%s", port, file), F_OK, 0) == 0;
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

int sysfs_list(int device, const char *folder, glob_list *names)
{
	const int fd = open_in(device, folder, O_RDONLY | O_DIRECTORY);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (fd < 0)
		return fd;
	if (!listing) {
		close(fd);
		return -ENOMEM;
	}
	while ((entry = readdir(listing)))
		if (entry->d_name[0] != '.')
			vec_push(names, xstrndup(entry->d_name, sizeof(entry->d_name)));
	closedir(listing);
	vec_sort(names, name_compare);
	return 0;
}

int port_files_list(int device, uint32_t port, const struct schema **schema)
{
	glob_list names = { 0 };
	const int ret = sysfs_list(device, PATH("ports/%u/counters", port), &names);

	*schema = names.count
			  ? schema_intern(FAMILY_PORT, (const char *const *)names.at, names.count)
			  : NULL;
	words_free(&names);
	return ret == -ENOENT && device >= 0 ? 0 : ret;
}

int port_files_read(int device, uint32_t port, const glob_list *globs, struct values *values)
{
	const struct schema *schema;
	int failure = port_files_list(device, port, &schema);

	if (!schema)
		return failure;
	values_plan(values, schema, globs);
	for (size_t i = 0; i < schema->count; i++) {
		int ret;

		if (values->state[i] == VALUE_SKIPPED)
			continue;
		ret = sysfs_port_number(device, port, "counters", schema->name[i].text,
					&values->value[i]);
		values->state[i] = ret ? VALUE_UNKNOWN : VALUE_KNOWN;
		failure = ret && ret != -ENODATA ? ret : failure;
	}
	return failure;
}

/* A file whose own name has the prefix gets it twice, so taking it off always gives the file. */
static bool needs_device_prefix(int device, const char *name)
{
	for (enum counter_role role = ROLE_FIRST; role < ROLE_END; role++)
		if (strcmp(name, counter_role_name(role)) == 0)
			return true;
	return starts_with(name, DEVICE_TOTAL_PREFIX) || catalogue_find(FAMILY_NETDEV, name) ||
	       sysfs_port_has(device, 1, PATH("hw_counters/%s", name)) ||
	       sysfs_port_has(device, 1, PATH("counters/%s", name));
}

int device_files_list(int device, const struct schema **schema)
{
	glob_list files = { 0 }, names = { 0 };
	const int ret = sysfs_list(device, "hw_counters", &files);

	vec_for_each(file, &files) {
		const char *prefix = needs_device_prefix(device, *file) ? DEVICE_TOTAL_PREFIX : "";

		if (strcmp(*file, "lifespan") != 0)
			vec_push(&names,
				 xstrndup(PATH("%s%s", prefix, *file), sizeof(struct short_path)));
	}
	*schema = names.count ? schema_intern(FAMILY_UNKNOWN, (const char *const *)names.at,
					      names.count)
			      : NULL;
	words_free(&files);
	words_free(&names);
	return ret == -ENOENT && device >= 0 ? 0 : ret;
}

int device_files_read(int device, const struct schema *schema, const glob_list *globs,
		      struct values *values)
{
	int ret = 0;

	if (!values_plan(values, schema, globs))
		values_free(values);
	for (size_t i = 0; !ret && i < values_count(values); i++) {
		const char *name = schema->name[i].text;

		if (values->state[i] == VALUE_SKIPPED)
			continue;
		name += starts_with(name, DEVICE_TOTAL_PREFIX) ? strlen(DEVICE_TOTAL_PREFIX) : 0;
		ret = sysfs_number(device, PATH("hw_counters/%s", name), &values->value[i]);
		values->state[i] = ret ? VALUE_UNKNOWN : VALUE_KNOWN;
	}
	return ret;
}

/* A port owns 2^LMC LIDs, from its base LID on. */
static void add_lids(int device, uint32_t port, peer_list *found)
{
	uint64_t base, lmc;

	if (sysfs_port_number(device, port, ".", "lid", &base) || !base)
		return;
	if (sysfs_port_number(device, port, ".", "lid_mask_count", &lmc) || lmc > LMC_MAX)
		lmc = 0;
	for (uint64_t i = 0; i < UINT64_C(1) << lmc; i++)
		vec_push(found, peer_of_lid(base + i));
}

void port_gids_read(int device, uint32_t port, peer_list *gids)
{
	char line[64];

	for (unsigned int index = 0, empty = 0; empty < EMPTY_GIDS_MAX; index++) {
		if (sysfs_port_text(device, port, PATH("gids/%u", index), line, sizeof(line)) ==
		    -ENOENT)
			break;
		vec_push(gids, peer_of_text(line));
		empty = vec_last(gids)->text[0] ? 0 : empty + 1;
	}
}

void port_addresses_read(int device, uint32_t port, bool has_lid, char *text, size_t size)
{
	peer_list found = { 0 };

	if (has_lid)
		add_lids(device, port, &found);
	port_gids_read(device, port, &found);
	/* RoCE lists each address once for each of its versions. */
	vec_unique(&found, peer_compare);
	text[0] = '\0';
	vec_for_each(peer, &found) {
		const size_t used = strlen(text);

		if (peer->text[0] && used + 1 + strlen(peer->text) < size)
			snprintf(text + used, size - used, "%s%s", used ? "," : "", peer->text);
	}
	vec_free(&found);
}
