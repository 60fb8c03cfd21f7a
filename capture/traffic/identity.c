// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "identity.h"

bool traffic_identify(struct hwcnt_frame *frame, u64 vantage, struct packet_identity *identity)
{
	/* These hashes choose samples and index no table. Every run must choose alike. */
	static const struct seed seed = { { 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f } };
	u64 source, destination, hosts;
	const u8 *header;
	struct view view;

	unwrap(frame, vantage, NULL, &view);
	if ((view.content != CONTENT_ROCE && view.content != CONTENT_TCP) ||
	    !has_identity(frame, &view))
		return false;
	/* As many bytes of TCP hold its ports and its two sequence numbers. */
	header = frame->data + view.payload;
	source = hash_address(&seed, view.source, view.address_size);
	destination = hash_address(&seed, view.destination, view.address_size);
	hosts = hash_pair(&seed, MIN(source, destination), MAX(source, destination));
	identity->is_upward = source < destination;
	identity->hosts = hosts;
	identity->hash = hash_packet(
		&seed, hash_pair(&seed, hosts, qp_of(header) << 1 | identity->is_upward), header,
		&view);
	identity->place = view.vantage;
	identity->ip_id = view.ip_id;
	identity->ttl = view.ttl;
	identity->is_tcp = view.content == CONTENT_TCP;
	identity->tail = identity->is_tcp ? (struct packet_tail){} : tail_of(frame, &view);
	return true;
}
