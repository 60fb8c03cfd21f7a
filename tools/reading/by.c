// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <string.h>

#include "by.h"
#include "common/array_size.h"
#include "common/exit_status.h"
#include "common/text.h"

static const char *const kinds[][2] = {
	[HWCNT_BY_QP] = { "qp", "QP" },
	[HWCNT_BY_PROCESS] = { "process", "PROCESS" },
	[HWCNT_BY_JOB] = { "job", "JOB" },
	[HWCNT_BY_POD] = { "pod", "POD" },
	[HWCNT_BY_UNIT] = { "unit", "UNIT" },
	[HWCNT_BY_USER] = { "user", "USER" },
	[HWCNT_BY_PROGRAM] = { "program", "WHOSE" },
};

enum hwcnt_by parse_by(const char *text)
{
	for (enum hwcnt_by by = HWCNT_BY_QP; by < ARRAY_SIZE(kinds); by++)
		if (!strcmp(text, kinds[by][0]))
			return by;
	errx(EXIT_USAGE, "--by: '%s' is none of qp, process, job, pod, unit and user",
	     text_printable(text).chars);
}

const char *by_heading(enum hwcnt_by by)
{
	return kinds[by][1];
}
