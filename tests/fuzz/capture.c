// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The size of a read, and a capture file. It must read the same on a second thread. */
#include <string.h>

#include "hwcnt_capture.h"
#include "target.h"

/* A compressed input can hold any number. */
#define MOST_RECORDS 10000

struct file {
	const uint8_t *data;
	size_t size;
	size_t read_size;
};

static ssize_t read_some(void *cookie, void *buffer, size_t size)
{
	struct file *file = cookie;

	return consume(buffer, size < file->read_size ? size : file->read_size, &file->data,
		       &file->size);
}

static bool are_equal(const struct capture_record *a, const struct capture_record *b)
{
	return a->captured == b->captured && a->length == b->length && a->time_ns == b->time_ns &&
	       a->link_type == b->link_type && a->interface == b->interface &&
	       a->is_untimed == b->is_untimed && !memcmp(a->data, b->data, a->captured);
}

static void describe(const struct capture_record *record)
{
	struct hwcnt_layout layout;
	struct hwcnt_frame frame;

	if (!capture_knows_link_type(record->link_type))
		return;
	capture_vantage(record);
	capture_frame(&frame, record);
	REQUIRE(frame.data + frame.captured <= record->data + record->captured);
	hwcnt_fw_locate(&frame, &layout);
}

static struct capture *open_file(struct file *file)
{
	char error[CAPTURE_ERROR_SIZE] = "";
	struct capture *capture = capture_open_input(
		(struct capture_input){ .read = read_some, .cookie = file }, error);

	REQUIRE(capture || *error);
	return capture;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum capture_status status = CAPTURE_RECORD;
	struct file file = { data, size, 0 }, again;
	struct capture_record record, same;
	struct capture *capture, *second;
	struct read_ahead *ahead;
	u8 read_size;

	consume(&read_size, 1, &file.data, &file.size);
	file.read_size = read_size + 1;
	again = file;
	capture = open_file(&file);
	if (!capture)
		return 0;
	second = open_file(&again);
	REQUIRE(second);
	ahead = read_ahead_start(second);
	for (int i = 0; i < MOST_RECORDS && status == CAPTURE_RECORD; i++) {
		status = capture_next(capture, &record);
		REQUIRE(status ==
			(ahead ? read_ahead_next(ahead, &same) : capture_next(second, &same)));
		if (status == CAPTURE_RECORD) {
			REQUIRE(are_equal(&record, &same));
			describe(&record);
		}
	}
	if (ahead)
		read_ahead_stop(ahead);
	REQUIRE(status != CAPTURE_FAILED || !strcmp(capture_error(capture), capture_error(second)));
	capture_close(second);
	capture_close(capture);
	return 0;
}
