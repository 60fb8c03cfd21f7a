/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Counts the verbs calls of any provider, by replacing the pointers through which libibverbs calls
 * it. Each hook passes its arguments and its result on unchanged.
 *
 * A process may have two copies of this code, in libhwcntdv and in the preload library. The hooks
 * of the later one then call those of the earlier.
 */
#ifndef HWCNT_CALLS_CALLS_H
#define HWCNT_CALLS_CALLS_H

#include "abi/table.h"
#include "map.h"
#include "queue.h"
#include "records/clock.h"

struct tracked_context;
struct tracked_qp;
struct tracked_cq;

/* Gives out the records. Unless noted, each call is made under tracking_lock(). */
struct recorder {
	/* With a clock, receives are also followed in SRQs, and the waits for completions. */
	enum record_clock clock;
	/*
	 * Zeroed, or NULL. After a fork, @qp->record is the parent's, which the child must leave.
	 */
	struct qp_record *(*open_qp)(struct tracked_qp *qp);
	void (*close_qp)(struct tracked_qp *qp);
	/* Only with a clock. */
	struct cq_record *(*open_cq)(struct tracked_cq *cq);
	void (*close_cq)(struct tracked_cq *cq);
	/* Or NULL. For an error that may be the whole device's. Not under tracking_lock(). */
	void (*check_device)(const struct tracked_context *context);
	/* Whether a forked child needs records of its own. */
	bool is_shared;
	/* Adds the recorder's own hooks. @context->extension has so many zeroed bytes for it. */
	void (*extend_context)(struct tracked_context *context);
	size_t extension_size;
};

struct tracked_context {
	struct ibv_context *ibv;
	const struct recorder *recorder;
	struct abi_table table;
	struct abi_ops real; /* as they were before the hooks */
	bool has_extended_qps;
	bool has_extended_cqs;
	void *extension;
	struct tracked_qp *qps;
	struct tracked_cq *cqs;
	struct tracked_srq *srqs;
};

struct tracked_cq {
	/* Held during the provider's poll too, so that completions are counted in their order. */
	alignas(CACHE_LINE) struct lock lock;
	unsigned int generation;
	enum record_clock clock;
	int (*poll)(struct ibv_cq *cq, int entries, struct ibv_wc *wc);
	struct cq_record *record;
	uint32_t record_index; /* the recorder's */
	uint64_t number; /* tells it from all others, in the keys of its QPs */
	struct tracked_qp *last_qp; /* of the last completion */
	bool is_failing; /* the latest poll returned an error */
	bool is_in_session; /* between ibv_start_poll() and ibv_end_poll() */

	/* Of an extended CQ, and otherwise NULL. */
	int (*start_poll)(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr);
	int (*next_poll)(struct ibv_cq_ex *cq);
	void (*end_poll)(struct ibv_cq_ex *cq);

	struct ibv_cq *ibv; /* NULL if it was destroyed before its QPs */
	struct tracked_context *context;
	uint32_t gaps; /* enum qp_gap, for each of its QPs */
	unsigned int qps;
	struct tracked_cq *prev, *next;
	struct cq_record private_record; /* if the recorder has none for it */
};

struct tracked_srq {
	alignas(CACHE_LINE) _Atomic int64_t receives; /* that are posted */
	struct ibv_srq *ibv; /* NULL if it was destroyed before its QPs */
	uint32_t gaps; /* enum qp_gap, for each of its QPs */
	unsigned int qps;
	struct tracked_srq *prev, *next;
};

enum signalling {
	SIGNALS_BY_FLAG,
	SIGNALS_ALL,
	SIGNALS_UNKNOWN, /* until a completion shows it */
};

/* The calls of struct ibv_qp_ex, in its order. Not every release of rdma-core has the last two. */
struct wr_calls {
	void (*compare_swap)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address,
			     uint64_t compare, uint64_t swap);
	void (*fetch_add)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, uint64_t add);
	void (*bind_mw)(struct ibv_qp_ex *qp, struct ibv_mw *mw, uint32_t rkey,
			const struct ibv_mw_bind_info *info);
	void (*local_invalidate)(struct ibv_qp_ex *qp, uint32_t rkey);
	void (*read)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address);
	void (*write)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address);
	void (*write_immediate)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, __be32 data);
	void (*send)(struct ibv_qp_ex *qp);
	void (*send_immediate)(struct ibv_qp_ex *qp, __be32 data);
	void (*send_invalidate)(struct ibv_qp_ex *qp, uint32_t rkey);
	void (*send_tso)(struct ibv_qp_ex *qp, void *header, uint16_t size, uint16_t mss);
	void *unused_set_addresses[2];
	void (*set_inline)(struct ibv_qp_ex *qp, void *data, size_t length);
	void (*set_inline_list)(struct ibv_qp_ex *qp, size_t count,
				const struct ibv_data_buf *list);
	void (*set_sge)(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t address, uint32_t length);
	void (*set_sge_list)(struct ibv_qp_ex *qp, size_t count, const struct ibv_sge *list);
	void (*start)(struct ibv_qp_ex *qp);
	int (*complete)(struct ibv_qp_ex *qp);
	void (*abort)(struct ibv_qp_ex *qp);
	void (*atomic_write)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address,
			     const void *data);
	void (*flush)(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t address, size_t length,
		      uint8_t type, uint8_t level);
};

struct tracked_qp {
	unsigned int generation;
	enum record_clock clock;
	_Atomic enum signalling signalling;
	uint32_t number;
	uint32_t max_sge;
	enum ibv_qp_type type;
	struct qp_record *record;
	struct tracked_context *context;
	struct tracked_cq *send_cq; /* NULL if it has no such queue */
	struct tracked_cq *receive_cq;
	struct tracked_srq *srq; /* only with a clock */
	bool has_srq;
	bool has_cancellable_posts;

	struct queue send;
	struct queue receive;

	/* Under the lock for posting. */
	struct request *building; /* the request that ibv_wr_set_sge() and the like are for */
	uint64_t batch_time;
	bool has_lost_request; /* of this batch */
	void *known_wr_complete; /* as ibv_wr_start() last found it: ours, or a later hook */

	struct wr_calls wr; /* of an extended QP, and otherwise NULL */
	struct ibv_qp *ibv;
	/* The recorder's. */
	uint32_t record_index;
	uint64_t created;

	bool has_record; /* false in a forked child for which the recorder had none */
	struct tracked_qp *prev, *next;
};

/* Comes before all else, and may be called again. */
void prepare_tracking(void);

/* Covers the making and the ending of all that is tracked. It is held across a fork. */
void tracking_lock(void);
void tracking_unlock(void);

/*
 * Hooks @ibv, unless that has been done. Fails with EPROTONOSUPPORT if the layout of its libibverbs
 * is unknown. Every context of one copy of this code has the same @recorder.
 */
int track_context(struct ibv_context *ibv, const struct recorder *recorder,
		  struct tracked_context **context);

/*
 * Counts @ibv from now on, unless that is done already. @created is what it was created with, or
 * NULL to ask the provider. Returns 0 or an errno.
 */
int track_qp(struct tracked_context *context, struct ibv_qp *ibv,
	     const struct ibv_qp_init_attr *created, struct tracked_qp **qp);
/*
 * Ends the QP's record and gives it a new one. It must be in INIT, so that nothing completes.
 * Returns false, and keeps the record, if the recorder has no other.
 */
bool replace_record(struct tracked_qp *qp);
/* What would keep the completions of @ibv from being counted, as enum qp_gap. */
uint32_t find_gaps(const struct tracked_context *context, struct ibv_qp *ibv);
/* Marks every QP that uses @ibv, now or later. */
void mark_cq_gap(struct tracked_context *context, struct ibv_cq *ibv, enum qp_gap gap);
void mark_srq_gap(struct tracked_context *context, struct ibv_srq *ibv, enum qp_gap gap);

/* Rises in the child of a fork. */
extern unsigned int tracking_generation __attribute__((visibility("hidden")));

/* Makes an object that a forked child has inherited its own. */
void adopt_qp(struct tracked_qp *qp);
void adopt_cq(struct tracked_cq *cq);

static inline bool is_inherited(const unsigned int *generation)
{
	return __atomic_load_n(generation, __ATOMIC_ACQUIRE) != tracking_generation;
}

/* Each returns NULL for an object that is not tracked. */

static inline struct tracked_context *find_context(const struct ibv_context *ibv)
{
	return map_find(key_of(ibv));
}

static inline struct tracked_qp *find_qp(const struct ibv_qp *ibv)
{
	struct tracked_qp *qp = map_find(key_of(ibv));

	if (qp && is_inherited(&qp->generation))
		adopt_qp(qp);
	return qp;
}

static inline struct tracked_cq *find_cq(const struct ibv_cq *ibv)
{
	struct tracked_cq *cq = map_find(key_of(ibv));

	if (cq && is_inherited(&cq->generation))
		adopt_cq(cq);
	return cq;
}

static inline void mark_gap(struct qp_record *record, enum qp_gap gap)
{
	__atomic_fetch_or(&record->gaps, gap, __ATOMIC_RELAXED);
}

#endif
