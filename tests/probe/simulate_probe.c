// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Probes the simulated fabric that its arguments describe, as pairs of a key and a value. Prints
 * the findings as JSON, and may write the page and the metrics.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "clos.h"
#include "common/text.h"
#include "probe/report.h"

static struct clos clos = { .background = 1e-5, .seed = 1 };
static const char *html_path, *metrics_path, *spine_name;
static bool is_one_host, has_no_ports;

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
	else if (!strcmp(key, "html"))
		html_path = value;
	else if (!strcmp(key, "output"))
		metrics_path = value;
	else if (!strcmp(key, "spine_name"))
		spine_name = value;
	else if (!strcmp(key, "one_host"))
		is_one_host = true;
	else if (!strcmp(key, "no_ports"))
		has_no_ports = true;
	else if (!set_number(key, (uint32_t)(int)next_number(&value)))
		errx(EXIT_FAILURE, "%s is no key", key);
}

/* As --names would: leaf0, spine0 and so on. The cores count as further spines. */
static void name_routers(struct probe_result *result)
{
	for (size_t i = clos_host_count(&clos); i < result->node_count; i++) {
		struct probe_node *router = &result->nodes[i];
		uint32_t node = clos_node_of(router->addresses), spine = clos_spine(&clos, 0);
		struct text name = node < spine ?
					   text_format("leaf%u", node - clos_leaf(&clos, 0)) :
					   text_format("spine%u", node - spine);

		if (node == CLOS_ANY)
			continue;
		free((char *)router->name);
		router->name = must(strdup(node >= spine && spine_name ? spine_name : name.chars));
	}
}

static void write_files(const struct hwcnt_findings *findings, const struct probe_result *result)
{
	const struct probe_options options = { .job_class = 106 };
	const struct probe_result nothing = {};
	enum hwcnt_verdict verdict = hwcnt_findings_get_verdict(findings);
	size_t count = clos_host_count(&clos);
	struct probe_port *ports = must(calloc(count, sizeof(*ports)));
	char(*names)[16] = must(calloc(count, sizeof(*names)));
	const struct probe_report report = {
		.verdict = verdict == HWCNT_VERDICT_UNKNOWN && !has_no_ports ? HWCNT_VERDICT_OK :
									       verdict,
		.summary = "a simulated fabric",
		.findings = findings,
		.result = has_no_ports ? &nothing : result,
		.ports = ports,
		.port_count = has_no_ports ? 0 : count,
		.options = &options,
	};

	for (uint32_t i = 0; i < count; i++) {
		snprintf(names[i], sizeof(names[i]), "gpu%u", is_one_host ? 0 : i);
		ports[i] = (struct probe_port){ .host = names[i],
						.device = "mlx5_0",
						.number = is_one_host ? i + 1 : 1 };
	}
	if (html_path)
		probe_write_html(&report, html_path);
	if (metrics_path)
		probe_write_metrics(&report, metrics_path);
	free(names);
	free(ports);
}

int main(int argc, char **argv)
{
	struct hwcnt_findings *findings;
	struct probe_result *result;
	int error;

	for (int i = 1; i + 1 < argc; i += 2)
		set(argv[i], argv[i + 1]);
	findings = clos_probe(&clos, &result);
	name_routers(result);
	write_files(findings, result);
	error = hwcnt_findings_write_json(findings, stdout);
	hwcnt_findings_free(findings);
	probe_result_free(result);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
