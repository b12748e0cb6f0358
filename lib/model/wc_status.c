// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/wc_status.h"

#include <ctype.h>
#include <strings.h>

#include "base/numbers.h"

#define WHY_RD                                                                                     \
	"Only the reliable datagram transport has this status, and libibverbs does not offer it.", \
		"Check that the number is the completion's status, and not its vendor_err."

const struct wc_status wc_statuses[WC_STATUS_COUNT] = {
	{ "IBV_WC_SUCCESS", "success", "The work request completed. This is no error." },
	{ "IBV_WC_LOC_LEN_ERR", "local length error",
	  "A message was longer than the receive buffer posted for it, or a send was longer than "
	  "the port allows.",
	  "The two ends disagree on a message's size, as when the ranks of a job pass different "
	  "counts or settings. On a UD QP, the buffer may lack the 40 bytes for the GRH.",
	  "Compare the sizes, the library settings and the MTU (\"rdmastat -d show all\") on both "
	  "ends. A path MTU that differs between the two QPs gives this too.",
	  "resp_local_length_error resp_cqe_error req_cqe_error",
	  "req_remote_invalid_request req_cqe_error" },
	{ "IBV_WC_LOC_QP_OP_ERR", "local QP operation error",
	  "The adapter found a work request that does not fit its QP.",
	  "The program posted an operation that this QP cannot do, or overwrote its own queue.",
	  "Check the opcode and the number of segments against the QP's type and limits, and read "
	  "the kernel log.",
	  "req_cqe_error resp_cqe_error" },
	{ "IBV_WC_LOC_EEC_OP_ERR", "local EE context operation error",
	  "The adapter found a work request that does not fit its end-to-end context.", WHY_RD },
	{ "IBV_WC_LOC_PROT_ERR", "local protection error",
	  "A local buffer is not in a memory region that allows the operation.",
	  "A wrong lkey, address or length, or memory that was deregistered. With GPU memory, also "
	  "PCIe ACS or an IOMMU that blocks the adapter's access.",
	  "Check the registration of the buffer. With GPUDirect, look for ACSCtl in \"lspci -vvv\" "
	  "and for IOMMU faults in the kernel log.",
	  "req_cqe_error resp_cqe_error", "req_cqe_error" },
	{ "IBV_WC_WR_FLUSH_ERR", "Work Request Flushed Error",
	  "The request was cancelled because its QP was already in the error state.",
	  "An earlier error on this QP, or a normal teardown. It is never the first fault.",
	  "Find the first completion with another status, on this host or its peer.",
	  "req_cqe_flush_error resp_cqe_flush_error" },
	{ "IBV_WC_MW_BIND_ERR", "memory management operation error",
	  "Binding a memory window, or registering or invalidating memory through the QP, failed.",
	  "The region lacks the right to bind, or the key, the range or the protection domain is "
	  "wrong.",
	  "Check the access flags of the region and the state of the key.", "req_cqe_error" },
	{ "IBV_WC_BAD_RESP_ERR", "bad response error",
	  "The peer answered with an opcode that does not fit the request.",
	  "Another QP's packets reach this one, as after a stale connection, or an adapter is at "
	  "fault.",
	  "Check that both QPs name each other, and compare the firmware of the two adapters.",
	  "req_cqe_error" },
	{ "IBV_WC_LOC_ACCESS_ERR", "local access error",
	  "An incoming RDMA write with immediate data was denied access to this host's memory.",
	  "The peer used a wrong rkey, address or length, or the region does not allow remote "
	  "writes.",
	  "Check the region's access flags, and that it lives as long as the peer uses it.",
	  "resp_remote_access_errors resp_cqe_error", "req_remote_access_errors req_cqe_error" },
	{ "IBV_WC_REM_INV_REQ_ERR", "remote invalid request error",
	  "The peer refused the request as invalid.",
	  "The message was longer than the peer's receive buffer, its QP does not allow the "
	  "operation, or too many reads were outstanding.",
	  "Compare message sizes, the path MTU, qp_access_flags and max_rd_atomic on both ends.",
	  "req_remote_invalid_request req_cqe_error", "resp_local_length_error resp_cqe_error" },
	{ "IBV_WC_REM_ACCESS_ERR", "remote access error", "The peer denied access to its memory.",
	  "A wrong or stale rkey, address or length. Often the peer freed the memory, or was "
	  "exiting.",
	  "See whether the peer's process failed first, and then check its region's access flags.",
	  "req_remote_access_errors req_cqe_error", "resp_remote_access_errors" },
	{ "IBV_WC_REM_OP_ERR", "remote operation error",
	  "The request was valid, but the peer could not carry it out.",
	  "A fault on the peer, usually a receive buffer that is not properly registered.",
	  "Read the peer's log: its own completion, often a local protection error, names the "
	  "cause.",
	  "req_cqe_error", "resp_cqe_error" },
	{ "IBV_WC_RETRY_EXC_ERR", "transport retry counter exceeded",
	  "The peer did not acknowledge a request, although it was sent as often as the QP allows.",
	  "The peer's process or host died, a link on the path went down, or packets are lost. If "
	  "it fails on the first message, the address, GID index, MTU or partition is wrong.",
	  "See whether the peer's process failed first. If not, run \"rdma statistic check\" on "
	  "both hosts, see that the GID index (NCCL_IB_GID_INDEX, UCX_IB_GID_INDEX) is that of a "
	  "routable RoCE v2 GID, and look at the switches between them. A longer timeout "
	  "(NCCL_IB_TIMEOUT, UCX_RC_TIMEOUT) only rides out short outages.",
	  "req_transport_retries_exceeded local_ack_timeout_err roce_adp_retrans packet_seq_err "
	  "req_cqe_error link_downed",
	  "duplicate_request out_of_sequence rx_icrc_encapsulated port_rcv_errors rx_discards_phy "
	  "link_downed" },
	{ "IBV_WC_RNR_RETRY_EXC_ERR", "RNR retry counter exceeded",
	  "The peer had no receive buffer, each time that the request was sent.",
	  "The receiving program posts buffers too slowly, or has stalled.",
	  "Post receives earlier or more of them, or raise rnr_retry (7 is for ever) and the "
	  "receiver's RNR timer (min_rnr_timer; 0 is the longest, 655 ms). The network is not at "
	  "fault.",
	  "req_rnr_retries_exceeded rnr_nak_retry_err req_cqe_error", "out_of_buffer" },
	{ "IBV_WC_LOC_RDD_VIOL_ERR", "local RDD violation error",
	  "The QP and its end-to-end context are in different reliable datagram domains.", WHY_RD },
	{ "IBV_WC_REM_INV_RD_REQ_ERR", "remote invalid RD request",
	  "The peer refused a reliable datagram, for its Q_Key or its domain.", WHY_RD },
	{ "IBV_WC_REM_ABORT_ERR", "aborted error", "The peer aborted the operation.",
	  "The peer's QP failed or was destroyed while the message was under way.",
	  "Read the peer's log for the first error.", "req_cqe_error resp_cqe_error" },
	{ "IBV_WC_INV_EECN_ERR", "invalid EE context number",
	  "The request named an end-to-end context that does not exist.", WHY_RD },
	{ "IBV_WC_INV_EEC_STATE_ERR", "invalid EE context state",
	  "The request's end-to-end context is in a state that does not allow it.", WHY_RD },
	{ "IBV_WC_FATAL_ERR", "fatal error", "The adapter failed.",
	  "A firmware or PCIe fault, or a reset of the device.",
	  "Read the kernel log, and run \"rdma statistic check\" on this host.", NULL,
	  "local_ack_timeout_err req_transport_retries_exceeded" },
	{ "IBV_WC_RESP_TIMEOUT_ERR", "response timeout error",
	  "No response came in time. It is mostly reported for management datagrams.",
	  "The subnet manager or the remote agent is down, overloaded or out of reach.",
	  "Check the subnet manager with \"sminfo\", and the state of the links on the path.",
	  "link_downed", "VL15_dropped" },
	{ "IBV_WC_GENERAL_ERR", "general error", "An error that has no status of its own.",
	  "It depends on the driver.",
	  "Look up the completion's vendor_err with the adapter's vendor, and read the kernel log.",
	  "req_cqe_error resp_cqe_error" },
	{ "IBV_WC_TM_ERR", "TM error",
	  "An operation on the adapter's list of tags to match failed.",
	  "Often a tag was to be removed that a message had just matched.",
	  "This is for the MPI library to handle. If it does not, turn its tag matching offload "
	  "off." },
	{ "IBV_WC_TM_RNDV_INCOMPLETE", "TM software rendezvous",
	  "A tag matched, but the adapter leaves the rest of the rendezvous to software.",
	  "The adapter could not fetch the data itself, as when the buffer is too small.",
	  "This is for the MPI library to handle, and is no fault of the network." },
};

/* How the kernel, UCX and Open MPI word them, where that differs. */
static const struct {
	const char *text;
	uint8_t number;
} other_texts[] = {
	{ "local length", 1 },
	{ "local QP operation", 2 },
	{ "local protection", 4 },
	{ "WR flushed", 5 },
	{ "memory bind operation error", 6 },
	{ "memory window bind", 6 },
	{ "memory window bind error", 6 },
	{ "bad response", 7 },
	{ "local access", 8 },
	{ "invalid request error", 9 },
	{ "invalid request", 9 },
	{ "remote invalid request", 9 },
	{ "remote access", 10 },
	{ "remote OP", 11 },
	{ "transport retry count exceeded", 12 },
	{ "retry exceeded error", 12 },
	{ "RNR retry count exceeded", 13 },
	{ "receiver not ready retry exceeded error", 13 },
	{ "receive-no-ready retry count exceeded", 13 },
	{ "operation aborted", 16 },
	{ "remote side aborted", 16 },
};

static const char *skip_marks(const char *text)
{
	while (*text && strchr(" _=:()\"',.", *text))
		text++;
	return text;
}

/* What follows `start` in the text, or NULL. Case, spaces and punctuation make no difference. */
static const char *after(const char *text, const char *start)
{
	for (text = skip_marks(text); *(start = skip_marks(start)); text = skip_marks(text + 1))
		if (tolower((unsigned char)*text) != tolower((unsigned char)*start++))
			return NULL;
	return text;
}

static bool is_number(const char *text, size_t wanted)
{
	const size_t length = strcspn(text, " ),.");
	struct stat_error err;
	uint64_t number;

	return !number_parse(text, length, 0, UINT8_MAX, &number, &err) && number == wanted &&
	       !text[length + strspn(text + length, " ),.")];
}

/* Programs often add the number, as in "IBV_WC_RETRY_EXC_ERR(12)". */
static bool is_called(const char *word, const char *name, size_t number)
{
	const char *rest = after(word, name);

	return rest && (!*rest || is_number(rest, number));
}

const struct wc_status *wc_status_find(const char *word)
{
	static const char *const prefixes[] = { "with", "status", "error", "IBV_WC_", "IB_WC_" };

	/* NCCL's plug-in for libfabric puts this before a provider's own number. */
	if (starts_with(word, "Error:"))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *rest = after(word, prefixes[i]);

		word = rest ? rest : word;
	}
	for (size_t i = 0; i < WC_STATUS_COUNT; i++)
		if (is_number(word, i) || is_called(word, wc_statuses[i].text, i) ||
		    is_called(word, wc_statuses[i].name + strlen("IBV_WC_"), i))
			return &wc_statuses[i];
	for (size_t i = 0; i < ARRAY_SIZE(other_texts); i++)
		if (is_called(word, other_texts[i].text, other_texts[i].number))
			return &wc_statuses[other_texts[i].number];
	return NULL;
}
