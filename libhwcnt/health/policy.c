// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <limits.h>

#include "base/util.h"
#include "policy.h"

#define LIMIT_PREFIX "limit_"

static const struct expectation {
	const char *key;
	double scale;
	const char *units; /* a glob for what may follow the number, in lower case */
	const char *example;
} expectations[POLICY_KEYS] = {
	[EXPECT_USE] = { "expect" },
	[EXPECT_PORTS] = { "expect_ports", 1, "", "a number of ports" },
	[EXPECT_RATE] = { "expect_rate", 1e9, "?(g|gb|gbps|gb/s|gb/sec|gbit/s)", "a rate in Gb/s" },
	[EXPECT_WIDTH] = { "expect_width", 1, "?(x)", "a number of lanes" },
	[EXPECT_PCIE_WIDTH] = { "expect_pcie_width", 1, "?(x)", "a number of lanes" },
	[EXPECT_PCIE_SPEED] = { "expect_pcie_speed", 1e3, "?(gt/s)", "a speed in GT/s" },
};

struct hwcnt_policy *hwcnt_policy_new(void)
{
	return calloc(1, sizeof(struct hwcnt_policy));
}

void hwcnt_policy_free(struct hwcnt_policy *policy)
{
	if (!policy)
		return;
	FOR_EACH(entry, policy->entries, policy->count)
		free(entry->glob);
	free(policy->entries);
	free(policy);
}

static unsigned int find_key(const char *name)
{
	bool is_limit = !strncasecmp(name, LIMIT_PREFIX, strlen(LIMIT_PREFIX));
	unsigned int key;

	for (key = 0; key < POLICY_KEYS; key++)
		if (key < KINDS ?
			    is_limit && !strcasecmp(name + strlen(LIMIT_PREFIX), kinds[key].name) :
			    !strcasecmp(name, expectations[key].key))
			break;
	return key;
}

/* Above 0. strtod() would want the locale's decimal point. */
static bool parse_amount(const char *text, const char *units, double *amount)
{
	double place = 1;

	for (*amount = 0; isdigit((unsigned char)*text); text++)
		*amount = *amount * 10 + (*text - '0');
	if (*text == '.')
		while (isdigit((unsigned char)*++text))
			*amount += (place /= 10) * (*text - '0');
	return *amount > 0 && *amount < 1e15 &&
	       !fnmatch(units, text + strspn(text, " \t"), FNM_EXTMATCH | FNM_CASEFOLD);
}

/* Returns NULL, or what @text should have been. */
static const char *parse_value(unsigned int key, const char *text, double *value)
{
	const struct expectation *expectation = &expectations[key];

	if (key == EXPECT_USE) {
		*value = strcasecmp(text, "up") ? USE_UNUSED : USE_UP;
		return *value == USE_UP || !strcasecmp(text, "unused") ? NULL : "up or unused";
	}
	if (key < KINDS) {
		*value = LIMIT_OFF;
		if (!strcasecmp(text, "off"))
			return NULL;
		if (!kinds[key].limit)
			return "off, which is all that this takes";
		return parse_amount(text, key == KIND_pause_storm ? "?(%)" : "", value) ?
			       NULL :
			       "off or a number above 0";
	}
	text += key == EXPECT_PCIE_WIDTH && tolower((unsigned char)*text) == 'x';
	if (!parse_amount(text, expectation->units, value) ||
	    (expectation->scale == 1 && *value != (double)(uint64_t)*value) || *value > 1e6)
		return expectation->example;
	*value = (double)(uint64_t)(*value * expectation->scale + 0.5);
	return NULL;
}

int hwcnt_policy_set(struct hwcnt_policy *policy, const char *glob, const char *key,
		     const char *value, char cause[HWCNT_CAUSE_SIZE])
{
	struct policy_entry entry = { .key = find_key(key) }, *added;
	const char *wanted;

	if (entry.key == POLICY_KEYS) {
		snprintf(cause, HWCNT_CAUSE_SIZE, "unknown key '%s'", key);
		return -ENOENT;
	}
	wanted = parse_value(entry.key, value, &entry.value);
	if (wanted) {
		snprintf(cause, HWCNT_CAUSE_SIZE, "%s: '%s' is not %s", key, value, wanted);
		return -EINVAL;
	}
	entry.glob = strdup(glob);
	added = entry.glob ? APPEND(policy->entries, policy->count) : NULL;
	if (!added) {
		free(entry.glob);
		snprintf(cause, HWCNT_CAUSE_SIZE, "out of memory");
		return -ENOMEM;
	}
	*added = entry;
	return 0;
}

bool policy_entry_matches(const struct policy_entry *entry, const char *device, uint32_t port)
{
	char name[NAME_MAX];

	if (!strchr(entry->glob, '/'))
		return !fnmatch(entry->glob, device, FNM_CASEFOLD);
	snprintf(name, sizeof(name), "%s/%u", device, port);
	return port != HWCNT_NO_PORT && !fnmatch(entry->glob, name, FNM_CASEFOLD);
}

struct terms policy_terms(const struct hwcnt_policy *policy, const char *device, uint32_t port)
{
	struct terms terms = {};

	for (enum kind kind = 0; kind < KINDS; kind++)
		terms.values[kind] = kinds[kind].limit;
	FOR_EACH(entry, policy->entries, policy->count)
		if (policy_entry_matches(entry, device, port))
			terms.values[entry->key] = entry->value;
	return terms;
}
