/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The driver's objects, and what its files offer each other.
 *
 * Lock order: the order's mutex, then RTNL or a context's lock, then the firmware's mutex, then a
 * device's link_lock or filter_lock. A command that needs HWCNT_PRIV_ADMIN runs under RTNL.
 */
#ifndef HWCNT_DRIVER_H
#define HWCNT_DRIVER_H

#include <linux/idr.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <rdma/ib_verbs.h>

#include <hwcnt/ioctl.h>

#include "compat.h"
#include "hwcnt_fw.h"
#include "mad_queues.h"

enum {
	HWCNT_GID_LINK_LOCAL,
	HWCNT_GID_RDMA_CM,
	HWCNT_GIDS
};

/* What counts on one interface. It can outlast a registration with the RDMA core; see order.c. */
struct hwcnt_device {
	struct kref kref; /* one for each struct hwcnt_registration */
	struct net_device *netdev; /* held, but not to be used once netdev_gone is set */
	struct hwcnt_fw *fw;
	struct hwcnt_template *template;
	u64 cleared_statistics[HWCNT_CC_STATISTIC_COUNT]; /* by the last clear through sysfs */
	__be64 guid;
	int number; /* makes the GUID unique */
	bool has_agent;
	bool offered_to_cm; /* written under RTNL */
	bool gids_are_stale; /* in the core's copy, and no event has said so */
	struct device *hardware_dir;
	u64 arrivals_ahead; /* of other devices, when it last registered; under the order's mutex */

	/* Under RTNL. A device is on the list exactly while its hooks are registered. */
	struct list_head attached;
	struct nf_hook_ops hooks[HWCNT_DIRECTIONS];
	bool has_carrier; /* the port follows once the speed is known */
	struct work_struct speed_work;
	struct kobject *net_dir; /* in hardware_dir, or NULL */

	spinlock_t link_lock; /* guards the four below */
	struct hwcnt_registration *registration; /* or NULL */
	struct hwcnt_link link;
	u64 link_downs;
	bool netdev_gone;

	struct mutex filter_lock; /* guards the three below */
	struct list_head filter_changes;
	struct list_head filter_settled;
	bool filter_is_stale;

	struct xarray queue_sets; /* by the id of their struct rdma_counter */
	u64 earlier_sets[HWCNT_QUEUE_COUNTS]; /* what those of earlier registrations counted */
	DECLARE_BITMAP(switched_on, HWCNT_COUNTERS); /* by the core's index */

	/* What privileged contexts hold. The others draw on their users' quotas. */
	atomic_t pds;
	atomic_t cqs;
	atomic_t qps;

	struct ida qp_numbers;
};

struct hwcnt_registration {
	struct ib_device ibdev;
	struct hwcnt_device *dev;
	const struct task_struct *remover; /* which ended it; only for comparing */

	/* Under the device's link_lock. */
	unsigned int contexts;
	bool is_retiring; /* and so takes no context */
};

struct hwcnt_context {
	struct ib_ucontext ibcontext;
	struct mutex lock; /* guards the fields below */
	struct hwcnt_fw_context *fw; /* NULL unless the command queue exists */
	bool limited;
	size_t charged; /* to a limited context's quota, for verbs objects */
	struct xarray qps; /* by number */
};

struct hwcnt_pd {
	struct ib_pd ibpd;
	struct hwcnt_context *context; /* NULL for the kernel's own */
	void *charge;
};

struct hwcnt_cq {
	struct ib_cq ibcq;
	struct hwcnt_context *context; /* NULL for the kernel's own, which use mad */
	void *charge;
	struct hwcnt_mad_cq mad;
	struct hwcnt_fw_cq fw;
};

struct hwcnt_ah {
	struct ib_ah ibah;
};

struct hwcnt_qp {
	struct ib_qp ibqp;
	struct hwcnt_context *context; /* NULL for a management QP, which uses mad */
	void *charge;
	struct hwcnt_fw_queue *queue;
	struct socket *sender; /* NULL in a limited context, which cannot send */
	struct hwcnt_mad_qp mad;
	struct ib_qp_cap cap;
	enum ib_sig_type sq_sig_type;
	struct mutex lock; /* guards state */
	enum ib_qp_state state;
};

static inline struct hwcnt_registration *to_hwcnt_registration(struct ib_device *ibdev)
{
	return container_of(ibdev, struct hwcnt_registration, ibdev);
}

static inline struct hwcnt_device *to_hwcnt_device(struct ib_device *ibdev)
{
	return to_hwcnt_registration(ibdev)->dev;
}

static inline struct hwcnt_context *to_hwcnt_context(struct ib_ucontext *ibcontext)
{
	return container_of(ibcontext, struct hwcnt_context, ibcontext);
}

static inline struct hwcnt_cq *to_hwcnt_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct hwcnt_cq, ibcq);
}

static inline struct hwcnt_qp *to_hwcnt_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct hwcnt_qp, ibqp);
}

/* cmdq.c */
extern const struct uapi_definition hwcnt_uapi[];

/* congestion.c */
u32 hwcnt_assign_mac_id(struct net_device *netdev);
int hwcnt_select_template(struct hwcnt_device *dev);
void hwcnt_put_template(struct hwcnt_device *dev);
int hwcnt_admit_congestion(void *host);
bool hwcnt_would_stack_congestion(struct net_device *lower, struct net_device *upper);

/* congestion_sysfs.c */
extern const struct attribute_group hwcnt_cc_group;
extern const struct attribute_group hwcnt_cc_params_group;
extern const struct attribute_group hwcnt_cc_stats_group;
extern const struct attribute_group hwcnt_cc_cleared_group;

/* context.c */
extern const struct ib_device_ops hwcnt_context_ops;
int hwcnt_context_open(struct hwcnt_context *context);
void hwcnt_context_close(struct hwcnt_context *context);
int hwcnt_context_charge(struct hwcnt_context *context, atomic_t *count, int max, void **charge);
void hwcnt_context_refund(struct hwcnt_context *context, atomic_t *count, void *charge);

/* device.c */
struct hwcnt_device *hwcnt_device_create(struct net_device *netdev);
void hwcnt_device_put(struct hwcnt_device *dev);
void hwcnt_device_lose_netdev(struct hwcnt_device *dev);

/* filter.c */
void hwcnt_filter_init(struct hwcnt_device *dev);
int hwcnt_filter_add(void *host, const u8 *mac, void **handle);
void hwcnt_filter_remove(void *host, void *handle);
void hwcnt_filter_sync(struct hwcnt_device *dev);
void hwcnt_filter_refresh(struct hwcnt_device *dev);
void hwcnt_filter_withdraw_all(struct hwcnt_device *dev);

/* frame.c */
void hwcnt_loop_back(struct hwcnt_fw_queue *sender, struct sk_buff *skb);
enum hwcnt_frame_verdict hwcnt_process_skb(struct hwcnt_fw *fw, struct sk_buff *skb,
					   enum hwcnt_direction direction,
					   struct hwcnt_treatment *treatment);

/* gid.c */
extern const struct ib_device_ops hwcnt_gid_ops;
void hwcnt_gids_changed(struct hwcnt_device *dev);
void hwcnt_gids_catch_up(struct hwcnt_device *dev);
int hwcnt_offer_to_cm(struct hwcnt_device *dev, bool offered);

/* hardware_dir.c: all but the last under RTNL */
int hwcnt_hardware_dir_create(struct hwcnt_device *dev);
void hwcnt_hardware_dir_destroy(struct hwcnt_device *dev);
int hwcnt_hardware_dir_list_netdev(struct hwcnt_device *dev);
void hwcnt_hardware_dir_unlist_netdev(struct hwcnt_device *dev);
void hwcnt_hardware_dir_link(struct hwcnt_device *dev, struct device *from);

/* hooks.c: all under RTNL */
extern struct list_head hwcnt_attached;
struct hwcnt_device *hwcnt_attached_device(const struct net_device *netdev);
int hwcnt_attach(struct hwcnt_device *dev);
void hwcnt_detach(struct hwcnt_device *dev);

/* loopback.c */
int hwcnt_mad_cq_init(struct hwcnt_mad_cq *cq, unsigned int entries);
void hwcnt_mad_cq_destroy(struct hwcnt_mad_cq *cq);
int hwcnt_mad_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags notify);
int hwcnt_mad_qp_init(struct hwcnt_mad_qp *qp, unsigned int buffers);
void hwcnt_mad_qp_destroy(struct hwcnt_mad_qp *qp);

/* The device's uverbs_cmd_mask keeps these from userspace. */
extern const struct ib_device_ops hwcnt_loopback_ops;

/* mad.c */
extern const struct ib_device_ops hwcnt_mad_ops;

/* objects.c */
extern const struct ib_device_ops hwcnt_object_ops;
bool hwcnt_notify(void *owner, u32 notice);

/* order.c */
int hwcnt_order_init(void);
void hwcnt_order_exit(void);
int hwcnt_add_link(const char *name, struct net_device *netdev);

/* port.c */
extern const struct ib_device_ops hwcnt_port_ops;
void hwcnt_port_init(struct hwcnt_device *dev);
void hwcnt_port_refresh(struct hwcnt_device *dev);
void hwcnt_port_read_speed(struct hwcnt_device *dev);
struct ib_device *hwcnt_get_ibdev(struct hwcnt_device *dev);
int hwcnt_port_query_link(void *host, struct hwcnt_link *link);
int hwcnt_port_query_link_counts(void *host, u64 counts[HWCNT_LINK_COUNTS]);

/* privilege.c */
bool hwcnt_caller_shares_netns(struct hwcnt_device *dev);
u32 hwcnt_caller_privileges(struct hwcnt_device *dev, u32 wanted);

/* qp.c */
extern const struct ib_device_ops hwcnt_qp_ops;
void hwcnt_qp_hold(void *owner);
void hwcnt_qp_release(void *owner);

/* registration.c */
int hwcnt_register(struct hwcnt_device *dev, const char *name);

/* send.c */
int hwcnt_create_sender(struct hwcnt_qp *qp);
int hwcnt_send(struct hwcnt_qp *qp, const struct hwcnt_send_request *request,
	       struct hwcnt_send_reply *reply);

/* stats.c */
extern const struct ib_device_ops hwcnt_stats_ops;
void hwcnt_stats_init(void);
int hwcnt_stats_carry_over(struct hwcnt_device *dev);

/* streams.c */
extern const struct attribute_group hwcnt_streams_group;

/* sysfs.c */
extern const struct ib_device_ops hwcnt_sysfs_ops;
int hwcnt_sysfs_init(void);
void hwcnt_sysfs_exit(void);

/* transmit.c */
unsigned int hwcnt_headroom(const struct net_device *netdev);
struct sk_buff *hwcnt_alloc_frame(struct net_device *netdev, u32 size, gfp_t gfp);
bool hwcnt_transmit(struct sk_buff *skb);

/* treatment.c */
void hwcnt_release_frame(struct hwcnt_held *held);
bool hwcnt_apply_treatment(struct hwcnt_fw *fw, struct sk_buff *skb,
			   const struct hwcnt_treatment *treatment);

#endif
