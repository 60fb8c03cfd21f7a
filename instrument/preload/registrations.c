// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The registrations of memory that fail, and the limit on pinned memory at that time. */
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload.h"

/* The kernel fixes this number. */
#define INITIAL_USER_NAMESPACE_INODE 0xeffffffdU
#define SOFT_IWARP_VENDOR_ID 0x626d74

struct registration {
	uintptr_t start;
	size_t length;
	uint64_t iova;
	int access;
	bool is_dmabuf;
};

/* Of the failure in the process's record. They are written under tracking_lock(). */
static uint64_t failed_iova;
static _Atomic size_t failed_length; /* or 0 */

/* The root of a container's own user namespace has the capability, but it does not count. */
static bool may_exceed_limit(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	struct stat users;

	if (!stat("/proc/self/ns/user", &users) && users.st_ino != INITIAL_USER_NAMESPACE_INODE)
		return false;
	return !syscall(SYS_capget, &header, sets) && sets[0].effective & CAP_TO_MASK(CAP_IPC_LOCK);
}

static uint64_t find_limit(const struct tracked_context *context, const struct registration *failed)
{
	struct rlimit limit;

	if (failed->is_dmabuf || failed->access & IBV_ACCESS_ON_DEMAND ||
	    getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return UINT64_MAX;
	/* In many kernels, siw pins memory by itself and exempts nobody. */
	if (watched(context)->vendor_id != SOFT_IWARP_VENDOR_ID && may_exceed_limit())
		return UINT64_MAX;
	return limit.rlim_cur;
}

static uint64_t read_pinned_bytes(void)
{
	static const char key[] = "VmPin:";
	FILE *status = fopen("/proc/self/status", "re");
	uint64_t bytes = 0;
	char line[128];

	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, key, strlen(key)))
			bytes = strtoull(line + strlen(key), NULL, 10) * 1024;
	fclose(status);
	return bytes;
}

/* As the kernel reckons it, in whole pages. */
static bool exceeds_limit(const struct failed_registration *noted, uintptr_t start)
{
	uint64_t page = sysconf(_SC_PAGESIZE);
	uint64_t pages =
		noted->length / page + (start % page + noted->length % page + page - 1) / page;

	if (noted->error == EPERM)
		return !noted->memlock_limit;
	return noted->error == ENOMEM && noted->memlock_limit != UINT64_MAX &&
	       noted->pinned / page + pages > noted->memlock_limit / page;
}

/* Libraries try what a device can do, and such a failure must not hide a later, real one. */
static int weigh(int error, uint32_t access)
{
	if (error == EOPNOTSUPP || error == EPROTONOSUPPORT || access & IBV_ACCESS_ON_DEMAND)
		return 0;
	return error == ENOMEM || error == EPERM ? 2 : 1;
}

static void note_failure(struct process_record *process, const struct tracked_context *context,
			 const struct registration *failed, int error)
{
	struct failed_registration *kept = &process->first_failed_registration;
	struct failed_registration noted = {
		.time = read_ticks(context->recorder->clock),
		.error = error,
		.access = failed->access,
		.length = failed->length,
	};

	process->failed_registrations++;
	if (kept->error && !kept->has_recovered &&
	    weigh(kept->error, kept->access) >= weigh(error, noted.access))
		return;
	noted.memlock_limit = find_limit(context, failed);
	noted.pinned = read_pinned_bytes();
	noted.exceeds_limit = exceeds_limit(&noted, failed->start);
	snprintf(noted.device, sizeof(noted.device), "%s", context->ibv->device->name);
	*kept = noted;
	failed_iova = failed->iova;
	failed_length = failed->length;
}

static void note_success(struct process_record *process, const struct registration *made)
{
	if (made->length != failed_length || made->iova != failed_iova)
		return;
	process->first_failed_registration.has_recovered = true;
	failed_length = 0;
}

static struct ibv_mr *registered(const struct tracked_context *context, struct ibv_mr *mr,
				 const struct registration *asked)
{
	int error = errno;
	struct process_record *process;

	/* An empty range is how NCCL and others ask whether dma-buf is supported. */
	if (!asked->length || (mr && asked->length != failed_length))
		return mr;
	if (!mr && error == EIO)
		check_device(context);
	tracking_lock();
	process = get_process_record();
	if (process && mr)
		note_success(process, asked);
	else if (process)
		note_failure(process, context, asked, error ?: EIO);
	tracking_unlock();
	errno = error;
	return mr;
}

struct ibv_mr *watch_reg_mr(struct ibv_pd *pd, void *start, size_t length, uint64_t iova,
			    int access)
{
	const struct tracked_context *context = find_context(pd->context);
	const struct registration asked = { (uintptr_t)start, length, iova, access, false };

	return registered(context, watched(context)->real.reg_mr(pd, start, length, iova, access),
			  &asked);
}

struct ibv_mr *watch_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				   int fd, int access)
{
	const struct tracked_context *context = find_context(pd->context);
	const struct registration asked = { offset, length, iova, access, true };
	struct ibv_mr *mr =
		watched(context)->real.reg_dmabuf_mr(pd, offset, length, iova, fd, access);

	/* UCX asks the same with no descriptor. */
	return fd < 0 ? mr : registered(context, mr, &asked);
}

struct ibv_mr *watch_reg_mr_ex(struct ibv_pd *pd, struct abi_mr_attr *attr)
{
	const struct tracked_context *context = find_context(pd->context);
	uintptr_t start = attr->has & ABI_MR_HAS_ADDRESS ? (uintptr_t)attr->address : 0;
	const struct registration asked = {
		.start = start,
		.length = attr->length,
		.iova = attr->has & ABI_MR_HAS_IOVA ? attr->iova : start,
		.access = attr->access,
		.is_dmabuf = attr->has & ABI_MR_HAS_DMABUF,
	};

	return registered(context, watched(context)->real.reg_mr_ex(pd, attr), &asked);
}
