// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "ethtool_netlink.h"
#include "model/identity.h"
#include "module_memory.h"
#include "modules.h"
#include "recording.h"

/* The headers of Linux 5.10 lack these. */
#define MSG_MODULE_EEPROM_GET 31
#define A_MODULE_EEPROM_OFFSET 2
#define A_MODULE_EEPROM_LENGTH 3
#define A_MODULE_EEPROM_PAGE 4
#define A_MODULE_EEPROM_I2C_ADDRESS 6
#define A_MODULE_EEPROM_DATA 7

/* The timer may miss a few turns. */
#define MAX_AGE_S 1800

struct module_reader {
	struct scan *scan;
	const struct hwcnt_snapshot *earlier; /* or NULL */
	uint64_t deadline_ns; /* or 0 */
	struct ethtool_socket socket;
	const char *interface;
	bool is_late;
};

struct reply {
	uint8_t *bytes;
	unsigned int length;
	bool is_whole;
};

static bool take_bytes(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *data = nla_find(first, length, A_MODULE_EEPROM_DATA);
	struct reply *reply = argument;

	reply->is_whole = data && nla_len(data) == (int)reply->length;
	if (reply->is_whole)
		memcpy(reply->bytes, nla_data(data), reply->length);
	return true;
}

static int fetch(const struct module_range *range, uint8_t *bytes, void *argument)
{
	struct module_reader *reader = argument;
	struct reply reply = { .length = range->length };
	struct nl_msg *request;
	int error;

	reader->is_late = reader->deadline_ns && clock_ns(CLOCK_MONOTONIC) >= reader->deadline_ns;
	if (reader->is_late)
		return -ETIME;
	reply.bytes = bytes;
	request = ethtool_request(&reader->socket, MSG_MODULE_EEPROM_GET, reader->interface, 0);
	if (request) {
		nla_put_u32(request, A_MODULE_EEPROM_OFFSET, range->offset);
		nla_put_u32(request, A_MODULE_EEPROM_LENGTH, range->length);
		nla_put_u8(request, A_MODULE_EEPROM_PAGE, range->page);
		nla_put_u8(request, A_MODULE_EEPROM_I2C_ADDRESS, range->i2c_address);
	}
	error = ethtool_call(&reader->socket, request, take_bytes, &reply);
	return error || reply.is_whole ? error : -EIO;
}

/* Nobody can change a module without the link noticing, unless it is down already. */
static bool is_same_link(const struct setup *now, unsigned int row, const struct setup *earlier,
			 const char *interface)
{
	unsigned int old_row = find_interface_row(earlier, ATTRIBUTE_link_interface, interface, 0);
	const struct attribute_value *a = setup_find(now, ATTRIBUTE_link_carrier_changes, row);
	const struct attribute_value *b =
		setup_find(earlier, ATTRIBUTE_link_carrier_changes, old_row);

	return a && b && a->count == b->count;
}

static bool recall(const struct module_reader *reader, const struct hwcnt_port *port,
		   unsigned int row, struct transceiver *module)
{
	const struct hwcnt_snapshot *now = reader->scan->snapshot, *earlier = reader->earlier;
	const struct hwcnt_port *old;

	if (!earlier || !earlier->boot_id || !now->boot_id ||
	    strcmp(earlier->boot_id, now->boot_id) != 0 || earlier->time_ns > now->time_ns)
		return false;
	old = find_same_port(earlier, port);
	if (!old || !is_same_link(&port->setup, row, &old->setup, reader->interface) ||
	    !transceiver_get(&old->setup, reader->interface, module))
		return false;
	module->age_s = fmax(module->age_s, 0) +
			round((double)(now->time_ns - earlier->time_ns) / NS_PER_S);
	return module->age_s <= MAX_AGE_S;
}

/* NULL if nothing is missed. Drivers give all sorts of errors for an empty cage. */
static const char *why_skipped(int error, bool is_up)
{
	if (error == -EPERM)
		return "reading a module needs CAP_NET_ADMIN, and no recent reading was kept";
	if (error == -ETIME)
		return "there was no time to read each module, and no recent reading was kept";
	if (error == -EMEDIUMTYPE)
		return "a module is of an unknown kind";
	if (error == -EOPNOTSUPP)
		return "the driver or the kernel cannot read a module";
	return is_up ? "a module did not answer" : NULL;
}

static void read_module(struct module_reader *reader, const struct hwcnt_device *device,
			struct hwcnt_port *port, unsigned int row)
{
	struct scan *scan = reader->scan;
	struct transceiver module;
	const char *reason;
	int error = module_decode(fetch, reader, &module);

	/* Half a reading would pass for a module that measures less. */
	if (reader->is_late)
		error = -ETIME;
	if (!error ||
	    ((error == -EPERM || error == -ETIME) && recall(reader, port, row, &module))) {
		scan->out_of_memory |= !transceiver_put(&port->setup, scan->reader->names,
							reader->interface, &module);
		return;
	}
	reason = why_skipped(error, setup_flag(&port->setup, ATTRIBUTE_link_is_up, row));
	if (reason && !device_is_software(device))
		record_skipped(scan, "optics", reason);
}

static void read_port(struct module_reader *reader, const struct hwcnt_device *device,
		      struct hwcnt_port *port)
{
	if (setup_rows(&port->setup, GROUP_module))
		return;
	for (unsigned int row = 0; row < setup_rows(&port->setup, GROUP_link); row++) {
		reader->interface = setup_text(&port->setup, ATTRIBUTE_link_interface, row);
		if (reader->interface)
			read_module(reader, device, port, row);
	}
}

static void read_all(struct module_reader *reader)
{
	struct hwcnt_snapshot *snapshot = reader->scan->snapshot;

	if (!snapshot->is_of_this_host)
		return;
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		FOR_EACH(port, device->ports, device->port_count)
			read_port(reader, device, port);
	ethtool_close(&reader->socket);
}

void modules_read(struct scan *scan)
{
	read_all(&(struct module_reader){ .scan = scan, .deadline_ns = scan->deadline_ns });
}

int hwcnt_reader_add_modules(struct hwcnt_reader *reader, struct hwcnt_snapshot *snapshot,
			     unsigned int milliseconds, const struct hwcnt_snapshot *earlier)
{
	struct scan scan = { .reader = reader, .snapshot = snapshot };

	if (snapshot->series != reader->series || snapshot->is_difference)
		return -EINVAL;
	pthread_mutex_lock(&reader->lock);
	read_all(&(struct module_reader){
		.scan = &scan,
		.earlier = earlier,
		.deadline_ns = clock_ns(CLOCK_MONOTONIC) + milliseconds * NS_PER_MS,
	});
	pthread_mutex_unlock(&reader->lock);
	return scan.out_of_memory ? -ENOMEM : 0;
}
