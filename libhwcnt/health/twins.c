// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "twins.h"

struct question {
	const struct hwcnt_port *port;
	enum attribute attribute;
	twin_reader *read; /* NULL to read @attribute */
	twin_filter *filter;
};

const struct attribute_value *port_attribute(const struct hwcnt_port *port,
					     enum attribute attribute)
{
	enum attribute_group group = attribute_definitions[attribute].group;

	if (group_definitions[group].owner == OWNER_DEVICE)
		return setup_find(&port->device->setup, attribute, 0);
	return setup_find(&port->setup, attribute, 0);
}

/* Soft-RoCE has no rate of its own, but whoever makes several devices sets them up alike. */
static bool are_set_up_alike(const struct hwcnt_port *a, const struct hwcnt_port *b)
{
	if (a->device->driver == DRIVER_rxe && b->device->driver == DRIVER_rxe)
		return true;
	return are_twins(a, b) && have_one_position(a, b);
}

static const struct attribute_value *value_of(const struct question *question,
					      const struct hwcnt_port *port)
{
	return question->read ? question->read(port) : port_attribute(port, question->attribute);
}

/* NULL if @twin has no vote. */
static const struct attribute_value *vote_of(const struct question *question,
					     const struct hwcnt_port *twin)
{
	const struct hwcnt_port *port = question->port;

	if (!port_is_active(twin) || port_is_virtual(twin) || !are_set_up_alike(port, twin))
		return NULL;
	if (question->filter && !question->filter(port, twin))
		return NULL;
	return value_of(question, twin);
}

/* Boyer and Moore's vote: if any value has a majority, it is this one. */
static const struct attribute_value *find_candidate(const struct question *question)
{
	const struct attribute_value *candidate = NULL;
	size_t lead = 0;

	FOR_EACH_PORT(twin, question->port->device->snapshot) {
		const struct attribute_value *vote = vote_of(question, twin);

		if (!vote)
			continue;
		if (!lead)
			candidate = vote;
		if (attribute_values_are_equal(vote, candidate))
			lead++;
		else
			lead--;
	}
	return candidate;
}

/* Of the twins that have @usual, or with no such value, of those that lack @own. */
static struct layout find_layout(const struct question *question, const struct attribute_value *own,
				 const struct attribute_value *usual)
{
	struct layout layout = { .port = question->port };

	FOR_EACH_PORT(twin, question->port->device->snapshot) {
		const struct attribute_value *vote = vote_of(question, twin);

		if (vote && !attribute_values_are_equal(vote, own) &&
		    (!usual || attribute_values_are_equal(vote, usual)))
			layout_add(&layout, twin);
	}
	return layout;
}

static struct majority count_votes(const struct question *question)
{
	const struct hwcnt_port *port = question->port;
	const struct attribute_value *own = value_of(question, port), *candidate;
	struct majority majority = {};

	if (port_is_virtual(port))
		return majority;
	candidate = find_candidate(question);
	FOR_EACH_PORT(twin, port->device->snapshot) {
		const struct attribute_value *vote = vote_of(question, twin);

		if (!vote)
			continue;
		majority.voters++;
		if (attribute_values_are_equal(vote, candidate) && !majority.agreeing++)
			majority.example = twin;
		if (own && !majority.dissenter && !attribute_values_are_equal(vote, own))
			majority.dissenter = twin;
	}
	if (2 * majority.agreeing > majority.voters) {
		majority.value = candidate;
		majority.is_outvoted = own && !attribute_values_are_equal(own, candidate);
	} else {
		majority.example = NULL;
		majority.agreeing = 0;
	}
	if (own && majority.dissenter)
		majority.layout = find_layout(question, own, majority.value);
	return majority;
}

struct majority find_majority(const struct hwcnt_port *port, enum attribute attribute,
			      twin_filter *filter)
{
	return count_votes(&(struct question){ port, attribute, .filter = filter });
}

struct majority find_majority_by(const struct hwcnt_port *port, twin_reader *read,
				 twin_filter *filter)
{
	return count_votes(&(struct question){ port, .read = read, .filter = filter });
}
