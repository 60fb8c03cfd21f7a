// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* One verdict for many hosts. */
#include "blame.h"
#include "differences.h"
#include "faults.h"
#include "health/period.h"
#include "model/identity.h"
#include "silence.h"
#include "subnets.h"
#include "usual_mtus.h"

/* Faults that lose packets, and that show as growth between two snapshots. */
#define OF_EVENTS                                                                        \
	(KIND_BIT(link_flapping) | KIND_BIT(link_retraining) | KIND_BIT(symbol_errors) | \
	 KIND_BIT(crc_errors) | KIND_BIT(device_failed))
/* Those that may have been there for long, or that lose packets only at times. */
#define OF_STATES                                                                      \
	(KIND_BIT(port_down) | KIND_BIT(device_missing) | KIND_BIT(pause_storm) |      \
	 KIND_BIT(bond_degraded) | KIND_BIT(link_narrow) | KIND_BIT(buffer_overruns) | \
	 KIND_BIT(mtu_mismatch) | KIND_BIT(address_missing) | KIND_BIT(route_wrong))
/* Those that are no fault on a port which serves another network than its twins. */
#define OF_SETUP                                                                      \
	(KIND_BIT(mtu_mismatch) | KIND_BIT(address_missing) | KIND_BIT(route_wrong) | \
	 KIND_BIT(qos_mismatch))

static bool was_active(const struct member *member, const struct hwcnt_finding *finding)
{
	const struct hwcnt_device *device = NULL;

	if (member->first && finding->device)
		device = hwcnt_snapshot_find_device(member->first, finding->device);
	if (!device)
		return false;
	FOR_EACH(port, device->ports, device->port_count)
		if (port_is_active(port) &&
		    (finding->port == HWCNT_NO_PORT || finding->port == port->number))
			return true;
	return false;
}

static enum reach reach_of(const struct member *member, const struct finding *finding)
{
	kind_set kind = (kind_set)1 << finding->kind;

	if (kind & (KIND_BIT(port_down) | KIND_BIT(device_missing)) &&
	    was_active(member, &finding->public))
		return REACH_ALL;
	if (kind & OF_EVENTS)
		return REACH_ALL;
	return kind & OF_STATES ? REACH_RAIL : REACH_NONE;
}

static void add_note(struct survey *survey, const struct member *member, const char *text,
		     const char *advice)
{
	survey_add(survey, &(struct item){ .member = member,
					   .kind = KIND_unreadable,
					   .cause = "host",
					   .text = text,
					   .advice = advice,
					   .folds_by_text = true });
}

static void note_what_is_unseen(struct survey *survey, const struct member *member)
{
	const struct setup *setup = &member->last->setup;

	if (!member->first)
		add_note(survey, member, "there is one snapshot, so error counters were not judged",
			 "Give two of each host, such as from before and after the job.");
	for (unsigned int row = 0; row < setup_rows(setup, GROUP_skipped); row++)
		add_note(
			survey, member,
			survey_format(survey, "skipped %s: %s",
				      setup_text(setup, ATTRIBUTE_skipped_what, row) ?: "something",
				      setup_text(setup, ATTRIBUTE_skipped_reason, row) ?:
					      "no reason is given"),
			"The snapshots that hwcnt's timer keeps have what needs a privilege.");
}

/* A host that has judged itself did not know what the others have. */
static const struct finding *excuse(const struct finding *told, const struct hwcnt_findings *own)
{
	if (!(OF_SETUP >> told->kind & 1))
		return told;
	FOR_EACH(finding, own->findings, own->count)
		if (finding->kind == told->kind && finding->public.severity == HWCNT_NOTE &&
		    !strcmp(finding->public.place, told->public.place) &&
		    starts_with(finding->public.text, told->public.text))
			return finding;
	return told;
}

static int judge_snapshots(struct survey *survey, const struct member *member,
			   const struct check_request *request, struct hwcnt_coverage *coverage)
{
	const struct hwcnt_findings *own, *told;
	int error = check_series(*request, member->snapshots, member->snapshot_count,
				 &survey->own[member->index]);

	if (error)
		return error;
	own = survey->own[member->index];
	coverage->judged += own->coverage.judged;
	coverage->unused += own->coverage.unused;
	coverage->unreadable += own->coverage.unreadable;
	told = member->verdict ?: own;
	FOR_EACH(each, told->findings, told->count) {
		const struct finding *finding = member->verdict ? excuse(each, own) : each;
		const struct hwcnt_finding *found = &finding->public;

		survey_add(survey,
			   &(struct item){ .member = member,
					   .device = found->device,
					   .port = found->port,
					   .kind = finding->kind,
					   .severity = found->severity,
					   .cause = found->cause,
					   .advice = found->advice,
					   .text = found->text,
					   .reach = reach_of(member, finding),
					   .is_of_mtu = finding->kind == KIND_mtu_mismatch });
	}
	if (own->coverage.judged || own->coverage.unreadable)
		note_what_is_unseen(survey, member);
	return 0;
}

/* The sound ports of the others must not hide a host that has none. */
static void report_hosts_without_ports(struct survey *survey)
{
	FOR_EACH_HOST(member, survey->cluster) {
		const struct hwcnt_findings *own = survey->own[member->index];

		if (!own || own->coverage.unreadable ||
		    hwcnt_findings_get_verdict(own) != HWCNT_VERDICT_UNKNOWN)
			continue;
		survey_add(
			survey,
			&(struct item){
				.member = member,
				.kind = KIND_host_differs,
				.severity = HWCNT_WARNING,
				.cause = "host",
				.reach = REACH_RAIL,
				.text = "it has no RDMA port in use, and other hosts do",
				.advice =
					"Check that its driver is loaded. If it has no card, leave it out." });
	}
}

static bool has_member_rebooted(const struct member *member)
{
	return member->first && has_rebooted(member->first, member->last);
}

/* A host that has crashed comes back with clean counters, and only its peers show errors. */
static void report_reboots(struct survey *survey)
{
	size_t rebooted = 0;

	FOR_EACH_HOST(member, survey->cluster)
		rebooted += has_member_rebooted(member);
	FOR_EACH_HOST(member, survey->cluster) {
		struct item item = {
			.member = member,
			.kind = KIND_host_differs,
			.cause = "host",
			.is_reboot = true,
			.text = "the host rebooted between its snapshots, which cleared its counters",
			.advice = "If that was not planned, look at 'journalctl -b -1' there."
		};

		/* If most hosts rebooted, that was planned. */
		if (2 * rebooted <= survey->cluster->count)
			item.reach = REACH_ALL;
		if (has_member_rebooted(member))
			survey_add(survey, &item);
	}
}

static void judge_ranks(struct survey *survey, const struct member *member,
			struct hwcnt_coverage *coverage)
{
	const struct ranks *ranks = &member->ranks;

	FOR_EACH(found, ranks->findings, ranks->finding_count)
		survey_add(
			survey,
			&(struct item){ .member = member,
					.kind = found->kind,
					.severity = found->severity,
					.cause = found->cause,
					.advice = found->advice,
					.text = found->text,
					.reach = found->kind == KIND_port_down ||
								 found->kind == KIND_device_failed ?
							 REACH_ALL :
							 REACH_NONE });
	if (member->last || !ranks->reports)
		return;
	coverage->judged += count_rank_ports(ranks);
	if (ranks->port_count) {
		add_note(survey, member, "there is no snapshot, so only the ranks' QPs were judged",
			 "Add the output of 'hwcnt show --json' to have the ports judged too.");
		return;
	}
	coverage->unreadable++;
	add_note(survey, member, "its reports show no QP", "Their verbs_notes may tell why.");
}

static int judge_hosts(struct survey *survey, unsigned int flags, struct hwcnt_findings *findings)
{
	struct usual_mtus mtus = usual_mtus_of(survey);
	const struct check_request request = { survey->policy, .other_hosts = &mtus.hosts,
					       .flags = flags };
	struct hwcnt_coverage coverage = {};
	int error = 0;

	FOR_EACH_HOST(member, survey->cluster) {
		if (member->last && !error)
			error = judge_snapshots(survey, member, &request, &coverage);
		judge_ranks(survey, member, &coverage);
	}
	free(mtus.answers);
	if (error)
		return error;
	if (coverage.judged && !(flags & HWCNT_CHECK_SELECTION))
		report_hosts_without_ports(survey);
	report_reboots(survey);
	find_differences(survey);
	find_subnet_clashes(survey);
	find_blamed_peers(survey);
	find_silent_hosts(survey);
	fold_into_faults(survey, findings);
	return survey->out_of_memory ? -ENOMEM : hwcnt_findings_finish(findings, &coverage);
}

int hwcnt_cluster_check(const struct hwcnt_cluster *cluster, const struct hwcnt_policy *policy,
			unsigned int flags, struct hwcnt_findings **findings)
{
	struct survey survey = { .cluster = cluster, .policy = policy };
	struct hwcnt_findings *result;
	int error = -ENOMEM;

	if (flags & ~(HWCNT_CHECK_SELECTION | HWCNT_CHECK_SINCE_BASELINE))
		return -EINVAL;
	result = hwcnt_findings_new(policy, 0);
	survey.own = survey_allocate(&survey, cluster->count, sizeof(void *));
	if (result && survey.own)
		error = judge_hosts(&survey, flags, result);
	survey_free(&survey);
	if (error)
		hwcnt_findings_free(result);
	else
		*findings = result;
	return error;
}
