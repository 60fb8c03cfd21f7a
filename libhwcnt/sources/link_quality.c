// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>

#include "base/file.h"
#include "ethtool_netlink.h"
#include "link_quality.h"
#include "model/link_reasons.h"
#include "recording.h"

/* The headers of Linux 5.10 lack these. */
#define MSG_FEC_GET 29
#define FLAG_STATS BIT(2)
#define A_FEC_STATS 5
#define A_FEC_STAT_CORR_BITS 4
#define A_FEC_STAT_HIST 5
#define A_FEC_HIST_BIN_LOW 2
#define A_FEC_HIST_BIN_HIGH 3
#define A_FEC_HIST_BIN_VAL 4

struct link {
	struct record record;
	const char *interface;
};

static bool take_reason(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *state = nla_find(first, length, ETHTOOL_A_LINKSTATE_EXT_STATE);
	const struct nlattr *substate = nla_find(first, length, ETHTOOL_A_LINKSTATE_EXT_SUBSTATE);
	const struct link_reason *reason = state ? link_reason_by_number(nla_get_u8(state)) : NULL;
	const struct link *link = argument;
	unsigned int detail = substate ? nla_get_u8(substate) : 0;

	if (!reason)
		return true;
	record_text(&link->record, ATTRIBUTE_link_down_reason, reason->text);
	if (detail && detail <= MAX_LINK_DETAILS && reason->details[detail - 1])
		record_text(&link->record, ATTRIBUTE_link_down_detail, reason->details[detail - 1]);
	return true;
}

/* Empty bins are left out, but for the last, which tells how much the code can mend. */
static void take_bin(const struct link *link, const struct nlattr *bin, bool is_last)
{
	const struct nlattr *low = nested(bin, A_FEC_HIST_BIN_LOW);
	const struct nlattr *high = nested(bin, A_FEC_HIST_BIN_HIGH);
	const struct nlattr *value = nested(bin, A_FEC_HIST_BIN_VAL);
	struct record row;
	uint64_t count;

	if (!low || !high || !value)
		return;
	count = nla_len(value) == sizeof(uint32_t) ? nla_get_u32(value) : nla_get_u64(value);
	if (!count && !is_last)
		return;
	row = record_new_row(link->record.scan, link->record.setup, GROUP_fec_histogram);
	record_text(&row, ATTRIBUTE_fec_histogram_interface, link->interface);
	record_number(&row, ATTRIBUTE_fec_histogram_min_errors, nla_get_u32(low));
	record_number(&row, ATTRIBUTE_fec_histogram_max_errors, nla_get_u32(high));
	record_count(&row, ATTRIBUTE_fec_histogram_codewords, count);
}

static bool take_fec(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *statistics = nla_find(first, length, A_FEC_STATS), *bin = NULL;
	const struct link *link = argument;
	struct nlattr *each;
	int rest;

	if (!statistics)
		return true;
	nla_for_each_nested(each, statistics, rest) {
		/*
		 * The total comes before the lanes' counts. A driver that has none gives nothing.
		 */
		if (nla_type(each) == A_FEC_STAT_CORR_BITS && nla_len(each))
			record_count(&link->record, ATTRIBUTE_link_corrected_bits,
				     nla_get_u64(each));
		if (nla_type(each) != A_FEC_STAT_HIST)
			continue;
		if (bin)
			take_bin(link, bin, false);
		bin = each;
	}
	if (bin)
		take_bin(link, bin, true);
	return true;
}

static void read_carrier_changes(const struct link *link)
{
	char path[PATH_MAX], text[TEXT_FILE_SIZE];
	uint64_t changes;

	snprintf(path, sizeof(path), "/sys/class/net/%s/carrier_changes", link->interface);
	if (!read_text_file(AT_FDCWD, path, text) && parse_decimal(text, &changes))
		record_count(&link->record, ATTRIBUTE_link_carrier_changes, changes);
}

static void read_link(struct scan *scan, struct ethtool_socket *socket, struct hwcnt_port *port,
		      const char *interface, bool is_up)
{
	struct link link = { record_new_row(scan, &port->setup, GROUP_link), interface };
	int error;

	record_text(&link.record, ATTRIBUTE_link_interface, interface);
	record_flag(&link.record, ATTRIBUTE_link_is_up, is_up);
	read_carrier_changes(&link);
	if (is_up)
		error = ethtool_call(socket,
				     ethtool_request(socket, MSG_FEC_GET, interface, FLAG_STATS),
				     take_fec, &link);
	else
		error = ethtool_call(
			socket, ethtool_request(socket, ETHTOOL_MSG_LINKSTATE_GET, interface, 0),
			take_reason, &link);
	scan->out_of_memory |= error == -ENOMEM;
}

static bool has_physical_link(const struct hwcnt_device *device, const struct hwcnt_port *port)
{
	return port->netdev && port->state && !port_is_infiniband(port) &&
	       !device->hardware.is_virtual && port->role != ROLE_REPRESENTOR;
}

void link_quality_read(struct scan *scan)
{
	struct ethtool_socket socket = {};

	if (!scan->snapshot->is_of_this_host)
		return;
	FOR_EACH(device, scan->snapshot->devices, scan->snapshot->device_count) {
		FOR_EACH(port, device->ports, device->port_count) {
			if (!has_physical_link(device, port) || scan_is_late(scan))
				continue;
			if (!port->interface_count)
				read_link(scan, &socket, port, port->netdev, port_is_active(port));
			FOR_EACH(member, port->interfaces, port->interface_count)
				read_link(scan, &socket, port, member->name,
					  member->state == INTERFACE_UP);
		}
	}
	ethtool_close(&socket);
}
