// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The resource dump of a QP. It is laid out by the kernel's own description of mlx5's firmware
 * interface, so that it shares no offset with the decoder under test.
 */
#include <linux/mlx5/device.h>
#include <linux/random.h>
#include <net/netlink.h>

#include "labhca.h"

/* Firmware announces the number of a QP's segment in a menu. Any below the control types will do.
 */
#define SEGMENT_QP 0x2000
#define SEGMENT_TERMINATE 0xfffb
#define SEGMENT_COMMAND 0xfffa
#define SEGMENT_INFO 0xfffe
#define DUMP_MAX 1024

LAB_TALLY(context_queries);

/* Returns the end of the segment. */
static u8 *put_segment(u8 *at, u16 type, size_t size)
{
	MLX5_SET(resource_dump_segment_header, at, length_dw, size / 4);
	MLX5_SET(resource_dump_segment_header, at, segment_type, type);
	return at + size;
}

/* As mlx5_set_path() has it: RoCE gets a MAC and a GID, but neither a LID nor the GRH flag. */
static void put_context(void *qpc, const struct lab_qp *qp)
{
	static const u8 states[IB_QPS_ERR + 1] = {
		[IB_QPS_INIT] = MLX5_QPC_STATE_INIT, [IB_QPS_RTR] = MLX5_QPC_STATE_RTR,
		[IB_QPS_RTS] = MLX5_QPC_STATE_RTS,   [IB_QPS_SQD] = MLX5_QPC_STATE_SQD,
		[IB_QPS_SQE] = MLX5_QPC_STATE_SQER,  [IB_QPS_ERR] = MLX5_QPC_STATE_ERR,
	};
	void *path = MLX5_ADDR_OF(qpc, qpc, primary_address_path);

	MLX5_SET(qpc, qpc, state, states[qp->state]);
	MLX5_SET(qpc, qpc, st,
		 qp->ib.qp_type == IB_QPT_RC   ? MLX5_QPC_ST_RC
		 : qp->ib.qp_type == IB_QPT_UC ? MLX5_QPC_ST_UC
					       : MLX5_QPC_ST_UD);
	MLX5_SET(qpc, qpc, remote_qpn, qp->dest_qpn);
	if (to_lab(qp->ib.device)->kind->link_layer == IB_LINK_LAYER_ETHERNET) {
		MLX5_SET(ads, path, rmac_47_32, qp->has_grh ? 0x0200 : 0);
	} else {
		MLX5_SET(ads, path, grh, qp->has_grh);
		MLX5_SET(ads, path, rlid, qp->dest_lid);
	}
	if (qp->has_grh)
		memcpy(MLX5_ADDR_OF(ads, path, rgid_rip), &qp->dest_gid, sizeof(qp->dest_gid));
}

static int fill_res_qp_entry_raw(struct sk_buff *msg, struct ib_qp *qp)
{
	const enum lab_context framing = READ_ONCE(to_lab(qp->device)->context);
	const size_t size =
		framing == CONTEXT_BARE ? MLX5_ST_SZ_BYTES(qpc) : MLX5_ST_SZ_BYTES(query_qp_out);
	u8 *dump, *at, *payload;
	int err;

	if (framing == CONTEXT_OFF)
		return -EOPNOTSUPP;
	atomic_long_inc(&context_queries);
	if (lab_fault_hits(to_lab(qp->device), FAULT_QP_CONTEXT, qp->qp_num))
		return -EINVAL;
	dump = kzalloc(DUMP_MAX, GFP_KERNEL);
	if (!dump)
		return -ENOMEM;
	at = put_segment(dump, SEGMENT_INFO, MLX5_ST_SZ_BYTES(resource_dump_info_segment));
	at = put_segment(at, SEGMENT_COMMAND, MLX5_ST_SZ_BYTES(resource_dump_command_segment));
	MLX5_SET(resource_dump_resource_segment, at, index1, qp->qp_num);
	payload = MLX5_ADDR_OF(resource_dump_resource_segment, at, payload);
	at = put_segment(at, SEGMENT_QP, payload - at + size);
	at = put_segment(at, SEGMENT_TERMINATE, MLX5_ST_SZ_BYTES(resource_dump_terminate_segment));
	/* Every other QP's garbage is at least in a sound chain of segments. */
	if (framing == CONTEXT_GARBAGE && qp->qp_num % 2)
		get_random_bytes(dump, at - dump);
	else if (framing == CONTEXT_GARBAGE)
		get_random_bytes(payload, size);
	else
		put_context(framing == CONTEXT_BARE ? payload
						    : MLX5_ADDR_OF(query_qp_out, payload, qpc),
			    to_lab_qp(qp));
	err = nla_put(msg, RDMA_NLDEV_ATTR_RES_RAW, at - dump, dump);
	kfree(dump);
	return err;
}

const struct ib_device_ops lab_context_ops = { .fill_res_qp_entry_raw = fill_res_qp_entry_raw };
