// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What ibv_modify_qp() tells of a QP: its state, its port and its peer. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "preload.h"

#define PSN_MASK 0xffffff

static void note_path(const struct tracked_context *context, struct qp_identity *identity,
		      const struct ibv_ah_attr *path)
{
	struct ibv_port_attr port = {};
	union ibv_gid gid;

	identity->peer_lid = path->dlid;
	if (path->dlid && !context->real.query_port(context->ibv, identity->port, &port))
		identity->lid = port.lid;
	if (!path->is_global)
		return;
	memcpy(identity->peer_address, &path->grh.dgid, sizeof(identity->peer_address));
	if (read_gid(context, identity->port, path->grh.sgid_index, &gid))
		memcpy(identity->address, &gid, sizeof(identity->address));
}

static void note_attributes(const struct tracked_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	struct qp_identity *identity = &qp->record->identity;

	identity->number = qp->number;
	if (mask & IBV_QP_PORT)
		identity->port = attr->port_num;
	if (mask & IBV_QP_AV)
		note_path(qp->context, identity, &attr->ah_attr);
	if (mask & IBV_QP_DEST_QPN)
		identity->peer_qp = attr->dest_qp_num;
	if (mask & IBV_QP_SQ_PSN)
		identity->sq_psn = attr->sq_psn & PSN_MASK;
	if (mask & IBV_QP_RQ_PSN)
		identity->rq_psn = attr->rq_psn & PSN_MASK;
	if (mask & IBV_QP_TIMEOUT)
		identity->timeout = attr->timeout;
	if (mask & IBV_QP_RETRY_CNT)
		identity->retry_count = attr->retry_cnt;
	if (mask & IBV_QP_RNR_RETRY)
		identity->rnr_retry_count = attr->rnr_retry;
}

/* @started is from before the call, since another thread may poll a flush during it. */
static void note_state(struct qp_record *record, enum ibv_qp_state state, uint64_t started)
{
	record->state = state;
	if (state == IBV_QPS_ERR && !record->stopped)
		record->stopped = started;
	if (state == IBV_QPS_RESET)
		record->last_reset = started;
}

/* Some providers return -1 and set errno, and some a negative errno. */
static int error_of(int result)
{
	if (result == -1 && errno)
		return errno;
	return abs(result);
}

static void note_failure(const struct tracked_qp *qp, const struct ibv_qp_attr *attr, int mask,
			 int error, uint64_t started)
{
	struct failed_change *kept = &qp->record->failed_change;
	struct failed_change change = { .time = started, .error = error };

	if (kept->error && !kept->has_recovered)
		return;
	diagnose_change(qp, attr, mask, &change);
	*kept = change;
}

static void note_success(const struct tracked_qp *qp, const struct ibv_qp_attr *attr, int mask,
			 uint64_t started)
{
	struct failed_change *failed = &qp->record->failed_change;

	note_attributes(qp, attr, mask);
	if (mask & IBV_QP_STATE)
		note_state(qp->record, attr->qp_state, started);
	if (failed->error && failed->to == qp->record->state)
		failed->has_recovered = true;
}

/*
 * A QP from a vendor's own call, such as efadv_create_qp_ex(), is first seen at a change. So is one
 * for which there was no record until now, and that may have been posted to.
 */
static struct tracked_qp *find_or_track(struct tracked_context *context, struct ibv_qp *ibv)
{
	struct tracked_qp *qp = find_qp(ibv);

	if (!qp && !track_qp(context, ibv, NULL, &qp) && ibv->state != IBV_QPS_RESET)
		mark_gap(qp->record, GAP_LATE_RECORD);
	return qp;
}

static bool is_other_peer(const struct qp_identity *identity, const struct ibv_qp_attr *attr,
			  int mask)
{
	const struct ibv_ah_attr *path = &attr->ah_attr;

	if (!identity->peer_qp || !(mask & IBV_QP_DEST_QPN) || !(mask & IBV_QP_AV))
		return false;
	return attr->dest_qp_num != identity->peer_qp || path->dlid != identity->peer_lid ||
	       (path->is_global &&
		memcmp(&path->grh.dgid, identity->peer_address, sizeof(path->grh.dgid)) != 0);
}

/* Whether the change connects a QP anew, as a pool of QPs does. */
static bool is_reuse(const struct tracked_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	const struct qp_record *record = qp->record;

	if (!qp->has_record || !record->last_reset || record->state != IBV_QPS_INIT ||
	    !(mask & IBV_QP_STATE) || attr->qp_state != IBV_QPS_RTR)
		return false;
	return record->stopped || is_other_peer(&record->identity, attr, mask);
}

/* Or the old connection's traffic, errors and disconnection would be taken for the new one's. */
static void end_connection(struct tracked_qp *qp)
{
	struct qp_record *record = qp->record;

	record->destroyed = record->last_reset;
	record->state = IBV_QPS_RESET;
	if (!replace_record(qp)) {
		record->destroyed = 0;
		mark_gap(record, GAP_LOST_REQUESTS);
	}
	record = qp->record;
	record->state = IBV_QPS_INIT;
	record->identity.peer_qp = 0;
	record->identity.peer_lid = 0;
	memset(record->identity.peer_address, 0, sizeof(record->identity.peer_address));
}

int watch_modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask)
{
	struct tracked_context *context = find_context(ibv->context);
	uint64_t started = read_ticks(context->recorder->clock);
	int saved = errno, error;
	struct tracked_qp *qp = find_or_track(context, ibv);

	if (qp && is_reuse(qp, attr, mask))
		end_connection(qp);
	errno = saved;
	error = watched(context)->real.modify_qp(ibv, attr, mask);
	if (error && error_of(error) == EIO)
		check_device(context);
	if (!qp)
		return error;

	saved = errno;
	if (error)
		note_failure(qp, attr, mask, error_of(error), started);
	else
		note_success(qp, attr, mask, started);
	errno = saved;
	return error;
}
