// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* check_vectors DEVICE: it has several completion vectors, and takes a CQ on each and no other. */
#include "open_argument.h"

int main(int argc, char **argv)
{
	struct ibv_context *context = open_argument(argc, argv);

	if (context->num_comp_vectors < 2)
		errx(1, "num_comp_vectors is %d", context->num_comp_vectors);
	for (int vector = 0; vector < context->num_comp_vectors; vector++)
		if (!ibv_create_cq(context, 1, NULL, NULL, vector))
			err(1, "cannot create a CQ on vector %d", vector);
	if (ibv_create_cq(context, 1, NULL, NULL, context->num_comp_vectors))
		errx(1, "a vector past the last was accepted");
	return 0;
}
