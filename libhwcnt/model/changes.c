// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "changes.h"

struct figure {
	char text[48];
};

bool changes_add(struct hwcnt_snapshot *difference, const struct hwcnt_change *change)
{
	struct owned_change *added;
	char *end;

	if (!change->before || !change->after || !*change->before || !*change->after ||
	    !strcmp(change->before, change->after))
		return true;
	added = APPEND(difference->changes, difference->change_count);
	if (!added)
		return false;
	added->texts = malloc((change->device ? strlen(change->device) : 0) + strlen(change->name) +
			      strlen(change->before) + strlen(change->after) + 4);
	if (!added->texts)
		return false;
	end = added->texts;
	added->public = (struct hwcnt_change){ .port = change->port };
	if (change->device) {
		added->public.device = end;
		end = stpcpy(end, change->device) + 1;
	}
	added->public.name = end;
	end = stpcpy(end, change->name) + 1;
	added->public.before = end;
	end = stpcpy(end, change->before) + 1;
	added->public.after = end;
	stpcpy(end, change->after);
	return true;
}

static struct figure format_rate(const struct hwcnt_port *port)
{
	struct figure figure = {};

	if (port->rate_bps)
		snprintf(figure.text, sizeof(figure.text), "%g Gb/s", (double)port->rate_bps / 1e9);
	return figure;
}

static struct figure format_width(const struct hwcnt_port *port)
{
	struct figure figure = {};

	if (port->lanes)
		snprintf(figure.text, sizeof(figure.text), "%uX", port->lanes);
	return figure;
}

static struct figure format_pcie(uint32_t width, uint32_t speed)
{
	struct figure figure = {};

	if (width && speed)
		snprintf(figure.text, sizeof(figure.text), "x%u at %g GT/s", width, speed / 1e3);
	return figure;
}

static bool add_all(struct hwcnt_snapshot *difference, const struct hwcnt_change *changes,
		    size_t count)
{
	FOR_EACH(change, changes, count)
		if (!changes_add(difference, change))
			return false;
	return true;
}

bool changes_add_of_setup(struct hwcnt_snapshot *difference, const char *device, uint32_t port,
			  const struct setup *before, const struct setup *after)
{
	FOR_EACH(value, after->values, after->count) {
		const struct attribute_definition *definition =
			&attribute_definitions[value->attribute];
		const struct attribute_value *earlier;
		struct attribute_text old, new;

		if (!(definition->flags & IS_STEADY))
			continue;
		earlier = setup_find(before, value->attribute, value->row);
		if (!earlier || attribute_values_are_equal(earlier, value))
			continue;
		old = attribute_format(earlier);
		new = attribute_format(value);
		if (!changes_add(difference,
				 &(struct hwcnt_change){ device, port, definition->full_name,
							 old.chars, new.chars }))
			return false;
	}
	return true;
}

static bool add_of_port(struct hwcnt_snapshot *difference, const struct hwcnt_port *before,
			const struct hwcnt_port *after)
{
	const struct figure rates[] = { format_rate(before), format_rate(after) };
	const struct figure widths[] = { format_width(before), format_width(after) };
	const char *name = after->device->name;
	const struct hwcnt_change changes[] = {
		{ name, after->number, "state", before->state, after->state },
		{ name, after->number, "rate", rates[0].text, rates[1].text },
		{ name, after->number, "width", widths[0].text, widths[1].text },
		{ name, after->number, "bond_members", before->bond_members, after->bond_members },
	};

	return add_all(difference, changes, ARRAY_SIZE(changes));
}

bool changes_add_of_device(struct hwcnt_snapshot *difference, const struct hwcnt_device *before,
			   const struct hwcnt_device *after)
{
	const struct hwcnt_hardware *old = &before->hardware, *new = &after->hardware;
	const struct figure links[] = { format_pcie(old->pcie_width, old->pcie_speed),
					format_pcie(new->pcie_width, new->pcie_speed) };
	const struct figure bridges[] = { format_pcie(old->bridge_width, old->bridge_speed),
					  format_pcie(new->bridge_width, new->bridge_speed) };
	const struct hwcnt_change changes[] = {
		{ after->name, HWCNT_NO_PORT, "name", before->name, after->name },
		{ after->name, HWCNT_NO_PORT, "firmware", old->firmware, new->firmware },
		{ after->name, HWCNT_NO_PORT, "pcie", links[0].text, links[1].text },
		{ after->name, HWCNT_NO_PORT, "pcie_bridge", bridges[0].text, bridges[1].text },
	};

	if (!add_all(difference, changes, ARRAY_SIZE(changes)) ||
	    !changes_add_of_setup(difference, after->name, HWCNT_NO_PORT, &before->setup,
				  &after->setup))
		return false;
	FOR_EACH(port, after->ports, after->port_count) {
		const struct hwcnt_port *earlier = hwcnt_device_find_port(before, port->number);

		if (earlier && !changes_add_of_setup(difference, after->name, port->number,
						     &earlier->setup, &port->setup))
			return false;
		/* Formatting four figures for each port would slow the difference of two sweeps. */
		if (!earlier ||
		    (earlier->rate_bps == port->rate_bps && earlier->lanes == port->lanes &&
		     earlier->state == port->state && !port->bond_members))
			continue;
		if (!add_of_port(difference, earlier, port))
			return false;
	}
	return true;
}

const struct hwcnt_change *hwcnt_snapshot_get_change(const struct hwcnt_snapshot *difference,
						     size_t index)
{
	return index < difference->change_count ? &difference->changes[index].public : NULL;
}
