// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Packets arrive through a packet socket, since the ICRC covers the IP header. It has a ring, which
 * unlike a socket's queue can be made large without CAP_NET_ADMIN.
 */
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/if_packet.h>

#include "state.h"

/* The kernel puts the network header at 80. */
#define SLOT_SIZE TPACKET_ALIGN(80 + ROCE_MAX_FRAME)
#define BLOCK_BYTES (128 << 10)
#define SLOTS_PER_BLOCK (BLOCK_BYTES / SLOT_SIZE)
/* About 15,000 packets: the windows of 30 QPs. */
#define BLOCKS 512
#define SLOTS (SLOTS_PER_BLOCK * BLOCKS)
#define RING_BYTES ((size_t)BLOCKS * BLOCK_BYTES)
/* Under the port's lock, which the packets on their way out need too. */
#define PACKETS_AT_ONCE 64

#define VLAN_ID_BITS 0xfff
#define UDP_DESTINATION 2
#define IPV4_OFFSET 12

/* RoCEv2 for this interface's MAC, and not for a VLAN on top of it. */
static int attach_filter(int fd)
{
	enum {
		IS_UNTAGGED = 6,
		IPV6 = 15,
		PORT = 19,
		ACCEPT,
		REJECT
	};
#define TO(target, from) ((target) - (from)-1)
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_PKTTYPE),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PACKET_HOST, 0, TO(REJECT, 1)),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_VLAN_TAG_PRESENT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, TO(IS_UNTAGGED, 3), 0),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_VLAN_TAG),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, VLAN_ID_BITS, TO(REJECT, 5), 0),
		[IS_UNTAGGED] = BPF_STMT(BPF_LD | BPF_H | BPF_ABS, ETH_HLEN - 2),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETHERTYPE_IP, 0, TO(IPV6, 7)),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, ETH_HLEN + offsetof(struct iphdr, protocol)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, IPPROTO_UDP, 0, TO(REJECT, 9)),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, ETH_HLEN + offsetof(struct iphdr, frag_off)),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, IP_MF | IP_OFFMASK, TO(REJECT, 11), 0),
		BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, ETH_HLEN),
		BPF_STMT(BPF_LD | BPF_H | BPF_IND, ETH_HLEN + UDP_DESTINATION),
		BPF_STMT(BPF_JMP | BPF_JA, TO(PORT, 14)),
		[IPV6] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETHERTYPE_IPV6, 0, TO(REJECT, IPV6)),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, ETH_HLEN + offsetof(struct ip6_hdr, ip6_nxt)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, IPPROTO_UDP, 0, TO(REJECT, 17)),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS,
			 ETH_HLEN + sizeof(struct ip6_hdr) + UDP_DESTINATION),
		[PORT] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ROCE_UDP_PORT, 0, TO(REJECT, PORT)),
		[ACCEPT] = BPF_STMT(BPF_RET | BPF_K, ROCE_MAX_FRAME),
		[REJECT] = BPF_STMT(BPF_RET | BPF_K, 0),
	};
#undef TO
	const struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter));
}

static int start(struct listener *listener, unsigned int interface)
{
	const struct tpacket_req request = { BLOCK_BYTES, BLOCKS, SLOT_SIZE, SLOTS };
	const struct sockaddr_ll address = { .sll_family = AF_PACKET,
					     .sll_protocol = htons(ETH_P_ALL),
					     .sll_ifindex = interface };
	const int version = TPACKET_V2, on = 1, fd = listener->socket;

	if (attach_filter(fd) ||
	    setsockopt(fd, SOL_PACKET, PACKET_IGNORE_OUTGOING, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_PACKET, PACKET_VERSION, &version, sizeof(version)) ||
	    setsockopt(fd, SOL_PACKET, PACKET_RX_RING, &request, sizeof(request)) ||
	    bind(fd, (const struct sockaddr *)&address, sizeof(address)))
		return errno;
	listener->ring = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	return listener->ring == MAP_FAILED ? errno : 0;
}

int listener_open(struct listener *listener, unsigned int interface)
{
	int error;

	listener->socket = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	if (listener->socket < 0)
		return errno;
	error = start(listener, interface);
	if (error)
		close(listener->socket);
	return error;
}

void listener_close(struct listener *listener)
{
	munmap(listener->ring, RING_BYTES);
	close(listener->socket);
}

/* NULL until the kernel has filled it. */
static struct tpacket2_hdr *next_slot(const struct listener *listener)
{
	struct tpacket2_hdr *slot =
		(void *)(listener->ring + listener->next_slot / SLOTS_PER_BLOCK * BLOCK_BYTES +
			 listener->next_slot % SLOTS_PER_BLOCK * SLOT_SIZE);

	return hwcnt_load_acquire(&slot->tp_status) & TP_STATUS_USER ? slot : NULL;
}

/* The filter has made sure that the IP header is there. */
static bool has_own_address(const struct run *run, const u8 *frame, size_t in_ipv4, size_t in_ipv6)
{
	union hwcnt_address address = { .bytes = { [10] = 0xff, [11] = 0xff } };
	const u8 *ip = frame + ETH_HLEN;

	if ((frame[ETH_HLEN - 2] << 8 | frame[ETH_HLEN - 1]) == ETHERTYPE_IPV6)
		memcpy(&address, ip + in_ipv6, sizeof(address));
	else
		memcpy(address.bytes + IPV4_OFFSET, ip + in_ipv4, sizeof(struct in_addr));
	return run_find_gid(run, &address) >= 0;
}

/*
 * The host may also be a router. A source of the device's own is forged, and would let another host
 * into the connections and the loopback listeners of the run.
 */
static bool is_for_device(const struct run *run, const u8 *frame)
{
	return has_own_address(run, frame, offsetof(struct iphdr, daddr),
			       offsetof(struct ip6_hdr, ip6_dst)) &&
	       !has_own_address(run, frame, offsetof(struct iphdr, saddr),
				offsetof(struct ip6_hdr, ip6_src));
}

static void await_packet(const struct listener *listener)
{
	struct pollfd news = { .fd = listener->socket, .events = POLLIN };
	int error;

	/* An interface that goes down leaves an error, which would end every wait. */
	if (poll(&news, 1, -1) > 0 && news.revents & POLLERR)
		getsockopt(listener->socket, SOL_SOCKET, SO_ERROR, &error,
			   &(socklen_t){ sizeof(error) });
}

void listener_serve(struct listener *listener, struct roce_port *port)
{
	struct tpacket2_hdr *slot;

	while (!next_slot(listener))
		await_packet(listener);
	roce_port_lock(port);
	for (u32 i = 0; i < PACKETS_AT_ONCE && (slot = next_slot(listener)); i++) {
		const u8 *frame = (const u8 *)slot + slot->tp_mac;

		/* One that is cut short is too long for RoCE, and is counted as malformed. */
		if (is_for_device(roce_port_run(port), frame))
			roce_port_take_from_uplink(port, frame, slot->tp_snaplen);
		hwcnt_store_release(&slot->tp_status, TP_STATUS_KERNEL);
		listener->next_slot = (listener->next_slot + 1) % SLOTS;
	}
	roce_port_unlock(port);
}
