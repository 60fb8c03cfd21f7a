// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * flowcount [-d DEVICE] RULE... [-- COMMAND...]
 *
 * Creates a counted flow for each RULE, runs COMMAND if there is one, and prints a line of
 * "PACKETS BYTES" for each RULE. Without -d it uses the first hwcnt device. It exits with
 * COMMAND's status, or with 1 if something else failed.
 *
 * docs/flows.md has the form of a RULE. Here it may also hold these words:
 *
 *   all_default, mc_default, sniffer  the types other than NORMAL
 *   dont_trap                         the flag
 *   trap                              without it or drop, a NORMAL flow is DONT_TRAP
 *   drop, tag                         actions
 *   prio=N                            the priority
 *   count_only                        hwcntdv_create_count_rule() and not ibv_create_flow()
 *
 * The QP stays in RESET, so only drop keeps a frame from the host. For example:
 *
 *   flowcount all egress,udp.dst=4791 vxlan.vni=7,inner.ipv4.src=10.0.0.0/255.0.0.0 -- sleep 1
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "flow_attr.h"
#include "verbs_util.h"

struct rule {
	struct ibv_counters *counters;
	struct ibv_flow *flow;
};

/* Why there is no QP. Count-only rules can do without. */
static int qp_error;

static void rule_create(struct rule *rule, struct ibv_context *context, struct ibv_qp *qp,
			const char *text)
{
	struct flow_attr attr;
	const char *wrong = flow_attr_parse(&attr, text);

	if (wrong)
		errx(1, "rule '%s': cannot parse '%s'", text, wrong);
	rule->counters = traffic_counters_create(context);
	if (!rule->counters)
		err(1, "rule '%s': cannot create counters", text);
	if (!flow_attr_add_count(&attr, rule->counters))
		errx(1, "rule '%s': too many specs", text);
	if (!qp && !attr.count_only)
		errx(1, "cannot create a raw packet QP: %s", strerror(qp_error));
	rule->flow =
		qp ? flow_attr_create(&attr, qp) : hwcntdv_create_count_rule(context, &attr.attr);
	if (!rule->flow)
		err(1, "rule '%s': cannot create the flow", text);
}

static void rule_print(const struct rule *rule)
{
	uint64_t values[TRAFFIC_INDEXES];

	errno = ibv_read_counters(rule->counters, values, TRAFFIC_INDEXES, 0);
	if (errno)
		err(1, "cannot read counters");
	printf("%" PRIu64 " %" PRIu64 "\n", values[INDEX_PACKETS], values[INDEX_BYTES]);
}

static void rule_destroy(const struct rule *rule)
{
	errno = ibv_destroy_flow(rule->flow);
	if (!errno)
		errno = ibv_destroy_counters(rule->counters);
	if (errno)
		err(1, "cannot destroy a rule");
}

static int run(char **command)
{
	int status;
	pid_t pid;

	errno = posix_spawnp(&pid, command[0], NULL, NULL, command, environ);
	if (errno || waitpid(pid, &status, 0) < 0)
		err(1, "cannot run '%s'", command[0]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int count(struct ibv_context *context, struct ibv_qp *qp, char **texts, size_t nrules,
		 char **command)
{
	struct rule *rules = calloc(nrules, sizeof(*rules));
	int status;

	if (!rules)
		err(1, "cannot allocate the rules");
	for (size_t i = 0; i < nrules; i++)
		rule_create(&rules[i], context, qp, texts[i]);
	status = command[0] ? run(command) : 0;
	for (size_t i = 0; i < nrules; i++)
		rule_print(&rules[i]);
	for (size_t i = 0; i < nrules; i++)
		rule_destroy(&rules[i]);
	free(rules);
	return status;
}

int main(int argc, char **argv)
{
	const char *device = argc > 2 && !strcmp(argv[1], "-d") ? argv[2] : NULL;
	char **texts = argv + (device ? 3 : 1);
	struct ibv_context *context;
	struct ibv_qp *qp;
	size_t nrules = 0;
	int status;

	while (texts[nrules] && strcmp(texts[nrules], "--") != 0)
		nrules++;
	if (!nrules)
		errx(1, "usage: flowcount [-d DEVICE] RULE... [-- COMMAND...]");

	context = device_open(device);
	if (!context)
		err(1, "cannot open %s", device ? device : "a hwcnt device");
	qp = raw_qp_create(context);
	qp_error = errno;
	status = count(context, qp, texts, nrules, texts + nrules + (texts[nrules] ? 1 : 0));
	if ((qp && raw_qp_destroy(qp)) || ibv_close_device(context))
		err(1, "cannot close the device");
	return status;
}
