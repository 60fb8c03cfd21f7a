/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The vocabulary: the names that mean the same on every vendor's device. */
#ifndef LIBHWCNT_VOCABULARY_H
#define LIBHWCNT_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum hwcnt_group {
	HWCNT_GROUP_TRAFFIC,
	HWCNT_GROUP_CONGESTION,
	HWCNT_GROUP_TRANSPORT_ERRORS,
	HWCNT_GROUP_LINK_ERRORS,
	HWCNT_GROUP_RESOURCES,
	/* Signs of trouble that are no loss, or that other names count too. No sum has them. */
	HWCNT_GROUP_SIGNS,
};

struct hwcnt_definition {
	const char *name;
	const char *unit;
	const char *description;
	enum hwcnt_group group;
	bool is_gauge;
};

/* The value is (@raw + @plus) * @scale. */
struct hwcnt_source {
	const char *driver; /* NULL for every driver */
	const char *raw;
	const char *plus; /* may be NULL */
	unsigned int scale;
	bool is_approximate;
};

const struct hwcnt_definition *hwcnt_definition_get(size_t index);
const struct hwcnt_definition *hwcnt_definition_find(const char *name);
/* A port's value comes from the first source that it can read. */
const struct hwcnt_source *hwcnt_definition_get_source(const struct hwcnt_definition *definition,
						       size_t index);

/* What a raw counter that can signal trouble means on one driver. */
struct hwcnt_explanation {
	const char *driver;
	const char *raw;
	const char *former_raw; /* its name in older kernels, or NULL */
	const char *meaning;
	const char *cause; /* the usual one */
};

const struct hwcnt_explanation *hwcnt_explanation_get(size_t index);

#ifdef __cplusplus
}
#endif

#endif
