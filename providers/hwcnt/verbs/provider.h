/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the provider's files share. Each object starts with its public part. */
#ifndef HWCNT_PROVIDER_H
#define HWCNT_PROVIDER_H

#include <errno.h>
#include <pthread.h>
#include <sys/param.h>
#include <time.h>

#include <infiniband/hwcntdv.h>

#include "transport/buffers.h"
#include "transport/regions.h"
#include "transport/transport.h"
#include "util/nanoseconds.h"

#define HWCNT_MAX_SPECS 10
#define HWCNT_MAX_REGIONS (1 << 24)
#define HWCNT_MAX_REGION_SIZE (SIZE_MAX / 2)
#define HWCNT_MAX_SRQ 65536
#define HWCNT_MAX_COMP_CNTRS 65536
#define HWCNT_MAX_RATE_KBPS 1000000000

struct hwcnt_context {
	struct ibv_context ibv;
	const struct abi_library *library; /* the one that opened it */
	const struct hwcnt_transport *transport;
	struct hwcnt_session *session;
	struct hwcnt_cmd_caps caps; /* as they were when it was opened */
	struct hwcnt_regions regions;
	atomic_uint nsrqs;
	atomic_uint ntables;
	atomic_uint ncntrs;

	pthread_mutex_t lock; /* for the arenas, the sets' places, the flows' feeds, the SRQs */
	void **arenas; /* by number; NULL until needed */
	size_t narenas;
	struct hwcnt_srq *srqs;

	pthread_mutex_t rss_lock; /* for the RSS QPs' rings, and what the work queues hold */
	struct hwcnt_rss *rss_qps;

	pthread_mutex_t cntr_lock; /* for which QPs the completion counters are attached to */
};

struct hwcnt_counters {
	struct ibv_counters ibv;
	const struct hwcnt_fw_snapshot *_Atomic snapshot;
	atomic_bool starts_traffic; /* see the transport's start_traffic */
	atomic_bool has_port_points;
	u32 handle;
	atomic_uint references; /* its creator's, and one for each feed */
	struct hwcnt_snapshot_place place;
};

/* A flow counts into a set. */
struct hwcnt_feed {
	struct hwcnt_counters *set;
	struct hwcnt_feed *next;
};

struct hwcnt_flow {
	struct ibv_flow ibv;
	struct hwcnt_feed *feeds;
};

static inline struct hwcnt_context *to_context(struct ibv_context *context)
{
	return (struct hwcnt_context *)context;
}

static inline struct hwcnt_counters *to_set(struct ibv_counters *counters)
{
	return (struct hwcnt_counters *)counters;
}

/* For the verbs that return an object. */
static inline void *fail_with(int error)
{
	errno = error;
	return NULL;
}

/* A device that is gone took its objects with it, so destroying one of them has succeeded. */
static inline int destroy_result(int error)
{
	return error == EIO ? 0 : error;
}

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline bool has_rdma(const struct hwcnt_context *context)
{
	return context->transport->check_address;
}

/*
 * Libraries size one CQ for all the connections that they may ever have, so this is mlx5's limit.
 */
static inline int most_cqes(const struct hwcnt_context *context)
{
	return has_rdma(context) ? (1 << 22) - 1 : HWCNT_MAX_CQE;
}

static inline void lock_srq_of(struct hwcnt_qp *qp)
{
	if (qp->ibv.srq)
		pthread_mutex_lock(&to_srq(qp->ibv.srq)->lock);
}

static inline void unlock_srq_of(struct hwcnt_qp *qp)
{
	if (qp->ibv.srq)
		pthread_mutex_unlock(&to_srq(qp->ibv.srq)->lock);
}

/* context.c. The reply replaces the first @reply_size bytes of the payload. @qp may be NULL. */
int hwcnt_command(struct hwcnt_context *context, u16 opcode, void *payload, size_t size,
		  size_t reply_size, struct hwcnt_qp *qp);
/* With the context's lock held. */
int hwcnt_locate_snapshot(struct hwcnt_context *context, struct hwcnt_counters *set);

/* query.c */
int hwcnt_query_device(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
		       struct ibv_device_attr_ex *attr, size_t attr_size);
int hwcnt_query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr);
int hwcnt_query_clock(struct ibv_context *context, struct ibv_values_ex *values);

/* domain.c */
struct ibv_pd *hwcnt_alloc_pd(struct ibv_context *context);
struct ibv_pd *hwcnt_alloc_parent_domain(struct ibv_context *context,
					 struct ibv_parent_domain_init_attr *attr);
int hwcnt_dealloc_pd(struct ibv_pd *ibv);
struct ibv_td *hwcnt_alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr);
int hwcnt_dealloc_td(struct ibv_td *td);

/* memory.c */
struct ibv_mr *hwcnt_reg_mr(struct ibv_pd *pd, void *start, size_t length, uint64_t iova,
			    int access);
int hwcnt_rereg_mr(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *start, size_t length,
		   int access);
int hwcnt_dereg_mr(struct ibv_mr *mr);

/* cq.c and cq_ex.c */
struct ibv_cq *hwcnt_create_cq(struct ibv_context *context, int cqe,
			       struct ibv_comp_channel *channel, int vector);
struct ibv_cq_ex *hwcnt_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr);
int hwcnt_resize_cq(struct ibv_cq *ibv, int cqe);
int hwcnt_destroy_cq(struct ibv_cq *cq);
int hwcnt_arm_cq(struct ibv_cq *cq, int solicited_only);
int hwcnt_poll_cq(struct ibv_cq *cq, int entries, struct ibv_wc *wc);
/* Returns how many there were, or -EOVERFLOW once a CQ that has overrun is empty. */
int hwcnt_cq_take(struct hwcnt_cq *cq, struct hwcnt_completion *completions, int wanted);

/* ah.c */
struct ibv_ah *hwcnt_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int hwcnt_destroy_ah(struct ibv_ah *ah);

/* qp.c. Of QPs that have their CQs, which an RSS QP hides. */
struct ibv_qp *hwcnt_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
struct ibv_qp *hwcnt_create_plain_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr,
				     bool has_builder);
int hwcnt_destroy_qp(struct ibv_qp *ibv);

/* qp_kind.c. For any QP. */
struct ibv_qp *hwcnt_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr);
int hwcnt_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask);
int hwcnt_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		   struct ibv_qp_init_attr *init_attr);
int hwcnt_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int hwcnt_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
int hwcnt_destroy_any_qp(struct ibv_qp *qp);

/* raw_qp.c */
int hwcnt_create_raw_qp(struct hwcnt_qp *qp);
int hwcnt_query_raw_qp(struct hwcnt_qp *qp, struct ibv_qp_attr *attr);
int hwcnt_destroy_raw_qp(struct hwcnt_qp *qp);

/* qp_state.c. With the QP's lock held, once the transport has made the change. */
void hwcnt_enter_state(struct hwcnt_qp *qp, enum ibv_qp_state state);
/* A work request has failed. */
void hwcnt_fail_qp(struct hwcnt_qp *qp);
/* See struct hwcnt_cmd_report. */
void hwcnt_report(struct hwcnt_qp *qp, u32 completions, u32 notice);

/* srq.c */
struct ibv_srq *hwcnt_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init);
int hwcnt_modify_srq(struct ibv_srq *ibv, struct ibv_srq_attr *attr, int mask);
int hwcnt_query_srq(struct ibv_srq *ibv, struct ibv_srq_attr *attr);
int hwcnt_destroy_srq(struct ibv_srq *ibv);
int hwcnt_post_srq_recv(struct ibv_srq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
/* Once the QP has its ring. */
void hwcnt_join_srq(struct hwcnt_qp *qp);
/* Both with the SRQ's lock held. */
void hwcnt_leave_srq(struct hwcnt_qp *qp);
void hwcnt_offer_shared_buffers(struct hwcnt_qp *qp);

/* receive.c */
int hwcnt_create_ring(struct hwcnt_qp *qp);
/* @flags are of enum hwcnt_ring_flag. */
int hwcnt_create_ring_for(struct hwcnt_qp *qp, u64 frames, u32 cq_depth, u32 flags);
/* Steps past the next record, and gives @completion its length, tag and time. */
enum ibv_wc_status hwcnt_take_record(struct hwcnt_receive_queue *queue,
				     struct hwcnt_completion *completion, const u8 **frame);
/* With the regions' lock held. Sets the status and flags of @completion, which has the length. */
void hwcnt_fill_buffer(struct ibv_pd *pd, const struct hwcnt_buffer *buffer, const u8 *frame,
		       struct hwcnt_completion *completion);
int hwcnt_post_raw_recv(struct hwcnt_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
/* With the CQ's lock held. */
int hwcnt_take_receives(struct hwcnt_qp *qp, struct hwcnt_completion *completions, int wanted);
/* Likewise. If its receives have a completion counter, moves those that wait into the CQ. */
void hwcnt_complete_counted_receives(struct hwcnt_qp *qp);
bool hwcnt_has_frames(struct hwcnt_qp *qp);
bool hwcnt_awaits_frames(struct hwcnt_qp *qp);
/* With the CQ's and the QP's, after the firmware has stopped. */
void hwcnt_reset_receives(struct hwcnt_qp *qp);

/* send.c */
int hwcnt_post_raw_send(struct hwcnt_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int hwcnt_post_raw_whole(struct hwcnt_qp *qp, struct ibv_send_wr *wr);

/* send_ex.c. Gives a new QP the ibv_wr_*() calls, and a builder for its owner to free. */
int hwcnt_add_builder(struct hwcnt_qp *qp);
pthread_mutex_t *hwcnt_builder_lock(struct hwcnt_builder *builder);

/* rate_limit.c */
int hwcnt_modify_rate_limit(struct ibv_qp *qp, struct ibv_qp_rate_limit_attr *attr);
/* With the send queue's lock held. Waits until @wr is due, and returns how many of @count are. */
u32 hwcnt_pace(struct hwcnt_pacer *pacer, const struct ibv_send_wr *wr, u32 count);

/* checksum.c. Whatever a frame is too short or malformed to have is left as it is. */
void hwcnt_fill_checksums(u8 *frame, u32 length);
/* True only for TCP or UDP that has a checksum, and all of whose checksums are right. */
bool hwcnt_verify_checksums(const u8 *frame, u32 length);

/* multicast.c */
int hwcnt_attach_mcast(struct ibv_qp *ibv, const union ibv_gid *gid, uint16_t lid);
int hwcnt_detach_mcast(struct ibv_qp *ibv, const union ibv_gid *gid, uint16_t lid);

/* counters.c */
struct ibv_counters *hwcnt_create_counters(struct ibv_context *context,
					   struct ibv_counters_init_attr *attr);
int hwcnt_destroy_counters(struct ibv_counters *counters);
int hwcnt_attach_point(struct ibv_counters *counters, struct ibv_counter_attach_attr *attr,
		       struct ibv_flow *flow);
int hwcnt_add_feed(struct hwcnt_flow *flow, struct hwcnt_counters *set);
void hwcnt_remove_first_feed(struct hwcnt_flow *flow);

/* comp_cntr.c */
int hwcnt_attach_comp_cntr(struct ibv_qp *qp, struct abi_comp_cntr *abi,
			   struct abi_cntr_attach *attr);
struct abi_comp_cntr *hwcnt_create_comp_cntr(struct ibv_context *context,
					     struct abi_cntr_init *attr);
int hwcnt_destroy_comp_cntr(struct abi_comp_cntr *abi);
int hwcnt_inc_comp_cntr(struct abi_comp_cntr *abi, uint64_t amount);
int hwcnt_inc_err_comp_cntr(struct abi_comp_cntr *abi, uint64_t amount);
int hwcnt_query_comp_cntr_caps(struct ibv_context *context, struct abi_cntr_caps *caps,
			       size_t caps_size);
int hwcnt_read_comp_cntr(struct abi_comp_cntr *abi, uint64_t *value);
int hwcnt_read_err_comp_cntr(struct abi_comp_cntr *abi, uint64_t *value);
int hwcnt_set_comp_cntr(struct abi_comp_cntr *abi, uint64_t value);
int hwcnt_set_err_comp_cntr(struct abi_comp_cntr *abi, uint64_t value);
/* Once nothing more can complete on @qp. */
void hwcnt_detach_comp_cntrs(struct hwcnt_qp *qp);

/* read.c */
int hwcnt_read_counters(struct ibv_counters *counters, uint64_t *values, uint32_t nvalues,
			uint32_t flags);

/* flow.c */
struct ibv_flow *hwcnt_create_flow(struct ibv_qp *qp, struct ibv_flow_attr *attr);
int hwcnt_destroy_flow(struct ibv_flow *flow);

/* rule.c. @qp is NULL for a rule that only counts. */
int hwcnt_create_rule(struct hwcnt_context *context, const struct hwcnt_rule *rule,
		      struct hwcnt_qp *qp, u32 *handle);
int hwcnt_destroy_rule(struct hwcnt_context *context, u32 handle);

#endif
