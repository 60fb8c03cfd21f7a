// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A packet socket's ring. libpcap would not do: it gives a slot back once it has been read, so that
 * a parent and its child take each other's frames, and it loses an interface that is renamed.
 *
 * Each process has its own position in the ring. Only the owner gives slots back to the kernel, and
 * after a fork it leaves the newest half for the others. The owner is whoever has the lock on the
 * shared page's file, which a fork does not pass on and an exit frees.
 *
 * Of a frame that is longer than a slot, the kernel also puts a whole copy in the socket's queue,
 * if that has room. Only the owner reads those.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <net/ethernet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <linux/if_packet.h>

#include "hwcnt_capture.h"
#include "hwcnt_interface.h"
#include "hwcnt_tap.h"
#include "segments.h"

/* A ring's slots are all of one size, so the longest frames would leave it too few. */
#define LONGEST_MTU 9216
#define RING_BYTES (64 << 20)
#define BLOCK_BYTES (128 << 10)
/* The kernel's header, and what it leaves free in order to align the network header. */
#define SLOT_OVERHEAD (TPACKET_ALIGN(TPACKET2_HDRLEN) + 2 * TPACKET_ALIGNMENT)
/* With BIG TCP. */
#define LONGEST_BUFFER (512 << 10)
/* The socket hears nothing when an interface that is down is deleted. */
#define DOWN_POLL_MS 10

struct shared_page {
	u64 released; /* the position of the oldest frame that the ring still holds */
	u64 dequeued; /* the frames before this position have no copy in the queue any more */
	u64 accepted; /* by the ring, when the kernel was last asked for its drops */
	u64 released_then;
	bool has_followers;
	u8 loss; /* 0, TAP_OVERFLOW or TAP_UNSPLIT */
};

struct splitter {
	struct virtio_net_hdr offloads;
	u8 buffer[LONGEST_BUFFER]; /* follows that header, as the socket gives it */
	u8 segment[SEGMENT_MAX_SIZE];
};

struct tap {
	unsigned int index;
	int socket;
	int poller;
	int page_file;
	u8 *ring;
	struct shared_page *shared;
	struct splitter *splitter; /* or NULL */
	u32 slot_size;
	u32 slots_per_block;
	u32 slots;

	u64 position;
	bool is_owner;
	bool is_down; /* belongs to the thread that waits */
	u64 copy[(SLOT_OVERHEAD + LONGEST_MTU + 64) / sizeof(u64)];
};

static struct tpacket2_hdr *slot_at(const struct tap *tap, u64 position)
{
	u32 slot = position % tap->slots;

	return (void *)(tap->ring + (size_t)(slot / tap->slots_per_block) * BLOCK_BYTES +
			(size_t)(slot % tap->slots_per_block) * tap->slot_size);
}

/* The length is cleared first, so that a follower cannot take the slot for one of the next lap. */
static void release_slots(struct tap *tap)
{
	u32 kept = hwcnt_load(&tap->shared->has_followers) ? tap->slots / 2 : 0;

	for (u64 oldest = tap->shared->released; oldest + kept < tap->position; oldest++) {
		struct tpacket2_hdr *slot = slot_at(tap, oldest);

		hwcnt_store(&slot->tp_len, 0);
		hwcnt_store_release(&tap->shared->released, oldest + 1);
		hwcnt_store_release(&slot->tp_status, TP_STATUS_KERNEL);
	}
}

static void try_to_own(struct tap *tap)
{
	struct tpacket2_hdr *last;

	tap->is_owner = !fcntl(tap->page_file, F_SETLK, &(struct flock){ .l_type = F_WRLCK });
	if (!tap->is_owner)
		return;
	/* The last owner may have ended in the middle of releasing a slot. */
	last = slot_at(tap, tap->shared->released + tap->slots - 1);
	if (hwcnt_load_acquire(&last->tp_status) & TP_STATUS_USER && !hwcnt_load(&last->tp_len))
		hwcnt_store_release(&last->tp_status, TP_STATUS_KERNEL);
}

static enum tap_status next_slot(struct tap *tap, const struct tpacket2_hdr **next)
{
	struct tpacket2_hdr *slot = slot_at(tap, tap->position);
	bool is_filled;

	if (tap->position - hwcnt_load_acquire(&tap->shared->released) >= tap->slots)
		return TAP_OVERFLOW;
	is_filled = hwcnt_load_acquire(&slot->tp_len) &&
		    hwcnt_load_acquire(&slot->tp_status) & TP_STATUS_USER;
	*next = slot;
	if (!tap->is_owner) {
		if (is_filled)
			*next = memcpy(tap->copy, slot, tap->slot_size);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (hwcnt_load(&tap->shared->released) > tap->position ||
		    (is_filled && !(*next)->tp_len))
			return TAP_OVERFLOW;
	}
	return is_filled ? TAP_FRAME : TAP_EMPTY;
}

/* Copies of earlier frames are still queued if this process has read those as a follower. */
static bool dequeue_copy(struct tap *tap, const struct tpacket2_hdr *slot)
{
	struct splitter *splitter = tap->splitter;
	ssize_t size;

	if (!splitter || !(slot->tp_status & TP_STATUS_COPY) || !tap->is_owner ||
	    tap->position < tap->shared->dequeued)
		return false;
	tap->shared->dequeued = tap->position + 1;
	do {
		size = recv(tap->socket, splitter, offsetof(struct splitter, segment),
			    MSG_DONTWAIT | MSG_TRUNC);
		if (size == (ssize_t)(sizeof(splitter->offloads) + slot->tp_len) &&
		    !memcmp(splitter->buffer, (const u8 *)slot + slot->tp_mac, slot->tp_snaplen))
			return slot->tp_len <= sizeof(splitter->buffer);
	} while (size >= 0 || errno == ENETDOWN);
	return false;
}

static void describe(struct tap *tap, const struct tpacket2_hdr *slot, struct hwcnt_frame *frame)
{
	const struct sockaddr_ll *origin =
		(const void *)((const u8 *)slot + TPACKET_ALIGN(sizeof(*slot)));
	struct capture_record record = {
		.data = (const u8 *)slot + slot->tp_mac,
		.captured = slot->tp_snaplen,
		.length = slot->tp_len,
		.time_ns = slot->tp_sec * 1000000000ull + slot->tp_nsec,
		.link_type = DLT_EN10MB,
	};

	if (dequeue_copy(tap, slot)) {
		record.data = tap->splitter->buffer;
		record.captured = record.length;
	}
	capture_frame(frame, &record);
	frame->direction = origin->sll_pkttype == PACKET_OUTGOING ? HWCNT_TX : HWCNT_RX;
	if (slot->tp_status & TP_STATUS_VLAN_VALID) {
		frame->has_vlan = true;
		frame->vlan_type = slot->tp_vlan_tpid;
		frame->vlan_tci = slot->tp_vlan_tci;
		frame->bytes += HWCNT_VLAN_SIZE;
	}
}

/* Asking resets the kernel's count, so the answer is kept for all. */
static void note_drops(struct tap *tap)
{
	struct shared_page *shared = tap->shared;
	struct tpacket_stats stats;
	socklen_t size = sizeof(stats);

	if (!tap->is_owner || getsockopt(tap->socket, SOL_PACKET, PACKET_STATISTICS, &stats, &size))
		return;
	shared->accepted += stats.tp_packets - stats.tp_drops;
	if (stats.tp_drops && !shared->loss) {
		bool had_room = shared->accepted < shared->released_then + tap->slots;

		hwcnt_store_release(&shared->loss,
				    had_room && tap->splitter ? TAP_UNSPLIT : TAP_OVERFLOW);
	}
	shared->released_then = shared->released;
}

static bool is_bound(const struct tap *tap)
{
	struct sockaddr_ll address = {};
	socklen_t size = sizeof(address);

	return !getsockname(tap->socket, (struct sockaddr *)&address, &size) &&
	       address.sll_family == AF_PACKET && address.sll_ifindex == (int)tap->index;
}

enum tap_status tap_drain(struct tap *tap, void (*take)(void *argument, struct hwcnt_frame *frame),
			  void *argument)
{
	enum tap_status status = TAP_EMPTY;
	const struct tpacket2_hdr *slot;
	struct hwcnt_frame frame;

	/* One lap includes all that had arrived before. */
	for (u32 left = tap->slots; left && (status = next_slot(tap, &slot)) == TAP_FRAME; left--) {
		describe(tap, slot, &frame);
		if (tap->splitter) {
			struct virtio_net_hdr offloads;

			memcpy(&offloads, (const u8 *)slot + slot->tp_mac - sizeof(offloads),
			       sizeof(offloads));
			segments_take(&frame, &offloads, tap->splitter->segment, take, argument);
		} else {
			take(argument, &frame);
		}
		tap->position++;
		if (tap->is_owner)
			release_slots(tap);
	}
	return status;
}

enum tap_status tap_read(struct tap *tap, void (*take)(void *argument, struct hwcnt_frame *frame),
			 void *argument)
{
	enum tap_status status;

	if (!is_bound(tap))
		return TAP_GONE;
	if (!tap->is_owner)
		try_to_own(tap);
	/* Once a slot is free again, a follower can no longer tell that the ring was full. */
	if (hwcnt_load(&tap->shared->has_followers))
		note_drops(tap);

	status = tap_drain(tap, take, argument);
	note_drops(tap);
	if (status == TAP_OVERFLOW)
		return TAP_OVERFLOW;
	return hwcnt_load_acquire(&tap->shared->loss) ?: TAP_EMPTY;
}

void tap_wait(struct tap *tap)
{
	struct epoll_event event = {};
	struct hwcnt_link link;
	int error;

	if (epoll_wait(tap->poller, &event, 1, tap->is_down ? DOWN_POLL_MS : -1) < 0)
		usleep(DOWN_POLL_MS * 1000);
	if (!(event.events & EPOLLERR) && !tap->is_down)
		return;
	getsockopt(tap->socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) });
	tap->is_down = interface_query_link(tap->socket, tap->index, &link) || !link.enabled;
}

/* By edge, since the socket is readable for as long as the ring keeps frames for others. */
static int create_poller(struct tap *tap)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	tap->poller = epoll_create1(EPOLL_CLOEXEC);
	return tap->poller < 0 || epoll_ctl(tap->poller, EPOLL_CTL_ADD, tap->socket, &event) ?
		       errno :
		       0;
}

void tap_prepare_fork(struct tap *tap)
{
	hwcnt_store(&tap->shared->has_followers, true);
}

int tap_resume_in_child(struct tap *tap)
{
	tap->is_owner = false;
	close(tap->poller);
	return create_poller(tap);
}

int tap_socket(const struct tap *tap)
{
	return tap->socket;
}

bool tap_is_owned(const struct tap *tap)
{
	return tap->is_owner;
}

static void *map_shared(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static int start_splitting(struct tap *tap)
{
	/* The kernel doubles the size. */
	const int on = 1, size = RING_BYTES / 2;

	tap->splitter = malloc(sizeof(*tap->splitter));
	if (!tap->splitter)
		return ENOMEM;
	if (setsockopt(tap->socket, SOL_PACKET, PACKET_VNET_HDR, &on, sizeof(on)) ||
	    setsockopt(tap->socket, SOL_PACKET, PACKET_COPY_THRESH, &on, sizeof(on)))
		return errno;
	/* Without CAP_NET_ADMIN, net.core.rmem_max is the limit. */
	if (setsockopt(tap->socket, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) &&
	    setsockopt(tap->socket, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size)))
		return errno;
	return 0;
}

static int create_ring(struct tap *tap, u32 mtu)
{
	const int version = TPACKET_V2;
	struct tpacket_req request = { BLOCK_BYTES, RING_BYTES / BLOCK_BYTES, 0, 0 };
	u32 snap_length = MIN(mtu, LONGEST_MTU) + ETH_HLEN + 2 * HWCNT_VLAN_SIZE;

	tap->slot_size = request.tp_frame_size = TPACKET_ALIGN(SLOT_OVERHEAD + snap_length);
	tap->slots_per_block = BLOCK_BYTES / tap->slot_size;
	tap->slots = request.tp_frame_nr = tap->slots_per_block * request.tp_block_nr;
	if (setsockopt(tap->socket, SOL_PACKET, PACKET_VERSION, &version, sizeof(version)) ||
	    setsockopt(tap->socket, SOL_PACKET, PACKET_RX_RING, &request, sizeof(request)))
		return errno;
	tap->ring = map_shared(tap->socket, RING_BYTES);
	return tap->ring ? 0 : errno;
}

static int create_shared_page(struct tap *tap)
{
	tap->page_file = memfd_create("hwcnt-tap", MFD_CLOEXEC);
	if (tap->page_file < 0 || ftruncate(tap->page_file, sizeof(*tap->shared)))
		return errno;
	tap->shared = map_shared(tap->page_file, sizeof(*tap->shared));
	if (!tap->shared)
		return errno;
	try_to_own(tap);
	return tap->is_owner ? 0 : errno;
}

static int start(struct tap *tap, bool splits)
{
	const struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_ALL),
		.sll_ifindex = tap->index,
	};
	struct hwcnt_link link;
	int error;

	tap->socket = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	if (tap->socket < 0)
		return errno;
	error = interface_query_link(tap->socket, tap->index, &link);
	if (!error && splits)
		error = start_splitting(tap);
	if (!error)
		error = create_ring(tap, link.mtu);
	if (!error)
		error = create_shared_page(tap);
	if (!error)
		error = create_poller(tap);
	if (!error && bind(tap->socket, (const struct sockaddr *)&address, sizeof(address)))
		error = errno;
	return error;
}

static int open_tap(unsigned int index, bool splits, struct tap **opened)
{
	struct tap *tap = malloc(sizeof(*tap));
	int error;

	if (!tap)
		return ENOMEM;
	*tap = (struct tap){ .index = index, .socket = -1, .poller = -1, .page_file = -1 };
	error = start(tap, splits);
	if (error)
		tap_close(tap);
	else
		*opened = tap;
	return error;
}

int tap_open(unsigned int index, struct tap **opened)
{
	return open_tap(index, false, opened);
}

int tap_open_splitting(unsigned int index, struct tap **opened)
{
	return open_tap(index, true, opened);
}

void tap_close(struct tap *tap)
{
	if (tap->ring)
		munmap(tap->ring, RING_BYTES);
	if (tap->shared)
		munmap(tap->shared, sizeof(*tap->shared));
	close(tap->page_file);
	close(tap->poller);
	close(tap->socket);
	free(tap->splitter);
	free(tap);
}

const char *tap_strerror(int error)
{
	if (error == EPERM || error == EACCES)
		return "listening to an interface needs CAP_NET_RAW";
	if (error == EMEDIUMTYPE)
		return "not an Ethernet interface";
	return error == ENODEV ? "no such interface" : strerror(error);
}
