// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "module_text.h"

struct phrase describe_module(const char *interface, const struct transceiver *module)
{
	struct phrase facts = {}, text = {};

	if (*module->part)
		phrase_add(&facts, "%s%s%s", module->vendor, *module->vendor ? " " : "",
			   module->part);
	if (*module->serial)
		phrase_add(&facts, "serial %s", module->serial);
	if (!isnan(module->age_s))
		phrase_add(&facts, "as read %.0f s ago", module->age_s);
	if (facts.length)
		phrase_add(&text, "the module of %.15s (%s)", interface, facts.text);
	else
		phrase_add(&text, "the module of %.15s", interface);
	return text;
}

/* Some lanes may be spare, so only darkness on all of them proves something. */
static bool gets_no_light(const struct transceiver *module)
{
	bool has_lanes = false;

	for (unsigned int lane = 0; lane < MAX_MODULE_LANES; lane++) {
		if (isnan(module->values[MONITOR_RX_POWER][lane]))
			continue;
		if (!lane_is_dark(module, lane))
			return false;
		has_lanes = true;
	}
	return has_lanes;
}

static struct outage describe_link(const struct setup *setup, unsigned int row,
				   const char *interface)
{
	const char *reason = setup_text(setup, ATTRIBUTE_link_down_reason, row);
	const char *detail = setup_text(setup, ATTRIBUTE_link_down_detail, row);
	struct outage outage = { .reason = reason ? link_reason_by_text(reason) : NULL };
	struct transceiver module;
	char *end = outage.text;

	if (reason)
		end += sprintf(end, "; the driver says that %.80s", reason);
	if (reason && detail)
		end += sprintf(end, " (%.80s)", detail);
	if (transceiver_get(setup, interface, &module) && gets_no_light(&module))
		sprintf(end, "; %.200s reports no incoming light",
			describe_module(interface, &module).text);
	return outage;
}

struct outage describe_outage(const struct hwcnt_port *port, const char *interface)
{
	const struct setup *setup = &port->setup;

	for (unsigned int row = 0; row < setup_rows(setup, GROUP_link); row++) {
		const char *name = setup_text(setup, ATTRIBUTE_link_interface, row);

		if (name && !setup_flag(setup, ATTRIBUTE_link_is_up, row) &&
		    (!interface || !strcmp(name, interface)))
			return describe_link(setup, row, name);
	}
	return (struct outage){};
}
