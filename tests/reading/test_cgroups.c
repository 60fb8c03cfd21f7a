// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/util.h"
#include "workloads/cgroup.h"

#define UID "0a1b2c3d-0000-4000-8000-123456789abc"
#define SLICE_UID "0a1b2c3d_0000_4000_8000_123456789abc"
#define USER "0::/user.slice/user-1000.slice/user@1000.service"

static void cgroups_name_their_owners(void **state)
{
	static const struct {
		const char *text, *job, *step, *pod, *unit;
	} cases[] = {
		{ "4:cpuset:/slurm/uid_5/job_71/step_0/task_1\n0::/", "71", "0", "", "" },
		{ "4:freezer:/slurm_n1/uid_5/job_71/step_batch", "71", "batch", "", "" },
		{ "0::/system.slice/slurmstepd.scope/job_7/step_extern/user/task_0", "7", "extern",
		  "", "slurmstepd.scope" },
		{ "0::/system.slice/n1_slurmstepd.scope/job_7/step_2/user/job_8", "7", "2", "",
		  "n1_slurmstepd.scope" },
		{ "0::/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_0/user", "s5K1KKYAYG5D00",
		  "0", "", "slurmstepd.scope" },
		{ "0::/kubepods.slice/kubepods-pod" SLICE_UID ".slice/crio-1.scope", "", "", UID,
		  "crio-1.scope" },
		{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" SLICE_UID
		  ".slice/cri-containerd-1.scope",
		  "", "", UID, "cri-containerd-1.scope" },
		{ "0::/kubepods/pod" UID "/1", "", "", UID, "" },
		{ "3:cpu:/kubepods/besteffort/pod" UID "/1", "", "", UID, "" },
		{ "0::/../../pod" UID "/1", "", "", UID, "" },
		{ "0::/system.slice/a.service/b.scope", "", "", "", "a.service" },
		{ "0::/job_7/pod" UID, "", "", "", "" },
		{ USER "/slurmstepd.scope/job_7/step_0", "", "", "", "user@1000.service" },
		{ USER "/kubepods/pod" UID, "", "", "", "user@1000.service" },
		{ "nonsense\n:\n", "", "", "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct groups groups;
		char text[256];

		snprintf(text, sizeof(text), "%s\n", cases[i].text);
		cgroup_parse(text, &groups);
		assert_string_equal(groups.job.name, cases[i].job);
		assert_string_equal(groups.step, cases[i].step);
		assert_string_equal(groups.pod.name, cases[i].pod);
		assert_string_equal(groups.unit.name, cases[i].unit);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups_name_their_owners),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
