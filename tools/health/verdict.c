// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "verdict.h"

static bool is_expected;

/* Status 1 would read as a warning, and status 2 would drain a node for a mistyped option. */
static void end_as_unknown(int status, void *unused)
{
	if (!status || !is_expected)
		return;
	puts("UNKNOWN: hwcnt could not do the check; its error says why");
	fflush(stdout);
	_exit(VERDICT_UNKNOWN);
}

void verdict_expect(void)
{
	is_expected = true;
	on_exit(end_as_unknown, NULL);
}

void verdict_reached(void)
{
	is_expected = fflush(stdout) || ferror(stdout);
}

enum verdict verdict_of(const struct hwcnt_findings *findings)
{
	const struct hwcnt_coverage *coverage = hwcnt_findings_get_coverage(findings);
	const struct hwcnt_finding *worst = hwcnt_findings_get(findings, 0);

	if (worst && worst->severity != HWCNT_NOTE)
		return worst->severity == HWCNT_WARNING ? VERDICT_WARNING : VERDICT_CRITICAL;
	if (coverage->unreadable || !(coverage->judged + coverage->unused))
		return VERDICT_UNKNOWN;
	return VERDICT_HEALTHY;
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

	return names[verdict];
}

const char *severity_name(enum hwcnt_severity severity)
{
	return severity == HWCNT_NOTE ? "note" : severity == HWCNT_WARNING ? "warning" : "critical";
}

struct text finding_place(const struct hwcnt_finding *finding)
{
	if (finding->port == HWCNT_NO_PORT)
		return text_printable(finding->device);
	return text_printable(text_format("%s/%u", finding->device, finding->port).chars);
}

void print_finding(const char *place, const struct hwcnt_finding *finding,
		   const struct hwcnt_finding *next)
{
	printf("%-8s  %s  %s: %s\n", severity_name(finding->severity), place, finding->kind,
	       text_printable(finding->text).chars);
	if (next && next->severity == finding->severity && !strcmp(next->advice, finding->advice))
		return;
	if (finding->severity == HWCNT_NOTE)
		printf("%10s%s\n", "", finding->advice);
	else
		printf("%10sLikely the %s. %s\n", "", finding->cause, finding->advice);
}

json_object *json_add_finding(json_object *list, const struct hwcnt_finding *finding)
{
	json_object *object = json_add_object(list, NULL);

	json_add_text(object, "severity", severity_name(finding->severity));
	json_add_text(object, "kind", finding->kind);
	json_add_text(object, "text", finding->text);
	json_add_text(object, "cause", finding->cause);
	json_add_text(object, "advice", finding->advice);
	return object;
}
