// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/if.h>
#include <string.h>

#include "host.h"

bool resolve_interface(const char *name, struct text *primary)
{
	struct if_nameindex *all;
	int found = 0;

	if (if_indextoname(if_nametoindex(name), primary->chars))
		return true;
	all = if_nameindex();
	if (!all)
		return false;
	for (const struct if_nameindex *one = all; one->if_name; one++) {
		if (!strcasecmp(one->if_name, name)) {
			*primary = text_format("%s", one->if_name);
			found++;
		}
	}
	if_freenameindex(all);
	return found == 1;
}
