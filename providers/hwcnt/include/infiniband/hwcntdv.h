/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What a hwcnt device offers beyond the standard verbs, and counters for any vendor's QPs and
 * ports.
 *
 * As in libibverbs, a call returns 0 or a positive errno, or else a pointer or NULL with errno
 * set. But for hwcntdv_create_counters() and the calls on its sets, each fails with EOPNOTSUPP on
 * another vendor's device, and with EIO once the device is gone. All are thread-safe.
 */
#ifndef HWCNTDV_H
#define HWCNTDV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <infiniband/verbs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether @device is a hwcnt device. Names can be changed, so never go by the name. */
bool hwcntdv_is_supported(struct ibv_device *device);

enum hwcntdv_caps {
	/* Rules can keep frames from the host. Not so under "hwcnt run --netdev". */
	HWCNTDV_CAP_DROP = 1 << 0,
	/* The device runs inside this process, under "hwcnt run". */
	HWCNTDV_CAP_EMBEDDED = 1 << 1,
	/* Congestion control can be queried, and modified. The embedded device has none. */
	HWCNTDV_CAP_CC_QUERY = 1 << 2,
	HWCNTDV_CAP_CC_MODIFY = 1 << 3,
};

struct hwcntdv_device_attr {
	uint64_t caps; /* enum hwcntdv_caps */

	/* For the whole device. Passing one fails with ENOSPC. */
	uint32_t max_rules;
	uint32_t max_masks; /* in one steering table; the same as max_rules */
	uint32_t max_counter_sets;

	/* For one counter set. */
	uint32_t max_indexes; /* a higher index is EINVAL */
	uint32_t max_points; /* one more is ENOSPC */

	/* For one rule. Passing one fails with EINVAL. */
	uint32_t max_specs; /* actions included */
	uint32_t flow_priorities;
	uint32_t rx_count_priorities;
	uint32_t tx_count_priorities;

	/*
	 * For each user without CAP_NET_RAW, over that user's contexts on this device. Every device
	 * has a quota of its own. Passing one fails with EDQUOT.
	 */
	uint32_t user_max_counter_sets;
	uint32_t user_max_bytes;

	/* A cached read is no older than this. */
	uint32_t cache_period_us;
};

/* @attr_size is sizeof(*attr); members that this library does not know read 0. */
int hwcntdv_query_device(struct ibv_context *context, struct hwcntdv_device_attr *attr,
			 size_t attr_size);

/* A flow spec for RoCE's base transport header. It may be OR-ed with IBV_FLOW_SPEC_INNER. */
#define HWCNTDV_FLOW_SPEC_ROCE 0x8000

enum hwcntdv_roce_version {
	HWCNTDV_ROCE_ANY,
	HWCNTDV_ROCE_V1,
	HWCNTDV_ROCE_V2,
};

/* In network byte order, as in every other spec. */
struct hwcntdv_flow_roce_filter {
	uint32_t dest_qp; /* below 2^24 */
	uint16_t pkey;
	uint8_t opcode;
	uint8_t ecn; /* 0 to 3; 3 is "congestion experienced" */
};

/* Accepted by ibv_create_flow() and hwcntdv_create_count_rule(). Empty, it matches all RoCE. */
struct hwcntdv_flow_spec_roce {
	uint32_t type;
	uint16_t size;
	uint16_t version; /* enum hwcntdv_roce_version */
	struct hwcntdv_flow_roce_filter val;
	struct hwcntdv_flow_roce_filter mask;
};

/*
 * Creates a rule that only counts. It needs no QP, never changes what happens to a frame, and no
 * other rule can hide a frame from it.
 *
 * @attr and its specs are as for ibv_create_flow(), with type IBV_FLOW_ATTR_NORMAL and no action
 * but COUNT. IBV_FLOW_ATTR_FLAGS_EGRESS selects sent frames. ibv_destroy_flow() destroys the rule.
 */
struct ibv_flow *hwcntdv_create_count_rule(struct ibv_context *context,
					   const struct ibv_flow_attr *attr);

struct hwcntdv_counters_read {
	struct ibv_counters *counters;
	uint64_t *values;
	uint32_t ncounters;
};

/* Beside those of ibv_read_counters(), which keeps the low bits. */
enum hwcntdv_read_flags {
	/*
	 * An exact read in which a frame is in all of the sets that count it, or in none.
	 * EOPNOTSUPP if the device cannot do that, which a read of no sets tells too. EINVAL with
	 * another flag, or for a set that a port counter feeds.
	 */
	HWCNTDV_READ_TOGETHER = 1 << 16,
};

/* For the sum of such a read's ncounters, and for the flows that feed it. Passing it is E2BIG. */
#define HWCNTDV_MAX_READ_TOGETHER 3000

/*
 * Does ibv_read_counters() for each of @reads, which must all belong to @context. An exact read
 * takes one system call for several thousand sets. Each set is consistent in itself.
 */
int hwcntdv_read_counters(struct ibv_context *context, const struct hwcntdv_counters_read *reads,
			  size_t nreads, uint32_t flags);

enum hwcntdv_counter_flags {
	/* Counts only while "rdma statistic set" has it on, or while it is attached. */
	HWCNTDV_COUNTER_OPTIONAL = 1 << 0,
};

/* The strings last as long as the process. */
struct hwcntdv_port_counter {
	const char *name;
	const char *unit;
	const char *description;
	uint64_t value; /* since the device was made */
	uint64_t flags; /* enum hwcntdv_counter_flags */
};

/* *@count is the room in @counters, which may be 0, and becomes the number that the port has. */
int hwcntdv_query_port_counters(struct ibv_context *context, uint8_t port,
				struct hwcntdv_port_counter *counters, size_t *count);

/*
 * From now on, adds what the port counter @name counts to @index of @counters, whatever flows feed
 * them. An unknown name is ENOENT. An optional counter needs CAP_NET_RAW. For a set of
 * hwcntdv_create_counters(), @name is one of the common names that "hwcnt explain" prints.
 */
int hwcntdv_attach_port_counter(struct ibv_counters *counters, uint8_t port, const char *name,
				uint32_t index);

/*
 * Creates a counter set on any vendor's context, for QP and port counters. ibv_read_counters()
 * reads it, and returns ENODATA, with the values, if one of them has missed something and is too
 * low. ibv_destroy_counters() destroys it. Fails with EPROTONOSUPPORT for an unknown libibverbs.
 */
struct ibv_counters *hwcntdv_create_counters(struct ibv_context *context);

/*
 * From now on, adds @name of @qp to @index of a set of hwcntdv_create_counters(). The names are
 * send_, write_, read_ and receive_ with "messages" or "bytes", atomic_messages, errors and
 * flushed. A request counts when its completion, or a later one, is polled.
 *
 * A QP's first counter must be attached before its first post. Fails with EOPNOTSUPP if the QP's
 * completions do not tell what @name needs.
 */
int hwcntdv_attach_qp_counter(struct ibv_counters *counters, struct ibv_qp *qp, const char *name,
			      uint32_t index);

/* DCQCN. "hwcnt cc params" lists the parameters. The strings last as long as the process. */
struct hwcntdv_cc_parameter {
	const char *name;
	const char *unit;
	const char *description;
	uint32_t minimum;
	uint32_t maximum;
	uint32_t default_value;
	uint32_t value;
};

/* *@count is the room in @parameters, which may be 0, and becomes the number that there are. */
int hwcntdv_query_cc(struct ibv_context *context, struct hwcntdv_cc_parameter *parameters,
		     size_t *count);

struct hwcntdv_cc_setting {
	const char *name;
	uint64_t value;
};

/*
 * Sets all or none, and needs CAP_NET_ADMIN. Fails with ENOENT for an unknown name and ERANGE for a
 * value out of range. Enabling fails with EBUSY while DCQCN is on for an upper or lower interface.
 */
int hwcntdv_modify_cc(struct ibv_context *context, const struct hwcntdv_cc_setting *settings,
		      size_t count);

enum hwcntdv_cc_syndrome {
	HWCNTDV_CC_UNPAIRED_MARK = 1
				   << 0, /* no CNP was sent, since the sender's QP was not known */
	HWCNTDV_CC_UNSENT_CNP = 1 << 1, /* the interface did not take a CNP */
	HWCNTDV_CC_TABLE_FULL = 1 << 2, /* a QP found no room beside those that are paced */
	HWCNTDV_CC_DELAY_BOUND = 1 << 3, /* a packet was let go early */
};

/* Since the last clear. */
struct hwcntdv_cc_stats {
	uint64_t syndrome; /* enum hwcntdv_cc_syndrome */
	uint64_t rp_cur_flows; /* QPs that are paced now */
	uint64_t sum_flows; /* times that a QP began to be paced */
	uint64_t rp_cnp_handled;
	uint64_t rp_cnp_ignored;
	uint64_t np_ecn_marked_roce_packets;
	uint64_t np_cnp_sent;
	uint64_t time_stamp; /* microseconds of CLOCK_MONOTONIC */
	uint64_t accumulators_period; /* microseconds */
};

enum hwcntdv_cc_stats_flags {
	/* Starts a new period in the same step. Needs CAP_NET_ADMIN, and lowers no port counter. */
	HWCNTDV_CC_STATS_CLEAR = 1 << 0,
};

/* @stats_size is sizeof(*stats). */
int hwcntdv_query_cc_stats(struct ibv_context *context, struct hwcntdv_cc_stats *stats,
			   size_t stats_size, uint32_t flags);

/* A QP of this host that is being paced. */
struct hwcntdv_cc_flow {
	union ibv_gid peer;
	uint32_t qp_num;
	uint32_t peer_qp_num;
	uint32_t rate_kbps;
	uint32_t alpha; /* in 1/1024 */
};

/* *@count is the room in @flows, which may be 0, and becomes the number that there are. */
int hwcntdv_query_cc_flows(struct ibv_context *context, struct hwcntdv_cc_flow *flows,
			   size_t *count);

#ifdef __cplusplus
}
#endif

#endif
