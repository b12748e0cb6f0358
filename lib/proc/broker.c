// SPDX-License-Identifier: GPL-2.0-or-later
#include "proc/broker.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#define PATIENCE_S 3

/* A reply is an int, and comes with a descriptor unless that is negative. */
struct reply {
	int result;
	struct iovec data;
	struct msghdr message;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void reply_init(struct reply *reply, int result)
{
	*reply = (struct reply){ result, { &reply->result, sizeof(reply->result) } };
	reply->message =
		(struct msghdr){ .msg_iov = &reply->data,
				 .msg_iovlen = 1,
				 .msg_control = reply->control,
				 .msg_controllen = result < 0 ? 0 : sizeof(reply->control) };
}

void broker_reply(int client, int result)
{
	struct cmsghdr *header;
	struct reply reply;

	reply_init(&reply, result);
	header = CMSG_FIRSTHDR(&reply.message);
	if (header) {
		header->cmsg_len = CMSG_LEN(sizeof(result));
		header->cmsg_level = SOL_SOCKET;
		header->cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(header), &result, sizeof(result));
	}
	sendmsg(client, &reply.message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static int receive(int fd)
{
	const struct cmsghdr *header;
	struct reply reply;

	reply_init(&reply, 0);
	if (TEMP_FAILURE_RETRY(recvmsg(fd, &reply.message, MSG_CMSG_CLOEXEC)) !=
	    sizeof(reply.result))
		return -EPERM;
	header = CMSG_FIRSTHDR(&reply.message);
	if (!header)
		return reply.result < 0 ? reply.result : -EMFILE;
	memcpy(&reply.result, CMSG_DATA(header), sizeof(reply.result));
	return reply.result;
}

int broker_open(enum broker_verb verb, const struct netns_label *netns)
{
	static const struct sockaddr_un address = { AF_UNIX, BROKER_SOCKET };
	static const struct timeval patience = { PATIENCE_S };
	const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct broker_request request = { BROKER_PROTOCOL, verb };
	int ret = -EPERM;

	if (fd < 0)
		return -errno;
	if (netns)
		request.netns = *netns;
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (!connect(fd, (const struct sockaddr *)&address, sizeof(address)) &&
	    send(fd, &request, sizeof(request), MSG_NOSIGNAL) > 0)
		ret = receive(fd);
	close(fd);
	return ret;
}

bool broker_answers(void)
{
	const int fd = broker_open(BROKER_PING, NULL);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}
