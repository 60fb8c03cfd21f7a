// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Frames from a live interface. The kernel queues copies, which a thread or a command counts. */
#include <netpacket/packet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "embedded.h"
#include "hwcnt_interface.h"
#include "hwcnt_tap.h"

struct live {
	struct tap *tap;
	struct own_file sender; /* not the tap's socket, which would not hear its own frames */
	unsigned int index;
	u8 mac[6];
};

static u32 query_mtu(struct embedded_device *device)
{
	struct live *live = device->source;

	return interface_query_mtu(live->sender.number, live->index);
}

static void count_frame(void *argument, struct hwcnt_frame *frame)
{
	embedded_receive(argument, frame, false);
}

static void catch_up(struct embedded_device *device)
{
	struct live *live = device->source;
	enum tap_status status = TAP_EMPTY;

	pthread_mutex_lock(&device->source_lock);
	if (!device->gone)
		status = tap_read(live->tap, count_frame, device);
	device->defers_failure_message = !tap_is_owned(live->tap);
	if (status == TAP_OVERFLOW)
		embedded_device_lose(
			device,
			"frames came faster than they were counted, and its ring overflowed");
	else if (status == TAP_UNSPLIT)
		embedded_device_lose(
			device,
			"this kernel cannot give the segment size of a merged buffer (UDP needs Linux 6.2); "
			"use 'ethtool -K IF gro off tx-udp-segmentation off tx-sctp-segmentation off', "
			"also on a veth's peer");
	else if (status == TAP_GONE)
		embedded_device_lose(
			device, "its interface has gone, or the program has closed its socket");
	pthread_mutex_unlock(&device->source_lock);
}

static void *listen_forever(void *argument)
{
	struct embedded_device *device = argument;
	struct live *live = device->source;

	while (!device->gone) {
		tap_wait(live->tap);
		catch_up(device);
	}
	return NULL;
}

static int query_link(struct embedded_device *device, struct hwcnt_link *link)
{
	struct live *live = device->source;

	return interface_query_link(own_fd(&live->sender), live->index, link) ? EIO : 0;
}

/* The tap hears these frames, and counts them. */
static u32 transmit(struct embedded_device *device, struct mmsghdr *messages, u32 count)
{
	int sender = own_fd(&((struct live *)device->source)->sender);

	if (sender < 0) {
		embedded_device_lose(device, "the program has closed its socket");
		embedded_tell_failure(device);
		return 0;
	}
	for (u32 done = 0; done < count;) {
		int sent = sendmmsg(sender, messages + done, count - done, 0);

		if (sent > 0)
			done += sent;
		else if (errno != EINTR)
			done++;
	}
	return count;
}

static int filter(struct embedded_device *device, const u8 *mac, bool adds)
{
	struct live *live = device->source;
	struct packet_mreq request = {
		.mr_ifindex = live->index,
		.mr_type = mac[0] & 1 ? PACKET_MR_MULTICAST : PACKET_MR_UNICAST,
		.mr_alen = sizeof(live->mac),
	};

	/* The interface's own address needs no entry, and one could make it promiscuous. */
	if (!memcmp(mac, live->mac, sizeof(live->mac)))
		return 0;
	memcpy(request.mr_address, mac, request.mr_alen);
	if (setsockopt(own_fd(&live->sender), SOL_PACKET,
		       adds ? PACKET_ADD_MEMBERSHIP : PACKET_DROP_MEMBERSHIP, &request,
		       sizeof(request)))
		return errno;
	return 0;
}

static int start_listening(struct embedded_device *device)
{
	struct live *live = device->source;
	struct sockaddr_ll address = { .sll_family = AF_PACKET, .sll_ifindex = live->index };
	struct hwcnt_link link;
	int error;

	live->sender = own_file_adopt(socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0));
	if (live->sender.number < 0 ||
	    bind(live->sender.number, (struct sockaddr *)&address, sizeof(address)))
		return errno;
	error = interface_query_link(live->sender.number, live->index, &link);
	if (!error)
		error = tap_open_splitting(live->index, &live->tap);
	if (error)
		return error;
	memcpy(live->mac, link.mac, sizeof(live->mac));
	return run_start_thread(listen_forever, device);
}

static int open_live(struct embedded_device *device)
{
	struct live *live = calloc(1, sizeof(*live));
	int error;

	if (!live)
		return ENOMEM;
	live->index = embedded_interface();
	device->source = live;
	error = start_listening(device);
	if (error) {
		run_complain("interface %u: %s", live->index, tap_strerror(error));
		if (live->tap)
			tap_close(live->tap);
		own_file_close(&live->sender);
		free(live);
	}
	return error;
}

static void prepare_fork(struct embedded_device *device)
{
	tap_prepare_fork(((struct live *)device->source)->tap);
}

static int resume_in_child(struct embedded_device *device)
{
	int error = tap_resume_in_child(((struct live *)device->source)->tap);

	return error ?: run_start_thread(listen_forever, device);
}

const struct source_ops live_source = {
	.open = open_live,
	.prepare_fork = prepare_fork,
	.resume_in_child = resume_in_child,
	.query_link = query_link,
	.mtu = query_mtu,
	.catch_up = catch_up,
	.transmit = transmit,
	.filter = filter,
};
