// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads and sets congestion control, in the files that the port's driver has for it. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

#include <hwcnt/cc.h>

#include "base/file.h"
#include "model/snapshot.h"

#define PARAMETERS HWCNT_CC_PARAMETER_COUNT
#define PRIORITY HWCNT_CC_np_cnp_prio
#define PRIORITY_MODE HWCNT_CC_np_cnp_prio_mode

/* A directory of files that each hold a number. */
struct files {
	const struct hwcnt_port *port;
	char *cause;
	int fd;
};

__attribute__((format(printf, 3, 4))) static int fail(char *cause, int error, const char *format,
						      ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, HWCNT_CAUSE_SIZE, format, arguments);
	va_end(arguments);
	return -error;
}

static const struct congestion_files *offered_by(const struct hwcnt_port *port)
{
	return &drivers[port->device->driver]->congestion;
}

static int check_port(const struct hwcnt_port *port, char *cause)
{
	if (!port->device->snapshot->sysfs)
		return fail(cause, ENODEV, "the snapshot was not taken here");
	if (!offered_by(port)->parameters && !offered_by(port)->debugfs_name)
		return fail(cause, EOPNOTSUPP,
			    "only hwcnt and mlx5 devices offer congestion control, and this is %s",
			    port->device->driver_name);
	return 0;
}

static int open_in_port(struct files *files, const char *name)
{
	const struct hwcnt_port *port = files->port;
	char path[PATH_MAX];
	int error = check_port(port, files->cause);

	if (error)
		return error;
	snprintf(path, sizeof(path), "%s/class/infiniband/%s/ports/%" PRIu32 "/%s",
		 port->device->snapshot->sysfs, port->device->name, port->number, name);
	files->fd = open(path, O_RDONLY | O_CLOEXEC);
	return files->fd < 0 ? fail(files->cause, errno, "%s: %m", path) : 0;
}

/* A directory in debugfs is named after the PCI function. */
static int open_parameters(struct files *files)
{
	const struct hwcnt_device *device = files->port->device;
	const struct congestion_files *offered = offered_by(files->port);
	int error = check_port(files->port, files->cause);
	char path[PATH_MAX], function[PATH_MAX];

	if (error || offered->parameters)
		return error ? error : open_in_port(files, offered->parameters);
	if (files->port->number != 1)
		return fail(files->cause, EOPNOTSUPP, "only the parameters of port 1 can be found");
	snprintf(path, sizeof(path), "%s/class/infiniband/%s/device", device->snapshot->sysfs,
		 device->name);
	if (!realpath(path, function))
		return fail(files->cause, errno, "%s: %m", path);
	snprintf(path, sizeof(path), "%s/kernel/debug/%s/%s/cc_params", device->snapshot->sysfs,
		 offered->debugfs_name, basename(function));
	files->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (files->fd >= 0)
		return 0;
	return fail(files->cause, errno == ENOENT ? EOPNOTSUPP : errno,
		    "%s: %m; it needs root, debugfs and a RoCE card that allows tuning", path);
}

static int read_number(const struct files *files, const char *name, uint64_t *number)
{
	char text[TEXT_FILE_SIZE];
	int error = read_text_file(files->fd, name, text);

	if (error == ENOENT)
		return fail(files->cause, error, "the device has no %s", name);
	if (error)
		return fail(files->cause, error, "cannot read %s: %s", name, error_reason(error));
	return parse_decimal(text, number) ? 0 :
					     fail(files->cause, EIO, "%s holds no number", name);
}

static int write_number(const struct files *files, const char *name, uint64_t number)
{
	int fd = openat(files->fd, name, O_WRONLY | O_TRUNC | O_CLOEXEC);
	int error = fd < 0 || dprintf(fd, "%" PRIu64 "\n", number) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	if (error == EPERM || error == EACCES)
		return fail(files->cause, error,
			    "cannot write %s: that needs root, with CAP_NET_ADMIN", name);
	if (error == EBUSY && offered_by(files->port)->busy_cause)
		return fail(files->cause, error, "%s", offered_by(files->port)->busy_cause);
	return error ? fail(files->cause, error, "cannot write %s: %s", name, error_reason(error)) :
		       0;
}

int hwcnt_port_get_cc(const struct hwcnt_port *port, const char *name, uint64_t *value,
		      char cause[HWCNT_CAUSE_SIZE])
{
	struct files files = { port, cause, -1 };
	int error = hwcnt_cc_parameter_find(name) ?
			    open_parameters(&files) :
			    fail(cause, ENOENT, "there is no parameter '%s'", name);

	if (error)
		return error;
	error = read_number(&files, name, value);
	close(files.fd);
	return error;
}

/* By the number of each parameter. */
struct plan {
	bool is_written[PARAMETERS];
	uint64_t wanted[PARAMETERS];
	uint64_t earlier[PARAMETERS];
};

static const char *name_at(size_t number)
{
	return hwcnt_cc_parameter_get(number)->name;
}

static int plan_setting(struct plan *plan, const struct hwcnt_cc_setting *setting, char *cause)
{
	const struct hwcnt_cc_parameter *parameter = hwcnt_cc_parameter_find(setting->name);
	size_t number;

	if (!parameter)
		return fail(cause, ENOENT, "there is no parameter '%s'", setting->name);
	if (setting->value < parameter->minimum || setting->value > parameter->maximum)
		return fail(cause, ERANGE,
			    "%s=%" PRIu64 " is not in its range, %" PRIu32 " to %" PRIu32,
			    parameter->name, setting->value, parameter->minimum,
			    parameter->maximum);
	number = parameter - hwcnt_cc_parameter_get(0);
	plan->is_written[number] = true;
	plan->wanted[number] = setting->value;
	return 0;
}

int hwcnt_cc_check(const struct hwcnt_cc_setting *setting, char cause[HWCNT_CAUSE_SIZE])
{
	return plan_setting(&(struct plan){}, setting, cause);
}

/*
 * mlx5 sends the priority and its mode under one select bit, with 0 for the one that was not
 * written (drivers/infiniband/hw/mlx5/cong.c), so a single write has to do for both. Its only other
 * such pair is rtt_resp_dscp and rtt_resp_dscp_valid, which are not among our parameters.
 */
static bool shares_priority_and_mode(const struct files *files)
{
	return files->port->device->driver == DRIVER_mlx5;
}

/* The parameter to write, so that @number gets its value in @values. */
static size_t carrier_of(const struct files *files, size_t number, const uint64_t *values)
{
	if ((number != PRIORITY && number != PRIORITY_MODE) || !shares_priority_and_mode(files))
		return number;
	return values[PRIORITY_MODE] ? PRIORITY_MODE : PRIORITY;
}

/* A card's firmware may cut a value down, and say nothing. */
static int check_held(const struct files *files, size_t number, const uint64_t *values)
{
	uint64_t held = 0;
	int error = read_number(files, name_at(number), &held);

	if (!error && held != values[number])
		return fail(files->cause, ERANGE, "the device takes %s=%" PRIu64 " as %" PRIu64,
			    name_at(number), values[number], held);
	return error;
}

static int write_exactly(const struct files *files, size_t number, const uint64_t *values)
{
	size_t carrier = carrier_of(files, number, values);
	int error = carrier == number ? write_number(files, name_at(number), values[number]) : 0;

	/* Mode 1 has no use for a priority, and presets name one, so its loss is no failure. */
	if (error || (number == PRIORITY && carrier == PRIORITY_MODE))
		return error;
	return check_held(files, number, values);
}

/* Returns the first parameter that stays changed, or NULL. */
static const char *restore(const struct files *files, const struct plan *plan)
{
	struct files quiet = { files->port, (char[HWCNT_CAUSE_SIZE]){}, files->fd };

	for (size_t i = 0; i < PARAMETERS; i++) {
		size_t carrier = carrier_of(files, i, plan->earlier);

		if (plan->is_written[i] && check_held(&quiet, i, plan->earlier))
			write_number(&quiet, name_at(carrier), plan->earlier[carrier]);
	}
	/* Only now, since one write may undo another. */
	for (size_t i = 0; i < PARAMETERS; i++)
		if (plan->is_written[i] && check_held(&quiet, i, plan->earlier))
			return name_at(i);
	return NULL;
}

/* Adds what the settings would change in passing, and reads what may have to be put back. */
static int complete_plan(const struct files *files, struct plan *plan)
{
	bool keeps_priority = !plan->is_written[PRIORITY];
	int error = 0;

	plan->is_written[PRIORITY_MODE] |= plan->is_written[PRIORITY];
	if (plan->is_written[PRIORITY_MODE] && shares_priority_and_mode(files))
		plan->is_written[PRIORITY] = true;
	for (size_t i = 0; i < PARAMETERS && !error; i++)
		if (plan->is_written[i])
			error = read_number(files, name_at(i), &plan->earlier[i]);
	if (keeps_priority)
		plan->wanted[PRIORITY] = plan->earlier[PRIORITY];
	return error;
}

/* In the table's order, the mode follows the priority that clears it, and the switches are last. */
static int carry_out(const struct files *files, struct plan *plan)
{
	int error = complete_plan(files, plan);
	const char *stuck;
	size_t length;

	if (error)
		return error;
	for (size_t i = 0; i < PARAMETERS && !error; i++)
		if (plan->is_written[i])
			error = write_exactly(files, i, plan->wanted);
	stuck = error ? restore(files, plan) : NULL;
	if (stuck) {
		length = strlen(files->cause);
		snprintf(files->cause + length, HWCNT_CAUSE_SIZE - length,
			 "; %s could not be put back", stuck);
	}
	return error;
}

int hwcnt_port_set_cc(const struct hwcnt_port *port, const struct hwcnt_cc_setting *settings,
		      size_t count, char cause[HWCNT_CAUSE_SIZE])
{
	struct files files = { port, cause, -1 };
	struct plan plan = {};
	int error = 0;

	for (size_t i = 0; i < count && !error; i++)
		error = plan_setting(&plan, &settings[i], cause);
	if (!error)
		error = open_parameters(&files);
	if (error)
		return error;
	error = carry_out(&files, &plan);
	close(files.fd);
	return error;
}

static int clear_statistics(struct files *files)
{
	const struct congestion_files *offered = offered_by(files->port);
	int error = offered->cleared_statistics ?
			    open_in_port(files, offered->statistics) :
			    fail(files->cause, EOPNOTSUPP,
				 "only a hwcnt device can clear its statistics");

	if (error)
		return error;
	error = write_number(files, "clear", 1);
	close(files->fd);
	return error;
}

int hwcnt_port_read_cc_statistics(const struct hwcnt_port *port, bool clear,
				  void (*visit)(const struct hwcnt_cc_statistic *, void *),
				  void *argument, char cause[HWCNT_CAUSE_SIZE])
{
#define STATISTIC(name, unit, description) { #name, unit, description, 0 },
	struct hwcnt_cc_statistic all[] = { HWCNT_CC_STATISTICS(STATISTIC) };
	const struct congestion_files *offered = offered_by(port);
	struct hwcnt_cc_statistic *first = &all[offered->first_statistic];
	size_t count = offered->statistic_count;
	struct files files = { port, cause, -1 };
	int error = clear ? clear_statistics(&files) : 0;

	if (!error)
		error = open_in_port(&files,
				     clear ? offered->cleared_statistics : offered->statistics);
	if (error)
		return error;
	for (size_t i = 0; i < count && !error; i++)
		error = read_number(&files, first[i].name, &first[i].value);
	close(files.fd);
	for (size_t i = 0; i < count && !error; i++)
		visit(&first[i], argument);
	return error;
}

int hwcnt_port_list_cc_flows(const struct hwcnt_port *port,
			     void (*visit)(const struct hwcnt_cc_flow *, void *), void *argument,
			     char cause[HWCNT_CAUSE_SIZE])
{
	struct files files = { port, cause, -1 };
	struct hwcnt_cc_slot slots[128];
	const char *file = offered_by(port)->flows;
	int error = file ? open_in_port(&files, file) :
			   fail(cause, EOPNOTSUPP, "only a hwcnt device tells which QPs it paces");
	ssize_t size;

	if (error)
		return error;
	while ((size = read(files.fd, slots, sizeof(slots))) > 0) {
		FOR_EACH(slot, slots, size / sizeof(*slots)) {
			struct hwcnt_cc_flow flow = { .qp = slot->qp,
						      .peer_qp = slot->peer_qp,
						      .rate_bps = slot->rate_kbps * 1000ull,
						      .alpha = slot->alpha / 1024.0 };

			memcpy(flow.peer, slot->peer, sizeof(flow.peer));
			if (flow.rate_bps)
				visit(&flow, argument);
		}
	}
	error = size < 0 ? fail(cause, errno, "cannot read %s: %m", file) : 0;
	close(files.fd);
	return error;
}
