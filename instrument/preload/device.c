// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A device that has failed. Its event is the program's to read, and many programs never do. */
#include <errno.h>

#include "preload.h"

void note_device_failure(const struct tracked_context *context, enum device_sign sign)
{
	uint64_t now = read_ticks(context->recorder->clock);

	watched(context)->has_failed = true;
	for (struct tracked_qp *qp = context->qps; qp; qp = qp->next)
		if (!is_inherited(&qp->generation))
			record_device_failure(qp->record, now, sign);
}

/* The kernel answers every command with EIO once it has taken a device from its users. */
static bool is_answering(const struct tracked_context *context)
{
	struct ibv_port_attr unused = {};
	int cancel_state, error;

	/* The caller may hold a queue's lock. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	error = context->real.query_port(context->ibv, 1, &unused);
	pthread_setcancelstate(cancel_state, NULL);
	return error != EIO;
}

void check_device(const struct tracked_context *context)
{
	int error = errno;

	if (!watched(context)->has_failed && !is_answering(context)) {
		tracking_lock();
		note_device_failure(context, DEVICE_GIVES_EIO);
		tracking_unlock();
	}
	errno = error;
}
