// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "sending.h"
#include "util/nanoseconds.h"

#define FIRST_PROBES_OF_KIND 3
/* Of a flow's probes. The rest are in the job's class, half of them large. */
#define OTHER_CLASS_SHARE 0.1
/* So that all who probe a suspect's port do not overrun it together. */
#define MOST_TIMES_EVEN_SHARE 6

struct round {
	struct probe_burst *bursts;
	uint32_t *flows;
	size_t count;
};

static bool start_round(struct survey *survey, struct round *round)
{
	round->bursts = allocate(survey, survey->flow_count, sizeof(*round->bursts));
	round->flows = allocate(survey, survey->flow_count, sizeof(*round->flows));
	round->count = 0;
	return round->bursts && round->flows && !has_failed(survey);
}

static bool can_send(const struct survey *survey, const struct flow *flow)
{
	return takes_part(survey, flow->id.from) && takes_part(survey, flow->id.to);
}

static void add_burst(const struct survey *survey, struct round *round, uint32_t flow,
		      uint32_t each_size, uint32_t other_class)
{
	round->flows[round->count] = flow;
	round->bursts[round->count++] = (struct probe_burst){
		.flow = survey->flows[flow].id,
		.planned = { each_size, each_size, other_class },
		.fewest_hops = PROBE_UNKNOWN_HOPS,
		.most_hops = PROBE_UNKNOWN_HOPS,
	};
}

static void take_burst(struct survey *survey, struct flow *flow, const struct probe_burst *burst)
{
	struct pair *pair = &survey->pairs[flow->pair];

	for (int kind = 0; kind < PROBE_KINDS; kind++) {
		uint32_t sent = burst->sent[kind], received = burst->received[kind];

		survey->probes += sent;
		pair->has_arrived |= received != 0;
		if (!burst->is_valid)
			continue;
		flow->sent[kind] += sent;
		flow->lost[kind] += received < sent ? sent - received : 0;
	}
	if (burst->fewest_hops < flow->hops)
		flow->hops = burst->fewest_hops;
	if (burst->fewest_hops < pair->hops)
		pair->hops = burst->fewest_hops;
}

static void finish_round(struct survey *survey, struct round *round, uint64_t duration_ns)
{
	if (round->count)
		survey->error = survey->probers->send(survey->probers, round->bursts, round->count,
						      duration_ns);
	for (size_t i = 0; i < round->count && !survey->error; i++)
		take_burst(survey, &survey->flows[round->flows[i]], &round->bursts[i]);
	free(round->flows);
	free(round->bursts);
}

void send_first_probes(struct survey *survey, uint64_t duration_ns)
{
	struct round round;

	if (start_round(survey, &round))
		for (uint32_t i = 0; i < survey->flow_count; i++)
			if (!flow_sent(&survey->flows[i]) && can_send(survey, &survey->flows[i]))
				add_burst(survey, &round, i, FIRST_PROBES_OF_KIND,
					  FIRST_PROBES_OF_KIND);
	finish_round(survey, &round, duration_ns);
}

void send_to_doubtful_pairs(struct survey *survey, uint64_t duration_ns)
{
	uint64_t *sent = allocate(survey, survey->pair_count, sizeof(*sent));
	struct round round;

	if (start_round(survey, &round) && sent) {
		for (size_t i = 0; i < survey->flow_count; i++) {
			const struct flow *flow = &survey->flows[i];

			sent[flow->pair] += flow->sent[PROBE_SMALL] + flow->sent[PROBE_LARGE];
		}
		for (uint32_t i = 0; i < survey->flow_count; i++) {
			const struct flow *flow = &survey->flows[i];

			if (!survey->pairs[flow->pair].has_arrived && sent[flow->pair] &&
			    sent[flow->pair] < FEWEST_PROBES_OF_DEAD_PAIR && can_send(survey, flow))
				add_burst(survey, &round, i, FEWEST_PROBES_OF_DEAD_PAIR / 2, 0);
		}
	}
	finish_round(survey, &round, duration_ns);
	free(sent);
}

struct share {
	double weight;
	uint32_t flows;
};

static void add_shares(const struct survey *survey, struct round *round, const float *weights,
		       struct share *shares, double packets)
{
	for (uint32_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];

		if (weights[i] > 0 && can_send(survey, flow)) {
			shares[flow->id.from].weight += weights[i];
			shares[flow->id.from].flows++;
		}
	}
	for (uint32_t i = 0; i < survey->flow_count; i++) {
		const struct share *share = &shares[survey->flows[i].id.from];
		double part;

		if (weights[i] <= 0 || !can_send(survey, &survey->flows[i]))
			continue;
		part = weights[i] / share->weight;
		if (part * share->flows > MOST_TIMES_EVEN_SHARE)
			part = (double)MOST_TIMES_EVEN_SHARE / share->flows;
		add_burst(survey, round, i,
			  (uint32_t)(packets * part * (1 - OTHER_CLASS_SHARE) / 2),
			  (uint32_t)(packets * part * OTHER_CLASS_SHARE));
	}
}

void send_round(struct survey *survey, const float *weights, uint64_t duration_ns)
{
	const struct probers *probers = survey->probers;
	struct share *shares = allocate(survey, probers->port_count, sizeof(*shares));
	struct round round;

	if (start_round(survey, &round) && shares && weights)
		add_shares(survey, &round, weights, shares,
			   probers->packets_per_second * ((double)duration_ns / NS_PER_SECOND));
	finish_round(survey, &round, duration_ns);
	free(shares);
}
