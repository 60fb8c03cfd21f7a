// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "folding.h"

#define OF_LOSS (KIND_BIT(resends) | KIND_BIT(timeouts))
#define OF_DAMAGE (KIND_BIT(crc_errors) | OF_LOSS)
#define OF_NO_PATH (KIND_BIT(setup_failed) | KIND_BIT(connections_failed) | OF_LOSS)
#define OF_OUTAGE                                                                          \
	(KIND_BIT(link_flapping) | KIND_BIT(link_retraining) | KIND_BIT(symbol_errors) |   \
	 KIND_BIT(discards) | KIND_BIT(connections_failed) | KIND_BIT(counter_saturated) | \
	 KIND_BIT(fec_errors) | OF_DAMAGE)

/* A kind explains only kinds that come after it in KIND_LIST, so there is no cycle. */
static const kind_set consequences[KINDS] = {
	[KIND_device_failed] = KIND_BIT(connections_failed) | KIND_BIT(other_errors) | OF_LOSS,
	[KIND_port_down] = OF_OUTAGE | KIND_BIT(pause_storm) | KIND_BIT(congestion),
	[KIND_bond_degraded] = OF_OUTAGE | KIND_BIT(link_slow),
	[KIND_optics_degraded] = OF_OUTAGE,
	/* A link goes down on its way to another width or speed. */
	[KIND_link_narrow] = OF_OUTAGE | KIND_BIT(congestion),
	[KIND_link_slow] = OF_OUTAGE | KIND_BIT(congestion),
	[KIND_link_flapping] = OF_OUTAGE & ~KIND_BIT(link_flapping),
	[KIND_pcie_degraded] = KIND_BIT(pcie_errors),
	[KIND_address_missing] = OF_NO_PATH,
	[KIND_route_wrong] = OF_NO_PATH,
	[KIND_mtu_mismatch] = OF_NO_PATH,
	[KIND_fec_errors] = KIND_BIT(symbol_errors) | OF_DAMAGE,
	[KIND_link_retraining] = KIND_BIT(symbol_errors) | KIND_BIT(counter_saturated) | OF_DAMAGE,
	[KIND_symbol_errors] = KIND_BIT(counter_saturated) | OF_DAMAGE,
	[KIND_crc_errors] = KIND_BIT(counter_saturated) | OF_LOSS,
	[KIND_icrc_errors] = OF_LOSS,
	[KIND_buffer_overruns] = KIND_BIT(discards) | OF_LOSS,
	[KIND_qos_mismatch] = KIND_BIT(discards) | OF_LOSS,
	[KIND_pause_storm] = KIND_BIT(discards) | KIND_BIT(congestion) | OF_LOSS,
	[KIND_discards] = OF_LOSS,
	[KIND_setup_failed] = KIND_BIT(connections_failed) | OF_LOSS,
};

kind_set consequences_of(enum kind kind)
{
	return consequences[kind];
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

struct end {
	const char *device;
	uint32_t port;
};

static int compare_ends(struct end a, struct end b)
{
	int order = strcmp(a.device, b.device);

	return order ? order : compare_numbers(a.port, b.port);
}

/* The same for both ends of a cable. */
static struct end first_end(const struct hwcnt_finding *finding)
{
	const struct end near = { finding->device, finding->port };
	const struct end far = { finding->peer_device, finding->peer_port };

	return far.device && compare_ends(far, near) < 0 ? far : near;
}

/* Only findings that are equal by this can be folded. The ports of one device are. */
static int compare_subjects(const struct hwcnt_finding *a, const struct hwcnt_finding *b)
{
	if (a->subject != b->subject)
		return compare_numbers(a->subject, b->subject);
	if (a->instance != b->instance)
		return compare_numbers(a->instance, b->instance);
	if (!a->device != !b->device)
		return a->device ? 1 : -1;
	if (a->subject == HWCNT_SUBJECT_CABLE && a->device)
		return compare_ends(first_end(a), first_end(b));
	if (a->subject == HWCNT_SUBJECT_PORT && a->device)
		return strcmp(a->device, b->device);
	return strcmp(a->place, b->place);
}

/* Within a subject, a fault comes before all that can be folded into it. */
static int compare_for_folding(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;
	int order = compare_subjects(&a->public, &b->public);

	if (order)
		return order;
	if ((a->public.severity == HWCNT_NOTE) != (b->public.severity == HWCNT_NOTE))
		return a->public.severity == HWCNT_NOTE ? 1 : -1;
	if (a->kind != b->kind)
		return compare_numbers(a->kind, b->kind);
	if (a->public.severity != b->public.severity)
		return compare_numbers(b->public.severity, a->public.severity);
	return compare_numbers(a->order, b->order);
}

static bool absorbs(const struct finding *fault, const struct finding *other)
{
	const struct hwcnt_finding *a = &fault->public, *b = &other->public;
	bool is_same_port = a->subject != HWCNT_SUBJECT_PORT || a->port == b->port;

	/* Only a link's downs are one fault whatever their causes seem to be. */
	if (fault->kind == other->kind && is_same_port &&
	    (fault->kind == KIND_link_flapping || !strcmp(a->cause, b->cause)))
		return true;
	if (a->severity == HWCNT_NOTE || !(fault->explains & (kind_set)1 << other->kind))
		return false;
	return is_same_port || a->port == HWCNT_NO_PORT;
}

static bool absorb(struct finding *fault, const struct finding *other)
{
	struct hwcnt_finding *a = &fault->public;
	const struct hwcnt_finding *b = &other->public;

	if (b->severity > a->severity)
		a->severity = b->severity;
	if (b->weight > a->weight)
		a->weight = b->weight;
	fault->explains |= b->severity == HWCNT_NOTE ? 0 : other->explains;
	/* Both ends of a cable count the same flap, for example. */
	if (strstr(a->text, b->text))
		return true;
	if (!strcmp(a->place, b->place))
		return finding_append_text(fault, "; also, %s", b->text);
	if (a->subject == HWCNT_SUBJECT_CABLE)
		return finding_append_text(fault, "; at the other end, %s", b->text);
	return finding_append_text(fault, "; on %s, %s", b->place, b->text);
}

bool fold_findings(struct finding *findings, size_t *count)
{
	size_t kept = 0, first_of_subject = 0;
	bool has_memory = true;

	if (!*count)
		return true;
	qsort(findings, *count, sizeof(*findings), compare_for_folding);
	for (size_t i = 0; i < *count; i++) {
		size_t fault;

		if (kept && compare_subjects(&findings[kept - 1].public, &findings[i].public))
			first_of_subject = kept;
		for (fault = first_of_subject; fault < kept; fault++)
			if (absorbs(&findings[fault], &findings[i]))
				break;
		if (fault == kept) {
			findings[kept++] = findings[i];
			continue;
		}
		has_memory &= absorb(&findings[fault], &findings[i]);
		finding_free(&findings[i]);
	}
	*count = kept;
	return has_memory;
}
