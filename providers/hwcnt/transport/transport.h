/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How the provider reaches a firmware: through the driver, or inside this process. */
#ifndef HWCNT_TRANSPORT_H
#define HWCNT_TRANSPORT_H

#include <hwcnt/cmd.h>

#include "objects.h"

/* A transport's own state for one context. */
struct hwcnt_session;

/*
 * Calls return 0 or a positive errno, which is EIO once the device is gone. An object arrives
 * filled in with what the caller asked for. Creating it sets its handle and what was granted.
 */
struct hwcnt_transport {
	int (*open)(struct ibv_context *context, struct hwcnt_session **session);
	/* Destroys all that the session still holds. */
	void (*close)(struct hwcnt_session *session);

	/* The reply replaces at least @reply_length descriptors. @qp may be NULL. */
	int (*execute)(struct hwcnt_session *session, struct hwcnt_desc *chain, size_t length,
		       size_t reply_length, struct hwcnt_qp *qp);
	/* Optional. Without it, the port has one GID. */
	int (*query_gid_slots)(struct hwcnt_session *session, int *slots);
	int (*map_arena)(struct hwcnt_session *session, u32 number, void **arena);
	/* Optional. */
	void (*unmap_arena)(void *arena);
	/* Optional. Precedes the first read of a set after a flow starts to feed it. */
	int (*start_traffic)(struct hwcnt_session *session);
	/*
	 * Optional. The program has posted buffers, or @is_idle: it has polled for frames in vain.
	 */
	void (*want_frames)(struct hwcnt_session *session, bool is_idle);

	int (*map_ring)(struct hwcnt_session *session, struct hwcnt_qp *qp,
			struct hwcnt_ring **ring);
	/* Optional. */
	void (*unmap_ring)(struct hwcnt_qp *qp);
	/* As HWCNT_METHOD_CMDQ_SEND. */
	int (*send)(struct hwcnt_session *session, struct hwcnt_qp *qp,
		    const struct hwcnt_send_piece *pieces, u32 count,
		    struct hwcnt_send_reply *reply);
	int (*arm_cq)(struct hwcnt_session *session, struct hwcnt_cq *cq, bool solicited_only);

	int (*alloc_pd)(struct hwcnt_session *session, struct hwcnt_pd *pd);
	int (*dealloc_pd)(struct hwcnt_session *session, struct hwcnt_pd *pd);
	int (*create_cq)(struct hwcnt_session *session, struct hwcnt_cq *cq);
	int (*destroy_cq)(struct hwcnt_session *session, struct hwcnt_cq *cq);
	int (*create_qp)(struct hwcnt_session *session, struct hwcnt_qp *qp);
	/* @mask has no bits but IBV_QP_STATE and IBV_QP_PORT, and the port is HWCNT_PORT. */
	int (*modify_qp)(struct hwcnt_session *session, struct hwcnt_qp *qp,
			 enum ibv_qp_state state, int mask);
	int (*query_qp)(struct hwcnt_session *session, struct hwcnt_qp *qp,
			enum ibv_qp_state *state);
	int (*destroy_qp)(struct hwcnt_session *session, struct hwcnt_qp *qp);

	/*
	 * Only a transport with RC, UC and UD has these. Its create_qp gives such a QP its ops, and
	 * its modify_qp and query_qp are for raw packet QPs alone.
	 */
	int (*check_address)(const struct ibv_ah_attr *attr);
	/* @cq was found empty, or is NULL for a completion counter. True if there may be news. */
	bool (*make_progress)(struct hwcnt_cq *cq);
	/* Before an SRQ is freed. Takes back its events, or waits until they are acknowledged. */
	void (*settle_srq)(struct hwcnt_session *session, struct hwcnt_srq *srq);
};

extern const struct hwcnt_transport hwcnt_ioctl_transport;

/*
 * Returns the process's one embedded device, with a reference for ibv_free_device_list() to drop,
 * or NULL with errno set. @library is the dlopen() handle of the libibverbs that will list it. Only
 * the preload library of the same release may call this, and it gives the device its names.
 */
struct ibv_device *hwcntdv_get_embedded_device(const struct hwcnt_transport *transport,
					       void *library);
/*
 * For the same caller, in a forked child. Frees the locks of each object that is not NULL, which
 * threads of the parent may have held. False if one was held, so that its object may be half
 * changed.
 */
bool hwcntdv_reclaim_locks(struct ibv_context *context, struct hwcnt_cq *cq, struct hwcnt_qp *qp);

#endif
