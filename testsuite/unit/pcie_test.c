// SPDX-License-Identifier: GPL-2.0-or-later
/* PCIe links, on sysfs trees that are shaped like real hosts'. */
#include "unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_real_links_are_hops),
		cmocka_unit_test(a_vf_has_the_links_of_its_pf),
		cmocka_unit_test(errors_are_summed_over_the_way_or_not_given),
		cmocka_unit_test(errors_outlast_the_rdma_device),
		cmocka_unit_test(one_marked_function_marks_its_infiniband_adapter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
