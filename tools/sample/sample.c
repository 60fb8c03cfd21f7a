// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt sample: has a port count for an exact window of time. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/exit_status.h"
#include "reading/listing.h"

#define LAST_LID 0xbfff
#define LAST_PORT 254

static const char usage[] =
	"Usage: hwcnt sample [OPTION]... [DEVICE[/PORT]]\n"
	"\n"
	"Has a port's management agent count traffic for a window that the device itself times.\n"
	"\n"
	"  -w, --window TIME    such as 500us; the default is 100ms\n"
	"      --delay TIME     wait so long before the window\n"
	"      --lid LID/PORT   sample this port of the InfiniBand fabric, by way of DEVICE\n" JSON_USAGE;

enum {
	OPTION_DELAY = OPTION_OF_COMMAND,
	OPTION_LID,
};

static const char *explain(int error)
{
	switch (-error) {
	case EBUSY:
		return "another sample is running";
	case ERANGE:
		return "the port cannot time so long or so short a window or delay";
	case EOPNOTSUPP:
		return "the port has no agent that can sample";
	case ENODEV:
		return "the module ib_umad is not loaded";
	case EACCES:
		return "no access to its node in /dev/infiniband, which is for root";
	case ENXIO:
		return "the agent knows no such port";
	case ETIMEDOUT:
		return "no answer; the port cannot be reached, or its agent does not offer sampling";
	case ENOENT:
		return "this host has no such InfiniBand port to ask through";
	case EPROTONOSUPPORT:
		return "this host's port is Ethernet, and only InfiniBand has LIDs";
	case ENETDOWN:
		return "this host's port is not active";
	case ENOLINK:
		return "its link is down";
	case ENODATA:
		return "its clock goes by the link's speed, which the node does not tell";
	default:
		return strerror(-error);
	}
}

/* In decimal, or in hexadecimal after 0x. Returns where it ends, or NULL. */
static const char *parse_number(const char *text, uint32_t maximum, uint32_t *number)
{
	unsigned long value;
	char *end;

	if (*text < '0' || *text > '9')
		return NULL;
	value = strtoul(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
	*number = value;
	return value <= maximum ? end : NULL;
}

static int sample_remote(const struct reading *reading, const char *address, uint64_t delay_ns,
			 uint64_t window_ns, struct hwcnt_snapshot **difference)
{
	const char *way = reading->device_globs[0], *end;
	struct text device = text_format("%s", way ? way : "");
	char *slash = strchr(device.chars, '/');
	uint32_t lid, port, through = 0;

	end = parse_number(address, LAST_LID, &lid);
	end = end && lid && *end == '/' ? parse_number(end + 1, LAST_PORT, &port) : NULL;
	if (!end || *end)
		errx(EXIT_USAGE, "--lid: '%s' is not a LID from 1 to %d and a port, as 12/3 is",
		     text_printable(address).chars, LAST_LID);
	if (slash) {
		*slash = '\0';
		end = parse_number(slash + 1, LAST_PORT, &through);
	}
	if (!end || *end || reading->excludes || (way && reading->device_globs[1]))
		errx(EXIT_USAGE, "with --lid, name one device or port of this host, or none");
	return hwcnt_lid_sample(way ? device.chars : NULL, through, lid, port, delay_ns, window_ns,
				difference);
}

int sample_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		JSON_OPTION,
		{ "window", required_argument, NULL, 'w' },
		{ "delay", required_argument, NULL, OPTION_DELAY },
		{ "lid", required_argument, NULL, OPTION_LID },
		{},
	};
	uint64_t window_ns = NS_PER_SECOND / 10, delay_ns = 0;
	struct hwcnt_snapshot *snapshot = NULL, *difference;
	const char *remote = NULL;
	struct reading reading;
	int option, error;
	struct text name;

	reading_init(&reading, "hwcnt sample", usage, argc);
	while ((option = reading_next_option(&reading, argc, argv, DEVICE_LETTERS "w:", options)) !=
	       -1) {
		if (option == 'w')
			window_ns = parse_duration_ns("--window", optarg, 1000);
		else if (option == OPTION_LID)
			remote = optarg;
		else
			delay_ns = parse_duration_ns("--delay", optarg, 0);
	}
	reading_select_devices(&reading, argc, argv);
	reading.all = true;

	if (remote) {
		name = text_format("lid%s", remote);
		error = sample_remote(&reading, remote, delay_ns, window_ns, &difference);
	} else {
		snapshot = reading_take_first(&reading);
		error = hwcnt_port_sample(only_port(snapshot, &name), delay_ns, window_ns,
					  &difference);
	}
	if (error == -ENODEV && remote)
		errx(EXIT_FAILURE,
		     "--lid needs an InfiniBand port on this host, and the module ib_umad");
	if (error)
		errx(EXIT_FAILURE, "cannot sample %s: %s", name.chars, explain(error));
	if (reading.json)
		print_snapshot(difference, stdout, 0);
	else
		list_changes(&reading, difference, stdout);

	hwcnt_snapshot_free(difference);
	hwcnt_snapshot_free(snapshot);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
