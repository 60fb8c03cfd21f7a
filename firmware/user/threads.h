/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef FW_USER_THREADS_H
#define FW_USER_THREADS_H

#include "hwcnt_platform.h"

#define NS_PER_SECOND 1000000000

/* In the child of a fork. The work runs once, in case it was running in the parent. */
bool fw_work_restart(struct fw_work *work);
/* In the child too, which has none of the threads that were waiting. */
void fw_mutex_forget_waiters(struct fw_mutex *mutex);

#endif
