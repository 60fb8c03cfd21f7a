// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Frames, each after its options, its delay and its size. Every one is counted as something. */
#include "hwcnt_capture.h"
#include "hwcnt_traffic.h"
#include "target.h"

static void settle(struct traffic *traffic, struct analysis *analysis, bool is_last, u64 frames)
{
	const struct analysis_totals *analysed;
	const struct traffic_totals *totals;
	struct connection connection;

	REQUIRE(!traffic_settle(traffic, is_last, &totals));
	REQUIRE(totals->rdma_frames + totals->pauses.frames + totals->others == frames);
	analysed = analysis_settle(analysis);
	REQUIRE(analysed);
	for (size_t i = 0; i < analysed->connections; i++)
		analysis_connection(analysis, i, &connection);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const int link_types[] = { DLT_EN10MB, DLT_RAW, DLT_LINUX_SLL2, DLT_INFINIBAND };
	struct analysis *analysis = analysis_new(true);
	struct capture_record record = {};
	struct hwcnt_frame frame;
	struct traffic *traffic;
	u64 frames = 0;
	u8 header[3];

	REQUIRE(analysis);
	REQUIRE(!traffic_new(&(struct traffic_options){ .analysis = analysis, .checks_icrc = true },
			     &traffic));
	while (consume(header, sizeof(header), &data, &size)) {
		/* Of its own size, so that a read beyond it is caught. */
		u8 *bytes = malloc(header[2] ?: 1);

		REQUIRE(bytes);
		consume(bytes, header[2], &data, &size);
		record.data = bytes;
		record.captured = header[2];
		record.length = header[2] + (header[0] & 4 ? 4096 : 0);
		record.link_type = link_types[header[0] & 3];
		record.time_ns += (1ull << header[1] % 40) * (header[1] & 0x80 ? -1 : 1);
		capture_frame(&frame, &record);
		frame.direction = header[0] >> 3 & 1;
		traffic_add(traffic, &frame, header[0] >> 4 & 1,
			    &(struct traffic_source){ .lane = header[0] >> 5 & 3,
						      .is_covered = header[1] & 0x40,
						      .is_recorded = true,
						      .shared_lanes = 3,
						      .longest_delay_ns = 1000000 });
		free(bytes);
		frames++;
		if (header[0] & 0x80)
			settle(traffic, analysis, false, frames);
	}
	settle(traffic, analysis, true, frames);
	traffic_free(traffic);
	analysis_free(analysis);
	return 0;
}
