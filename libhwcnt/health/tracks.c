// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "tracks.h"
#include "aer_counts.h"
#include "counts.h"
#include "model/diff.h"
#include "model/identity.h"
#include "model/totals.h"
#include "phrase.h"
#include "restarts.h"

struct track *tracks_find(const struct tracks *tracks, const struct hwcnt_device *device)
{
	if (!tracks)
		return NULL;
	FOR_EACH(track, tracks->tracks, tracks->count)
		if (track->last && find_same_device(track->last, device) &&
		    find_same_device(device->snapshot, track->last->devices) == device)
			return track;
	return NULL;
}

/* With @device NULL, of any device. */
static struct finding *find_worst(const struct hwcnt_findings *findings, const char *device,
				  const struct finding *like)
{
	struct finding *worst = NULL;

	FOR_EACH(each, findings->findings, findings->count) {
		if (each->kind != like->kind || each->public.port != like->public.port)
			continue;
		if (device && (!each->public.device || strcmp(each->public.device, device) != 0))
			continue;
		if (!worst || each->public.severity > worst->public.severity)
			worst = each;
	}
	return worst;
}

static void remove_finding(struct hwcnt_findings *findings, struct finding *finding)
{
	finding_free(finding);
	*finding = findings->findings[--findings->count];
}

static void keep_burst(struct track *track, struct finding *burst, uint64_t time_ns)
{
	struct finding *earlier = find_worst(track->bursts, NULL, burst);

	/* The sum has all other notes, and it lacks the downs of a restart. */
	if (burst->public.severity == HWCNT_NOTE && burst->kind != KIND_link_flapping)
		return;
	if (earlier && earlier->public.severity > burst->public.severity)
		return;
	if (earlier)
		remove_finding(track->bursts, earlier);
	if (!finding_append_text(burst, " (up to %s)", describe_time(time_ns).text))
		track->bursts->out_of_memory = true;
	findings_add(track->bursts, &burst->public, burst->kind, burst->explains);
}

static void drop_explained_downs(struct hwcnt_values *growth, unsigned int explained)
{
	FOR_EACH_COMMON(value, growth)
		if (!strcmp(value->name, "link_downs") && value_upper_bound(value) <= explained)
			value->value = value->reading = 0;
}

/* A limit is a rate, so the sum of a long time would hide what a few minutes of it had. */
static bool judge_step(struct track *track, const struct hwcnt_policy *policy,
		       const struct hwcnt_device *device, struct hwcnt_snapshot *step)
{
	struct hwcnt_findings *findings = hwcnt_findings_new(policy, 0);
	bool has_memory;

	if (!findings)
		return false;
	FOR_EACH(growth, step->devices->ports, step->devices->port_count) {
		struct subject subject = subject_on(findings, policy, device,
						    hwcnt_device_find_port(device, growth->number));

		subject.downs_of_restart =
			subject.links * downs_of_restart(track->last, device->snapshot, growth);
		judge_growth(&subject, &growth->values, step->interval_ns);
		drop_explained_downs(&growth->values, subject.downs_of_restart);
	}
	FOR_EACH(finding, findings->findings, findings->count)
		keep_burst(track, finding, step->time_ns);
	has_memory = !findings->out_of_memory && !track->bursts->out_of_memory;
	hwcnt_findings_free(findings);
	return has_memory;
}

static bool has_restarted(const struct track *track, const struct hwcnt_device *device,
			  const struct hwcnt_snapshot *step)
{
	FOR_EACH(growth, step->devices->ports, step->devices->port_count)
		if (downs_of_restart(track->last, device->snapshot, growth))
			return true;
	/* The other counters of an idle card do not show that it was removed and found again. */
	return aer_has_fallen(track->last->devices, device);
}

/* The counts among the attributes, such as PCIe errors, start again then too. */
static bool note_ending(struct track *track, const struct hwcnt_device *device,
			const struct hwcnt_snapshot *step)
{
	struct ending *ending;

	if (!has_restarted(track, device, step))
		return true;
	ending = APPEND(track->endings, track->ending_count);
	return ending && totals_remember(&ending->snapshot, track->last->devices);
}

static int add_step(struct track *track, const struct hwcnt_policy *policy,
		    const struct hwcnt_device *device)
{
	struct hwcnt_snapshot *step;
	int error = diff_one_device(track->last, device, &step);

	if (error)
		return error;
	if (!totals_add(&track->growth, step))
		return -ENOMEM;
	error = diff_one_device(track->last, device, &step);
	if (error)
		return error;
	if (!note_ending(track, device, step) || !judge_step(track, policy, device, step)) {
		hwcnt_snapshot_free(step);
		return -ENOMEM;
	}
	return totals_add(&track->unexplained, step) ? 0 : -ENOMEM;
}

static int advance(struct tracks *tracks, const struct hwcnt_policy *policy,
		   const struct hwcnt_device *device)
{
	struct track *track = tracks_find(tracks, device);
	int error = track ? add_step(track, policy, device) : 0;

	if (error)
		return error;
	if (!track) {
		track = APPEND(tracks->tracks, tracks->count);
		if (!track)
			return -ENOMEM;
		track->bursts = hwcnt_findings_new(NULL, 0);
	}
	return track->bursts && totals_remember(&track->last, device) ? 0 : -ENOMEM;
}

int tracks_advance(struct tracks *tracks, const struct hwcnt_policy *policy,
		   const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		/* A deadline can leave a device unread. */
		int error = device->port_count ? advance(tracks, policy, device) : 0;

		if (error)
			return error;
	}
	return 0;
}

void track_report_bursts(const struct track *track, const struct subject *subject)
{
	FOR_EACH(burst, track->bursts->findings, track->bursts->count) {
		const struct diagnosis diagnosis = { burst->kind, burst->public.cause,
						     burst->public.advice };
		struct finding *known;

		if (burst->public.port != subject->port)
			continue;
		known = find_worst(subject->findings, subject->device, burst);
		if (known && known->public.severity >= burst->public.severity)
			continue;
		if (known && known->public.severity == HWCNT_NOTE)
			remove_finding(subject->findings, known);
		report_explaining(subject, burst->public.severity, &diagnosis, burst->explains,
				  "%s", burst->public.text);
	}
}

void tracks_free(struct tracks *tracks)
{
	FOR_EACH(track, tracks->tracks, tracks->count) {
		FOR_EACH(ending, track->endings, track->ending_count)
			hwcnt_snapshot_free(ending->snapshot);
		free(track->endings);
		hwcnt_snapshot_free(track->last);
		hwcnt_snapshot_free(track->growth);
		hwcnt_snapshot_free(track->unexplained);
		hwcnt_findings_free(track->bursts);
	}
	free(tracks->tracks);
	lapses_free(&tracks->lapses);
}
