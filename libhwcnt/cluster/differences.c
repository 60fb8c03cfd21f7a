// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "differences.h"
#include "health/cards.h"
#include "properties.h"
#include "types.h"

struct sample {
	const struct member *member;
	struct site site;
	struct terms terms;
	struct property_value value;
};

/* The same card or port on all hosts of one type. */
struct comparison {
	struct survey *survey;
	const struct typed_host *hosts;
	size_t host_count;
	struct sample *samples;
	struct sample **sorted; /* those that have the property at hand */
	size_t count; /* of samples */
};

static int compare_values(const void *first, const void *second)
{
	const struct sample *a = *(struct sample *const *)first,
			    *b = *(struct sample *const *)second;

	return strcmp(a->value.text.chars, b->value.text.chars);
}

static bool is_told(const struct survey *survey, const struct sample *sample, kind_set told_by)
{
	const struct hwcnt_findings *own = survey->own[sample->member->index];
	const struct site *site = &sample->site;

	FOR_EACH(finding, own->findings, own->count) {
		const struct hwcnt_finding *told = &finding->public;
		const struct hwcnt_device *device;

		if (told->severity == HWCNT_NOTE || !(told_by & (kind_set)1 << finding->kind))
			continue;
		if (!told->device || !site->device)
			return true;
		device = hwcnt_snapshot_find_device(site->host, told->device);
		if (told->port == HWCNT_NO_PORT && device && are_on_one_card(device, site->device))
			return true;
		if (device == site->device && (!site->port || told->port == site->port->number))
			return true;
	}
	return false;
}

static void report_sample(struct survey *survey, const struct property *property,
			  const struct sample *sample, const struct property_value *usual,
			  bool is_clear, bool clashes)
{
	const struct site *site = &sample->site;
	bool is_better = usual->rank && sample->value.rank >= usual->rank;
	struct item item = {
		.member = sample->member,
		.device = site->device ? site->device->name : NULL,
		.port = site->port ? site->port->number : HWCNT_NO_PORT,
		.kind = KIND_host_differs,
		.cause = "host",
		.folds_by_text = true,
		.is_of_mtu = property->is_alike_in_subnet,
		.advice = "Make it like the others. If it is meant to differ, check it apart from "
			  "them, or say 'limit_host_differs = off' in hwcnt.conf."
	};

	if (is_told(survey, sample, property->told_by))
		return;
	if (clashes || (is_clear && !is_better))
		item.severity = HWCNT_WARNING;
	/* A link has two ends. */
	if (site->port && usual->rank)
		item.cause = "unknown";
	if (property->cuts_off)
		item.reach = REACH_RAIL;
	item.text =
		survey_format(survey, "%s is %s, and on %s hosts %s it is %s", property->name,
			      sample->value.text.chars, is_clear ? "most" : "other",
			      clashes ? "in its subnet" : "with the same cards", usual->text.chars);
	survey_add(survey, &item);
}

static const char *subnet_of(const struct sample *sample)
{
	return setup_text(&sample->site.port->setup, ATTRIBUTE_gid_subnet, 0);
}

static int compare_subnets(const void *a, const void *b)
{
	return compare_texts(subnet_of(*(struct sample *const *)a),
			     subnet_of(*(struct sample *const *)b));
}

/* @others are in the order of their subnets. */
static bool shares_subnet(struct sample *sample, struct sample **others, size_t count)
{
	return subnet_of(sample) &&
	       bsearch(&sample, others, count, sizeof(void *), compare_subnets);
}

static void compare_property(const struct comparison *comparison, const struct property *property)
{
	struct sample **sorted = comparison->sorted;
	size_t known = 0, most = 0, usual = 0;
	bool is_clear, is_by_subnet;

	FOR_EACH(sample, comparison->samples, comparison->count) {
		sample->value.rank = 0;
		if (property->read(property, &sample->site, &sample->terms, &sample->value))
			sorted[known++] = sample;
	}
	qsort(sorted, known, sizeof(void *), compare_values);
	for (size_t start = 0, end; start < known; start = end) {
		for (end = start + 1; end < known && !compare_values(&sorted[start], &sorted[end]);)
			end++;
		if (end - start >= most) {
			most = end - start;
			usual = start;
		}
	}
	is_clear = is_clear_majority(most, known);
	/* Two MTUs in one subnet lose packets, however many hosts have each. */
	is_by_subnet = !is_clear && property->is_alike_in_subnet;
	if (is_by_subnet)
		qsort(sorted + usual, most, sizeof(void *), compare_subnets);
	for (size_t i = 0; i < known; i++)
		if (i < usual || i >= usual + most)
			report_sample(comparison->survey, property, sorted[i],
				      &sorted[usual]->value, is_clear,
				      is_by_subnet &&
					      shares_subnet(sorted[i], sorted + usual, most));
}

/* Returns false if the host has nothing in use that matches @example. */
static bool take_sample(const struct survey *survey, const struct site *example,
			struct sample *sample)
{
	struct site *site = &sample->site;

	*site = (struct site){ .host = sample->member->last };
	if (!example->device)
		return true;
	site->device = find_counterpart(site->host, example->device);
	if (!site->device)
		return false;
	if (example->port)
		site->port = hwcnt_device_find_port(site->device, example->port->number);
	if (example->port ? !site->port : !card_has_active_port(site->device))
		return false;
	sample->terms = policy_terms(survey->policy, site->device->name,
				     site->port ? site->port->number : HWCNT_NO_PORT);
	return sample->terms.values[EXPECT_USE] != USE_UNUSED;
}

static void compare_site(struct comparison *comparison, enum attribute_owner owner,
			 struct site example)
{
	struct property property;

	comparison->count = 0;
	FOR_EACH(host, comparison->hosts, comparison->host_count) {
		struct sample *sample = &comparison->samples[comparison->count];

		sample->member = host->member;
		comparison->count += take_sample(comparison->survey, &example, sample);
	}
	for (size_t i = 0; comparison->count > 1 && get_property(i, &property); i++)
		if (property.owner == owner)
			compare_property(comparison, &property);
}

static void compare_type(struct comparison *comparison)
{
	const struct hwcnt_snapshot *example = comparison->hosts->example->last;

	compare_site(comparison, OWNER_HOST, (struct site){ .host = example });
	FOR_EACH(device, example->devices, example->device_count) {
		if (!is_physical_card(device))
			continue;
		compare_site(comparison, OWNER_DEVICE, (struct site){ example, device, NULL });
		FOR_EACH(port, device->ports, device->port_count)
			if (!port_is_virtual(port))
				compare_site(comparison, OWNER_PORT,
					     (struct site){ example, device, port });
	}
}

void find_differences(struct survey *survey)
{
	size_t count;
	struct typed_host *hosts = sort_by_type(survey, &count);
	struct comparison comparison = { .survey = survey,
					 .samples = survey_allocate(survey, count,
								    sizeof(struct sample)),
					 .sorted = survey_allocate(survey, count, sizeof(void *)) };

	for (size_t start = 0, end; comparison.samples && comparison.sorted && start < count;
	     start = end) {
		for (end = start + 1; end < count && hosts[end].example == hosts[start].example;)
			end++;
		comparison.hosts = &hosts[start];
		comparison.host_count = end - start;
		compare_type(&comparison);
	}
	free(comparison.sorted);
	free(comparison.samples);
	free(hosts);
}
