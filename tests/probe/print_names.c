// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Usage: print_names FILE ADDRESS... Prints what "hwcnt probe --names FILE" calls each. */
#include <stdio.h>

#include "probe/names.h"

int main(int argc, char **argv)
{
	struct router_name *names = names_load(argv[1]);

	for (int i = 2; i < argc; i++)
		puts(names_find(argv[i], names) ?: "-");
	names_free(names);
	return 0;
}
