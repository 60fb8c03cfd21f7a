// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The devices of this process. A forked child goes on with a copy of each that its parent had open,
 * since it cannot be known which of the two is the daemon. What the child opens is a new device.
 */
#include <string.h>

#include <utlist.h>

#include "embedded.h"
#include "roce_port.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct embedded_device *devices;
static struct embedded_device *own;

int embedded_own_device(struct embedded_device **device)
{
	int error = 0;

	pthread_mutex_lock(&lock);
	if (!own) {
		error = embedded_device_start(&own);
		if (!error)
			LL_PREPEND(devices, own);
	}
	*device = own;
	pthread_mutex_unlock(&lock);
	return error;
}

struct hwcnt_session *embedded_find_session(const struct ibv_context *context)
{
	struct hwcnt_session *session = NULL;

	pthread_mutex_lock(&lock);
	for (struct embedded_device *device = devices; device && !session; device = device->next) {
		pthread_mutex_lock(&device->lock);
		DL_SEARCH_SCALAR(device->sessions, session, context, context);
		pthread_mutex_unlock(&device->lock);
	}
	pthread_mutex_unlock(&lock);
	return session;
}

static void freeze(void)
{
	struct embedded_device *device;

	roce_prepare_fork();
	pthread_mutex_lock(&lock);
	LL_FOREACH(devices, device) {
		pthread_mutex_lock(&device->source_lock);
		pthread_mutex_lock(&device->sharing.lock);
		embedded_prepare_sharing_fork(device);
		pthread_mutex_lock(&device->lock);
		hwcnt_fw_freeze(device->fw);
		pthread_mutex_lock(&device->lane);
		if (device->sessions && device->ops->prepare_fork)
			device->ops->prepare_fork(device);
	}
}

static void thaw(void)
{
	struct embedded_device *device;

	LL_FOREACH(devices, device) {
		pthread_mutex_unlock(&device->lane);
		hwcnt_fw_thaw(device->fw);
		pthread_mutex_unlock(&device->lock);
		pthread_mutex_unlock(&device->sharing.lock);
		pthread_mutex_unlock(&device->source_lock);
	}
	pthread_mutex_unlock(&lock);
}

static void resume_parent(void)
{
	struct embedded_device *device;

	LL_FOREACH(devices, device)
		embedded_resume_sharing_in_parent(device);
	thaw();
	roce_resume_in_parent();
}

static void inherit(struct embedded_device *device)
{
	struct hwcnt_session *session;
	bool was_idle = true;
	/* Even a device that fails schedules work as it closes, and so needs fresh locks for it. */
	int error = -hwcnt_fw_resume_in_child(device->fw);

	device->defers_failure_message = true;
	DL_FOREACH(device->sessions, session) {
		error = embedded_renew_events(session) ?: error;
		was_idle &= embedded_inherit_objects(session);
	}
	if (!was_idle)
		embedded_device_lose(device, "another thread was using it at a fork");
	if (!error && !device->gone)
		error = device->ops->resume_in_child(device);
	error = embedded_resume_sharing_in_child(device) ?: error;
	if (error)
		embedded_device_lose(device, "it cannot go on after a fork: %s", strerror(error));
	if (!device->gone)
		embedded_watch_faults(device);
}

static void start_child(void)
{
	struct embedded_device *device;
	int saved_errno = errno;

	own = NULL;
	hwcnt_fw_forget_batches();
	thaw();
	roce_resume_in_child();
	LL_FOREACH(devices, device) {
		if (device->ops->part_from_parent)
			device->ops->part_from_parent(device);
		if (device->sessions)
			inherit(device);
		else
			embedded_resume_sharing_in_child(device);
	}
	errno = saved_errno;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(freeze, resume_parent, start_child);
}

__attribute__((destructor)) static void finish(void)
{
	roce_finish();
}
