// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/namespaces.h"

#include <dirent.h>
#include <limits.h>
#include <linux/mount.h>
#include <linux/netlink.h>
#include <pthread.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "proc/broker.h"

#define NAMES_FOLDER "/run/netns"
#define OWN_NETNS "/proc/thread-self/ns/net"

uint64_t netns_of_process(uint32_t pid)
{
	struct stat netns;

	return stat(pid ? PATH("/proc/%u/ns/net", pid) : OWN_NETNS, &netns) ? 0 : netns.st_ino;
}

/* A plain file there is a name whose namespace has gone, or is yet to be mounted on it. */
static int list_names(holder_list *holders, struct stat_error *err)
{
	DIR *folder = opendir(NAMES_FOLDER);
	const struct dirent *entry;
	struct stat own = { 0 }, netns;
	int ret = 0;

	if (!folder)
		return errno == ENOENT ? 0 : error_system(err, errno, "cannot list " NAMES_FOLDER);
	stat(OWN_NETNS, &own);
	while ((entry = readdir(folder))) {
		if (fstatat(dirfd(folder), entry->d_name, &netns, 0)) {
			if (errno != ENOENT)
				ret = error_system(err, errno,
						   "cannot see the network namespace \"%s\"",
						   entry->d_name);
		} else if (netns.st_dev == own.st_dev) {
			vec_push(holders,
				 (struct netns_holder){ netns.st_ino,
							xstrndup(entry->d_name, NAME_MAX) });
		}
	}
	closedir(folder);
	return ret;
}

/* A process that ends meanwhile can give EACCES too, but only once. Returns an errno. */
static int add_process(int proc, uint32_t pid, holder_list *holders)
{
	struct stat netns;
	struct short_path path = short_path("%u/ns/net", pid);
	int failed = fstatat(proc, path.text, &netns, 0);

	if (failed && errno == EACCES)
		failed = fstatat(proc, path.text, &netns, 0);
	if (failed)
		return errno == ENOENT || errno == ESRCH ? 0 : errno;
	vec_push(holders, (struct netns_holder){ .id = netns.st_ino, .pid = pid });
	return 0;
}

static int list_processes(holder_list *holders, struct stat_error *err)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	size_t hidden = 0;
	int cause = 0;

	if (!proc)
		return error_system(err, errno, "cannot list /proc");
	while ((entry = readdir(proc))) {
		const uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
		const int failure = pid ? add_process(dirfd(proc), pid, holders) : 0;

		hidden += failure != 0;
		cause = failure ? failure : cause;
	}
	closedir(proc);
	if (!hidden)
		return 0;
	error_system(err, cause, "cannot see the network namespace of %zu process%s", hidden,
		     hidden == 1 ? "" : "es");
	return error_hint(err, "this needs CAP_SYS_PTRACE");
}

static int holder_compare(const void *a, const void *b)
{
	const struct netns_holder *left = a, *right = b;

	if (left->id != right->id)
		return COMPARE(left->id, right->id);
	return left->name && right->name ? strcmp(left->name, right->name)
					 : COMPARE(left->pid, right->pid);
}

static bool is_privileged;

static void try_entering(void)
{
	const int own = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);

	is_privileged = own >= 0 && !setns(own, CLONE_NEWNET);
	if (own >= 0)
		close(own);
}

static bool needs_broker(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, try_entering);
	return !is_privileged;
}

static bool list_through_broker(holder_list *holders)
{
	const int fd = broker_open(BROKER_HOLDERS, NULL);
	struct broker_holder holder;

	if (fd < 0)
		return false;
	while (read(fd, &holder, sizeof(holder)) == sizeof(holder))
		vec_push(holders,
			 (struct netns_holder){
				 holder.id, holder.name[0] ? xstrndup(holder.name, NAME_MAX) : NULL,
				 holder.pid });
	close(fd);
	return true;
}

int netns_holders_list(holder_list *holders, struct stat_error *err)
{
	int of_names, of_processes;

	if (needs_broker() && list_through_broker(holders))
		return 0;
	of_names = list_names(holders, err);
	of_processes = list_processes(holders, err);
	vec_sort(holders, holder_compare);
	return of_processes ? of_processes : of_names;
}

void netns_holders_free(holder_list *holders)
{
	vec_for_each(holder, holders)
		free(holder->name);
	vec_free(holders);
}

/* Names and pids are reused, so what they lead to now may be another namespace. */
static int open_holder(uint64_t id, const char *name, uint32_t pid)
{
	const int fd = open_in(AT_FDCWD,
			       name ? PATH(NAMES_FOLDER "/%s", name) : PATH("/proc/%u/ns/net", pid),
			       O_RDONLY | O_NONBLOCK);
	struct stat netns;

	if (fd < 0)
		return fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM ? fd : -ENOENT;
	if (!fstat(fd, &netns) && netns.st_ino == id)
		return fd;
	close(fd);
	return -ENOENT;
}

static int netns_open(const struct netns_label *netns)
{
	int fd = netns->pid ? open_holder(netns->id, NULL, netns->pid) : -ENOENT;
	holder_list holders = { 0 };
	struct stat_error err;

	if (fd == -ENOENT)
		fd = open_holder(netns->id, netns->name, 0);
	if (fd != -ENOENT)
		return fd;
	netns_holders_list(&holders, &err);
	vec_for_each(holder, &holders)
		if (fd == -ENOENT && holder->id == netns->id)
			fd = open_holder(holder->id, holder->name, holder->pid);
	netns_holders_free(&holders);
	return fd;
}

/* Takes over `target`, which may be a negative errno. */
static int call_in(int target, int (*make)(void *context), void *context)
{
	const int own = target < 0 ? -1 : open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	int ret;

	if (target < 0)
		return target;
	if (own < 0 || setns(target, CLONE_NEWNET)) {
		ret = -errno;
	} else {
		ret = make(context);
		/* netns_check_privilege() showed that it may. To stay would falsify all reads. */
		if (setns(own, CLONE_NEWNET))
			abort();
	}
	close(target);
	if (own >= 0)
		close(own);
	return ret;
}

int netns_call(const struct netns_label *netns, int (*make)(void *context), void *context)
{
	return call_in(netns_open(netns), make, context);
}

/* The C library has these calls only since glibc 2.36. */
static int mount_sysfs(void *unused)
{
	const int setup = (int)syscall(SYS_fsopen, "sysfs", FSOPEN_CLOEXEC);
	int root;

	(void)unused;
	if (setup < 0)
		return -errno;
	root = (int)syscall(SYS_fsconfig, setup, FSCONFIG_CMD_CREATE, NULL, NULL, 0);
	if (!root)
		root = (int)syscall(SYS_fsmount, setup, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	root = root < 0 ? -errno : root;
	close(setup);
	return root;
}

int netns_open_sysfs(const struct netns_label *netns)
{
	return needs_broker() ? broker_open(BROKER_SYSFS, netns)
			      : netns_call(netns, mount_sysfs, NULL);
}

static int open_rdma_socket(void *unused)
{
	const int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_RDMA);

	(void)unused;
	return fd < 0 ? -errno : fd;
}

int netns_open_rdma_socket(const struct netns_label *netns)
{
	if (!netns->id || netns->id == netns_of_process(0))
		return open_rdma_socket(NULL);
	return needs_broker() ? broker_open(BROKER_RDMA_SOCKET, netns)
			      : netns_call(netns, open_rdma_socket, NULL);
}

int netns_check_privilege(struct stat_error *err)
{
	const int own = open(OWN_NETNS, O_RDONLY | O_CLOEXEC);
	int ret;

	if (own < 0)
		return error_system(err, errno, "\"netns\" cannot open " OWN_NETNS);
	ret = setns(own, CLONE_NEWNET) ? -errno : mount_sysfs(NULL);
	close(own);
	if (ret >= 0) {
		close(ret);
		return 0;
	}
	if (ret == -ENOSYS)
		return error_set(err, ENOSYS, "\"netns\" needs Linux 5.2 or later, for fsopen()");
	if (ret != -EPERM && ret != -EACCES)
		return error_system(err, -ret,
				    "\"netns\" cannot mount a network namespace's sysfs");
	error_set(err, EPERM,
		  "\"netns\" needs root: entering a network namespace is not permitted");
	return error_hint(err, "run it as root; a service needs the drop-in netns.conf, "
			       "which rdmastat-record(8) describes");
}
