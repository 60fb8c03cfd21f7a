// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Writes packets with random fields, and reads them back. Given a path, it also saves them there,
 * and lists the fields in their order in tests/captures/test_headers.py.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <pcap/pcap.h>

#include "hwcnt_fw.h"
#include "hwcnt_headers.h"

#define LONGEST_PAYLOAD 70
#define LOW_24 0xffffff

struct packet {
	struct hwcnt_route route;
	struct hwcnt_headers headers;
	struct hwcnt_packet_layout layout;
	u8 data[HWCNT_MAX_HEADERS_SIZE + LONGEST_PAYLOAD + HWCNT_MAX_TRAILER_SIZE];
};

static u64 draw(void)
{
	return (u64)random() << 42 ^ (u64)random() << 21 ^ random();
}

static void draw_bytes(u8 *bytes, size_t size)
{
	while (size--)
		bytes[size] = draw();
}

static void draw_route(struct hwcnt_route *route)
{
	draw_bytes(route->dst_mac, sizeof(route->dst_mac));
	draw_bytes(route->src_mac, sizeof(route->src_mac));
	route->tag_count = draw() % (HWCNT_ROUTE_TAGS + 1);
	for (u32 i = 0; i < route->tag_count; i++) {
		route->tags[i].type = i + 1 < route->tag_count ? 0x88a8 : 0x8100;
		route->tags[i].tci = draw();
	}
	route->is_ipv6 = draw() & 1;
	draw_bytes(route->source.bytes, sizeof(route->source));
	draw_bytes(route->destination.bytes, sizeof(route->destination));
	if (route->is_ipv6) {
		route->flow_label = draw() & 0xfffff;
	} else {
		static const u8 mapped[12] = { [10] = 0xff, 0xff };

		memcpy(route->source.bytes, mapped, sizeof(mapped));
		memcpy(route->destination.bytes, mapped, sizeof(mapped));
		route->ip_id = draw();
	}
	route->traffic_class = draw();
	route->hop_limit = draw();
	route->source_port = draw() | 0xc000;
}

static void draw_headers(struct hwcnt_headers *headers)
{
	const u8 *has = hwcnt_opcodes[headers->opcode].offsets;

#define FIELD(name, condition, bits) (headers->name = (condition) ? draw() & (bits) : 0)
	FIELD(solicited, true, 1);
	FIELD(migrated, true, 1);
	FIELD(pkey, true, 0xffff);
	FIELD(fecn, true, 1);
	FIELD(becn, true, 1);
	FIELD(dest_qp, true, LOW_24);
	FIELD(ack_request, true, 1);
	FIELD(psn, true, LOW_24);
	FIELD(ee_context, has[HWCNT_RDETH], LOW_24);
	FIELD(qkey, has[HWCNT_DETH], UINT32_MAX);
	FIELD(source_qp, has[HWCNT_DETH], LOW_24);
	FIELD(xrc_srq, has[HWCNT_XRCETH], LOW_24);
	FIELD(selectivity, has[HWCNT_FETH], 3);
	FIELD(placement, has[HWCNT_FETH], 0xf);
	FIELD(address, has[HWCNT_RETH] || has[HWCNT_ATOMIC_ETH], UINT64_MAX);
	FIELD(rkey, has[HWCNT_RETH] || has[HWCNT_ATOMIC_ETH], UINT32_MAX);
	FIELD(dma_length, has[HWCNT_RETH], UINT32_MAX);
	FIELD(swap_or_add, has[HWCNT_ATOMIC_ETH], UINT64_MAX);
	FIELD(compare, has[HWCNT_ATOMIC_ETH], UINT64_MAX);
	FIELD(syndrome, has[HWCNT_AETH], 0xff);
	FIELD(msn, has[HWCNT_AETH], LOW_24);
	FIELD(original, has[HWCNT_ATOMIC_ACK_ETH], UINT64_MAX);
	FIELD(immediate, has[HWCNT_IMMDT], UINT32_MAX);
	FIELD(invalidate_rkey, has[HWCNT_IETH], UINT32_MAX);
#undef FIELD
}

/* The buffer starts dirty, to show a byte that is not written. */
static void draw_packet(struct packet *packet, u8 opcode)
{
	u32 payload = draw() % (LONGEST_PAYLOAD + 1);

	memset(packet, 0, sizeof(*packet));
	draw_bytes(packet->data, sizeof(packet->data));
	packet->headers.opcode = opcode;
	draw_route(&packet->route);
	draw_headers(&packet->headers);
	hwcnt_packet_write(packet->data, &packet->route, &packet->headers, payload,
			   &packet->layout);
	memset(packet->data + packet->layout.payload, 0x55, payload);
	hwcnt_packet_pad(packet->data, &packet->layout);
	hwcnt_packet_put_icrc(packet->data, &packet->layout);
	packet->headers.pad_count = (4 - payload % 4) % 4;
}

static bool read_back(const struct packet *written, u32 captured, struct packet *read)
{
	const struct hwcnt_frame frame = { .data = written->data,
					   .linear = captured,
					   .captured = captured,
					   .length = written->layout.end };

	memset(read, 0, sizeof(*read));
	return hwcnt_packet_read(&frame, &read->route, &read->headers, &read->layout);
}

static void what_is_written_is_read(void **state)
{
	struct packet written, read;

	for (u32 i = 0; i < 100 * HWCNT_OPCODES; i++) {
		if (!hwcnt_opcodes[i % HWCNT_OPCODES].headers)
			continue;
		draw_packet(&written, i % HWCNT_OPCODES);
		assert_in_range(written.layout.payload, 0, HWCNT_MAX_HEADERS_SIZE);
		assert_false(read_back(&written, draw() % written.layout.payload, &read));
		assert_true(read_back(&written, written.layout.payload, &read));
		assert_memory_equal(&read, &written, offsetof(struct packet, data));
	}
}

static void opcodes_are_found_by_their_meaning(void **state)
{
	assert_int_equal(hwcnt_opcode_find(HWCNT_ROCE_UC, HWCNT_OPERATION_WRITE, HWCNT_PLACE_LAST,
					   false, HWCNT_IMMDT),
			 0x29);
	assert_int_equal(hwcnt_opcode_find(HWCNT_ROCE_RC, HWCNT_OPERATION_READ, HWCNT_PLACE_ONLY,
					   true, HWCNT_EXTENSIONS),
			 0x10);
	assert_int_equal(hwcnt_opcode_find(HWCNT_ROCE_UD, HWCNT_OPERATION_SEND, HWCNT_PLACE_ONLY,
					   false, HWCNT_IETH),
			 -1);
}

static int save(const char *path)
{
	pcap_t *pcap = pcap_open_dead(DLT_EN10MB, UINT16_MAX);
	pcap_dumper_t *dumper = pcap_dump_open(pcap, path);
	struct packet packet;
	const struct hwcnt_headers *h = &packet.headers;

	if (!dumper)
		return 1;
	for (u32 i = 0; i < 3 * HWCNT_OPCODES; i++) {
		const char *name = hwcnt_opcodes[i % HWCNT_OPCODES].name;
		struct pcap_pkthdr record = {};

		if (!name)
			continue;
		draw_packet(&packet, i % HWCNT_OPCODES);
		record.caplen = record.len = packet.layout.end;
		pcap_dump((u_char *)dumper, &record, packet.data);
		printf("%s %u %u %u %u %u %u %u %u", name, h->opcode, h->solicited, h->migrated,
		       h->pad_count, h->pkey, h->dest_qp, h->ack_request, h->psn);
		printf(" %u %u %u %llu %u %u %llu %llu %u %u %llu %u %u", h->ee_context, h->qkey,
		       h->source_qp, h->address, h->rkey, h->dma_length, h->swap_or_add, h->compare,
		       h->syndrome, h->msn, h->original, h->immediate, h->invalidate_rkey);
		printf(" %u %u %u %u %u\n", packet.route.traffic_class, packet.route.hop_limit,
		       packet.route.ip_id, packet.route.flow_label, packet.route.source_port);
	}
	pcap_dump_close(dumper);
	pcap_close(pcap);
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_written_is_read),
		cmocka_unit_test(opcodes_are_found_by_their_meaning),
	};

	srandom(1);
	return argc > 1 ? save(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
