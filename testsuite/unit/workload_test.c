// SPDX-License-Identifier: GPL-2.0-or-later
#include "unit.h"

#include "model/workload.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OTHER_ID "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
#define UID "d0a1b2c3-0000-4000-8000-00000000cafe"
#define SYSTEMD_UID "d0a1b2c3_0000_4000_8000_00000000cafe"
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
};
/* clang-format on */

TEST(a_cgroup_names_its_workload)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct workload got = workload_of(cases[i].cgroups, NULL);

		if (strcmp(got.slurm_job, cases[i].job) != 0 ||
		    strcmp(got.pod_uid, cases[i].pod) != 0 ||
		    strcmp(got.container, cases[i].container) != 0)
			fail_msg("case %zu: job \"%s\", pod \"%s\", container \"%s\"", i,
				 got.slurm_job, got.pod_uid, got.container);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_cgroup_names_its_workload) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
