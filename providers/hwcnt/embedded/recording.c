// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Saves the frames of raw packet QPs for --write. */
#include <stdlib.h>
#include <string.h>

#include "embedded.h"

int embedded_open_recording(struct embedded_device *device)
{
	const char *path = run_variable(HWCNT_ENV_WRITE);

	device->recording = own_file_adopt(path ? run_open_recording() : -1);
	if (!path || device->recording.number >= 0)
		return 0;
	run_complain("%s: %m", path);
	return EIO;
}

bool embedded_record(struct embedded_device *device, const struct iovec *frame)
{
	int error;

	if (device->recording.number < 0)
		return true;
	error = run_record(run_get(), own_fd(&device->recording), frame, false);
	if (!error)
		return true;
	embedded_device_lose(device, "a sent frame cannot be saved: %s", strerror(error));
	embedded_tell_failure(device);
	return false;
}
