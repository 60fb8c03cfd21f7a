/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The memory that all processes of one "hwcnt run" share. Any of them can write all of it, so an
 * index or a length that is read from it is checked first.
 */
#ifndef HWCNT_RUN_H
#define HWCNT_RUN_H

#include <pthread.h>
#include <sys/types.h>
#include <sys/uio.h>

#include <hwcnt/barrier.h>
#include <hwcnt/counters.h>

#include "hwcnt_roce.h"
#include "hwcnt_run_counters.h"
#include "hwcnt_run_firmware.h"
#include "hwcnt_run_faults.h"
#include "hwcnt_run_file.h"
#include "util/nanoseconds.h"

/* Where its file is, as run_file_create() puts it. */
#define HWCNT_ENV_RUN "HWCNT_RUN_MEMORY"
/* A pcap file of Ethernet frames with times in nanoseconds, to which sent frames are appended. */
#define HWCNT_ENV_WRITE "HWCNT_RUN_WRITE"

#define RUN_SLOTS 1024
#define RUN_GIDS 32
#define RUN_CACHE_LINE 64
#define RUN_SECRET_SIZE 16

#define RUN_QP_NUMBERS (1u << 24)
/* The first that is given out, as on Soft-RoCE. */
#define RUN_FIRST_QP 17

/*
 * Of a process that has RC, UC or UD QPs. It holds an OFD lock on the byte with the slot's number.
 */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): writers keep to their own cache lines
struct run_slot {
	/* A bit for each slot whose process has sent this one frames, or has made room for it. */
	u64 pending[RUN_SLOTS / 64] __attribute__((aligned(RUN_CACHE_LINE)));
	u32 thread_state __attribute__((aligned(RUN_CACHE_LINE))); /* a futex */
	u32 generation; /* how many processes have had the slot */
	u64 held_until_ns; /* when the first frame that a fault holds there is due, or 0 */
	u64 late_until_ns; /* it let such frames go late, so their answers may take until then */

	/* The sums of all those processes. Only the present one writes them. */
	u64 transport_counters[RUN_COUNTERS] __attribute__((aligned(RUN_CACHE_LINE)));
	struct run_port_counts port_counts[RUN_WAYS];
	u64 copied_bytes; /* the tail of its ring of copies for the observers */
};

struct run_recording {
	pthread_mutex_t turn;
	u64 epoch_ns; /* the date at which CLOCK_MONOTONIC was 0, so that setting the date is
			 harmless */
	/* Where the latest record that was written in turn lies in the file. */
	off_t record_start;
	off_t record_end;
	bool is_turn_ignored;
	int error; /* for which the device has failed, or 0 */
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): writers keep to their own cache lines
struct run {
	u64 start_ns; /* of CLOCK_MONOTONIC */
	bool has_uplink; /* packets for other hosts go to the process that has QP 1 */
	u32 device_number, node_number; /* see run_get_names() */
	u8 mac[6];
	/* GID 0 is the link-local address of the MAC. The others are RoCE v2, with IPv4 first. */
	u32 gid_count;
	union hwcnt_address gids[RUN_GIDS];
	u32 slots_used; /* no slot from this one on was ever taken */
	u64 server_name; /* of its socket */
	u8 secret[RUN_SECRET_SIZE]; /* which shows the server that a request is from the run */
	u8 server_secret[RUN_SECRET_SIZE]; /* which shows that an answer is from the server */
	struct run_faults faults __attribute__((aligned(RUN_CACHE_LINE)));
	struct run_recording recording;

	u32 qps_numbered __attribute__((aligned(RUN_CACHE_LINE)));
	struct run_slot slots[RUN_SLOTS];

	u64 queue_counts[HWCNT_QUEUE_COUNTS]; /* of the raw packet QPs of all processes */
	struct run_congestion congestion __attribute__((aligned(RUN_CACHE_LINE)));
	struct run_observers observers __attribute__((aligned(RUN_CACHE_LINE)));
	/* The low bits of the position up to which each observer has read each slot's copies. */
	u32 observed_bytes[RUN_OBSERVERS][RUN_SLOTS];
};

/* presence.c. Each @file is of HWCNT_ENV_RUN. */

/* The run goes on while that open file description lasts. Returns 0 or an errno. */
int run_mark_presence(int file);
/* The same until this process, and each child that it forks, has ended or executed a program. */
void run_join(void);
bool run_is_deserted(int file, bool waits);

/* memory.c */

/* Makes this process the first of a run. Returns NULL with errno set if it cannot. */
struct run *run_create(void);
/* NULL if this process cannot reach the memory of a run. */
struct run *run_get(void);
/* The next in turn. After 16 million QPs, an earlier one may still have it. */
u32 run_next_qp_number(struct run *run);

/* addresses.c */

/* Gives the device an interface's addresses, or 127.0.0.1 for index 0. Returns 0 or an errno. */
int run_set_addresses(struct run *run, unsigned int interface, const u8 mac[6]);
/* Once the server runs, only it may call this. False if the table is full. */
bool run_add_gid(struct run *run, const union hwcnt_address *gid);
u32 run_count_gids(const struct run *run);
/* False for an index that has no GID. */
bool run_get_gid(const struct run *run, u32 index, union hwcnt_address *gid);
/* The highest index that has @address, which is of type RoCE v2 if any is. -1 if none has. */
int run_find_gid(const struct run *run, const union hwcnt_address *address);
bool run_address_is_ipv4(const union hwcnt_address *address);

/* The MAC of a device that has no interface. */
extern const u8 run_default_mac[6];
extern const u8 run_guid[8];

/* names.c */

#define RUN_DEVICE_STEM "hwcnt"
#define RUN_NODE_STEM "uverbs"

struct run_names {
	char device[sizeof(RUN_DEVICE_STEM "4294967295")];
	char node[sizeof(RUN_NODE_STEM "4294967295")]; /* in /dev/infiniband */
};

/* With no @run, both have the number 0. */
struct run_names run_get_names(const struct run *run);

/* faults.c. Times are of CLOCK_MONOTONIC. */

bool run_port_is_down(const struct run *run);
bool run_device_has_failed(const struct run *run);
/* How often the port has gone down so far. Faults that overlap count once. */
u32 run_count_link_downs(const struct run *run);
/* How often it has gone down or come up. */
u32 run_count_link_changes(const struct run *run);

u32 run_count_faults(const struct run *run);
/*
 * A fault of the whole port or device that has a rule is triggered by the first frame that matches.
 * Until then, its start is RUN_FAULT_FOREVER.
 */
u64 run_fault_start_ns(const struct run *run, const struct run_fault *fault);
bool run_fault_awaits_trigger(const struct run *run, const struct run_fault *fault, u64 now_ns);
void run_fault_trigger(struct run *run, struct run_fault *fault, u64 now_ns);
bool run_fault_lasts(const struct run *run, const struct run_fault *fault, u64 now_ns);
void run_fault_count_action(struct run_fault *fault);
/* The capture lacks a packet from now on, so the device fails in all processes. */
void run_fail_recording(struct run *run, int error);

/* It may start zeroed. */
struct run_fault_watch {
	u64 seen_ns;
	u32 triggers;
};

/* Sleeps until a fault may have started or ended since the last call returned. */
void run_await_fault_change(struct run *run, struct run_fault_watch *watch);

/* counters.c. None of these values ever falls. */

/*
 * The port's counters. Those of packets are of the RC, UC and UD QPs alone, since each process
 * hears the frames of a capture, a wire or an interface for itself. Those of queues include the raw
 * packet QPs of all processes. Which are HWCNT_COUNTER_INVALID never changes.
 */
void run_read_port_counters(const struct run *run, u64 values[HWCNT_COUNTERS]);
/*
 * Adds the RC, UC and UD QPs' share to what a process's own firmware has counted. If that
 * @hears_uplink, it has the packets of other machines already.
 */
void run_add_port_counters(const struct run *run, bool hears_uplink, u64 values[HWCNT_COUNTERS]);
u64 run_read_transport_counter(const struct run *run, enum run_counter counter);
u64 run_read_port_event(const struct run *run, enum run_port_event event);

/* activity.c */

/*
 * To wait until the port counts, a thread takes a ticket, looks at what interests it, and then
 * waits with the ticket. The port calls the third after it has counted.
 */
u32 run_expect_activity(struct run *run);
void run_await_activity(struct run *run, u32 ticket);
void run_announce_activity(struct run *run);
/*
 * Applies a FUTEX_OP_* and wakes all who wait, in one system call. A process that was stopped or
 * killed between two steps would leave them asleep, with a word that tells others they are awake.
 */
void run_change_and_wake(u32 *futex, int operation, u32 operand);

/* congestion.c */

void run_reset_cc(struct run *run);
/* Each is in its range, whatever the shared memory holds. */
void run_read_cc_parameters(const struct run *run, u32 parameters[HWCNT_CC_PARAMETER_COUNT]);
/* Runs one of the firmware's five commands for congestion control. Returns 0 or an errno. */
int run_execute_cc(struct run *run, u16 opcode, void *payload, size_t size);
/* False if the entry is free, or its process has ended. */
bool run_flow_is_owned(const struct run *run, u64 owner);

/* locks.c */

/* Whether a process holds the lock on a byte of the run's file, or that cannot be told. */
bool run_byte_is_locked(u32 byte);

/* recording.c */

void run_prepare_recording(struct run *run);
/* Opens the file of HWCNT_ENV_WRITE. Returns -1 with errno set if it cannot. */
int run_open_recording(void);
/*
 * Returns 0 or an errno. @run is NULL in a process that has lost its run. A frame that is saved
 * @twice has one time, since a copy that came later would look like a resend.
 */
int run_record(struct run *run, int fd, const struct iovec *frame, bool twice);
/* Removes the last record, if its writer died in the middle of it. */
void run_mend_recording(struct run *run);

/* thread.c */

u64 run_clock_ns(void);
/* Starts a detached thread that takes none of the program's signals. Returns 0 or an errno. */
int run_start_thread(void *(*function)(void *argument), void *argument);
/* Prints one line, since no verb can return more than an errno. */
void run_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
