// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The size of a read, and a capture file. */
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct file file = { data, size, 0 };
	char error[CAPTURE_ERROR_SIZE] = "";
	struct capture_record record;
	struct hwcnt_layout layout;
	struct hwcnt_frame frame;
	struct capture *capture;
	u8 read_size;

	consume(&read_size, 1, &file.data, &file.size);
	file.read_size = read_size + 1;
	capture = capture_open_input((struct capture_input){ read_some, NULL, &file }, error);
	REQUIRE(capture || *error);
	if (!capture)
		return 0;
	for (int i = 0; i < MOST_RECORDS && capture_next(capture, &record) == CAPTURE_RECORD; i++) {
		if (!capture_knows_link_type(record.link_type))
			continue;
		capture_vantage(&record);
		capture_frame(&frame, &record);
		REQUIRE(frame.data + frame.captured <= record.data + record.captured);
		hwcnt_fw_locate(&frame, &layout);
	}
	capture_close(capture);
	return 0;
}
