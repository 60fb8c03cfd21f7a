// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cm_bind ADDRESS...: prints the DEVICE/PORT that rdma_bind_addr gives for each, or "none". */
#include <errno.h>
#include <stdio.h>

#include "cm_id.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct rdma_cm_id *id = create_id(RDMA_PS_UDP);

		if (!rdma_bind_addr(id, parse_address(argv[i])))
			printf("%s/%d", ibv_get_device_name(id->verbs->device), id->port_num);
		else if (errno == ENODEV)
			fputs("none", stdout);
		else
			err(1, "cannot bind to %s", argv[i]);
		putchar(i + 1 < argc ? ' ' : '\n');
	}
	return 0;
}
