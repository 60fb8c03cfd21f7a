// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <limits.h>

#include "base/priorities.h"
#include "base/util.h"
#include "policy.h"

#define LIMIT_PREFIX "limit_"
#define DEFAULT_ECN_MARKED_PERCENT 5

static const struct expectation {
	const char *key;
	double scale;
	const char *units; /* a glob for what may follow the number, in lower case */
	const char *example;
} expectations[POLICY_KEYS] = {
	[EXPECT_USE] = { "expect" },
	[EXPECT_PFC] = { "expect_pfc" },
	[EXPECT_PORTS] = { "expect_ports", 1, "", "a number of ports" },
	[EXPECT_RATE] = { "expect_rate", 1e9, "?(g|gb|gbps|gb/s|gb/sec|gbit/s)", "a rate in Gb/s" },
	[EXPECT_WIDTH] = { "expect_width", 1, "?(x)", "a number of lanes" },
	[EXPECT_PCIE_WIDTH] = { "expect_pcie_width", 1, "?(x)", "a number of lanes" },
	[EXPECT_PCIE_SPEED] = { "expect_pcie_speed", 1e3, "?(gt/s)", "a speed in GT/s" },
	[EXPECT_MTU] = { "expect_mtu", 1, "?(b|bytes)", "a number of bytes" },
	[EXPECT_GID_INDEX] = { "expect_gid_index", 1, "", "an index above 0" },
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

/* Returns POLICY_KEYS for an unknown name. */
static unsigned int find_limit(const char *name)
{
	enum kind kind = kind_by_name(name);

	if (kind < KINDS)
		return kind;
	return strcasecmp(name, "ecn_marked") ? POLICY_KEYS : LIMIT_ECN_MARKED;
}

static unsigned int find_key(const char *name)
{
	if (!strncasecmp(name, LIMIT_PREFIX, strlen(LIMIT_PREFIX)))
		return find_limit(name + strlen(LIMIT_PREFIX));
	for (unsigned int key = 0; key < POLICY_KEYS; key++)
		if (expectations[key].key && !strcasecmp(name, expectations[key].key))
			return key;
	return POLICY_KEYS;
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

/* These return NULL, or what @text should have been. */
static const char *parse_limit(unsigned int key, const char *text, double *value)
{
	bool is_percent = key == KIND_pause_storm || key == LIMIT_ECN_MARKED;

	*value = LIMIT_OFF;
	if (!strcasecmp(text, "off"))
		return NULL;
	if (key < KINDS && !kinds[key].limit)
		return "off, which is all that this takes";
	if (!parse_amount(text, is_percent ? "?(%)" : "", value))
		return "off or a number above 0";
	return NULL;
}

static const char *parse_pfc(const char *text, double *value)
{
	uint8_t set;

	if (!priorities_parse(text, &set))
		return "none, or different priorities from 0 to 7 such as 3,4";
	*value = set | PFC_IS_STATED;
	return NULL;
}

static const char *parse_value(unsigned int key, const char *text, double *value)
{
	const struct expectation *expectation = &expectations[key];

	if (key == EXPECT_USE) {
		*value = strcasecmp(text, "up") ? USE_UNUSED : USE_UP;
		return *value == USE_UP || !strcasecmp(text, "unused") ? NULL : "up or unused";
	}
	if (key == EXPECT_PFC)
		return parse_pfc(text, value);
	if (key < KINDS || key == LIMIT_ECN_MARKED)
		return parse_limit(key, text, value);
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
	struct terms terms = { .values[LIMIT_ECN_MARKED] = DEFAULT_ECN_MARKED_PERCENT };

	for (enum kind kind = 0; kind < KINDS; kind++)
		terms.values[kind] = kinds[kind].limit;
	if (!policy)
		return terms;
	FOR_EACH(entry, policy->entries, policy->count)
		if (policy_entry_matches(entry, device, port))
			terms.values[entry->key] = entry->value;
	return terms;
}

double terms_limit(const struct terms *terms, enum kind kind, uint64_t interval_ns)
{
	uint64_t window_ns = kinds[kind].window_s * NS_PER_S;

	if (!window_ns || interval_ns <= window_ns)
		return terms->values[kind];
	return terms->values[kind] * (double)interval_ns / (double)window_ns;
}

double hwcnt_policy_get_limit(const struct hwcnt_policy *policy, const char *device, uint32_t port,
			      const char *name, uint64_t interval_ns)
{
	const struct terms terms = policy_terms(policy, device ? device : "", port);
	unsigned int key = find_limit(name);

	if (key == POLICY_KEYS)
		return NAN;
	return key < KINDS ? terms_limit(&terms, key, interval_ns) : terms.values[key];
}
