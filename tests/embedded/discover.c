// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Finds a device in the ways of other people's programs, and prints what it found.
 *
 *   discover gid             prints GID 0, its type, its interface and the P_Key
 *   discover bind ADDRESS    through a handle of librdmacm
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <err.h>
#include <netdb.h>
#include <stdio.h>

#include <rdma/rdma_cma.h>

#define FROM(library, function) ((__typeof__(&(function)))find(library, #function))

static void *find(const char *library, const char *function)
{
	void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
	void *found = handle ? dlsym(handle, function) : NULL;

	if (!found)
		errx(1, "%s", dlerror());
	return found;
}

#define VERBS(function) FROM("libibverbs.so.1", function)
#define CM(function) FROM("librdmacm.so.1", function)

static struct ibv_device *first_of(struct ibv_device **list)
{
	if (!list || !*list)
		errx(1, "no device");
	return *list;
}

static void print_gid(void)
{
	struct ibv_context *context =
		VERBS(ibv_open_device)(first_of(VERBS(ibv_get_device_list)(NULL)));
	struct ibv_gid_entry table[32];
	char text[INET6_ADDRSTRLEN];
	union ibv_gid gid;
	ssize_t count;
	__be16 pkey;

	if (!context)
		err(1, "cannot open the device");
	count = VERBS(_ibv_query_gid_table)(context, table, 32, 0, sizeof(*table));
	if (count < 1 || VERBS(ibv_query_gid)(context, 1, 0, &gid) ||
	    memcmp(&table->gid, &gid, sizeof(gid)) != 0 ||
	    VERBS(ibv_query_pkey)(context, 1, 0, &pkey) ||
	    !VERBS(ibv_query_gid)(context, 1, (int)count, &table->gid))
		errx(1, "the tables are wrong");
	printf("%s %u %u %x\n", inet_ntop(AF_INET6, &gid, text, sizeof(text)), table->gid_type,
	       table->ndev_ifindex, ntohs(pkey));
}

static void print_bound(const char *address)
{
	struct rdma_event_channel *channel = CM(rdma_create_event_channel)();
	struct rdma_cm_id *id;
	struct addrinfo *found;

	if (getaddrinfo(address, NULL, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found))
		errx(1, "%s is no address", address);
	if (!channel || CM(rdma_create_id)(channel, &id, NULL, RDMA_PS_UDP) ||
	    CM(rdma_bind_addr)(id, found->ai_addr))
		err(1, "cannot bind");
	printf("%s %u\n", id->verbs->device->name, id->port_num);
	if (CM(rdma_destroy_id)(id))
		err(1, "cannot destroy the id");
	CM(rdma_destroy_event_channel)(channel);
	freeaddrinfo(found);
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";

	if (!strcmp(way, "gid")) {
		print_gid();
	} else if (!strcmp(way, "bind") && argc == 3) {
		print_bound(argv[2]);
	} else {
		errx(2, "unknown way");
	}
	return 0;
}
