// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "health/verdict.h"
#include "report.h"

static bool is_loss_visible(double least_loss)
{
	return least_loss > 0 && least_loss < 1;
}

static struct text percent(double share)
{
	return text_format("%.*g%%", share >= 0.1 ? 3 : 2, 100 * share);
}

static void describe_probes(const struct probe_report *report, FILE *stream)
{
	const struct probe_coverage *coverage = &report->result->coverage;

	fprintf(stream, "Covered %zu port%s", coverage->ports, plural(coverage->ports));
	if (coverage->has_link_count && coverage->links)
		fprintf(stream, " and %zu one-way link%s between routers", coverage->links,
			plural(coverage->links));
	fprintf(stream, " with %" PRIu64 " probe%s in traffic classes %u and %u.\n",
		coverage->probes, plural(coverage->probes), report->options->job_class,
		report->options->other_class);
	if (is_loss_visible(coverage->least_loss))
		fprintf(stream, "A loss of %s would have shown on a typical link, and %s on any.\n",
			percent(coverage->typical_least_loss).chars,
			percent(coverage->least_loss).chars);
	else if (is_loss_visible(coverage->typical_least_loss))
		fprintf(stream,
			"A loss of %s would have shown on a typical link, but some had too few probes.\n",
			percent(coverage->typical_least_loss).chars);
	else
		fputs("The probes were too few to show a loss.\n", stream);
	if (!coverage->has_all_pairs)
		fputs("Each port probed a sample of the others, and not all of them.\n", stream);
}

static void describe_paths(const struct probe_report *report, FILE *stream)
{
	const struct probe_coverage *coverage = &report->result->coverage;
	size_t infiniband = 0, hidden = 0;

	for (size_t i = 0; i < report->port_count; i++) {
		infiniband += report->ports[i].is_infiniband;
		hidden += !report->ports[i].is_infiniband && !report->ports[i].is_traceable;
	}
	if (coverage->is_sprayed)
		fputs("The fabric sprays a flow over many paths, so no link between routers is named.\n",
		      stream);
	if (coverage->has_silent_routers)
		fputs("Some routers do not answer traces, so their links cannot be told apart.\n",
		      stream);
	if (!coverage->has_router_count)
		fputs("The traces do not show which addresses are one router's, so one may appear as several.\n",
		      stream);
	if (coverage->has_two_leaves)
		fputs("A rail has only two leaves, so an uplink that routing avoids both ways would not show.\n",
		      stream);
	if (coverage->untraced_ports && infiniband < report->port_count)
		fprintf(stream,
			"No router was traced from %zu port%s, so their loss is placed on no link between routers.\n",
			coverage->untraced_ports, plural(coverage->untraced_ports));
	if (hidden)
		fprintf(stream,
			"On %zu port%s, a bond or the driver hides which path a probe takes.\n",
			hidden, plural(hidden));
	if (infiniband)
		fputs("On InfiniBand only reach and loss between hosts are judged; 'hwcnt fabric' names the cable.\n",
		      stream);
}

char *probe_describe_coverage(const struct probe_report *report)
{
	const struct probe_coverage *coverage = &report->result->coverage;
	char *text;
	size_t size;
	FILE *stream = must(open_memstream(&text, &size));

	if (coverage->ports) {
		describe_probes(report, stream);
		describe_paths(report, stream);
	}
	if (coverage->lone_ports)
		fprintf(stream, "Not probed: %zu port%s with no peer%s.\n", coverage->lone_ports,
			plural(coverage->lone_ports),
			report->options->crosses_rails ?
				"" :
				" of the same device name (see --cross-rails)");
	if (coverage->unjudged_ports)
		fprintf(stream,
			"Not judged: %zu port%s that fell silent, failed or were busy, or whose peers did.\n",
			coverage->unjudged_ports, plural(coverage->unjudged_ports));
	for (size_t i = 0; i < report->skip_count; i++)
		fprintf(stream, "Skipped %s: %s.\n", report->skips[i].what,
			report->skips[i].reason);
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	return text;
}

void probe_print_text(const struct probe_report *report)
{
	char *coverage = probe_describe_coverage(report);

	printf("%s: %s\n", hwcnt_verdict_name(report->verdict), report->summary);
	hwcnt_findings_write_text(report->findings, stdout, SIZE_MAX);
	if (*coverage)
		printf("\n%s", coverage);
	free(coverage);
}

static void json_add_share(json_object *object, const char *key, double share, bool is_known)
{
	if (is_known)
		json_add(object, key,
			 json_object_new_double_s(share, text_format("%.3g", share).chars));
	else
		json_add_null(object, key);
}

static void json_add_count(json_object *object, const char *key, size_t count, bool is_known)
{
	if (is_known)
		json_add_number(object, key, count);
	else
		json_add_null(object, key);
}

static void json_add_coverage(json_object *document, const struct probe_report *report)
{
	const struct probe_coverage *coverage = &report->result->coverage;
	json_object *object = json_add_object(document, "coverage");

	json_add_number(object, "ports", coverage->ports);
	json_add_number(object, "lone_ports", coverage->lone_ports);
	json_add_number(object, "unjudged_ports", coverage->unjudged_ports);
	json_add_number(object, "untraced_ports", coverage->untraced_ports);
	json_add_count(object, "routers", coverage->routers, coverage->has_router_count);
	json_add_count(object, "links", coverage->links, coverage->has_link_count);
	json_add_number(object, "probes", coverage->probes);
	json_add_number(object, "traces", coverage->traces);
	json_add_number(object, "job_class", report->options->job_class);
	json_add_number(object, "other_class", report->options->other_class);
	json_add(object, "has_all_pairs", json_object_new_boolean(coverage->has_all_pairs));
	json_add(object, "is_sprayed", json_object_new_boolean(coverage->is_sprayed));
	json_add(object, "has_silent_routers",
		 json_object_new_boolean(coverage->has_silent_routers));
	json_add(object, "has_two_leaves", json_object_new_boolean(coverage->has_two_leaves));
	json_add_share(object, "typical_least_loss", coverage->typical_least_loss,
		       is_loss_visible(coverage->typical_least_loss));
	json_add_share(object, "least_loss", coverage->least_loss,
		       is_loss_visible(coverage->least_loss));
}

static void json_add_routers(json_object *document, const struct probe_result *result)
{
	json_object *routers = json_add_array(document, "routers");

	for (size_t i = 0; i < result->node_count; i++) {
		const struct probe_node *node = &result->nodes[i];
		json_object *router, *addresses;

		if (node->type != PROBE_NODE_ROUTER)
			continue;
		router = json_add_object(routers, NULL);
		json_add_text(router, "name", node->name);
		addresses = json_add_array(router, "addresses");
		for (const char **address = node->addresses; *address; address++)
			json_add_text(addresses, NULL, *address);
		json_add_number(router, "tier", node->tier);
	}
}

static void json_add_links(json_object *document, const struct probe_result *result)
{
	json_object *links = json_add_array(document, "links");

	for (size_t i = 0; i < result->link_count; i++) {
		const struct probe_link *link = &result->links[i];
		json_object *object = json_add_object(links, NULL);

		json_add_text(object, "from", result->nodes[link->from].name);
		json_add_text(object, "to", result->nodes[link->to].name);
		json_add_number(object, "sent", link->sent);
		json_add_number(object, "lost", link->lost);
		json_add_share(object, "loss", link->loss, link->is_blamed);
	}
}

static void json_add_skips(json_object *document, const struct probe_report *report)
{
	json_object *skips = json_add_array(document, "skipped");

	for (size_t i = 0; i < report->skip_count; i++) {
		json_object *skip = json_add_object(skips, NULL);

		json_add_text(skip, "what", report->skips[i].what);
		json_add_text(skip, "reason", report->skips[i].reason);
	}
}

json_object *probe_json(const struct probe_report *report)
{
	json_object *document = json_verdict(report->verdict, report->summary, report->findings);

	json_add_number(document, "hosts", report->host_count);
	json_add_findings(document, report->findings);
	json_add_skips(document, report);
	json_add_coverage(document, report);
	json_add_routers(document, report->result);
	json_add_links(document, report->result);
	return document;
}
