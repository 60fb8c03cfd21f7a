// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "subject.h"

#define END_NAME_SIZE 320

struct subject subject_of(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const char *device, uint32_t port)
{
	return (struct subject){ findings, device, port,
				 .terms = policy_terms(policy, device, port), .links = 1 };
}

static enum network network_of(const struct hwcnt_device *device, const struct hwcnt_port *port)
{
	if (drivers[device->driver]->is_of_cloud)
		return NETWORK_CLOUD;
	if (device_is_software(device))
		return NETWORK_SOFTWARE;
	if (port && port_is_infiniband(port))
		return NETWORK_INFINIBAND;
	return NETWORK_ETHERNET;
}

struct subject subject_on(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const struct hwcnt_device *device, const struct hwcnt_port *port)
{
	struct subject subject =
		subject_of(findings, policy, device->name, port ? port->number : HWCNT_NO_PORT);

	subject.driver = device->driver;
	subject.network = network_of(device, port);
	if (port && port->interface_count)
		subject.links = port->interface_count;
	return subject;
}

struct subject subject_at(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const struct hwcnt_port *end)
{
	struct subject subject = subject_of(findings, policy, end->device->node.name, end->number);

	subject.device = end->device->name;
	subject.end = end;
	subject.network = NETWORK_INFINIBAND;
	return subject;
}

/* Returns the end of what it wrote. */
static char *name_end(const struct hwcnt_port *end, char *name)
{
	const struct hwcnt_device *device = end->device;

	name += sprintf(name, "%.*s", END_NAME_SIZE - 64, device->node.name);
	if (device->node.has_namesake)
		name += sprintf(name, " (%s)", device->name);
	return name + sprintf(name, "/%u", end->number);
}

static void describe_cable(const struct hwcnt_port *end, struct hwcnt_finding *draft,
			   char place[2 * END_NAME_SIZE])
{
	char *rest = name_end(end, place);

	draft->subject = HWCNT_SUBJECT_CABLE;
	draft->place = place;
	draft->device = end->device->name;
	draft->port = end->number;
	draft->node = end->device->node.name;
	if (!end->peer)
		return;
	draft->peer_device = end->peer->device->name;
	draft->peer_node = end->peer->device->node.name;
	draft->peer_port = end->peer->number;
	name_end(end->peer, stpcpy(rest, " - "));
}

/* Frees @text. Returns NULL if memory runs out. */
static char *say_where(const struct hwcnt_port *end, char *text)
{
	char name[END_NAME_SIZE], *whole;

	name_end(end, name);
	if (asprintf(&whole, "at %s, %s", name, text) < 0)
		whole = NULL;
	free(text);
	return whole;
}

__attribute__((format(printf, 5, 0))) static void
add(const struct subject *subject, enum hwcnt_severity severity, const struct diagnosis *diagnosis,
    kind_set consequences, const char *format, va_list arguments)
{
	struct hwcnt_finding draft = { .severity = severity,
				       .cause = diagnosis->cause,
				       .advice = diagnosis->advice,
				       .device = subject->device,
				       .port = subject->port };
	const struct hwcnt_port *end = subject->end;
	char *text, place[2 * END_NAME_SIZE];

	if (subject->terms.values[diagnosis->kind] == LIMIT_OFF)
		return;
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	if (text && end && subject->lead && severity != HWCNT_NOTE &&
	    OF_BAD_SIGNAL & (kind_set)1 << diagnosis->kind) {
		text = say_where(end, text);
		end = subject->lead;
	}
	if (!text) {
		subject->findings->out_of_memory = true;
		return;
	}
	draft.text = text;
	if (subject->is_total && severity == HWCNT_CRITICAL)
		draft.severity = HWCNT_WARNING;
	if (end)
		describe_cable(end, &draft, place);
	findings_add(subject->findings, &draft, diagnosis->kind, consequences);
	free(text);
}

void report(const struct subject *subject, enum hwcnt_severity severity,
	    const struct diagnosis *diagnosis, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add(subject, severity, diagnosis, 0, format, arguments);
	va_end(arguments);
}

void report_explaining(const struct subject *subject, enum hwcnt_severity severity,
		       const struct diagnosis *diagnosis, kind_set consequences, const char *format,
		       ...)
{
	va_list arguments;

	va_start(arguments, format);
	add(subject, severity, diagnosis, consequences, format, arguments);
	va_end(arguments);
}
