// SPDX-License-Identifier: GPL-2.0-or-later
/* The gate holds one command of one device, so that a test can act in the middle of a request. */
#include <linux/sched.h>
#include <linux/wait.h>

#include "labctl.h"

#define PATIENCE (60 * HZ)

static DEFINE_SPINLOCK(gate_lock);
static DECLARE_WAIT_QUEUE_HEAD(gate_changed);

static struct {
	const void *dev; /* NULL unless it waits for a command */
	char kind[48];
	u64 skip;
	bool holding;
	unsigned long openings, caught_at; /* "caught_at" is "openings" at the last catch */
} gate;

bool lab_gate_catches(const void *dev, const char *name)
{
	bool catches;

	spin_lock(&gate_lock);
	catches = gate.dev == dev && !strcmp(gate.kind, name) && !gate.skip--;
	if (catches) {
		gate.dev = NULL;
		gate.holding = true;
		gate.caught_at = gate.openings;
	}
	spin_unlock(&gate_lock);
	if (catches)
		wake_up_all(&gate_changed);
	return catches;
}
EXPORT_SYMBOL_GPL(lab_gate_catches);

/* No signal ends the wait, as none ends a driver's wait for its firmware. */
void lab_gate_wait(void)
{
	const unsigned long caught_at = READ_ONCE(gate.caught_at);

	wait_event_idle(gate_changed, READ_ONCE(gate.openings) != caught_at);
}
EXPORT_SYMBOL_GPL(lab_gate_wait);

static void set_gate(const void *dev, const char *kind, u64 skip)
{
	spin_lock(&gate_lock);
	gate.dev = dev;
	strscpy(gate.kind, kind, sizeof(gate.kind));
	gate.skip = skip;
	gate.holding = false;
	gate.openings++;
	spin_unlock(&gate_lock);
	wake_up_all(&gate_changed);
}

void lab_gate_open(void)
{
	set_gate(NULL, "", 0);
}

/* A command that is still held goes on, but only after the gate is set for the next one. */
int lab_cmd_hold(struct lab_request *req)
{
	u64 skip = 0;

	if (req->word[1] && lab_parse_number(req, req->word[1], U32_MAX, &skip))
		return -EINVAL;
	set_gate(req->dev, req->word[0], skip);
	return 0;
}

int lab_cmd_held(struct lab_request *req)
{
	if (wait_event_killable_timeout(gate_changed, READ_ONCE(gate.holding), PATIENCE) <= 0)
		return lab_answer(req, -ETIMEDOUT, "no %s command came", gate.kind);
	return 0;
}

int lab_cmd_release(struct lab_request *req)
{
	lab_gate_open();
	return 0;
}
