// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the calls that list a directory, go to one, or work out a path. */
#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "stand_ins.h"

STAND_IN(DIR *, opendir, const char *path)
{
	return LIBC(opendir)(REDIRECT(path));
}

STAND_IN(int, scandir, const char *path, void *list, void *filter, void *compare)
{
	return LIBC(scandir)(REDIRECT(path), list, filter, compare);
}

STAND_IN(int, scandir64, const char *path, void *list, void *filter, void *compare)
{
	return LIBC(scandir64)(REDIRECT(path), list, filter, compare);
}

static void *open_listing(const char *path)
{
	return stand_in_opendir(path);
}

static struct dirent *read_listing(void *listing)
{
	return readdir(listing);
}

static void close_listing(void *listing)
{
	closedir(listing);
}

typedef int glob_function(const char *pattern, int flags, void *on_error, glob_t *found);

/* libc's calls to itself pass by the stand-ins, unless it is told what to call. */
static int match(glob_function *next, const char *pattern, int flags, void *on_error, glob_t *found)
{
	int result;

	if (!pattern || !found || flags & GLOB_ALTDIRFUNC || !may_be_ours(pattern))
		return next(pattern, flags, on_error, found);
	found->gl_opendir = open_listing;
	found->gl_readdir = read_listing;
	found->gl_closedir = close_listing;
	found->gl_stat = stat;
	found->gl_lstat = lstat;
	result = next(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);
	found->gl_flags &= ~GLOB_ALTDIRFUNC;
	return result;
}

STAND_IN(int, glob, const char *pattern, int flags, void *on_error, glob_t *found)
{
	return match(LIBC(glob), pattern, flags, on_error, found);
}

STAND_IN(int, glob64, const char *pattern, int flags, void *on_error, glob_t *found)
{
	return match(LIBC(glob64), pattern, flags, on_error, found);
}

STAND_IN(int, chdir, const char *path)
{
	return LIBC(chdir)(REDIRECT(path));
}

static char *without_root(char *path)
{
	if (path)
		hide_root(path);
	return path;
}

STAND_IN(char *, getcwd, char *path, size_t size)
{
	return without_root(LIBC(getcwd)(path, size));
}

/* A node is its own real path, though the layout.has a link there. */
static char *find_real_path(char *(*next)(const char *path, char *real), const char *path,
			    char *real)
{
	struct place place;

	path = redirect(AT_FDCWD, path, &place);
	if (place.kind != PLACE_VERBS_NODE && place.kind != PLACE_CM_NODE)
		return without_root(next(path, real));
	hide_root(place.path);
	if (!real)
		return strdup(place.path);
	stpcpy(real, place.path);
	return real;
}

static char *allocate_real_path(const char *path, char *unused);

STAND_IN(char *, canonicalize_file_name, const char *path)
{
	return find_real_path(allocate_real_path, path, NULL);
}

static char *allocate_real_path(const char *path, char *unused)
{
	return LIBC(canonicalize_file_name)(path);
}

/* Before glibc 2.36, dlsym() gives a version of it that cannot allocate. */
STAND_IN(char *, realpath, const char *path, char *real)
{
	return find_real_path(real ? LIBC(realpath) : allocate_real_path, path, real);
}

STAND_IN(char *, __realpath_chk, const char *path, char *real, size_t room)
{
	if (room < PATH_MAX)
		return LIBC(__realpath_chk)(path, real, room);
	return stand_in_realpath(path, real);
}
