// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "loopback.h"

static int compare_number(const void *number, const void *qp)
{
	uint32_t a = *(const uint32_t *)number, b = ((const struct followed_qp *)qp)->listed.number;

	return (a > b) - (a < b);
}

/* Whether it and a QP of the port name each other. */
static bool has_partner(const struct listed_qp *listed, const struct followed_qp *qps, size_t count)
{
	const struct followed_qp *other =
		bsearch(&listed->remote, qps, count, sizeof(*qps), compare_number);

	if (!other)
		return false;
	/* A QP that has gone may have the number too. */
	while (other > qps && other[-1].listed.number == listed->remote)
		other--;
	for (; other < qps + count && other->listed.number == listed->remote; other++)
		if (other->listed.remote == listed->number && !other->has_been_seen)
			return true;
	return false;
}

static bool is_candidate(const struct followed_qp *qp)
{
	return qp->account && qp_has_worked(qp) && !qp->has_been_seen &&
	       qp->missing < PASSES_OF_A_GONE_QP;
}

/* The port, the streams and the PSNs are read at different times, and may differ by chance. */
void loopback_find(struct followed_qp *qps, const struct psn_steps *steps, size_t count,
		   const struct wire *wire, const struct accounts *accounts)
{
	bool is_first = accounts->pass == 1;
	bool port_has_more = !counts_know(&accounts->growth, DEFINITION_tx_packets) ||
			     accounts->growth.values[DEFINITION_tx_packets] > wire_sent(wire);
	bool datagrams_loop_back = is_first && port_has_more;

	for (size_t i = 0; i < count; i++) {
		struct followed_qp *qp = &qps[i];
		const struct listed_qp *listed = &qp->listed;

		if (!is_candidate(qp))
			qp->loops_back = false;
		else if (qp->moves_unseen > 1)
			qp->loops_back = true;
		else if (listed->type == QP_UD)
			qp->loops_back |= qp->moves_unseen && port_has_more;
		else if (listed->remote == listed->number)
			qp->loops_back |=
				steps[i].sent.packets && steps[i].received.packets && port_has_more;
		else if (is_first || qp->moves_unseen || port_has_more)
			qp->loops_back |= has_partner(listed, qps, count);
		if (listed->type == QP_UD && is_candidate(qp))
			datagrams_loop_back |=
				qp->loops_back ||
				(port_has_more && (steps[i].starts_sending || qp->missing));
	}
	/* A datagram moves no PSN of the QP that receives it. */
	FOR_EACH(qp, qps, count)
		qp->may_loop_back = qp->loops_back || (datagrams_loop_back && is_candidate(qp) &&
						       qp->listed.type == QP_UD);
}
