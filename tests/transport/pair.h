/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Two QPs of one device, each in a context of its own. After every test, their regions and the
 * guard bytes round them must be as they were, but for the changes that the test has declared.
 */
#ifndef PAIR_H
#define PAIR_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <infiniband/verbs.h>

/* For what should happen at once. Long, because an emulated machine can stall. */
#define DEADLINE_MS 10000

#define MTU 1024
#define REGION_SIZE (32 * MTU)
#define GUARD_SIZE 4096
#define GRH_SIZE 40
#define QKEY 0x11223344
#define MAX_PIECES 4
#define INLINE_SIZE 64
#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define ALL_ACCESS (IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS)

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

/* clang-format off */
#define ON(type, test) { #test "/" #type, test, set_up, tear_down, (void *)IBV_QPT_##type }
/* clang-format on */
#define ON_CONNECTED(test) ON(RC, test), ON(UC, test)
#define ON_ALL(test) ON_CONNECTED(test), ON(UD, test)

/* A test may change these before it opens the pair. */
extern struct settings {
	enum ibv_qp_type type;
	int gid_index;
	uint32_t depth;
	uint32_t inline_size;
	int receive_cq_size;
	uint32_t psn;
	int qp_access;
	uint8_t timeout;
	uint8_t retries;
	uint8_t rnr_retries;
	uint8_t reads;
	bool signals_all;
	bool has_srq; /* the responder */
	uint64_t send_ops; /* other than 0, they ask for extended QPs and CQs */
} settings;

struct end {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *send_cq;
	struct ibv_cq *receive_cq;
	struct ibv_srq *srq;
	struct ibv_qp *qp;
	struct ibv_qp_cap cap;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
	uint8_t *memory; /* of the region */
	uint8_t *expected;
	/* The teardown destroys these too. */
	struct ibv_pd *other_pd;
	struct ibv_mr *other_mr;
};

extern struct end requester, responder;
extern const char *device_name;

/* pair.c */
int set_up(void **state);
int tear_down(void **state);
bool is_soft_roce(void);
/* Skips the test there. */
void soft_roce_departs(const char *how);

/* Leaves both QPs in RESET. */
void create_pair(void);
void connect_pair(void);
/* Both of those. */
void open_pair(void);
struct ibv_ah_attr port_address(void);
/* Fills in what the step to INIT, RTR or RTS requires, and returns the mask. */
int describe_step(const struct end *end, enum ibv_qp_state state, struct ibv_qp_attr *attr);
void take_step(struct end *end, enum ibv_qp_state state);
/* With no other attribute. */
int move_to(struct end *end, enum ibv_qp_state state);
struct ibv_qp_attr query(struct end *end);
void await_state(struct end *end, enum ibv_qp_state state);
/* Registers the end's memory again, as its other_mr. */
struct ibv_mr *register_again(struct end *end, struct ibv_pd *pd, int access);

void expect_copy(struct end *to, size_t to_offset, const struct end *from, size_t from_offset,
		 size_t length);
/* For bytes whose value the rules leave open. It takes them as they are now. */
void allow_change(struct end *end, size_t offset, size_t length);

/* work.c */

struct work {
	struct ibv_send_wr wr;
	struct ibv_sge pieces[MAX_PIECES];
};

struct ibv_sge piece_of(const struct end *end, size_t offset, uint32_t length);
/* A signalled request of the requester's, with an ID of its own. It lasts for some 100 more. */
struct work *make_work(enum ibv_wr_opcode opcode, size_t local, size_t remote, uint32_t length);
int try_post(struct work *work);
/* These return the request's ID. */
uint64_t post(struct work *work);
uint64_t post_pieces(struct end *end, struct ibv_sge *pieces, int count);
/* For a payload at @offset. A datagram's GRH goes before that. */
uint64_t post_receive(struct end *end, size_t offset, uint32_t length);

/* Call it in each round of a wait, with a @start_ms that was 0 at first. */
void keep_waiting(int64_t *start_ms);
struct ibv_wc expect_completion(struct ibv_cq *cq, uint64_t id, enum ibv_wc_status status);
struct ibv_wc expect_sent(uint64_t id);
/* Also declares that the payload has come from the requester's offset @from. */
struct ibv_wc expect_received(uint64_t id, size_t from, size_t to, uint32_t length);
void assert_empty(struct ibv_cq *cq);
/* Sends a message, and checks it at both ends. */
void exchange(size_t from, size_t to, uint32_t length);

bool is_readable(int fd, int timeout_ms);
struct ibv_async_event get_event(struct end *end, enum ibv_event_type type, const void *object);
/* The same, and acknowledges it. */
void expect_event(struct end *end, enum ibv_event_type type, const void *object);

int run_data_tests(void);
int run_datagram_tests(void);
int run_error_tests(void);
int run_event_tests(void);
int run_extended_tests(void);
int run_queue_tests(void);
int run_state_tests(void);

#endif
