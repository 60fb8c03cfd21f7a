// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "values.h"
#include "mapping.h"

#define NO_RATE (HWCNT_VALUE_GAUGE | HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET)
#define INHERITED_FLAGS \
	(HWCNT_VALUE_SATURATED | HWCNT_VALUE_RESET | HWCNT_VALUE_IN_DOUBT | HWCNT_VALUE_UNFILLED)

struct hwcnt_value *values_add_common(struct hwcnt_values *values, const char *name)
{
	struct hwcnt_value *value = APPEND(values->values, values->count);

	if (value)
		value->name = name;
	return value;
}

struct hwcnt_value *values_add_raw(struct hwcnt_values *values, const struct name *name)
{
	struct hwcnt_value *value = values_add_common(values, name->text);

	if (!value)
		return NULL;
	value->flags = HWCNT_VALUE_RAW;
	if (name->interest == WANTED_AS_SOURCE)
		value->flags |= HWCNT_VALUE_INDIRECT;
	values->raw_count++;
	return value;
}

void value_set_unavailable(struct hwcnt_value *value, const char *reason)
{
	value->unavailable = reason;
	if (reason && !strcmp(reason, ABSENT_REASON))
		value->flags |= HWCNT_VALUE_ABSENT;
}

void values_mark_unfilled(struct hwcnt_values *values, enum driver_id driver, enum place place)
{
	FOR_EACH_RAW(value, values)
		if (!value->value && !value->unavailable &&
		    name_of(value->name)->traits.unfilled_on[place] & BIT(driver))
			value->flags |= HWCNT_VALUE_UNFILLED;
}

void values_classify(struct hwcnt_values *values, enum driver_id driver)
{
	FOR_EACH_RAW(value, values) {
		const struct traits *traits = &name_of(value->name)->traits;

		if (traits->gauge_on & BIT(driver))
			value->flags |= HWCNT_VALUE_GAUGE;
		if (traits->unknown_on & BIT(driver))
			value->flags |= HWCNT_VALUE_UNKNOWN;
		if (traits->other_error_on & BIT(driver))
			value->flags |= HWCNT_VALUE_OTHER_ERROR;
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct hwcnt_value *)a)->name, ((const struct hwcnt_value *)b)->name);
}

void values_seal(struct hwcnt_values *values)
{
	if (values->raw_count)
		qsort(values->values, values->raw_count, sizeof(*values->values), compare_names);
}

/* realloc() would leave a gap behind each port's values, too small for the next port's. */
void values_trim(struct hwcnt_values *values)
{
	size_t size = values->count * sizeof(*values->values);
	void *trimmed = size ? malloc(size) : NULL;

	if (!trimmed)
		return;
	memcpy(trimmed, values->values, size);
	free(values->values);
	values->values = trimmed;
}

struct hwcnt_value *values_find_raw(const struct hwcnt_values *values, const char *name)
{
	const struct hwcnt_value key = { .name = name };

	if (!values || !values->raw_count)
		return NULL;
	return bsearch(&key, values->values, values->raw_count, sizeof(key), compare_names);
}

const struct hwcnt_value *hwcnt_values_get(const struct hwcnt_values *values, size_t index)
{
	if (index >= values->count)
		return NULL;
	index += values->raw_count;
	if (index >= values->count)
		index -= values->count;
	return &values->values[index];
}

const struct hwcnt_value *hwcnt_values_find(const struct hwcnt_values *values, const char *name)
{
	/* Most callers pass a definition's name, which is the value's own string. */
	FOR_EACH_COMMON(value, values)
		if (value->name == name)
			return value;
	FOR_EACH_COMMON(value, values)
		if (!strcmp(value->name, name))
			return value;
	return values_find_raw(values, name);
}

const struct hwcnt_value *values_find_grown(const struct hwcnt_values *growth, const char *name)
{
	FOR_EACH_COMMON(value, growth)
		if (value->value && !value->unavailable && !strcmp(value->name, name))
			return value;
	return NULL;
}

/* The run of raw values that holds all those which one definition uses. It is mostly one long. */
struct candidates {
	const struct hwcnt_values *values;
	size_t first;
	size_t count;
};

/* The entries of @all start as zeros. @values may be NULL. */
static void find_candidates(const struct hwcnt_values *values, struct candidates all[DEFINITIONS])
{
	if (!values)
		return;
	FOR_EACH_RAW(value, values) {
		definition_set users = name_of(value->name)->source_of;
		size_t index = value - values->values;

		for (; users; users &= users - 1) {
			struct candidates *candidates = &all[first_definition(users)];

			if (!candidates->count)
				*candidates = (struct candidates){ values, index, 0 };
			candidates->count = index - candidates->first + 1;
		}
	}
}

static struct candidates all_candidates(const struct hwcnt_values *values)
{
	if (!values)
		return (struct candidates){};
	return (struct candidates){ values, 0, values->raw_count };
}

static int compare_with_name(const void *name, const void *value)
{
	return strcmp(name, ((const struct hwcnt_value *)value)->name);
}

static struct hwcnt_value *find_candidate(const struct candidates *candidates, const char *raw)
{
	if (!candidates->count)
		return NULL;
	return bsearch(raw, candidates->values->values + candidates->first, candidates->count,
		       sizeof(struct hwcnt_value), compare_with_name);
}

/* The raw values that a common one can come from. */
struct supply {
	const struct hwcnt_values *values;
	struct candidates own;
	struct candidates device;
	enum driver_id driver;
};

static struct hwcnt_value *claim(const struct candidates *candidates, const char *raw)
{
	struct hwcnt_value *term = find_candidate(candidates, raw);

	if (!term)
		return NULL;
	term->flags |= HWCNT_VALUE_SOURCE;
	return term;
}

static const struct hwcnt_value *find_term(const struct supply *supply, const char *raw,
					   bool is_kept)
{
	const struct hwcnt_value *term = claim(&supply->own, raw), *shared;

	if (term && !(term->flags & HWCNT_VALUE_UNFILLED))
		return term;
	shared = claim(&supply->device, raw);
	if (shared)
		return shared;
	/* When ethtool fails, one value stands for all of its statistics. */
	if (!term && is_kept && starts_with(raw, ETHTOOL_COUNTERS "/"))
		return values_find_raw(supply->values, ETHTOOL_COUNTERS);
	return term;
}

static bool add_term(struct hwcnt_value *sum, const struct hwcnt_value *term, unsigned int scale)
{
	uint64_t scaled;

	if (!term)
		return false;
	if (term->unavailable)
		sum->unavailable = term->unavailable;
	if (__builtin_mul_overflow(term->value, scale, &scaled) ||
	    __builtin_add_overflow(sum->value, scaled, &sum->value))
		sum->unavailable = "too large for 64 bits";
	sum->reading += term->reading * scale;
	sum->flags |= term->flags & INHERITED_FLAGS;
	return true;
}

static bool is_doubted(const struct supply *supply, const struct source *source)
{
	const struct hwcnt_value *doubt =
		source->doubted_by ? find_candidate(&supply->own, source->doubted_by) : NULL;

	return doubt && (doubt->value || doubt->reading);
}

static bool evaluate(const struct supply *supply, const struct source *source, bool is_kept,
		     struct hwcnt_value *sum)
{
	const struct hwcnt_definition *definition = &definitions[source->definition];
	const struct hwcnt_source *terms = &source->public;

	*sum = (struct hwcnt_value){ .name = definition->name, .part_of = source->part_of };
	if (!add_term(sum, find_term(supply, terms->raw, is_kept), terms->scale) ||
	    (terms->plus && !add_term(sum, find_term(supply, terms->plus, is_kept), terms->scale)))
		return false;
	if (sum->flags & HWCNT_VALUE_UNFILLED) {
		sum->unavailable = "the driver never fills it";
		sum->flags |= HWCNT_VALUE_ABSENT;
	}
	if (sum->unavailable)
		sum->value = sum->reading = 0;
	if (terms->is_approximate || is_doubted(supply, source))
		sum->flags |= HWCNT_VALUE_APPROXIMATE;
	if (definition->is_gauge)
		sum->flags |= HWCNT_VALUE_GAUGE;
	return true;
}

/* Of the sources that a port has, the first with the highest merit is used. */
enum merit {
	MISSING,
	UNFILLED,
	UNAVAILABLE,
	SATURATED,
	READABLE,
	KEPT,
};

static enum merit merit_of(const struct hwcnt_value *value, bool is_kept)
{
	if (value->flags & HWCNT_VALUE_UNFILLED)
		return UNFILLED;
	if (value->flags & HWCNT_VALUE_SATURATED && !value->unavailable)
		return SATURATED;
	if (is_kept)
		return KEPT;
	return value->unavailable ? UNAVAILABLE : READABLE;
}

static bool derive(const struct supply *supply, const struct hwcnt_definition *definition,
		   uint8_t *chosen, struct hwcnt_value *result)
{
	const struct source *source = mapping_sources(definition), *broken_sum = NULL;
	uint8_t kept = chosen ? *chosen : 0;
	enum merit best = MISSING;

	for (uint8_t number = 1; source; source = source->next, number++) {
		struct hwcnt_value sum;

		if (!source_applies(source, supply->driver) ||
		    !evaluate(supply, source, number == kept, &sum) ||
		    merit_of(&sum, number == kept) <= best)
			continue;
		if (broken_sum && source_uses(broken_sum, source->public.raw))
			sum.flags |= HWCNT_VALUE_APPROXIMATE;
		if (sum.unavailable && source->public.plus)
			broken_sum = source;
		*result = sum;
		best = merit_of(&sum, number == kept);
		if (chosen && !sum.unavailable)
			*chosen = number;
	}
	return best != MISSING;
}

bool values_derive(const struct hwcnt_values *values, const struct hwcnt_values *device,
		   enum driver_id driver, const struct hwcnt_definition *definition,
		   uint8_t *chosen, struct hwcnt_value *result)
{
	struct supply supply = { .values = values, .driver = driver };

	supply.own = all_candidates(values);
	supply.device = all_candidates(device);
	return derive(&supply, definition, chosen, result);
}

int values_derive_all(struct hwcnt_values *values, const struct hwcnt_values *device,
		      enum driver_id driver, const struct selection *selection, uint8_t *chosen)
{
	struct candidates own[DEFINITIONS] = {}, shared[DEFINITIONS] = {};
	struct hwcnt_value derived, *value;

	find_candidates(values, own);
	find_candidates(device, shared);
	FOR_EACH(definition, definitions, DEFINITIONS) {
		enum definition_id id = definition_id(definition);
		const struct supply supply = { values, own[id], shared[id], driver };

		if ((!own[id].count && !shared[id].count) ||
		    !selection_has_definition(selection, definition) ||
		    !derive(&supply, definition, chosen ? &chosen[id] : NULL, &derived) ||
		    derived.flags & HWCNT_VALUE_UNFILLED)
			continue;
		value = values_add_common(values, derived.name);
		if (!value)
			return -ENOMEM;
		*value = derived;
	}
	return 0;
}

void values_set_rates(struct hwcnt_values *values, uint64_t interval_ns)
{
	FOR_EACH(value, values->values, values->count) {
		if (value->unavailable || value->flags & NO_RATE || !interval_ns)
			continue;
		value->rate = (double)value->value * NS_PER_S / (double)interval_ns;
		value->flags |= HWCNT_VALUE_HAS_RATE;
	}
}
