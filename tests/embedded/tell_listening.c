// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Preloaded into a server, this creates the file "listening" once rdma_listen() has returned. A
 * client that comes sooner is rejected, and one that only probes would be taken for the real one.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>

int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	void *library = dlopen("librdmacm.so.1", RTLD_NOW);
	__typeof__(&rdma_listen) real = (__typeof__(&rdma_listen))dlsym(library, "rdma_listen");
	int result = real(id, backlog);

	if (!result)
		close(creat("listening", 0600));
	return result;
}
