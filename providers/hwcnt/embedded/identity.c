// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device's addresses. */
#include <string.h>
#include <unistd.h>

#include "embedded.h"
#include "hwcnt_environment.h"
#include "hwcnt_interface.h"

unsigned int embedded_interface(void)
{
	return embedded_setting(HWCNT_ENV_INTERFACE);
}

int embedded_query_identity(struct hwcnt_link *link)
{
	struct hwcnt_link model = {};
	unsigned int index = embedded_interface();
	int error = 0;

	memcpy(model.mac, run_default_mac, sizeof(model.mac));
	if (index) {
		int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

		if (fd < 0)
			return errno;
		error = interface_query_link(fd, index, &model);
		close(fd);
	}
	*link = (struct hwcnt_link){ .mtu = EMBEDDED_MTU, .enabled = true, .running = true };
	memcpy(link->mac, model.mac, sizeof(link->mac));
	return error;
}
