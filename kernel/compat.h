/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Every difference between kernels. probes.c finds them. */
#ifndef HWCNT_COMPAT_H
#define HWCNT_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/workqueue.h>
#include <rdma/uverbs_ioctl.h>

#include "probed.h"

#ifdef HAVE_NET_GSO_H
#include <net/gso.h>
#endif

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}

static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

#ifndef HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = (callback);     \
	} while (0)
#endif

/* The last argument of create_cq. */
#ifndef HAVE_CREATE_CQ_BUNDLE
#define hwcnt_cq_request ib_udata
#define hwcnt_cq_request_udata(request) (request)
#else
#define hwcnt_cq_request uverbs_attr_bundle
#define hwcnt_cq_request_udata(request) ((request) ? &(request)->driver_udata : NULL)
#endif

/* These follow the parameter before them, and are empty where the kernel has no such one. */
#ifdef HAVE_REG_USER_MR_DMAH
#define HWCNT_AND_DMAH , struct ib_dmah *dmah
#else
#define HWCNT_AND_DMAH
#endif

#ifdef HAVE_COUNTER_BIND_PORT
#define HWCNT_AND_PORT , u32 port
#else
#define HWCNT_AND_PORT
#endif

#ifdef HAVE_ADD_DEV_INTERFACE
#define HWCNT_AND_CLASS_INTERFACE , struct class_interface *interface
#else
#define HWCNT_AND_CLASS_INTERFACE
#endif

/* Members of struct ib_device_ops. A core that has them uses them without a check. */
#ifdef HAVE_COUNTER_INIT
#define HWCNT_COUNTER_INIT(function) .counter_init = (function),
#else
#define HWCNT_COUNTER_INIT(function)
#endif

#ifdef HAVE_COUNTER_SIZE
#define HWCNT_COUNTER_SIZE .size_rdma_counter = sizeof(struct rdma_counter),
#else
#define HWCNT_COUNTER_SIZE
#endif

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef HAVE_CONST_BIN_ATTRIBUTE
#define hwcnt_bin_attribute struct bin_attribute
#else
#define hwcnt_bin_attribute const struct bin_attribute
#endif

#endif
