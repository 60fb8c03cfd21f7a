// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The order of the rounds, and each one's share of the time. */
#include <errno.h>

#include "plan.h"
#include "sending.h"
#include "tracing.h"
#include "verdicts.h"
#include "weights.h"

#define FIRST_PROBES_PERCENT 5
#define TRACING_PERCENT 30
#define COVERING_PERCENT 35
#define SUSPECTS_PERCENT 25
/* Beyond the time, and only where ports fall far behind the default rate. */
#define DOUBTFUL_PERCENT 25
/* Of the score that a finding needs. */
#define SUSPECT_SHARE 0.4

static uint64_t part_of_time(const struct survey *survey, unsigned int percent)
{
	return survey->options->duration_ns / 100 * percent;
}

static void explore(struct survey *survey)
{
	plan_flows(survey);
	send_first_probes(survey, part_of_time(survey, FIRST_PROBES_PERCENT));
	plan_more_for_dead_pairs(survey);
	send_first_probes(survey, part_of_time(survey, FIRST_PROBES_PERCENT));
	trace_flows(survey, part_of_time(survey, TRACING_PERCENT));
}

static void measure(struct survey *survey, const struct paths *paths, struct diagnosis *diagnosis)
{
	float *weights = weigh_for_coverage(survey, paths);

	send_round(survey, weights, part_of_time(survey, COVERING_PERCENT));
	diagnose(survey, paths, SUSPECT_SHARE, diagnosis);
	if (weights)
		weigh_suspects(survey, paths, diagnosis, weights);
	diagnosis_free(diagnosis);
	send_round(survey, weights, part_of_time(survey, SUSPECTS_PERCENT));
	free(weights);
	send_to_doubtful_pairs(survey, part_of_time(survey, DOUBTFUL_PERCENT));
}

static struct probe_result *judge(struct survey *survey, const struct paths *paths,
				  struct diagnosis *diagnosis, struct hwcnt_findings *findings)
{
	struct picture picture = {};
	const struct judging judging = { survey, paths, diagnosis, &picture, findings };

	diagnose(survey, paths, 1, diagnosis);
	/* With too few probes to judge any port, several faults can look like one elsewhere. */
	if (!has_failed(survey) && picture_make(survey, paths, diagnosis->needed_score, &picture) &&
	    picture.result->coverage.ports) {
		judge_loss(&judging);
		judge_reach(&judging);
		judge_uplinks(&judging);
	}
	diagnosis_free(diagnosis);
	picture_free(&picture);
	return picture.result;
}

int probe_run(struct probers *probers, const struct probe_options *options,
	      struct hwcnt_findings *findings, struct probe_result **result)
{
	struct survey survey = { .probers = probers, .options = options };
	struct diagnosis *diagnosis = allocate(&survey, 1, sizeof(*diagnosis));
	struct paths paths = {};

	*result = NULL;
	explore(&survey);
	if (!has_failed(&survey) && paths_build(&survey, &paths))
		measure(&survey, &paths, diagnosis);
	paths_free(&paths);

	/* By now it is surer which flows are dead, and that decides where their paths end. */
	paths = (struct paths){};
	if (!has_failed(&survey) && paths_build(&survey, &paths))
		*result = judge(&survey, &paths, diagnosis, findings);
	paths_free(&paths);
	free(diagnosis);
	table_free(&survey.address_table);
	free(survey.gateways);
	free(survey.addresses);
	free(survey.flows);
	free(survey.pairs);
	free(survey.rails);

	if (!has_failed(&survey))
		return 0;
	probe_result_free(*result);
	*result = NULL;
	return survey.error ? survey.error : -ENOMEM;
}
