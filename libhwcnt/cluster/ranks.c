// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "ranks.h"
#include "verdict.h"

/* Of enum ibv_wc_status. */
#define WC_RETRY_EXC_ERR 12
#define WC_RNR_RETRY_EXC_ERR 13

static const char *text_in(struct document *document, json_object *object, const char *key)
{
	return json_object_get_string(document_member(document, object, key, json_type_string));
}

static const char *address_in(struct document *document, json_object *object, const char *key)
{
	return text_in(document, document_member(document, object, key, json_type_object),
		       "address");
}

static char *copy(struct document *document, const char *text)
{
	char *result = strdup(text);

	document_check_memory(document, result);
	return result;
}

static void add_port(struct ranks *ranks, struct document *document, json_object *qp)
{
	const char *device = text_in(document, qp, "device");
	const char *address = text_in(document, qp, "address") ?: "";
	uint32_t number = document_member_number(document, qp, "port", UINT32_MAX);
	struct rank_port port, *slot = NULL;

	if (!device || !number)
		return;
	FOR_EACH(known, ranks->ports, ranks->port_count)
		if (known->port == number && !strcmp(known->device, device) &&
		    !strcmp(known->address, address))
			return;
	port = (struct rank_port){ copy(document, device), number, copy(document, address) };
	if (!document->error)
		slot = APPEND(ranks->ports, ranks->port_count);
	document_check_memory(document, slot);
	if (slot) {
		*slot = port;
		return;
	}
	free(port.device);
	free(port.address);
}

static struct complaint *find_complaint(const struct ranks *ranks, const char *peer)
{
	FOR_EACH(complaint, ranks->complaints, ranks->complaint_count)
		if (!strcmp(complaint->peer, peer))
			return complaint;
	return NULL;
}

static bool outweighs(const struct complaint *a, const struct complaint *b)
{
	if (a->has_failed != b->has_failed)
		return a->has_failed;
	return a->has_failed ? a->time_ns < b->time_ns : !a->is_doubtful;
}

static void add_complaint(struct ranks *ranks, struct document *document, const char *peer,
			  struct complaint complaint)
{
	struct complaint *slot = find_complaint(ranks, peer);

	if (slot) {
		complaint.peer = slot->peer;
		if (outweighs(&complaint, slot))
			*slot = complaint;
		return;
	}
	complaint.peer = copy(document, peer);
	if (complaint.peer)
		slot = APPEND(ranks->complaints, ranks->complaint_count);
	document_check_memory(document, slot);
	if (slot)
		*slot = complaint;
	else
		free(complaint.peer);
}

/* jq writes large numbers as doubles. */
static uint64_t time_in(json_object *object, const char *key)
{
	return json_object_get_uint64(json_object_object_get(object, key));
}

static void add_qp(struct ranks *ranks, struct document *document, json_object *qp)
{
	json_object *error = document_member(document, qp, "first_error", json_type_object);
	uint64_t status = document_member_number(document, error, "status", UINT32_MAX);
	uint64_t end_ns = time_in(document->root, "time_ns");
	const char *peer = address_in(document, qp, "peer");
	struct complaint complaint = { .has_failed = true,
				       .is_not_ready = status == WC_RNR_RETRY_EXC_ERR };

	add_port(ranks, document, qp);
	if (!peer || (status != WC_RETRY_EXC_ERR && status != WC_RNR_RETRY_EXC_ERR))
		return;
	if (end_ns)
		complaint.time_ns =
			end_ns - time_in(document->root, "interval_ns") + time_in(error, "at_ns");
	add_complaint(ranks, document, peer, complaint);
}

static void free_finding(struct rank_finding *finding)
{
	free(finding->cause);
	free(finding->text);
	free(finding->advice);
}

static bool is_told_by_complaint(const struct ranks *ranks, enum kind kind, const char *peer)
{
	const struct complaint *complaint = peer ? find_complaint(ranks, peer) : NULL;

	if (!complaint || !complaint->has_failed)
		return false;
	return kind == KIND_connections_failed || kind == KIND_receiver_not_ready;
}

static void add_finding(struct ranks *ranks, struct document *document, json_object *object)
{
	const char *peer = address_in(document, object, "responder");
	struct rank_finding *slot = NULL;
	struct rank_finding finding = {
		.kind = kind_by_name(text_in(document, object, "kind") ?: ""),
		.severity = severity_by_name(text_in(document, object, "severity") ?: ""),
	};

	if (finding.kind == KIND_request_stalled && peer) {
		add_complaint(ranks, document, peer,
			      (struct complaint){ .is_doubtful = finding.severity == HWCNT_NOTE });
		return;
	}
	if (finding.severity == HWCNT_NOTE || is_told_by_complaint(ranks, finding.kind, peer))
		return;
	/* A later release may have more kinds. */
	if (finding.kind == KINDS)
		finding.kind = KIND_other_errors;
	finding.cause = copy(document, text_in(document, object, "cause") ?: "unknown");
	finding.text = copy(document, text_in(document, object, "text") ?: "see the report");
	finding.advice = copy(document, text_in(document, object, "advice") ?: "See the report.");
	if (!document->error)
		slot = APPEND(ranks->findings, ranks->finding_count);
	document_check_memory(document, slot);
	if (slot)
		*slot = finding;
	else
		free_finding(&finding);
}

static void add_each(struct ranks *ranks, struct document *document, const char *key,
		     void (*add)(struct ranks *ranks, struct document *document,
				 json_object *object))
{
	json_object *list = document_member(document, document->root, key, json_type_array);

	for (size_t i = 0; list && i < json_object_array_length(list) && !document->error; i++) {
		json_object *object = json_object_array_get_idx(list, i);

		if (document_expect(document, object, key, json_type_object))
			add(ranks, document, object);
	}
}

void ranks_load(struct ranks *ranks, struct document *document)
{
	add_each(ranks, document, "verbs", add_qp);
	add_each(ranks, document, "findings", add_finding);
	ranks->reports += !document->error;
}

size_t count_rank_ports(const struct ranks *ranks)
{
	size_t count = 0;

	FOR_EACH(port, ranks->ports, ranks->port_count) {
		const struct rank_port *first = ranks->ports;

		while (first->port != port->port || strcmp(first->device, port->device) != 0)
			first++;
		count += first == port;
	}
	return count;
}

void ranks_free(struct ranks *ranks)
{
	FOR_EACH(port, ranks->ports, ranks->port_count) {
		free(port->device);
		free(port->address);
	}
	FOR_EACH(complaint, ranks->complaints, ranks->complaint_count)
		free(complaint->peer);
	FOR_EACH(finding, ranks->findings, ranks->finding_count)
		free_finding(finding);
	free(ranks->ports);
	free(ranks->complaints);
	free(ranks->findings);
}
