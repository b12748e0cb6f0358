// SPDX-License-Identifier: GPL-2.0-or-later
/* ports/N/counters, which ib_core reads with performance management datagrams. */
#include <rdma/ib_pma.h>

#include "labhca.h"

#if !LAB_OLD_VERBS
#include <rdma/ib_sysfs.h>
#endif

#define PMA_DATA_OFFSET 40
#define EXTENDED_BITS 64

LAB_TALLY(mad_queries);

/* Bit positions in PortCounters, or for the 64-bit ones in PortCountersExtended. */
static const struct pma_field {
	const char *name;
	u16 offset, bits;
} fields[] = {
	{ "symbol_error", 32, 16 },
	{ "link_error_recovery", 48, 8 },
	{ "link_downed", 56, 8 },
	{ "port_rcv_errors", 64, 16 },
	{ "port_rcv_remote_physical_errors", 80, 16 },
	{ "port_rcv_switch_relay_errors", 96, 16 },
	{ "port_xmit_discards", 112, 16 },
	{ "port_xmit_constraint_errors", 128, 8 },
	{ "port_rcv_constraint_errors", 136, 8 },
	{ "local_link_integrity_errors", 152, 4 },
	{ "excessive_buffer_overrun_errors", 156, 4 },
	{ "VL15_dropped", 176, 16 },
	{ "port_xmit_wait", 320, 32 },
	{ "port_xmit_data", 64, 64 },
	{ "port_rcv_data", 128, 64 },
	{ "port_xmit_packets", 192, 64 },
	{ "port_rcv_packets", 256, 64 },
	{ "unicast_xmit_packets", 320, 64 },
	{ "unicast_rcv_packets", 384, 64 },
	{ "multicast_xmit_packets", 448, 64 },
	{ "multicast_rcv_packets", 512, 64 },
};
static_assert(ARRAY_SIZE(fields) == LAB_PMA_STATS);

int lab_pma_index(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(fields); i++)
		if (!strcmp(fields[i].name, name))
			return i;
	return -ENOENT;
}

/* Stores a big-endian value, which sticks at the field's maximum. */
static void put_field(u8 *data, const struct pma_field *field, u64 value)
{
	unsigned int end = field->offset + field->bits;

	value = min_t(u64, value, U64_MAX >> (64 - field->bits)) << (-end % 8);
	for (u8 *byte = data + (end - 1) / 8; value; value >>= 8)
		*byte-- |= value;
}

static int process_mad(struct ib_device *ib, int flags, lab_port_num port, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey)
{
	struct ib_class_port_info info = { .capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH };
	bool extended = in->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS_EXT;
	u8 *data = out->data + PMA_DATA_OFFSET;

	atomic_long_inc(&mad_queries);
	lab_delay(to_lab(ib), "mad", FAULT_MAD_DELAY);
	if (READ_ONCE(to_lab(ib)->fault[FAULT_MAD]) || to_lab(ib)->kind->features & LAB_PMA_FAILS)
		return IB_MAD_RESULT_FAILURE;
	if (to_lab(ib)->kind->features & LAB_SWITCHDEV)
		port = ib->phys_port_cnt;
	if (in->mad_hdr.attr_id == IB_PMA_CLASS_PORT_INFO)
		memcpy(data, &info, sizeof(info));
	else
		for (int i = 0; i < ARRAY_SIZE(fields); i++)
			if ((fields[i].bits == EXTENDED_BITS) == extended)
				put_field(data, &fields[i], to_lab_port(ib, port)->pma[i]);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

const struct ib_device_ops lab_pma_ops = { .process_mad = process_mad };

/* Only older kernels print this text themselves, so the folder is made here. */
#if LAB_OLD_VERBS
/* A port's attribute is private to ib_core there, and is laid out as a kobject's. */
static struct kobj_attribute missing_files[LAB_PMA_STATS];

static ssize_t missing_show(struct kobject *port, struct kobj_attribute *attr, char *buf)
#else
static struct ib_port_attribute missing_files[LAB_PMA_STATS];

static ssize_t missing_show(struct ib_device *ib, u32 port, struct ib_port_attribute *attr,
			    char *buf)
#endif
{
	return sysfs_emit(buf, "N/A (no PMA)\n");
}

static struct attribute *missing_attrs[LAB_PMA_STATS + 1];
static const struct attribute_group missing_group = { .name = "counters", .attrs = missing_attrs };

#if LAB_OLD_VERBS
static int add_missing_group(struct ib_device *ib, u8 port, struct kobject *folder)
{
	return sysfs_create_group(folder, &missing_group);
}

const struct ib_device_ops lab_pma_missing_ops = { .init_port = add_missing_group };
#else
static const struct attribute_group *missing_groups[] = { &missing_group, NULL };

const struct ib_device_ops lab_pma_missing_ops = { .port_groups = missing_groups };
#endif

void lab_pma_init(void)
{
	for (int i = 0; i < ARRAY_SIZE(fields); i++) {
		missing_files[i].attr.name = fields[i].name;
		missing_files[i].attr.mode = 0444;
		missing_files[i].show = missing_show;
		missing_attrs[i] = &missing_files[i].attr;
	}
}
