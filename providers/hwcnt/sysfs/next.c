// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds the functions that the stand-ins hide. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "stand_ins.h"

/* The linker gathers what STAND_IN() lists, and marks both ends. */
extern struct next *const first_listed[] __asm__("__start_hwcnt_next")
	__attribute__((visibility("hidden")));
extern struct next *const end_of_listed[] __asm__("__stop_hwcnt_next")
	__attribute__((visibility("hidden")));

static _Atomic bool has_found_all;

void *next_find(struct next *next)
{
	int error;

	if (next->function || has_found_all)
		return next->function;
	error = errno;
	/* Before glibc 2.36, dlsym() gives the older of its two versions. */
	if (!strncmp(next->name, "glob", strlen("glob")))
		next->function = dlvsym(RTLD_NEXT, next->name, "GLIBC_2.27");
	else
		next->function = dlsym(RTLD_NEXT, next->name);
	/* The program is not to hear of it. */
	if (!next->function)
		dlerror();
	errno = error;
	return next->function;
}

/* dlsym() must not be left to a signal handler. */
__attribute__((constructor)) static void find_all(void)
{
	for (struct next *const *each = first_listed; each < end_of_listed; each++)
		next_find(*each);
	has_found_all = true;
}
