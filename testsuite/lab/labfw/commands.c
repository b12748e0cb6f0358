// SPDX-License-Identifier: GPL-2.0-or-later
/* Executes commands. One that is not listed here is refused, and named in the kernel's log. */
#include <linux/mlx5/vport.h>

#include "labfw.h"

#define FIRST_QPN 178
#define OK MLX5_CMD_STAT_OK
#define NO_SUCH_OBJECT MLX5_CMD_STAT_BAD_RES_ERR

/* A QP of raw packets goes by the number of its RQ or SQ, so the three must not overlap. */
static const struct xa_limit numbers[KINDS] = {
	[EQ] = { .min = 1, .max = 255 },
	[CQ] = { .min = 1, .max = 0xffffff },
	[QP] = { .min = FIRST_QPN, .max = 0x3fffff },
	[SQ] = { .min = 0x400000, .max = 0xbfffff },
	[RQ] = { .min = 0xc00000, .max = 0xfffffe },
	[UAR] = { .min = FIRST_UAR, .max = BAR_SIZE / PAGE_SIZE - 1 },
	[COUNTER_SET] = { .min = 1, .max = COUNTER_SETS - 1 },
	[FLOW_COUNTER] = { .min = 1, .max = 0xffff },
};

/* The driver's own QPs have low numbers, so that a test's first QP is the same on every card. */
static bool is_drivers_own(const void *in)
{
	const u8 transport = MLX5_GET(create_qp_in, in, qpc.st);

	return transport == MLX5_QPC_ST_QP0 || transport == MLX5_QPC_ST_QP1 ||
	       transport == MLX5_QPC_ST_REG_UMR ||
	       MLX5_GET(create_qp_in, in, qpc.ulp_stateless_offload_mode);
}

/* QPs, RQs and SQs count up from card->next. Others take the lowest free number from there on. */
static int take_number(struct card *card, enum kind kind, struct object *object, u32 *number)
{
	struct xarray *objects = &card->objects[kind];
	struct xa_limit limit = numbers[kind];

	if (kind == QP && is_drivers_own(object->in))
		return xa_alloc(objects, number, object, XA_LIMIT(2, FIRST_QPN - 1), GFP_KERNEL);
	if (kind == QP || kind == RQ || kind == SQ)
		return xa_alloc_cyclic(objects, number, object, limit, &card->next[kind],
				       GFP_KERNEL);
	limit.min = max(limit.min, card->next[kind]);
	return xa_alloc(objects, number, object, limit, GFP_KERNEL);
}

/* Without an input, the object is "size" bytes of zeros. */
static u8 create_object(struct card *card, enum kind kind, const void *in, size_t size, void *out)
{
	struct object *object = kvzalloc(struct_size(object, in, size), GFP_KERNEL);
	u32 number;

	if (!object)
		return MLX5_CMD_STAT_NO_RES_ERR;
	if (in)
		memcpy(object->in, in, size);
	object->rq = card->next[RQ];
	if (take_number(card, kind, object, &number) < 0) {
		kvfree(object);
		return MLX5_CMD_STAT_LIM_ERR;
	}
	SET_NUMBER(out, number);
	return OK;
}

static u8 create(struct card *card, enum kind kind, struct command *cmd)
{
	return create_object(card, kind, cmd->in, cmd->in_size, cmd->out);
}

static u8 destroy(struct card *card, enum kind kind, struct command *cmd)
{
	struct object *object = xa_erase(&card->objects[kind], NUMBER(cmd->in));

	kvfree(object);
	return object ? OK : NO_SUCH_OBJECT;
}

static void free_all(struct xarray *array)
{
	unsigned long index;
	void *entry;

	xa_for_each(array, index, entry)
		kvfree(entry);
	xa_destroy(array);
}

void free_objects(struct card *card)
{
	for (int kind = 0; kind < KINDS; kind++)
		free_all(&card->objects[kind]);
	free_all(&card->registers);
	free_all(&card->rules);
}

static u8 create_eq(struct card *card, struct command *cmd)
{
	struct pci_dev *pdev = pci_get_domain_bus_and_slot(PCI_DOMAIN, card->number + 1, 0);
	u8 status = create(card, EQ, cmd);

	if (status == OK)
		find(card, EQ, NUMBER(cmd->out))->irq = pci_irq_vector(
			pdev, MLX5_GET(create_eq_in, cmd->in, eq_context_entry.intr));
	pci_dev_put(pdev);
	return status;
}

/* For the queries whose output has the context where the creating command's input had it. */
static u8 query_context(struct card *card, enum kind kind, struct command *cmd, size_t at,
			size_t size)
{
	struct object *object = find(card, kind, NUMBER(cmd->in));

	if (!object)
		return NO_SUCH_OBJECT;
	memcpy(cmd->out + at, object->in + at, size);
	return OK;
}

static u8 query_counter_set(struct card *card, struct command *cmd)
{
	struct object *set =
		find(card, COUNTER_SET, MLX5_GET(query_q_counter_in, cmd->in, counter_set_id));

	if (!set)
		return NO_SUCH_OBJECT;
	memcpy(cmd->out, set->in, MLX5_ST_SZ_BYTES(query_q_counter_out));
	if (MLX5_GET(query_q_counter_in, cmd->in, clear))
		memset(set->in, 0, MLX5_ST_SZ_BYTES(query_q_counter_out));
	return OK;
}

static u8 query_flow_counter(struct card *card, struct command *cmd)
{
	struct object *counter =
		find(card, FLOW_COUNTER, MLX5_GET(query_flow_counter_in, cmd->in, flow_counter_id));

	if (!counter)
		return NO_SUCH_OBJECT;
	memcpy(MLX5_ADDR_OF(query_flow_counter_out, cmd->out, flow_statistics), counter->in,
	       MLX5_ST_SZ_BYTES(traffic_counter));
	return OK;
}

/* Setting and deleting name the entry at the same offsets. */
static u8 change_rule(struct card *card, struct command *cmd, bool set)
{
	const unsigned long key = (unsigned long)MLX5_GET(set_fte_in, cmd->in, table_id) << 32 |
				  MLX5_GET(set_fte_in, cmd->in, flow_index);

	kvfree(xa_erase(&card->rules, key));
	if (set)
		xa_store(&card->rules, key, kmemdup(cmd->in, cmd->in_size, GFP_KERNEL), GFP_KERNEL);
	return OK;
}

static u8 modify_nic_vport(struct card *card, struct command *cmd)
{
	void *new = MLX5_ADDR_OF(modify_nic_vport_context_in, cmd->in, nic_vport_context);

	if (MLX5_GET(modify_nic_vport_context_in, cmd->in, field_select.mtu))
		MLX5_SET(nic_vport_context, card->nic_vport, mtu,
			 MLX5_GET(nic_vport_context, new, mtu));
	return OK;
}

static u8 query_hca_vport(struct card *card, struct command *cmd)
{
	void *port = MLX5_ADDR_OF(query_hca_vport_context_out, cmd->out, hca_vport_context);
	const u64 guid = MLX5_GET64(nic_vport_context, card->nic_vport, node_guid);

	MLX5_SET(hca_vport_context, port, has_smi, 1);
	MLX5_SET(hca_vport_context, port, port_physical_state,
		 card->state != IB_PORT_DOWN ? IB_PORT_PHYS_STATE_LINK_UP
					     : IB_PORT_PHYS_STATE_POLLING);
	MLX5_SET(hca_vport_context, port, port_state, card->state);
	MLX5_SET(hca_vport_context, port, vport_state, card->state);
	MLX5_SET64(hca_vport_context, port, system_image_guid, guid);
	MLX5_SET64(hca_vport_context, port, port_guid, guid);
	MLX5_SET64(hca_vport_context, port, node_guid, guid);
	MLX5_SET(hca_vport_context, port, lid, card->number + 2);
	MLX5_SET(hca_vport_context, port, sm_lid, 1);
	return OK;
}

static u8 query_gid(struct card *card, struct command *cmd)
{
	void *gid = MLX5_ADDR_OF(query_hca_vport_gid_out, cmd->out, gid);

	put_unaligned_be16(0xfe80, gid);
	if (!MLX5_GET(query_hca_vport_gid_in, cmd->in, gid_index))
		put_unaligned_be64(MLX5_GET64(nic_vport_context, card->nic_vport, port_guid),
				   gid + 8);
	return OK;
}

#define REPLY(layout, field, from) \
	(memcpy(MLX5_ADDR_OF(layout, cmd->out, field), from, sizeof(from)), OK)

u8 execute(struct card *card, struct command *cmd)
{
	switch (OPCODE(cmd->in)) {
	case MLX5_CMD_OP_QUERY_ISSI:
		MLX5_SET(query_issi_out, cmd->out, supported_issi_dw0, BIT(1));
		return OK;
	case MLX5_CMD_OP_QUERY_HCA_CAP:
		/* The current capabilities are the most there can be. */
		if (OP_MOD(cmd->in) >> 1 >= MLX5_CAP_NUM)
			return MLX5_CMD_STAT_BAD_PARAM_ERR;
		return REPLY(query_hca_cap_out, capability, card->caps[OP_MOD(cmd->in) >> 1]);
	case MLX5_CMD_OP_QUERY_ADAPTER:
		MLX5_SET(query_adapter_out, cmd->out, query_adapter_struct.ieee_vendor_id, 0x02c9);
		return REPLY(query_adapter_out, query_adapter_struct.vsd_contd_psid, "labfw");
	case MLX5_CMD_OP_ACCESS_REG:
		return access_register(card, cmd);
	case MLX5_CMD_OP_QUERY_NIC_VPORT_CONTEXT:
		return REPLY(query_nic_vport_context_out, nic_vport_context, card->nic_vport);
	case MLX5_CMD_OP_MODIFY_NIC_VPORT_CONTEXT:
		return modify_nic_vport(card, cmd);
	case MLX5_CMD_OP_QUERY_VPORT_STATE:
		MLX5_SET(query_vport_state_out, cmd->out, admin_state, MLX5_VPORT_ADMIN_STATE_UP);
		MLX5_SET(query_vport_state_out, cmd->out, state, card->state != IB_PORT_DOWN);
		return OK;
	case MLX5_CMD_OP_QUERY_HCA_VPORT_CONTEXT:
		return query_hca_vport(card, cmd);
	case MLX5_CMD_OP_QUERY_HCA_VPORT_GID:
		return query_gid(card, cmd);
	case MLX5_CMD_OP_QUERY_HCA_VPORT_PKEY:
		if (!MLX5_GET(query_hca_vport_pkey_in, cmd->in, pkey_index))
			MLX5_SET(query_hca_vport_pkey_out, cmd->out, pkey[0].pkey, 0xffff);
		return OK;
	case MLX5_CMD_OP_CREATE_EQ:
		return create_eq(card, cmd);
	case MLX5_CMD_OP_DESTROY_EQ:
		return destroy(card, EQ, cmd);
	case MLX5_CMD_OP_CREATE_CQ:
		return create(card, CQ, cmd);
	case MLX5_CMD_OP_DESTROY_CQ:
		return destroy(card, CQ, cmd);
	case MLX5_CMD_OP_ALLOC_UAR:
		return create_object(card, UAR, NULL, 0, cmd->out);
	case MLX5_CMD_OP_DEALLOC_UAR:
		return destroy(card, UAR, cmd);
	case MLX5_CMD_OP_CREATE_QP:
		return create(card, QP, cmd);
	case MLX5_CMD_OP_DESTROY_QP:
		return destroy(card, QP, cmd);
	case MLX5_CMD_OP_RST2INIT_QP:
	case MLX5_CMD_OP_INIT2INIT_QP:
	case MLX5_CMD_OP_INIT2RTR_QP:
	case MLX5_CMD_OP_RTR2RTS_QP:
	case MLX5_CMD_OP_RTS2RTS_QP:
	case MLX5_CMD_OP_2ERR_QP:
	case MLX5_CMD_OP_2RST_QP:
		return modify_qp(card, cmd);
	case MLX5_CMD_OP_QUERY_QP:
		return query_qp(card, NUMBER(cmd->in), cmd->out);
	case MLX5_CMD_OP_CREATE_RQ:
		return create(card, RQ, cmd);
	case MLX5_CMD_OP_MODIFY_RQ:
		return modify_rq(card, cmd);
	case MLX5_CMD_OP_QUERY_RQ:
		return query_context(card, RQ, cmd, MLX5_BYTE_OFF(query_rq_out, rq_context),
				     MLX5_ST_SZ_BYTES(rqc));
	case MLX5_CMD_OP_DESTROY_RQ:
		return destroy(card, RQ, cmd);
	case MLX5_CMD_OP_CREATE_SQ:
		return create(card, SQ, cmd);
	case MLX5_CMD_OP_MODIFY_SQ:
		return modify_sq(card, cmd);
	case MLX5_CMD_OP_QUERY_SQ:
		return query_context(card, SQ, cmd, MLX5_BYTE_OFF(query_sq_out, sq_context),
				     MLX5_ST_SZ_BYTES(sqc));
	case MLX5_CMD_OP_DESTROY_SQ:
		return destroy(card, SQ, cmd);
	case MLX5_CMD_OP_ALLOC_Q_COUNTER:
		return create_object(card, COUNTER_SET, NULL, MLX5_ST_SZ_BYTES(query_q_counter_out),
				     cmd->out);
	case MLX5_CMD_OP_DEALLOC_Q_COUNTER:
		return destroy(card, COUNTER_SET, cmd);
	case MLX5_CMD_OP_QUERY_Q_COUNTER:
		return query_counter_set(card, cmd);
	case MLX5_CMD_OP_QUERY_VPORT_COUNTER:
		return REPLY(query_vport_counter_out, status, card->vport);
	case MLX5_CMD_OP_QUERY_CONG_STATISTICS:
		return REPLY(query_cong_statistics_out, status, card->congestion);
	case MLX5_CMD_OP_QUERY_VNIC_ENV:
		return REPLY(query_vnic_env_out, vport_env, card->vnic);
	case MLX5_CMD_OP_ALLOC_FLOW_COUNTER:
		return create_object(card, FLOW_COUNTER, NULL, MLX5_ST_SZ_BYTES(traffic_counter),
				     cmd->out);
	case MLX5_CMD_OP_DEALLOC_FLOW_COUNTER:
		return destroy(card, FLOW_COUNTER, cmd);
	case MLX5_CMD_OP_QUERY_FLOW_COUNTER:
		return query_flow_counter(card, cmd);
	case MLX5_CMD_OP_SET_FLOW_TABLE_ENTRY:
		return change_rule(card, cmd, true);
	case MLX5_CMD_OP_DELETE_FLOW_TABLE_ENTRY:
		return change_rule(card, cmd, false);

		/* Objects that are nothing but a number. */
	case MLX5_CMD_OP_ALLOC_PD:
	case MLX5_CMD_OP_ALLOC_XRCD:
	case MLX5_CMD_OP_ALLOC_TRANSPORT_DOMAIN:
	case MLX5_CMD_OP_CREATE_MKEY:
	case MLX5_CMD_OP_CREATE_SRQ:
	case MLX5_CMD_OP_CREATE_XRC_SRQ:
	case MLX5_CMD_OP_CREATE_RMP:
	case MLX5_CMD_OP_CREATE_TIS:
	case MLX5_CMD_OP_CREATE_TIR:
	case MLX5_CMD_OP_CREATE_RQT:
	case MLX5_CMD_OP_CREATE_FLOW_TABLE:
	case MLX5_CMD_OP_CREATE_FLOW_GROUP:
		SET_NUMBER(cmd->out, ++card->next_plain);
		return OK;

		/* Commands with no effect, and queries for which zeros will do. */
	case MLX5_CMD_OP_DEALLOC_PD:
	case MLX5_CMD_OP_DEALLOC_XRCD:
	case MLX5_CMD_OP_DEALLOC_TRANSPORT_DOMAIN:
	case MLX5_CMD_OP_DESTROY_MKEY:
	case MLX5_CMD_OP_DESTROY_SRQ:
	case MLX5_CMD_OP_DESTROY_XRC_SRQ:
	case MLX5_CMD_OP_DESTROY_RMP:
	case MLX5_CMD_OP_DESTROY_TIS:
	case MLX5_CMD_OP_DESTROY_TIR:
	case MLX5_CMD_OP_DESTROY_RQT:
	case MLX5_CMD_OP_DESTROY_FLOW_TABLE:
	case MLX5_CMD_OP_DESTROY_FLOW_GROUP:
	case MLX5_CMD_OP_MODIFY_CQ:
	case MLX5_CMD_OP_MODIFY_TIS:
	case MLX5_CMD_OP_MODIFY_TIR:
	case MLX5_CMD_OP_MODIFY_RQT:
	case MLX5_CMD_OP_MODIFY_FLOW_TABLE:
	case MLX5_CMD_OP_SET_FLOW_TABLE_ROOT:
	case MLX5_CMD_OP_ENABLE_HCA:
	case MLX5_CMD_OP_DISABLE_HCA:
	case MLX5_CMD_OP_INIT_HCA:
	case MLX5_CMD_OP_TEARDOWN_HCA:
	case MLX5_CMD_OP_SET_ISSI:
	case MLX5_CMD_OP_SET_HCA_CAP:
	case MLX5_CMD_OP_QUERY_PAGES:
	case MLX5_CMD_OP_MANAGE_PAGES:
	case MLX5_CMD_OP_QUERY_SPECIAL_CONTEXTS:
	case MLX5_CMD_OP_NOP:
	case MLX5_CMD_OP_SET_ROCE_ADDRESS:
	case MLX5_CMD_OP_MODIFY_VPORT_STATE:
	case MLX5_CMD_OP_MODIFY_HCA_VPORT_CONTEXT:
	case MLX5_CMD_OP_QUERY_CONG_PARAMS:
	case MLX5_CMD_OP_QUERY_CONG_STATUS:
	case MLX5_CMD_OP_ATTACH_TO_MCG:
	case MLX5_CMD_OP_DETACH_FROM_MCG:
		return OK;
	}
	pr_warn_ratelimited("labfw: no command %#x\n", OPCODE(cmd->in));
	return MLX5_CMD_STAT_BAD_OP_ERR;
}
