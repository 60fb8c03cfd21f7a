// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How well the real planner and inference of "hwcnt probe" do on simulated fabrics. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <uthash.h>

#include "clos.h"
#include "timing.h"

#define SOUND_FABRICS 200
#define TRIALS 200
#define BACKGROUND 1e-5
/* 007's own share of all votes, and the one that does best on sound fabrics. */
static const double vote_shares[] = { 0.01, 0.04 };
#define SHARES (sizeof(vote_shares) / sizeof(*vote_shares))

/* The voters get each lossy flow's true path. */
struct voter {
	struct probe_flow flow;
	struct clos_link path[CLOS_MOST_LINKS];
	size_t length;
	bool has_voted;
	UT_hash_handle hh;
};

struct ballot {
	struct clos_link link;
	double votes;
	UT_hash_handle hh;
};

struct tally {
	size_t faults, found, findings, wrong, named_links;
};

static struct voter *voters;

static void watch(void *unused, const struct probe_burst *burst, const struct clos_link *path,
		  size_t length)
{
	struct voter *voter, key = {};

	if (!memcmp(burst->sent, burst->received, sizeof(burst->sent)))
		return;
	key.flow.from = burst->flow.from;
	key.flow.to = burst->flow.to;
	key.flow.source = burst->flow.source;
	HASH_FIND(hh, voters, &key.flow, sizeof(key.flow), voter);
	if (voter)
		return;
	voter = malloc(sizeof(*voter));
	if (!voter)
		err(EXIT_FAILURE, "no memory");
	memcpy(voter, &key, sizeof(key));
	memcpy(voter->path, path, length * sizeof(*path));
	voter->length = length;
	HASH_ADD(hh, voters, flow, sizeof(key.flow), voter);
}

/* Each flow that has lost a probe, and that no chosen link explains, shares one vote out. */
static struct ballot count_votes(void)
{
	struct ballot *ballots = NULL,
		      *room = calloc(HASH_COUNT(voters) + 1, sizeof(*room) * CLOS_MOST_LINKS);
	struct ballot best = {}, *ballot;
	size_t used = 0;

	if (!room)
		err(EXIT_FAILURE, "no memory");
	for (const struct voter *voter = voters; voter; voter = voter->hh.next) {
		for (size_t i = 0; i < voter->length && !voter->has_voted; i++) {
			HASH_FIND(hh, ballots, &voter->path[i], sizeof(ballot->link), ballot);
			if (!ballot) {
				ballot = &room[used++];
				ballot->link = voter->path[i];
				HASH_ADD(hh, ballots, link, sizeof(ballot->link), ballot);
			}
			ballot->votes += 1.0 / (double)voter->length;
			if (ballot->votes > best.votes)
				best = *ballot;
		}
	}
	HASH_CLEAR(hh, ballots);
	free(room);
	return best;
}

static bool is_faulty(const struct clos *clos, struct clos_link link)
{
	for (size_t i = 0; i < clos->fault_count; i++)
		if (!memcmp(&clos->faults[i].link, &link, sizeof(link)))
			return true;
	return false;
}

static void vote(const struct clos *clos, struct tally tallies[SHARES])
{
	double total = HASH_COUNT(voters);
	struct voter *voter, *next;
	struct ballot best;

	while ((best = count_votes()).votes > vote_shares[0] * total) {
		for (size_t i = 0; i < SHARES && best.votes > vote_shares[i] * total; i++) {
			tallies[i].findings++;
			tallies[i].found += is_faulty(clos, best.link);
			tallies[i].wrong += !is_faulty(clos, best.link);
		}
		for (voter = voters; voter; voter = voter->hh.next)
			for (size_t i = 0; i < voter->length; i++)
				voter->has_voted |=
					!memcmp(&voter->path[i], &best.link, sizeof(best.link));
	}
	voter = voters;
	HASH_CLEAR(hh, voters);
	for (; voter; voter = next) {
		next = voter->hh.next;
		free(voter);
	}
}

static void score(const struct clos *clos, const struct hwcnt_findings *findings,
		  struct tally *tally)
{
	bool is_found[CLOS_MOST_FAULTS] = {};
	const struct hwcnt_finding *finding;

	for (size_t i = 0; (finding = hwcnt_findings_get(findings, i)) && finding->severity; i++) {
		bool is_right = false;

		for (size_t j = 0; j < clos->fault_count; j++) {
			bool is_named = strncmp(finding->place, "switch", 6) != 0 &&
					clos_is_named(finding, clos->faults[j].link);

			is_found[j] |= is_named;
			is_right |= is_named;
		}
		for (const struct hwcnt_hop *link = finding->links; link && link->from; link++)
			tally->named_links++;
		tally->findings++;
		tally->wrong += !is_right;
	}
	for (size_t j = 0; j < clos->fault_count; j++)
		tally->found += is_found[j];
	tally->faults += clos->fault_count;
}

/* From 64 to 512 hosts, with up to twice as many hosts on a leaf as it has uplinks. */
static struct clos choose_fabric(unsigned int trial)
{
	struct clos clos = { .seed = trial, .background = BACKGROUND, .watch = watch };

	clos.answers = clos_random(&clos, 2) ? CLOS_ONE_ADDRESS : CLOS_INBOUND_ADDRESS;
	clos.pods = trial % 2 ? 2 + clos_random(&clos, 3) : 1;
	clos.spines = 4 << clos_random(&clos, 2);
	clos.cores = clos.pods > 1 ? clos.spines : 0;
	clos.leaves = clos.pods > 1 ? 8 : 16 << clos_random(&clos, 2);
	clos.hosts = clos.spines << clos_random(&clos, 2);
	return clos;
}

static void add_faults(struct clos *clos, unsigned int count, double least, double most)
{
	while (clos->fault_count < count) {
		struct clos_link link = clos_random_link(clos);

		if (!is_faulty(clos, link))
			clos_add_loss(clos, link,
				      least * pow(most / least, clos_random(clos, 1000) / 1000.0));
	}
}

struct experiment {
	struct tally ours;
	struct tally votes[SHARES];
};

static struct experiment run(const char *work, unsigned int trials, unsigned int most_faults,
			     double least, double most)
{
	struct experiment experiment = {};
	const struct tally *ours = &experiment.ours;

	for (unsigned int trial = 0; trial < trials; trial++) {
		struct clos clos = choose_fabric(trial + 1000 * most_faults);
		struct hwcnt_findings *findings;
		struct probe_result *result;

		add_faults(&clos, most_faults ? 1 + trial / 2 % most_faults : 0, least, most);
		findings = clos_probe(&clos, &result);
		score(&clos, findings, &experiment.ours);
		vote(&clos, experiment.votes);
		hwcnt_findings_free(findings);
		probe_result_free(result);
	}
	printf("%s: found %zu of %zu, with %zu wrong of %zu findings that name %zu links\n", work,
	       ours->found, ours->faults, ours->wrong, ours->findings, ours->named_links);
	for (size_t i = 0; i < SHARES; i++)
		printf("  voting from %g%%: found %zu, with %zu wrong\n", 100 * vote_shares[i],
		       experiment.votes[i].found, experiment.votes[i].wrong);
	return experiment;
}

static double percent(size_t part, size_t whole)
{
	return 100.0 * (double)part / (double)whole;
}

static void measure_accuracy(void)
{
	const struct experiment all[] = {
		run("sound fabrics", SOUND_FABRICS, 0, 0, 0),
		run("one to four links that lose 1% or more", TRIALS, 4, 0.01, 1),
		run("one link that loses 0.1%", TRIALS, 1, 0.001, 0.001),
	};

	timing_judge("warnings on sound fabrics", (double)all[0].ours.findings, 0);
	timing_judge("% missed, from 1%", 100 - percent(all[1].ours.found, all[1].ours.faults), 1);
	timing_judge("% wrong, from 1%", percent(all[1].ours.wrong, all[1].ours.findings), 1);
	timing_judge("% missed, at 0.1%", 100 - percent(all[2].ours.found, all[2].ours.faults), 5);
	for (size_t i = 0; i < SHARES; i++) {
		double missed = 0, wrong = 0;

		for (size_t j = 0; j < 3; j++) {
			missed += (double)all[j].votes[i].found - (double)all[j].ours.found;
			wrong += (double)all[j].ours.wrong - (double)all[j].votes[i].wrong;
		}
		timing_judge("links missed, less voting's", missed, -1);
		timing_judge("wrong findings, less voting's", wrong, -1);
	}
}

static double measure_size(uint32_t pods, bool is_judged)
{
	struct clos clos = { .pods = pods,
			     .leaves = 25,
			     .spines = 20,
			     .cores = 20,
			     .hosts = 20,
			     .answers = CLOS_INBOUND_ADDRESS,
			     .background = BACKGROUND };
	double start = timing_cpu_ns();
	struct hwcnt_findings *findings;
	struct probe_result *result;
	struct tally tally = {};
	struct rusage usage;

	add_faults(&clos, 4, 0.01, 1);
	findings = clos_probe(&clos, &result);
	getrusage(RUSAGE_SELF, &usage);
	score(&clos, findings, &tally);
	printf("%u hosts: found %zu of 4, with %zu wrong; a port sent up to %ju packets\n",
	       clos_host_count(&clos), tally.found, tally.wrong, (uintmax_t)clos.most_packets);
	if (result->coverage.has_router_count)
		printf("  %zu routers and %zu links were traced\n", result->coverage.routers,
		       result->coverage.links);
	if (is_judged) {
		timing_judge("seconds of planning and inference",
			     (timing_cpu_ns() - start - clos.simulation_ns) / 1e9, 10);
		timing_judge("MB", (double)usage.ru_maxrss / 1e3, 1000);
	}
	hwcnt_findings_free(findings);
	probe_result_free(result);
	return (double)clos.most_packets;
}

int main(void)
{
	double few = measure_size(2, false);

	timing_judge("a port's packets, over those among 1,000", measure_size(20, true) / few,
		     1.01);
	measure_accuracy();
	return timing_status();
}
