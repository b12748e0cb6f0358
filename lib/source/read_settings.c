// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts that describe a link: its state, speed, identity, settings and PCIe links. */
#include <net/if.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "kernel/follow_state.h"
#include "kernel/modes.h"
#include "kernel/pcie.h"
#include "kernel/sysfs.h"
#include "source/link_reader.h"

#define MEGABIT UINT64_C(1000000)

bool part_is_due(const struct read_context *context, const struct link_reader *reader,
		 size_t bucket)
{
	const int64_t max_age_ns = context->options->max_age_ns;
	const size_t id = bucket == BUCKET_THROUGHPUT ? PART_PORT : bucket;

	return context->forced || budget_allows(&reader->budget, bucket) ||
	       (max_age_ns && monotonic_ns() - reader->history[id].read_ns >= max_age_ns);
}

enum part_state read_failed(const struct read_context *context, const struct link_reader *reader,
			    int ret, const char *action, struct stat_error *err)
{
	link_error(context->host, &reader->link, ret, action, err);
	return PART_FAILED;
}

static bool has_link_layer(const struct read_context *context, const struct link_reader *reader,
			   const char *wanted)
{
	char layer[16];

	return !sysfs_port_text(context->sysfs, reader->link.port, "link_layer", layer,
				sizeof(layer)) &&
	       strcmp(layer, wanted) == 0;
}

/* The physical state cannot tell: mlx5 also says "Disabled" of a port whose cable was pulled. */
static void add_whether_shut(const struct read_context *context, const struct link_reader *reader,
			     struct part *part)
{
	char flags[16];

	if (reader->state.state != PORT_STATE_ACTIVE && reader->state.netdev[0] &&
	    has_link_layer(context, reader, "Ethernet") &&
	    !netdev_text(reader->state.netdev, "flags", flags, sizeof(flags)))
		part_set_fact(part, FACT_IS_SHUT, flag_value(!(strtoul(flags, NULL, 16) & IFF_UP)));
}

/* 0 leaves it unknown. */
static void set_speed(struct part *part, uint64_t speed)
{
	char text[24];

	if (!speed)
		return;
	snprintf(text, sizeof(text), "%g Gb/sec", (double)speed / 1e9);
	part_set_fact(part, FACT_SPEED, number_value(speed));
	part_set_text(part, FACT_SPEED_TEXT, text);
}

/* Asking a netdev takes the RTNL and firmware commands, so it is asked only when in doubt. */
static uint64_t speed_of_netdev(const struct link_reader *reader)
{
	const uint64_t megabits = reader->state.state == PORT_STATE_ACTIVE && reader->netdevs.count
					  ? netdev_number(reader->netdevs.at[0].name, "speed")
					  : 0;

	return megabits < UINT32_MAX ? megabits * MEGABIT : 0;
}

/* The port's file reads "100 Gb/sec (4X EDR)". */
static void add_speed(const struct read_context *context, const struct link_reader *reader,
		      struct part *part)
{
	char text[64] = "", *width;
	uint64_t reported, speed;
	bool is_doubtful;

	sysfs_port_text(context->sysfs, reader->link.port, "rate", text, sizeof(text));
	reported = sysfs_parse_rate(text);
	is_doubtful = reported == context->traits.fallback_speed &&
		      !has_link_layer(context, reader, "InfiniBand");
	if (reader->netdevs.bond[0])
		speed = netdevs_bond_speed(&reader->netdevs, &part->members);
	else
		speed = is_doubtful ? speed_of_netdev(reader) : reported;
	set_speed(part, speed);
	width = strstr(text, " (");
	if (reported && width && (!is_doubtful || speed == reported)) {
		width += strlen(" (");
		width[strcspn(width, " )")] = '\0';
		part_set_text(part, FACT_WIDTH, width);
	}
}

static void read_physical_function(int device, const char *pci_address, struct part *part)
{
	const bool is_vf = faccessat(device, "device/physfn", F_OK, 0) == 0;
	glob_list names = { 0 };

	part_set_fact(part, FACT_IS_VF, flag_value(is_vf));
	if (!is_vf)
		return;
	sysfs_list(device, "device/physfn/infiniband", &names);
	/* A pod's sysfs hides the host's devices. */
	if (!names.count)
		sysfs_list(AT_FDCWD, PATH("/sys/bus/pci/devices/%s/physfn/infiniband", pci_address),
			   &names);
	if (names.count)
		part_set_text(part, FACT_PF_DEVICE, names.at[0]);
	words_free(&names);
}

enum part_state read_identity(const struct read_context *context, struct link_reader *reader,
			      struct part *part, struct stat_error *err)
{
	static const char *const files[FACT_COUNT] = {
		[FACT_FIRMWARE] = "fw_ver",
		[FACT_BOARD] = "board_id",
		[FACT_MODEL] = "hca_type",
		[FACT_DRIVER_VERSION] = "device/driver/module/version",
	};
	const uint32_t port = reader->link.port;
	char layer[16], text[FACT_TEXT_SIZE], pci_address[32] = "";
	const int ret = sysfs_port_text(context->sysfs, port, "link_layer", layer, sizeof(layer));
	struct utsname system;

	if (ret)
		return read_failed(context, reader, ret, "read the sysfs folder of", err);
	part_set_text(part, FACT_LINK_LAYER, layer);
	for (enum fact_id id = 0; id < FACT_COUNT; id++)
		if (files[id] && !sysfs_device_text(context->sysfs, files[id], text, sizeof(text)))
			part_set_text(part, id, text);
	if (!uname(&system))
		part_set_text(part, FACT_KERNEL, system.release);
	device_driver_name(context->sysfs, text, sizeof(text));
	part_set_text(part, FACT_DRIVER, text);
	port_addresses_read(context->sysfs, port, strcmp(layer, "InfiniBand") == 0, text,
			    sizeof(text));
	part_set_text(part, FACT_ADDRESSES, text);
	pci_address_read(context->sysfs, pci_address, sizeof(pci_address));
	part_set_text(part, FACT_PCI_ADDRESS, pci_address);
	read_physical_function(context->sysfs, pci_address, part);
	part_set_fact(part, FACT_IS_MANAGEMENT, flag_value(context->traits.is_management));
	part_set_fact(part, FACT_IS_REPRESENTOR,
		      flag_value(link_is_representor(&context->traits, &reader->link)));
	return PART_READ;
}

static bool ask_state(const struct read_context *context, struct link_reader *reader,
		      struct stat_error *err)
{
	const uint8_t former = reader->state.state;
	const int ret = port_state_ask(context->host, &reader->link, &reader->state);

	budget_spend(&reader->budget, PART_STATE, PORT_QUERY_COMMANDS);
	reader->state_is_fresh = !ret;
	if (ret)
		read_failed(context, reader, ret, "read the state of", err);
	else if (reader->state.state != former)
		reader->changed_ns = monotonic_ns();
	return !ret;
}

enum part_state read_state(const struct read_context *context, struct link_reader *reader,
			   struct part *part, struct stat_error *err)
{
	if (!ask_state(context, reader, err))
		return PART_FAILED;
	part->port_state = reader->state;
	add_whether_shut(context, reader, part);
	return PART_READ;
}

bool find_netdevs(const struct read_context *context, struct link_reader *reader,
		  struct stat_error *err)
{
	if (!reader->state_is_fresh && !ask_state(context, reader, err))
		return false;
	if (!reader->netdevs_are_fresh)
		netdevs_find(context->sysfs, &reader->link, &context->traits, &reader->state,
			     &reader->netdevs);
	reader->netdevs_are_fresh = true;
	return true;
}

enum part_state read_speed(const struct read_context *context, struct link_reader *reader,
			   struct part *part, struct stat_error *err)
{
	uint64_t mtu;

	if (!find_netdevs(context, reader, err))
		return PART_FAILED;
	add_speed(context, reader, part);
	mtu = netdevs_mtu(&reader->netdevs);
	if (mtu)
		part_set_fact(part, FACT_MTU, number_value(mtu));
	if (mtu != reader->mtu)
		reader->changed_ns = part->began_ns;
	reader->mtu = mtu;
	budget_spend(&reader->budget, PART_SPEED, PORT_QUERY_COMMANDS * (1 + part->members.count));
	return PART_READ;
}

enum part_state read_pcie(const struct read_context *context, struct link_reader *reader,
			  struct part *part, struct stat_error *err)
{
	const int ret = pcie_read(context->sysfs, &part->hops, &part->values);

	if (ret)
		return read_failed(context, reader, ret, "read the PCIe links of", err);
	return part->hops.count || part->values.schema ? PART_READ : PART_UNSUPPORTED;
}

/* Only trying would prove it. Of the known drivers few can; a new one might. */
static bool can_bind(const statistic_list *statistics)
{
	const enum counter_family family = statistics_family(statistics);

	return family == FAMILY_MLX5 || family == FAMILY_IONIC || family == FAMILY_UNKNOWN;
}

enum part_state read_settings(const struct read_context *context, struct link_reader *reader,
			      struct part *part, struct stat_error *err)
{
	struct settings *settings = &part->settings;
	struct host *host = context->host;
	const int ret = mode_read(host, &reader->link, &settings->mode, err);

	/* Those two say that the kernel or the driver has no modes. */
	if (ret && ret != -EINVAL && ret != -EOPNOTSUPP)
		return PART_FAILED;
	settings->has_mode = !ret;
	settings->is_followed = link_is_followed(&reader->link);
	settings->has_lifespan =
		!sysfs_port_number(context->sysfs, reader->link.port, "hw_counters", "lifespan",
				   &settings->lifespan_ms);
	settings->can_bind =
		!statistics_names(host, &reader->link, context->sysfs, &settings->statistics) &&
		can_bind(&settings->statistics);
	return PART_READ;
}
