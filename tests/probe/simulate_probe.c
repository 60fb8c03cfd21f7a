// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Probes the simulated fabric that its arguments describe, and prints the findings as JSON. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "clos.h"

static struct clos clos = { .background = 1e-5, .seed = 1 };

static double next_number(char **text)
{
	double number = strtod(*text, text);

	*text += **text == ',';
	return number;
}

/* "FROM,TO", where a negative node is any. */
static struct clos_link next_link(char **text)
{
	struct clos_link link;

	link.from = (uint32_t)(int)next_number(text);
	link.to = (uint32_t)(int)next_number(text);
	link.lane = CLOS_ANY;
	return link;
}

/* A link, and then the loss of each kind of probe. */
static void add_fault(char *text)
{
	struct clos_fault *fault = &clos.faults[clos.fault_count++];

	fault->link = next_link(&text);
	for (int kind = 0; kind < PROBE_KINDS; kind++)
		fault->loss[kind] = next_number(&text);
}

static bool set_number(const char *key, uint32_t value)
{
	const struct {
		const char *key;
		uint32_t *number;
	} numbers[] = {
		{ "pods", &clos.pods },
		{ "leaves", &clos.leaves },
		{ "spines", &clos.spines },
		{ "cores", &clos.cores },
		{ "hosts", &clos.hosts },
		{ "lanes", &clos.lanes },
		{ "silent_router", &clos.silent_router },
		{ "busy_host", &clos.busy_host },
	};

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		if (!strcmp(key, numbers[i].key)) {
			*numbers[i].number = value;
			return true;
		}
	}
	return false;
}

static void set(const char *key, char *value)
{
	if (!strcmp(key, "fault"))
		add_fault(value);
	else if (!strcmp(key, "unrouted"))
		clos.unrouted = next_link(&value);
	else if (!strcmp(key, "answers"))
		clos.answers = (enum clos_answers)next_number(&value);
	else if (!strcmp(key, "sprays"))
		clos.sprays = true;
	else if (!strcmp(key, "untraceable"))
		clos.is_untraceable = true;
	else if (!set_number(key, (uint32_t)(int)next_number(&value)))
		errx(EXIT_FAILURE, "%s is no key", key);
}

int main(int argc, char **argv)
{
	struct hwcnt_findings *findings;
	struct probe_result *result;
	int error;

	for (int i = 1; i + 1 < argc; i += 2)
		set(argv[i], argv[i + 1]);
	findings = clos_probe(&clos, &result);
	error = hwcnt_findings_write_json(findings, stdout);
	hwcnt_findings_free(findings);
	probe_result_free(result);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
