// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <netinet/in.h>

#include <pcap/pcap.h>

#include "common/array_size.h"
#include "remarks.h"

#define FEW_KINDS 5
#define FEW_LANES 8

static const struct protocol {
	enum other_kind kind;
	u32 number;
	const char *name;
	const char *hint;
} protocols[] = {
	{ OTHER_IP_PROTOCOL, IPPROTO_TCP, "TCP", "iWARP is known only by its connection's start" },
	{ OTHER_IP_PROTOCOL, IPPROTO_UDP, "UDP",
	  "a card's own RDMA bypasses a capture on its interface" },
	{ OTHER_IP_PROTOCOL, IPPROTO_ESP, "ESP", "encrypted; capture where it is not" },
	{ OTHER_IP_PROTOCOL, IPPROTO_ICMP, "ICMP", NULL },
	{ OTHER_IP_PROTOCOL, IPPROTO_ICMPV6, "ICMPv6", NULL },
	{ OTHER_ETHER_TYPE, 0, "LLC", NULL },
	{ OTHER_ETHER_TYPE, 0x0800, "malformed IPv4", NULL },
	{ OTHER_ETHER_TYPE, 0x86dd, "malformed IPv6", NULL },
	{ OTHER_ETHER_TYPE, 0x0806, "ARP", NULL },
	{ OTHER_ETHER_TYPE, 0x8809, "LACP", NULL },
	{ OTHER_ETHER_TYPE, 0x88cc, "LLDP", NULL },
	{ OTHER_ETHER_TYPE, 0x88e5, "MACsec", "encrypted; capture on the MACsec interface" },
	{ OTHER_ETHER_TYPE, 0x88f7, "PTP", NULL },
	{ OTHER_GRE_TYPE, 0x880b, "PPTP", NULL },
	{ OTHER_FRAGMENT, 0, "later IP fragments", "only a first fragment has the headers" },
	{ OTHER_CUT, 0, "incomplete headers", "capture with a larger snap length" },
	{ OTHER_TOO_DEEP, 0, "tunnels nested too deep", NULL },
	{ OTHER_SFLOW, 0, "sFlow", "with no sample of RoCE" },
	{ OTHER_REST, 0, "further protocols", NULL },
};

static struct text describe(const struct census_entry *entry, const char **hint)
{
	*hint = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++) {
		if (protocols[i].kind == entry->kind && protocols[i].number == entry->number) {
			*hint = protocols[i].hint;
			return text_format("%s", protocols[i].name);
		}
	}
	switch (entry->kind) {
	case OTHER_LINK_TYPE:
		return text_format("link type %s",
				   pcap_datalink_val_to_description_or_dlt((int)entry->number));
	case OTHER_ROCE_PORT:
		*hint = "looks like RoCE, which is counted only on port 4791";
		return text_format("UDP port %u", entry->number);
	case OTHER_GRE_TYPE:
		*hint = "perhaps a mirror of unknown form; have the switch use ERSPAN";
		return text_format("GRE type 0x%04x", entry->number);
	case OTHER_IP_PROTOCOL:
		return text_format("IP protocol %u", entry->number);
	default:
		return text_format("EtherType 0x%04x", entry->number);
	}
}

struct text pause_name(u32 direction, u32 priority, const char *measure)
{
	const char *way = direction == HWCNT_TX ? "tx" : "rx";

	return priority == PAUSE_OF_LINK ? text_format("%s_pause%s", way, measure) :
					   text_format("%s_pfc%s_prio%u", way, measure, priority);
}

static void tell_census(const struct traffic_totals *traffic, remark_taker *say, void *argument)
{
	say(argument, "Most frames are not RDMA:");
	for (u32 i = 0; i < traffic->census_count && i < FEW_KINDS; i++) {
		const char *hint;
		struct text name = describe(&traffic->census[i], &hint);

		say(argument, text_format("%10llu  %s%s%s", traffic->census[i].frames, name.chars,
					  hint ? ": " : "", hint ?: "")
				      .chars);
	}
	if (traffic->census_count > FEW_KINDS)
		say(argument,
		    text_format("and %u more protocol%s", traffic->census_count - FEW_KINDS,
				plural(traffic->census_count - FEW_KINDS))
			    .chars);
}

static void tell_quanta(const struct pause_totals *pauses, remark_taker *say, void *argument)
{
	say(argument,
	    "The time paused needs the link's --rate. The pauses asked for these quanta of 512 bits:");
	for (u32 direction = 0; direction < HWCNT_DIRECTIONS; direction++)
		for (u32 priority = 0; priority < PAUSE_CLASSES; priority++)
			if (pauses->quanta[direction][priority])
				say(argument,
				    text_format("%10llu  %s", pauses->quanta[direction][priority],
						pause_name(direction, priority, "").chars)
					    .chars);
}

bool has_unaligned_files(const struct replay_result *result)
{
	for (size_t i = 0; i < result->file_count; i++)
		if (result->clocks[i].alignment == ALIGNMENT_UNFIT ||
		    result->clocks[i].alignment == ALIGNMENT_UNSAMPLED)
			return true;
	return result->evidence.traffic->is_joined;
}

static struct text name_of(const struct replay_result *result, size_t file)
{
	if (result->is_split)
		return text_format("%s, interface %zu", text_printable(*result->paths).chars, file);
	return text_printable(result->paths[file]);
}

static struct text describe_offset(const struct file_clock *clock)
{
	bool is_behind = clock->offset_ns < 0;
	struct text drift = {};

	if (fabs(clock->drift_ppm) >= 0.05)
		drift = text_format(", and %s %.1f ppm", clock->drift_ppm < 0 ? "loses" : "gains",
				    fabs(clock->drift_ppm));
	if (!clock->offset_ns)
		return text_format("its clock agrees with the first file's%s", drift.chars);
	return text_format(
		"its clock is %s %s the first file's%s. Its times are corrected",
		format_time(is_behind ? -(u64)clock->offset_ns : (u64)clock->offset_ns).chars,
		is_behind ? "behind" : "ahead of", drift.chars);
}

static struct text describe_clock(const struct file_clock *clock)
{
	if (clock->alignment == ALIGNMENT_MEASURED)
		return describe_offset(clock);
	if (clock->alignment == ALIGNMENT_UNFIT)
		return text_format(
			"left out, since no steady clock explains the packets that it shares with another file. The counters are approximate");
	if (clock->alignment == ALIGNMENT_UNSAMPLED)
		return text_format(
			"not aligned, since that takes regular files with times. The counters are approximate");
	return text_format("not aligned, since no packets tie its clock to the first file's");
}

/* A line for each lane but the first. Lanes are numbered in the order of their first files. */
static void tell_clocks(const struct replay_result *result, remark_taker *say, void *argument)
{
	u32 lane = 1;

	for (size_t i = 0; i < result->file_count; i++) {
		struct text name;
		size_t more = 0;

		if (result->clocks[i].source.lane != lane || lane++ > FEW_LANES)
			continue;
		for (size_t j = i + 1; j < result->file_count; j++)
			more += result->clocks[j].source.lane == result->clocks[i].source.lane;
		name = name_of(result, i);
		if (more)
			name = text_format("%s and %zu more", name.chars, more);
		say(argument,
		    text_format("%s: %s", name.chars, describe_clock(&result->clocks[i]).chars)
			    .chars);
	}
	if (lane > FEW_LANES + 1)
		say(argument, "--json tells of the other files' clocks");
}

void remarks_tell(const struct replay_result *result, remark_taker *say, void *argument)
{
	const struct traffic_totals *traffic = result->evidence.traffic;
	const struct iwarp_totals *iwarp = &traffic->iwarp;
	const struct {
		u64 count;
		const char *one, *several;
	} remarks[] = {
		{ result->evidence.totals->unlisted_packets,
		  "is of a QP beyond the limit, and is in no row and no diagnosis",
		  "are of QPs beyond the limit, and are in no row and no diagnosis" },
		{ result->evidence.totals->unlisted_setups,
		  "request to connect is beyond the limit, and is not followed",
		  "requests to connect are beyond the limit, and are not followed" },
		{ result->evidence.totals->cut_headers,
		  "ends within its RDMA headers; capture with a larger snap length",
		  "end within their RDMA headers; capture with a larger snap length" },
		{ result->untimed, "has no time, so no connection is diagnosed",
		  "have no time, so no connection is diagnosed" },
		{ traffic->clock_jumps,
		  "jump of the clock leaves no timeline, no verdict on pauses, and no times for a connection that spans it",
		  "jumps of the clock leave no timeline, no verdict on pauses, and no times for a connection that spans one" },
		{ traffic->clock_jumps ? 0 : result->evidence.totals->untimed_connections,
		  "connection has requests that go back in time, and so has no times. There is no timeline, and no verdict on pauses",
		  "connections have requests that go back in time, and so have no times. There is no timeline, and no verdict on pauses" },
		{ traffic->copies,
		  "is a copy of a packet that was captured or delivered twice, and is left out",
		  "are copies of packets that were captured or delivered twice, and are left out" },
		{ traffic->possible_copies,
		  "counts as sent again, but came another way, and may be a late copy. So resends are approximate",
		  "count as sent again, but came another way, and may be late copies. So resends are approximate" },
		{ traffic->cut,
		  "was cut by a switch, and counts at the length that its headers state",
		  "were cut by a switch, and count at the length that their headers state" },
		{ traffic->mirror_losses, "frame of the mirror was lost on its way to the capture",
		  "frames of the mirror were lost on their way to the capture" },
		{ traffic->samples,
		  "sFlow sample is scaled by its rate, and gives no QPs and no connections",
		  "sFlow samples are scaled by their rate, and give no QPs and no connections" },
		{ iwarp->ways[HWCNT_RX].units + iwarp->ways[HWCNT_TX].units,
		  "iWARP unit counts as a packet; for its loss and latency, analyse its TCP",
		  "iWARP units count as packets; for their losses and latency, analyse their TCP" },
		{ iwarp->repeated_segments, "repeated TCP segment of iWARP is left out",
		  "repeated TCP segments of iWARP are left out" },
		{ iwarp->breaks, "time, bytes of iWARP were missing or unreadable",
		  "times, bytes of iWARP were missing or unreadable" },
	};

	tell_clocks(result, say, argument);
	if (traffic->is_joined)
		say(argument,
		    "One file seems to join two hosts' captures of the same packets, which count twice. So the counters are approximate, and no connection is diagnosed. Name both captures instead");
	if (traffic->may_be_joined)
		say(argument,
		    "Packets come twice, as they do if one file joins two hosts' captures. So the counters and resends are approximate. If it does, name both captures instead");
	for (size_t i = 0; i < ARRAY_SIZE(remarks); i++)
		if (remarks[i].count)
			say(argument,
			    text_format("%llu %s", remarks[i].count,
					remarks[i].count == 1 ? remarks[i].one : remarks[i].several)
				    .chars);
	if (result->has_overflowed)
		say(argument, "Frames came faster than they could be read, and some were missed");
	if (traffic->pauses.frames && !result->evidence.rate_bps)
		tell_quanta(&traffic->pauses, say, argument);
	if (traffic->others > result->frames / 2)
		tell_census(traffic, say, argument);
}

static void print_line(void *argument, const char *line)
{
	puts(line);
}

void remarks_print(const struct replay_result *result)
{
	remarks_tell(result, print_line, NULL);
}

static void add_pauses(const struct replay_result *result, json_object *object)
{
	const struct pause_totals *pauses = &result->evidence.traffic->pauses;
	json_object *quanta;

	json_add_number(object, "frames", pauses->frames);
	if (result->evidence.rate_bps)
		json_add_number(object, "rate_bps", result->evidence.rate_bps);
	else
		json_add_null(object, "rate_bps");
	quanta = json_add_object(object, "quanta");
	for (u32 direction = 0; direction < HWCNT_DIRECTIONS; direction++)
		for (u32 priority = 0; priority < PAUSE_CLASSES; priority++)
			if (pauses->quanta[direction][priority])
				json_add_number(quanta, pause_name(direction, priority, "").chars,
						pauses->quanta[direction][priority]);
}

static u64 count_messages(const struct iwarp_totals *iwarp, u32 first, u32 last)
{
	u64 count = 0;

	for (u32 opcode = first; opcode <= last; opcode++)
		count += iwarp->ways[HWCNT_RX].messages[opcode] +
			 iwarp->ways[HWCNT_TX].messages[opcode];
	return count;
}

static void add_iwarp(const struct iwarp_totals *iwarp, json_object *object)
{
	json_add_number(object, "streams", iwarp->streams);
	json_add_number(object, "units", iwarp->ways[HWCNT_RX].units + iwarp->ways[HWCNT_TX].units);
	json_add_number(object, "writes", count_messages(iwarp, RDMAP_WRITE, RDMAP_WRITE));
	json_add_number(object, "reads", count_messages(iwarp, RDMAP_READ, RDMAP_READ));
	json_add_number(object, "sends", count_messages(iwarp, RDMAP_SEND, RDMAP_TERMINATE - 1));
	json_add_number(object, "terminates",
			count_messages(iwarp, RDMAP_TERMINATE, RDMAP_TERMINATE));
	json_add_number(object, "repeated_segments", iwarp->repeated_segments);
	json_add_number(object, "breaks", iwarp->breaks);
}

static void add_files(const struct replay_result *result, json_object *list)
{
	for (size_t i = 0; i < result->file_count; i++) {
		const struct file_clock *clock = &result->clocks[i];
		bool is_aligned = clock->alignment == ALIGNMENT_FIRST ||
				  clock->alignment == ALIGNMENT_MEASURED;
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "name", name_of(result, i).chars);
		json_add(object, "aligned", json_object_new_boolean(is_aligned));
		json_add(object, "left_out",
			 json_object_new_boolean(clock->alignment == ALIGNMENT_UNFIT ||
						 clock->alignment == ALIGNMENT_EMPTY));
		if (is_aligned) {
			json_add(object, "offset_ns", json_object_new_int64(clock->offset_ns));
			json_add(object, "drift_ppm",
				 json_object_new_double_s(
					 clock->drift_ppm,
					 text_format("%.3f", clock->drift_ppm).chars));
		} else {
			json_add_null(object, "offset_ns");
			json_add_null(object, "drift_ppm");
		}
	}
}

void remarks_add_to_json(const struct replay_result *result, json_object *document)
{
	const struct traffic_totals *traffic = result->evidence.traffic;
	json_object *object = json_add_object(document, "capture"), *list;

	json_add_number(object, "rdma_frames", traffic->rdma_frames);
	json_add_number(object, "unwrapped", traffic->unwrapped);
	json_add_number(object, "cut", traffic->cut);
	json_add_number(object, "cut_headers", result->evidence.totals->cut_headers);
	json_add_number(object, "untimed", result->untimed);
	json_add(object, "joined", json_object_new_boolean(traffic->is_joined));
	json_add(object, "may_be_joined", json_object_new_boolean(traffic->may_be_joined));
	json_add_number(object, "clock_jumps", traffic->clock_jumps);
	json_add_number(object, "copies", traffic->copies);
	json_add_number(object, "possible_copies", traffic->possible_copies);
	json_add_number(object, "mirror_losses", traffic->mirror_losses);
	json_add_number(object, "samples", traffic->samples);
	json_add(object, "overflowed", json_object_new_boolean(result->has_overflowed));
	if (result->file_count > 1)
		add_files(result, json_add_array(object, "files"));

	list = json_add_array(document, "other_frames");
	for (u32 i = 0; i < traffic->census_count; i++) {
		const char *hint;
		struct text name = describe(&traffic->census[i], &hint);

		object = json_add_object(list, NULL);
		json_add_text(object, "protocol", name.chars);
		json_add_number(object, "frames", traffic->census[i].frames);
		if (hint)
			json_add_text(object, "hint", hint);
	}
	add_pauses(result, json_add_object(document, "pauses"));
	add_iwarp(&traffic->iwarp, json_add_object(document, "iwarp"));
}
