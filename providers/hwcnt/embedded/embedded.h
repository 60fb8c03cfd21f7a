/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The embedded device: a firmware inside the program, and the source of its frames. */
#ifndef HWCNT_EMBEDDED_H
#define HWCNT_EMBEDDED_H

#include <dlfcn.h>
#include <pthread.h>
#include <sys/socket.h>

#include "hwcnt_fw_user.h"
#include "hwcnt_loader.h"
#include "hwcnt_own_file.h"
#include "hwcnt_run.h"
#include "transport/transport.h"

#define EMBEDDED_LANE 0
/* Where no interface sets one. */
#define EMBEDDED_MTU 9000

#define EXPORT __attribute__((visibility("default")))
/* The library's own function, in place of the one here. */
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

struct embedded_device;

/* Calls return 0 or a positive errno. */
struct source_ops {
	u32 caps; /* enum hwcnt_cap */
	bool applies_faults; /* to the frames that it transmits, which it then records too */
	/* Sets the device's source, or fails, says why and leaves nothing behind. */
	int (*open)(struct embedded_device *device);
	/* Optional. Under the source's lock, before a fork. */
	void (*prepare_fork)(struct embedded_device *device);
	/* Optional. In the child, whether or not it goes on with the device. */
	void (*part_from_parent)(struct embedded_device *device);
	/* In the child, which is to get the same frames and take none from its parent. */
	int (*resume_in_child)(struct embedded_device *device);

	/* Optional. Without these two, the link is embedded_query_identity()'s. */
	int (*query_link)(struct embedded_device *device, struct hwcnt_link *link);
	u32 (*mtu)(struct embedded_device *device);
	/* Optional. Counts what has arrived so far. */
	void (*catch_up)(struct embedded_device *device);
	/* Optional. The program has created a rule. */
	void (*note_rule)(struct embedded_device *device);
	/* Optional. A counter that is bound is about to be read. */
	int (*start)(struct embedded_device *device);
	/* Optional. The program is about to sleep until a completion. */
	int (*note_sleeper)(struct embedded_device *device);
	/* Optional. As the transport's. */
	void (*want_frames)(struct embedded_device *device, bool is_idle);

	/*
	 * Sends frames, sees that they are counted, and sets the msg_len of each that has left.
	 * Returns how many it took; the others may be offered again.
	 */
	u32 (*transmit)(struct embedded_device *device, struct mmsghdr *messages, u32 count);
	/* Optional. Adds an address to the interface's filter, or takes it out. */
	int (*filter)(struct embedded_device *device, const u8 *mac, bool adds);
};

/* The device's part in the run. */
struct sharing {
	struct run *run; /* NULL if the process has none */
	pthread_mutex_t lock;
	struct roce_observer *observer; /* from the first rule on */
	bool has_thread;
	atomic_bool has_rules;
	atomic_bool drops;
	atomic_bool has_port_points; /* or once had */

	/* Under the lane's lock. */
	u64 shared_counts[HWCNT_QUEUE_COUNTS]; /* how much of each is in the run's sum */
	atomic_bool is_unused_copy; /* a forked child's, whose QPs the program has not touched */
};

/*
 * Locks nest in this order: the RoCE port's, the source's, the sharing's, the device's, the
 * firmware's, the lane's.
 */
struct embedded_device {
	struct hwcnt_fw *fw;
	const struct source_ops *ops;
	pthread_mutex_t source_lock;
	void *source;
	struct sharing sharing;
	pthread_mutex_t lane;
	atomic_bool has_rings;
	atomic_bool has_stopped; /* it has sent the signal of HWCNT_ENV_STOP_AFTER_NS */
	struct own_file recording; /* of HWCNT_ENV_WRITE; without that, its number is -1 */
	_Atomic u64 raw_frames; /* that it has sent in a run with faults */
	u64 watched_since_ns;
	struct embedded_device *next;

	/* A forked child may never use its copy, so a failure is printed only once it does. */
	atomic_bool defers_failure_message;
	atomic_bool has_untold_failure;
	char failure[256];

	pthread_mutex_t lock; /* for all below, and for the sessions' objects */
	struct hwcnt_session *sessions;
	u32 link_changes; /* of which the sessions have been told */
	u32 pds;
	u32 cqs;
	u32 qps;
	atomic_bool gone;
};

struct event_file {
	struct own_file reader;
	struct own_file writer; /* of the same pipe. It can read too, and never blocks */
};

struct hwcnt_session {
	struct embedded_device *device;
	struct ibv_context *context;
	struct hwcnt_fw_context *fw;
	struct channel *channels;
	struct hwcnt_object *objects;
	bool is_inherited; /* so the events that the program acknowledges need not add up */
	struct event_file events; /* the context's async_fd */
	struct hwcnt_session *prev, *next;
};

/* session.c */
extern const struct hwcnt_transport embedded_transport;

/* process.c. The device that this process has started, which it does on the first call. */
int embedded_own_device(struct embedded_device **device);
/* NULL unless @context is of an embedded device. */
struct hwcnt_session *embedded_find_session(const struct ibv_context *context);

/* identity.c */
/* 0 if the device has the addresses of none. */
unsigned int embedded_interface(void);
/* A link that is always up, with that interface's MAC or else one of the device's own. */
int embedded_query_identity(struct hwcnt_link *link);

/* interpose.c */
bool embedded_is_ours(const struct ibv_device *device);

/* sharing.c */
/* The firmware's op. */
void embedded_add_port_counts(void *host, u64 values[HWCNT_COUNTERS]);
/* Runs a command, on the run's state if it is about that. */
int embedded_execute(struct embedded_device *device, const struct hwcnt_fw_caller *caller,
		     struct hwcnt_desc *chain, size_t length);
/* Takes the RoCE packets so far through the rules. */
void embedded_catch_up_with_run(struct embedded_device *device);
/* A context has been closed, with its rules. */
void embedded_forget_rules(struct embedded_device *device);
/* The program has used a raw packet QP. */
void embedded_note_queue_use(struct embedded_device *device);
/* The first two are under the sharing's lock. */
void embedded_prepare_sharing_fork(struct embedded_device *device);
void embedded_resume_sharing_in_parent(struct embedded_device *device);
int embedded_resume_sharing_in_child(struct embedded_device *device);

/* start.c */
int embedded_device_start(struct embedded_device **started);

/* device.c */
/* The device has failed for good. */
void embedded_device_lose(struct embedded_device *device, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void embedded_tell_failure(struct embedded_device *device);

/* A number that "hwcnt run" has put in the environment, or 0. */
u64 embedded_setting(const char *name);
/* These enclose a call of the firmware's packet path. */
void embedded_enter_lane(struct embedded_device *device);
void embedded_leave_lane(struct embedded_device *device);

/* Counts a frame on its way out, where no interface does. False if a rule drops it. */
bool embedded_count_sent(struct embedded_device *device, const struct iovec *bytes);
/* Counts and delivers a frame, unless it @waits for buffers and a QP lacks one. */
bool embedded_receive(struct embedded_device *device, const struct hwcnt_frame *frame, bool waits);

/* The events of one CQ. */
struct cq_events {
	struct hwcnt_session *session;
	struct ibv_cq *cq;
	struct hwcnt_fw_cq fw;
	/* Those that were posted. */
	atomic_uint completions;
	atomic_uint overruns;
};

/* events.c */
int embedded_open_events(struct event_file *file);
bool embedded_post_async(struct hwcnt_session *session, enum ibv_event_type type, void *object);
/* Returns true if it has posted a completion event. */
bool embedded_post_cq_event(struct cq_events *events, enum hwcnt_cq_event kind);
/* Takes back the events that have not been read, and waits until the others are acknowledged. */
void embedded_settle(struct cq_events *events);
/* The same for a QP or an SRQ. Returns how many of its @raised events the program has read. */
u32 embedded_withdraw_async(struct hwcnt_session *session, const void *object, u32 raised);
struct ibv_comp_channel *embedded_create_channel(struct hwcnt_session *session);
int embedded_destroy_channel(struct hwcnt_session *session, struct ibv_comp_channel *ibv);
/* In a forked child. Puts files of its own in place of those that it shares with its parent. */
int embedded_renew_events(struct hwcnt_session *session);
/* After that, for each CQ. */
void embedded_inherit_events(struct cq_events *events);

/* live.c, playback.c and wire.c */
extern const struct source_ops live_source;
extern const struct source_ops playback_source;
extern const struct source_ops wire_source;

/* recording.c */
int embedded_open_recording(struct embedded_device *device);
/* Returns false if it cannot, and the device has then failed. */
bool embedded_record(struct embedded_device *device, const struct iovec *frame);

/* faults.c */
/* For a device that is new, or inherited by a fork. It may fail at once. */
void embedded_watch_faults(struct embedded_device *device);
/* May change a raw frame. Returns how many copies of it there are. */
u32 embedded_apply_faults(struct embedded_device *device, const struct iovec *frame, bool *is_lost);
bool embedded_port_is_down(void);

/* stop.c. The capture has ended. */
void embedded_stop_later(struct embedded_device *device);

/* send.c */
int embedded_send(struct hwcnt_session *session, struct hwcnt_qp *qp,
		  const struct hwcnt_send_piece *pieces, u32 count, struct hwcnt_send_reply *reply);

/* objects.c */
bool embedded_notify(void *owner, u32 notice);
int embedded_arm_cq(struct hwcnt_session *session, struct hwcnt_cq *cq, bool solicited_only);
int embedded_alloc_pd(struct hwcnt_session *session, struct hwcnt_pd *pd);
int embedded_dealloc_pd(struct hwcnt_session *session, struct hwcnt_pd *pd);
int embedded_create_cq(struct hwcnt_session *session, struct hwcnt_cq *cq);
int embedded_destroy_cq(struct hwcnt_session *session, struct hwcnt_cq *cq);
int embedded_create_qp(struct hwcnt_session *session, struct hwcnt_qp *qp);
int embedded_modify_qp(struct hwcnt_session *session, struct hwcnt_qp *qp, enum ibv_qp_state state,
		       int mask);
int embedded_query_qp(struct hwcnt_session *session, struct hwcnt_qp *qp, enum ibv_qp_state *state);
int embedded_destroy_qp(struct hwcnt_session *session, struct hwcnt_qp *qp);
bool embedded_make_progress(struct hwcnt_cq *cq);
void embedded_settle_srq(struct hwcnt_session *session, struct hwcnt_srq *srq);
struct hwcnt_fw_queue *embedded_qp_queue(const struct hwcnt_qp *qp);
/* Under the device's lock. Whether a frame waits in the ring of a QP that is ready. */
bool embedded_holds_frames(const struct hwcnt_session *session);
/* In a forked child. False if a thread of the parent was in the middle of using an object. */
bool embedded_inherit_objects(struct hwcnt_session *session);
/* After the session's rules are gone. */
void embedded_destroy_objects(struct hwcnt_session *session);

#endif
