// SPDX-License-Identifier: GPL-2.0-or-later
/* The command queue, its doorbell, and event queues. There is no IOMMU: addresses are physical. */
#include <linux/interrupt.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>

#include "labfw.h"

#define OWNED_BY_FIRMWARE 1
#define INTERFACE_REVISION 5
#define QUEUE_SHAPE (LOG_SLOTS << 4 | LOG_SLOT_SIZE)
#define PADDING SZ_8K
#define TICK (HZ / 4)

/*
 * RAM cannot tell that it was written, and a polled doorbell would lose rings and keep the emulated
 * CPU busy. The driver rings through iowrite32be(), so a probe on that stands in for the bus.
 */
static int on_write(struct kprobe *probe, struct pt_regs *regs)
{
	void *address = (void *)regs_get_kernel_argument(regs, 1);
	const size_t doorbell = offsetof(struct mlx5_init_seg, cmd_dbell);
	const u32 slots = regs_get_kernel_argument(regs, 0);

	if (offset_in_page(address) != doorbell || !is_vmalloc_addr(address))
		return 0;
	for (int i = 0; i < num_cards; i++) {
		if (slow_virt_to_phys(address) == cards[i]->bar_address + doorbell && slots) {
			set_bit(__ffs(slots), &cards[i]->rung);
			irq_work_queue(&cards[i]->doorbell);
		}
	}
	return 0;
}

static struct kprobe write_probe = { .symbol_name = "iowrite32be", .pre_handler = on_write };
static bool probing;

int start_doorbells(void)
{
	int err = register_kprobe(&write_probe);

	probing = !err;
	return err;
}

void stop_doorbells(void)
{
	if (probing)
		unregister_kprobe(&write_probe);
}

void *queue_entry(const __be64 *pages, unsigned int log_page_size, size_t offset)
{
	const unsigned int shift = log_page_size + MLX5_ADAPTER_PAGE_SHIFT;

	return phys_to_virt(be64_to_cpu(pages[offset >> shift]) + (offset & (BIT(shift) - 1)));
}

/* The driver's consumer index and arming are ignored: its queues are long, and it drains them. */
void post_event(struct card *card, struct object *eq, const struct mlx5_eqe *event)
{
	void *eqc = MLX5_ADDR_OF(create_eq_in, eq->in, eq_context_entry);
	const unsigned int log_size = MLX5_GET(eqc, eqc, log_eq_size);
	struct mlx5_eqe *entry = queue_entry(MLX5_ADDR_OF(create_eq_in, eq->in, pas),
					     MLX5_GET(eqc, eqc, log_page_size),
					     (eq->index & (BIT(log_size) - 1)) * sizeof(*entry));

	memcpy(entry, event, offsetof(struct mlx5_eqe, owner));
	dma_wmb();
	WRITE_ONCE(entry->owner, eq->index++ >> log_size & 1);
	irq_inject_interrupt(eq->irq);
}

void raise_event(struct card *card, const struct mlx5_eqe *event)
{
	struct object *eq;
	unsigned long eqn;

	xa_for_each(&card->objects[EQ], eqn, eq)
		if (get_unaligned_be64(MLX5_ADDR_OF(create_eq_in, eq->in, event_bitmask)) &
		    BIT_ULL(event->type))
			post_event(card, eq, event);
}

/* A message's first 16 bytes are in its slot, and the rest is in a chain of mailboxes. */
static void transfer(u8 *flat, size_t size, void *head, __be64 next, bool to_driver)
{
	size_t room = sizeof_field(struct mlx5_cmd_layout, in);

	for (void *part = head;; room = MLX5_CMD_DATA_BLOCK_SIZE) {
		struct mlx5_cmd_prot_block *mailbox;
		const size_t n = min(size, room);

		memcpy(to_driver ? part : flat, to_driver ? flat : part, n);
		flat += n;
		size -= n;
		if (!size)
			return;
		mailbox = phys_to_virt(be64_to_cpu(next));
		part = mailbox->data;
		next = mailbox->next;
	}
}

/* A driver that starts writes its address over the queue's shape, which the next one reads again.
 */
static void notice_start(struct card *card)
{
	guard(mutex)(&card->lock);
	if (be32_to_cpu(card->bar->cmdq_addr_l_sz) & ~PAGE_MASK)
		return;
	card->bar->cmdq_addr_l_sz |= cpu_to_be32(QUEUE_SHAPE);
	if (card->is_reset)
		free_objects(card);
	card->is_reset = false;
}

static struct mlx5_cmd_layout *slot_of(struct card *card, unsigned int index)
{
	const u32 low = be32_to_cpu(card->bar->cmdq_addr_l_sz) & PAGE_MASK;

	return phys_to_virt(((u64)be32_to_cpu(card->bar->cmdq_addr_h) << 32 | low) +
			    (index << LOG_SLOT_SIZE));
}

static void complete_command(struct command *cmd)
{
	struct card *card = cmd->card;
	struct mlx5_cmd_layout *slot = slot_of(card, cmd->slot);
	struct mlx5_eqe done = { .type = MLX5_EVENT_TYPE_CMD,
				 .data.cmd.vector = cpu_to_be32(BIT(cmd->slot)) };
	u8 status;

	mutex_lock(&card->lock);
	tally(card, cmd->in);
	status = must_fail(card, cmd->in) ? MLX5_CMD_STAT_INT_ERR : execute(card, cmd);
	MLX5_SET(destroy_qp_out, cmd->out, status, status);
	transfer(cmd->out, cmd->out_size, slot->out, slot->out_ptr, true);
	dma_wmb();
	WRITE_ONCE(slot->status_own, slot->status_own & ~OWNED_BY_FIRMWARE);
	/* The driver polls for the commands that create and destroy the commands' own EQ. */
	if (OPCODE(cmd->in) != MLX5_CMD_OP_CREATE_EQ ||
	    !(MLX5_GET64(create_eq_in, cmd->in, event_bitmask[0]) & BIT(MLX5_EVENT_TYPE_CMD)))
		raise_event(card, &done);
	mutex_unlock(&card->lock);
	kvfree(cmd->in);
	kvfree(cmd->out);
	kfree(cmd);
}

static void complete_when_released(struct work_struct *work)
{
	lab_gate_wait();
	complete_command(container_of(work, struct command, work));
}

/* A card executes one command at a time, but goes on with others while the gate holds one. */
static void serve(struct card *card, unsigned int index)
{
	struct command *cmd = kzalloc(sizeof(*cmd), GFP_KERNEL | __GFP_NOFAIL);
	struct mlx5_cmd_layout *slot = slot_of(card, index);

	cmd->card = card;
	cmd->slot = index;
	cmd->in_size = be32_to_cpu(slot->inlen);
	cmd->out_size = be32_to_cpu(slot->outlen);
	cmd->in = kvzalloc(max_t(size_t, cmd->in_size, PADDING), GFP_KERNEL | __GFP_NOFAIL);
	cmd->out = kvzalloc(max_t(size_t, cmd->out_size, PADDING), GFP_KERNEL | __GFP_NOFAIL);
	transfer(cmd->in, cmd->in_size, slot->in, slot->in_ptr, false);
	if (is_caught(card, cmd->in)) {
		INIT_WORK(&cmd->work, complete_when_released);
		queue_work(system_long_wq, &cmd->work);
		return;
	}
	delay(card, cmd->in);
	complete_command(cmd);
}

static int run_firmware(void *data)
{
	struct card *card = data;
	unsigned long tick = jiffies;

	while (!kthread_should_stop()) {
		unsigned long slots = xchg(&card->rung, 0), slot;

		if (slots)
			notice_start(card);
		for_each_set_bit(slot, &slots, BIT(LOG_SLOTS)) serve(card, slot);
		if (time_after_eq(jiffies, tick)) {
			tick = jiffies + TICK;
			be32_add_cpu(&card->bar->health_counter, 1);
			mutex_lock(&card->lock);
			if (!card->is_reset)
				complete_sends(card);
			mutex_unlock(&card->lock);
		}
		set_current_state(TASK_IDLE);
		if (!READ_ONCE(card->rung) && !kthread_should_stop())
			schedule_timeout(TICK);
		__set_current_state(TASK_RUNNING);
	}
	return 0;
}

static void wake_firmware(struct irq_work *work)
{
	wake_up_process(container_of(work, struct card, doorbell)->thread);
}

int start_firmware(struct card *card)
{
	struct task_struct *thread;

	start_optics(card);
	card->bar->fw_rev = cpu_to_be32(43 << 16 | 28);
	card->bar->cmdif_rev_fw_sub = cpu_to_be32(INTERFACE_REVISION << 16 | 1014);
	card->bar->cmdq_addr_l_sz = cpu_to_be32(QUEUE_SHAPE);
	init_irq_work(&card->doorbell, wake_firmware);
	thread = kthread_run(run_firmware, card, "labfw/%d", card->number);
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	sched_set_fifo_low(thread); /* the driver spins for its first commands */
	card->thread = thread;
	return 0;
}
