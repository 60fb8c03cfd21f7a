// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "psns.h"

#define PSNS (1u << 24)
/* A QP is read after its port, and a read takes its PSNs before its data has come. */
#define LEAD (1u << 16)
#define LARGEST_MTU_BITS (8 * 4096)
/* Counters are cached, so a rate over less than this may be far too high. */
#define SHORTEST_MS 100

static const char unbounded[] =
	"the port's packets are not known, so a PSN may have wrapped unseen";
static const char wrapped[] = "a PSN may have wrapped unseen; read more often";
static const char jumped[] = "a PSN has jumped further than the port has counted, as after a reset";
static const char dead[] = "the driver may never move the PSNs that it reports";

/* No PSN can have moved by more than all that the port has sent and received. */
static struct psn_step advance(uint32_t *furthest, uint32_t psn, const struct counts *growth)
{
	uint64_t most =
		growth->values[DEFINITION_tx_packets] + growth->values[DEFINITION_rx_packets];
	uint32_t ahead = (psn - *furthest) % PSNS, last = *furthest;

	*furthest = psn;
	if (last == NO_PSN || psn == NO_PSN)
		return (struct psn_step){};
	if (!counts_know(growth, DEFINITION_tx_packets) ||
	    !counts_know(growth, DEFINITION_rx_packets))
		return (struct psn_step){ .why_unknown = unbounded };
	/* The requester has gone back, to send again. */
	if (ahead > PSNS - LEAD && ahead > most + LEAD) {
		*furthest = last;
		return (struct psn_step){};
	}
	if (ahead > PSNS - LEAD || (uint64_t)ahead + PSNS <= most + LEAD)
		return (struct psn_step){ .why_unknown = wrapped };
	/* A reset, a long read or a late look: in none of them is 0 a fair estimate. */
	if (ahead > most + LEAD)
		return (struct psn_step){ .why_unknown = jumped };
	return (struct psn_step){ .packets = ahead };
}

static void add_step(struct followed_qp *qp, struct psn_step *sum, struct psn_step step)
{
	sum->packets += step.packets;
	sum->why_unknown = sum->why_unknown ?: step.why_unknown;
	qp->has_moved |= step.packets || step.why_unknown;
}

void psns_advance(struct followed_qp *qp, const struct counts *growth)
{
	const struct listed_qp *listed = &qp->listed;
	uint32_t send_psn = listed->state >= QP_RTS ? listed->send_psn : NO_PSN;
	uint32_t receive_psn = listed->state >= QP_RTR ? listed->receive_psn : NO_PSN;

	if (qp->missing)
		return;
	add_step(qp, &qp->sent, advance(&qp->send_psn, send_psn, growth));
	add_step(qp, &qp->received, advance(&qp->receive_psn, receive_psn, growth));
}

static definition_set claim(struct accounts *accounts, struct account *account,
			    enum definition_id definition, const struct psn_step *step,
			    bool are_live)
{
	definition_set counter = definition_bit(&definitions[definition]);

	if (step->why_unknown)
		account_miss(accounts, account, counter, step->why_unknown);
	else if (!are_live && accounts->growth.values[definition])
		account_miss(accounts, account, counter, dead);
	else
		account_estimate(accounts, account, definition, step->packets);
	return counter;
}

definition_set psns_claim(struct accounts *accounts, const struct followed_qp *qp, bool are_live)
{
	definition_set covered = 0;

	/* Where a PSN started is not known, so one reading tells nothing. */
	if (accounts->pass == 1)
		return 0;
	if (qp->listed.send_psn != NO_PSN)
		covered |= claim(accounts, qp->account, DEFINITION_tx_packets, &qp->sent, are_live);
	if (qp->listed.receive_psn != NO_PSN)
		covered |= claim(accounts, qp->account, DEFINITION_rx_packets, &qp->received,
				 are_live);
	return covered;
}

/* A port that is idle now may be full both ways a moment later. */
uint64_t psns_pace(struct psn_pace *pace, const struct accounts *accounts, uint64_t rate_bps,
		   uint64_t read_ns)
{
	const uint64_t *growth = accounts->growth.values;
	uint64_t packets = growth[DEFINITION_tx_packets] + growth[DEFINITION_rx_packets];
	uint64_t interval_ms = (read_ns - pace->read_ns) / 1000000;
	uint64_t rate = MAX(pace->peak_rate, 2 * rate_bps / LARGEST_MTU_BITS);

	if (accounts->pass > 1 && interval_ms >= SHORTEST_MS)
		rate = MAX(rate, packets * 1000 / interval_ms);
	*pace = (struct psn_pace){ read_ns, accounts->present ? rate : 0 };
	if (!pace->peak_rate)
		return 0;
	return MAX(PSNS / 2 * 1000ull / rate, SHORTEST_MS) * 1000000;
}
