// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tree.h"

static char root[64];

FILE *tree_open(const char *file)
{
	char path[256];
	FILE *out;

	snprintf(path, sizeof(path), "%s/%s", root, file);
	for (char *slash = strchr(path + strlen(root) + 1, '/'); slash;
	     slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	out = fopen(path, "w");
	if (!out)
		err(1, "%s", path);
	return out;
}

void tree_put(const char *file, const char *format, ...)
{
	FILE *out = tree_open(file);
	va_list arguments;

	va_start(arguments, format);
	vfprintf(out, format, arguments);
	va_end(arguments);
	fclose(out);
}

const char *tree_create(void)
{
	strcpy(root, "/tmp/hwcnt-XXXXXX");
	if (!mkdtemp(root))
		err(1, "%s", root);
	tree_put("class/infiniband/card/hca_type", "MT4129\n");
	tree_put(TREE_PORT "rate", "400 Gb/sec (4X NDR)\n");
	return root;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

int tree_remove(void)
{
	return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
