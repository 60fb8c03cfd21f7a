// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* "hwcnt export" in a build with HWCNT_EXPORTER off, such as the relocatable archive. */
#include <err.h>
#include <stdlib.h>

#include "commands.h"

int export_main(int argc, char **argv)
{
	errx(EXIT_FAILURE, "this build has no exporter, which needs the system's TLS library; "
			   "install the package hwcnt, or build from source");
}
