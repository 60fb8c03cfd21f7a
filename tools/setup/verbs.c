// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <stdlib.h>

#include <infiniband/verbs.h>

#include "common/output.h"
#include "hwcnt_verbs_release.h"
#include "reading/netdevs.h"
#include "reading/scope.h"
#include "verbs.h"

static bool can_open(void *library, struct ibv_device *device)
{
	__typeof__(ibv_open_device) *open_device = dlsym(library, "ibv_open_device");
	__typeof__(ibv_close_device) *close_device = dlsym(library, "ibv_close_device");
	struct ibv_context *context = open_device(device);

	if (!context)
		return false;
	close_device(context);
	return true;
}

/* libibverbs has loaded the providers by now. One that can be linked has such a name. */
static bool has_linkable_provider(const struct hwcnt_device *device)
{
	void *library = dlopen(text_format("lib%s.so.1", hwcnt_device_get_driver(device)).chars,
			       RTLD_NOW | RTLD_NOLOAD);

	if (!library)
		return false;
	dlclose(library);
	return true;
}

static bool has_hwcnt_device(const struct hwcnt_snapshot *snapshot)
{
	for_each_scope(scope, snapshot)
		if (is_hwcnt_device(scope.device))
			return true;
	return false;
}

static size_t list(struct verbs *verbs, void *library, const struct hwcnt_snapshot *snapshot)
{
	__typeof__(ibv_get_device_list) *get_list = dlsym(library, "ibv_get_device_list");
	__typeof__(ibv_free_device_list) *free_list = dlsym(library, "ibv_free_device_list");
	int length = 0;
	struct ibv_device **listed = get_list(&length);
	size_t count = 0;

	if (!listed)
		return 0;
	verbs->devices = must(calloc(length + 1, sizeof(*verbs->devices)));
	for (int i = 0; i < length; i++) {
		const struct hwcnt_device *device =
			hwcnt_snapshot_find_device(snapshot, listed[i]->name);

		if (device)
			verbs->devices[count++] = (struct hwcnt_verbs_device){
				.name = hwcnt_device_get_name(device),
				.opens = is_hwcnt_device(device) && can_open(library, listed[i]),
				.has_linkable_provider = has_linkable_provider(device),
			};
	}
	free_list(listed);
	return count;
}

void verbs_ask(struct verbs *verbs, const struct hwcnt_snapshot *snapshot,
	       struct hwcnt_setup *setup)
{
	void *library = dlopen("libibverbs.so.1", RTLD_NOW);
	struct hwcnt_verbs_release release;

	*verbs = (struct verbs){};
	if (!library) {
		verbs->text = text_format("%s", dlerror());
		setup->verbs_error = verbs->text.chars;
		return;
	}
	release = hwcnt_verbs_read_release(library);
	verbs->text = text_format("1.%u with private interface %u", release.public_minor,
				  release.private_number);
	setup->verbs_release = verbs->text.chars;
	if (!hwcnt_verbs_release_is_known(release)) {
		setup->wanted_releases = HWCNT_VERBS_RELEASES;
	} else if (snapshot && has_hwcnt_device(snapshot)) {
		setup->verbs_device_count = list(verbs, library, snapshot);
		setup->verbs_devices = verbs->devices;
	}
}

void verbs_finish(struct verbs *verbs)
{
	free(verbs->devices);
}
