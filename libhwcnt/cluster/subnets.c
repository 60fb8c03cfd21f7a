// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "subnets.h"
#include "health/cards.h"
#include "model/gids.h"
#include "types.h"

/* An active port with a main GID. */
struct station {
	const struct member *member;
	const struct hwcnt_port *port;
	const char *address;
	const char *subnet; /* or NULL */
	double mtu; /* for RoCE; 0 if it is unknown or stated */
	bool shares_address; /* with another host */
};

struct stations {
	struct station *all;
	size_t count;
};

static void add_stations(struct survey *survey, const struct member *member,
			 struct stations *stations)
{
	FOR_EACH_PORT(port, member->last) {
		const char *address = setup_text(&port->setup, ATTRIBUTE_gid_address, 0);
		const struct attribute_value *mtu = port_roce_mtu(port);
		struct station *station;
		struct terms terms;

		if (!address || is_fallback_address(address) || !port_is_active(port) ||
		    port_is_virtual(port))
			continue;
		terms = policy_terms(survey->policy, port->device->name, port->number);
		if (terms.values[EXPECT_USE] == USE_UNUSED)
			continue;
		station = APPEND(stations->all, stations->count);
		if (!station) {
			survey->out_of_memory = true;
			return;
		}
		*station = (struct station){
			.member = member,
			.port = port,
			.address = address,
			.subnet = setup_text(&port->setup, ATTRIBUTE_gid_subnet, 0),
			.mtu = mtu && !terms.values[EXPECT_MTU] ? mtu->number : 0,
		};
	}
}

static void report_station(struct survey *survey, const struct station *station, enum kind kind,
			   const char *text, const char *advice)
{
	survey_add(survey, &(struct item){ .member = station->member,
					   .device = station->port->device->name,
					   .port = station->port->number,
					   .kind = kind,
					   .severity = HWCNT_WARNING,
					   .cause = "host",
					   .text = text,
					   .advice = advice,
					   .reach = REACH_RAIL,
					   .folds_by_text = true });
}

static int compare_addresses(const void *a, const void *b)
{
	return strcmp(((const struct station *)a)->address, ((const struct station *)b)->address);
}

static void mark_shared_addresses(struct stations *stations)
{
	qsort(stations->all, stations->count, sizeof(*stations->all), compare_addresses);
	for (size_t i = 1; i < stations->count; i++) {
		struct station *a = &stations->all[i - 1], *b = &stations->all[i];

		if (a->member != b->member && !compare_addresses(a, b))
			a->shares_address = b->shares_address = true;
	}
}

/*
 * Separate networks use the same addresses on purpose: a bridge inside each host, or pairs of hosts
 * that are cabled to each other. A mistake gives one address to two hosts, or to a few of many.
 */
static bool are_separate_networks(const struct station *stations, size_t count)
{
	size_t sharing = 0;

	FOR_EACH(station, stations, count)
		sharing += station->shares_address;
	return sharing > 2 && !is_clear_majority(count - sharing, count);
}

static void report_shared_addresses(struct survey *survey, const struct station *stations,
				    size_t count)
{
	FOR_EACH(station, stations, count)
		if (station->shares_address)
			report_station(
				survey, station, KIND_route_wrong,
				survey_format(survey, "several hosts have the address %s",
					      station->address),
				"Packets for it reach whichever host answered ARP last. Give each its own.");
}

static int compare_subnets_and_mtus(const void *first, const void *second)
{
	const struct station *a = first, *b = second;

	return compare_texts(a->subnet, b->subnet) ?: (a->mtu > b->mtu) - (a->mtu < b->mtu);
}

/* @stations are of one subnet, in the order of their MTUs. A tie goes to the larger. */
static void compare_mtus(struct survey *survey, const struct station *stations, size_t count)
{
	size_t most = 0, run = 0;
	double usual = 0;

	for (size_t i = 0; i < count; i++) {
		run = i && stations[i].mtu == stations[i - 1].mtu ? run + 1 : 1;
		if (stations[i].mtu && run >= most) {
			most = run;
			usual = stations[i].mtu;
		}
	}
	FOR_EACH(station, stations, count)
		if (station->mtu && station->mtu != usual)
			report_station(
				survey, station, KIND_mtu_mismatch,
				survey_format(
					survey,
					"the RoCE MTU is %g, and %g on other hosts in its subnet",
					station->mtu, usual),
				"Give all interfaces of the subnet one MTU, which the switches pass.");
}

static void judge_subnets(struct survey *survey, struct stations *stations)
{
	bool *has_mtu_finding = survey_allocate(survey, survey->cluster->count, sizeof(bool));
	const struct station *end = stations->all + stations->count, *next;

	if (!has_mtu_finding)
		return;
	FOR_EACH(item, survey->items, survey->count)
		if (item->member && item->severity != HWCNT_NOTE && item->is_of_mtu)
			has_mtu_finding[item->member->index] = true;
	qsort(stations->all, stations->count, sizeof(*stations->all), compare_subnets_and_mtus);
	for (const struct station *start = stations->all; start < end; start = next) {
		bool is_mtu_reported = false;

		for (next = start; next < end && !compare_texts(start->subnet, next->subnet);
		     next++)
			is_mtu_reported |= has_mtu_finding[next->member->index];
		if (are_separate_networks(start, next - start))
			continue;
		report_shared_addresses(survey, start, next - start);
		if (start->subnet && !is_mtu_reported)
			compare_mtus(survey, start, next - start);
	}
	free(has_mtu_finding);
}

void find_subnet_clashes(struct survey *survey)
{
	struct stations stations = {};

	FOR_EACH_HOST(member, survey->cluster)
		if (member->last)
			add_stations(survey, member, &stations);
	if (stations.count) {
		mark_shared_addresses(&stations);
		if (!are_separate_networks(stations.all, stations.count))
			judge_subnets(survey, &stations);
	}
	free(stations.all);
}
