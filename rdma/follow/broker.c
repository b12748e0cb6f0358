// SPDX-License-Identifier: GPL-2.0-or-later
#include "broker.h"

#include <bsd/string.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/background.h"
#include "clients.h"
#include "kernel/pcie.h"
#include "proc/broker.h"
#include "proc/namespaces.h"
#include "proc/workloads.h"

#define REQUEST_PATIENCE_MS 1000

static int or_errno(int fd)
{
	return fd < 0 ? -errno : fd;
}

static int open_holders(void)
{
	int fd = or_errno(memfd_create("holders", MFD_CLOEXEC));
	holder_list holders = { 0 };
	struct stat_error ignored;

	netns_holders_list(&holders, &ignored);
	for (size_t i = 0; fd >= 0 && i < holders.count; i++) {
		struct broker_holder holder;

		memset(&holder, 0, sizeof(holder)); /* its padding is sent too */
		holder.id = holders.at[i].id;
		holder.pid = holders.at[i].pid;
		strlcpy(holder.name, holders.at[i].name ? holders.at[i].name : "",
			sizeof(holder.name));
		if (pwrite(fd, &holder, sizeof(holder), (off_t)(i * sizeof(holder))) !=
		    sizeof(holder)) {
			close(fd);
			fd = -ENOMEM;
		}
	}
	netns_holders_free(&holders);
	return fd;
}

static int open_requested(struct broker_request *request)
{
	struct netns_label *netns = &request->netns;

	/* The name becomes part of a path. */
	netns->name[sizeof(netns->name) - 1] = '\0';
	if (request->protocol != BROKER_PROTOCOL || strchr(netns->name, '/'))
		return -EPERM;
	switch (request->verb) {
	case BROKER_PING:
		return or_errno(memfd_create("ping", MFD_CLOEXEC));
	case BROKER_RDMA_SOCKET:
		return netns_open_rdma_socket(netns);
	case BROKER_SYSFS:
		return netns_open_sysfs(netns);
	case BROKER_HOLDERS:
		return open_holders();
	case BROKER_POD_LOGS:
		return or_errno(open(POD_LOGS, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	case BROKER_PCI_CONFIG:
		return pci_config_open(netns->name);
	default:
		return -EPERM;
	}
}

static void serve_client(int client)
{
	struct broker_request request;
	int result;

	if (poll(&(struct pollfd){ client, POLLIN }, 1, REQUEST_PATIENCE_MS) <= 0 ||
	    recv(client, &request, sizeof(request), MSG_DONTWAIT) != sizeof(request))
		return;
	result = open_requested(&request);
	broker_reply(client, result);
	if (result >= 0)
		close(result);
}

/* Shutting the listener down makes accept() give EINVAL. */
static void *serve(void *context)
{
	const struct broker *broker = context;

	for (;;) {
		const int client = accept4(broker->listener, NULL, NULL, SOCK_CLOEXEC);

		if (client >= 0) {
			serve_client(client);
			close(client);
		} else if (errno == EINVAL) {
			return NULL;
		} else {
			poll(NULL, 0, REQUEST_PATIENCE_MS);
		}
	}
}

int broker_start(struct broker *broker, struct stat_error *err)
{
	static const struct sockaddr_un address = { AF_UNIX, BROKER_SOCKET };
	const struct group *group = getgrnam(BROKER_GROUP);

	unlink(BROKER_SOCKET);
	broker->listener = listen_for_root(&address, 0, err);
	if (broker->listener >= 0) {
		if (group && (chown(BROKER_SOCKET, 0, group->gr_gid) || chmod(BROKER_SOCKET, 0660)))
			error_system(err, errno, "cannot share " BROKER_SOCKET);
		else if (!thread_start(&broker->thread, serve, broker))
			error_system(err, EAGAIN, "cannot start a thread");
		else
			return 0;
		close(broker->listener);
	}
	unlink(BROKER_SOCKET);
	return error_prefix(err, "the other services cannot see pods' devices");
}

void broker_stop(struct broker *broker)
{
	unlink(BROKER_SOCKET);
	shutdown(broker->listener, SHUT_RDWR);
	pthread_join(broker->thread, NULL);
	close(broker->listener);
}
