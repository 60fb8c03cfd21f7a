// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#include "provider_file.h"

/* It lies beside the command, whether that is installed or in its build directory. */
void find_private_file(const char *name, const char *origin, char found[PATH_MAX])
{
	static const char *const directories[] = { "../lib", HWCNT_LIBDIR_FROM_BINDIR };
	char self[PATH_MAX], path[2 * PATH_MAX];
	const char *bin;

	if (!realpath("/proc/self/exe", self))
		err(EXIT_FAILURE, "/proc/self/exe");
	bin = dirname(self);
	for (size_t i = 0; i < sizeof(directories) / sizeof(*directories); i++) {
		snprintf(path, sizeof(path), "%s/%s/hwcnt/%s", bin, directories[i], name);
		if (realpath(path, found))
			return;
	}
	errx(EXIT_FAILURE, "%s is missing; it comes with %s", path, origin);
}

void find_provider_file(const char *name, char found[PATH_MAX])
{
	find_private_file(name, "the package hwcnt-provider, or a build with rdma-core 39 or later",
			  found);
}
