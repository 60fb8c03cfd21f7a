// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "common/text.h"
#include "rule.h"

#ifdef HWCNT_HAS_PROVIDER

#include "flow_rule/flow_attr.h"
#include "match/match.h"

static int translate(const struct flow_attr *flow, struct hwcnt_rule *rule)
{
	const uint8_t *next = flow->specs;
	int error = 0;

	for (int i = 0; i < flow->attr.num_of_specs && !error; i++) {
		union hwcnt_spec spec;

		memcpy(&spec, next, sizeof(spec.verbs.hdr));
		memcpy(&spec, next, spec.verbs.hdr.size);
		next += spec.verbs.hdr.size;
		error = hwcnt_match_add(rule, &spec);
	}
	return error;
}

void parse_fault_rule(const char *option, const char *text, struct run_fault *fault)
{
	struct hwcnt_rule rule = {};
	struct flow_attr flow;
	const char *wrong = flow_attr_parse_match(&flow, text);
	int error;

	if (wrong && !*wrong)
		errx(EXIT_USAGE, "%s: the rule has too many headers", option);
	if (wrong)
		errx(EXIT_USAGE, "%s: '%s' %s; see 'hwcnt run --help' and 'hwcnt flow --help'",
		     option,
		     text_printable(text_format("%.*s", (int)strcspn(wrong, ", "), wrong).chars)
			     .chars,
		     flow.complaint);
	error = translate(&flow, &rule);
	if (error)
		errx(EXIT_USAGE, "%s: %s", option,
		     error == EOPNOTSUPP ? "the device cannot match that rule" :
					   "no frame can match that rule");
	fault->has_rule = true;
	fault->is_egress = flow.attr.flags & IBV_FLOW_ATTR_FLAGS_EGRESS;
	fault->value = rule.value;
	fault->mask = rule.mask;
}

#else

void parse_fault_rule(const char *option, const char *text, struct run_fault *fault)
{
	errx(EXIT_FAILURE, "%s: a rule needs the provider, and this hwcnt was built without it",
	     option);
}

#endif
