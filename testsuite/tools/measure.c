// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * measure ROUNDS RESET COMMAND... [:: COMMAND...]...
 *
 * Runs the commands in turn, ROUNDS times, with the shell command RESET before each. For each it
 * prints: median wall and CPU microseconds; the median of each, in thousandths of the second
 * command's in the same round; system calls; the lab's three tallies; and peak KiB.
 * System calls and memory come from one more run, in which every thread is traced. That of the
 * first command writes /tmp/recording for "floor".
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "recording.h"

#define COMMANDS_MAX 8
#define ROUNDS_MAX 1000
#define TALLIES 3
#define THREADS_MAX 1024

enum fd_kind {
	FD_OTHER,
	FD_KERNEL_FILE,
	FD_RDMA_SOCKET
};

struct command {
	char **argv;
	long wall_us[ROUNDS_MAX], cpu_us[ROUNDS_MAX];
	long calls, peak_kib, tally[TALLIES];
};

struct thread {
	pid_t tid;			    /* 0 in a free slot */
	struct __ptrace_syscall_info entry; /* the call that it is in */
};

struct tracer {
	pid_t pid;
	FILE *recording; /* or NULL */
	struct thread threads[THREADS_MAX];
	enum fd_kind fds[RECORDED_FDS];
	bool printed_since_sleep;
	/* Tracing slows a tick until it gives up on its devices, so the main thread is held
	 * meanwhile. */
	bool workers_are_busy, main_is_held;
};

static long number_after(const char *path, const char *label)
{
	const int fd = open(path, O_RDONLY);
	char text[4096] = "";
	const char *at;

	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0 || !(at = strstr(text, label)))
		err(1, "%s", path);
	close(fd);
	return strtol(at + strlen(label), NULL, 10);
}

static long tally(int i)
{
	static const char *const paths[TALLIES] = {
		"/sys/module/labhca/parameters/fw_queries",
		"/sys/module/labhca/parameters/qp_queries",
		"/sys/module/labhca/parameters/mad_queries",
	};

	return number_after(paths[i], "");
}

static pid_t start(char **argv, bool traced)
{
	const pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid > 0)
		return pid;
	if (!argv[0] || !freopen("/dev/null", "w", stdout) ||
	    !freopen("/tmp/measure.err", "w", stderr) ||
	    (traced && ptrace(PTRACE_TRACEME, 0, NULL, NULL)))
		_exit(126);
	execvp(argv[0], argv);
	_exit(127);
}

static void require_success(char **argv, int status)
{
	if (status)
		errx(1, "%s failed with wait status %d; see /tmp/measure.err", argv[0], status);
}

static void reset(char *script)
{
	char *argv[] = { "bash", "-c", script, NULL };
	int status = 0;

	if (*script)
		waitpid(start(argv, false), &status, 0);
	require_success(argv, status);
}

static void fetch(const struct tracer *tracer, uint64_t address, void *to, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process */
	const struct iovec local = { to, size }, remote = { (void *)(uintptr_t)address, size };

	if (process_vm_readv(tracer->pid, &local, 1, &remote, 1, 0) <= 0)
		err(1, "process_vm_readv");
}

static void note(struct tracer *tracer, enum step_kind kind, uint64_t fd, const void *data,
		 size_t length)
{
	const struct step step = { (uint16_t)kind, (uint16_t)fd, (uint32_t)length };

	tracer->printed_since_sleep &= kind != STEP_SLEEP;
	fwrite(&step, sizeof(step), 1, tracer->recording);
	fwrite(data, 1, length, tracer->recording);
}

static enum fd_kind kind_of(const struct tracer *tracer, uint64_t fd)
{
	return fd < RECORDED_FDS ? tracer->fds[fd] : FD_OTHER;
}

/* Records a call that has succeeded, if it asked the kernel for statistics. */
static void record_request(struct tracer *tracer, const struct thread *thread, int64_t result)
{
	const uint64_t call = thread->entry.entry.nr, *args = thread->entry.entry.args;
	const enum fd_kind kind = kind_of(tracer, args[0]);
	struct ethtool_step ethtool;
	struct ifreq request;
	char bytes[8192] = "";

	if (call == SYS_socket && result < RECORDED_FDS) {
		if (args[0] == AF_NETLINK && args[2] == NETLINK_RDMA)
			tracer->fds[result] = FD_RDMA_SOCKET;
	} else if (call == SYS_sendto && kind == FD_RDMA_SOCKET && args[2] <= sizeof(bytes)) {
		fetch(tracer, args[1], bytes, args[2]);
		note(tracer, STEP_SEND, args[0], bytes, args[2]);
	} else if (call == SYS_recvmsg && kind == FD_RDMA_SOCKET) {
		note(tracer, STEP_RECEIVE, args[0], "", 0);
	} else if (call == SYS_openat && result < RECORDED_FDS) {
		struct open_step open = { kind == FD_KERNEL_FILE ? (uint32_t)args[0] : RECORDED_FDS,
					  (uint32_t)args[2] };

		fetch(tracer, args[1], open.path, sizeof(open.path));
		if (kind != FD_KERNEL_FILE && strncmp(open.path, "/sys/", 5) != 0 &&
		    strncmp(open.path, "/proc/", 6) != 0)
			return;
		tracer->fds[result] = FD_KERNEL_FILE;
		note(tracer, STEP_OPEN, (uint64_t)result, &open,
		     offsetof(struct open_step, path) + strlen(open.path) / 4 * 4 + 4);
	} else if (call == SYS_write && args[0] == STDOUT_FILENO) {
		tracer->printed_since_sleep = true;
	} else if ((call == SYS_read || call == SYS_pread64) && kind == FD_KERNEL_FILE) {
		note(tracer, STEP_READ, args[0], "", 0);
	} else if (call == SYS_ioctl && args[1] == SIOCETHTOOL && args[0] < RECORDED_FDS) {
		fetch(tracer, args[2], &request, sizeof(request));
		memcpy(ethtool.netdev, request.ifr_name, sizeof(ethtool.netdev));
		fetch(tracer, (uintptr_t)request.ifr_data, ethtool.header, sizeof(ethtool.header));
		ethtool.header[2] = 0;
		note(tracer, STEP_ETHTOOL, args[0], &ethtool, sizeof(ethtool));
	}
}

/* A close is recorded as it begins, because another thread may get the number before it returns. */
static void record_close(struct tracer *tracer, uint64_t fd)
{
	if (kind_of(tracer, fd) != FD_OTHER)
		note(tracer, kind_of(tracer, fd) == FD_KERNEL_FILE ? STEP_CLOSE : STEP_CLOSE_SOCKET,
		     fd, "", 0);
	if (fd < RECORDED_FDS)
		tracer->fds[fd] = FD_OTHER;
}

/* After a tick's output, a wait that runs out is the wait for the next tick. */
static bool waited_for_tick(const struct tracer *tracer, const struct thread *thread,
			    int64_t result)
{
	return tracer->printed_since_sleep && thread->entry.entry.nr == SYS_ppoll && result == 0;
}

static void release_main_thread(struct tracer *tracer)
{
	if (tracer->main_is_held)
		ptrace(PTRACE_SYSCALL, tracer->pid, NULL, 0);
	tracer->workers_are_busy = tracer->main_is_held = false;
}

/* A view's workers are busy from their first request until one writes to say that all is read. */
static void hold_main_thread(struct tracer *tracer, const struct thread *thread)
{
	const uint64_t call = thread->entry.entry.nr;

	if (thread->tid == tracer->pid) {
		tracer->main_is_held = call == SYS_ppoll && tracer->workers_are_busy;
	} else if (call == SYS_sendto) {
		tracer->workers_are_busy = true;
	} else if (call == SYS_write) {
		release_main_thread(tracer);
	}
}

static void on_call(struct tracer *tracer, struct thread *thread, struct command *command)
{
	struct __ptrace_syscall_info info = { 0 };
	char path[32];

	ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof(info), &info);
	if (info.op == PTRACE_SYSCALL_INFO_EXIT && tracer->recording) {
		if (waited_for_tick(tracer, thread, info.exit.rval))
			note(tracer, STEP_SLEEP, 0, "", 0);
		else if (!info.exit.is_error)
			record_request(tracer, thread, info.exit.rval);
	}
	if (info.op == PTRACE_SYSCALL_INFO_EXIT)
		hold_main_thread(tracer, thread);
	if (info.op != PTRACE_SYSCALL_INFO_ENTRY)
		return;
	thread->entry = info;
	command->calls++;
	if (info.entry.nr == SYS_close && tracer->recording)
		record_close(tracer, info.entry.args[0]);
	if (info.entry.nr == SYS_exit_group) {
		snprintf(path, sizeof(path), "/proc/%d/status", thread->tid);
		command->peak_kib = number_after(path, "VmHWM:");
	}
}

/* With 0, finds a free slot. */
static struct thread *find_thread(struct tracer *tracer, pid_t tid)
{
	for (size_t i = 0; i < THREADS_MAX; i++)
		if (tracer->threads[i].tid == tid)
			return &tracer->threads[i];
	return NULL;
}

static size_t count_threads(const struct tracer *tracer)
{
	size_t count = 0;

	for (size_t i = 0; i < THREADS_MAX; i++)
		count += tracer->threads[i].tid != 0;
	return count;
}

/* Deals with a thread's stop, and returns the signal to resume it with. */
static int on_stop(struct tracer *tracer, pid_t tid, int stop, struct command *command)
{
	struct thread *thread = find_thread(tracer, tid);

	if (thread) {
		if (stop == (SIGTRAP | 0x80))
			on_call(tracer, thread, command);
		return (stop & 0x7f) == SIGTRAP ? 0 : stop;
	}
	/* A thread's first stop comes from being traced, and is no signal for it. */
	thread = find_thread(tracer, 0);
	if (!thread)
		errx(1, "%s has too many threads", command->argv[0]);
	*thread = (struct thread){ .tid = tid, .entry.entry.nr = UINT64_MAX };
	ptrace(PTRACE_SETOPTIONS, tid, NULL,
	       PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE);
	return 0;
}

static void trace(struct command *command, bool recorded)
{
	struct tracer tracer = { .recording = recorded ? fopen("/tmp/recording", "we") : NULL };
	struct thread *ended;
	int status;

	tracer.pid = start(command->argv, true);
	for (;;) {
		const pid_t tid = waitpid(-1, &status, __WALL);

		if (tid < 0)
			err(1, "waitpid");
		if (WIFSTOPPED(status)) {
			const int signal = on_stop(&tracer, tid, WSTOPSIG(status), command);

			if (tid != tracer.pid || !tracer.main_is_held)
				ptrace(PTRACE_SYSCALL, tid, NULL, signal);
		} else if (tid == tracer.pid) {
			break;
		} else if ((ended = find_thread(&tracer, tid))) {
			ended->tid = 0;
			/* Workers that no tick waits for end without a write. */
			if (count_threads(&tracer) == 1)
				release_main_thread(&tracer);
		}
	}
	require_success(command->argv, status);
	if (tracer.recording)
		fclose(tracer.recording);
}

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void time_once(struct command *command, long round)
{
	struct rusage usage;
	int status;

	for (int i = 0; i < TALLIES; i++)
		command->tally[i] = -tally(i);
	command->wall_us[round] = -now_us();
	wait4(start(command->argv, false), &status, 0, &usage);
	command->wall_us[round] += now_us();
	command->cpu_us[round] = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
				 usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
	for (int i = 0; i < TALLIES; i++)
		command->tally[i] += tally(i);
	require_success(command->argv, status);
}

static int long_compare(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

/* With `base`, in thousandths of it. The machine's speed drifts, so rounds are compared singly. */
static long median(const long *numbers, const long *base, long count)
{
	long sorted[ROUNDS_MAX] = { 0 };

	for (long i = 0; i < count; i++)
		sorted[i] = base && base[i] ? numbers[i] * 1000 / base[i] : numbers[i];
	qsort(sorted, (size_t)count, sizeof(*sorted), long_compare);
	return sorted[count / 2];
}

static void report(const struct command *command, const struct command *base, long rounds)
{
	printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld\n", median(command->wall_us, NULL, rounds),
	       median(command->cpu_us, NULL, rounds),
	       median(command->wall_us, base->wall_us, rounds),
	       median(command->cpu_us, base->cpu_us, rounds), command->calls, command->tally[0],
	       command->tally[1], command->tally[2], command->peak_kib);
}

int main(int argc, char **argv)
{
	static struct command commands[COMMANDS_MAX];
	const long rounds = argc > 3 ? strtol(argv[1], NULL, 10) : 0;
	size_t count = 0;

	if (rounds < 1 || rounds > ROUNDS_MAX)
		errx(2, "usage: measure ROUNDS RESET COMMAND... [:: COMMAND...]...");
	for (int i = 3; i < argc && count < COMMANDS_MAX; i++) {
		commands[count++].argv = &argv[i];
		while (i < argc && strcmp(argv[i], "::") != 0)
			i++;
		argv[i] = NULL;
	}
	for (size_t i = 0; i < count; i++) {
		reset(argv[2]);
		trace(&commands[i], i == 0);
	}
	/* Each round starts with another command, so that none always follows the same one. */
	for (long round = 0; round < rounds; round++) {
		for (size_t i = 0; i < count; i++) {
			reset(argv[2]);
			time_once(&commands[(i + (size_t)round) % count], round);
		}
	}
	for (size_t i = 0; i < count; i++)
		report(&commands[i], &commands[count > 1], rounds);
	return 0;
}
