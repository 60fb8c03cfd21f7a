/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Every difference between the supported kernels. */
#ifndef HWCNT_COMPAT_H
#define HWCNT_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/version.h>
#include <rdma/uverbs_ioctl.h>
#if __has_include(<net/gso.h>)
#include <net/gso.h>
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}

static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = (callback);     \
	} while (0)
#endif

/* The last argument of create_cq. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
#define hwcnt_cq_request ib_udata
#define hwcnt_cq_request_udata(request) (request)
#else
#define hwcnt_cq_request uverbs_attr_bundle
#define hwcnt_cq_request_udata(request) ((request) ? &(request)->driver_udata : NULL)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define hwcnt_bin_attribute struct bin_attribute
#else
#define hwcnt_bin_attribute const struct bin_attribute
#endif

#endif
