// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/ethernet.h>
#include <sys/param.h>

#include "bytes.h"
#include "sflow.h"

#define VERSION 5
#define AGENT_IPV4 1
#define AGENT_IPV6 2
#define FLOW_SAMPLE 1
#define EXPANDED_FLOW_SAMPLE 3
#define RAW_HEADER 1
#define FCS_SIZE 4

enum header_protocol {
	HEADER_ETHERNET = 1,
	HEADER_IPV4 = 11,
	HEADER_IPV6 = 12,
};

struct words {
	const u8 *at;
	u32 left;
};

/* Takes as many of @size bytes as there are. */
static struct words split(struct words *words, u32 size)
{
	struct words part = { words->at, MIN(size, words->left) };

	words->at += part.left;
	words->left -= part.left;
	return part;
}

static u32 next(struct words *words)
{
	struct words word = split(words, 4);

	return word.left == 4 ? be32_at(word.at) : 0;
}

static void read_header(struct words record, u32 rate, sflow_taker *take, void *argument)
{
	u32 protocol = next(&record), length = next(&record), stripped = next(&record);
	struct words header = split(&record, next(&record));
	struct hwcnt_frame frame = { .data = header.at, .packets = 1 };

	if (protocol == HEADER_ETHERNET) {
		/* The length includes what was stripped: the FCS, and perhaps tags. */
		frame.bytes = frame.length = length - MIN(length, MIN(stripped, FCS_SIZE));
	} else if (protocol == HEADER_IPV4 || protocol == HEADER_IPV6) {
		frame.framing = HWCNT_FRAMING_NETWORK;
		frame.ether_type = protocol == HEADER_IPV4 ? ETHERTYPE_IP : ETHERTYPE_IPV6;
		frame.length = length - MIN(length, stripped);
		frame.bytes = (u64)frame.length + ETH_HLEN;
	} else {
		return;
	}
	frame.linear = frame.captured = MIN(header.left, frame.length);
	take(argument, &frame, rate);
}

static void read_sample(struct words sample, bool is_expanded, sflow_taker *take, void *argument)
{
	u32 rate;

	split(&sample, is_expanded ? 12 : 8); /* its number and source */
	rate = next(&sample);
	split(&sample, is_expanded ? 24 : 16); /* its pool, drops and ports */
	for (u32 records = next(&sample); rate && records && sample.left; records--) {
		u32 type = next(&sample);
		struct words record = split(&sample, next(&sample));

		if (type == RAW_HEADER) {
			read_header(record, rate, take, argument);
			return;
		}
	}
}

void sflow_read(const u8 *datagram, u32 size, sflow_taker *take, void *argument)
{
	struct words words = { datagram, size };
	u32 agent;

	if (next(&words) != VERSION)
		return;
	agent = next(&words);
	if (agent == AGENT_IPV4)
		split(&words, 4);
	else if (agent == AGENT_IPV6)
		split(&words, 16);
	split(&words, 12); /* its sub-agent, number and uptime */
	for (u32 samples = next(&words); samples && words.left; samples--) {
		u32 type = next(&words);
		struct words sample = split(&words, next(&words));

		if (type == FLOW_SAMPLE || type == EXPANDED_FLOW_SAMPLE)
			read_sample(sample, type == EXPANDED_FLOW_SAMPLE, take, argument);
	}
}
