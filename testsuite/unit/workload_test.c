// SPDX-License-Identifier: GPL-2.0-or-later
#include "unit.h"

#include <stdio.h>
#include <unistd.h>

#include "model/filter.h"
#include "proc/workloads.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OTHER_ID "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
#define UID "d0a1b2c3-0000-4000-8000-00000000cafe"
#define SYSTEMD_UID "d0a1b2c3_0000_4000_8000_00000000cafe"
#define SLUID "s7ABCDEFGH1200"
#define STATIC_UID "0123456789abcdef0123456789abcdef"

/* clang-format off */
static const struct {
	const char *cgroups, *job, *pod, *container;
} cases[] = {
	{ NULL, "", "", "" },
	{ "", "", "", "" },
	{ "0::/user.slice/user-1000.slice/session-3.scope\n", "", "", "" },
	{ "0::/system.slice/slurmstepd.scope/job_42/step_0/user/task_0\n", "42", "", "" },
	{ "9:cpu:/\n4:memory:/slurm_node1/uid_1000/job_987654/step_batch\n", "987654", "", "" },
	{ "0::/system.slice/slurmstepd.scope/job_42/step_0/job_7", "42", "", "" },
	{ "0::/system.slice/slurmstepd.scope/job_/job_4x/job_x4", "", "", "" },
	{ "0::/slurm/job_123456789012345678901", "", "", "" },
	{ "1:cpu:/slurm\n0::/batch/job_42\n", "", "", "" },
	{ "0::/kubepods/burstable/pod" UID "/" ID "\n", "", UID, ID },
	{ "0::/kubepods/pod" STATIC_UID "/" ID "\n", "", STATIC_UID, ID },
	{ "0::/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod" SYSTEMD_UID
	  ".slice/cri-containerd-" ID ".scope\n", "", UID, ID },
	{ "0::/system.slice/containerd.service/kubepods-pod" SYSTEMD_UID ".slice:cri-containerd:" ID
	  "\n", "", UID, ID },
	{ "0::/kubepods.slice/kubepods-pod" SYSTEMD_UID ".slice/crio-conmon-" ID ".scope\n",
	  "", UID, "" },
	{ "0::/kubepods/pod/pod12/d/" UID, "", "", "" },
	{ "0::/pod" UID, "", "", "" },
	{ "0::/system.slice/docker-" ID ".scope\n", "", "", ID },
	{ "3:pids:/docker/" ID "/docker/" OTHER_ID "\n", "", "", ID },
	{ "0::/machine.slice/libpod-" ID ".scope/container\n", "", "", ID },
	{ "0::/docker/" ID "0\n", "", "", "" },
	{ "0::/slurm/job_5/docker/" ID, "5", "", ID },
	{ "0::/system.slice/slurmstepd.scope/" SLUID "/step_0/user/task_0\n", SLUID, "", "" },
	{ "0::/system.slice/n1_slurmstepd.scope/" SLUID "/step_0/job_7\n", SLUID, "", "" },
	{ "0::/system.slice/slurmstepd.scope/system\n", "", "", "" },
	{ "0::/system.slice/slurmstepd.scope/" SLUID "0\n", "", "", "" },
	{ "0::/system.slice/slurmd.service/" SLUID "\n", "", "", "" },
	{ "0::/slurm/job_5 (deleted)\n", "5", "", "" },
	{ "0::/user.slice/user-1000.slice/user@1000.service/slurm/job_42\n", "", "", "" },
	{ "0::/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-" ID ".scope\n", "", "", ID },
	{ "5:cpuset:/pbs_jobs.service/jobid/12.head.example\n0::/\n", "12.head.example", "", "" },
	{ "5:cpuset:/pbspro.service/jobid/12[3].head/slurm/job_7\n", "12[3].head", "", "" },
	{ "0::/pbs_jobs.service/jobs/9025.1/1\n", "9025", "", "" },
	{ "0::/pbs_jobs.service/jobs/9025.11/1\n", "9025.11", "", "" },
	{ "0::/pbs_jobs.service/jobid/orphan\n", "", "", "" },
	{ "0::/web.service/jobs/12\n", "", "", "" },
	{ "2:memory:/lsf/cluster1/job.19.4242.1700000000\n", "19", "", "" },
	{ "0::/lsf/cluster1/job.19[2].4242.1700000000\n", "19[2]", "", "" },
	{ "0::/lsf/job.19.4242.1700000000\n", "", "", "" },
};
/* clang-format on */

TEST(a_cgroup_names_its_workload)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct workload got = workload_of(cases[i].cgroups, NULL);

		if (strcmp(got.job, cases[i].job) != 0 ||
		    strcmp(got.slurm_job, got.job[0] && !strstr(cases[i].cgroups, "pbs") &&
							  !strstr(cases[i].cgroups, "lsf")
						  ? got.job
						  : "") != 0 ||
		    strcmp(got.pod_uid, cases[i].pod) != 0 ||
		    strcmp(got.container, cases[i].container) != 0)
			fail_msg("case %zu: job \"%s\", pod \"%s\", container \"%s\"", i, got.job,
				 got.pod_uid, got.container);
	}
}

TEST(one_path_stands_for_all_hierarchies)
{
	static const char *const rows[][2] = {
		{ "", "" },
		{ "0::/\n", "/" },
		{ "0::/a:b/c d\n", "/a:b/c d" },
		{ "0::/gone (deleted)\n", "/gone" },
		{ "3:cpu:/\n2:memory:/app/db\n0::/\n", "/app/db" },
		{ "2:memory:/a/long/path/of/its/own\n1:name=systemd:/x.service\n", "/x.service" },
		{ "2:memory:/slurm/job_1\n1:name=systemd:/system.slice/slurmd.service\n",
		  "/slurm/job_1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_string_equal(workload_of(rows[i][0], NULL).cgroup, rows[i][1]);
}

TEST(long_names_that_differ_stay_apart)
{
	for (int length = 1; length < 400; length++) {
		struct workload two[2];
		char job[512], cgroups[600];

		for (int i = 0; i < 2; i++) {
			snprintf(job, sizeof(job), "1.%0*d", length, i);
			snprintf(cgroups, sizeof(cgroups), "4:cpu:/pbs_jobs.service/jobid/%s\n",
				 job);
			two[i] = workload_of(cgroups, NULL);
		}
		assert_string_not_equal(two[0].job, two[1].job);
		assert_string_not_equal(two[0].cgroup, two[1].cgroup);
		assert_true(workload_is_job(&two[1], job));
		assert_true(workload_is_job(&two[1], two[1].job));
		assert_false(workload_is_job(&two[0], job));
	}
}

/* Workloads are compared as bytes, so a name must leave nothing of a longer one before it. */
TEST(two_workloads_keep_what_they_share)
{
	const struct workload_names alice = { .job = "7", .user = "alice", .uid = "1000" };
	const struct workload first = workload_of("0::/slurmstepd.scope/" SLUID "/step_0", &alice);
	const struct workload second = workload_of("0::/slurmstepd.scope/" SLUID "/step_1", &alice);
	const struct workload wanted = {
		.job = "7", .slurm_job = "7", .sluid = SLUID, .user = "alice", .uid = "1000"
	};
	const struct workload prod = { .pod = "db", .pod_namespace = "prod" };
	const struct workload test = { .pod = "db", .pod_namespace = "test" };
	struct workload common = workload_common(&first, &second);

	assert_memory_equal(&common, &wanted, sizeof(common));
	common = workload_common(&first, &first);
	assert_memory_equal(&common, &first, sizeof(common));
	assert_string_equal(workload_common(&prod, &test).pod, "");
}

TEST(filters_choose_by_workload_and_module)
{
	/* clang-format off */
	static char slurm[] = "0::/slurmstepd.scope/" SLUID "/step_0\n", pod[] = "0::/kubepods/pod" UID "\n",
		pbs[] = "1:cpu:/pbs_jobs.service/jobid/47[1].head\n";
	static const struct thread threads[] = {
		{ { OWNER_PROCESS, 1, 1, "a" }, 1, "a", slurm, { .job = "4711", .user = "alice", .uid = "1000" } },
		{ { OWNER_PROCESS, 2, 1, "b" }, 2, "b", pod, { .pod = "db", .pod_namespace = "prod", .uid = "5" } },
		{ { OWNER_PROCESS, 3, 1, "c" }, 3, "c", pbs },
		{ { OWNER_KERNEL, .name = "nvme_rdma" } },
		{ { OWNER_UNKNOWN } },
	};
	static const struct {
		struct qp_filter filter;
		unsigned int chosen; /* a bit for each thread */
	} rows[] = {
		{ { .job = "4711" }, 1 }, { { .job = SLUID }, 1 }, { { .job = "471" }, 0 },
		{ { .job = "47" }, 4 }, { { .job = "47[1]" }, 4 }, { { .job = "47[1].head" }, 4 },
		{ { .job = "47[2]" }, 0 }, { { .job = "47[1].other" }, 0 }, { { .job = "" }, 0 },
		{ { .pod = "db" }, 2 }, { { .pod = "prod/db" }, 2 }, { { .pod = UID }, 2 },
		{ { .pod = "pro/db" }, 0 }, { { .pod = "prod/" }, 0 }, { { .pod = "/" }, 0 },
		{ { .pod = "" }, 0 }, { { .user = "" }, 0 },
		{ { .user = "alice" }, 1 }, { { .user = "1000" }, 1 }, { { .user = "5" }, 2 },
		{ { .user = "games", .uid = "5" }, 2 }, { { .user = "alice", .pod = "db" }, 0 },
		{ { .kernel_only = true }, 8 }, { { .kernel_only = true, .comm = "a" }, 0 },
		{ { .comm = "nvme_rdma" }, 8 }, { { .comm = "[nvme-rdma]" }, 8 }, { { .comm = "nvme" }, 0 },
		{ { .comm = "nvme_rdma", .user = "root" }, 0 },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		unsigned int chosen = 0;

		assert_int_equal(qp_filter_facts(&rows[i].filter), FACT_CREATOR);
		for (size_t each = 0; each < ARRAY_SIZE(threads); each++)
			if (qp_filter_passes(&rows[i].filter, 178, 0, &threads[each]))
				chosen |= 1U << each;
		if (chosen != rows[i].chosen)
			fail_msg("\"%s\" chose %#x", qp_filter_phrase(&rows[i].filter).text,
				 chosen);
	}
}

/* A thread that is exiting may show no cgroup, and its account must not change for that. */
TEST(a_thread_keeps_its_workload_to_its_end)
{
	static const struct {
		uint64_t start;
		const char *cgroups, *job;
	} steps[] = {
		{ 1, "0::/slurm/job_1\n", "1" },
		{ 1, "", "1" },
		{ 1, "0::/slurm/job_2\n", "2" },
		{ 2, "", "" }, /* another process has the pid */
	};
	const uint32_t pid = (uint32_t)getpid();

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		struct thread thread = { { OWNER_PROCESS, pid, steps[i].start }, pid };

		workload_look_up(&thread, steps[i].cgroups);
		assert_string_equal(thread_workload(&thread).job, steps[i].job);
		assert_int_equal(strtoul(thread.names.uid, NULL, 10), getuid());
		free(thread.cgroups);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cgroup_names_its_workload),
		cmocka_unit_test(one_path_stands_for_all_hierarchies),
		cmocka_unit_test(long_names_that_differ_stay_apart),
		cmocka_unit_test(two_workloads_keep_what_they_share),
		cmocka_unit_test(filters_choose_by_workload_and_module),
		cmocka_unit_test(a_thread_keeps_its_workload_to_its_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
