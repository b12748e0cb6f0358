// SPDX-License-Identifier: GPL-2.0-or-later
/* PCIe links and settings, GPUs and limits, on sysfs trees that are shaped like real hosts'. */
#include "unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "causes/readers.h"
#include "kernel/pcie.h"

#define GEN1 "2.5 GT/s PCIe"
#define GEN3 "8.0 GT/s PCIe"
#define GEN4 "16.0 GT/s PCIe"
#define GEN5 "32.0 GT/s PCIe"
#define INTEL "0x8086"
#define PLX "0x1000"
#define MELLANOX "0x15b3"
#define QEMU "0x1b36"

/* A folder inside the one before it. It has only the files whose text is given. */
struct node {
	const char *name, *vendor;
	const char *speed, *width, *max_speed, *max_width;
};

/* clang-format off */
#define ROOT_PORT(...) { "0000:00:01.0", INTEL, __VA_ARGS__ }
#define NIC(...) { "0000:09:00.0", MELLANOX, __VA_ARGS__ }
#define FULL GEN5, "16", GEN5, "16"
#define NIC_HOP "0000:09:00.0-0000:00:01.0 "

static const struct {
	const char *label, *hops; /* each is ADDRESS-UPSTREAM TRAINED/MAXIMUM */
	struct node nodes[8];
} hosts[] = {
	{ "a healthy slot", NIC_HOP "32000x16/32000x16", { ROOT_PORT(FULL), NIC(FULL) } },
	{ "an older slot", NIC_HOP "8000x8/8000x8",
	  { ROOT_PORT("8 GT/s", "8", "8 GT/s", "8"), NIC("8 GT/s", "8", GEN5, "16") } },
	{ "an older card", NIC_HOP "16000x8/16000x8",
	  { ROOT_PORT(GEN4, "8", GEN5, "16"), NIC(GEN4, "8", GEN4, "8") } },
	{ "a badly seated card", NIC_HOP "2500x4/32000x16",
	  { ROOT_PORT(GEN1, "4", GEN5, "16"), NIC(GEN1, "4", GEN5, "16") } },
	{ "a switch whose uplink is narrow",
	  "0000:09:00.0-0000:02:04.0 32000x16/32000x16 0000:01:00.0-0000:00:01.0 32000x8/32000x16",
	  { ROOT_PORT(GEN5, "8", GEN5, "16"), { "0000:01:00.0", PLX, GEN5, "8", GEN5, "16" },
	    { "0000:02:04.0", PLX, FULL }, NIC(FULL) } },
	{ "a switch in the adapter", "0000:01:00.0-0000:00:01.0 16000x16/16000x16",
	  { ROOT_PORT(GEN4, "16", GEN4, "16"), { "0000:01:00.0", MELLANOX, GEN4, "16", GEN5, "16" },
	    { "0000:02:00.0", MELLANOX, GEN4, "16", GEN5, "16" }, NIC(GEN4, "16", GEN5, "16") } },
	{ "a NIC of the root port's vendor", NIC_HOP "32000x16/32000x16",
	  { ROOT_PORT(FULL), { "0000:09:00.0", INTEL, FULL } } },
	{ "a subfunction", NIC_HOP "32000x16/32000x16",
	  { ROOT_PORT(FULL), NIC(FULL), { "mlx5_core.sf.2" } } },
	{ "behind Intel's VMD", "10000:01:00.0-10000:00:02.0 32000x16/32000x16",
	  { { "0000:5d:05.5", INTEL, "Unknown", "0", "Unknown", "255" }, { "pci10000:00" },
	    { "10000:00:02.0", INTEL, FULL }, { "10000:01:00.0", MELLANOX, FULL } } },
	{ "a PF in QEMU, whose port repeats the host's narrow slot", "",
	  { { "0000:00:01.0", QEMU, GEN3, "8", GEN4, "32" }, NIC(GEN3, "8", GEN5, "16") } },
	{ "a PF under an unknown hypervisor", "",
	  { ROOT_PORT(GEN1, "1", GEN4, "32"), NIC(GEN3, "8", GEN5, "16") } },
	{ "a VF in a virtual machine", "", { ROOT_PORT(FULL), NIC("Unknown", "0", GEN5, "16") } },
	{ "an unknown maximum", "", { ROOT_PORT(GEN3, "16", "Unknown", "16"), NIC(GEN3, "16", GEN5, "16") } },
	{ "a card that has fallen off the bus", "",
	  { ROOT_PORT("Unknown speed", "63", GEN5, "16"), NIC("Unknown speed", "63", GEN5, "63") } },
	{ "under a plain PCI bridge", "", { ROOT_PORT(NULL), NIC(GEN3, "8", GEN5, "16") } },
	{ "in the root complex, or in Hyper-V", "", { NIC(GEN1, "1", GEN5, "16") } },
	{ "no PCI device", "", { { "virtual" } } },
};
/* clang-format on */

struct tree {
	char top[256];
	int rdma;	     /* the RDMA device's folder */
	int function[8 + 1]; /* the host bridge's folder, and then the nodes' */
	size_t count;
};

static void put(int folder, const char *file, const char *text)
{
	const int fd = text ? openat(folder, file, O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;

	if (!text)
		return;
	assert_true(dprintf(fd, "%s\n", text) > 0);
	close(fd);
}

static int make_folder(int parent, const char *name)
{
	assert_int_equal(mkdirat(parent, name, 0700), 0);
	return openat(parent, name, O_PATH | O_DIRECTORY);
}

static int make_node(int parent, const struct node *node)
{
	const int folder = make_folder(parent, node->name);

	put(folder, "vendor", node->vendor);
	put(folder, "current_link_speed", node->speed);
	put(folder, "current_link_width", node->width);
	put(folder, "max_link_speed", node->max_speed);
	put(folder, "max_link_width", node->max_width);
	return folder;
}

static struct tree tree_make(const struct node *nodes)
{
	struct tree tree = { .count = 1 };
	char target[64];
	int class;

	snprintf(tree.top, sizeof(tree.top), "%s/pcie-XXXXXX",
		 getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
	assert_non_null(mkdtemp(tree.top));
	tree.function[0] = open(tree.top, O_PATH | O_DIRECTORY);
	for (; nodes->name; nodes++, tree.count++)
		tree.function[tree.count] = make_node(tree.function[tree.count - 1], nodes);
	class = make_folder(tree.function[tree.count - 1], "infiniband");
	tree.rdma = make_folder(class, "mlx5_0");
	close(class);
	snprintf(target, sizeof(target), "../../../%s", nodes[-1].name);
	assert_int_equal(symlinkat(target, tree.rdma, "device"), 0);
	return tree;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static void tree_free(const struct tree *tree)
{
	close(tree->rdma);
	for (size_t i = 0; i < tree->count; i++)
		close(tree->function[i]);
	assert_int_equal(nftw(tree->top, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

static void expect_hops(const struct tree *tree, const char *label, const char *wanted)
{
	struct values errors = { 0 };
	pcie_path hops = { 0 };
	char text[512] = "";

	assert_int_equal(pcie_read(tree->rdma, &hops, &errors), 0);
	vec_for_each(hop, &hops)
		snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s-%s %ux%u/%ux%u",
			 text[0] ? " " : "", hop->address, hop->upstream, hop->speed, hop->width,
			 hop->max_speed, hop->max_width);
	if (strcmp(text, wanted) != 0)
		fail_msg("%s: \"%s\", not \"%s\"", label, text, wanted);
	assert_null(errors.schema);
	vec_free(&hops);
}

TEST(only_real_links_are_hops)
{
	for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
		const struct tree tree = tree_make(hosts[i].nodes);

		expect_hops(&tree, hosts[i].label, hosts[i].hops);
		tree_free(&tree);
	}
}

TEST(a_vf_has_the_links_of_its_pf)
{
	const struct tree tree = tree_make((const struct node[]){
		ROOT_PORT(FULL), { "0000:09:00.2", MELLANOX, "Unknown", "0", GEN5, "16" }, { 0 } });
	char address[32];

	close(make_node(tree.function[1], &(const struct node)NIC(FULL)));
	assert_int_equal(symlinkat("../0000:09:00.0", tree.function[2], "physfn"), 0);
	expect_hops(&tree, "a VF", NIC_HOP "32000x16/32000x16");
	pci_address_read(tree.rdma, address, sizeof(address));
	assert_string_equal(address, "0000:09:00.2");
	tree_free(&tree);
}

TEST(errors_are_summed_over_the_way_or_not_given)
{
	const struct tree tree =
		tree_make((const struct node[]){ ROOT_PORT(FULL), NIC(FULL), { 0 } });
	struct values errors = { 0 };
	pcie_path hops = { 0 };

	for (size_t i = 1; i < tree.count; i++) {
		put(tree.function[i], "aer_dev_correctable", "RxErr 2\nBadTLP 2\nTOTAL_ERR_COR 3");
		put(tree.function[i], "aer_dev_nonfatal", "Undefined 0\nTOTAL_ERR_NONFATAL 0");
		put(tree.function[i], "aer_dev_fatal",
		    i == 1 ? "TOTAL_ERR_FATAL 1" : "TOTAL_ERR_FATAL 0");
	}
	assert_int_equal(pcie_read(tree.rdma, &hops, &errors), 0);
	assert_int_equal(errors.value[schema_find(errors.schema, "aer_correctable")], 6);
	assert_int_equal(errors.value[schema_find(errors.schema, "aer_nonfatal")], 0);
	assert_int_equal(errors.value[schema_find(errors.schema, "aer_fatal")], 1);
	values_free(&errors);
	put(tree.function[2], "aer_dev_fatal", "TOTAL_ERR_FATAL");
	assert_int_equal(pcie_read(tree.rdma, &hops, &errors), -ENODATA);
	assert_null(errors.schema);
	vec_free(&hops);
	tree_free(&tree);
	schemas_free();
}

TEST(errors_outlast_the_rdma_device)
{
	const struct tree tree =
		tree_make((const struct node[]){ ROOT_PORT(FULL), NIC(FULL), { 0 } });
	struct values errors = { 0 };
	pcie_path hops = { 0 };

	put(tree.function[2], "aer_dev_correctable", "TOTAL_ERR_COR 0");
	put(tree.function[2], "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL 0");
	put(tree.function[2], "aer_dev_fatal", "TOTAL_ERR_FATAL 1");
	assert_int_equal(unlinkat(tree.rdma, "device", 0), 0);
	assert_int_equal(unlinkat(tree.function[2], "infiniband/mlx5_0", AT_REMOVEDIR), 0);
	assert_int_equal(unlinkat(tree.function[2], "infiniband", AT_REMOVEDIR), 0);
	assert_int_equal(pcie_read(tree.rdma, &hops, &errors), 0);
	assert_int_equal(values_count(&errors), 3);
	assert_int_equal(errors.value[schema_find(errors.schema, "aer_fatal")], 1);
	values_free(&errors);
	vec_free(&hops);
	tree_free(&tree);
	schemas_free();
}

TEST(one_marked_function_marks_its_infiniband_adapter)
{
	const struct tree tree =
		tree_make((const struct node[]){ ROOT_PORT(FULL), NIC(FULL), { 0 } });
	const int sibling = make_folder(tree.function[1], "0000:09:00.2");

	put(tree.function[2], "class", "0x020700");
	put(sibling, "vpd", "MLX:MN=MLNX:MODL=CX755106A");
	assert_false(pci_manages_nvswitches(tree.rdma, "."));
	put(sibling, "vpd", "MLX:MN=MLNX:SMDL=SW_MNG:MODL=CX755106A");
	assert_true(pci_manages_nvswitches(tree.rdma, "."));
	put(tree.function[2], "class", "0x020000");
	assert_false(pci_manages_nvswitches(tree.rdma, "."));
	close(sibling);
	tree_free(&tree);
}

/* A PCIe capability at 0x60 after another, and ACS at 0x148 after another. */
static void put_config(int function, uint16_t control, uint16_t link_status, uint16_t acs,
		       size_t size)
{
	const uint8_t bytes[4096] = {
		[0x34] = 0x40,
		[0x40] = 0x01,
		0x60,
		[0x60] = 0x10,
		0,
		[0x68] = (uint8_t)control,
		(uint8_t)(control >> 8),
		[0x72] = (uint8_t)link_status,
		[0x100] = 0x01,
		0,
		0x81,
		0x14,
		[0x148] = 0x0d,
		0,
		0x01,
		0,
		[0x14e] = (uint8_t)acs,
	};
	const int fd = openat(function, "config", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	assert_int_equal(write(fd, bytes, size), size);
	close(fd);
}

static void expect_text(const char *label, const struct part *part, enum fact_id id,
			const char *wanted)
{
	const struct value value = part_fact(part, id);
	const char *text = value.state == IS_UNKNOWN ? "?" : value_text(value);

	if (strcmp(text, wanted) != 0)
		fail_msg("%s: %s is \"%s\", not \"%s\"", label, fact_table[id].key, text, wanted);
}

/* No host has this domain, so a follower that runs beside the test knows none of these. */
#define GPU "fff0:0a:00.0"
#define GPU_PORT "fff0:02:08.0"
#define NIC_PORT "fff0:02:04.0"

TEST(acs_is_judged_only_between_a_nic_and_a_gpu_of_its_switch)
{
	/* clang-format off */
	static const struct {
		const char *label;
		size_t parent; /* of the other port: the switch, or the host bridge */
		const char *class, *vendor;
		uint16_t gpu_acs, nic_acs;
		size_t readable;
		const char *gpu, *redirect, *unseen;
	} cases[] = {
		{ "as an IOMMU leaves it", 2, "0x030200", "0x10de", 0x1d, 0x1d, 4096, GPU, GPU_PORT "," NIC_PORT, "?" },
		{ "off", 2, "0x030200", "0x10de", 0, 0, 4096, GPU, "", "?" },
		{ "source validation alone", 2, "0x030200", "0x10de", 0x01, 0x11, 4096, GPU, "", "?" },
		{ "on at the GPU", 2, "0x120000", "0x1002", 0x04, 0, 4096, GPU, GPU_PORT, "?" },
		{ "egress control at the NIC", 2, "0x030200", "0x10de", 0, 0x20, 4096, GPU, NIC_PORT, "?" },
		{ "no extended space", 2, "0x030200", "0x10de", 0x1d, 0x1d, 256, GPU, "", "?" },
		{ "no privilege", 2, "0x030200", "0x10de", 0x1d, 0x1d, 64, GPU, "?", "ACS" },
		{ "a disk", 2, "0x010802", "0x144d", 0x1d, 0x1d, 64, "", "", "?" },
		{ "a BMC's display", 2, "0x030000", "0x1a03", 0x1d, 0x1d, 4096, "", "", "?" },
		{ "a GPU at another root port", 0, "0x030200", "0x10de", 0x1d, 0x1d, 4096, "", "", "?" },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct tree tree = tree_make((const struct node[]){ { "fff0:00:01.0" },
									  { "fff0:01:00.0" },
									  { NIC_PORT },
									  { "fff0:09:00.0" },
									  { 0 } });
		const int port = make_folder(tree.function[cases[i].parent], GPU_PORT);
		const int other = make_node(port, &(struct node){ GPU, cases[i].vendor });
		struct part part = { 0 };

		put(port, "class", "0x060400");
		put(other, "class", cases[i].class);
		put_config(tree.function[1], 0, 0, 0x1d, cases[i].readable);
		put_config(tree.function[3], 0, 0, cases[i].nic_acs, cases[i].readable);
		put_config(port, 0, 0, cases[i].gpu_acs, cases[i].readable);
		pci_settings_read(tree.rdma, &part);
		expect_text(cases[i].label, &part, FACT_GPU, cases[i].gpu);
		expect_text(cases[i].label, &part, FACT_ACS_REDIRECT, cases[i].redirect);
		expect_text(cases[i].label, &part, FACT_CONFIG_UNSEEN, cases[i].unseen);
		part_free(&part);
		close(other);
		close(port);
		tree_free(&tree);
	}
}

TEST(a_function_tells_its_iommu_and_its_own_settings)
{
	const struct tree tree =
		tree_make((const struct node[]){ ROOT_PORT(FULL), { "fff0:09:00.0" }, { 0 } });
	const int nic = tree.function[2];
	struct part part = { 0 };

	put_config(nic, 0x5010, 0x05, 0, 4096);
	pci_settings_read(tree.rdma, &part);
	expect_text("no group", &part, FACT_IOMMU, "off");
	assert_true(value_is_set(part_fact(&part, FACT_RELAXED_ORDERING)));
	assert_int_equal(part_fact(&part, FACT_MAX_READ_REQUEST).number, 4096);
	part_free(&part);

	close(make_folder(nic, "iommu_group"));
	put_config(nic, 0, 0, 0, 4096);
	pci_settings_read(tree.rdma, &part);
	expect_text("a kernel that tells no type", &part, FACT_IOMMU, "?");
	expect_text("a VF", &part, FACT_RELAXED_ORDERING, "?");
	expect_text("a VF", &part, FACT_CONFIG_UNSEEN, "?");
	part_free(&part);

	put(nic, "iommu_group/type", "DMA-FQ");
	put_config(nic, 0x5010, 0x05, 0, 64);
	pci_settings_read(tree.rdma, &part);
	expect_text("a group", &part, FACT_IOMMU, "DMA-FQ");
	expect_text("no privilege", &part, FACT_RELAXED_ORDERING, "?");
	expect_text("no privilege", &part, FACT_CONFIG_UNSEEN, "relaxed ordering");
	part_free(&part);
	tree_free(&tree);
}

/* Makes the file's folders too. */
static void put_below(const struct tree *tree, const char *path, const char *text)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		char *folder = xstrndup(path, (size_t)(slash - path));

		mkdirat(tree->function[0], folder, 0700);
		free(folder);
	}
	put(tree->function[0], path, text);
}

TEST(gpudirect_needs_peermem_or_the_open_module)
{
	/* Each step adds a file. */
	static const char *const steps[][3] = {
		{ "sys/module/amdgpu/version", "6.8", "" },
		{ "sys/module/nvidia/version", "550.54.15", "?" },
		{ "proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module",
		  "none" },
		{ "proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module",
		  "dmabuf" },
		{ "sys/module/nvidia_peermem/version", "550.54.15", "peermem" },
	};
	const struct tree tree = tree_make((const struct node[]){ NIC(FULL), { 0 } });

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		struct part part = { 0 };

		put_below(&tree, steps[i][0], steps[i][1]);
		gpudirect_read(tree.top, &part);
		expect_text(steps[i][0], &part, FACT_GPUDIRECT, steps[i][2]);
		expect_text(steps[i][0], &part, FACT_CONFIG_UNSEEN, i == 1 ? "GPUDirect" : "?");
		part_free(&part);
	}
	tree_free(&tree);
}

TEST(the_lowest_limit_that_binds_is_kept)
{
	/* Each step adds a process. */
	static const struct {
		const char *name, *limit, *capabilities, *lowest;
	} steps[] = {
		{ "unlimited", "unlimited", "0000000000000000", "?" },
		{ "exempt", "65536", "0000000000004000", "?" },
		{ "first", "8388608", "000001ffffffbfff", "first" },
		{ "higher", "8388609", "0000000000000000", "first" },
		{ "CapEff: ffff", "0", "0000000000000000", "CapEff: ffff" },
	};
	const struct tree tree = tree_make((const struct node[]){ NIC(FULL), { 0 } });
	struct part part = { 0 };
	char text[160];

	memlock_add(tree.top, 7, &part);
	expect_text("a process that has ended", &part, FACT_MEMLOCK, "?");
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		snprintf(text, sizeof(text), "Limit\nMax locked memory  %s  unlimited  bytes",
			 steps[i].limit);
		put_below(&tree, "proc/7/limits", text);
		snprintf(text, sizeof(text), "Name:\t%s\nVmPin:\t   12 kB\nCapEff:\t%s",
			 steps[i].name, steps[i].capabilities);
		put_below(&tree, "proc/7/status", text);
		memlock_add(tree.top, 7, &part);
		expect_text(steps[i].name, &part, FACT_MEMLOCK_PROCESS, steps[i].lowest);
	}
	assert_int_equal(part_fact(&part, FACT_MEMLOCK_PINNED).number, 12288);
	part_free(&part);
	tree_free(&tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_real_links_are_hops),
		cmocka_unit_test(a_vf_has_the_links_of_its_pf),
		cmocka_unit_test(errors_are_summed_over_the_way_or_not_given),
		cmocka_unit_test(errors_outlast_the_rdma_device),
		cmocka_unit_test(one_marked_function_marks_its_infiniband_adapter),
		cmocka_unit_test(acs_is_judged_only_between_a_nic_and_a_gpu_of_its_switch),
		cmocka_unit_test(a_function_tells_its_iommu_and_its_own_settings),
		cmocka_unit_test(gpudirect_needs_peermem_or_the_open_module),
		cmocka_unit_test(the_lowest_limit_that_binds_is_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
