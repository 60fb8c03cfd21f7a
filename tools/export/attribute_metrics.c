// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "attribute_metrics.h"
#include "common/array_size.h"
#include "common/output.h"
#include "exposition.h"

/* Of a table, whose first attribute tells its rows apart. */
static const struct series {
	const char *group;
	const char *attribute;
	const char *label; /* for that first attribute */
	const char *name;
	const char *help;
} all_series[] = {
	{ "sensors", "temperature", ",sensor=", "temperature_celsius", "A card's temperature" },
	{ "sensors", "critical", ",sensor=", "temperature_critical_celsius",
	  "The card's own limit for that" },
	{ "aer", "correctable", ",pci_address=", "pcie_correctable_errors_total",
	  "PCIe errors that were corrected, at a card or a bridge above it" },
	{ "aer", "nonfatal", ",pci_address=", "pcie_nonfatal_errors_total",
	  "PCIe errors that lost a transaction" },
	{ "aer", "fatal", ",pci_address=", "pcie_fatal_errors_total",
	  "PCIe errors after which the link needs a reset" },
};

/* The attributes come by device, and the samples of a metric must stand together. */
struct samples {
	struct metric metric;
	FILE *stream; /* NULL until there is one */
	char *text;
	size_t size;
};

struct walk {
	struct samples samples[ARRAY_SIZE(all_series)];
	struct hwcnt_attribute first; /* of the current row */
	char row_name[128];
};

static void add_sample(struct samples *samples, const struct series *series, const char *row_name,
		       const struct hwcnt_attribute *attribute)
{
	bool is_count = attribute->type == HWCNT_ATTRIBUTE_COUNT;

	if (!samples->stream) {
		samples->stream = must(open_memstream(&samples->text, &samples->size));
		samples->metric = (struct metric){ "hwcnt_",	 series->name,
						   "",		 is_count ? "counter" : "gauge",
						   series->help, false };
	}
	start_labels(&samples->metric, samples->stream);
	write_label("device=", attribute->device, samples->stream);
	write_label(series->label, row_name, samples->stream);
	if (is_count)
		end_sample(attribute->count, samples->stream);
	else
		fprintf(samples->stream, "} %.15g\n", attribute->number);
}

static void visit(const struct hwcnt_attribute *attribute, void *argument)
{
	struct walk *walk = argument;

	if (attribute->device != walk->first.device || attribute->group != walk->first.group ||
	    attribute->row != walk->first.row) {
		walk->first = *attribute;
		snprintf(walk->row_name, sizeof(walk->row_name), "%s", attribute->text);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(all_series); i++)
		if (!strcmp(all_series[i].group, attribute->group) &&
		    !strcmp(all_series[i].attribute, attribute->name))
			add_sample(&walk->samples[i], &all_series[i], walk->row_name, attribute);
}

void write_attribute_metrics(const struct hwcnt_snapshot *snapshot, FILE *out)
{
	struct walk walk = {};

	hwcnt_snapshot_list_attributes(snapshot, visit, &walk);
	for (size_t i = 0; i < ARRAY_SIZE(all_series); i++) {
		struct samples *samples = &walk.samples[i];

		if (samples->stream && !fclose(samples->stream))
			fwrite(samples->text, 1, samples->size, out);
		free(samples->text);
	}
}
