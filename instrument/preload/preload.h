/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The preload library of "hwcnt stat --verbs". No function of it changes errno. */
#ifndef HWCNT_PRELOAD_PRELOAD_H
#define HWCNT_PRELOAD_PRELOAD_H

#include "calls/calls.h"

#define EXPORT __attribute__((visibility("default")))

/* The extension of each context. */
struct watched_context {
	struct abi_ops real; /* the counting hooks, or else the provider's own */
	uint32_t vendor_id;
	atomic_bool has_failed;
};

static inline struct watched_context *watched(const struct tracked_context *context)
{
	return context->extension;
}

/* recorder.c */

/* Fills in all of @recorder but its extension. Returns false outside "hwcnt stat --verbs". */
bool start_recorder(struct recorder *recorder);
/* Under tracking_lock(). NULL if the process can get none. */
struct process_record *get_process_record(void);

/* context.c. Hooks @ibv, unless that has been done. Returns NULL if it is not counted. */
struct tracked_context *watch_context(struct ibv_context *ibv);
/* The same for one that has just been opened. */
void watch_new_context(struct ibv_context *ibv);

/* creation.c */
struct ibv_qp *watch_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
struct ibv_qp *watch_create_qp_ex(struct ibv_context *ibv, struct ibv_qp_init_attr_ex *attr);
struct ibv_cq_ex *watch_create_cq_ex(struct ibv_context *ibv, struct ibv_cq_init_attr_ex *attr);

/* changes.c */
int watch_modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask);

/* attributes.c. Fills in the rest of @change, which has its error. */
void diagnose_change(const struct tracked_qp *qp, const struct ibv_qp_attr *attr, int mask,
		     struct failed_change *change);

/* registrations.c */
struct ibv_mr *watch_reg_mr(struct ibv_pd *pd, void *start, size_t length, uint64_t iova,
			    int access);
struct ibv_mr *watch_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				   int fd, int access);
struct ibv_mr *watch_reg_mr_ex(struct ibv_pd *pd, struct abi_mr_attr *attr);

/* gid.c. Returns false if the entry cannot be read. */
bool read_gid(const struct tracked_context *context, uint8_t port, int index, union ibv_gid *gid);

/* device.c */
/* Under tracking_lock(). Marks each QP of @context. */
void note_device_failure(const struct tracked_context *context, enum device_sign sign);
/* Does that if the device no longer answers. */
void check_device(const struct tracked_context *context);

/* events.c */
void watch_async_event(struct ibv_context *ibv, struct ibv_async_event *event);

#endif
