// SPDX-License-Identifier: GPL-2.0-or-later
#include "joblog/failure.h"

#include <bsd/string.h>
#include <stdio.h>
#include <time.h>

#include "base/numbers.h"
#include "base/times.h"
#include "kernel/addresses.h"

#define STATUS_FLUSH 5
#define STATUS_RETRIES_EXCEEDED 12

/* A failure that has no verbs status. */
struct other_failure {
	enum weight weight;
	struct wc_status what;
};

#define SEE_PEER_FIRST "See whether the peer's process failed first."

static const struct other_failure
	no_connection = { WEIGHT_FAILURE,
			  { "connect-failed", "a QP could not be connected",
			    "The QP could not be set up towards its peer, so nothing was sent.",
			    "On RoCE the GID index is wrong or has moved, there is no route, or "
			    "ARP got no answer, as between rails that are not connected.",
			    "Compare the GID index, the subnets and the ARP settings of both "
			    "links." } },
	no_memory = { WEIGHT_FAILURE,
		      { "registration-failed", "memory or a queue could not be registered",
			"The driver refused a memory region or a queue.",
			"With \"Cannot allocate memory\", mostly the process's limit of locked "
			"memory, which it inherits from slurmd or the container runtime. For GPU "
			"memory, GPUDirect may be missing.",
			"Run \"ulimit -l\" inside the job. It should say unlimited." } },
	port_down = { WEIGHT_OUTAGE,
		      { "port-error", "the link went down", "The link left the active state.",
			"A cable, a transceiver or the switch port, or the netdev was set down.",
			"Find out how long and how often it was down, and why.", "link_downed" } },
	device_fatal = { WEIGHT_FAILURE,
			 { "device-error", "the adapter failed", "All of the adapter's QPs died.",
			   "A firmware or PCIe fault, or a reset of the device.",
			   "Read the kernel log." } },
	queue_fatal = { WEIGHT_FAILURE,
			{ "queue-error", "a queue failed",
			  "A QP or a completion queue failed, outside any request of its own.",
			  "The peer sent an invalid request or a wrong rkey, or the queue overran.",
			  "Read the peer's log: its completion names the request." } },
	notice = { WEIGHT_NOTICE,
		   { "event", "an event that is no failure",
		     "A link or a QP came up, or an address or the subnet manager changed.", NULL,
		     "Look for another line. After a change of the GID table, see that the GID "
		     "index is still right." } },
	over_tcp = { WEIGHT_NOTICE,
		     { "tcp-fallback", "NCCL used TCP, and no RDMA",
		       "That is no error, but between hosts it is far slower than RDMA.",
		       "Mostly NCCL found no link: the container lacks /dev/infiniband or "
		       "libibverbs, NCCL_IB_HCA matches none, or NCCL_IB_DISABLE is set.",
		       "Run \"ibv_devinfo\" inside the job, and look at those two variables." } },
	cancelled = { WEIGHT_FLUSH,
		      { "flushed", "a request was cancelled",
			"The request was cancelled because its endpoint was being closed.",
			"An earlier error, or a normal teardown. It is never the first fault.",
			"Find the first line with another error, on this host or its peer." } },
	of_provider = { WEIGHT_FAILURE,
			{ "provider-error", "an error of libfabric's provider",
			  "A request failed. The number is the provider's own, and no verbs "
			  "status.",
			  NULL, "Look it up in the provider's manual, such as fi_efa(7)." } },
	efa_bad_memory = { WEIGHT_FAILURE,
			   { "efa-bad-memory", "the peer denied access to its memory",
			     "The peer has no region with that key and address.",
			     "Often the peer freed the memory, or was exiting.", SEE_PEER_FIRST } },
	efa_no_qp = { WEIGHT_FAILURE,
		      { "efa-no-qp", "the peer has no such QP",
			"The peer's adapter answered that the QP does not exist.",
			"The peer's process has ended. The network is not at fault.",
			"Read the peer's log for the first error." } },
	efa_no_buffer = { WEIGHT_FAILURE,
			  { "efa-no-buffer", "the peer had no receive buffer",
			    "The peer had no receive buffer, each time that the request was sent.",
			    "The receiving program posts buffers too slowly, or has stalled.",
			    "Look at the receiving process. The network is not at fault." } },
	efa_silent = { WEIGHT_FAILURE,
		       { "efa-unresponsive", "the peer stopped answering",
			 "The peer did not answer in time.",
			 "The peer's process, adapter or instance failed.", SEE_PEER_FIRST,
			 "unresponsive_remote_events retrans_timeout_events" } },
	efa_unreachable = {
		WEIGHT_FAILURE,
		{ "efa-unreachable", "the peer never answered",
		  "No packet has ever come back from this peer.",
		  "The security group blocks EFA, or the instances are in different "
		  "subnets, or the peer is gone.",
		  "See that the security group allows all traffic from and to itself." }
	};

/* The last two are libfabric's own numbers for a 13, after a handshake and before one. */
static const struct {
	uint64_t number;
	const struct other_failure *failure;
} efa_errors[] = {
	{ 1, &cancelled },	{ 7, &efa_bad_memory }, { 9, &efa_no_qp },
	{ 10, &efa_no_buffer }, { 13, &efa_silent },	{ 15, &efa_unreachable },
	{ 4124, &efa_silent },	{ 4126, &efa_silent },
};

static struct value number_of(const struct message *message, enum clue clue, uint64_t max)
{
	const char *text = message->clues[clue];
	struct stat_error err;
	uint64_t number;

	return number_parse(text, strlen(text), 0, max, &number, &err) ? ABSENT_VALUE
								       : number_value(number);
}

/* peer_of_text() would take a bare number for a LID. */
static struct peer gid_of(const char *text)
{
	return strpbrk(text, ":.") ? peer_of_text(text) : (struct peer){ "" };
}

struct peer message_peer(const struct message *message)
{
	const struct peer by_gid = gid_of(message->clues[CLUE_PEER_GID]);

	/* On RoCE the field holds 0 or a UDP port, and neither is a unicast LID. */
	return by_gid.text[0] ? by_gid : peer_of_text(message->clues[CLUE_PEER_LID]);
}

/* A time that names its zone is preferred, since containers and their hosts often differ in it. */
static void set_time(const struct message *message, struct failure *failure)
{
	char text[1 + CLUE_SIZE];
	struct stat_error err;
	struct tm fields = { 0 };
	int64_t ns;

	failure->has_zone = message->clues[CLUE_ZONED_TIME][0] || message->clues[CLUE_EPOCH][0];
	if (message->clues[CLUE_ZONED_TIME][0])
		strlcpy(text, message->clues[CLUE_ZONED_TIME], sizeof(text));
	else if (message->clues[CLUE_EPOCH][0])
		snprintf(text, sizeof(text), "@%s", message->clues[CLUE_EPOCH]);
	else if (strptime(message->clues[CLUE_CTIME], "%b %d %T %Y", &fields))
		strftime(text, sizeof(text), "%F %T", &fields);
	else
		strlcpy(text, message->clues[CLUE_LOCAL_TIME], sizeof(text));
	/* A clock that has never been set counts from 1970. */
	failure->time = time_parse(text, 0, 0, &ns, &err) || ns < 1000000000 * NS_PER_S
				? ABSENT_VALUE
				: time_value(ns);
}

/* EFA's text goes on with addresses, and the plug-in's ends with a bracket of its own. */
static void set_words(const char *words, struct failure *failure)
{
	const char *addresses = strstr(words, " My EFA addr");
	size_t length = addresses ? (size_t)(addresses - words) : strlen(words);
	int open = 0;

	for (size_t i = 0; i < length; i++)
		if ((open += (words[i] == '(') - (words[i] == ')')) < 0)
			length = i;
	while (length && words[length - 1] == ' ')
		length--;
	snprintf(failure->words, sizeof(failure->words), "%.*s", (int)length, words);
}

/* The words are those of ibv_event_type_str(). */
static const struct other_failure *of_event(const char *words)
{
	static const struct {
		const char *words;
		const struct other_failure *failure;
	} events[] = {
		{ "port error", &port_down },	      { "local catastrophic error", &device_fatal },
		{ "queue error", &queue_fatal },      { "queue catastrophic error", &queue_fatal },
		{ "SRQ catastrophic", &queue_fatal }, { "CQ error", &queue_fatal },
		{ "port active", &notice },	      { " change", &notice },
		{ "client reregistration", &notice }, { "communication established", &notice },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (strstr(words, events[i].words))
			return events[i].failure;
	return NULL;
}

/* GIDs of InfiniBand and of EFA start with fe80 too, and are right. */
static const char *note_of(const struct message *message, const struct failure *failure)
{
	if (failure->status.number != STATUS_RETRIES_EXCEEDED || !message->clues[CLUE_ROCE][0] ||
	    !starts_with(failure->peer.text, "fe80:"))
		return NULL;
	return "The peer's GID is link-local, and no router forwards that. If the hosts are in "
	       "different subnets, that is the cause: set the GID index to that of a RoCE v2 GID "
	       "with an IP address.";
}

static const struct other_failure *of_other_provider(const struct message *message,
						     struct value number)
{
	for (size_t i = 0; message->clues[CLUE_EFA][0] && i < ARRAY_SIZE(efa_errors); i++)
		if (efa_errors[i].number == number.number)
			return efa_errors[i].failure;
	return number_of(message, CLUE_ERRNO, UINT16_MAX).number == ECANCELED ? &cancelled
									      : &of_provider;
}

/* A provider's number is a verbs status only if it comes with that status's own text. */
static const struct wc_status *verbs_status(const struct message *message,
					    const struct failure *failure)
{
	const uint64_t number = failure->vendor_err.number;

	if (message->kind == MESSAGE_COMPLETION)
		return wc_status_find(message->clues[CLUE_STATUS]);
	return message->kind == MESSAGE_PROVIDER && !message->clues[CLUE_EFA][0] &&
			       number < WC_STATUS_COUNT &&
			       strcmp(failure->words, wc_statuses[number].text) == 0
		       ? &wc_statuses[number]
		       : NULL;
}

static const struct other_failure *other_failure(const struct message *message,
						 const struct failure *failure)
{
	switch (message->kind) {
	case MESSAGE_PROVIDER:
		return of_other_provider(message, failure->vendor_err);
	case MESSAGE_CONNECT:
		return &no_connection;
	case MESSAGE_MEMORY:
		return &no_memory;
	case MESSAGE_SOCKETS:
		return &over_tcp;
	case MESSAGE_EVENT:
		return of_event(failure->words);
	default:
		return NULL;
	}
}

bool failure_of(const struct message *message, struct failure *failure)
{
	const struct other_failure *other;

	*failure = (struct failure){
		.library = message->library,
		.status = ABSENT_VALUE,
		.vendor_err = number_of(message, CLUE_VENDOR_ERR, UINT32_MAX),
		.pid = number_of(message, CLUE_PID, INT32_MAX),
		.port = number_of(message, CLUE_PORT, UINT8_MAX),
		.lqpn = number_of(message, CLUE_LQPN, UINT32_MAX),
		.rqpn = number_of(message, CLUE_RQPN, UINT32_MAX),
		.address = gid_of(message->clues[CLUE_GID]),
		.peer = message_peer(message),
	};
	strlcpy(failure->host, message->clues[CLUE_HOST], sizeof(failure->host));
	strlcpy(failure->device, message->clues[CLUE_DEVICE], sizeof(failure->device));
	strlcpy(failure->peer_host, message->clues[CLUE_PEER_HOST], sizeof(failure->peer_host));
	set_words(message->clues[CLUE_WORDS], failure);
	set_time(message, failure);
	failure->what = verbs_status(message, failure);
	if (failure->what) {
		failure->status = number_value((uint64_t)(failure->what - wc_statuses));
		failure->weight =
			failure->status.number == STATUS_FLUSH ? WEIGHT_FLUSH : WEIGHT_FAILURE;
		if (message->kind == MESSAGE_PROVIDER)
			failure->vendor_err = ABSENT_VALUE;
		failure->note = note_of(message, failure);
		return failure->status.number > 0;
	}
	other = other_failure(message, failure);
	if (other) {
		failure->what = &other->what;
		failure->weight = message->clues[CLUE_RETRYING][0] ? WEIGHT_RETRY : other->weight;
		if (failure->weight == WEIGHT_RETRY)
			failure->note =
				"NCCL tried again, and the log does not say that it gave up.";
	}
	return other;
}
