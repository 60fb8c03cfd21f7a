// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <err.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "rig.h"

/* Taps send frames, and see a received one before the device does. */
static int netdev_tap, peer_tap;
/* Bound to a protocol, so it sees a frame only if the device lets it through. */
static int host_stack;
static cpu_set_t allowed_cpus;

const char *required_env(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		errx(1, "%s is not set", name);
	return value;
}

static int packet_socket(const char *ifname, uint16_t protocol)
{
	struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(protocol),
		.sll_ifindex = (int)if_nametoindex(ifname),
	};
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);

	if (!address.sll_ifindex || fd < 0 ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "cannot open a packet socket on %s", ifname);
	return fd;
}

void wire_open(void)
{
	netdev_tap = packet_socket(required_env("HWCNT_TEST_NETDEV"), ETH_P_ALL);
	host_stack = packet_socket(required_env("HWCNT_TEST_NETDEV"), ETH_P_IP);
	peer_tap = packet_socket(required_env("HWCNT_TEST_PEER"), ETH_P_ALL);
	if (sched_getaffinity(0, sizeof(allowed_cpus), &allowed_cpus))
		err(1, "sched_getaffinity");
}

/* Taking the CPUs in turn makes every total a sum over CPUs. */
static void pin_to_next_cpu(void)
{
	static unsigned int cpu;
	cpu_set_t set;

	do
		cpu = (cpu + 1) % CPU_SETSIZE;
	while (!CPU_ISSET(cpu, &allowed_cpus));
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	assert_return_code(sched_setaffinity(0, sizeof(set), &set), errno);
}

static bool take_frame(int fd, int timeout_ms)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };
	char byte;

	return poll(&pollfd, 1, timeout_ms) == 1 && recv(fd, &byte, sizeof(byte), 0) > 0;
}

/*
 * Returns false if the frame was dropped on its way out.
 *
 * A veth frame is received in a softirq on the CPU that sent it. So once a thread pinned to that
 * CPU has the frame from the far tap, the rest of the receive path has run too.
 */
static bool cross(int from, int to, const struct frame_desc *desc)
{
	struct frame frame;
	bool sent;

	frame_build(&frame, desc);
	pin_to_next_cpu();
	sent = send(from, frame.data, frame.length, 0) >= 0;
	if (sent)
		assert_true(take_frame(to, DEADLINE_MS));
	else
		assert_int_equal(errno, ENOBUFS);
	assert_return_code(sched_setaffinity(0, sizeof(allowed_cpus), &allowed_cpus), errno);
	return sent;
}

unsigned int wire_receive(const struct frame_desc *desc, unsigned int count)
{
	unsigned int delivered = 0;

	while (count--) {
		assert_true(cross(peer_tap, netdev_tap, desc));
		delivered += take_frame(host_stack, 0);
	}
	return delivered;
}

unsigned int wire_send(const struct frame_desc *desc, unsigned int count)
{
	unsigned int delivered = 0;

	while (count--)
		delivered += cross(netdev_tap, peer_tap, desc) || take_frame(peer_tap, 0);
	return delivered;
}

void wire_take_sent(struct frame *frame)
{
	assert_int_equal(poll(&(struct pollfd){ .fd = peer_tap, .events = POLLIN }, 1, DEADLINE_MS),
			 1);
	frame->length = recv(peer_tap, frame->data, sizeof(frame->data), 0);
}

void wire_forget(void)
{
	while (take_frame(peer_tap, 0) || take_frame(netdev_tap, 0))
		continue;
}
