// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "properties.h"
#include "health/cards.h"

static bool set_text(struct property_value *value, const char *text)
{
	snprintf(value->text.chars, sizeof(value->text.chars), "%s", text ? text : "");
	return text;
}

static bool read_state(const struct property *property, const struct site *site,
		       const struct terms *terms, struct property_value *value)
{
	(void)property, (void)terms;
	value->rank = 1 + port_is_active(site->port);
	return set_text(value, site->port->state);
}

static bool read_link_layer(const struct property *property, const struct site *site,
			    const struct terms *terms, struct property_value *value)
{
	(void)property, (void)terms;
	return port_is_active(site->port) && set_text(value, site->port->link_layer);
}

/* Two fast lanes are as good as four slow ones, so the width counts only through the rate. */
static bool read_rate(const struct property *property, const struct site *site,
		      const struct terms *terms, struct property_value *value)
{
	(void)property;
	value->rank = (double)site->port->rate_bps;
	snprintf(value->text.chars, sizeof(value->text.chars), "%g Gb/s", value->rank / 1e9);
	return port_is_active(site->port) && site->port->rate_bps && !terms->values[EXPECT_RATE];
}

static bool read_firmware(const struct property *property, const struct site *site,
			  const struct terms *terms, struct property_value *value)
{
	(void)property, (void)terms;
	return set_text(value, site->device->hardware.firmware);
}

static bool read_pcie(const struct property *property, const struct site *site,
		      const struct terms *terms, struct property_value *value)
{
	const struct hwcnt_hardware *card = &site->device->hardware;

	(void)property;
	value->rank = (double)card->pcie_width * card->pcie_speed;
	snprintf(value->text.chars, sizeof(value->text.chars), "x%u at %g GT/s", card->pcie_width,
		 card->pcie_speed / 1e3);
	return value->rank && !terms->values[EXPECT_PCIE_WIDTH] &&
	       !terms->values[EXPECT_PCIE_SPEED];
}

static bool is_stated(enum attribute attribute, const struct terms *terms)
{
	if (attribute == ATTRIBUTE_interface_mtu || attribute == ATTRIBUTE_upper_mtu)
		return terms->values[EXPECT_MTU];
	return attribute == ATTRIBUTE_gid_index && terms->values[EXPECT_GID_INDEX];
}

static bool read_attribute(const struct property *property, const struct site *site,
			   const struct terms *terms, struct property_value *value)
{
	const struct setup *setup = &site->host->setup;
	const struct attribute_value *found;

	if (is_stated(property->attribute, terms))
		return false;
	if (site->port)
		setup = &site->port->setup;
	else if (site->device)
		setup = &site->device->setup;
	found = setup_find(setup, property->attribute, 0);
	if (!found || (site->port && !port_is_active(site->port)))
		return false;
	value->text = attribute_format(found);
	return true;
}

static const struct property of_hardware[] = {
	{ "the port's state", OWNER_PORT, read_state, KIND_BIT(port_down) | KIND_BIT(device_failed),
	  .cuts_off = true },
	{ "the link layer", OWNER_PORT, read_link_layer, .cuts_off = true },
	{ "the link's rate", OWNER_PORT, read_rate,
	  .told_by = KIND_BIT(link_slow) | KIND_BIT(link_narrow) | KIND_BIT(bond_degraded) },
	{ "the firmware", OWNER_DEVICE, read_firmware, .told_by = KIND_BIT(firmware_mismatch) },
	{ "the PCIe link", OWNER_DEVICE, read_pcie, .told_by = KIND_BIT(pcie_degraded) },
};

static const struct property of_groups[ATTRIBUTE_GROUPS] = {
	[GROUP_interface] = { .told_by = KIND_BIT(mtu_mismatch), .cuts_off = true },
	[GROUP_upper] = { .told_by = KIND_BIT(mtu_mismatch), .cuts_off = true },
	[GROUP_qos] = { .told_by = KIND_BIT(qos_mismatch) },
	[GROUP_gid] = { .told_by = KIND_BIT(address_missing) | KIND_BIT(route_wrong),
			.cuts_off = true },
};

bool get_property(size_t index, struct property *property)
{
	if (index < ARRAY_SIZE(of_hardware)) {
		*property = of_hardware[index];
		return true;
	}
	index -= ARRAY_SIZE(of_hardware);
	for (enum attribute each = 0; each < ATTRIBUTES; each++) {
		const struct attribute_definition *definition = &attribute_definitions[each];
		const struct group_definition *group = &group_definitions[definition->group];

		if (!(definition->flags & IS_ALIKE) || group->is_table || index--)
			continue;
		*property = of_groups[definition->group];
		property->name = definition->full_name;
		property->owner = group->owner;
		property->read = read_attribute;
		property->attribute = each;
		property->is_alike_in_subnet =
			each == ATTRIBUTE_interface_mtu || each == ATTRIBUTE_upper_mtu;
		return true;
	}
	return false;
}
