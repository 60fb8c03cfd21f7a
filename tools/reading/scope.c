// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fnmatch.h>
#include <string.h>

#include "scope.h"

bool scope_advance(struct scope *scope)
{
	scope->port =
		scope->device ? hwcnt_device_get_port(scope->device, scope->next_port++) : NULL;
	if (scope->port) {
		scope->values = hwcnt_port_get_values(scope->port);
		return true;
	}
	scope->device = hwcnt_snapshot_get_device(scope->snapshot, scope->next_device++);
	scope->next_port = 0;
	if (scope->device)
		scope->values = hwcnt_device_get_values(scope->device);
	return scope->device;
}

struct scope scope_of_port(const struct hwcnt_port *port)
{
	return (struct scope){ .device = hwcnt_port_get_device(port),
			       .port = port,
			       .values = hwcnt_port_get_values(port) };
}

struct text scope_name(const struct scope *scope)
{
	const struct hwcnt_node *node = hwcnt_device_get_node(scope->device);
	const char *device = hwcnt_device_get_name(scope->device);
	struct text name = text_format("%s", node ? node->name : device);

	if (node && node->has_namesake)
		name = text_format("%s (%s)", node->name, device);
	if (!scope->port)
		return name;
	return text_format("%s/%u", name.chars, hwcnt_port_get_number(scope->port));
}

const struct hwcnt_value *scope_find(const struct scope *scope, const char *name)
{
	const struct hwcnt_value *value = hwcnt_values_find(scope->values, name);

	return value && !value->unavailable ? value : NULL;
}

bool name_matches(const char *glob, const char *name)
{
	const char *slash = strchr(name, '/');

	return !fnmatch(glob, name, 0) || (slash && !fnmatch(glob, slash + 1, 0));
}

bool is_unreadable_part(const struct hwcnt_value *value)
{
	return value->flags & HWCNT_VALUE_RAW && value->unavailable && !strchr(value->name, '/') &&
	       !(value->flags & HWCNT_VALUE_ABSENT);
}

const struct hwcnt_definition *definition_of(const struct hwcnt_value *value)
{
	return value->flags & HWCNT_VALUE_RAW ? NULL : hwcnt_definition_find(value->name);
}

bool is_error_counter(const struct hwcnt_value *value)
{
	const struct hwcnt_definition *definition = definition_of(value);

	return definition && (definition->group == HWCNT_GROUP_TRANSPORT_ERRORS ||
			      definition->group == HWCNT_GROUP_LINK_ERRORS);
}
