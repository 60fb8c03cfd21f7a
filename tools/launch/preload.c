// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pcap/pcap.h>

#include "common/array_size.h"
#include "common/text.h"
#include "hwcnt_capture.h"
#include "hwcnt_environment.h"
#include "hwcnt_interface.h"
#include "hwcnt_run.h"
#include "hwcnt_sysfs.h"
#include "hwcnt_tap.h"
#include "preload.h"
#include "provider_file.h"

static void set_variable(const char *name, const char *value)
{
	if (value ? setenv(name, value, 1) : unsetenv(name))
		err(EXIT_FAILURE, "cannot set %s", name);
}

static void set_number(const char *name, uint64_t value)
{
	set_variable(name, text_format("%" PRIu64, value).chars);
}

static void prepend_variable(const char *name, const char *value)
{
	const char *old = getenv(name);
	char *joined;

	if (asprintf(&joined, "%s%s%s", value, old ? ":" : "", old ? old : "") < 0)
		err(EXIT_FAILURE, "cannot set %s", name);
	set_variable(name, joined);
	free(joined);
}

static void preload_file(const char *name)
{
	char library[PATH_MAX];

	find_provider_file(name, library);
	if (strpbrk(library, " :"))
		errx(EXIT_FAILURE, "%s: a path with a space or a colon cannot be preloaded",
		     library);
	prepend_variable("LD_PRELOAD", library);
}

/* Or a program that was built with ASan refuses to start after a preloaded library. */
static void allow_for_asan(void)
{
	prepend_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void preload_counting(void)
{
	preload_file("libhwcnt-verbs.so");
	allow_for_asan();
}

/* An outer run's settings are not for this one. */
static void preload(void)
{
	static const char *const settings[] = {
		HWCNT_ENV_PCAP,	     HWCNT_ENV_FRAMES, HWCNT_ENV_REALTIME, HWCNT_ENV_STOP_AFTER_NS,
		HWCNT_ENV_INTERFACE, HWCNT_ENV_WIRE,   HWCNT_ENV_WRITE,	   HWCNT_ENV_FILES,
	};

	/*
	 * The device needs the provider of its own release, wherever the program's RUNPATH leads.
	 */
	preload_file("../libhwcntdv.so.1");
	preload_file("libhwcnt-embedded.so");
	allow_for_asan();
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		set_variable(settings[i], NULL);
	if (!run_create())
		err(EXIT_FAILURE, "cannot make the run's shared memory");
	sysfs_choose_names(run_get());
}

/* Before the program starts, and so before it has done half its work. Returns the frames. */
static unsigned long check_capture(const char *path)
{
	unsigned long frames = 0, unknown = 0;
	char cause[CAPTURE_ERROR_SIZE];
	struct capture *capture = capture_open(path, cause);
	struct capture_record record;
	enum capture_status status;

	if (!capture)
		errx(EXIT_FAILURE, "%s: %s", path, cause);
	while ((status = capture_next(capture, &record)) == CAPTURE_RECORD) {
		if (capture_knows_link_type(record.link_type))
			frames++;
		else
			unknown++;
	}
	if (status == CAPTURE_FAILED)
		errx(EXIT_FAILURE, "%s: after frame %lu: %s", path, frames + unknown,
		     capture_error(capture));
	if (status == CAPTURE_TRUNCATED)
		warnx("%s is truncated; counting its %lu whole frames", path, frames);
	if (unknown)
		warnx("%s: leaving out %lu frames of an unknown link type", path, unknown);
	capture_close(capture);
	return frames;
}

void preload_capture(const char *path, bool realtime)
{
	char absolute[PATH_MAX];
	struct stat status;

	if (stat(path, &status))
		err(EXIT_FAILURE, "%s", path);
	if (!S_ISREG(status.st_mode))
		errx(EXIT_FAILURE, "%s: %s", path,
		     S_ISDIR(status.st_mode) ? "is a directory" :
					       "not a regular file; save the capture to one first");
	if (!realpath(path, absolute))
		err(EXIT_FAILURE, "%s", path);
	preload();
	set_number(HWCNT_ENV_FRAMES, check_capture(path));
	set_variable(HWCNT_ENV_PCAP, absolute);
	set_variable(HWCNT_ENV_REALTIME, realtime ? "1" : NULL);
}

void preload_interface(const char *name)
{
	unsigned int index = if_nametoindex(name);
	struct tap *tap;
	int error = index ? tap_open(index, &tap) : ENODEV;

	if (error)
		errx(EXIT_FAILURE, "%s: %s", name, tap_strerror(error));
	tap_close(tap);
	preload();
	preload_addresses_of(name);
}

void preload_uplink(void)
{
	run_get()->has_uplink = true;
}

void preload_wire(void)
{
	preload();
	if (run_file_create(HWCNT_ENV_WIRE, 0) < 0)
		err(EXIT_FAILURE, "cannot make a wire");
}

void preload_addresses_of(const char *interface)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	unsigned int index = if_nametoindex(interface);
	struct hwcnt_link link;
	int error = interface_query_link(fd, index, &link);

	if (!error)
		error = run_set_addresses(run_get(), index, link.mac);
	if (error)
		errx(EXIT_FAILURE, "%s: %s", interface, tap_strerror(error));
	close(fd);
	set_number(HWCNT_ENV_INTERFACE, index);
}

static void check_overwritable(const char *path)
{
	const char *capture = getenv(HWCNT_ENV_PCAP);
	struct stat written, played;

	if (stat(path, &written))
		return;
	if (!S_ISREG(written.st_mode))
		errx(EXIT_FAILURE, "%s: not a regular file", path);
	if (capture && !stat(capture, &played) && played.st_dev == written.st_dev &&
	    played.st_ino == written.st_ino)
		errx(EXIT_FAILURE, "%s is the capture that is to be played", path);
}

void preload_recording(const char *path)
{
	pcap_t *pcap = pcap_open_dead_with_tstamp_precision(DLT_EN10MB, HWCNT_MAX_MESSAGE,
							    PCAP_TSTAMP_PRECISION_NANO);
	char absolute[PATH_MAX];
	pcap_dumper_t *dumper;
	FILE *file;

	if (!strcmp(path, "-"))
		errx(EXIT_FAILURE, "standard output is the program's; name a file to write");
	check_overwritable(path);
	file = fopen(path, "we");
	dumper = pcap && file ? pcap_dump_fopen(pcap, file) : NULL;
	if (!dumper || pcap_dump_flush(dumper) || !realpath(path, absolute))
		err(EXIT_FAILURE, "%s", path);
	pcap_dump_close(dumper);
	pcap_close(pcap);
	set_variable(HWCNT_ENV_WRITE, absolute);
}

void preload_stop_after(uint64_t ns)
{
	set_number(HWCNT_ENV_STOP_AFTER_NS, ns);
}
