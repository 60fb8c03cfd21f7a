// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Loads libibverbs in the ways of other people's programs. For each pair of arguments it prints the
 * first device that it can use, or "none". Then it prints the RDMA libraries that are loaded.
 *
 *   plugin FILE      through a module that links libibverbs
 *   global FILE      the same, with RTLD_GLOBAL
 *   dlsym FILE       through a handle of libibverbs, as brpc does
 *   dlvsym FILE      as NCCL does
 *   deepbind FILE    as dlsym, with RTLD_DEEPBIND
 *   lookups FILE     checks that other lookups in a handle of libibverbs are as they were
 */
#include <dlfcn.h>
#include <err.h>
#include <link.h>
#include <stdio.h>

#include <infiniband/verbs.h>

#define FROM(handle, function) ((__typeof__(&(function)))find(handle, #function))

const char *first_device(void);

static const char *version;

static void *load(const char *file, int flags)
{
	void *handle = dlopen(file, RTLD_NOW | flags);

	if (!handle)
		errx(1, "%s", dlerror());
	return handle;
}

static void *find(void *handle, const char *name)
{
	void *found = version ? dlvsym(handle, name, version) : dlsym(handle, name);
	const char *error = dlerror();

	if (error)
		errx(1, "%s", error);
	return found;
}

static const char *use_handle(void *handle)
{
	struct ibv_device **list = FROM(handle, ibv_get_device_list)(NULL);
	struct ibv_context *context;
	union ibv_gid gid;

	if (!list || !*list)
		return "none";
	context = FROM(handle, ibv_open_device)(*list);
	if (!context || !FROM(handle, ibv_alloc_pd)(context) ||
	    FROM(handle, ibv_query_gid)(context, 1, 1, &gid) ||
	    FROM(handle, ibv_close_device)(context))
		err(1, "cannot use the device");
	return (*list)->name;
}

static const char *check_lookups(void *handle)
{
	Dl_info old, next;

	if (dlsym(handle, "ibv_nothing") || !dlerror() ||
	    dlvsym(handle, "ibv_query_gid", "IBVERBS_0.9") || !dlerror() ||
	    dlsym(load("libc.so.6", 0), "ibv_query_gid") || !dlerror())
		errx(1, "a lookup that should fail does not");
	if (!dladdr(dlvsym(handle, "ibv_query_gid", "IBVERBS_1.0"), &old) ||
	    !strstr(old.dli_fname, "libibverbs"))
		errx(1, "an old version is not the library's own");
	/* The preload library comes next after this program, but not after itself. */
	if (!dladdr(dlsym(RTLD_NEXT, "ibv_query_gid"), &next) || !strstr(next.dli_fname, "hwcnt"))
		errx(1, "RTLD_NEXT does not start from its caller");
	return "right";
}

static const char *try_way(const char *way, const char *file)
{
	version = strcmp(way, "dlvsym") ? NULL : "IBVERBS_1.1";
	if (!strcmp(way, "plugin"))
		return FROM(load(file, RTLD_LOCAL), first_device)();
	if (!strcmp(way, "global"))
		return FROM(load(file, RTLD_GLOBAL), first_device)();
	if (!strcmp(way, "dlsym") || !strcmp(way, "dlvsym"))
		return use_handle(load(file, RTLD_LOCAL));
	if (!strcmp(way, "deepbind"))
		return use_handle(load(file, RTLD_DEEPBIND));
	if (!strcmp(way, "lookups"))
		return check_lookups(load(file, RTLD_LOCAL));
	errx(2, "unknown way: %s", way);
}

static int print_library(struct dl_phdr_info *object, size_t size, void *unused)
{
	const char *name = object->dlpi_name;

	if (strstr(name, "/libibverbs.") || strstr(name, "/libibverbs-") ||
	    strstr(name, "/librdmacm") || strstr(name, "/libpcap"))
		puts(name);
	return 0;
}

int main(int argc, char **argv)
{
	if (dlerror())
		errx(1, "dlerror() has an error at the start");
	for (int i = 1; i + 1 < argc; i += 2)
		puts(try_way(argv[i], argv[i + 1]));
	return dl_iterate_phdr(print_library, NULL);
}
