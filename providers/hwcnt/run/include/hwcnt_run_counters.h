/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the RC, UC and UD QPs of the embedded device count. The names are mlx5's. */
#ifndef HWCNT_RUN_COUNTERS_H
#define HWCNT_RUN_COUNTERS_H

#define RUN_TRANSPORT_COUNTERS(X)         \
	X(out_of_sequence)                \
	X(duplicate_request)              \
	X(out_of_buffer)                  \
	X(implied_nak_seq_err)            \
	X(local_ack_timeout_err)          \
	X(req_transport_retries_exceeded) \
	X(req_rnr_retries_exceeded)       \
	X(req_cqe_error)                  \
	X(req_cqe_flush_error)            \
	X(req_remote_access_errors)       \
	X(req_remote_invalid_request)     \
	X(resp_cqe_error)                 \
	X(resp_cqe_flush_error)           \
	X(resp_local_length_error)        \
	X(resp_remote_access_errors)

#define RUN_COUNTER_NUMBER(name) RUN_COUNTER_##name,
enum run_counter {
	RUN_TRANSPORT_COUNTERS(RUN_COUNTER_NUMBER) RUN_COUNTERS
};

#endif
