// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What it usually means when a verb fails that sets up a connection or its memory. */
#include <string.h>

#include "statuses.h"

#define RAISE_LIMIT                                                                               \
	"run 'ulimit -l' inside the job, and raise it where the job starts: LimitMEMLOCK of its " \
	"systemd unit, limits.conf, or the container's --ulimit memlock=-1"
#define FIND_ATTRIBUTE "'hwcnt stat --verbs' can name the attribute"
#define CHECK_PATH "check the GID index, and ping the peer's address from that GID's interface"

static const struct call_failure failures[] = {
	{ "ibv_reg_mr", "Cannot allocate memory", "the memory could not be pinned",
	  "the memlock limit is too low; or the host or the device has run out of memory",
	  RAISE_LIMIT },
	{ "ibv_reg_mr", "Bad address", "the kernel could not pin the pages of that range",
	  "GPU memory with no peer memory module, such as nvidia-peermem; or a range that is unmapped or read-only",
	  "with GPU memory, load that module or use dma-buf; otherwise check the address and length" },
	{ "ibv_reg_mr", "Invalid argument", "the driver refused the range or the access flags",
	  "remote write without local write, a length of 0 or past the device's limit, or GPU memory that its driver cannot pin",
	  "try host memory, and read the kernel's log" },
	{ "ibv_create_qp", "Cannot allocate memory", "the QP's queues could not be made",
	  "the memlock limit is too low; or the device has no more QPs", RAISE_LIMIT },
	{ "ibv_create_cq", "Cannot allocate memory", "the CQ could not be made",
	  "the memlock limit is too low; or the device has no more CQs", RAISE_LIMIT },
	{ "ibv_modify_qp", "Connection timed out",
	  "on RoCE, the MAC address of the peer or its gateway was not found",
	  "the two ports cannot reach each other, as on separate rails; or the GID index is of another network",
	  CHECK_PATH },
	{ "ibv_modify_qp", "Network is unreachable", "on RoCE, there is no route to the peer's GID",
	  "the GID index is of another network, or is link-local or RoCE v1; or a route is missing",
	  CHECK_PATH },
	{ "ibv_modify_qp", "No data available", "the entry of the GID table is empty",
	  "a GID index that this host or container lacks, or an address that has gone",
	  "list the GIDs with 'ibv_devinfo -v'; their indexes may differ between hosts" },
	{ "ibv_modify_qp", "Invalid argument", "the driver refused an attribute",
	  "an IPv4 GID at one end and IPv6 at the other, InfiniBand at one end and RoCE at the other, or a wrong port, MTU or mask",
	  FIND_ATTRIBUTE },
};

static bool names_call(const char *message, const char *call)
{
	if (strstr(message, call))
		return true;
	/* UCX's words. */
	return !strcmp(call, "ibv_modify_qp") && strstr(message, "modifying QP");
}

const struct call_failure *call_failure_search(const char *message)
{
	for (size_t i = 0; i < sizeof(failures) / sizeof(*failures); i++)
		if (names_call(message, failures[i].call) && strstr(message, failures[i].error))
			return &failures[i];
	return NULL;
}
