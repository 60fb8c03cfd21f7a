// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* show_tables DEVICE: prints the first GID and P_Key of port 1, by each verb that gives them. */
#include <arpa/inet.h>
#include <stdio.h>

#include "open_argument.h"

#define MAX_GIDS 8

static const char *address_of(const union ibv_gid *gid)
{
	static char text[INET6_ADDRSTRLEN];

	return inet_ntop(AF_INET6, gid->raw, text, sizeof(text));
}

static void print_entry(const char *verb, const struct ibv_gid_entry *entry)
{
	printf("%s %u %s %s\n", verb, entry->gid_index, address_of(&entry->gid),
	       entry->gid_type == IBV_GID_TYPE_IB ? "IB" : "RoCE");
}

int main(int argc, char **argv)
{
	struct ibv_context *context = open_argument(argc, argv);
	struct ibv_gid_entry entries[MAX_GIDS];
	union ibv_gid gid;
	ssize_t count;
	__be16 pkey;

	if (ibv_query_gid(context, 1, 0, &gid))
		errx(1, "ibv_query_gid has failed");
	printf("gid %s\n", address_of(&gid));

	if (ibv_query_gid_ex(context, 1, 0, entries, 0))
		errx(1, "ibv_query_gid_ex has failed");
	print_entry("gid_ex", entries);

	count = ibv_query_gid_table(context, entries, MAX_GIDS, 0);
	if (count < 0)
		errx(1, "ibv_query_gid_table has failed");
	for (ssize_t i = 0; i < count; i++)
		print_entry("gid_table", &entries[i]);

	if (ibv_query_pkey(context, 1, 0, &pkey))
		errx(1, "ibv_query_pkey has failed");
	printf("pkey %#x\n", ntohs(pkey));
	return ibv_close_device(context);
}
