// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the driver does with a QP's frames. */
#include <stdlib.h>
#include <string.h>

#include "embedded.h"

struct batch {
	struct mmsghdr *messages;
	struct iovec *frames;
	u8 *bytes;
	u32 count;
};

/* Returns the error of the frame at which it stopped. */
static int gather(struct batch *batch, const struct hwcnt_send_piece *pieces, u32 count, u32 mtu)
{
	size_t size = 1, length = 0;
	u8 *frame;

	if (!count)
		return 0;
	for (u32 i = 0; i < count; i++)
		size += pieces[i].length <= HWCNT_MAX_MESSAGE ? pieces[i].length : 0;
	batch->messages = calloc(count, sizeof(*batch->messages));
	batch->frames = calloc(count, sizeof(*batch->frames));
	batch->bytes = frame = malloc(size);
	if (!batch->messages || !batch->frames || !frame)
		return ENOMEM;

	for (u32 i = 0; i < count; i++) {
		if (pieces[i].length > HWCNT_MAX_MESSAGE)
			return EMSGSIZE;
		if (pieces[i].length)
			memcpy(frame + length, (void *)(uintptr_t)pieces[i].address,
			       pieces[i].length);
		length += pieces[i].length;
		if (!(pieces[i].flags & HWCNT_SEND_LAST))
			continue;
		if (!hwcnt_send_frame_fits(frame, length, mtu))
			return EMSGSIZE;
		batch->frames[batch->count] = (struct iovec){ frame, length };
		batch->messages[batch->count].msg_hdr =
			(struct msghdr){ .msg_iov = &batch->frames[batch->count], .msg_iovlen = 1 };
		batch->count++;
		frame += length;
		length = 0;
	}
	return 0;
}

static u32 transmit(struct embedded_device *device, const struct batch *batch)
{
	u32 taken;

	if (device->ops->applies_faults)
		return device->ops->transmit(device, batch->messages, batch->count);
	if (embedded_port_is_down())
		return batch->count;
	taken = device->ops->transmit(device, batch->messages, batch->count);
	for (u32 i = 0; i < taken && i < batch->count; i++)
		if (batch->messages[i].msg_len && !embedded_record(device, &batch->frames[i]))
			break;
	return taken;
}

static void loop_back(struct hwcnt_fw_queue *queue, const struct mmsghdr *message)
{
	const struct iovec *bytes = message->msg_hdr.msg_iov;
	struct hwcnt_frame frame = hwcnt_whole_frame(bytes->iov_base, bytes->iov_len, HWCNT_RX);

	if (message->msg_len && frame.data[0] & 1)
		hwcnt_fw_loop_back(queue, EMBEDDED_LANE, &frame);
}

int embedded_send(struct hwcnt_session *session, struct hwcnt_qp *qp,
		  const struct hwcnt_send_piece *pieces, u32 count, struct hwcnt_send_reply *reply)
{
	struct embedded_device *device = session->device;
	struct hwcnt_fw_queue *queue = embedded_qp_queue(qp);
	struct batch batch = {};
	u32 completions = 0;

	if (device->gone) {
		embedded_tell_failure(device);
		return EIO;
	}
	reply->error = gather(&batch, pieces, count,
			      device->ops->mtu ? device->ops->mtu(device) : EMBEDDED_MTU);
	reply->frames = transmit(device, &batch);
	if (reply->frames < batch.count)
		reply->error = EAGAIN;

	embedded_enter_lane(device);
	device->sharing.is_unused_copy = false;
	for (u32 frame = 0; frame < reply->frames && frame < batch.count; pieces++) {
		completions += !!(pieces->flags & HWCNT_SEND_SIGNALED);
		if (pieces->flags & HWCNT_SEND_LAST)
			loop_back(queue, &batch.messages[frame++]);
	}
	hwcnt_fw_queue_count_sends(queue, EMBEDDED_LANE, completions);
	embedded_leave_lane(device);

	free(batch.messages);
	free(batch.frames);
	free(batch.bytes);
	return device->gone ? EIO : 0;
}
