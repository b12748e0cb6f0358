// SPDX-License-Identifier: GPL-2.0-or-later
#include "causes/health.h"

#include <linux/devlink.h>
#include <stdio.h>
#include <unistd.h>

#include "causes/kernel_log.h"
#include "causes/requests.h"

/* A dump would wait for every device that is recovering, and this waits only for its own. */
static bool ask_reporter(struct genl *genl, const char *pci_address, const char *name,
			 uint64_t *errors, uint64_t *state)
{
	struct nlmsghdr *request = genl_request(genl, DEVLINK_CMD_HEALTH_REPORTER_GET);
	struct span reply;

	mnl_attr_put_strz(request, DEVLINK_ATTR_BUS_NAME, "pci");
	mnl_attr_put_strz(request, DEVLINK_ATTR_DEV_NAME, pci_address);
	mnl_attr_put_strz(request, DEVLINK_ATTR_HEALTH_REPORTER_NAME, name);
	genl_ask(genl, &reply);
	reply = span_find(reply, DEVLINK_ATTR_HEALTH_REPORTER);
	return span_number(reply, DEVLINK_ATTR_HEALTH_REPORTER_ERR_COUNT, errors) &&
	       span_number(reply, DEVLINK_ATTR_HEALTH_REPORTER_STATE, state);
}

/* "fw" has no way to recover, so its state stays bad for ever after one error, and says nothing. */
static void read_reporters(const char *pci_address, struct part *part)
{
	static const char *const names[] = { "firmware_errors", "firmware_resets" };
	uint64_t errors[ARRAY_SIZE(names)], state;
	struct genl genl;

	if (genl_open(&genl, &(struct netns_label){ 0 }, DEVLINK_GENL_NAME))
		return;
	if (ask_reporter(&genl, pci_address, "fw", &errors[0], &state) &&
	    ask_reporter(&genl, pci_address, "fw_fatal", &errors[1], &state)) {
		values_reset(&part->values, schema_intern(FAMILY_UNKNOWN, names, ARRAY_SIZE(names)),
			     VALUE_KNOWN);
		memcpy(part->values.value, errors, sizeof(errors));
		part_set_fact(part, FACT_FIRMWARE_FAILED, flag_value(state));
	}
	nl_close(&genl.nl);
}

int health_read(const char *pci_address, struct part *part)
{
	char path[96];

	snprintf(path, sizeof(path), "/sys/bus/pci/drivers/mlx5_core/%s", pci_address);
	if (!pci_address[0] || access(path, F_OK))
		return -EOPNOTSUPP;
	read_reporters(pci_address, part);
	part_set_fact(part, FACT_HEALTH_UNSEEN, ABSENT_VALUE);
	if (kernel_log_read(pci_address, part))
		part_list_fact(part, FACT_HEALTH_UNSEEN, "the kernel's log");
	return 0;
}
