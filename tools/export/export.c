// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt export. The exporter is a program of its own, so that no other command loads GnuTLS. */
#include <err.h>
#include <unistd.h>

#include "commands.h"
#include "common/exit_status.h"
#include "launch/provider_file.h"

int export_main(int argc, char **argv)
{
	char program[PATH_MAX];

	find_private_file("hwcnt-export", "the package hwcnt, or a build with HWCNT_EXPORTER on",
			  program);
	execv(program, argv);
	err(EXIT_CANNOT_RUN, "%s", program);
}
