// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/reading.h"

void part_set(struct part *part, enum part_state state, const struct stat_error *err)
{
	free(part->error);
	part->state = state;
	part->error = err ? xmemdup(err, sizeof(*err)) : NULL;
}

static void set_identity(struct value *facts, const struct device_info *info)
{
	facts[FACT_FIRMWARE] = fact_text(FACT_FIRMWARE, info->firmware);
	facts[FACT_BOARD] = fact_text(FACT_BOARD, info->board);
	facts[FACT_MODEL] = fact_text(FACT_MODEL, info->model);
	facts[FACT_DRIVER] = fact_text(FACT_DRIVER, info->driver);
	facts[FACT_DRIVER_VERSION] = fact_text(FACT_DRIVER_VERSION, info->driver_version);
	facts[FACT_LINK_LAYER] = fact_text(FACT_LINK_LAYER, info->link_layer);
	facts[FACT_PCI_ADDRESS] = fact_text(FACT_PCI_ADDRESS, info->pci_address);
	facts[FACT_ADDRESSES] = fact_text(FACT_ADDRESSES, info->addresses);
	facts[FACT_IS_REPRESENTOR] = flag_value(info->is_representor);
	facts[FACT_IS_MANAGEMENT] = flag_value(info->is_management);
	facts[FACT_IS_VF] = flag_value(info->is_vf);
	facts[FACT_PF_DEVICE] = fact_text(FACT_PF_DEVICE, info->pf_device);
}

void facts_update(struct value facts[FACT_COUNT], enum part_id id, const struct part *part)
{
	if (!part->ended_ns && part->state != PART_FAILED && part->state != PART_UNSUPPORTED)
		return;
	for (enum fact_id fact = 0; fact < FACT_COUNT; fact++)
		if (fact_table[fact].part == id)
			facts[fact] =
				part->state == PART_UNSUPPORTED ? ABSENT_VALUE : UNKNOWN_VALUE;
	if (!part->ended_ns)
		return;
	if (id == PART_STATE) {
		facts[FACT_STATE] = number_value(part->port_state.state);
		facts[FACT_PHYSICAL_STATE] = number_value(part->port_state.physical_state);
		facts[FACT_NETDEV] = fact_text(FACT_NETDEV, part->port_state.netdev);
	} else if (id == PART_SPEED) {
		if (part->rate.bits_per_second)
			facts[FACT_SPEED] = number_value(part->rate.bits_per_second);
		facts[FACT_SPEED_TEXT] = fact_text(FACT_SPEED_TEXT, part->rate.speed);
		facts[FACT_WIDTH] = fact_text(FACT_WIDTH, part->rate.width);
		facts[FACT_BOND_SIZE] = number_value(part->rate.member_count);
	} else if (part->identity) {
		set_identity(facts, part->identity);
	} else if (part->hops.count) {
		facts[FACT_PCIE_DOWNGRADED] = flag_value(pcie_slow_hop(&part->hops));
	}
}

void part_free(struct part *part)
{
	free(part->error);
	free(part->identity);
	vec_free(&part->settings.statistics);
	vec_free(&part->hops);
	values_free(&part->values);
	counters_free(&part->counters);
	qp_table_free(&part->qps);
	*part = (struct part){ 0 };
}

void reading_free(struct reading *reading)
{
	vec_for_each(link, &reading->links)
		for (enum part_id id = 0; id < PART_COUNT; id++)
			if (link->part[id].state != PART_SKIPPED)
				part_free(&link->part[id]);
	vec_free(&reading->links);
}

void tick_free(struct tick *tick)
{
	vec_for_each(reading, &tick->readings)
		reading_free(reading);
	vec_free(&tick->readings);
	vec_free(&tick->unmatched);
	*tick = (struct tick){ 0 };
}
