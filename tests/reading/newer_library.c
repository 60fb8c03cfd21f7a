// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Preloaded, this makes libhwcnt look like a later release, with more parameters, presets, optional
 * counters and groups than the command was built with. It prints what it is asked to change.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

#include <hwcnt.h>

#define NEW_PARAMETERS 200
#define OPTIONAL_COUNTERS 100
#define PRESETS 4
#define RELEASED(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static struct entry {
	struct hwcnt_cc_parameter parameter;
	uint32_t presets[PRESETS];
	char name[16];
} entries[2 * NEW_PARAMETERS];
static size_t entry_count;

/* The new ones come first, so that no index is what it was. */
__attribute__((constructor)) static void list_parameters(void)
{
	const struct hwcnt_cc_parameter *released;

	for (; entry_count < NEW_PARAMETERS; entry_count++) {
		struct entry *entry = &entries[entry_count];

		snprintf(entry->name, sizeof(entry->name), "new_%zu", entry_count);
		entry->parameter =
			(struct hwcnt_cc_parameter){ entry->name, "units",	  "New", 0,
						     1000,	  entry->presets, false };
		for (size_t preset = 0; preset < PRESETS; preset++)
			entry->presets[preset] = preset;
	}
	for (size_t i = 0; (released = RELEASED(hwcnt_cc_parameter_get)(i)); i++) {
		struct entry *entry = &entries[entry_count++];

		entry->parameter = *released;
		entry->parameter.presets = entry->presets;
		for (size_t preset = 0; preset < PRESETS; preset++)
			entry->presets[preset] = released->presets[preset % (PRESETS - 1)];
	}
}

const char *hwcnt_cc_preset_get(size_t index)
{
	return index == PRESETS - 1 ? "newest" : RELEASED(hwcnt_cc_preset_get)(index);
}

const struct hwcnt_cc_parameter *hwcnt_cc_parameter_get(size_t index)
{
	return index < entry_count ? &entries[index].parameter : NULL;
}

const struct hwcnt_cc_parameter *hwcnt_cc_parameter_find(const char *name)
{
	for (size_t i = 0; i < entry_count; i++)
		if (!strcmp(entries[i].parameter.name, name))
			return &entries[i].parameter;
	return NULL;
}

int hwcnt_cc_check(const struct hwcnt_cc_setting *setting, char cause[HWCNT_CAUSE_SIZE])
{
	return 0;
}

int hwcnt_port_get_cc(const struct hwcnt_port *port, const char *name, uint64_t *value,
		      char cause[HWCNT_CAUSE_SIZE])
{
	*value = 0;
	return 0;
}

int hwcnt_port_set_cc(const struct hwcnt_port *port, const struct hwcnt_cc_setting *settings,
		      size_t count, char cause[HWCNT_CAUSE_SIZE])
{
	for (size_t i = 0; i < count; i++)
		printf("%s=%" PRIu64 "\n", settings[i].name, settings[i].value);
	return 0;
}

int hwcnt_port_list_optional(const struct hwcnt_port *port,
			     void (*visit)(const char *name, bool is_on, void *argument),
			     void *argument)
{
	char name[32];

	for (int i = 0; i < OPTIONAL_COUNTERS; i++) {
		snprintf(name, sizeof(name), "optional_%d", i);
		visit(name, true, argument);
	}
	return 0;
}

int hwcnt_port_switch_optional(const struct hwcnt_port *port, const char *name, bool on)
{
	printf("%s=%d\n", name, on);
	return 0;
}

const struct hwcnt_definition *hwcnt_definition_get(size_t index)
{
	static const struct hwcnt_definition first = { "new_counter", "events", "New",
						       HWCNT_GROUP_SIGNS + 1, false };

	return index ? RELEASED(hwcnt_definition_get)(index - 1) : &first;
}
