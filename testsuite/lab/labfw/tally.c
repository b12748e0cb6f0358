// SPDX-License-Identifier: GPL-2.0-or-later
/* The files in /proc/labfw, and the names of commands. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "labfw.h"

struct name {
	const char *name;
	u16 number;
};

#define FIELD(layout, name)
#define SPLIT(layout, name)

#define REGISTER(name)
#define COMMAND(name) { #name, MLX5_CMD_OP_##name },
static const struct name commands[] = {
#include "names.h"
	{}
};
#undef COMMAND
#undef REGISTER

#define COMMAND(name)
#define REGISTER(name) { #name, MLX5_REG_##name },
static const struct name registers[] = {
#include "names.h"
	{}
};

/* The key of a tally: the opcode, and for ACCESS_REG the register and the group of a PPCNT. */
#define KEY(opcode, reg, group) ((unsigned long)(opcode) << 32 | (reg) << 8 | (group))

static struct proc_dir_entry *directory;

static unsigned long key_of(const void *in)
{
	const void *data = MLX5_ADDR_OF(access_register_in, in, register_data);
	u16 reg = 0;

	if (OPCODE(in) == MLX5_CMD_OP_ACCESS_REG)
		reg = MLX5_GET(access_register_in, in, register_id);
	return KEY(OPCODE(in), reg, reg == MLX5_REG_PPCNT ? MLX5_GET(ppcnt_reg, data, grp) : 0);
}

static const char *name_of_key(unsigned long key)
{
	const u16 reg = key >> 8, number = reg ?: key >> 32;
	const struct name *row = reg ? registers : commands;

	while (row->name && row->number != number)
		row++;
	return row->name ?: "unnamed";
}

const char *command_name(const void *in)
{
	return name_of_key(key_of(in));
}

void tally(struct card *card, const void *in)
{
	const unsigned long key = key_of(in);
	const void *old = xa_load(&card->tallies, key);

	xa_store(&card->tallies, key, xa_mk_value(xa_to_value(old) + 1), GFP_KERNEL);
}

static int show_tally(struct seq_file *file, void *unused)
{
	for (int i = 0; i < num_cards; i++) {
		unsigned long key;
		void *count;

		guard(mutex)(&cards[i]->lock);
		xa_for_each(&cards[i]->tallies, key, count) {
			seq_printf(file, "mlx5_%d %s", i, name_of_key(key));
			if ((u16)(key >> 8) == MLX5_REG_PPCNT)
				seq_printf(file, ".%#x", (u8)key);
			seq_printf(file, " %lu\n", xa_to_value(count));
		}
	}
	return 0;
}

static void show_rule(struct seq_file *file, struct card *card, unsigned long key, void *in)
{
	void *flow = MLX5_ADDR_OF(set_fte_in, in, flow_context);
	void *outer = MLX5_ADDR_OF(flow_context, flow, match_value.outer_headers);

	if (flow_counter_of(in))
		seq_printf(file,
			   "mlx5_%d rule %lu.%u flow-counter %u table-type %u action %#x match "
			   "%*phN\n",
			   card->number, key >> 32, (u32)key, flow_counter_of(in),
			   MLX5_GET(set_fte_in, in, table_type),
			   MLX5_GET(flow_context, flow, action),
			   (int)MLX5_ST_SZ_BYTES(fte_match_set_lyr_2_4), outer);
}

static int show_state(struct seq_file *file, void *unused)
{
	for (int i = 0; i < num_cards; i++) {
		struct card *card = cards[i];
		struct object *object;
		unsigned long n;
		void *rule;

		guard(mutex)(&card->lock);
		xa_for_each(&card->objects[COUNTER_SET], n, object)
			seq_printf(file, "mlx5_%d set %lu\n", i, n);
		xa_for_each(&card->objects[QP], n, object)
			seq_printf(file, "mlx5_%d qp %lu state %u set %d\n", i, n,
				   MLX5_GET(create_qp_in, object->in, qpc.state),
				   counter_set_of(card, n));
		xa_for_each(&card->objects[RQ], n, object)
			seq_printf(file, "mlx5_%d rq %lu state %u set %d\n", i, n,
				   MLX5_GET(create_rq_in, object->in, ctx.state),
				   counter_set_of(card, n));
		xa_for_each(&card->rules, n, rule)
			show_rule(file, card, n, rule);
	}
	return 0;
}

int start_files(void)
{
	directory = proc_mkdir("labfw", NULL);
	if (directory && proc_create_single("tally", 0444, directory, show_tally) &&
	    proc_create_single("fields", 0444, directory, show_fields) &&
	    proc_create_single("state", 0444, directory, show_state))
		return 0;
	return -ENOMEM;
}

void stop_files(void)
{
	proc_remove(directory);
}
