// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "psns.h"

#define PSNS (1u << 24)
/* A QP is read after its port, and a read takes its PSNs before its data has come. */
#define LEAD (1u << 16)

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
		return (struct psn_step){ .obstacle = unbounded };
	/* The requester has gone back, to send again. */
	if (ahead > PSNS - LEAD && ahead > most + LEAD) {
		*furthest = last;
		return (struct psn_step){};
	}
	if (ahead > PSNS - LEAD || (uint64_t)ahead + PSNS <= most + LEAD)
		return (struct psn_step){ .obstacle = wrapped };
	/* A reset, a long read or a late look: in none of them is 0 a fair estimate. */
	if (ahead > most + LEAD)
		return (struct psn_step){ .obstacle = jumped };
	return (struct psn_step){ .packets = ahead };
}

struct psn_steps psns_advance(struct followed_qp *qp, const struct counts *growth)
{
	const struct listed_qp *listed = &qp->listed;
	bool starts_sending = qp->send_psn == NO_PSN && listed->state >= QP_RTS;

	if (qp->missing)
		return (struct psn_steps){};
	return (struct psn_steps){
		advance(&qp->send_psn, listed->state >= QP_RTS ? listed->send_psn : NO_PSN, growth),
		advance(&qp->receive_psn, listed->state >= QP_RTR ? listed->receive_psn : NO_PSN,
			growth),
		starts_sending,
	};
}

static definition_set claim(struct accounts *accounts, struct account *account,
			    enum definition_id definition, const struct psn_step *step,
			    bool are_live)
{
	if (step->obstacle)
		account_miss(accounts, account, definition, step->obstacle);
	else if (!are_live && accounts->growth.values[definition])
		account_miss(accounts, account, definition, dead);
	else
		account_claim(accounts, account, definition, step->packets, 1, true);
	return definition_bit(&definitions[definition]);
}

definition_set psns_claim(struct accounts *accounts, const struct followed_qp *qp,
			  const struct psn_steps *steps, bool are_live)
{
	definition_set spoken = 0;

	/* Where a PSN started is not known, so one reading tells nothing. */
	if (accounts->pass == 1 || qp->listed.type == QP_RAW_PACKET)
		return 0;
	if (qp->listed.send_psn != NO_PSN)
		spoken |=
			claim(accounts, qp->account, DEFINITION_tx_packets, &steps->sent, are_live);
	if (qp->listed.receive_psn != NO_PSN)
		spoken |= claim(accounts, qp->account, DEFINITION_rx_packets, &steps->received,
				are_live);
	return spoken;
}
