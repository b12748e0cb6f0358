// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines are made up, after the formats of NCCL 2.3 to 2.30, UCX and libfabric. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "cmd/commands.h"
#include "joblog/steps.h"
#include "unit.h"

#define WARN "n1:40:51 [3] transport/net_ib.cc:99 NCCL WARN "
#define GOT "NET/IB: Got completion from peer "
#define GIDS " localGid ::ffff:192.0.2.1 remoteGids::ffff:192.0.2.7"
#define NCCL_222(socket, status, rail)                                                   \
	GOT socket "<4000> with status=" status " opcode=0 len=0 vendor err 129 (Recv) " \
		   "localGid ::ffff:192.0.2.1 remoteGids::ffff:" rail " hca mlx5_2\n"
#define LINE NCCL_222("10.0.0.3", "12", "192.0.2.7")
#define LINE_SAYS "dev=mlx5_2 address=192.0.2.1 peer=192.0.2.7 at=10.0.0.3 vendor=129"
#define UCX(writer) "[" writer ":0:77] ib_mlx5_log.c:179  "
#define UCX_HEAD(text) text " on mlx5_1:2/IB (synd 0x15 vend 0x81 hw_synd 0/0)\n"
#define UCX_SAYS " dev=mlx5_1 port=2 vendor=129"
#define UCX_PEER(lid) \
	"RC QP 0xb2 wqe[4]: SEND s-e [inl len 8] [rqpn 0x63 dlid=" lid " sl=0 port=1]\n"
#define OFI "NET/OFI Request 0x7f00 completed with error. "
#define EFA_ENDS                                                                        \
	" My EFA addr: fi_addr_efa://[fe80::a:1]:0:7 My host id: i-0aa Peer EFA addr: " \
	"fi_addr_efa://[fe80::b:2]:1:8 Peer host id: i-0bb). Completed length: 0"
#define EFA_SAYS " address=fe80::a:1 peer=fe80::b:2 at=i-0bb"
#define RXM \
	"libfabric:40:1798196400::ofi_rxm:cq:rxm_handle_comp_error():1<warn> fi_cq_readerr: err: "
#define RETRYING \
	"Call to ibv_modify_qp failed with 110 Connection timed out, retrying 1/35 after 9 msec\n"
#define RETRY "IBV_WC_RETRY_EXC_ERR "

static void say_text(FILE *out, const char *key, const char *text)
{
	if (text && text[0])
		fprintf(out, " %s=%s", key, text);
}

static void say_number(FILE *out, const char *key, struct value value)
{
	if (value_is_known(value))
		fprintf(out, " %s=%" PRIu64, key,
			value.type == TYPE_TIME ? (uint64_t)(value.ns / NS_PER_S) : value.number);
}

/* As a shell would split it, with a URL for the variable. */
static void assert_parses(const char *command)
{
	char *text = xstrdup(command), *rest = text;
	struct command_line line = { 0 };
	struct stat_error err = { 0 };
	struct request request;
	word_list args = { 0 };

	assert_string_equal(strsep(&rest, " "), "rdmastat");
	while (rest)
		vec_push(&args, strsep(&rest, " "));
	assert_int_equal(command_line_split(args.at, args.count, &line, &err), 0);
	if (request_parse(&statistic_command, &line, 0, &request, &err))
		fail_msg("%s: %s", command, err.what);
	request_free(&request);
	vec_free(&line.words);
	vec_free(&args);
	free(text);
}

/* All that was read, as one line to be freed. The bytes come in pieces of three. */
static char *read_log(const char *bytes, size_t size, bool with_commands)
{
	struct joblog *log = xcalloc(1, sizeof(*log));
	const struct failure *first = &log->first;
	step_list steps = { 0 };
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	for (size_t i = 0; i < size; i += 3)
		joblog_add(log, bytes + i, size - i < 3 ? size - i : 3);
	joblog_add(log, "\n", 1);
	if (first->what) {
		fputs(first->what->name, out);
		say_number(out, "time", first->time);
		say_text(out, "host", first->host);
		say_number(out, "pid", first->pid);
		say_text(out, "dev", first->device);
		say_number(out, "port", first->port);
		say_text(out, "address", first->address.text);
		say_text(out, "peer", first->peer.text);
		say_text(out, "at", first->peer_host);
		say_number(out, "vendor", first->vendor_err);
		say_number(out, "lqpn", first->lqpn);
		say_number(out, "rqpn", first->rqpn);
		say_text(out, "words", first->words);
		say_text(out, "note", first->note ? "yes" : "");
		say_text(out, "unread", log->unread ? "yes" : "");
		say_text(out, "most", joblog_common_peer(log).rail);
		say_text(out, "most_at", joblog_common_peer(log).host);
		steps = joblog_steps(log);
	}
	vec_for_each(step, &steps) {
		assert_parses(step->command);
		if (with_commands)
			fprintf(out, "\n%s: %s", step->host ? step->host : "*", step->command);
	}
	fclose(out);
	vec_free(&steps);
	joblog_free(log);
	free(log);
	return text;
}

struct row_of_test {
	const char *log, *read; /* nothing is read of a line that is refused */
};

static void assert_rows(const struct row_of_test *rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *read = read_log(rows[i].log, strlen(rows[i].log), strchr(rows[i].read, '\n'));

		if (strcmp(read, rows[i].read) != 0)
			fail_msg("%s\ngave \"%s\",\nnot  \"%s\"", rows[i].log, read, rows[i].read);
		free(read);
	}
}

/* clang-format off */
static const struct row_of_test forms[] = {
	{ WARN "NET/IB : Got completion with error 4, opcode 1, len 9, vendor err 81",
	  "IBV_WC_LOC_PROT_ERR host=n1 pid=40 vendor=81" },
	{ "NET/IB : Got completion from peer n9<4000> with error 12, opcode 0, len 0, vendor err 129",
	  RETRY "at=n9 vendor=129" },
	{ "NET/IB : Got completion from peer 10.0.0.3<4000> with error 12, opcode 0, len 0, vendor err "
	  "129 (Recv) localGid fe80::1:2 remoteGid fd00::7",
	  RETRY "address=fe80::1:2 peer=fd00::7 at=10.0.0.3 vendor=129" },
	{ "NET/IB : Got completion from peer fd00::9%eth0<4000> with status=13 opcode=5 len=12 vendor err "
	  "135 (Send) localGid fd00::1 remoteGidsfd00::7",
	  "IBV_WC_RNR_RETRY_EXC_ERR address=fd00::1 peer=fd00::7 at=fd00::9 vendor=135" },
	{ LINE, RETRY LINE_SAYS },
	{ "Got completion with error 1, opcode 0", "IBV_WC_LOC_LEN_ERR" },
	{ "Got completion with status=12 localGid fe80::1 remoteGidsfe80::7",
	  RETRY "address=fe80::1 peer=fe80::7 note=yes" },
	{ "n1:40:51 [3] NCCL INFO Using network Socket", "tcp-fallback host=n1 pid=40" },
	{ RETRYING, "connect-failed words=Connection timed out note=yes" },
	{ GOT "10.0.0.3<4000> with status=IBV_WC_REM_ACCESS_ERR(10) opcode=IBV_WC_SEND(0) reqSize=5 "
	  "vendor_err=136 req_type=Send" GIDS " hca rocep1s0",
	  "IBV_WC_REM_ACCESS_ERR dev=rocep1s0 address=192.0.2.1 peer=192.0.2.7 at=10.0.0.3 vendor=136" },
	{ WARN "NET/IB: ncclIbTest: Got CQE with error (devIndex=0, wr_id=1, qp_num=178)\n"
	  "n1:41:52 [4] p2p.cc:9 NCCL WARN NET/IB: ncclIbTest: Got CQE with error (qp_num=999)\n"
	  WARN GOT "10.0.0.3<4000> with status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) "
	  "vendor_err=129 hca mlx5_2",
	  RETRY "host=n1 pid=40 dev=mlx5_2 at=10.0.0.3 vendor=129 lqpn=178" },
	{ "NET/IBP:Got completion from peer 10.0.0.3<1> with status=5 opcode=0 len=0 vendor err 249",
	  "IBV_WC_WR_FLUSH_ERR at=10.0.0.3 vendor=249" },
	{ "NET/IB/GIN: Got completion from peer 10.0.0.3<1> with status=12", RETRY "at=10.0.0.3" },
	{ WARN "Call to ibv_modify_qp failed with 110 Connection timed out, on dev mlx5_4:1, curr state "
	  "INIT, next state RTR, local GID index 3, local GID ::ffff:192.0.2.1, remote GID ::ffff:192.0.2.7",
	  "connect-failed host=n1 pid=40 dev=mlx5_4 port=1 address=192.0.2.1 peer=192.0.2.7 "
	  "words=Connection timed out" },
	{ "Call to ibv_modify_qp failed with 22 Invalid argument, on dev mlx5_4:1, local GID index 0, "
	  "local GID N/A, remote GID N/A", "connect-failed dev=mlx5_4 port=1 words=Invalid argument" },
	{ "Call to ibv_modify_qp failed with error No such device", "connect-failed words=No such device" },
	{ "Call to ibv_reg_mr failed", "registration-failed" },
	{ "Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory",
	  "registration-failed words=Cannot allocate memory" },
	{ "Call to ibv_create_qp failed with error Cannot allocate memory.",
	  "registration-failed words=Cannot allocate memory" },
	{ WARN "NET/IB : mlx5_3:1 Got async event : port error",
	  "port-error host=n1 pid=40 dev=mlx5_3 port=1 words=port error" },
	{ "NET/IB : Got async event : local catastrophic error", "device-error words=local catastrophic error" },
	{ "NET/IB : mlx5_3:1 Got async error event: client reregistration",
	  "event dev=mlx5_3 port=1 words=client reregistration" },
	{ "NET/IB : mlx5_3:1 Got non-fatal async event: GID table change",
	  "event dev=mlx5_3 port=1 words=GID table change" },
	{ "NET/IB : mlx5_3:1 async fatal event on QP (0x7f): local access violation work queue error",
	  "queue-error dev=mlx5_3 port=1 words=local access violation work queue error" },

	{ UCX("n2:77") UCX_HEAD("Transport retry count exceeded") UCX("n3:78") UCX_PEER("28")
	  UCX("n2:77") UCX_PEER("27"),
	  RETRY "host=n2 pid=77 dev=mlx5_1 port=2 peer=lid:27 vendor=129 lqpn=178 rqpn=99" },
	{ "[1798196400.123456] [n2:77   :0]  ib_mlx5_log.c:179  UCX  DIAG  Remote access error on mlx5_0:1/RoCE "
	  "(synd 0x13 vend 0x88 hw_synd 0/0) RC QP 0xb2 wqe[0]: RDMA_READ s-- [rqpn 0x63 dlid=49152 sl=0 "
	  "port=1 src_path_bits=0 dgid=::ffff:192.0.2.7 flow_label=0x0 sgid_index=3 traffic_class=0]",
	  "IBV_WC_REM_ACCESS_ERR time=1798196400 host=n2 pid=77 dev=mlx5_0 port=1 peer=192.0.2.7 vendor=136 "
	  "lqpn=178 rqpn=99" },
	{ UCX_HEAD("Remote OP") "DCI QP 0x5 wqe[0]: SEND s-e [rqpn 0x6 rlid 703] [inl len 18]",
	  "IBV_WC_REM_OP_ERR dev=mlx5_1 port=2 peer=lid:703 vendor=129 lqpn=5 rqpn=6" },
	{ UCX_HEAD("Receive-no-ready retry count exceeded"), "IBV_WC_RNR_RETRY_EXC_ERR" UCX_SAYS },
	{ UCX_HEAD("Local protection error"), "IBV_WC_LOC_PROT_ERR" UCX_SAYS },
	{ UCX_HEAD("Local protection"), "IBV_WC_LOC_PROT_ERR" UCX_SAYS },
	{ UCX_HEAD("Remote access"), "IBV_WC_REM_ACCESS_ERR" UCX_SAYS },
	{ UCX_HEAD("Remote operation error"), "IBV_WC_REM_OP_ERR" UCX_SAYS },
	{ UCX_HEAD("Invalid request"), "IBV_WC_REM_INV_REQ_ERR" UCX_SAYS },
	{ UCX_HEAD("Local length error"), "IBV_WC_LOC_LEN_ERR" UCX_SAYS },
	{ UCX_HEAD("Local QP operation"), "IBV_WC_LOC_QP_OP_ERR" UCX_SAYS },
	{ UCX_HEAD("Memory window bind"), "IBV_WC_MW_BIND_ERR" UCX_SAYS },
	{ UCX_HEAD("Bad response"), "IBV_WC_BAD_RESP_ERR" UCX_SAYS },
	{ UCX_HEAD("Local access"), "IBV_WC_LOC_ACCESS_ERR" UCX_SAYS },
	{ "FATAL: Error on mlx5_1:2 QP 0xb2 wqe[7]: Transport retry count exceeded (synd 0x15 vend 0x81) opcode SEND",
	  "IBV_WC_RETRY_EXC_ERR" UCX_SAYS " lqpn=178" },
	{ "UCX  ERROR ibv_reg_mr(address=0x7f, length=1, access=0xf) failed: Cannot allocate memory",
	  "registration-failed words=Cannot allocate memory" },
	{ "Transport retry count exceeded on mlx5_1:2/RoCE\n[rqpn 0x6 dgid fe80::7 tc 0]",
	  RETRY "dev=mlx5_1 port=2 peer=fe80::7 rqpn=6 note=yes" },
	{ "Transport retry count exceeded on mlx5_1:2/IB\n[rqpn 0x6 dgid=fe80::7 ]",
	  RETRY "dev=mlx5_1 port=2 peer=fe80::7 rqpn=6" },
	{ UCX_HEAD("Remote side aborted"), "IBV_WC_REM_ABORT_ERR" UCX_SAYS },
	{ "send completion with error: transport retry counter exceeded [qpn 0xb2 wrid 0x1vendor_err 0x4]\n"
	  "[rqpn 0x63 dlid=0 sl=0 port=1 dgid=fd00::7 flow_label=0x0]",
	  RETRY "peer=fd00::7 vendor=4 lqpn=178 rqpn=99" },

	{ RXM "Input/output error (5), prov_err: transport retry counter exceeded (12)",
	  RETRY "time=1798196400 pid=40 words=transport retry counter exceeded" },
	{ RXM "Input/output error (5), prov_err: Cannot allocate memory (12)",
	  "provider-error time=1798196400 pid=40 vendor=12 words=Cannot allocate memory" },
	{ "libfabric:40:efa:cq:f():1<warn> fi_cq_readerr: err: Input/output error (5), prov_err: unknown (13)",
	  "efa-unresponsive pid=40 vendor=13 words=unknown" },
	{ OFI "RC: 5. Error: 12 (transport retry counter exceeded). Completed length: 0",
	  RETRY "words=transport retry counter exceeded" },
	{ "n1:40:51 [0] int f(fid_cq*, int):9 NCCL WARN " OFI "RC: 103. Flags: 8. Error: 13 (Silent (once up)" EFA_ENDS,
	  "efa-unresponsive host=n1 pid=40" EFA_SAYS " vendor=13 words=Silent (once up)" },
	{ OFI "RC: 113. Error: 15 (x" EFA_ENDS, "efa-unreachable" EFA_SAYS " vendor=15 words=x" },
	{ OFI "RC: 22. Error: 7 (x" EFA_ENDS, "efa-bad-memory" EFA_SAYS " vendor=7 words=x" },
	{ OFI "RC: 107. Error: 9 (x" EFA_ENDS, "efa-no-qp" EFA_SAYS " vendor=9 words=x" },
	{ OFI "RC: 267. Error: 10 (x" EFA_ENDS, "efa-no-buffer" EFA_SAYS " vendor=10 words=x" },
	{ OFI "RC: 5. Error: 1 (x" EFA_ENDS, "flushed" EFA_SAYS " vendor=1 words=x" },
	{ OFI "RC: 5. Error: 12 (x" EFA_ENDS, "provider-error" EFA_SAYS " vendor=12 words=x" },
	{ OFI "RC: 5. Error: 13 (NO_SPACE). Completed length: 0", "provider-error vendor=13 words=NO_SPACE" },
};

static const struct row_of_test refused[] = {
	{ "", "" },
	{ "rank 12 failed with status=12", "" },
	{ GOT "10.0.0.3<4000> with status=129 opcode=0", "" },
	{ GOT "10.0.0.3<4000> with status=0 opcode=0", "" },
	{ GOT "10.0.0.3<4000> with status=1x opcode=0", "" },
	{ GOT "10.0.0.3<4000> with status=IBV_WC_RETRY_EXC_ERR(5) opcode=0", "" },
	{ GOT "10.0.0.3<4000> with", "" },
	{ WARN "NET/IB: ncclIbTest: Got CQE with error (qp_num=12)", "" },
	{ UCX_PEER("12"), "" },
	{ UCX_HEAD("Remote surprise"), "" },
	{ "n1:40:51 [3] NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_1:1/IB", "" },
	{ OFI "RC: 12", "" },
	{ GOT "10.0.0.3<4000> with status=1", "" },
	{ "NET/IB : mlx5_3:1 Got async event : port err", "" },
	/* What is cut short or runs into other text is unknown, and is not another address. */
	{ GOT "10.0.0.3<1> with status=12 remoteGids::ffff:192.0.2.7n2", RETRY "at=10.0.0.3" },
	{ GOT "10.0.0.3<1> with status=12 remoteGids27 hca a+b", RETRY "at=10.0.0.3" },
	{ "#033[1;31m" WARN LINE, RETRY LINE_SAYS },
};

#define ON_N1 "host=n1 pid=40 " LINE_SAYS
#define AT_NOON RETRY "time=1798196400 " ON_N1

static const struct row_of_test wrapped[] = {
	{ " 12: " WARN LINE, RETRY ON_N1 },
	{ "[rank3]:" WARN LINE, RETRY ON_N1 },
	{ "[1,2]<stderr>:" WARN LINE, RETRY ON_N1 },
	{ "login: " WARN LINE, RETRY ON_N1 },
	{ "\xef\xbb\xbf\x1b[1;31m" WARN "\x1b(B\x1b[m" LINE, RETRY ON_N1 },
	{ "epoch 1: 10%\r" WARN GOT "10.0.0.3<1> with status=12 hca mlx5_2\r\n",
	  RETRY "host=n1 pid=40 dev=mlx5_2 at=10.0.0.3" },
	{ "NET/IB:\xc2\xa0Got  completion\twith error 12, opcode 0", "IBV_WC_RETRY_EXC_ERR" },
	{ "{\"log\":\"" WARN GOT "10.0.0.3\\u003c1\\u003e with status=12 hca mlx5_2\\n\"}",
	  RETRY "host=n1 pid=40 dev=mlx5_2 at=10.0.0.3" },
	{ "[2026-12-25 12:00:00] " WARN LINE, AT_NOON },
	{ "Fri Dec 25 12:00:00 2026[1,2]<stdout>:" WARN LINE, AT_NOON },
	{ "[pod/a/b] 2026-12-25T11:00:00.123456789Z [2026-12-25 11:00:00] " WARN LINE, AT_NOON },
	{ "2026-12-25T06:00:00-05:00 stderr F " WARN LINE, AT_NOON },
	{ "[2026-02-30 12:00:00] " WARN LINE, RETRY ON_N1 },
	{ "03:00:07 [1] " LINE, RETRY LINE_SAYS },
};

#define FLUSH NCCL_222("10.0.0.5", "5", "192.0.2.5")

static const struct row_of_test logs[] = {
	{ FLUSH FLUSH FLUSH "n7:1:1 [0] NET/IB : mlx5_3:1 Got async event : port error\n" LINE FLUSH,
	  RETRY LINE_SAYS "\n"
	  "n7: rdmastat report link mlx5_3/1\n"
	  ": rdmastat report\n"
	  ": rdmastat check\n"
	  "10.0.0.3: rdmastat report\n"
	  "*: rdmastat fleet prometheus \"$PROMETHEUS_URL\" peer 192.0.2.7" },
	{ "NCCL INFO Using network Socket\n" RETRYING LINE, RETRY LINE_SAYS },
	{ UCX_HEAD("Generic") LINE, RETRY LINE_SAYS " unread=yes" },
	{ OFI "RC: 21. Error: unknown error.\n" LINE, RETRY LINE_SAYS " unread=yes" },
	{ GOT "10.0.0.3<4000> with sta\n" LINE, RETRY LINE_SAYS " unread=yes" },
	{ "[2026-12-25 12:00:00] " WARN LINE "[1798190000.000001] " UCX_HEAD("Remote OP"), AT_NOON },
	{ FLUSH FLUSH, "IBV_WC_WR_FLUSH_ERR dev=mlx5_2 address=192.0.2.1 peer=192.0.2.5 at=10.0.0.5 "
	  "vendor=129 most=192.0.2.5" },
	{ "[2026-12-25 12:00:09] " NCCL_222("10.0.0.4", "10", "192.0.2.8") "[2026-12-25 12:00:00] " WARN LINE,
	  AT_NOON },
	{ LINE NCCL_222("10.0.0.4", "12", "192.0.2.8") LINE NCCL_222("10.0.0.4", "12", "192.0.2.8"),
	  RETRY LINE_SAYS },
	{ LINE NCCL_222("10.0.0.3", "12", "192.0.3.7") NCCL_222("10.0.0.3", "12", "192.0.3.7"),
	  RETRY LINE_SAYS " most_at=10.0.0.3" },
	{ "Got completion with error 12, opcode 0" WARN FLUSH, "IBV_WC_RETRY_EXC_ERR" },
	{ UCX_HEAD("Remote OP") UCX_PEER("3") UCX_HEAD("Remote OP") UCX_PEER("4") UCX_HEAD("Remote OP") UCX_PEER("4"),
	  "IBV_WC_REM_OP_ERR dev=mlx5_1 port=2 peer=lid:3 vendor=129 lqpn=178 rqpn=99 most=lid:4" },
	{ "[2026-12-25 12:00:00] " WARN LINE NCCL_222("10.0.0.4", "12", "192.0.2.8") NCCL_222("10.0.0.4", "12", "192.0.2.8"),
	  AT_NOON " most=192.0.2.8\n"
	  "n1: rdmastat report from 2026-12-25T11:50:00 to +15m\n"
	  "n1: rdmastat check\n"
	  "10.0.0.3: rdmastat report from 2026-12-25T11:50:00 to +15m\n"
	  "*: rdmastat fleet prometheus \"$PROMETHEUS_URL\" peer 192.0.2.7 from 2026-12-25T11:50:00 to +15m\n"
	  "*: rdmastat fleet prometheus \"$PROMETHEUS_URL\" peer 192.0.2.8 from 2026-12-25T11:50:00 to +15m" },
	{ "[1798196400.000001] " UCX("n2:77") UCX_HEAD("Remote OP"),
	  "IBV_WC_REM_OP_ERR time=1798196400 host=n2 pid=77" UCX_SAYS "\n"
	  "n2: rdmastat report from 2026-12-25T10:50:00Z to +15m\n"
	  "n2: rdmastat check" },
};
/* clang-format on */

TEST(each_form_is_read)
{
	assert_rows(forms, ARRAY_SIZE(forms));
}

TEST(nothing_is_guessed)
{
	assert_rows(refused, ARRAY_SIZE(refused));
}

TEST(launchers_and_loggers_change_nothing)
{
	assert_rows(wrapped, ARRAY_SIZE(wrapped));
}

TEST(a_log_gives_its_first_failure_and_its_commonest_peer)
{
	assert_rows(logs, ARRAY_SIZE(logs));
}

/* A job that is killed can leave its last line cut anywhere. */
TEST(a_line_cut_short_gives_its_own_failure_or_none)
{
	for (const struct row_of_test *row = forms; row < forms + ARRAY_SIZE(forms); row++) {
		for (size_t size = 0; size < strlen(row->log); size++) {
			char *read = read_log(row->log, size, false);

			/* Until its addresses begin, nothing shows that a line is EFA's. */
			if (strncmp(read, row->read, strcspn(read, " ")) != 0 &&
			    !starts_with(read, "provider-error"))
				fail_msg("%.*s\ngave \"%s\"", (int)size, row->log, read);
			free(read);
		}
	}
}

TEST(a_message_is_whole_anywhere_in_an_endless_line)
{
	static const char line[] = " " WARN LINE;

	for (size_t before = LOG_LINE_SIZE - 300; before < 2 * LOG_LINE_SIZE; before += 37) {
		const size_t size = before + sizeof(line) + 2 * LOG_LINE_SIZE;
		char *bytes = memset(xcalloc(size, 1), '#', size), *read;

		memcpy(bytes + before, line, sizeof(line));
		bytes[before + sizeof(line) - 2] = ' ';
		read = read_log(bytes, size, false);
		assert_string_equal(read, RETRY ON_N1);
		free(read);
		free(bytes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_is_read),
		cmocka_unit_test(nothing_is_guessed),
		cmocka_unit_test(launchers_and_loggers_change_nothing),
		cmocka_unit_test(a_log_gives_its_first_failure_and_its_commonest_peer),
		cmocka_unit_test(a_line_cut_short_gives_its_own_failure_or_none),
		cmocka_unit_test(a_message_is_whole_anywhere_in_an_endless_line),
	};

	setenv("TZ", "CET-1", 1);
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
