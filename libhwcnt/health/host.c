// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "host.h"
#include "card_setup.h"
#include "counts.h"
#include "fec.h"
#include "links.h"
#include "missing.h"
#include "model/diff.h"
#include "model/identity.h"
#include "model/totals.h"
#include "network.h"
#include "optics.h"
#include "pcie.h"
#include "qos.h"
#include "restarts.h"
#include "sent_priority.h"
#include "states.h"

static const struct diagnosis no_state = {
	KIND_unreadable, "host", "Run 'hwcnt show', and look for errors in the kernel's log."
};

static const struct diagnosis other_host = {
	KIND_unreadable, "host", "Save a snapshot on this host, with 'hwcnt show --json'."
};

struct walk {
	const struct host_check *check;
	struct norms norms;
	/* In each span, of the device being judged. That of all would be as large as a snapshot. */
	struct hwcnt_snapshot *growth[SPANS];
	const struct hwcnt_device **degraded; /* one for each card whose PCIe link has a finding */
	size_t degraded_count;
	bool blames_all_cards;
	bool blames_all_ports;
};

static void add_to_past(struct past *past, const struct hwcnt_port *earlier)
{
	if (earlier && port_is_active(earlier) && earlier->rate_bps >= past->rate_bps)
		*past = (struct past){ true, earlier->rate_bps, earlier->lanes };
}

static struct past past_of(const struct host_check *check, const struct hwcnt_port *port)
{
	struct past past = {};

	add_to_past(&past, find_same_port(check->baseline, port));
	add_to_past(&past, find_same_port(check->before, port));
	return past;
}

static bool is_down(const struct hwcnt_port *port)
{
	return port->state && !port_is_active(port);
}

static bool is_of_card(const struct hwcnt_port *port)
{
	return !port_is_virtual(port) && !device_is_software(port->device);
}

/*
 * A host on which nothing works is never healthy. If no port that is down has a reason of its own
 * to be up, all of them are blamed. A software device cannot stand in for a card.
 */
static void decide_last_resort(struct walk *walk)
{
	const struct host_check *check = walk->check;
	bool has_card = false, is_card_accounted_for = false, is_any_accounted_for = false;

	if (has_unread_ports(check->now))
		return;
	FOR_EACH_PORT(port, check->now) {
		const struct terms terms =
			policy_terms(check->policy, port->device->name, port->number);
		bool is_accounted_for;

		if (terms.values[EXPECT_USE] == USE_UNUSED)
			continue;
		is_accounted_for =
			!is_down(port) ||
			why_it_should_be_up(&terms, port, past_of(check, port).was_active);
		has_card |= is_of_card(port);
		is_any_accounted_for |= is_accounted_for;
		is_card_accounted_for |= is_accounted_for && !device_is_software(port->device);
		if (is_card_accounted_for)
			return;
	}
	walk->blames_all_cards = has_card;
	walk->blames_all_ports = !has_card && !is_any_accounted_for;
}

/* Returns false if the port is taken to be unused. */
static bool judge_down(const struct walk *walk, const struct subject *subject,
		       const struct hwcnt_port *port)
{
	const char *reason =
		why_it_should_be_up(&subject->terms, port, past_of(walk->check, port).was_active);
	bool is_last_resort =
		walk->blames_all_ports || (walk->blames_all_cards && is_of_card(port));

	if (reason)
		report_down(subject, port, reason);
	else if (is_last_resort && walk->check->is_selection)
		report_selected_down(subject, port);
	else if (is_last_resort)
		report_down(subject, port, "no other port is active");
	else
		note_unused(subject, port);
	return reason || is_last_resort;
}

static void judge_active(struct walk *walk, const struct subject *subject,
			 const struct hwcnt_port *port)
{
	const struct host_check *check = walk->check;
	const struct norm norm = find_norm(&walk->norms, port);
	const struct past past = past_of(check, port);
	const struct hwcnt_port *earlier =
		find_same_port(check->baseline ? check->baseline : check->before, port);

	judge_rate(subject, port, &past, &norm);
	judge_bond(subject, port, earlier);
	judge_gids(subject, port, earlier);
	judge_routes(subject, port);
	judge_mtu(subject, port, earlier);
	judge_qos(subject, port);
}

/* Returns false if the span can say nothing of the port, and never will. */
static bool judge_span(struct subject subject, const struct span *span,
		       const struct hwcnt_snapshot *difference, const struct hwcnt_port *port,
		       bool is_visible)
{
	const struct hwcnt_snapshot *now = port->device->snapshot;
	const struct hwcnt_port *growth = find_same_port(difference, port);
	const struct track *track = tracks_find(span->tracks, port->device);

	if (!span->start || !growth)
		return true;
	if (!track)
		subject.downs_of_restart =
			subject.links * downs_of_restart(span->start, now, growth);
	judge_growth(&subject, &growth->values, difference->interval_ns);
	judge_sent_priority(&subject, port, find_same_port(span->start, port), &growth->values);
	if (track)
		track_report_bursts(track, &subject);
	/* A running reader soon has a new port's past, but a saved snapshot never will. */
	if (!is_visible || span->start->series == now->series || port_is_virtual(port))
		return true;
	return judge_comparison(&subject, &port->values, &growth->values);
}

/* Returns whether the port is in use. */
static bool judge_port(struct walk *walk, const struct hwcnt_port *port)
{
	const struct host_check *check = walk->check;
	struct subject subject = subject_on(check->findings, check->policy, port->device, port);
	struct hwcnt_coverage *coverage = &check->findings->coverage;
	bool is_visible;

	subject.other_hosts = check->other_hosts;
	if (subject.terms.values[EXPECT_USE] == USE_UNUSED ||
	    (is_down(port) && !judge_down(walk, &subject, port))) {
		coverage->unused++;
		return false;
	}
	if (port_is_active(port))
		judge_active(walk, &subject, port);
	judge_optics(check, &subject, port);
	judge_fec(check, &subject, port);
	is_visible = judge_visibility(&subject, &port->values);
	for (size_t i = 0; i < SPANS; i++) {
		const struct span *span = &check->spans[i];

		if (span->start && !span->is_of_same_host) {
			report(&subject, HWCNT_NOTE, &other_host,
			       "the earlier snapshot is of another host or other cards: no GUID is the same");
			is_visible = false;
		}
		is_visible &= judge_span(subject, span, walk->growth[i], port, is_visible);
	}
	if (is_visible && !port->state)
		report(&subject, HWCNT_NOTE, &no_state, "the port's state cannot be read");
	if (is_visible && port->state)
		coverage->judged++;
	else
		coverage->unreadable++;
	return true;
}

/* Returns false if memory runs out. */
static bool find_growth(const struct span *span, const struct hwcnt_device *device,
			struct hwcnt_snapshot **growth)
{
	const struct track *track = tracks_find(span->tracks, device);

	if (diff_one_device(span->start, device, growth))
		return false;
	if (!track || !track->unexplained)
		return true;
	(*growth)->interval_ns = track->unexplained->interval_ns;
	return totals_copy((*growth)->devices, track->unexplained);
}

/* Returns whether any of its ports is in use. */
static bool judge_device(struct walk *walk, const struct subject *subject,
			 const struct hwcnt_device *device)
{
	const struct host_check *check = walk->check;
	bool is_used = false;

	for (size_t i = 0; i < SPANS; i++)
		if (check->spans[i].is_of_same_host &&
		    !find_growth(&check->spans[i], device, &walk->growth[i]))
			check->findings->out_of_memory = true;
	FOR_EACH(port, device->ports, device->port_count)
		is_used |= judge_port(walk, port);
	if (!device->port_count && !device->has_more_ports &&
	    !judge_visibility(subject, &device->values))
		check->findings->coverage.unreadable++;
	for (size_t i = 0; i < SPANS; i++) {
		struct hwcnt_snapshot *growth = walk->growth[i];

		if (is_used && growth)
			judge_raw_growth(subject, &growth->devices->values, growth->interval_ns);
		hwcnt_snapshot_free(growth);
		walk->growth[i] = NULL;
	}
	return is_used;
}

/* The functions of a card share its link, which only a physical one shows. */
static void judge_card(struct walk *walk, const struct subject *subject,
		       const struct hwcnt_device *device)
{
	size_t earlier_findings = subject->findings->count;
	const struct hwcnt_device **slot;

	for (size_t i = 0; i < walk->degraded_count; i++)
		if (are_on_one_card(walk->degraded[i], device))
			return;
	judge_pcie(subject, device);
	if (subject->findings->count == earlier_findings)
		return;
	slot = array_append((void **)&walk->degraded, &walk->degraded_count, sizeof(void *));
	if (slot)
		*slot = device;
	else
		subject->findings->out_of_memory = true;
}

void judge_host(const struct host_check *check)
{
	struct walk walk = { .check = check };

	decide_last_resort(&walk);
	FOR_EACH(device, check->now->devices, check->now->device_count) {
		const struct subject subject =
			subject_on(check->findings, check->policy, device, NULL);

		if (judge_device(&walk, &subject, device) && !device->hardware.is_virtual)
			judge_card(&walk, &subject, device);
	}
	free(walk.norms.norms);
	free(walk.degraded);
	judge_card_setup(check);
	judge_missing(check);
	FOR_EACH(span, check->spans, SPANS)
		if (span->tracks)
			lapses_report(&span->tracks->lapses, check->findings);
}
