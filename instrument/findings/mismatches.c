// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Connections that could never work, though each ibv_modify_qp() succeeded. */
#include <infiniband/verbs.h>

#include "rules.h"

/* A record has only the latest attributes, and those of a QP with a gap may be set another way. */
static bool is_setup_known(const struct qp_record *record)
{
	return !record->last_reset && !(record->gaps & GAP_DIRECT_QUEUES) &&
	       !record->identity.is_iwarp;
}

static struct phrase compare_psns(const struct qp_identity *own, const struct qp_identity *far)
{
	if (own->sq_psn == far->rq_psn)
		return (struct phrase){ "" };
	return phrase_format("; its sq_psn is %u, but the other end's rq_psn is %u", own->sq_psn,
			     far->rq_psn);
}

struct phrase describe_mismatch(const struct evidence *evidence, const struct reported_qp *qp)
{
	const struct qp_record *own = &qp->record;
	const struct reported_qp *other = other_end(evidence, qp);
	const struct qp_identity *far;

	if (!other)
		other = find_addressee(evidence, qp,
				       own->first_error.request.posted ?: own->first_error.time);
	if (!other || !is_setup_known(own) || !is_setup_known(&other->record))
		return (struct phrase){ "" };
	far = &other->record.identity;
	if (!far->peer_qp)
		return phrase_format("; QP %u (%s, pid %u) was never moved to RTR", far->number,
				     other->command, other->pid);
	if (far->peer_qp != own->identity.number)
		return phrase_format("; QP %u (%s, pid %u) is connected to QP %u, not to this one",
				     far->number, other->command, other->pid, far->peer_qp);
	return compare_psns(&own->identity, far);
}

struct phrase describe_unready(const struct qp_record *record)
{
	if (!is_setup_known(record) ||
	    (record->state != IBV_QPS_INIT && record->state != IBV_QPS_RTR))
		return (struct phrase){ "" };
	return phrase_format(
		"; the program has moved the QP only as far as %s, and sending needs RTS",
		qp_state_name(record->state));
}
