// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Pulls libibverbs into a program that started without it, as Python's and UCX's modules do. */
#include <infiniband/verbs.h>

const char *first_device(void);

const char *first_device(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);

	return list && *list ? ibv_get_device_name(*list) : "none";
}
