// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backlog.h"
#include "bytes.h"
#include "copies.h"
#include "hwcnt_fw_user.h"
#include "iwarp.h"
#include "joined.h"
#include "pauses.h"
#include "sflow.h"

#define SHORTEST_FRAME 60
#define TYPE_MAC_CONTROL 0x8808
/* No file has this number, so a connection that has such a packet spans two clocks. */
#define UNKNOWN_CLOCK UINT32_MAX

struct traffic {
	/* The backlog's thread uses these, up to @distance. */
	struct traffic_options options;
	struct hwcnt_fw *fw;
	struct hwcnt_fw *parser; /* of copies, whose counts nobody reads; made for the first */
	u8 distance_to_written[CACHE_DISTANCE];
	const struct arrival *arrival; /* of the frame that the firmware has; NULL for a sample */
	u8 distance[CACHE_DISTANCE];

	struct backlog *backlog;
	struct traffic_totals totals;
	int error;
	u64 previous_ns;

	/* What the port counts stands for @scale times as much, since it read as @read. */
	u32 scale;
	u64 read[HWCNT_COUNTERS];
	u64 scaled[HWCNT_COUNTERS];

	u32 longest_whole; /* these two are of frames that no mirror carries */
	u32 cut_size;
	struct copies *copies;
	struct joined joined;
	struct mirrors mirrors;
	struct pauses pauses;
	struct iwarp iwarp;
};

static void observe(void *host, const struct hwcnt_frame *frame,
		    const struct hwcnt_roce_packet *packet)
{
	struct traffic *traffic = host;
	const struct arrival *arrival = traffic->arrival;
	struct hwcnt_roce_packet routed;

	if (!arrival)
		return;
	if (arrival->final_destination) {
		routed = *packet;
		memcpy(&routed.destination, arrival->final_destination, sizeof(routed.destination));
		packet = &routed;
	}
	analysis_add(traffic->options.analysis, frame, packet, &arrival->point);
}

static void take_roce(void *argument, const struct hwcnt_frame *frame,
		      const struct arrival *arrival)
{
	struct traffic *traffic = argument;

	traffic->arrival = arrival;
	hwcnt_fw_process(arrival->point.is_copy ? traffic->parser : traffic->fw, 0, frame);
	traffic->arrival = NULL;
}

static int create_firmware(struct traffic *traffic, struct hwcnt_fw **fw)
{
	static const struct hwcnt_fw_host_ops ops = { .observe_roce = observe };
	const struct hwcnt_fw_config config = {
		.ops = &ops, .host = traffic, .lanes = 1, .host_follows_psns = true
	};

	return hwcnt_fw_create(&config, fw);
}

static void read_port(struct traffic *traffic)
{
	struct hwcnt_cmd_counters port = { .port = 1 };
	int error;

	backlog_finish(traffic->backlog);
	hwcnt_fw_batch_end();
	error = hwcnt_fw_call(traffic->fw, &(struct hwcnt_fw_caller){}, HWCNT_OP_QUERY_COUNTER,
			      &port, sizeof(port));
	hwcnt_fw_batch_begin();
	traffic->error = traffic->error ?: error;
	for (u32 i = 0; !error && i < HWCNT_COUNTERS; i++) {
		if (port.values[i] == HWCNT_COUNTER_INVALID)
			traffic->scaled[i] = HWCNT_COUNTER_INVALID;
		else
			traffic->scaled[i] += (port.values[i] - traffic->read[i]) * traffic->scale;
		traffic->read[i] = port.values[i];
	}
}

static void set_direction(struct traffic *traffic, struct hwcnt_frame *frame)
{
	if (traffic->options.is_sent)
		frame->direction = traffic->options.is_sent(traffic->options.argument, frame) ?
					   HWCNT_TX :
					   HWCNT_RX;
}

static void set_scale(struct traffic *traffic, u32 scale)
{
	if (scale != traffic->scale) {
		read_port(traffic);
		traffic->scale = scale;
	}
}

/* For a frame that is not for the analysis. */
static void count_on_port(struct traffic *traffic, struct hwcnt_frame *frame, u32 scale)
{
	backlog_finish(traffic->backlog);
	set_scale(traffic, scale);
	set_direction(traffic, frame);
	hwcnt_fw_process(traffic->fw, 0, frame);
}

static void count_other(struct traffic_totals *totals, enum other_kind kind, u32 number)
{
	struct census_entry *entry = totals->census, *end = entry + totals->census_count;

	while (entry < end && (entry->kind != kind || entry->number != number))
		entry++;
	if (entry == end && totals->census_count >= CENSUS_SIZE - 1 && kind != OTHER_REST) {
		count_other(totals, OTHER_REST, 0);
		return;
	}
	if (entry == end)
		totals->census[totals->census_count++] = (struct census_entry){ kind, number, 0 };
	entry->frames++;
	totals->others++;
}

/*
 * With no mirror's header, a short frame may just be malformed. A switch cuts all to one round
 * size, and lets no longer one through.
 */
static bool is_cut_by_switch(struct traffic *traffic, const struct view *view)
{
	if (view->may_be_cut)
		return true;
	if (view->cut_size < MAX(SHORTEST_FRAME, traffic->longest_whole) || view->cut_size % 4 ||
	    (traffic->cut_size && traffic->cut_size != view->cut_size))
		return false;
	traffic->cut_size = view->cut_size;
	return true;
}

/* Returns whether a switch had cut the frame. */
static bool restore_length(struct traffic *traffic, struct hwcnt_frame *frame,
			   const struct view *view)
{
	if (!view->lacking) {
		if (!view->depth)
			traffic->longest_whole = MAX(traffic->longest_whole, frame->length);
		return false;
	}
	if (!is_cut_by_switch(traffic, view))
		return false;
	frame->length += view->lacking;
	frame->bytes += view->lacking;
	return true;
}

static bool has_parser(struct traffic *traffic)
{
	if (!traffic->parser && !traffic->error) {
		backlog_finish(traffic->backlog);
		hwcnt_fw_batch_end();
		traffic->error = create_firmware(traffic, &traffic->parser);
		hwcnt_fw_batch_begin();
	}
	return !traffic->error;
}

static void add_roce(struct traffic *traffic, struct hwcnt_frame *frame, struct view *view,
		     const struct traffic_source *source)
{
	struct traffic_totals *totals = &traffic->totals;
	bool is_cut = restore_length(traffic, frame, view);
	enum sighting sighting = copies_judge(traffic->copies, frame, view, source);
	struct arrival arrival = { .final_destination = view->final_destination,
				   .can_be_copied = source->is_recorded,
				   .point = { .file = source->file,
					      .clock = source->clock,
					      .vni = view->network.vni,
					      .vlan_tci = view->network.vlan_tci,
					      .has_vlan = view->network.has_vlan,
					      .lane = source->lane,
					      .is_copy = sighting == SIGHTING_OTHER_LANE,
					      .is_covered = source->is_covered } };

	totals->rdma_frames++;
	if (sighting == SIGHTING_OTHER_LANE && has_parser(traffic)) {
		set_direction(traffic, frame);
		backlog_add(traffic->backlog, frame, &arrival);
	}
	if (sighting == SIGHTING_COPY || sighting == SIGHTING_OTHER_LANE) {
		totals->copies++;
		return;
	}
	totals->roce_packets++;
	if (source->is_recorded && !totals->is_joined)
		totals->is_joined = joined_add(&traffic->joined, frame, view, source->file);
	totals->possible_copies +=
		sighting == SIGHTING_DOUBTFUL || sighting == SIGHTING_OTHER_CLOCK;
	if (sighting == SIGHTING_OTHER_CLOCK)
		arrival.point.clock = UNKNOWN_CLOCK;
	totals->cut += is_cut;
	totals->unwrapped += view->depth != 0;
	totals->has_infiniband |= frame->framing == HWCNT_FRAMING_INFINIBAND;
	set_scale(traffic, 1);
	set_direction(traffic, frame);
	backlog_add(traffic->backlog, frame, &arrival);
}

static void add_sample(void *argument, struct hwcnt_frame *frame, u32 rate)
{
	struct traffic *traffic = argument;
	struct view view;

	/* The numbers of a sampled mirror have gaps that are no losses. */
	unwrap(frame, 0, NULL, &view);
	if (view.content != CONTENT_ROCE)
		return;
	traffic->totals.samples++;
	count_on_port(traffic, frame, rate);
}

static void add_sflow(struct traffic *traffic, const struct hwcnt_frame *frame,
		      const struct view *view)
{
	u32 end = MIN(frame->captured, view->end);
	u64 before = traffic->totals.samples;

	if (view->payload < end)
		sflow_read(frame->data + view->payload, end - view->payload, add_sample, traffic);
	if (traffic->totals.samples == before)
		count_other(&traffic->totals, OTHER_SFLOW, 0);
	else
		traffic->totals.rdma_frames++;
}

static void add_tcp(struct traffic *traffic, struct hwcnt_frame *frame, const struct view *view)
{
	restore_length(traffic, frame, view);
	set_direction(traffic, frame);
	if (iwarp_add(&traffic->iwarp, frame, view))
		traffic->totals.rdma_frames++;
	else
		count_other(&traffic->totals, OTHER_IP_PROTOCOL, IPPROTO_TCP);
}

static void add_pause(struct traffic *traffic, struct hwcnt_frame *frame, const struct view *view)
{
	count_on_port(traffic, frame, 1);
	if (pauses_add(&traffic->pauses, &traffic->totals.pauses, frame, view->payload))
		analysis_add_pause(traffic->options.analysis, frame->time_ns);
	else
		count_other(&traffic->totals, OTHER_ETHER_TYPE, TYPE_MAC_CONTROL);
}

static void note_time(struct traffic *traffic, u64 time_ns)
{
	struct traffic_totals *totals = &traffic->totals;

	if (totals->first_ns != UINT64_MAX && is_clock_jump(traffic->previous_ns, time_ns)) {
		totals->clock_jumps++;
		backlog_finish(traffic->backlog);
		analysis_add_clock_jump(traffic->options.analysis);
	}
	traffic->previous_ns = time_ns;
	totals->first_ns = MIN(totals->first_ns, time_ns);
	totals->last_ns = MAX(totals->last_ns, time_ns);
}

void traffic_add(struct traffic *traffic, struct hwcnt_frame *frame, u64 vantage,
		 const struct traffic_source *source)
{
	struct traffic_totals *totals = &traffic->totals;
	struct view view;

	unwrap(frame, vantage ^ (u64)source->lane << 20, &traffic->mirrors, &view);
	note_time(traffic, frame->time_ns);
	if (view.content == CONTENT_ROCE)
		add_roce(traffic, frame, &view, source);
	else if (view.content == CONTENT_TCP)
		add_tcp(traffic, frame, &view);
	else if (view.content == CONTENT_PAUSE)
		add_pause(traffic, frame, &view);
	else if (view.content == CONTENT_SFLOW)
		add_sflow(traffic, frame, &view);
	else
		count_other(totals, view.other, view.number);
}

void traffic_add_unknown(struct traffic *traffic, int link_type)
{
	count_other(&traffic->totals, OTHER_LINK_TYPE, link_type);
}

static int compare_entries(const void *first, const void *second)
{
	const struct census_entry *a = first, *b = second;

	return (a->frames < b->frames) - (a->frames > b->frames) ?:
		       (int)a->kind - (int)b->kind		 ?:
								   (int)a->number - (int)b->number;
}

#define ADD_IWARP(way, direction)                                                        \
	do {                                                                             \
		const u64 *messages = iwarp->ways[direction].messages;                   \
		values[HWCNT_COUNTER_##way##_pkt] += iwarp->ways[direction].units;       \
		values[HWCNT_COUNTER_##way##_bytes] += iwarp->ways[direction].bytes;     \
		values[HWCNT_COUNTER_##way##_write_requests] += messages[RDMAP_WRITE];   \
		values[HWCNT_COUNTER_##way##_read_requests] += messages[RDMAP_READ];     \
		values[HWCNT_COUNTER_##way##_atomic_requests] += messages[RDMAP_ATOMIC]; \
	} while (0)

int traffic_settle(struct traffic *traffic, bool is_last, const struct traffic_totals **settled)
{
	struct traffic_totals *totals = &traffic->totals;
	const struct iwarp_totals *iwarp = &totals->iwarp;
	u64 *values = totals->port.values;

	if (is_last)
		iwarp_flush(&traffic->iwarp);
	read_port(traffic);
	memcpy(values, traffic->scaled, sizeof(traffic->scaled));
	ADD_IWARP(rx, HWCNT_RX);
	ADD_IWARP(tx, HWCNT_TX);
	pauses_settle(&traffic->pauses, &totals->pauses);
	totals->may_be_joined = !totals->is_joined && joined_is_possible(&traffic->joined);
	totals->mirror_losses = mirrors_losses(&traffic->mirrors);
	qsort(totals->census, totals->census_count, sizeof(*totals->census), compare_entries);
	*settled = totals;
	return traffic->iwarp.has_run_out ? -ENOMEM : traffic->error;
}

static int start_port(struct traffic *traffic)
{
	int error = create_firmware(traffic, &traffic->fw);

	if (error)
		return error;
	for (int counter = 0; !error && counter < HWCNT_COUNTERS; counter++)
		if (hwcnt_counter_info[counter].kind == HWCNT_OPTIONAL &&
		    (counter != HWCNT_COUNTER_rx_icrc_errors || traffic->options.checks_icrc))
			error = hwcnt_fw_switch_counter(traffic->fw, counter, true);
	if (error)
		hwcnt_fw_destroy(traffic->fw);
	return error;
}

int traffic_new(const struct traffic_options *options, struct traffic **created)
{
	struct traffic *traffic = calloc(1, sizeof(*traffic));
	int error;

	if (!traffic)
		return -ENOMEM;
	traffic->options = *options;
	traffic->scale = 1;
	traffic->totals.first_ns = UINT64_MAX;
	traffic->pauses.rate_bps = options->rate_bps ?: ASSUMED_RATE_BPS;
	traffic->iwarp.totals = &traffic->totals.iwarp;
	traffic->copies = copies_new();
	traffic->backlog = backlog_new(take_roce, traffic);
	if (traffic->copies && traffic->backlog && joined_init(&traffic->joined))
		error = start_port(traffic);
	else
		error = -errno;
	if (error) {
		joined_release(&traffic->joined);
		backlog_free(traffic->backlog);
		copies_free(traffic->copies);
		free(traffic);
		return error;
	}
	/*
	 * No rule comes or goes meanwhile, so nothing waits for this one long batch. It also
	 * encloses all that the backlog's thread does.
	 */
	hwcnt_fw_batch_begin();
	*created = traffic;
	return 0;
}

void traffic_free(struct traffic *traffic)
{
	backlog_free(traffic->backlog);
	hwcnt_fw_batch_end();
	hwcnt_fw_destroy(traffic->fw);
	if (traffic->parser)
		hwcnt_fw_destroy(traffic->parser);
	iwarp_release(&traffic->iwarp);
	joined_release(&traffic->joined);
	copies_free(traffic->copies);
	free(traffic);
}
