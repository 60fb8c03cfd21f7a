// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * libibverbs asks the kernel's RDMA core whether a fork is safe. Where that is not loaded it
 * assumes not, and ibv_fork_init() then keeps all registered pages from children. A child needs
 * those pages, and the rest of the heap that is on them, to go on with the embedded device.
 */
#include <string.h>
#include <sys/utsname.h>

#include "embedded.h"

/* The embedded device pins nothing, but the answer must hold for the host's cards too. */
static bool kernel_copies_pinned_pages(void)
{
	struct utsname system;

	return !uname(&system) && strverscmp(system.release, "5.13") >= 0;
}

EXPORT int ibv_fork_init(void)
{
	return kernel_copies_pinned_pages() ? 0 : LOADER_REAL(ibv_fork_init)();
}

EXPORT enum ibv_fork_status ibv_is_fork_initialized(void)
{
	if (kernel_copies_pinned_pages())
		return IBV_FORK_UNNEEDED;
	return LOADER_REAL(ibv_is_fork_initialized)();
}
