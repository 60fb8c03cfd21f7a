// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The memory of hwcnt_platform.h in a process. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "hwcnt_platform.h"

void *fw_alloc(size_t size)
{
	void *memory;

	/*
	 * As kmalloc() does, this aligns a rule that fills whole lines, so a frame needs only one.
	 */
	if (size < FW_ALIGNED_SIZE && size % FW_CACHE_LINE)
		return calloc(1, size);
	if (posix_memalign(&memory, FW_CACHE_LINE, size))
		return NULL;
	return memset(memory, 0, size);
}

void fw_free(void *memory)
{
	free(memory);
}

void *fw_alloc_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void fw_free_shared(void *memory, size_t size)
{
	munmap(memory, size);
}
