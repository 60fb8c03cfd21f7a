// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A plug-in that is linked with a vendor's library, as UCX's are. */
#include "vendor_library.h"

int plugin_init_obj(struct mlx5dv_obj *objects, uint64_t kinds);

/* Returns the errno that the library has set. */
int plugin_init_obj(struct mlx5dv_obj *objects, uint64_t kinds)
{
	return mlx5dv_init_obj(objects, kinds) ? 0 : errno;
}
