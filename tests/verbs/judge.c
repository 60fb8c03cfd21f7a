// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_packet.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "judge.h"
#include "rig.h"

#define ADDRESSES_SIZE (ETH_HLEN - ETHER_TYPE_LEN)
#define TAG_SIZE 4

static int loopback;

static void turn_on(const char *path)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, "1", 1) != 1)
		err(1, "cannot write %s", path);
	close(fd);
}

/* Only this thread enters the namespace, which its socket then keeps. */
static void *open_in_namespace(void *unused)
{
	struct sockaddr_ll address = { .sll_family = AF_PACKET, .sll_protocol = htons(ETH_P_ALL) };
	struct ifreq up = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int on = 1;

	if (unshare(CLONE_NEWNET))
		err(1, "cannot make a network namespace");
	turn_on("/proc/sys/net/ipv4/conf/lo/route_localnet");
	turn_on("/proc/sys/net/ipv4/conf/lo/accept_local");
	address.sll_ifindex = (int)if_nametoindex("lo");
	loopback = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	if (loopback < 0 || ioctl(loopback, SIOCSIFFLAGS, &up) ||
	    setsockopt(loopback, SOL_PACKET, PACKET_IGNORE_OUTGOING, &on, sizeof(on)) ||
	    bind(loopback, (struct sockaddr *)&address, sizeof(address)))
		err(1, "cannot open a packet socket on a new loopback");
	return NULL;
}

int judge_open(void **state)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, open_in_namespace, NULL) || pthread_join(thread, NULL);
}

int judge_close(void **state)
{
	return close(loopback);
}

static bool take_frame(int timeout_ms)
{
	char byte;

	return poll(&(struct pollfd){ .fd = loopback, .events = POLLIN }, 1, timeout_ms) == 1 &&
	       recv(loopback, &byte, sizeof(byte), 0) > 0;
}

static bool is_tag(const uint8_t *bytes)
{
	int type = bytes[0] << 8 | bytes[1];

	return type == ETH_P_8021Q || type == ETH_P_8021AD;
}

/* A loopback's address is all zeros, and it has no VLANs. */
bool judge_answers(const struct frame *frame, int timeout_ms)
{
	uint8_t bare[FRAME_MAX_LENGTH] = {};
	size_t type = ADDRESSES_SIZE;

	while (is_tag(frame->data + type))
		type += TAG_SIZE;
	memcpy(bare + ADDRESSES_SIZE, frame->data + type, frame->length - type);
	assert_return_code(send(loopback, bare, ADDRESSES_SIZE + frame->length - type, 0), errno);
	/* The frame itself comes back first. */
	assert_true(take_frame(DEADLINE_MS));
	return take_frame(timeout_ms);
}
