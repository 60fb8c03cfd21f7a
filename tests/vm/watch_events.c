// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* watch_events DEVICE: prints "watching", then each async event until the device is gone. */
#include <stdio.h>
#include <unistd.h>

#include "open_argument.h"

#define TIMEOUT_SECONDS 60

int main(int argc, char **argv)
{
	struct ibv_context *context = open_argument(argc, argv);
	struct ibv_async_event event;

	alarm(TIMEOUT_SECONDS);
	setlinebuf(stdout);
	puts("watching");
	do {
		if (ibv_get_async_event(context, &event))
			err(1, "cannot get an event");
		puts(ibv_event_type_str(event.event_type));
		ibv_ack_async_event(&event);
	} while (event.event_type != IBV_EVENT_DEVICE_FATAL);
	return ibv_close_device(context);
}
