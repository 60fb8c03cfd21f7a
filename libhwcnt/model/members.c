// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "members.h"

static bool is_member(const struct members *members, const char *name)
{
	FOR_EACH(member, members->members, members->count)
		if (!strcmp(member->name, name))
			return true;
	return false;
}

/* What an interface counts while it is away is not the port's. */
static void forget_leavers(struct scope_history *port, const struct members *members)
{
	size_t kept = 0;

	FOR_EACH(known, port->members, port->member_count) {
		if (is_member(members, known->name))
			port->members[kept++] = *known;
		else
			free(known->counters);
	}
	port->member_count = kept;
}

static struct member_history *find_history(struct scope_history *port, const struct member *member)
{
	struct member_history *added;

	FOR_EACH(known, port->members, port->member_count)
		if (!strcmp(known->name, member->name))
			return known;
	added = APPEND(port->members, port->member_count);
	if (added)
		memcpy(added->name, member->name, sizeof(added->name));
	return added;
}

static struct counter_history *find_counter(struct member_history *known, const struct name *name)
{
	while (known->count <= name->number)
		if (!APPEND(known->counters, known->count))
			return NULL;
	return &known->counters[name->number];
}

static struct hwcnt_value *find_sum(struct hwcnt_values *values, size_t first,
				    const struct name *name)
{
	for (size_t i = first; i < values->count; i++)
		if (values->values[i].name == name->text)
			return &values->values[i];
	return values_add_raw(values, name);
}

/* Until the last member has been added, @sum's value is the growth since the last snapshot. */
static void add_growth(struct hwcnt_value *sum, uint64_t reading, struct counter_history *own,
		       const struct counter_history *total)
{
	sum->reading += reading;
	if (!own->has_reading) {
		sum->value += total->has_reading ? 0 : reading;
	} else if (reading >= own->reading) {
		sum->value += reading - own->reading;
	} else {
		sum->value += reading;
		sum->flags |= HWCNT_VALUE_RESET;
	}
	own->reading = reading;
	own->has_reading = true;
}

static void carry_forward(struct hwcnt_value *sum, struct counter_history *total)
{
	if (sum->flags & HWCNT_VALUE_RESET)
		total->resets++;
	else
		sum->value += total->reading;
	sum->resets = total->resets;
	total->reading = sum->value;
	total->has_reading = true;
}

bool members_add_up(const struct members *members, struct history *history, size_t scope,
		    struct hwcnt_values *values)
{
	struct scope_history *port = history_scope(history, scope);
	size_t first = values->count;

	if (!port)
		return false;
	forget_leavers(port, members);
	FOR_EACH(member, members->members, members->count) {
		struct member_history *known = find_history(port, member);

		if (!known)
			return false;
		FOR_EACH_RAW(value, &member->values) {
			const struct name *name = name_of(value->name);
			const struct counter_history *total = history_counter(history, scope, name);
			struct counter_history *own = find_counter(known, name);
			struct hwcnt_value *sum = find_sum(values, first, name);

			if (!total || !own || !sum)
				return false;
			add_growth(sum, value->reading, own, total);
		}
	}
	for (size_t i = first; i < values->count; i++)
		carry_forward(&values->values[i],
			      &port->counters[name_of(values->values[i].name)->number]);
	return true;
}

void members_free(struct members *members)
{
	FOR_EACH(member, members->members, members->count)
		free(member->values.values);
	free(members->members);
}
