/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the lab's two kinds of device share: the control file, the gate, and kernel QPs. */
#ifndef LABCTL_H
#define LABCTL_H

#include <linux/module.h>

#define LAB_MAX_WORDS 64

/* One line that was written to /proc/labctl. */
struct lab_request {
	char **word; /* the arguments after the command and its target; ends with NULL */
	const char *dev_name;
	void *dev; /* what the driver's find() gave */
	u32 port;
	char reply[160];
	loff_t reply_read;
};

enum lab_target {
	NOTHING,
	DEVICE,
	PORT
};

struct lab_command {
	const char *name;
	int (*run)(struct lab_request *req);
	enum lab_target target;
	int min_args, max_args; /* after the target */
	const char *usage;
};

/* Its commands run one at a time, so a device cannot be unplugged under another command. */
struct lab_driver {
	const struct lab_command *commands; /* ends with an empty row */
	void *(*find)(const char *dev_name, u32 *num_ports);
};

/* control.c. Only one driver is registered at a time. */
int lab_register(const struct lab_driver *driver);
void lab_unregister(void);
__printf(3, 4) int lab_answer(struct lab_request *req, int err, const char *format, ...);
int lab_parse_number(struct lab_request *req, const char *word, u64 max, u64 *value);
int lab_parse_link_state(struct lab_request *req, const char *word); /* an enum ib_port_state */

/*
 * gate.c. A device shows the gate each command under every name that it has. If the gate catches
 * it, the device must call lab_gate_wait() before it executes the command.
 */
bool lab_gate_catches(const void *dev, const char *name);
void lab_gate_wait(void);
void lab_gate_open(void);
int lab_cmd_hold(struct lab_request *req);
int lab_cmd_held(struct lab_request *req);
int lab_cmd_release(struct lab_request *req);

/* kernel_qps.c */
int lab_kernel_qps_init(void);
void lab_kernel_qps_exit(void);
int lab_cmd_kqp_create(struct lab_request *req);
int lab_cmd_kqp_destroy(struct lab_request *req);

#endif
