// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A rule as a user types it. */
#include "flow_attr.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct flow_attr attr;
	const char *wrong = flow_attr_parse(&attr, text);

	REQUIRE(wrong ? wrong >= text && wrong <= text + strlen(text) :
			attr.attr.num_of_specs <= FLOW_ATTR_MAX_SPECS);
	/* What makes a count-only rule also makes a flow. */
	REQUIRE(flow_attr_parse_match(&attr, text) || !wrong);
	free(text);
	return 0;
}
