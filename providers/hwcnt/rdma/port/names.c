// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Gives each packet a name that it has in every run, for the faults to choose by. PSNs are random,
 * QP numbers depend on a race, and the number of packets that are resent depends on timing. So a
 * name has only the QP's place among those of its process, the packet's distance from the first of
 * its stream, and for a resend the place to which the stream went back, and how often.
 */
#include "roce_faults.h"
#include "state.h"

static enum roce_stream_kind stream_kind(const struct hwcnt_headers *headers)
{
	const struct hwcnt_bth_opcode *opcode = &hwcnt_opcodes[headers->opcode];

	if (headers->opcode == HWCNT_OPCODE_CNP)
		return ROCE_STREAM_CNPS;
	if (!opcode->is_response)
		return ROCE_STREAM_REQUESTS;
	if (opcode->operation != HWCNT_OPERATION_ACKNOWLEDGE)
		return ROCE_STREAM_RESPONSES;
	return headers->syndrome < HWCNT_SYNDROME_RNR ? ROCE_STREAM_ACKS : ROCE_STREAM_NAKS;
}

static void advance(struct roce_stream *stream, u32 psn)
{
	s32 step = hwcnt_psn_distance(psn, stream->psn);

	stream->psn = psn;
	if (!stream->has_begun) {
		stream->has_begun = true;
		return;
	}
	stream->position += step;
	if (step > 0)
		return;
	if (stream->position > stream->rewound_to) {
		stream->rewound_to = stream->position;
		stream->rewinds = 0;
	}
	stream->rewinds++;
}

u64 name_packet(struct roce_endpoint *endpoint, const struct hwcnt_headers *headers)
{
	enum roce_stream_kind kind = stream_kind(headers);
	struct roce_stream *stream = &endpoint->streams[kind];
	u64 name = faults_hash(faults_hash(0, endpoint->ordinal), kind);

	advance(stream, headers->psn);
	name = faults_hash(name, stream->position);
	if (stream->position < stream->end)
		return faults_hash(faults_hash(name, stream->rewound_to), stream->rewinds);
	stream->end = stream->position + 1;
	return name;
}

void roce_endpoint_reset(struct roce_endpoint *endpoint)
{
	endpoint->ordinal = endpoint->port->ordinals++;
	memset(endpoint->streams, 0, sizeof(endpoint->streams));
}
