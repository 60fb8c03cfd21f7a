// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "directory.h"
#include "sysfs.h"

/* A file of ever new garbage must not fill the memory with reasons. */
#define MAX_QUOTED_TEXTS 1024

static DIR *open_directory(int parent_fd, const char *path)
{
	int fd = openat(parent_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory && fd >= 0)
		close(fd);
	return directory;
}

static const struct dirent *next_entry(DIR *directory)
{
	const struct dirent *entry;

	do
		entry = readdir(directory);
	while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")));
	return entry;
}

static const char *quote(struct scan *scan, const char *complaint, const char *text)
{
	struct names *names = scan->reader->names;
	char reason[2 * TEXT_FILE_SIZE];
	const char *kept;

	if (!*text)
		return "the file is empty";
	if (HASH_COUNT(names->texts) >= MAX_QUOTED_TEXTS)
		return complaint;
	snprintf(reason, sizeof(reason), "%s: %s", complaint, text);
	kept = scan_check_memory(scan, names_add_text(names, reason));
	return kept ? kept : complaint;
}

/* Lists @name as unavailable, unless it can be read. */
static bool read_value(const struct scan_scope *scope, int parent_fd, const char *file,
		       const struct name *name, char text[TEXT_FILE_SIZE])
{
	const char *skipped = scope_should_skip(scope, name);
	int error = skipped ? 0 : read_text_file(parent_fd, file, text);

	if (skipped)
		scope_add_unavailable(scope, name, skipped);
	if (error)
		scope_fail(scope, name, error_reason(error));
	return !skipped && !error;
}

static void read_counter(const struct scan_scope *scope, int parent_fd, const char *file,
			 const struct name *name)
{
	char text[TEXT_FILE_SIZE];
	uint64_t reading;

	if (!read_value(scope, parent_fd, file, name, text))
		return;
	if (!parse_decimal(text, &reading)) {
		scope_fail(scope, name, quote(scope->scan, "not a 64-bit number", text));
		return;
	}
	scope_note(scope, name, NULL);
	scope_add(scope, name, reading);
}

static bool read_listed_counters(const struct scan_scope *scope, int parent_fd,
				 const char *directory, struct listing *files)
{
	int fd = directory_open(parent_fd, directory, files);

	if (fd == -ENOENT)
		return false;
	if (fd < 0) {
		scope_fail(scope, scan_name(scope->scan, directory), error_reason(-fd));
		return true;
	}
	for (const char *file = NULL; (file = listing_next(files, file));) {
		const struct name *name;

		/* That is how long the kernel caches the others. */
		if (!strcmp(file, "lifespan"))
			continue;
		name = scan_found_counter(scope->scan, directory, file);
		if (name)
			read_counter(scope, fd, file, name);
	}
	close(fd);
	return true;
}

bool sysfs_read_counters(const struct scan_scope *scope, int parent_fd, const char *directory)
{
	struct listing files = {};
	bool exists = read_listed_counters(scope, parent_fd, directory, &files);

	free(files.names);
	return exists;
}

/* The kernel chooses a port's PMA files when it registers the device. */
bool sysfs_read_pma(const struct scan_scope *scope, int port_fd)
{
	struct scope_history *history =
		scan_check_memory(scope->scan, history_scope(scope->scan->history, scope->number));

	return history && read_listed_counters(scope, port_fd, PMA_COUNTERS, &history->pma_files);
}

/* "2.5 Gb/sec (1X SDR)". strtod() would want the locale's decimal point. */
static bool parse_rate(const char *text, struct hwcnt_port *port)
{
	char *end;
	uint64_t tenths = strtoul(text, &end, 10);

	if (!isdigit((unsigned char)*text) || tenths > UINT32_MAX)
		return false;
	tenths *= 10;
	if (end[0] == '.' && isdigit((unsigned char)end[1])) {
		tenths += end[1] - '0';
		end += 2;
	}
	if (strncasecmp(end, " Gb/sec", strlen(" Gb/sec")) != 0)
		return false;
	port->rate_bps = tenths * 100000000;
	end = strchr(end, '(');
	port->lanes = end ? strtoul(end + 1, NULL, 10) : 0;
	return true;
}

static void read_rate(const struct scan_scope *scope, int port_fd, struct hwcnt_port *port)
{
	const struct name *name = scan_name(scope->scan, "rate");
	char text[TEXT_FILE_SIZE];

	if (!read_value(scope, port_fd, "rate", name, text))
		return;
	if (parse_rate(text, port))
		scope_note(scope, name, NULL);
	else
		scope_fail(scope, name, quote(scope->scan, "not a rate", text));
}

/* Returns the one of @choices that the file's last word is, or NULL. */
static const char *read_choice(const struct scan_scope *scope, int port_fd, const char *file,
			       const char *const *choices)
{
	const struct name *name = scan_name(scope->scan, file);
	char text[TEXT_FILE_SIZE];
	const char *space;
	int error;

	if (scope_should_skip(scope, name))
		return NULL;
	error = read_text_file(port_fd, file, text);
	scope_note(scope, name, error ? error_reason(error) : NULL);
	space = strrchr(text, ' ');
	while (*choices && strcmp(*choices, space ? space + 1 : text) != 0)
		choices++;
	return *choices;
}

/* A driver that changes a port's link layer registers its device anew. */
static const char *read_link_layer(const struct scan_scope *scope, int port_fd)
{
	static const char *const layers[] = { "InfiniBand", "Ethernet", NULL };
	struct scope_history *history =
		scan_check_memory(scope->scan, history_scope(scope->scan->history, scope->number));

	if (!history)
		return NULL;
	if (!directory_is_unchanged(port_fd, &history->version) || !history->link_layer)
		history->link_layer = read_choice(scope, port_fd, "link_layer", layers);
	return history->link_layer;
}

void sysfs_read_link(const struct scan_scope *scope, int port_fd, struct hwcnt_port *port)
{
	/* Its rate limits nothing, and it only borrows the addresses of its GIDs' interface. */
	bool is_embedded = scope->scan->device->driver == DRIVER_hwcnt_embedded;
	char text[TEXT_FILE_SIZE];

	if (!is_embedded)
		read_rate(scope, port_fd, port);
	port->link_layer = read_link_layer(scope, port_fd);
	if (port->state)
		return;
	port->state = read_choice(scope, port_fd, "state", port_states);
	if (!is_embedded && !port->netdev && !read_text_file(port_fd, "gid_attrs/ndevs/0", text) &&
	    *text)
		port->netdev = scan_check_memory(scope->scan, escaped_copy(text));
}

void sysfs_list_ports(const struct scan_scope *scope, int device_fd, const char *device_name)
{
	struct listing *ports = &scope->scan->history->ports;
	int fd = directory_open(device_fd, "ports", ports);
	uint64_t number;

	if (fd < 0) {
		scope_fail(scope, scan_name(scope->scan, "ports"), error_reason(-fd));
		return;
	}
	close(fd);
	for (const char *entry = NULL; (entry = listing_next(ports, entry));)
		if (parse_decimal(entry, &number) && number <= MAX_PORT_NUMBER)
			scan_found_port(scope->scan, device_name, number);
}

static bool has_borrowed_hardware(int device_fd)
{
	FOR_EACH_DRIVER(id) {
		const char *file = drivers[id]->borrowed_hardware_file;

		if (file && !faccessat(device_fd, file, F_OK, 0))
			return true;
	}
	return false;
}

enum driver_id sysfs_identify(int device_fd)
{
	static const char *const files[] = { "hca_type", "board_id" };
	enum driver_id driver = DRIVER_UNKNOWN;
	char text[PATH_MAX];
	ssize_t length;

	if (has_borrowed_hardware(device_fd))
		return DRIVER_UNKNOWN;
	length = readlinkat(device_fd, "device/driver", text, sizeof(text) - 1);
	if (length > 0) {
		text[length] = '\0';
		driver = driver_by_hardware(basename(text));
	}
	for (size_t i = 0; i < ARRAY_SIZE(files) && driver == DRIVER_UNKNOWN; i++)
		if (!read_text_file(device_fd, files[i], text))
			driver = driver_by_hardware(text);
	return driver;
}

int sysfs_list_devices(struct scan *scan)
{
	DIR *devices = open_directory(scan->class_fd, ".");
	const struct dirent *entry;

	if (!devices)
		return -errno;
	while ((entry = next_entry(devices))) {
		struct listed_device *listed;
		struct stat status;

		if (entry->d_type == DT_REG)
			continue;
		listed = scan_found_device(scan, entry->d_name);
		if (!listed)
			continue;
		listed->inode = entry->d_ino;
		if (listed->index == NO_INDEX &&
		    !fstatat(scan->class_fd, entry->d_name, &status, 0))
			listed->inode = status.st_ino;
	}
	closedir(devices);
	return 0;
}
