// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* check_mapping DEVICE: checks that the pages behind cached reads cannot be made writable. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "open_argument.h"

struct mapping {
	void *start;
	size_t size;
	off_t offset;
};

/* Lines read "START-END PERMISSIONS OFFSET ... PATH". */
static struct mapping find_mapping(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512], *rest;
	uintptr_t start, end;

	if (!maps)
		err(1, "/proc/self/maps");
	do {
		if (!fgets(line, sizeof(line), maps))
			errx(1, "nothing is mapped from the device");
	} while (!strstr(line, "/dev/infiniband/uverbs"));
	fclose(maps);

	start = strtoul(line, &rest, 16);
	end = strtoul(rest + 1, &rest, 16);
	if (strncmp(rest, " r--s ", 6) != 0)
		errx(1, "not read-only: %s", line);
	return (struct mapping){ (void *)start, end - start, strtol(rest + 6, NULL, 16) };
}

static void *map_again(const struct mapping *mapping, int fd, int protection)
{
	return mmap(NULL, mapping->size, protection, MAP_SHARED, fd, mapping->offset);
}

int main(int argc, char **argv)
{
	struct ibv_context *context = open_argument(argc, argv);
	struct ibv_counters *counters = traffic_counters_create(context);
	struct mapping mapping;
	uint64_t value;

	if (!counters)
		err(1, "cannot create counters");
	errno = ibv_read_counters(counters, &value, 1, IBV_READ_COUNTERS_ATTR_PREFER_CACHED);
	if (errno)
		err(1, "cannot read counters");

	mapping = find_mapping();
	if (mprotect(mapping.start, mapping.size, PROT_READ | PROT_WRITE) == 0)
		errx(1, "mprotect made the counters writable");
	if (map_again(&mapping, context->cmd_fd, PROT_READ | PROT_WRITE) != MAP_FAILED)
		errx(1, "the counters can be mapped writable");
	/* So the refusal above was for the protection, and not for the offset. */
	if (map_again(&mapping, context->cmd_fd, PROT_READ) == MAP_FAILED)
		err(1, "cannot map the counters again");
	return 0;
}
