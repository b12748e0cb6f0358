// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * /proc/labctl: each write is one command, and the same descriptor then reads its answer or the
 * reason for its failure. Words are split at tabs, or at spaces if there is no tab.
 */
#include <linux/proc_fs.h>
#include <rdma/ib_verbs.h>

#include "labctl.h"

static DEFINE_MUTEX(driver_lock);
static const struct lab_driver *driver;

/* These run beside a driver's command, which may itself be waiting at the gate. */
static const struct lab_command unlocked_commands[] = {
	{ "held", lab_cmd_held, NOTHING, 0, 0, "" },
	{ "release", lab_cmd_release, NOTHING, 0, 0, "" },
	{},
};

static const struct lab_command shared_commands[] = {
	{ "hold", lab_cmd_hold, DEVICE, 1, 2, "DEV KIND [SKIP]" },
	{ "kqp-create", lab_cmd_kqp_create, PORT, 0, 0, "DEV/PORT" },
	{ "kqp-destroy", lab_cmd_kqp_destroy, DEVICE, 1, 1, "DEV QPN" },
	{},
};

int lab_register(const struct lab_driver *new)
{
	return cmpxchg(&driver, NULL, new) ? -EBUSY : 0;
}
EXPORT_SYMBOL_GPL(lab_register);

/* Waits for a command that is under way. */
void lab_unregister(void)
{
	lab_gate_open();
	mutex_lock(&driver_lock);
	driver = NULL;
	mutex_unlock(&driver_lock);
}
EXPORT_SYMBOL_GPL(lab_unregister);

int lab_answer(struct lab_request *req, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(req->reply, sizeof(req->reply), format, args);
	va_end(args);
	return err;
}
EXPORT_SYMBOL_GPL(lab_answer);

int lab_parse_number(struct lab_request *req, const char *word, u64 max, u64 *value)
{
	if (!word)
		return lab_answer(req, -EINVAL, "a number is missing");
	if (kstrtou64(word, 0, value) || *value > max)
		return lab_answer(req, -EINVAL, "bad number %s", word);
	return 0;
}
EXPORT_SYMBOL_GPL(lab_parse_number);

int lab_parse_link_state(struct lab_request *req, const char *word)
{
	static const char *const states[] = { "down", "init", "armed", "up" };
	const int i = match_string(states, ARRAY_SIZE(states), word);

	return i < 0 ? lab_answer(req, i, "no link state %s", word) : IB_PORT_DOWN + i;
}
EXPORT_SYMBOL_GPL(lab_parse_link_state);

static int find_target(struct lab_request *req, enum lab_target target, char *word)
{
	u32 num_ports;

	req->dev_name = target == PORT ? strsep(&word, "/") : word;
	req->dev = driver->find(req->dev_name, &num_ports);
	if (!req->dev)
		return lab_answer(req, -ENODEV, "no device %s", req->dev_name);
	if (target == PORT &&
	    (!word || kstrtou32(word, 10, &req->port) || !req->port || req->port > num_ports))
		return lab_answer(req, -EINVAL, "no such port on %s", req->dev_name);
	return 0;
}

static const struct lab_command *find_command(const struct lab_command *cmd, const char *name)
{
	while (cmd->name && strcmp(cmd->name, name))
		cmd++;
	return cmd->name ? cmd : NULL;
}

static int run_command(struct lab_request *req, const struct lab_command *cmd, char **word,
		       int count)
{
	int first;

	if (!cmd)
		return lab_answer(req, -EINVAL, "this driver has no command %s", word[0]);
	first = cmd->target == NOTHING ? 1 : 2;
	if (count - first < cmd->min_args || count - first > cmd->max_args)
		return lab_answer(req, -EINVAL, "usage: %s %s", cmd->name, cmd->usage);
	if (cmd->target != NOTHING && find_target(req, cmd->target, word[1]))
		return -ENODEV;
	req->word = word + first;
	return cmd->run(req);
}

static int run_line(struct lab_request *req, char *line)
{
	const char *separator = strchr(line, '\t') ? "\t" : " ";
	char *word[LAB_MAX_WORDS + 1] = {};
	const struct lab_command *cmd;
	int count = 0, err;

	while (line && count < LAB_MAX_WORDS)
		word[count++] = strsep(&line, separator);
	if (line)
		return lab_answer(req, -E2BIG, "too many words");
	cmd = find_command(unlocked_commands, word[0]);
	if (cmd)
		return run_command(req, cmd, word, count);
	mutex_lock(&driver_lock);
	if (driver) {
		cmd = find_command(shared_commands, word[0]);
		err = run_command(req, cmd ?: find_command(driver->commands, word[0]), word, count);
	} else {
		err = lab_answer(req, -ENODEV, "no driver is loaded");
	}
	mutex_unlock(&driver_lock);
	return err;
}

static ssize_t control_write(struct file *file, const char __user *buf, size_t size, loff_t *pos)
{
	struct lab_request *req = file->private_data;
	char *line = size < PAGE_SIZE ? memdup_user_nul(buf, size) : ERR_PTR(-E2BIG);
	int err;

	if (IS_ERR(line))
		return PTR_ERR(line);
	memset(req, 0, sizeof(*req));
	err = run_line(req, strim(line));
	if (err && !req->reply[0])
		lab_answer(req, err, "%pe", ERR_PTR(err));
	kfree(line);
	return err ?: size;
}

static ssize_t control_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	struct lab_request *req = file->private_data;

	return simple_read_from_buffer(buf, size, &req->reply_read, req->reply, strlen(req->reply));
}

static int control_open(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc(sizeof(struct lab_request), GFP_KERNEL);
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int control_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

static const struct proc_ops control_ops = {
	.proc_open = control_open,
	.proc_read = control_read,
	.proc_write = control_write,
	.proc_release = control_release,
};

static int __init labctl_init(void)
{
	const int err = lab_kernel_qps_init();

	if (err || proc_create(KBUILD_MODNAME, 0600, NULL, &control_ops))
		return err;
	lab_kernel_qps_exit();
	return -ENOMEM;
}

static void __exit labctl_exit(void)
{
	remove_proc_entry(KBUILD_MODNAME, NULL);
	lab_kernel_qps_exit();
}

module_init(labctl_init);
module_exit(labctl_exit);
MODULE_DESCRIPTION("Control of the rdmastat lab's devices");
MODULE_LICENSE("GPL");
