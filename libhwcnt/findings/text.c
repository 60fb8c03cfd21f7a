// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Findings as text. The same fault on several ports of a host is shown once. */
#include "findings.h"

#define INDENT "          "
#define PORTS_IN_LINE 4

/* Writes control characters as \xNN, so that a name cannot steer a terminal. */
static void write_start(const char *text, size_t length, FILE *out)
{
	const unsigned char *bytes = (const unsigned char *)text;

	for (size_t i = 0; i < length; i++) {
		/* In UTF-8, the C1 controls are 0xc2 and a byte below 0xa0. */
		if (bytes[i] == 0xc2 && bytes[i + 1] >= 0x80 && bytes[i + 1] < 0xa0)
			fprintf(out, "\\xc2\\x%02x", bytes[++i]);
		else if (bytes[i] < ' ' || bytes[i] == 0x7f)
			fprintf(out, "\\x%02x", bytes[i]);
		else
			putc(bytes[i], out);
	}
}

static void write_printable(const char *text, FILE *out)
{
	write_start(text, strlen(text), out);
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static bool have_same_advice(const struct hwcnt_finding *a, const struct hwcnt_finding *b)
{
	return a->severity == b->severity && !strcmp(a->cause, b->cause) &&
	       !strcmp(a->advice, b->advice);
}

static bool are_one_fault(const struct finding *a, const struct finding *b)
{
	if (a == b)
		return true;
	return a->public.subject == HWCNT_SUBJECT_PORT && b->public.subject == HWCNT_SUBJECT_PORT &&
	       a->public.device && b->public.device && a->kind == b->kind &&
	       have_same_advice(&a->public, &b->public);
}

/* The findings of one fault have one severity and kind, and so lie in one run of the order. */
static const struct finding *next_of_fault(const struct hwcnt_findings *findings,
					   const struct finding *finding)
{
	const struct finding *end = findings->findings + findings->count;

	if (finding->public.subject != HWCNT_SUBJECT_PORT)
		return NULL;
	for (const struct finding *next = finding + 1; next < end && next->kind == finding->kind;
	     next++)
		if (are_one_fault(finding, next))
			return next;
	return NULL;
}

#define FOR_EACH_OF_FAULT(each, findings, first) \
	for (const struct finding *(each) = (first); (each); (each) = next_of_fault(findings, each))

static bool is_first_of_fault(const struct hwcnt_findings *findings, const struct finding *finding)
{
	if (finding->public.subject != HWCNT_SUBJECT_PORT)
		return true;
	for (size_t i = finding - findings->findings;
	     i && findings->findings[i - 1].kind == finding->kind; i--)
		if (are_one_fault(finding, &findings->findings[i - 1]))
			return false;
	return true;
}

/* Or NULL. */
static const struct finding *next_fault(const struct hwcnt_findings *findings,
					const struct finding *finding)
{
	while (++finding < findings->findings + findings->count)
		if (is_first_of_fault(findings, finding))
			return finding;
	return NULL;
}

static bool has_one_text(const struct hwcnt_findings *findings, const struct finding *first)
{
	FOR_EACH_OF_FAULT(each, findings, first)
		if (strcmp(each->public.text, first->public.text) != 0)
			return false;
	return true;
}

static void write_places(const struct hwcnt_findings *findings, const struct finding *first,
			 size_t most, FILE *out)
{
	size_t count = 0;

	FOR_EACH_OF_FAULT(each, findings, first) {
		if (count++ >= most)
			continue;
		if (each != first)
			fputs(", ", out);
		write_printable(each->public.place, out);
	}
	if (count > most)
		fprintf(out, " and %zu more port%s", count - most, plural(count - most));
}

static void write_fault(const struct hwcnt_findings *findings, const struct finding *first,
			FILE *out)
{
	fprintf(out, "%-8s  ", hwcnt_severity_name(first->public.severity));
	if (has_one_text(findings, first)) {
		write_places(findings, first, SIZE_MAX, out);
		fprintf(out, "  %s: ", first->public.kind);
		write_printable(first->public.text, out);
		putc('\n', out);
		return;
	}
	write_places(findings, first, PORTS_IN_LINE, out);
	fprintf(out, "  %s:\n", first->public.kind);
	FOR_EACH_OF_FAULT(each, findings, first) {
		fputs(INDENT, out);
		write_printable(each->public.place, out);
		fputs(": ", out);
		write_printable(each->public.text, out);
		putc('\n', out);
	}
}

static void write_advice(const struct hwcnt_finding *finding, FILE *out)
{
	fputs(INDENT, out);
	if (finding->severity != HWCNT_NOTE && !strcmp(finding->cause, "unknown"))
		fputs("The cause is unknown. ", out);
	else if (finding->severity != HWCNT_NOTE)
		fprintf(out, "Likely the %s. ", finding->cause);
	write_printable(finding->advice, out);
	putc('\n', out);
}

int hwcnt_findings_write_text(const struct hwcnt_findings *findings, FILE *file, size_t most)
{
	const struct finding *fault = findings->count ? findings->findings : NULL, *next;
	size_t left_out = findings->coverage.unlisted;

	for (size_t shown = 1; fault; fault = next, shown++) {
		next = next_fault(findings, fault);
		if (shown > most) {
			left_out++;
			continue;
		}
		write_fault(findings, fault, file);
		if (shown == most || !next || !have_same_advice(&fault->public, &next->public))
			write_advice(&fault->public, file);
	}
	if (left_out)
		fprintf(file, "and %zu more finding%s\n", left_out, plural(left_out));
	return ferror(file) ? -EIO : 0;
}

/* A scheduler takes this as the reason for a drain, so the consequences are left out. */
static void write_worst(const struct hwcnt_findings *findings, FILE *out)
{
	const struct finding *worst = findings->findings, *other = worst;
	size_t more = 0;

	write_places(findings, worst, PORTS_IN_LINE, out);
	fputs(": ", out);
	if (!has_one_text(findings, worst))
		fputs("on the first, ", out);
	write_start(worst->public.text, worst->own_length, out);
	while ((other = next_fault(findings, other)) && other->public.severity != HWCNT_NOTE)
		more++;
	if (more)
		fprintf(out, " (and %zu more)", more);
}

int hwcnt_findings_write_summary(const struct hwcnt_findings *findings, FILE *file)
{
	enum hwcnt_verdict verdict = hwcnt_findings_get_verdict(findings);
	const struct hwcnt_coverage *ports = &findings->coverage;

	if (verdict == HWCNT_VERDICT_OK) {
		fprintf(file, "%zu RDMA port%s healthy", ports->judged, plural(ports->judged));
		if (ports->unused)
			fprintf(file, ", %zu unused", ports->unused);
	} else if (verdict != HWCNT_VERDICT_UNKNOWN) {
		write_worst(findings, file);
	} else if (ports->unreadable) {
		fprintf(file, "%zu RDMA port%s cannot be judged", ports->unreadable,
			plural(ports->unreadable));
	} else if (ports->unused) {
		fprintf(file, "no RDMA port is in use, of %zu", ports->unused);
	} else {
		fputs("no RDMA port found", file);
	}
	return ferror(file) ? -EIO : 0;
}
