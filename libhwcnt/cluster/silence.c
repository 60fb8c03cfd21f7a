// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "silence.h"

/* A launcher's name for a host may lack the domain that the host's own has, or the reverse. */
static int compare_hosts(const void *first, const void *second)
{
	const char *a = *(const char *const *)first, *b = *(const char *const *)second;
	size_t length = strcspn(a, "."), other = strcspn(b, ".");

	if (length != other)
		return length < other ? -1 : 1;
	if (strncasecmp(a, b, length) != 0 || !a[length] || !b[length])
		return strncasecmp(a, b, length);
	return strcasecmp(a, b);
}

static int compare_for_sorting(const void *first, const void *second)
{
	return compare_hosts(first, second) ?:
		       strcasecmp(*(const char *const *)first, *(const char *const *)second);
}

void find_silent_hosts(struct survey *survey)
{
	const struct hwcnt_cluster *cluster = survey->cluster;
	const char **names = survey_allocate(survey, cluster->count, sizeof(*names));
	size_t count = 0;

	if (!names)
		return;
	FOR_EACH_HOST(member, cluster)
		names[count++] = member->name;
	qsort(names, count, sizeof(*names), compare_for_sorting);
	FOR_EACH(host, cluster->expected, cluster->expected_count) {
		const struct item item = {
			.host = host->name,
			.kind = KIND_host_silent,
			.severity = HWCNT_WARNING,
			.cause = "unknown",
			.folds_by_text = true,
			.text = host->reason ?: "there is no snapshot and no report of it",
			.advice = "Check that the host is up, and that hwcnt runs there."
		};

		if (bsearch(&host->name, names, count, sizeof(*names), compare_hosts))
			continue;
		survey_add(survey, &item);
	}
	free(names);
}
