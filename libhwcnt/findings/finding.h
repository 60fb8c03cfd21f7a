/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One finding, which owns all that it points to. */
#ifndef HWCNT_FINDINGS_FINDING_H
#define HWCNT_FINDINGS_FINDING_H

#include "base/util.h"
#include "kinds.h"

struct finding {
	struct hwcnt_finding public;
	enum kind kind;
	kind_set explains; /* the kinds that are its consequences, if its subject has them */
	size_t order; /* of addition */
	size_t own_length; /* of the text, before the consequences */
	void **blocks; /* the memory that @public points to */
	size_t block_count;
};

/* Each returns false if memory runs out. The finding must be freed even then. */
bool finding_copy(struct finding *finding, const struct hwcnt_finding *draft);
bool finding_append_text(struct finding *finding, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void finding_free(struct finding *finding);

#endif
