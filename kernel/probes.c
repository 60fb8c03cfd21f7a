// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each part compiles only against a kernel that has what it names. See the script "probe". */
#include <linux/device.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/sysfs.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#ifdef PROBE_VM_FLAGS_SET
void (*probe)(struct vm_area_struct *, vm_flags_t) = vm_flags_set;
#endif

#ifdef PROBE_HRTIMER_SETUP
void *probe = hrtimer_setup;
#endif

#ifdef PROBE_CREATE_CQ_BUNDLE
int create_cq(struct ib_cq *, const struct ib_cq_init_attr *, struct uverbs_attr_bundle *);
struct ib_device_ops probe = { .create_cq = create_cq };
#endif

#ifdef PROBE_CONST_BIN_ATTRIBUTE
ssize_t read(struct file *, struct kobject *, const struct bin_attribute *, char *, loff_t, size_t);
struct bin_attribute probe = { .read = read };
#endif

#ifdef PROBE_REG_USER_MR_DMAH
struct ib_mr *reg_user_mr(struct ib_pd *, u64, u64, u64, int, struct ib_dmah *, struct ib_udata *);
struct ib_device_ops probe = { .reg_user_mr = reg_user_mr };
#endif

#ifdef PROBE_COUNTER_BIND_PORT
int counter_bind_qp(struct rdma_counter *, struct ib_qp *, u32);
struct ib_device_ops probe = { .counter_bind_qp = counter_bind_qp };
#endif

#ifdef PROBE_COUNTER_INIT
struct ib_device_ops probe = { .counter_init = NULL };
#endif

#ifdef PROBE_COUNTER_SIZE
struct ib_device_ops probe = { .size_rdma_counter = 0 };
#endif

#ifdef PROBE_ADD_DEV_INTERFACE
int add_dev(struct device *, struct class_interface *);
struct class_interface probe = { .add_dev = add_dev };
#endif

#ifdef PROBE_SYSTEM_DFL_WQ
struct workqueue_struct **probe = &system_dfl_wq;
#endif

#ifdef PROBE_NET_GSO_H
#include <net/gso.h>
#endif
