/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads pcap and pcapng, compressed or not, and turns their records into the firmware's frames. */
#ifndef HWCNT_CAPTURE_H
#define HWCNT_CAPTURE_H

#include <sys/types.h>

#include <pcap/dlt.h>

#include "hwcnt_fw.h"

#define CAPTURE_ERROR_SIZE 256

struct capture;

struct capture_input {
	ssize_t (*read)(void *cookie, void *buffer, size_t size); /* as read(2) */
	void (*close)(void *cookie); /* optional */
	void *cookie;
};

/* A frame, without an FCS that the file tells of, and without the header of ERF. */
struct capture_record {
	const u8 *data; /* lasts until the next record is read */
	u32 captured;
	u32 length;
	u64 time_ns;
	int link_type; /* DLT_ */
	u32 interface;
	bool is_untimed; /* it has the time of the record before */
};

enum capture_status {
	CAPTURE_RECORD,
	CAPTURE_END,
	CAPTURE_TRUNCATED, /* it ends in the middle of a record */
	CAPTURE_FAILED,
};

/*
 * Opens a regular file, or leaves the cause in @error. After a fork, each process reads on alone.
 */
struct capture *capture_open(const char *path, char error[CAPTURE_ERROR_SIZE]);
/* The same for any input, which it takes over. */
struct capture *capture_open_input(struct capture_input input, char error[CAPTURE_ERROR_SIZE]);
void capture_close(struct capture *capture);

enum capture_status capture_next(struct capture *capture, struct capture_record *record);
/* How many pcapng has described so far in this section. */
u32 capture_interface_count(const struct capture *capture);
/* The cause of CAPTURE_FAILED. */
const char *capture_error(const struct capture *capture);

/*
 * Reads and decompresses on a second thread, which calls the input's read(). That must not block
 * for long, and the process must not fork. The latest record does not last. Returns NULL if there
 * is no second CPU or no thread to be had, and capture_next() then still works.
 */
struct read_ahead *read_ahead_start(struct capture *capture);
/* In place of capture_next(). */
enum capture_status read_ahead_next(struct read_ahead *ahead, struct capture_record *record);
/* Before capture_close(). */
void read_ahead_stop(struct read_ahead *ahead);

/* A pcapng file may have others beside these. DLT_ERF is a record of a type that is not read. */
bool capture_knows_link_type(int link_type);
/* Describes one received packet. @frame points into the record's data. */
void capture_frame(struct hwcnt_frame *frame, const struct capture_record *record);
/* The as_on_wire() of a frame that no QP is to get. */
const struct hwcnt_frame *capture_withhold(const struct hwcnt_frame *frame, u32 index);
/* Equal for the frames that were recorded at one interface, in one direction. */
u64 capture_vantage(const struct capture_record *record);

#endif
