/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * All that the provider knows of libibverbs' private interface, for which distributions ship no
 * header. What differs between releases is data, in layouts.c.
 */
#ifndef HWCNT_PRIVATE_ABI_H
#define HWCNT_PRIVATE_ABI_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include <infiniband/verbs.h>

#include "hwcnt_verbs_release.h"

/* The library reads past the public part of these objects, and must find zeros. */
#define ABI_CQ_SIZE 288
#define ABI_QP_SIZE 376
#define ABI_MR_SIZE 56

#define ABI_MATCH_DRIVER_ID 3

/* Which kernel devices a provider wants. A zeroed entry ends a table. */
struct abi_match {
	void *unused;
	uint64_t driver_id;
	uint16_t pci_ids[2];
	uint8_t kind;
};

struct abi_device;

struct abi_driver {
	const char *name;
	uint32_t oldest_kernel_abi;
	uint32_t newest_kernel_abi;
	const struct abi_match *matches;
	void *unused[2];
	/* Takes over @cmd_fd, and returns what abi_context_block() does. */
	void *(*open)(struct ibv_device *device, int cmd_fd, void *argument);
	void *unused_import;
	struct abi_device *(*alloc_device)(void *sysfs);
	void (*free_device)(struct abi_device *device);
};

struct abi_device {
	struct ibv_device ibv;
	const struct abi_driver *driver;
	atomic_int references;
	void *list_links[2];
	void *sysfs; /* without it, the library opens no file and passes a cmd_fd of -1 */
	uint64_t core_support;
};

_Static_assert(sizeof(struct abi_match) == 24, "libibverbs' match entry");
_Static_assert(sizeof(struct abi_driver) == 72, "libibverbs' device ops");
_Static_assert(sizeof(struct abi_device) == 712, "libibverbs' device");

#define ABI_MR_HAS_IOVA (1 << 0)
#define ABI_MR_HAS_ADDRESS (1 << 1)
#define ABI_MR_HAS_DMABUF (1 << 2)

/* The start of what ibv_reg_mr_ex() takes, which older headers lack. */
struct abi_mr_attr {
	size_t length;
	int access;
	uint64_t has;
	uint64_t iova;
	void *address;
};

/* Completion counters are public since rdma-core 65, and the build's headers may be older. */
struct abi_comp_cntr {
	struct ibv_context *context;
	uint32_t handle;
};

enum abi_cntr_type {
	ABI_CNTR_REQUESTS,
	ABI_CNTR_BYTES,
};

/* The numbers of the bits in a mask of operations. */
enum abi_cntr_op {
	ABI_CNTR_SEND,
	ABI_CNTR_RECV,
	ABI_CNTR_READ,
	ABI_CNTR_REMOTE_READ,
	ABI_CNTR_WRITE,
	ABI_CNTR_REMOTE_WRITE,
	ABI_CNTR_OPS
};

struct abi_cntr_caps {
	uint64_t max_value;
	uint32_t max_counters;
	uint32_t ops;
};

struct abi_cntr_init {
	uint32_t comp_mask;
	uint32_t type;
	uint32_t flags;
};

struct abi_cntr_attach {
	uint32_t comp_mask;
	uint32_t ops;
};

/* The verbs that the provider implements, or that are hooked. */
struct abi_ops {
	struct ibv_pd *(*alloc_parent_domain)(struct ibv_context *context,
					      struct ibv_parent_domain_init_attr *attr);
	struct ibv_pd *(*alloc_pd)(struct ibv_context *context);
	struct ibv_td *(*alloc_td)(struct ibv_context *context, struct ibv_td_init_attr *attr);
	int (*arm_cq)(struct ibv_cq *cq, int solicited_only);
	void (*async_event)(struct ibv_context *context, struct ibv_async_event *event);
	int (*attach_comp_cntr)(struct ibv_qp *qp, struct abi_comp_cntr *cntr,
				struct abi_cntr_attach *attr);
	int (*attach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
	int (*attach_point)(struct ibv_counters *counters, struct ibv_counter_attach_attr *attr,
			    struct ibv_flow *flow);
	void (*cq_event)(struct ibv_cq *cq);
	struct ibv_ah *(*create_ah)(struct ibv_pd *pd, struct ibv_ah_attr *attr);
	struct abi_comp_cntr *(*create_comp_cntr)(struct ibv_context *context,
						  struct abi_cntr_init *attr);
	struct ibv_counters *(*create_counters)(struct ibv_context *context,
						struct ibv_counters_init_attr *attr);
	struct ibv_cq *(*create_cq)(struct ibv_context *context, int cqe,
				    struct ibv_comp_channel *channel, int vector);
	struct ibv_cq_ex *(*create_cq_ex)(struct ibv_context *context,
					  struct ibv_cq_init_attr_ex *attr);
	struct ibv_flow *(*create_flow)(struct ibv_qp *qp, struct ibv_flow_attr *attr);
	struct ibv_qp *(*create_qp)(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
	struct ibv_qp *(*create_qp_ex)(struct ibv_context *context,
				       struct ibv_qp_init_attr_ex *attr);
	struct ibv_rwq_ind_table *(*create_rwq_ind_table)(struct ibv_context *context,
							  struct ibv_rwq_ind_table_init_attr *attr);
	struct ibv_srq *(*create_srq)(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
	struct ibv_wq *(*create_wq)(struct ibv_context *context, struct ibv_wq_init_attr *attr);
	int (*dealloc_pd)(struct ibv_pd *pd);
	int (*dealloc_td)(struct ibv_td *td);
	int (*dereg_mr)(struct ibv_mr *mr);
	int (*destroy_ah)(struct ibv_ah *ah);
	int (*destroy_comp_cntr)(struct abi_comp_cntr *cntr);
	int (*destroy_counters)(struct ibv_counters *counters);
	int (*destroy_cq)(struct ibv_cq *cq);
	int (*destroy_flow)(struct ibv_flow *flow);
	int (*destroy_qp)(struct ibv_qp *qp);
	int (*destroy_rwq_ind_table)(struct ibv_rwq_ind_table *table);
	int (*destroy_srq)(struct ibv_srq *srq);
	int (*destroy_wq)(struct ibv_wq *wq);
	int (*detach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
	void (*free_context)(struct ibv_context *context);
	int (*inc_comp_cntr)(struct abi_comp_cntr *cntr, uint64_t amount);
	int (*inc_err_comp_cntr)(struct abi_comp_cntr *cntr, uint64_t amount);
	int (*modify_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask);
	int (*modify_rate_limit)(struct ibv_qp *qp, struct ibv_qp_rate_limit_attr *attr);
	int (*modify_srq)(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask);
	int (*modify_wq)(struct ibv_wq *wq, struct ibv_wq_attr *attr);
	int (*poll_cq)(struct ibv_cq *cq, int entries, struct ibv_wc *wc);
	int (*post_recv)(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
	int (*post_send)(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
	int (*post_srq_recv)(struct ibv_srq *srq, struct ibv_recv_wr *wr,
			     struct ibv_recv_wr **bad_wr);
	int (*query_clock)(struct ibv_context *context, struct ibv_values_ex *values);
	int (*query_comp_cntr_caps)(struct ibv_context *context, struct abi_cntr_caps *caps,
				    size_t caps_size);
	int (*query_device)(struct ibv_context *context,
			    const struct ibv_query_device_ex_input *input,
			    struct ibv_device_attr_ex *attr, size_t attr_size);
	int (*query_port)(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr);
	int (*query_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
			struct ibv_qp_init_attr *init_attr);
	int (*query_srq)(struct ibv_srq *srq, struct ibv_srq_attr *attr);
	int (*read_comp_cntr)(struct abi_comp_cntr *cntr, uint64_t *value);
	int (*read_counters)(struct ibv_counters *counters, uint64_t *values, uint32_t nvalues,
			     uint32_t flags);
	int (*read_err_comp_cntr)(struct abi_comp_cntr *cntr, uint64_t *value);
	struct ibv_mr *(*reg_dmabuf_mr)(struct ibv_pd *pd, uint64_t offset, size_t length,
					uint64_t iova, int fd, int access);
	struct ibv_mr *(*reg_mr)(struct ibv_pd *pd, void *start, size_t length, uint64_t iova,
				 int access);
	struct ibv_mr *(*reg_mr_ex)(struct ibv_pd *pd, struct abi_mr_attr *attr);
	int (*rereg_mr)(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *start, size_t length,
			int access);
	int (*resize_cq)(struct ibv_cq *cq, int cqe);
	int (*set_comp_cntr)(struct abi_comp_cntr *cntr, uint64_t value);
	int (*set_err_comp_cntr)(struct abi_comp_cntr *cntr, uint64_t value);
};

/* No release has more slots in its table of verbs. */
#define ABI_MAX_SLOTS 128

struct abi_layout {
	struct hwcnt_verbs_release release;
	size_t context_offset; /* of the ibv_context, which ends the library's part of a context */
	unsigned int column; /* in the table of slots */
};

/* NULL if it is unknown. */
const struct abi_layout *abi_find_layout(struct hwcnt_verbs_release release);
#define ABI_NO_SLOT UINT8_MAX
/* Of the member at offset @op of struct abi_ops. ABI_NO_SLOT if the release lacks that verb. */
unsigned int abi_slot_of(const struct abi_layout *layout, size_t op);
/* Puts each of @ops in its slot of the library's table. */
void abi_arrange_ops(const struct abi_layout *layout, const struct abi_ops *ops,
		     void *slots[ABI_MAX_SLOTS]);

/* Makes ibv_qp_to_qp_ex() return @qp, which starts ABI_QP_SIZE bytes. */
void abi_mark_extended(struct ibv_qp_ex *qp);

/* A copy of libibverbs. A process may have several, of different releases. */
struct abi_library;

/* Comes before the calls below. Registers @driver with the process's libibverbs. */
void abi_register(const struct abi_driver *driver);
/*
 * Registers the driver with the copy that @handle of dlopen() names, which must stay loaded, unless
 * that has been done. Returns NULL if its layout is unknown, and says so the first time.
 */
const struct abi_library *abi_bind(void *handle);
/* The same for the copy whose code is at @address. */
const struct abi_library *abi_bind_caller(const void *address);
/* Whether @device is one of the registered driver's. */
bool abi_owns_device(const struct ibv_device *device);

/* Returns @size zeroed bytes that start with the ibv_context. Closes @cmd_fd if it fails. */
struct ibv_context *abi_context_alloc(const struct abi_library *library, struct ibv_device *device,
				      int cmd_fd, size_t size, uint32_t driver_id,
				      const struct abi_ops *ops);
void *abi_context_block(const struct abi_library *library, struct ibv_context *context);
/* Closes the context's files too. */
void abi_context_free(const struct abi_library *library, struct ibv_context *context);

#endif
