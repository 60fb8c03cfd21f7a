// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What keeps the preload library from loading libibverbs before the program has chosen a copy. */
#include <stdio.h>

#include "embedded.h"

/* The provider looks for this. See abi_register(). */
EXPORT extern const bool hwcnt_embedded_is_preloaded;
const bool hwcnt_embedded_is_preloaded = true;

/*
 * Many distributions' libpcap links libibverbs, so it is left out. The reader of captures wants
 * only this of it, for a file that "hwcnt run" has refused before the program starts.
 */
const char *pcap_datalink_val_to_description_or_dlt(int link_type);

const char *pcap_datalink_val_to_description_or_dlt(int link_type)
{
	static _Thread_local char text[sizeof("DLT -2147483648")];

	snprintf(text, sizeof(text), "DLT %d", link_type);
	return text;
}
