// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * floor RECORDING
 *
 * The least that a command could cost: it makes the recorded requests and discards the replies.
 * It has one thread, however many the command had.
 */
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "recording.h"

static char reply[1 << 20];
static int fds[RECORDED_FDS];
static struct mnl_socket *sockets[RECORDED_FDS];

/* The requests of several threads are interleaved, so each recorded socket needs its own here. */
static struct mnl_socket *socket_for(uint16_t fd)
{
	if (!sockets[fd] && !(sockets[fd] = mnl_socket_open2(NETLINK_RDMA, SOCK_NONBLOCK)))
		_exit(2);
	return sockets[fd];
}

static int open_file(const struct open_step *step)
{
	return openat(step->folder < RECORDED_FDS ? fds[step->folder] : AT_FDCWD, step->path,
		      (int)step->flags);
}

static void ask_ethtool(int fd, const struct ethtool_step *step)
{
	struct ifreq request = { .ifr_data = reply };

	memcpy(request.ifr_name, step->netdev, sizeof(step->netdev));
	memcpy(reply, step->header, sizeof(step->header));
	ioctl(fd, SIOCETHTOOL, &request);
}

/* The benchmark's views tick every 10 ms, and waking up is a part of their cost. */
static int sleep_until_tick(void)
{
	const long tick_ns = 10000000;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return nanosleep(&(struct timespec){ .tv_nsec = tick_ns - now.tv_nsec % tick_ns }, NULL);
}

/* A missing reply would mean that this is not the work that was recorded. */
static int replay(const struct step *step)
{
	const void *data = step + 1;

	switch (step->kind) {
	case STEP_SEND:
		return mnl_socket_sendto(socket_for(step->fd), data, step->length) < 0;
	case STEP_RECEIVE:
		return mnl_socket_recvfrom(socket_for(step->fd), reply, 32768) < 0;
	case STEP_OPEN:
		fds[step->fd] = open_file(data);
		return fds[step->fd] < 0;
	case STEP_READ:
		return pread(fds[step->fd], reply, 4096, 0) < 0;
	case STEP_CLOSE:
		return close(fds[step->fd]);
	case STEP_CLOSE_SOCKET:
		mnl_socket_close(socket_for(step->fd));
		sockets[step->fd] = NULL;
		return 0;
	case STEP_ETHTOOL:
		ask_ethtool(mnl_socket_get_fd(socket_for(step->fd)), data);
		return 0;
	default:
		return sleep_until_tick();
	}
}

int main(int argc, char **argv)
{
	const int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	const char *recording;
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		return 2;
	recording = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (recording == MAP_FAILED)
		return 2;
	for (const char *at = recording; at < recording + file.st_size;) {
		const struct step *step = (const struct step *)at;

		if (replay(step))
			return 1;
		at += sizeof(*step) + step->length;
	}
	return 0;
}
