// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "qos.h"
#include "base/priorities.h"
#include "model/gids.h"
#include "phrase.h"
#include "twins.h"

static const struct diagnosis unlike_twins = {
	KIND_qos_mismatch, "host",
	"Compare the ports in 'hwcnt show --setup', and set this one up as the others. If it serves "
	"another network, set expect_pfc for it in hwcnt.conf."
};
static const struct diagnosis unexpected_pfc = {
	KIND_qos_mismatch, "host",
	"Set PFC with 'dcb pfc set', and find what resets it: a driver's restart, or DCBX."
};
static const struct diagnosis unlike_members = {
	KIND_qos_mismatch, "host",
	"Compare 'dcb pfc show' and 'dcb app show' for the bond's members, and make them equal."
};
const struct diagnosis lossy_class = {
	KIND_qos_mismatch, "host",
	"Give programs a ToS (DSCP times 4) whose priority has PFC, as with NCCL_IB_TC, or correct "
	"the map with 'dcb app'."
};
static const struct diagnosis ignored_dscp = {
	KIND_qos_mismatch, "host",
	"Have the port trust DSCP, with 'dcb app add' or 'mlnx_qos --trust dscp', or use a VLAN."
};
static const struct diagnosis pause_and_pfc = {
	KIND_qos_mismatch, "host",
	"A link uses only one of them. Turn global pause off with 'ethtool -A'."
};

/* Trust follows from the DSCP map. */
static const struct setting {
	enum attribute attribute;
	const char *name;
} settings[] = {
	{ ATTRIBUTE_qos_pfc, "PFC's priorities" },
	{ ATTRIBUTE_qos_dscp_map, "the DSCP map" },
	{ ATTRIBUTE_qos_roce_priorities, "RoCE's priority" },
	{ ATTRIBUTE_qos_pause, "global pause" },
	{ ATTRIBUTE_qos_forced_tos, "the forced ToS" },
	{ ATTRIBUTE_qos_cm_tos, "the connection manager's ToS" },
};

static bool has_text(const struct setup *setup, enum attribute attribute, unsigned int row,
		     const char *text)
{
	return !strcmp(setup_text(setup, attribute, row) ?: "", text);
}

/* Empty if the attribute is absent. */
static uint8_t priorities_in(const struct hwcnt_port *port, enum attribute attribute)
{
	uint8_t set;

	return priorities_parse(setup_text(&port->setup, attribute, 0), &set) ? set : 0;
}

/* A card of the same kind at another rate most likely serves another network. */
static bool is_comparable(const struct hwcnt_port *port, const struct hwcnt_port *twin)
{
	return port->rate_bps == twin->rate_bps && port_may_be_set_up(twin);
}

/* One port against several is a fault. Two that agree may be the storage network's. */
static void compare_with_twins(const struct subject *subject, const struct hwcnt_port *port,
			       const struct setting *setting)
{
	const struct attribute_value *own = port_attribute(port, setting->attribute);
	struct majority majority;

	if (!own || !port_may_be_set_up(port))
		return;
	majority = find_majority(port, setting->attribute, is_comparable);
	if (majority.is_outvoted)
		report(subject,
		       majority.voters - majority.agreeing == 1 ?
			       layout_severity(subject, &majority.layout) :
			       HWCNT_NOTE,
		       &unlike_twins, "%s: %s, against %s on %zu like ports such as %s/%u%s",
		       setting->name, attribute_format(own).chars,
		       attribute_format(majority.value).chars, majority.agreeing,
		       majority.example->device->name, majority.example->number,
		       layout_remark(subject, &majority.layout));
	else if (!majority.value && majority.dissenter && majority.dissenter->device < port->device)
		report(subject, HWCNT_NOTE, &unlike_twins, "%s: %s, against %s on %s/%u",
		       setting->name, attribute_format(own).chars,
		       attribute_format(port_attribute(majority.dissenter, setting->attribute))
			       .chars,
		       majority.dissenter->device->name, majority.dissenter->number);
}

static void compare_with_policy(const struct subject *subject, const struct hwcnt_port *port)
{
	uint8_t expected = (unsigned int)subject->terms.values[EXPECT_PFC] & ~PFC_IS_STATED, actual;

	if (!priorities_parse(setup_text(&port->setup, ATTRIBUTE_qos_pfc, 0), &actual))
		report(subject, HWCNT_NOTE, &unexpected_pfc,
		       "expect_pfc cannot be checked, since the port does not tell its PFC");
	else if (actual != expected)
		report(subject, HWCNT_WARNING, &unexpected_pfc,
		       "PFC's priorities: %s, and expected to be %s",
		       priorities_format(actual).chars, priorities_format(expected).chars);
}

static struct phrase describe_source(const struct setup *setup, unsigned int row)
{
	const char *source = setup_text(setup, ATTRIBUTE_traffic_classes_source, row) ?: "unknown";
	const char *command = setup_text(setup, ATTRIBUTE_traffic_classes_command, row);
	struct phrase phrase = {};

	if (command)
		phrase_add(&phrase, "%.24s of %.64s (pid %.0f) asks for", source, command,
			   setup_number(setup, ATTRIBUTE_traffic_classes_pid, row));
	else if (!strcmp(source, "rdma_cm"))
		phrase_add(&phrase, "the connection manager defaults to");
	else
		phrase_add(&phrase, "the driver forces");
	return phrase;
}

static void judge_class(const struct subject *subject, const struct setup *setup, unsigned int row,
			uint8_t pfc)
{
	double tos = setup_number(setup, ATTRIBUTE_traffic_classes_tos, row);
	double priority = setup_number(setup, ATTRIBUTE_traffic_classes_priority, row);
	bool ignores_dscp = has_text(setup, ATTRIBUTE_qos_trust, 0, "pcp");
	/* A program can set another, and there may be no such program. */
	bool is_default = has_text(setup, ATTRIBUTE_traffic_classes_source, row, "rdma_cm");

	if (!(tos >= 0 && tos <= UINT8_MAX && priority >= 0 && priority < PRIORITIES))
		return;
	if (pfc & BIT((int)priority))
		return;
	report(subject, is_default ? HWCNT_NOTE : HWCNT_WARNING,
	       ignores_dscp ? &ignored_dscp : &lossy_class,
	       "%s ToS %.0f (DSCP %u), which gets priority %.0f%s, and PFC is only on %s",
	       describe_source(setup, row).text, tos, (unsigned int)tos / 4, priority,
	       ignores_dscp ? " since the port trusts PCP and has no VLAN" : "",
	       priorities_format(pfc).chars);
}

uint8_t lossless_for_roce(const struct hwcnt_port *port)
{
	uint8_t pfc = priorities_in(port, ATTRIBUTE_qos_pfc);

	return pfc & ~priorities_in(port, ATTRIBUTE_qos_other_priorities) ? pfc : 0;
}

static void judge_lossless(const struct subject *subject, const struct hwcnt_port *port,
			   uint8_t pfc)
{
	const char *pause = setup_text(&port->setup, ATTRIBUTE_qos_pause, 0);
	uint8_t of_roce = priorities_in(port, ATTRIBUTE_qos_roce_priorities);

	for (unsigned int row = 0; row < setup_rows(&port->setup, GROUP_traffic_classes); row++)
		judge_class(subject, &port->setup, row, pfc);
	if (of_roce && !(of_roce & pfc))
		report(subject, HWCNT_WARNING, &lossy_class,
		       "the app table gives RoCE priority %s, and PFC is only on %s",
		       priorities_format(of_roce).chars, priorities_format(pfc).chars);
	/* Some drivers go on reporting the setting that PFC has replaced. */
	if (pause && strcmp(pause, "off") != 0 && strcmp(pause, "negotiated") != 0)
		report(subject, HWCNT_NOTE, &pause_and_pfc, "both global pause and PFC are on");
}

void judge_qos(const struct subject *subject, const struct hwcnt_port *port)
{
	const char *odd_member = setup_text(&port->setup, ATTRIBUTE_qos_odd_member, 0);
	uint8_t pfc = lossless_for_roce(port);

	/* Such a device only counts what passes its interface. */
	if (port->device->driver == DRIVER_hwcnt || port->device->driver == DRIVER_hwcnt_embedded)
		return;
	if (subject->terms.values[EXPECT_PFC])
		compare_with_policy(subject, port);
	else
		FOR_EACH(setting, settings, ARRAY_SIZE(settings))
			compare_with_twins(subject, port, setting);
	if (odd_member)
		report(subject, HWCNT_WARNING, &unlike_members,
		       "PFC or the DSCP map of %s is not that of the bond's first member",
		       odd_member);
	if (pfc)
		judge_lossless(subject, port, pfc);
}
