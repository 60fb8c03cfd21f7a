// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Stands in for the calls by which a vendor's library lets a program, or its GPU, use queues with
 * no verb. Their traffic cannot be counted, and must not seem to be 0.
 *
 * The vendors' headers are not installed everywhere, so the few facts that are needed stand here.
 */
#include <errno.h>

#include "calls/direct_objects.h"
#include "hwcnt_loader.h"
#include "preload.h"

/* The last argument of mlx5dv_create_qp(). */
struct mlx5_qp_options {
	uint64_t mask;
	uint32_t unused_flags;
	struct {
		uint32_t type;
		uint64_t key;
	} unused_dc;
	uint64_t operations;
};

#define MLX5_HAS_OPERATIONS (1 << 2)
#define MLX5_RAW_REQUESTS (1 << 3)

/* A firmware command starts with these, in 16 big-endian bits. */
#define DEVX_CREATE_QP 0x500
#define DEVX_CREATE_DCT 0x710

/* @created is what track_qp() takes. */
static void note_qp(struct ibv_qp *ibv, const struct ibv_qp_init_attr *created, bool is_direct)
{
	struct tracked_context *context = watch_context(ibv->context);
	struct tracked_qp *qp;
	int error = errno;

	if (context && !track_qp(context, ibv, created, &qp) && is_direct)
		mark_gap(qp->record, GAP_DIRECT_QUEUES);
	errno = error;
}

static void note_cq(struct ibv_cq *cq)
{
	struct tracked_context *context = watch_context(cq->context);
	int error = errno;

	if (context)
		mark_cq_gap(context, cq, GAP_DIRECT_QUEUES);
	errno = error;
}

static void note_srq(struct ibv_srq *srq)
{
	struct tracked_context *context = watch_context(srq->context);
	int error = errno;

	if (context)
		mark_srq_gap(context, srq, GAP_DIRECT_QUEUES);
	errno = error;
}

static void note_objects(const struct direct_objects *objects, uint64_t kinds)
{
	if (kinds & OBJECT_QP)
		note_qp(objects->qp, NULL, true);
	if (kinds & OBJECT_CQ)
		note_cq(objects->cq);
	if (kinds & OBJECT_SRQ)
		note_srq(objects->srq);
}

/* Such a QP is changed and destroyed with no verb too, so it can have no record. */
static void count_unseen_qp(struct ibv_context *context)
{
	struct process_record *process;
	int error = errno;

	watch_context(context);
	tracking_lock();
	process = get_process_record();
	if (process)
		process->devx_qps++;
	tracking_unlock();
	errno = error;
}

OPTIONAL_STAND_IN(int, mlx5dv_init_obj, "MLX5_1.2", struct direct_objects *objects, uint64_t kinds)
{
	int error = LOADER_OPTIONAL(mlx5dv_init_obj)(objects, kinds);

	if (!error)
		note_objects(objects, kinds);
	return error;
}

OPTIONAL_STAND_IN(struct ibv_qp *, mlx5dv_create_qp, "MLX5_1.3", struct ibv_context *context,
		  struct ibv_qp_init_attr_ex *attr, struct mlx5_qp_options *options)
{
	struct ibv_qp *qp = LOADER_OPTIONAL(mlx5dv_create_qp)(context, attr, options);
	struct ibv_qp_init_attr plain = {};
	bool takes_raw_requests;

	if (!qp)
		return NULL;
	plain.cap = attr->cap;
	plain.sq_sig_all = attr->sq_sig_all;
	takes_raw_requests = options && options->mask & MLX5_HAS_OPERATIONS &&
			     options->operations & MLX5_RAW_REQUESTS;
	note_qp(qp, &plain, takes_raw_requests);
	return qp;
}

OPTIONAL_STAND_IN(void *, mlx5dv_devx_obj_create, "MLX5_1.7", struct ibv_context *context,
		  const uint8_t *command, size_t size, void *response, size_t response_size)
{
	/* Read first, since the response may take the command's place. */
	unsigned int opcode = command && size >= 2 ? command[0] << 8 | command[1] : 0;
	void *object = LOADER_OPTIONAL(mlx5dv_devx_obj_create)(context, command, size, response,
							       response_size);

	if (object && (opcode == DEVX_CREATE_QP || opcode == DEVX_CREATE_DCT))
		count_unseen_qp(context);
	return object;
}

OPTIONAL_STAND_IN(int, mlx4dv_init_obj, "MLX4_1.0", struct direct_objects *objects, uint64_t kinds)
{
	int error = LOADER_OPTIONAL(mlx4dv_init_obj)(objects, kinds);

	if (!error)
		note_objects(objects, kinds);
	return error;
}

OPTIONAL_STAND_IN(int, manadv_init_obj, "MANA_1.0", struct direct_objects *objects, uint64_t kinds)
{
	int error = LOADER_OPTIONAL(manadv_init_obj)(objects, kinds);

	if (!error)
		note_objects(objects, kinds & (OBJECT_QP | OBJECT_CQ));
	return error;
}

OPTIONAL_STAND_IN(int, efadv_query_qp_wqs, "EFA_1.4", struct ibv_qp *qp, void *send_layout,
		  void *receive_layout, uint32_t size)
{
	int error = LOADER_OPTIONAL(efadv_query_qp_wqs)(qp, send_layout, receive_layout, size);

	if (!error)
		note_qp(qp, NULL, true);
	return error;
}

OPTIONAL_STAND_IN(int, efadv_query_cq, "EFA_1.4", struct ibv_cq *cq, void *layout, uint32_t size)
{
	int error = LOADER_OPTIONAL(efadv_query_cq)(cq, layout, size);

	if (!error)
		note_cq(cq);
	return error;
}

/*
 * Only the vendors' own builds have the last three, so their versions are not known. rocSHMEM and
 * the like take them with dlsym().
 */
OPTIONAL_STAND_IN(int, ionic_dv_get_qp, "HWCNT_BY_DLSYM", void *layout, struct ibv_qp *qp)
{
	int error = LOADER_OPTIONAL(ionic_dv_get_qp)(layout, qp);

	if (!error)
		note_qp(qp, NULL, true);
	return error;
}

OPTIONAL_STAND_IN(int, ionic_dv_get_cq, "HWCNT_BY_DLSYM", void *layout, struct ibv_cq *cq,
		  uint8_t engine)
{
	int error = LOADER_OPTIONAL(ionic_dv_get_cq)(layout, cq, engine);

	if (!error)
		note_cq(cq);
	return error;
}

OPTIONAL_STAND_IN(void *, bnxt_re_dv_create_qp, "HWCNT_BY_DLSYM", struct ibv_pd *pd, void *attr)
{
	void *qp = LOADER_OPTIONAL(bnxt_re_dv_create_qp)(pd, attr);

	if (qp)
		count_unseen_qp(pd->context);
	return qp;
}
