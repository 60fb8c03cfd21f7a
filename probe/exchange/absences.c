// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "absences.h"
#include "util/array.h"
#include "util/phrase.h"

#define HOST_ADVICE "Check that the host is up, and that hwcnt runs there."
#define PORT_ADVICE "Run 'hwcnt check' on that host."
#define FAN_OUT_ADVICE                                                                        \
	HOST_ADVICE " All hosts must run at once: if the launcher limits its fan-out, raise " \
		    "that to the number of hosts, as with 'clush -f N'."

struct absence {
	size_t host;
	const char *device; /* empty for the whole host */
	uint32_t number; /* 0 for the whole device */
	char *text;
	const char *advice; /* NULL for a skip, which is no finding */
};

/* The ports of one name and number, on all hosts. */
struct rail {
	const struct probe_port *first;
	size_t hosts;
};

struct absences {
	struct cluster *cluster;
	struct absence *all;
	size_t count;
	struct rail *rails;
	size_t rail_count;
	size_t hosts_with_ports;
	size_t started_hosts;
};

static void add(struct absences *absences, struct absence absence, const char *text)
{
	struct absence *added;

	absence.text = strdup(text);
	added = absence.text ? APPEND(absences->all, absences->count) : NULL;
	if (added) {
		*added = absence;
		return;
	}
	free(absence.text);
	absences->cluster->is_out_of_memory = true;
}

static struct rail *find_rail(const struct absences *absences, const char *device, uint32_t number)
{
	for (size_t i = 0; i < absences->rail_count; i++) {
		const struct probe_port *port = absences->rails[i].first;

		if ((!number || port->number == number) && !strcmp(port->device, device))
			return &absences->rails[i];
	}
	return NULL;
}

static void count_rails(struct absences *absences)
{
	const struct probers *probers = &absences->cluster->probers;

	for (size_t i = 0; i < probers->port_count; i++) {
		const struct probe_port *port = &probers->ports[i];
		struct rail *rail = find_rail(absences, port->device, port->number);

		if (!rail)
			rail = APPEND(absences->rails, absences->rail_count);
		if (!rail) {
			absences->cluster->is_out_of_memory = true;
			return;
		}
		rail->first = port;
		rail->hosts++;
	}
}

/* A port that is down on all hosts is unused. One that most of the others use is missed. */
static void add_skip(struct absences *absences, size_t host, const struct prober_skip *skip)
{
	const struct rail *rail = find_rail(absences, skip->device, skip->number);
	struct absence absence = { .host = host, .device = skip->device, .number = skip->number };

	if (!rail || 2 * rail->hosts < absences->hosts_with_ports) {
		add(absences, absence, skip->reason);
		return;
	}
	absence.advice = PORT_ADVICE;
	add(absences, absence,
	    phrase_format("cannot probe, as it does on most other hosts: %s", skip->reason).chars);
}

static void add_port(struct absences *absences, size_t host, const struct host_port *port)
{
	const struct prober_port *told = &port->told;
	struct absence absence = { .host = host, .device = told->device, .number = told->number };

	if (told->state == PROBE_PORT_FAILED) {
		absence.advice = PORT_ADVICE;
		add(absences, absence, phrase_format("stopped probing: %s", told->failure).chars);
	} else if (port->was_busy) {
		add(absences, absence,
		    "it was too busy to receive all probes in some rounds, and those do not count");
	}
}

static struct phrase name_port(const char *device, uint32_t number)
{
	return number ? phrase_format("%s/%u", device, number) : phrase_format("%s", device);
}

static void add_portless(struct absences *absences, size_t index)
{
	const struct host *host = &absences->cluster->hosts[index];
	const struct prober_skip *skip = host->skips;
	struct phrase text = phrase_format("has no RDMA port");

	if (host->skip_count)
		text = phrase_format("has no port that can probe; %s: %s",
				     name_port(skip->device, skip->number).chars, skip->reason);
	add(absences, (struct absence){ .host = index, .device = "", .advice = PORT_ADVICE },
	    text.chars);
}

static void add_host(struct absences *absences, size_t index)
{
	const struct host *host = &absences->cluster->hosts[index];
	struct absence absence = { .host = index, .device = "", .advice = HOST_ADVICE };

	if (!host->has_started && absences->started_hosts)
		absence.advice = FAN_OUT_ADVICE;
	if (host->silence) {
		add(absences, absence, host->silence);
	} else if (!host->range.count) {
		add_portless(absences, index);
	} else {
		for (size_t i = 0; i < host->skip_count; i++)
			add_skip(absences, index, &host->skips[i]);
		for (size_t i = 0; i < host->range.count; i++)
			add_port(absences, index, &host->ports[i]);
	}
}

static int compare_faults(const struct absence *a, const struct absence *b)
{
	int order = strverscmp(a->device, b->device);

	if (!order)
		order = (a->number > b->number) - (a->number < b->number);
	if (!order)
		order = strcmp(a->text, b->text);
	return order ?: strcmp(a->advice ?: "", b->advice ?: "");
}

static int compare(const void *left, const void *right)
{
	const struct absence *a = left, *b = right;

	return compare_faults(a, b) ?: (a->host > b->host) - (a->host < b->host);
}

static void report_skip(struct cluster *cluster, const struct absence *absence,
			const char *const *hosts, struct probe_outcome *outcome)
{
	const struct phrase port = name_port(absence->device, absence->number);
	struct probe_skip *skip = APPEND(outcome->skips, outcome->skip_count);
	char *list = hwcnt_hosts_fold(hosts);

	if (skip && list && asprintf(&skip->what, "%s %s", list, port.chars) < 0)
		skip->what = NULL;
	if (skip)
		skip->reason = strdup(absence->text);
	cluster->is_out_of_memory |= !skip || !skip->what || !skip->reason;
	free(list);
}

static void report_finding(const struct cluster *cluster, const struct absence *absence,
			   const char *const *hosts, struct probe_outcome *outcome)
{
	/* With one host and no answer there is no verdict at all, as in "hwcnt check". */
	bool is_only_host = cluster->request->count == 1 && !*absence->device;
	const struct hwcnt_finding finding = {
		.severity = is_only_host ? HWCNT_NOTE : HWCNT_WARNING,
		.kind = "host_silent",
		.cause = "unknown",
		.text = absence->text,
		.advice = absence->advice,
		.subject = HWCNT_SUBJECT_HOSTS,
		.hosts = hosts,
		.device = *absence->device ? absence->device : NULL,
		.port = absence->number ?: HWCNT_NO_PORT,
	};

	/* Finishing the findings fails if this has. */
	hwcnt_findings_add(outcome->findings, &finding, sizeof(finding));
}

/* The same absence on many hosts is reported once. */
static void report(struct absences *absences, struct probe_outcome *outcome)
{
	struct cluster *cluster = absences->cluster;
	const char **hosts = cluster_allocate(cluster, absences->count, sizeof(*hosts));
	size_t count = 0;

	qsort(absences->all, absences->count, sizeof(*absences->all), compare);
	for (size_t i = 0; hosts && i < absences->count; i++) {
		const struct absence *absence = &absences->all[i];

		hosts[count++] = cluster->request->names[absence->host];
		if (i + 1 < absences->count && !compare_faults(absence, absence + 1))
			continue;
		hosts[count] = NULL;
		count = 0;
		if (absence->advice)
			report_finding(cluster, absence, hosts, outcome);
		else
			report_skip(cluster, absence, hosts, outcome);
	}
	free(hosts);
}

void report_absences(struct cluster *cluster, struct probe_outcome *outcome)
{
	struct absences absences = { .cluster = cluster };

	count_rails(&absences);
	for (size_t i = 0; i < cluster->request->count; i++) {
		absences.hosts_with_ports += cluster->hosts[i].range.count != 0;
		absences.started_hosts += cluster->hosts[i].has_started;
	}
	for (size_t i = 0; i < cluster->request->count; i++)
		add_host(&absences, i);
	if (absences.count)
		report(&absences, outcome);
	for (size_t i = 0; i < absences.count; i++)
		free(absences.all[i].text);
	free(absences.all);
	free(absences.rails);
}
