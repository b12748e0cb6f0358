// SPDX-License-Identifier: GPL-2.0-or-later
/* The contexts of QPs, RQs and SQs. */
#include <linux/mlx5/cq.h>
#include <linux/mlx5/qp.h>

#include "labfw.h"

#define ANY_STATE (-1)

static void *context_of(struct object *qp)
{
	return MLX5_ADDR_OF(create_qp_in, qp->in, qpc);
}

/* Every transition's input is laid out like RST2INIT's. Only one optional field is taken. */
u8 modify_qp(struct card *card, struct command *cmd)
{
	struct object *qp = find(card, QP, NUMBER(cmd->in));
	void *new = MLX5_ADDR_OF(rst2init_qp_in, cmd->in, qpc), *qpc;
	const u32 optional = MLX5_GET(rst2init_qp_in, cmd->in, opt_param_mask);
	int from = ANY_STATE, to = MLX5_QPC_STATE_RST;

	switch (OPCODE(cmd->in)) {
#define TRANSITION(name, a, b)                                      \
	case MLX5_CMD_OP_##name##_QP:                               \
		from = MLX5_QPC_STATE_##a, to = MLX5_QPC_STATE_##b; \
		break
		TRANSITION(RST2INIT, RST, INIT);
		TRANSITION(INIT2INIT, INIT, INIT);
		TRANSITION(INIT2RTR, INIT, RTR);
		TRANSITION(RTR2RTS, RTR, RTS);
		TRANSITION(RTS2RTS, RTS, RTS);
	case MLX5_CMD_OP_2ERR_QP:
		to = MLX5_QPC_STATE_ERR;
	}
	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	qpc = context_of(qp);
	if (from != ANY_STATE && from != MLX5_GET(qpc, qpc, state))
		return MLX5_CMD_STAT_BAD_QP_STATE_ERR;
	MLX5_SET(qpc, qpc, state, to);

#define TAKE(field) MLX5_SET(qpc, qpc, field, MLX5_GET(qpc, new, field))
	switch (OPCODE(cmd->in)) {
	case MLX5_CMD_OP_RST2INIT_QP:
		TAKE(counter_set_id);
		if (MLX5_GET(qpc, qpc, st) == MLX5_QPC_ST_QP1)
			card->port_set = MLX5_GET(qpc, qpc, counter_set_id);
		TAKE(q_key);
		TAKE(primary_address_path.vhca_port_num);
		TAKE(primary_address_path.pkey_index);
		break;
	case MLX5_CMD_OP_INIT2RTR_QP:
		TAKE(mtu);
		TAKE(log_msg_max);
		TAKE(remote_qpn);
		TAKE(next_rcv_psn);
		TAKE(min_rnr_nak);
		if (MLX5_GET(qpc, qpc, st) == MLX5_QPC_ST_RC ||
		    MLX5_GET(qpc, qpc, st) == MLX5_QPC_ST_UC)
			memcpy(MLX5_ADDR_OF(qpc, qpc, primary_address_path),
			       MLX5_ADDR_OF(qpc, new, primary_address_path), MLX5_ST_SZ_BYTES(ads));
		break;
	case MLX5_CMD_OP_RTR2RTS_QP:
		TAKE(next_send_psn);
		TAKE(retry_count);
		TAKE(rnr_retry);
		TAKE(primary_address_path.ack_timeout);
		break;
	case MLX5_CMD_OP_RTS2RTS_QP:
		if (optional & MLX5_QP_OPTPAR_COUNTER_SET_ID)
			TAKE(counter_set_id);
	}
	return MLX5_CMD_STAT_OK;
}

u8 query_qp(struct card *card, u32 qpn, void *out)
{
	struct object *qp = find(card, QP, qpn);

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	memcpy(MLX5_ADDR_OF(query_qp_out, out, qpc), context_of(qp), MLX5_ST_SZ_BYTES(qpc));
	return MLX5_CMD_STAT_OK;
}

u8 modify_rq(struct card *card, struct command *cmd)
{
	struct object *rq = find(card, RQ, NUMBER(cmd->in));

	if (!rq)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (MLX5_GET(modify_rq_in, cmd->in, rq_state) != MLX5_GET(create_rq_in, rq->in, ctx.state))
		return MLX5_CMD_STAT_BAD_RES_STATE_ERR;
	MLX5_SET(create_rq_in, rq->in, ctx.state, MLX5_GET(modify_rq_in, cmd->in, ctx.state));
	if (MLX5_GET64(modify_rq_in, cmd->in, modify_bitmask) &
	    MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_RQ_COUNTER_SET_ID)
		MLX5_SET(create_rq_in, rq->in, ctx.counter_set_id,
			 MLX5_GET(modify_rq_in, cmd->in, ctx.counter_set_id));
	return MLX5_CMD_STAT_OK;
}

u8 modify_sq(struct card *card, struct command *cmd)
{
	struct object *sq = find(card, SQ, NUMBER(cmd->in));

	if (!sq)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	MLX5_SET(create_sq_in, sq->in, ctx.state, MLX5_GET(modify_sq_in, cmd->in, ctx.state));
	if (MLX5_GET(create_sq_in, sq->in, ctx.state) == MLX5_SQC_STATE_RST)
		sq->index = 0;
	return MLX5_CMD_STAT_OK;
}

/* The set that a QP's or an RQ's context points at, which need not be allocated; or -ENOENT. */
int counter_set_of(struct card *card, u32 qpn)
{
	struct object *qp = find(card, QP, qpn), *sq = find(card, SQ, qpn);
	struct object *rq = find(card, RQ, sq ? sq->rq : qpn);

	if (qp)
		return MLX5_GET(qpc, context_of(qp), counter_set_id);
	return rq ? MLX5_GET(create_rq_in, rq->in, ctx.counter_set_id) : -ENOENT;
}

static void complete_send(struct card *card, u32 cqn, u32 sqn, u16 position)
{
	struct mlx5_eqe event = { .type = MLX5_EVENT_TYPE_COMP, .data.comp.cqn = cpu_to_be32(cqn) };
	struct object *cq = find(card, CQ, cqn), *eq;
	struct mlx5_cqe64 *entry;
	unsigned int log_size;
	void *cqc;

	if (!cq)
		return;
	cqc = MLX5_ADDR_OF(create_cq_in, cq->in, cq_context);
	log_size = MLX5_GET(cqc, cqc, log_cq_size);
	entry = queue_entry(MLX5_ADDR_OF(create_cq_in, cq->in, pas),
			    MLX5_GET(cqc, cqc, log_page_size),
			    (cq->index & (BIT(log_size) - 1)) * sizeof(*entry));
	memset(entry, 0, offsetof(struct mlx5_cqe64, op_own));
	entry->sop_drop_qpn = cpu_to_be32(sqn);
	entry->wqe_counter = cpu_to_be16(position);
	dma_wmb();
	WRITE_ONCE(entry->op_own, MLX5_CQE_REQ << 4 | (cq->index++ >> log_size & 1));
	eq = find(card, EQ, MLX5_GET(cqc, cqc, c_eqn_or_apu_element));
	if (eq)
		post_event(card, eq, &event);
}

/* Discards what SQs were given to send. Otherwise the netdev's watchdog would reset them. */
void complete_sends(struct card *card)
{
	struct object *sq;
	unsigned long sqn;

	xa_for_each(&card->objects[SQ], sqn, sq) {
		void *sqc = MLX5_ADDR_OF(create_sq_in, sq->in, ctx),
		     *wq = MLX5_ADDR_OF(sqc, sqc, wq);
		const __be32 *record = phys_to_virt(MLX5_GET64(wq, wq, dbr_addr));
		const u32 mask = BIT(MLX5_GET(wq, wq, log_wq_sz)) - 1;

		if (MLX5_GET(sqc, sqc, state) != MLX5_SQC_STATE_RDY)
			continue;
		while ((s16)(be32_to_cpu(READ_ONCE(record[MLX5_SND_DBR])) - sq->index) > 0) {
			struct mlx5_wqe_ctrl_seg *work = queue_entry(
				MLX5_ADDR_OF(wq, wq, pas), MLX5_GET(wq, wq, log_wq_pg_sz),
				(sq->index & mask) * MLX5_SEND_WQE_BB);
			const u32 segments = be32_to_cpu(work->qpn_ds) & MLX5_WQE_CTRL_DS_MASK;

			if (work->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE)
				complete_send(card, MLX5_GET(sqc, sqc, cqn), sqn, sq->index);
			sq->index += DIV_ROUND_UP(segments, MLX5_SEND_WQEBB_NUM_DS) ?: 1;
		}
	}
}
