// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <net/ethernet.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <pcap/sll.h>

#include "hwcnt_capture.h"
#include "hwcnt_own_file.h"

#define ERF_TYPE_INFINIBAND 21
#define ERF_EXTENDED 0x80 /* in the type of a header that another follows */
#define ERF_EXTENSION_SIZE 8
#define LRH_SIZE 8

struct erf_header {
	u64 time;
	u8 type;
	u8 flags;
	u16 record_length;
	u16 losses;
	u16 wire_length;
};

static bool is_known(int link_type)
{
	return link_type == DLT_EN10MB || link_type == DLT_LINUX_SLL ||
	       link_type == DLT_LINUX_SLL2 || link_type == DLT_RAW || link_type == DLT_IPV4 ||
	       link_type == DLT_IPV6 || link_type == DLT_ERF;
}

/* A forked child shares its parent's file offsets, and its exit() would move them. */
struct private_place {
	struct own_file file;
	off_t offset;
	char buffer[64 << 10]; /* larger than stdio's, since each read takes two system calls */
};

static ssize_t read_at_place(void *cookie, char *buffer, size_t size)
{
	struct private_place *place = cookie;
	ssize_t length = pread(own_fd(&place->file), buffer, size, place->offset);

	place->offset += MAX(length, 0);
	return length;
}

static int close_place(void *cookie)
{
	own_file_close(&((struct private_place *)cookie)->file);
	free(cookie);
	return 0;
}

static FILE *open_privately(const char *path)
{
	const cookie_io_functions_t functions = { .read = read_at_place, .close = close_place };
	struct private_place *place = calloc(1, sizeof(*place));
	FILE *file = NULL;

	if (!place)
		return NULL;
	place->file = own_file_adopt(open(path, O_RDONLY | O_CLOEXEC));
	if (place->file.number >= 0)
		file = fopencookie(place, "r", functions);
	if (!file) {
		int cause = errno;

		close_place(place);
		errno = cause;
		return NULL;
	}
	setvbuf(file, place->buffer, _IOFBF, sizeof(place->buffer));
	return file;
}

pcap_t *capture_open(const char *path, char error[PCAP_ERRBUF_SIZE])
{
	FILE *file = open_privately(path);

	if (!file) {
		snprintf(error, PCAP_ERRBUF_SIZE, "%m");
		return NULL;
	}
	return capture_open_stream(file, error);
}

pcap_t *capture_open_stream(FILE *file, char error[PCAP_ERRBUF_SIZE])
{
	pcap_t *pcap = pcap_fopen_offline(file, error);

	if (!pcap) {
		fclose(file);
		return NULL;
	}
	if (!is_known(pcap_datalink(pcap))) {
		snprintf(error, PCAP_ERRBUF_SIZE,
			 "link type '%s' is not Ethernet, Linux cooked, raw IP or ERF",
			 pcap_datalink_val_to_description_or_dlt(pcap_datalink(pcap)));
		pcap_close(pcap);
		return NULL;
	}
	return pcap;
}

bool capture_is_truncated(pcap_t *pcap)
{
	return feof(pcap_file(pcap));
}

/* Takes off a header that was not on the wire. Returns false if it was not captured whole. */
static bool pull(struct hwcnt_frame *frame, void *header, u32 size)
{
	bool whole = frame->captured >= size;

	if (whole) {
		memcpy(header, frame->data, size);
		frame->data += size;
	}
	frame->captured -= MIN(frame->captured, size);
	frame->length -= MIN(frame->length, size);
	return whole;
}

static void describe_cooked(struct hwcnt_frame *frame)
{
	const u8 *start = frame->data;
	struct sll_header header;

	if (!pull(frame, &header, sizeof(header)))
		return;
	frame->ether_type = ntohs(header.sll_protocol);
	if (ntohs(header.sll_halen) == ETH_ALEN)
		frame->src_mac = start + offsetof(struct sll_header, sll_addr);
}

static void describe_cooked_v2(struct hwcnt_frame *frame)
{
	const u8 *start = frame->data;
	struct sll2_header header;

	if (!pull(frame, &header, sizeof(header)))
		return;
	frame->ether_type = ntohs(header.sll2_protocol);
	if (header.sll2_halen == ETH_ALEN)
		frame->src_mac = start + offsetof(struct sll2_header, sll2_addr);
}

/* A record of another type than InfiniBand becomes a frame with no content. */
static void describe_erf(struct hwcnt_frame *frame)
{
	u8 extension[ERF_EXTENSION_SIZE];
	struct erf_header header = {};
	bool whole = pull(frame, &header, sizeof(header));

	extension[0] = header.type;
	while (whole && extension[0] & ERF_EXTENDED)
		whole = pull(frame, extension, sizeof(extension));
	frame->length = ntohs(header.wire_length);
	frame->bytes = frame->length;
	frame->captured = MIN(frame->captured, frame->length);
	frame->framing = HWCNT_FRAMING_INFINIBAND;
	if (!whole || (header.type & ~ERF_EXTENDED) != ERF_TYPE_INFINIBAND) {
		frame->framing = HWCNT_FRAMING_NETWORK;
		frame->captured = 0;
	}
	frame->linear = frame->captured;

	/* Recorders differ on the link's own CRC, which the packet's length leaves out. */
	if (frame->captured >= LRH_SIZE)
		frame->bytes =
			MIN(frame->length, 4u * ((frame->data[4] & 7) << 8 | frame->data[5]));
}

static const struct hwcnt_frame *withhold(const struct hwcnt_frame *frame, u32 index)
{
	return NULL;
}

void capture_frame(struct hwcnt_frame *frame, int link_type, const struct pcap_pkthdr *header,
		   const u8 *data)
{
	*frame = (struct hwcnt_frame){
		.data = data,
		.captured = MIN(header->caplen, header->len),
		.length = header->len,
		.packets = 1,
		.direction = HWCNT_RX,
		.time_ns = header->ts.tv_sec * 1000000000ull + header->ts.tv_usec * 1000ull,
	};

	/* No QP gets a part of a frame as if it were the whole. */
	if (header->caplen < header->len || link_type == DLT_ERF)
		frame->as_on_wire = withhold;
	if (link_type == DLT_ERF) {
		describe_erf(frame);
		return;
	}
	if (link_type == DLT_LINUX_SLL)
		describe_cooked(frame);
	else if (link_type == DLT_LINUX_SLL2)
		describe_cooked_v2(frame);
	else if (link_type != DLT_EN10MB && frame->captured)
		frame->ether_type = data[0] >> 4 == 6 ? ETHERTYPE_IPV6 : ETHERTYPE_IP;

	frame->linear = frame->captured;
	frame->bytes = frame->length;
	if (link_type != DLT_EN10MB) {
		frame->framing = HWCNT_FRAMING_NETWORK;
		frame->bytes += ETH_HLEN;
	}
}
