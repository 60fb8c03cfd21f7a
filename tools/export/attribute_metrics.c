// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "attribute_metrics.h"
#include "common/array_size.h"
#include "common/output.h"
#include "reading/exposition.h"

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
	{ "link", "corrected_bits", ",netdev=", "link_corrected_bits_total",
	  "Bits that FEC mended" },
	{ "fec_histogram", "codewords", ",netdev=", "fec_codewords_total",
	  "Codewords by their bad symbols. Empty bins are left out" },
	{ "module", "serial", ",netdev=", "module_info", "Which module is plugged in" },
	{ "module", "age", ",netdev=", "module_reading_age_seconds", "When the timer read it" },
	{ "module", "temperature", ",netdev=", "module_temperature_celsius",
	  "A module's temperature" },
	{ "module", "voltage", ",netdev=", "module_supply_volts", "A module's supply" },
	{ "module", "pre_fec_ber", ",netdev=", "module_pre_fec_error_ratio",
	  "The worst bit error ratio from the fibre, as the module counts it" },
	{ "module_lane", "rx_power", ",netdev=", "module_rx_power_watts",
	  "The light that a lane receives" },
	{ "module_lane", "tx_power", ",netdev=", "module_tx_power_watts",
	  "The light that a lane sends" },
	{ "module_lane", "bias", ",netdev=", "module_bias_amperes",
	  "The current of a lane's laser" },
};

/* These tell rows apart too, or describe them. Each precedes the values of its row. */
static const struct {
	const char *attribute;
	const char *label;
} more_labels[] = {
	{ "lane", ",lane=" },
	{ "min_errors", ",min_errors=" },
	{ "max_errors", ",max_errors=" },
	{ "vendor", ",vendor=" },
	{ "part", ",part=" },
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
	char labels[ARRAY_SIZE(more_labels)][32]; /* each is empty unless the row has it */
};

/* Prometheus wants watts and amperes. */
static double in_base_unit(const struct hwcnt_attribute *attribute)
{
	const char *unit = attribute->unit ? attribute->unit : "";

	return !strcmp(unit, "mW") || !strcmp(unit, "mA") ? attribute->number / 1000 :
							    attribute->number;
}

static void end_with_value(const struct walk *walk, const struct hwcnt_attribute *attribute,
			   FILE *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(more_labels); i++)
		if (*walk->labels[i])
			write_label(more_labels[i].label, walk->labels[i], out);
	if (attribute->type == HWCNT_ATTRIBUTE_TEXT) {
		fprintf(out, ",%s", attribute->name);
		write_label("=", attribute->text, out);
		end_sample(1, out);
	} else if (attribute->type == HWCNT_ATTRIBUTE_COUNT) {
		end_sample(attribute->count, out);
	} else {
		fprintf(out, "} %.15g\n", in_base_unit(attribute));
	}
}

static void add_sample(struct samples *samples, const struct series *series,
		       const struct walk *walk, const struct hwcnt_attribute *attribute)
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
	if (attribute->port != HWCNT_NO_PORT)
		fprintf(samples->stream, ",port=\"%" PRIu32 "\"", attribute->port);
	write_label(series->label, walk->row_name, samples->stream);
	end_with_value(walk, attribute, samples->stream);
}

static void visit(const struct hwcnt_attribute *attribute, void *argument)
{
	struct walk *walk = argument;

	if (attribute->device != walk->first.device || attribute->group != walk->first.group ||
	    attribute->port != walk->first.port || attribute->row != walk->first.row) {
		memset(walk->labels, 0, sizeof(walk->labels));
		walk->first = *attribute;
		snprintf(walk->row_name, sizeof(walk->row_name), "%s", attribute->text);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(more_labels); i++)
		if (!strcmp(more_labels[i].attribute, attribute->name))
			snprintf(walk->labels[i], sizeof(walk->labels[i]), "%s", attribute->text);
	for (size_t i = 0; i < ARRAY_SIZE(all_series); i++)
		if (!strcmp(all_series[i].group, attribute->group) &&
		    !strcmp(all_series[i].attribute, attribute->name))
			add_sample(&walk->samples[i], &all_series[i], walk, attribute);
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
