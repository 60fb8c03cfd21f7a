// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "fabric_options.h"
#include "util/byte_order_mark.h"

#define NS_PER_MILLISECOND 1000000
#define BLANKS " \t\r\n"

static unsigned int clamped(uint64_t number)
{
	return number < UINT_MAX ? number : UINT_MAX;
}

static void set_port(struct hwcnt_fabric *fabric, const char *argument)
{
	const char *slash = strchr(argument, '/');
	char *device = must(strndup(argument, strcspn(argument, "/")));

	if (!*device || hwcnt_fabric_set_port(fabric, device,
					      slash ? clamped(parse_count("--via", slash + 1)) : 0))
		errx(EXIT_USAGE, "--via: '%s' is not DEVICE or DEVICE/PORT",
		     text_printable(argument).chars);
	free(device);
}

static FILE *open_file(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		err(EXIT_FAILURE, "%s", text_printable(path).chars);
	return file;
}

static void read_names(struct hwcnt_fabric *fabric, const char *path)
{
	char cause[HWCNT_CAUSE_SIZE];
	FILE *file = open_file(path);

	if (hwcnt_fabric_read_names(fabric, file, cause))
		errx(EXIT_FAILURE, "%s: %s", text_printable(path).chars, cause);
	fclose(file);
}

/* A key that was read in the wrong base would be a guess, so it must say that it is hexadecimal. */
static void read_mkey(struct hwcnt_fabric *fabric, const char *path)
{
	FILE *file = open_file(path);
	char text[128] = "", *start = text, *end;
	size_t length = fread(text, 1, sizeof(text) - 1, file);
	uint64_t key;

	if (ferror(file))
		err(EXIT_FAILURE, "%s", text_printable(path).chars);
	fclose(file);
	start += byte_order_mark_length(start);
	start += strspn(start, BLANKS);
	errno = 0;
	key = strtoull(start, &end, 16);
	if (errno || strncasecmp(start, "0x", 2) != 0 || end + strspn(end, BLANKS) != text + length)
		errx(EXIT_FAILURE, "%s: it must hold only the M_Key, as 0x and up to 16 digits",
		     text_printable(path).chars);
	hwcnt_fabric_set_mkey(fabric, key);
}

bool fabric_option(struct hwcnt_fabric *fabric, int option, const char *argument)
{
	uint64_t number;

	switch (option) {
	case OPTION_VIA:
		set_port(fabric, argument);
		return true;
	case OPTION_NODE_NAME_MAP:
		read_names(fabric, argument);
		return true;
	case OPTION_MKEY_FILE:
		read_mkey(fabric, argument);
		return true;
	case OPTION_TIMEOUT:
		number = parse_duration_ns("--timeout", argument, NS_PER_MILLISECOND);
		if (hwcnt_fabric_set_timeout(fabric, clamped(number / NS_PER_MILLISECOND)))
			errx(EXIT_USAGE, "--timeout: the longest is 60s");
		return true;
	case OPTION_IN_FLIGHT:
		if (hwcnt_fabric_set_window(fabric, clamped(parse_count("--in-flight", argument))))
			errx(EXIT_USAGE, "--in-flight: give a number from 1 to 1024");
		return true;
	default:
		return false;
	}
}
