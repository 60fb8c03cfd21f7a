// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Pulls libibverbs into a program that started without it, as Python's and UCX's modules do. */
#include <infiniband/verbs.h>

const char *first_device(void);

const char *first_device(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = list && *list ? ibv_open_device(*list) : NULL;

	if (!context || !ibv_alloc_pd(context) || ibv_close_device(context))
		return "none";
	return ibv_get_device_name(*list);
}
