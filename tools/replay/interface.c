// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <net/if.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "hwcnt_tap.h"
#include "sources.h"

struct listener {
	struct traffic *traffic;
	struct replay_result *result;
};

static void take(void *argument, struct hwcnt_frame *frame)
{
	struct listener *listener = argument;

	listener->result->frames++;
	traffic_add(listener->traffic, frame, frame->vlan_tci);
}

void play_interface(const char *name, struct watch *watch, struct traffic *traffic,
		    struct replay_result *result)
{
	struct listener listener = { traffic, result };
	unsigned int index = if_nametoindex(name);
	enum tap_status status = TAP_EMPTY;
	struct tap *tap;
	int error = index ? tap_open(index, &tap) : ENODEV;

	if (error)
		errx(EXIT_FAILURE, "%s: %s", name, tap_strerror(error));
	while (status != TAP_GONE && watch_wait(watch, tap_socket(tap))) {
		/* An interface that goes down leaves an error, which would end every wait. */
		getsockopt(tap_socket(tap), SOL_SOCKET, SO_ERROR, &error,
			   &(socklen_t){ sizeof(error) });
		status = tap_read(tap, take, &listener);
		result->has_overflowed |= status == TAP_OVERFLOW;
	}
	if (tap_read(tap, take, &listener) == TAP_GONE)
		warnx("%s has gone", name);
	tap_close(tap);
}
