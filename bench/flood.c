// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "flood.h"

#define BATCH 64

void flood(int fd, const uint8_t *frames, size_t kinds, size_t count)
{
	struct mmsghdr messages[BATCH];
	struct iovec pieces[BATCH];

	for (size_t sent = 0; sent < count;) {
		int batch = MIN(count - sent, BATCH);

		for (int i = 0; i < batch; i++) {
			pieces[i] = (struct iovec){ (void *)(frames +
							     (sent + i) % kinds * FLOOD_FRAME_SIZE),
						    FLOOD_FRAME_SIZE };
			messages[i].msg_hdr =
				(struct msghdr){ .msg_iov = &pieces[i], .msg_iovlen = 1 };
		}
		batch = sendmmsg(fd, messages, batch, 0);
		if (batch < 0)
			err(1, "sendmmsg");
		sent += batch;
	}
}

void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

void shell(const char *format, ...)
{
	char command[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	// NOLINTNEXTLINE(cert-env33-c): the peers are commands
	if (system(command))
		errx(1, "failed: %s", command);
}
