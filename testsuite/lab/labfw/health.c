// SPDX-License-Identifier: GPL-2.0-or-later
/* What the firmware tells of its own health: by events, and in the BAR, which the driver polls. */
#include "labfw.h"

#define SYNDROME_INTERNAL 1
#define INTERFACE_DISABLED BIT(8)
#define SLOT_POWER_INSUFFICIENT 2

void read_health_register(struct card *card, u16 id, void *reg)
{
	if (id == MLX5_REG_MCAM)
		MLX5_SET(mcam_reg, reg, mng_feature_cap_mask.enhanced_features.pci_status_and_power,
			 1);
	if (id == MLX5_REG_MPEIN && card->lacks_power) {
		MLX5_SET(mpein_reg, reg, pwr_status, SLOT_POWER_INSUFFICIENT);
		MLX5_SET(mpein_reg, reg, pci_power, 25);
	}
}

int cmd_health(struct lab_request *req)
{
	struct card *card = req->dev;

	guard(mutex)(&card->lock);
	if (!strcmp(req->word[0], "error")) {
		card->bar->health.synd = SYNDROME_INTERNAL;
	} else if (!strcmp(req->word[0], "reset")) {
		card->is_reset = true;
		card->bar->health.synd = 0;
		card->bar->cmdq_addr_l_sz |= cpu_to_be32(INTERFACE_DISABLED);
	} else if (!strcmp(req->word[0], "hot")) {
		raise_event(card, &(struct mlx5_eqe){ .type = MLX5_EVENT_TYPE_TEMP_WARN_EVENT,
						      .data.temp_warning.sensor_warning_lsb =
							      cpu_to_be64(1) });
	} else if (!strcmp(req->word[0], "low-power")) {
		card->lacks_power = true;
		raise_event(card,
			    &(struct mlx5_eqe){
				    .type = MLX5_EVENT_TYPE_GENERAL_EVENT,
				    .sub_type = MLX5_GENERAL_SUBTYPE_PCI_POWER_CHANGE_EVENT });
	} else {
		return lab_answer(req, -EINVAL, "no health event %s", req->word[0]);
	}
	return 0;
}
