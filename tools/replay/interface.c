// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <net/if.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "hwcnt_tap.h"
#include "sources.h"

struct listener {
	struct traffic *traffic;
	struct replay_result *result;
	bool is_loopback;
};

static void take(void *argument, struct hwcnt_frame *frame)
{
	struct listener *listener = argument;

	/* It receives all that it sends. */
	if (listener->is_loopback && frame->direction == HWCNT_TX)
		return;
	listener->result->frames++;
	traffic_add(listener->traffic, frame, frame->vlan_tci, &(struct traffic_source){});
}

static bool is_loopback(const struct tap *tap, unsigned int index)
{
	struct ifreq request = {};

	return if_indextoname(index, request.ifr_name) &&
	       !ioctl(tap_socket(tap), SIOCGIFFLAGS, &request) && request.ifr_flags & IFF_LOOPBACK;
}

void play_interface(const char *name, struct watch *watch, struct traffic *traffic,
		    struct replay_result *result)
{
	struct listener listener = { .traffic = traffic, .result = result };
	unsigned int index = if_nametoindex(name);
	enum tap_status status = TAP_EMPTY;
	struct tap *tap;
	int error = index ? tap_open(index, &tap) : ENODEV;

	if (error)
		errx(EXIT_FAILURE, "%s: %s", name, tap_strerror(error));
	listener.is_loopback = is_loopback(tap, index);
	/* The socket hears nothing when an interface that is down is deleted. */
	watch->wakes_at_reports = true;
	while (status != TAP_GONE && watch_wait(watch, tap_socket(tap))) {
		/* An interface that goes down leaves an error, which would end every wait. */
		getsockopt(tap_socket(tap), SOL_SOCKET, SO_ERROR, &error,
			   &(socklen_t){ sizeof(error) });
		status = tap_read(tap, take, &listener);
		result->has_overflowed |= status == TAP_OVERFLOW;
	}
	status = tap_read(tap, take, &listener);
	result->has_overflowed |= status == TAP_OVERFLOW;
	if (status == TAP_GONE) {
		/* Only a full ring has lost frames since the last read. */
		result->has_overflowed |= tap_drain(tap, take, &listener) != TAP_EMPTY;
		warnx("%s has gone", name);
	}
	tap_close(tap);
}
