// SPDX-License-Identifier: GPL-2.0-or-later
#include "bind/followers.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "kernel/follow_state.h"

/* Taking back 20,000 QPs is 40,000 firmware commands. */
#define PATIENCE_MS 120000
#define UNBIND_PATIENCE_MS 10000

struct sockaddr_un loan_address(uint64_t follower)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), FOLLOW_FOLDER "/%" PRIu64 ".socket",
		 follower);
	return address;
}

/* A follower that has ended meanwhile is no error: it has no counters left to ask about. */
static int connect_all(struct loan *loan, const struct link *link, struct stat_error *err)
{
	follow_states states = follow_states_read(link->dev, true);
	int ret = 0;

	*loan = (struct loan){ .link = *link };
	for (size_t i = 0; !ret && i < states.count; i++) {
		const struct sockaddr_un address = loan_address(states.at[i].id);
		const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

		if (fd >= 0 && !connect(fd, (const struct sockaddr *)&address, sizeof(address))) {
			vec_push(&loan->lenders, (struct lender){ states.at[i].id, fd });
			continue;
		}
		if (errno != ENOENT && errno != ECONNREFUSED)
			ret = error_system(err, errno, "cannot reach the \"qp follow\" of %s",
					   link->name);
		if (fd >= 0)
			close(fd);
	}
	follow_states_free(&states);
	return ret;
}

/* Gives -ESRCH if the follower has ended. After a timeout, an answer would be to the wrong call. */
static int call(const struct loan *loan, struct lender *lender, const struct loan_request *request,
		size_t qps, struct loan_reply *reply)
{
	const size_t size = offsetof(struct loan_request, lqpns) + qps * sizeof(request->lqpns[0]);
	const int patience_ms = request->verb == LOAN_UNBIND ? UNBIND_PATIENCE_MS : PATIENCE_MS;
	struct pollfd answer = { lender->fd, POLLIN };
	const bool is_sent = send(lender->fd, request, size, MSG_NOSIGNAL) > 0;

	if (is_sent && !TEMP_FAILURE_RETRY(poll(&answer, 1, patience_ms))) {
		shutdown(lender->fd, SHUT_RDWR);
		error_set(&reply->err, ETIMEDOUT, "the \"qp follow\" of %s does not answer",
			  loan->link.name);
		return error_hint(&reply->err,
				  "it may be stopped, or wait for firmware that is stuck");
	}
	if (!is_sent || recv(lender->fd, reply, sizeof(*reply), 0) != sizeof(*reply))
		return error_set(&reply->err, ESRCH, "the \"qp follow\" of %s has ended",
				 loan->link.name);
	return -reply->err.cause;
}

static int call_all(struct loan *loan, enum loan_verb verb, struct stat_error *err)
{
	const struct loan_request request = { .verb = verb, .dev = loan->link.dev };
	int ret = 0;

	vec_for_each(lender, &loan->lenders) {
		struct loan_reply reply;
		const int own = call(loan, lender, &request, 0, &reply);

		if (own && own != -ESRCH) {
			*err = reply.err;
			ret = own;
		}
	}
	return ret;
}

int loan_open(struct loan *loan, const struct link *link, struct stat_error *err)
{
	int ret = connect_all(loan, link, err);

	if (!ret)
		ret = call_all(loan, LOAN_CATCH_UP, err);
	if (ret)
		loan_close(loan);
	return ret;
}

int loan_split(struct loan *loan, uint64_t kept, const id_list *lqpns, uint32_t *cntn,
	       struct stat_error *err)
{
	struct loan_request request = { kept, LOAN_SPLIT, loan->link.dev };
	struct loan_reply reply = { 0 };
	int ret =
		error_set(&reply.err, ESRCH, "the \"qp follow\" of %s has ended", loan->link.name);

	if (lqpns->count > LOAN_QPS_MAX)
		return error_set(err, E2BIG, "a counter cannot hold %zu QPs", lqpns->count);
	for (size_t i = 0; i < lqpns->count; i++)
		request.lqpns[i] = lqpns->at[i];
	for (size_t i = 0; ret == -ESRCH && i < loan->lenders.count; i++)
		ret = call(loan, &loan->lenders.at[i], &request, lqpns->count, &reply);
	if (ret)
		*err = reply.err;
	else
		*cntn = reply.cntn;
	/* A counter that nobody follows any longer has no QPs to lend. */
	if (ret == -ESRCH)
		err->cause = ENOENT;
	return ret ? -err->cause : 0;
}

int loan_return(struct loan *loan, struct stat_error *err)
{
	return call_all(loan, LOAN_RETURN, err);
}

void loan_close(struct loan *loan)
{
	vec_for_each(lender, &loan->lenders)
		close(lender->fd);
	vec_free(&loan->lenders);
}

int followers_expect_unbind(const struct link *link, struct stat_error *err)
{
	struct loan loan;
	int ret = connect_all(&loan, link, err);

	if (!ret)
		ret = call_all(&loan, LOAN_UNBIND, err);
	loan_close(&loan);
	return ret;
}
