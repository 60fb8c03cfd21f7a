// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "aer.h"
#include "aer_counts.h"
#include "model/diff.h"
#include "model/identity.h"
#include "phrase.h"

/* Training a link gives some errors, and a sound link a few a day. So many take a bad one. */
#define TOTAL_IN_LIMITS 1000
/* A bad link has errors only under load, so a short time without any proves nothing. */
#define QUIET_NS (86400 * NS_PER_S)

static const struct diagnosis bad_link = {
	KIND_pcie_errors, "host",
	"Look for AER in the kernel's log. Reseat the card and its riser, or try another slot."
};

/* One function's errors. */
struct evidence {
	const char *address;
	struct errors errors;
	bool is_growth; /* or else they are all since the boot */
	uint64_t interval_ns;
	enum hwcnt_severity severity;
};

/* Returns false if the span's start lacks the function. */
static bool find_growth(const struct span *span, const struct hwcnt_device *device,
			struct evidence *evidence)
{
	const struct hwcnt_device *earlier =
		span->is_of_same_host ? find_same_device(span->start, device) : NULL;
	struct errors before, *now = &evidence->errors;
	unsigned int row;

	if (!earlier || diff_interval(span->start, device->snapshot, &evidence->interval_ns))
		return false;
	row = setup_find_row(&earlier->setup, ATTRIBUTE_aer_address, evidence->address);
	if (row == NO_ROW)
		return false;
	before = errors_in(&earlier->setup, row);
	evidence->is_growth = true;
	/* The counts start again at a boot, and when the function is removed and found again. */
	if (has_rebooted(span->start, device->snapshot) || have_fallen(&before, now))
		return true;
	now->correctable -= before.correctable;
	now->nonfatal -= before.nonfatal;
	now->fatal -= before.fatal;
	return true;
}

static enum hwcnt_severity severity_of_growth(const struct subject *subject,
					      const struct evidence *growth)
{
	double limit = terms_limit(&subject->terms, KIND_pcie_errors, growth->interval_ns);

	if (growth->errors.fatal)
		return HWCNT_CRITICAL;
	if (growth->errors.nonfatal || (double)growth->errors.correctable >= limit)
		return HWCNT_WARNING;
	return HWCNT_NOTE;
}

/* Errors that bring a host down are gone from the counts once it is up again. */
static void weigh_earlier_boots(struct span span, const struct subject *subject,
				const struct hwcnt_device *device, struct evidence *worst)
{
	const struct track *track = tracks_find(span.tracks, device);

	for (size_t i = 0; track && i < track->ending_count; i++) {
		const struct hwcnt_device *end = track->endings[i].snapshot->devices;
		unsigned int row =
			setup_find_row(&end->setup, ATTRIBUTE_aer_address, worst->address);
		struct evidence growth = { .address = worst->address };

		if (row == NO_ROW)
			continue;
		growth.errors = errors_in(&end->setup, row);
		if (find_growth(&span, end, &growth))
			growth.severity = severity_of_growth(subject, &growth);
		if (growth.severity > worst->severity)
			*worst = growth;
		span.start = end->snapshot;
	}
}

/* Returns false if there is nothing to say. */
static bool weigh(const struct host_check *check, const struct subject *subject,
		  const struct hwcnt_device *device, struct evidence *worst)
{
	const struct evidence total = *worst;
	double most = TOTAL_IN_LIMITS * subject->terms.values[KIND_pcie_errors];
	bool has_stopped = false;

	FOR_EACH(span, check->spans, SPANS) {
		struct evidence growth = total;

		weigh_earlier_boots(*span, subject, device, worst);
		if (!find_growth(span, device, &growth))
			continue;
		growth.severity = severity_of_growth(subject, &growth);
		if (growth.severity > worst->severity)
			*worst = growth;
		has_stopped |= growth.interval_ns >= QUIET_NS && !growth.errors.correctable;
	}
	if (worst->is_growth)
		return true;
	if (!total.errors.fatal && (double)total.errors.correctable < most)
		return total.errors.nonfatal;
	if (!has_stopped)
		worst->severity = HWCNT_WARNING;
	return true;
}

static void report_errors(const struct subject *subject, const struct evidence *evidence,
			  bool is_bridge)
{
	const struct errors *errors = &evidence->errors;
	struct phrase counts = {}, period = { .text = "since the boot" };

	if (errors->fatal)
		phrase_add(&counts, "%" PRIu64 " fatal", errors->fatal);
	if (errors->nonfatal)
		phrase_add(&counts, "%" PRIu64 " non-fatal", errors->nonfatal);
	if (errors->correctable)
		phrase_add(&counts, "%" PRIu64 " correctable", errors->correctable);
	if (evidence->is_growth)
		period = describe_interval(subject, evidence->interval_ns);
	report(subject, evidence->severity, &bad_link, "%s %s had PCIe errors %s: %s",
	       is_bridge ? "the bridge" : "the card at", evidence->address, period.text,
	       counts.text);
}

/* Each function of a card counts the errors of the one link, so they go to the card's first. */
static struct subject subject_of_card(struct subject subject, const struct hwcnt_device *device,
				      const struct judged *earlier)
{
	for (size_t i = 0; i < earlier->count; i++) {
		const struct hwcnt_device *other = earlier->devices[i];

		if (!other->hardware.is_virtual &&
		    are_one_pci_device(other->hardware.pci_address, device->hardware.pci_address)) {
			subject.device = other->name;
			break;
		}
	}
	return subject;
}

void judge_aer(const struct host_check *check, const struct subject *subject,
	       const struct hwcnt_device *device, const struct judged *earlier)
{
	const char *own_address = device->hardware.pci_address ?: device->name;

	for (unsigned int row = 0; row < setup_rows(&device->setup, GROUP_aer); row++) {
		struct evidence evidence = {
			.address = setup_text(&device->setup, ATTRIBUTE_aer_address, row),
			.errors = errors_in(&device->setup, row),
			.severity = HWCNT_NOTE,
		};
		struct subject card;

		if (!evidence.address || !weigh(check, subject, device, &evidence) ||
		    judged_have(earlier, ATTRIBUTE_aer_address, evidence.address))
			continue;
		card = subject_of_card(*subject, device, earlier);
		report_errors(&card, &evidence, strcmp(evidence.address, own_address) != 0);
	}
}
