// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "ethtool.h"
#include "model/mapping.h"

/* The kernel writes all that the driver has by then, which grows with its number of queues. */
#define ROOM_FOR(count) (4 * (size_t)(count) + 16384)

static int ask(struct scan *scan, const char *netdev, void *command)
{
	struct ifreq request = { .ifr_data = command };

	if (scan->ethtool_fd < 0)
		scan->ethtool_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (scan->ethtool_fd < 0)
		return errno;
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", netdev);
	return ioctl(scan->ethtool_fd, SIOCETHTOOL, &request) ? errno : 0;
}

static const char *name_at(const struct ethtool_gstrings *names, size_t index,
			   char text[ETH_GSTRING_LEN + 1])
{
	text[ETH_GSTRING_LEN] = '\0';
	return memcpy(text, names->data + index * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
}

static bool hides_physical_port(const struct ethtool_gstrings *names,
				const struct ethtool_stats *values)
{
	char text[ETH_GSTRING_LEN + 1];

	for (size_t i = 0; i < names->len; i++)
		if (is_physical_traffic_statistic(name_at(names, i, text)))
			return !values->data[i];
	return false;
}

static int read_statistics(const struct scan_scope *scope, const char *netdev, bool with_physical,
			   struct ethtool_gstrings *names, struct ethtool_stats *values)
{
	bool has_values = false, is_hidden = false;
	int error;

	*names = (struct ethtool_gstrings){ .cmd = ETHTOOL_GSTRINGS, .string_set = ETH_SS_STATS };
	*values = (struct ethtool_stats){ .cmd = ETHTOOL_GSTATS };
	error = ask(scope->scan, netdev, names);
	for (size_t i = 0; !error && i < names->len; i++) {
		char text[ETH_GSTRING_LEN + 1];
		bool is_pause = is_pause_statistic(name_at(names, i, text));
		const struct name *name;

		if (!is_pause && !(with_physical && (mapping_has_physical(text) ||
						     is_other_physical_statistic(text))))
			continue;
		name = scan_found_counter(scope->scan, ETHTOOL_COUNTERS, text);
		if (!name)
			continue;
		/* This goes to the card's firmware, so it waits until something is wanted. */
		if (!has_values) {
			error = ask(scope->scan, netdev, values);
			if (error || values->n_stats != names->len)
				return error ? error : EAGAIN;
			has_values = true;
			is_hidden = hides_physical_port(names, values);
		}
		if (is_pause || !is_hidden || values->data[i])
			scope_add(scope, name, values->data[i]);
	}
	return error;
}

int ethtool_read(const struct scan_scope *scope, const char *netdev, bool with_physical)
{
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };
	struct scan *scan = scope->scan;
	void *names, *values;
	size_t room;
	int error;

	error = ask(scan, netdev, &driver);
	if (error || !driver.n_stats)
		return error == EOPNOTSUPP ? 0 : error;

	room = ROOM_FOR(driver.n_stats);
	names = scan_check_memory(scan,
				  malloc(sizeof(struct ethtool_gstrings) + room * ETH_GSTRING_LEN));
	values = scan_check_memory(scan,
				   malloc(sizeof(struct ethtool_stats) + room * sizeof(uint64_t)));
	error = names && values ? read_statistics(scope, netdev, with_physical, names, values) :
				  ENOMEM;
	free(names);
	free(values);
	return error == EOPNOTSUPP ? 0 : error;
}

const char *ethtool_read_pause(struct scan *scan, const char *netdev)
{
	struct ethtool_pauseparam pause = { .cmd = ETHTOOL_GPAUSEPARAM };

	if (ask(scan, netdev, &pause))
		return "";
	if (pause.autoneg)
		return "negotiated";
	if (pause.rx_pause)
		return pause.tx_pause ? "on" : "rx";
	return pause.tx_pause ? "tx" : "off";
}
