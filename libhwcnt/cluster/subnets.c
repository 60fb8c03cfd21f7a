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
		*station = (struct station){ member, port, address,
					     setup_text(&port->setup, ATTRIBUTE_gid_subnet, 0),
					     mtu && !terms.values[EXPECT_MTU] ? mtu->number : 0 };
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

static bool is_address_shared(const struct stations *stations, const struct station *station)
{
	const struct station *end = stations->all + stations->count;

	if (station > stations->all && station[-1].member != station->member &&
	    !compare_addresses(station - 1, station))
		return true;
	return station + 1 < end && station[1].member != station->member &&
	       !compare_addresses(station + 1, station);
}

static void find_shared_addresses(struct survey *survey, struct stations *stations)
{
	size_t shared = 0;

	qsort(stations->all, stations->count, sizeof(*stations->all), compare_addresses);
	FOR_EACH(station, stations->all, stations->count)
		shared += is_address_shared(stations, station);
	/* Separate networks, such as pairs of hosts that are cabled to each other, reuse many. */
	if (!is_clear_majority(stations->count - shared, stations->count))
		return;
	FOR_EACH(station, stations->all, stations->count)
		if (is_address_shared(stations, station))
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

static void find_other_mtus(struct survey *survey, struct stations *stations)
{
	bool *is_told = survey_allocate(survey, survey->cluster->count, sizeof(*is_told));
	const struct station *end = stations->all + stations->count, *next;

	if (!is_told)
		return;
	FOR_EACH(item, survey->items, survey->count)
		if (item->member && item->severity != HWCNT_NOTE && item->is_of_mtu)
			is_told[item->member->index] = true;
	qsort(stations->all, stations->count, sizeof(*stations->all), compare_subnets_and_mtus);
	for (const struct station *start = stations->all; start < end; start = next) {
		bool is_known = false;

		for (next = start; next < end && !compare_texts(start->subnet, next->subnet);
		     next++)
			is_known |= is_told[next->member->index];
		if (start->subnet && !is_known)
			compare_mtus(survey, start, next - start);
	}
	free(is_told);
}

void find_subnet_clashes(struct survey *survey)
{
	struct stations stations = {};

	FOR_EACH_HOST(member, survey->cluster)
		if (member->last)
			add_stations(survey, member, &stations);
	if (stations.count) {
		find_other_mtus(survey, &stations);
		find_shared_addresses(survey, &stations);
	}
	free(stations.all);
}
