// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Decides which paths lead into the tree. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stand_ins.h"

#define WANTED_SIZE (PLACE_SIZE - ROOT_SIZE)

static char kept_root[ROOT_SIZE];
static _Atomic bool has_kept_root;

const char *tree_root(void)
{
	const char *root = has_kept_root ? kept_root : getenv(HWCNT_ENV_FILES);

	return root && *root == '/' && strlen(root) < ROOT_SIZE ? root : NULL;
}

/* The program may clear its environment, or overwrite it with its title. */
__attribute__((constructor)) static void keep_root(void)
{
	stpcpy(kept_root, tree_root() ?: "");
	has_kept_root = true;
}

/* What follows @directory in @path: nothing, or a slash and more. NULL if @path is elsewhere. */
static const char *below(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

void hide_root(char *path)
{
	const char *root = tree_root();
	const char *rest = root ? below(path, root) : NULL;

	if (rest && *rest)
		memmove(path, rest, strlen(rest) + 1);
}

bool may_be_ours(const char *path)
{
	return strstr(path, "infiniband") || strstr(path, "rdma_cm") ||
	       strstr(path, RUN_NODE_STEM) || strstr(path, PARENT_NAME);
}

static bool find_directory(int fd, char path[PLACE_SIZE])
{
	char link[OWN_DESCRIPTOR_SIZE] = OWN_DESCRIPTORS;
	char *digit = link + strlen(link);

	memset(path, 0, PLACE_SIZE);
	if (fd == AT_FDCWD)
		return syscall(SYS_getcwd, path, PLACE_SIZE) > 0 && *path == '/';
	if (fd < 0)
		return false;
	for (int rest = fd; rest >= 10; rest /= 10)
		digit++;
	do
		*digit-- = (char)('0' + fd % 10);
	while (fd /= 10);
	return syscall(SYS_readlinkat, AT_FDCWD, link, path, PLACE_SIZE - 1) > 0 && *path == '/';
}

/* Leaves out "." and repeated slashes. False if there is no room. */
static bool append_components(char wanted[WANTED_SIZE], const char *path)
{
	size_t used = strlen(wanted);

	while (*path) {
		size_t length = strcspn(path, "/");

		if (length > 1 || (length && *path != '.')) {
			if (used + length + sizeof("//") > WANTED_SIZE)
				return false;
			wanted[used++] = '/';
			memcpy(wanted + used, path, length);
			used += length;
			wanted[used] = '\0';
		}
		path += length + strspn(path + length, "/");
	}
	return true;
}

static bool make_absolute(int directory_fd, const char *path, char wanted[WANTED_SIZE],
			  char scratch[PLACE_SIZE])
{
	memset(wanted, 0, WANTED_SIZE);
	if (*path != '/') {
		if (!find_directory(directory_fd, scratch))
			return false;
		hide_root(scratch);
		if (!append_components(wanted, scratch))
			return false;
	}
	if (!append_components(wanted, path))
		return false;
	/* It asks for a directory, and follows a link. */
	if (path[strlen(path) - 1] == '/')
		stpcpy(wanted + strlen(wanted), "/");
	return true;
}

static bool exists(const char *path)
{
	return !syscall(SYS_faccessat, AT_FDCWD, path, F_OK);
}

/* @entry is the part of @path that follows a shared directory, from its slash on. */
static enum place_kind classify_entry(char *path, char *entry)
{
	char *end = strchrnul(entry + 1, '/');
	char after = *end, target[sizeof(NODE_TARGET) + 1] = "";
	long length;

	*end = '\0';
	length = syscall(SYS_readlinkat, AT_FDCWD, path, target, sizeof(target) - 1);
	*end = after;
	if (length < 0)
		return errno == EINVAL ? PLACE_IN_TREE : PLACE_OF_HOST;
	if (!strcmp(target, NODE_TARGET))
		return after ? PLACE_IN_TREE : PLACE_VERBS_NODE;
	return *target == '/' ? PLACE_OF_HOST : PLACE_IN_TREE;
}

static const char *find_place(const char *path, const char *wanted, struct place *place)
{
	const char *root = tree_root();
	char *copy;

	if (!strcmp(wanted, CM_NODE)) {
		place->kind = PLACE_CM_NODE;
		stpcpy(place->path, wanted);
		return NODE_TARGET;
	}
	if (!root)
		return path;
	copy = stpcpy(place->path, root);
	stpcpy(copy, wanted);
	if (below(wanted, PARENT) || below(wanted, CM_CLASS))
		place->kind = PLACE_IN_TREE;

	for (const char *const *shared = shared_directories; *shared; shared++) {
		const char *rest = below(wanted, *shared);

		if (!rest)
			continue;
		if (below(rest, "/..")) {
			/* The parent is the host's, which may lack this directory. */
			stpcpy(mempcpy(place->path, *shared, strrchr(*shared, '/') - *shared),
			       rest + strlen("/.."));
			return place->path;
		}
		if (*rest && rest[1]) {
			place->kind = classify_entry(place->path, copy + strlen(*shared));
		} else if (exists(place->path)) {
			link_host_entries(*shared, place->path);
			place->kind = PLACE_IN_TREE;
		}
	}
	if (place->kind == PLACE_VERBS_NODE)
		return NODE_TARGET;
	return place->kind == PLACE_IN_TREE ? place->path : path;
}

const char *redirect(int directory_fd, const char *path, struct place *place)
{
	char wanted[WANTED_SIZE];
	int error;

	place->kind = PLACE_OF_HOST;
	if (!path || !may_be_ours(path) || is_host_only())
		return path;
	error = errno;
	if (make_absolute(directory_fd, path, wanted, place->path))
		path = find_place(path, wanted, place);
	errno = error;
	return path;
}
