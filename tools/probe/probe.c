// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt probe: finds the bad link of a RoCE fabric, from the hosts alone. */
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "common/exit_status.h"
#include "health/verdict.h"
#include "launch.h"
#include "launch/provider_file.h"
#include "launcher/agent.h"
#include "names.h"
#include "report.h"

/* The agent is a program of its own, so that the command does not need libibverbs. */
static void become_agent(char **argv)
{
	char program[PATH_MAX];

	find_private_file("hwcnt-probe", "the package hwcnt", program);
	execv(program, argv);
	err(EXIT_CANNOT_RUN, "%s", program);
}

/* One free() releases the list. */
static char **list_hosts(const struct probe_request *request, size_t *count)
{
	static char own_name[HOST_NAME_MAX + 1];
	char cause[HWCNT_CAUSE_SIZE], **hosts;

	if (!request->hosts) {
		gethostname(own_name, HOST_NAME_MAX);
		hosts = must(calloc(2, sizeof(*hosts)));
		hosts[0] = own_name;
	} else if (hwcnt_hosts_expand(request->hosts, &hosts, cause)) {
		errx(EXIT_USAGE, "--hosts: %s", text_printable(cause).chars);
	}
	for (*count = 0; hosts[*count];)
		++*count;
	return hosts;
}

/* A slip in a path should show at once, and not after the probing. */
static void require_writable(const char *option, const char *path)
{
	struct stat status;
	char *copy;

	if (!path)
		return;
	if (!stat(path, &status)) {
		if (S_ISDIR(status.st_mode))
			errx(EXIT_USAGE, "%s %s: %s", option, text_printable(path).chars,
			     strerror(EISDIR));
		return;
	}
	copy = must(strdup(path));
	if (access(dirname(copy), W_OK))
		err(EXIT_USAGE, "%s %s", option, text_printable(path).chars);
	free(copy);
}

/* The caller frees it. */
static char *summarize(const struct probe_report *report)
{
	const struct hwcnt_coverage *ports = hwcnt_findings_get_coverage(report->findings);
	char *summary;
	size_t size;
	FILE *stream = must(open_memstream(&summary, &size));

	if (report->verdict == HWCNT_VERDICT_OK)
		fprintf(stream, "no fault found between %zu RDMA ports, on %zu host%s",
			ports->judged, report->host_count, plural(report->host_count));
	else if (report->verdict == HWCNT_VERDICT_UNKNOWN && !ports->judged)
		fputs("no two RDMA ports could probe each other", stream);
	else
		hwcnt_findings_write_summary(report->findings, stream);
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	return summary;
}

static int give_report(const struct probe_request *request, const struct probe_outcome *outcome,
		       size_t host_count, bool json)
{
	struct probe_report report = { .verdict = hwcnt_findings_get_verdict(outcome->findings),
				       .findings = outcome->findings,
				       .result = outcome->result,
				       .ports = outcome->ports,
				       .port_count = outcome->port_count,
				       .host_count = host_count,
				       .options = &request->options,
				       .skips = outcome->skips,
				       .skip_count = outcome->skip_count };
	char *summary = summarize(&report);

	report.summary = summary;
	if (json)
		json_print(probe_json(&report), true);
	else
		probe_print_text(&report);
	/* The result is out already, so a file that cannot be written does not lose it. */
	if (request->html)
		probe_write_html(&report, request->html);
	if (request->output)
		probe_write_metrics(&report, request->output);
	free(summary);

	/* Silent hosts are only a warning, which --fail-on could let pass with nothing judged. */
	if (request->fail_on && !outcome->result->coverage.ports)
		return HWCNT_VERDICT_UNKNOWN;
	return verdict_exit_status(report.verdict, request->fail_on);
}

static int probe(struct probe_request *request, const char *const *arguments, bool json)
{
	struct router_name *names = request->names ? names_load(request->names) : NULL;
	size_t host_count;
	char **hosts = list_hosts(request, &host_count);
	struct probe_outcome outcome;
	int status;

	request->options.name_of = names_find;
	request->options.argument = names;
	outcome = probe_launched(request, (const char *const *)hosts, host_count, arguments);
	status = give_report(request, &outcome, host_count, json);
	probe_outcome_finish(&outcome);
	free(hosts);
	names_free(names);
	return status;
}

int probe_main(int argc, char **argv)
{
	struct probe_request request;
	struct reading reading;
	int status;

	if (agent_is_wanted(argc, argv))
		become_agent(argv);
	verdict_expect();
	request = probe_parse(&reading, argc, argv, false);
	require_writable("--html", request.html);
	require_writable("--output", request.output);
	/* The names of interfaces are for each host to look up. */
	for (int i = optind; i < argc; i++)
		reading_select_device(&reading, argv[i]);
	status = probe(&request, (const char *const *)argv + 1, reading.json);
	reading_finish(&reading);
	verdict_reached();
	return status;
}
