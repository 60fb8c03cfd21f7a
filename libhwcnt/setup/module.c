// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/klog.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "findings/findings.h"
#include "module.h"

#define SECURE_BOOT "firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define EFI_ATTRIBUTES_SIZE 4

#define MISMATCH "hwcnt: disagrees about version of symbol "

/* Of syslog(2). */
enum {
	LOG_READ_ALL = 3,
	LOG_SIZE = 10,
};

/* A symbol for which the kernel has refused the module. False also if its log cannot be read. */
static bool find_mismatch(const struct inspection *inspection, char symbol[TEXT_FILE_SIZE])
{
	int size = inspection->snapshot->is_of_this_host ? klogctl(LOG_SIZE, NULL, 0) : 0;
	const char *found = NULL;
	bool is_found;
	char *log;

	if (size <= 0)
		return false;
	log = calloc(1, size + 1);
	inspection->findings->out_of_memory |= !log;
	if (log && klogctl(LOG_READ_ALL, log, size) > 0)
		found = strstr(log, MISMATCH);
	is_found = found;
	if (is_found) {
		found += strlen(MISMATCH);
		snprintf(symbol, TEXT_FILE_SIZE, "%.*s", (int)strcspn(found, "\n"), found);
	}
	free(log);
	return is_found;
}

static bool wants_signature(const struct inspection *inspection)
{
	char path[PATH_MAX], variable[TEXT_FILE_SIZE] = "", enforces[TEXT_FILE_SIZE] = "";

	read_file_start(sysfs_path(inspection, SECURE_BOOT, path), variable, sizeof(variable));
	read_file_start(sysfs_path(inspection, "module/module/parameters/sig_enforce", path),
			enforces, sizeof(enforces));
	return variable[EFI_ATTRIBUTES_SIZE] == 1 || *enforces == 'Y';
}

/* Returns whether there is a module that fits the kernel. */
static bool check_build(const struct inspection *inspection)
{
	char symbol[TEXT_FILE_SIZE], path[PATH_MAX];
	struct utsname host;

	if (find_mismatch(inspection, symbol)) {
		record(inspection, "module", PROBLEM,
		       "That happens when MLNX_OFED or DOCA-OFED is installed, upgraded or removed. If it is there, install its headers (/usr/src/ofa_kernel). Then rebuild with 'dkms build --force hwcnt/" HWCNT_VERSION
		       "' and 'dkms install --force hwcnt/" HWCNT_VERSION "'.",
		       "built for another RDMA core: the kernel disagrees about %s", symbol);
		return false;
	}
	uname(&host);
	snprintf(path, sizeof(path), "/lib/modules/%s/modules.dep", host.release);
	if (!has_line_with(path, "/hwcnt.ko")) {
		record(inspection, "module", PROBLEM,
		       "Install hwcnt-dkms and this kernel's headers. 'hwcnt run' needs no module.",
		       "not built for Linux %s", host.release);
		return false;
	}
	record(inspection, "module", inspection->device ? PROBLEM : CONSEQUENCE,
	       "Creating a device loads it. If that fails, run 'modprobe hwcnt' and then this again as root, and read dmesg.",
	       "built, and not loaded");
	return true;
}

bool check_module(const struct inspection *inspection)
{
	bool is_loaded = is_module_loaded(inspection, "hwcnt"), fits = true;

	if (is_loaded)
		record(inspection, "module", PASSED, NULL, "loaded");
	else
		fits = check_build(inspection);

	if (!wants_signature(inspection)) {
		record(inspection, "secure-boot", PASSED, NULL, "off");
		return fits;
	}
	if (is_loaded)
		record(inspection, "secure-boot", PASSED, NULL, "on, and the module is trusted");
	else
		record(inspection, "secure-boot", PROBLEM,
		       "Enrol DKMS's key with 'mokutil --import /var/lib/dkms/mok.pub', and reboot.",
		       "the kernel loads only modules that it trusts");
	return is_loaded;
}
