// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* bench_workloads DEVICE: the CPU for a pass over many processes' QPs, against "rdma resource". */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <infiniband/verbs.h>

#include "timing.h"

#define PROCESSES 1000
#define QPS_EACH 10
#define OUTPUT "/run/pass.json"

static struct ibv_device *find_device(const char *name)
{
	struct ibv_device **device = ibv_get_device_list(NULL);

	for (; device && *device; device++)
		if (!strcmp(ibv_get_device_name(*device), name))
			return *device;
	errx(1, "there is no device %s", name);
}

static bool make_qps(struct ibv_device *device)
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 } };
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_context *context = ibv_open_device(device);
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;

	init.send_cq = pd ? ibv_create_cq(context, 1, NULL, NULL, 0) : NULL;
	init.recv_cq = init.send_cq;
	for (int i = 0; i < QPS_EACH; i++) {
		struct ibv_qp *qp = init.send_cq ? ibv_create_qp(pd, &init) : NULL;

		if (!qp || ibv_modify_qp(qp, &attr,
					 IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
						 IBV_QP_ACCESS_FLAGS))
			return false;
	}
	return true;
}

/* The process ends with this one. */
static void start_holder(struct ibv_device *device)
{
	int report[2];
	bool made;
	pid_t pid;

	if (pipe(report))
		err(1, "pipe");
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		made = !prctl(PR_SET_PDEATHSIG, SIGKILL) && make_qps(device);
		if (write(report[1], &made, sizeof(made)) > 0)
			pause();
		_exit(1);
	}
	close(report[1]);
	if (read(report[0], &made, sizeof(made)) != sizeof(made) || !made)
		errx(1, "a process cannot make its QPs");
	close(report[0]);
}

/* Returns the nanoseconds of CPU that the command took. */
static double run(const char *const *command, const char *output)
{
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output,
					 O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (posix_spawnp(&pid, command[0], &actions, NULL, (char **)command, environ) ||
	    wait4(pid, &status, 0, &usage) < 0 || status)
		errx(1, "%s failed", command[0]);
	posix_spawn_file_actions_destroy(&actions);
	return 1e9 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
	       1e3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/* A pass that gave up early would look fast. */
static void check_every_process_is_listed(void)
{
	char filter[128];

	snprintf(
		filter, sizeof(filter),
		"[.. | objects | select(.command == \"bench_workloads\").pid] | unique | length == %d",
		PROCESSES);
	run((const char *[]){ "jq", "-e", filter, OUTPUT, NULL }, "/dev/null");
}

int main(int argc, char **argv)
{
	static const char *const pass[] = { "hwcnt", "show", "--by", "process", "--json", NULL };
	static const char *const peer[] = { "rdma", "-j", "resource", "show", "qp", NULL };
	double ours[TIMING_SAMPLES], theirs[TIMING_SAMPLES];
	struct ibv_device *device;

	if (argc != 2)
		errx(2, "usage: bench_workloads DEVICE");
	device = find_device(argv[1]);
	for (int i = 0; i < PROCESSES; i++)
		start_holder(device);

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		theirs[i] = run(peer, OUTPUT);
		ours[i] = run(pass, OUTPUT);
	}
	check_every_process_is_listed();
	timing_compare("CPU for 10,000 QPs in 1,000 processes", ours, "rdma -j resource show qp",
		       theirs, 1);
	return timing_status();
}
