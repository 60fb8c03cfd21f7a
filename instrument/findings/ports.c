// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the counters of a QP's port say of the same time. */
#include <inttypes.h>
#include <string.h>

#include "evidence.h"

static const struct sign {
	const char *name;
	bool is_loss;
} signs[] = {
	{ "link_downs", true },	      { "icrc_errors", true },	{ "ack_timeouts", true },
	{ "seq_nak_received", true }, { "pause_storms", true }, { "rnr_nak_received", false },
	{ "out_of_buffer", false },
};

#define SIGNS (sizeof(signs) / sizeof(*signs))

static const struct hwcnt_port *find_port(const struct evidence *evidence,
					  const struct reported_qp *qp)
{
	const struct qp_identity *identity = &qp->record.identity;
	const struct hwcnt_device *device;

	if (!evidence->difference)
		return NULL;
	device = hwcnt_snapshot_find_device(evidence->difference, identity->device);
	return device ? hwcnt_device_find_port(device, identity->port) : NULL;
}

uint64_t port_growth(const struct evidence *evidence, const struct reported_qp *qp,
		     const char *name)
{
	const struct hwcnt_port *port = find_port(evidence, qp);
	const struct hwcnt_value *value;

	if (!port)
		return 0;
	value = hwcnt_values_find(hwcnt_port_get_values(port), name);
	return value && !value->unavailable ? value->value : 0;
}

bool port_shows_loss(const struct evidence *evidence, const struct reported_qp *qp)
{
	for (size_t i = 0; i < SIGNS; i++)
		if (signs[i].is_loss && port_growth(evidence, qp, signs[i].name))
			return true;
	return false;
}

bool port_is_down(const struct evidence *evidence, const struct reported_qp *qp)
{
	const struct hwcnt_port *port = find_port(evidence, qp);
	const char *state = port ? hwcnt_port_get_state(port) : NULL;

	return state && !strcmp(state, "DOWN");
}

struct phrase describe_port(const struct evidence *evidence, const struct reported_qp *qp)
{
	struct phrase text = { "" };

	for (size_t i = 0; i < SIGNS; i++) {
		uint64_t growth = port_growth(evidence, qp, signs[i].name);

		if (growth)
			text = phrase_format("%s%s %s %" PRIu64, text.chars,
					     text.chars[0] ? "," : "; the whole port counted",
					     signs[i].name, growth);
	}
	if (port_is_down(evidence, qp))
		return phrase_format("%s; the port is down now", text.chars);
	return text;
}
