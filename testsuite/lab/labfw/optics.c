// SPDX-License-Identifier: GPL-2.0-or-later
/* The port's physical side: its error correction, its module's memory and why it is down. */
#include <linux/mlx5/port.h>

#include "labfw.h"

#define HISTOGRAM_GROUP 0x23
#define HISTOGRAM_OF_RS544 1
#define BINS 16
#define REG_PPHCR 0x503e
#define MCIA_DATA 16 /* where it begins; kernels differ in its name */
#define MCIA_BYTES 48
#define MCIA_NO_MODULE 3
#define REASON_NO_CABLE 1024

/* Each by its bit in PPLM. */
static const char *const fec_names[] = { "none", "baser", "rs528", [7] = "rs544" };

/* A copper cable: QSFP28, with flat memory. */
void start_optics(struct card *card)
{
	card->fec = 7;
	card->module[0][0] = 0x11;
	card->module[0][2] = 0x04;
	memcpy(&card->module[0][148], "LAB", 3);
	memcpy(&card->module[0][168], "CABLE", 5);
}

static u8 *module_byte(struct card *card, unsigned int page, unsigned int offset)
{
	return &card->module[offset < 128 ? 0 : page % MODULE_PAGES][offset % 256];
}

static void read_module(struct card *card, u8 *reg)
{
	if (card->state == IB_PORT_DOWN && card->down_reason == REASON_NO_CABLE)
		MLX5_SET(mcia_reg, reg, status, MCIA_NO_MODULE);
	for (int i = 0; i < min_t(int, MLX5_GET(mcia_reg, reg, size), MCIA_BYTES); i++)
		reg[MCIA_DATA + i] = *module_byte(card, MLX5_GET(mcia_reg, reg, page_number),
						  MLX5_GET(mcia_reg, reg, device_address) + i);
}

void read_optics_register(struct card *card, u16 id, void *reg)
{
	switch (id) {
	case MLX5_REG_PCAM:
		MLX5_SET(pcam_reg, reg, port_access_reg_cap_mask.regs_5000_to_507f.pplm, 1);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 18, 0)
		MLX5_SET(pcam_reg, reg, port_access_reg_cap_mask.regs_5000_to_507f.pphcr, 1);
		break;
	case REG_PPHCR:
		MLX5_SET(pphcr_reg, reg, active_hist_type, HISTOGRAM_OF_RS544);
		MLX5_SET(pphcr_reg, reg, num_of_bins, BINS);
		for (int bin = 0; bin < BINS; bin++)
			put_unaligned_be32(bin << 16 | bin,
					   MLX5_ADDR_OF(pphcr_reg, reg, bin_range) + 4 * bin);
#endif
		break;
	case MLX5_REG_PPLM:
		MLX5_SET(pplm_reg, reg, fec_mode_active,
			 card->state == IB_PORT_DOWN ? 0 : BIT(card->fec));
		break;
	case MLX5_REG_PMLP:
		MLX5_SET(pmlp_reg, reg, width, card->mode->lanes);
		break;
	case MLX5_REG_PDDR:
		MLX5_SET(pddr_troubleshooting_page, MLX5_ADDR_OF(pddr_reg, reg, page_data),
			 status_opcode, card->down_reason);
		break;
	case MLX5_REG_MCIA:
		read_module(card, reg);
	}
}

int cmd_fec(struct lab_request *req)
{
	struct card *card = req->dev;

	guard(mutex)(&card->lock);
	for (int bit = 0; bit < ARRAY_SIZE(fec_names); bit++)
		if (fec_names[bit] && !strcmp(fec_names[bit], req->word[0])) {
			card->fec = bit;
			return 0;
		}
	return lab_answer(req, -EINVAL, "no FEC mode %s", req->word[0]);
}

int cmd_fec_bin(struct lab_request *req)
{
	struct card *card = req->dev;
	u64 bin, blocks;
	u8 *count;

	if (lab_parse_number(req, req->word[0], BINS - 1, &bin) ||
	    lab_parse_number(req, req->word[1], U64_MAX, &blocks))
		return -EINVAL;
	guard(mutex)(&card->lock);
	count = &card->ppcnt[HISTOGRAM_GROUP][0][bin * sizeof(u64)];
	put_unaligned_be64(get_unaligned_be64(count) + blocks, count);
	return 0;
}

int cmd_eeprom(struct lab_request *req)
{
	struct card *card = req->dev;
	u64 page, offset, word;

	if (lab_parse_number(req, req->word[0], MODULE_PAGES - 1, &page) ||
	    lab_parse_number(req, req->word[1], 254, &offset))
		return -EINVAL;
	guard(mutex)(&card->lock);
	for (char **text = req->word + 2; *text; text++) {
		if (lab_parse_number(req, *text, U16_MAX, &word))
			return -EINVAL;
		*module_byte(card, page, offset++) = word >> 8;
		*module_byte(card, page, offset++) = word;
	}
	return 0;
}

int cmd_down_reason(struct lab_request *req)
{
	struct card *card = req->dev;
	u64 reason;

	if (lab_parse_number(req, req->word[0], U16_MAX, &reason))
		return -EINVAL;
	guard(mutex)(&card->lock);
	card->down_reason = reason;
	return 0;
}
