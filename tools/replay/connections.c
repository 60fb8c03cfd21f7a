// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "common/array_size.h"
#include "connections.h"

static const char *const operation_names[OPERATIONS] = { "send", "write", "read", "atomic",
							 "flush" };
static const char *const cause_names[CAUSES] = { "seq_nak", "rnr_nak", "timeout", "implied_nak",
						 "unexplained" };
static const char *const pairing_names[] = { "unpaired", "cm", "port", "psn" };
static const char *const vantage_names[VANTAGES] = { "unknown", "requester", "responder", "both" };
static const char *const outcome_names[] = { "unanswered", "replied", "established", "rejected",
					     "disconnected" };

static void add_known(json_object *object, const char *key, bool is_known, u64 number)
{
	if (is_known)
		json_add_number(object, key, number);
	else
		json_add_null(object, key);
}

void json_add_endpoint(json_object *object, const char *key, const struct endpoint *endpoint)
{
	json_object *member = json_add_object(object, key);

	json_add_text(member, "address", format_address(&endpoint->address).chars);
	add_known(member, "qp", endpoint->qp, endpoint->qp);
}

static void add_latencies(json_object *object, const char *key, const struct latencies *latencies)
{
	json_object *member;

	if (!latencies->count) {
		json_add_null(object, key);
		return;
	}
	member = json_add_object(object, key);
	json_add_number(member, "min", latencies->min);
	json_add_number(member, "p50", latencies->p50);
	json_add_number(member, "p99", latencies->p99);
	json_add_number(member, "max", latencies->max);
}

static void add_operations(json_object *object, const struct connection_counts *counts)
{
	json_object *operations = json_add_object(object, "operations");

	for (int i = 0; i < OPERATIONS; i++) {
		const struct operation_counts *each = &counts->operations[i];
		json_object *member;

		if (!each->messages && !each->bytes)
			continue;
		member = json_add_object(operations, operation_names[i]);
		json_add_number(member, "messages", each->messages);
		json_add_number(member, "bytes", each->bytes);
		add_known(member, "min_size", each->min_size <= each->max_size, each->min_size);
		add_known(member, "max_size", each->min_size <= each->max_size, each->max_size);
	}
}

static bool knows_answers(const struct connection *connection)
{
	return connection->pairing && !connection->counts.lacks_answers;
}

/* The rarer causes have a key only if they occurred. */
static void add_causes(json_object *object, const char *key, const struct connection *connection,
		       const u64 figures[CAUSES])
{
	const u64 *rewinds = connection->counts.rewinds;
	json_object *member = json_add_object(object, key);

	for (int cause = 0; cause < CAUSES; cause++)
		if (cause <= CAUSE_TIMEOUT || rewinds[cause])
			add_known(member, cause_names[cause],
				  knows_answers(connection) || rewinds[cause] ||
					  !rewinds[CAUSE_UNEXPLAINED],
				  figures[cause]);
}

/* Or 0 if it cannot be known. */
static u64 goodput_bps(const struct connection *connection)
{
	u64 duration = connection->last_ns - connection->first_ns;

	if (!duration || connection->counts.lacks_bytes)
		return 0;
	return (u64)(8e9 * (double)connection->payload_bytes / (double)duration);
}

static void add_stalls(json_object *object, const struct connection *connection)
{
	add_known(object, "stalled_ns", !connection->counts.lacks_times, connection->stalled_ns);
	if (connection->counts.lacks_times)
		json_add_null(object, "stalled_ns_by_cause");
	else
		add_causes(object, "stalled_ns_by_cause", connection,
			   connection->counts.stalled_ns);
}

/* Whether what counts as resent may be new. */
static bool may_be_other_requests(const struct connection *connection)
{
	return connection->counts.possible_reuses || connection->mtu_mismatch;
}

static void add_marks(json_object *object, const struct replay_result *result,
		      const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	const struct traffic_totals *traffic = result->evidence.traffic;
	bool is_stall_in_doubt = counts->lacks_stall || may_be_other_requests(connection) ||
				 may_hide_timeouts(connection);
	bool may_be_copies =
		(traffic->possible_copies || traffic->may_be_joined) && counts->resent_packets;
	bool is_in_doubt = are_resends_in_doubt(connection);
	const struct {
		const char *key;
		bool is_approximate;
	} figures[] = {
		{ "packets", may_be_copies || connection->is_unaligned },
		{ "messages", may_be_other_requests(connection) },
		{ "payload_bytes", may_be_other_requests(connection) },
		{ "resent_packets", may_be_copies || is_in_doubt },
		{ "resent_bytes", may_be_copies || is_in_doubt },
		{ "resends", may_be_copies || is_in_doubt },
		{ "stalled_ns", (may_be_copies || is_stall_in_doubt) && !counts->lacks_times },
		{ "lost_before_capture", is_in_doubt },
		{ "lost_after_capture", is_in_doubt || counts->damaged_packets },
		{ "reordered_packets", is_in_doubt },
		{ "damaged_packets",
		  counts->damaged_packets && result->evidence.totals->has_unchecked_icrcs },
	};
	json_object *marks = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		if (!figures[i].is_approximate)
			continue;
		marks = marks ?: json_add_array(object, "approximate");
		json_add_text(marks, NULL, figures[i].key);
	}
}

static void add_path(json_object *object, const struct network_path *path)
{
	add_known(object, "udp_source_port", path->source_port && !path->has_many_ports,
		  path->source_port);
	add_known(object, "dscp", path->source_port, path_dscp(path));
	if (path->source_port)
		json_add(object, "ecn_capable", json_object_new_boolean(path_is_ecn_capable(path)));
	else
		json_add_null(object, "ecn_capable");
	add_known(object, "vlan", path->has_vlan, path_vlan(path));
	add_known(object, "vlan_priority", path->has_vlan, path_priority(path));
	add_known(object, "vni", path->vni, path->vni);
}

json_object *connection_as_json(const struct replay_result *result,
				const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	json_object *object = must(json_object_new_object());
	bool is_paired = connection->pairing;

	json_add_endpoint(object, "requester", &connection->requester);
	json_add_endpoint(object, "responder", &connection->responder);
	json_add_text(object, "pairing", pairing_names[connection->pairing]);
	if (connection->setup)
		json_add_text(object, "setup", outcome_names[connection->setup->outcome]);
	else
		json_add_null(object, "setup");
	json_add_number(object, "first_ns", connection->first_ns);
	add_known(object, "duration_ns", !counts->lacks_times,
		  connection->last_ns - connection->first_ns);
	add_known(object, "path_mtu", connection->path_mtu, connection->path_mtu);
	add_path(object, &connection->path);
	json_add_text(object, "captured_at", vantage_names[connection->vantage]);
	json_add_number(object, "packets", counts->packets);
	add_known(object, "messages", !counts->lacks_messages, connection->messages);
	add_known(object, "payload_bytes", !counts->lacks_bytes, connection->payload_bytes);
	add_known(object, "goodput_bps", goodput_bps(connection), goodput_bps(connection));
	add_operations(object, counts);
	json_add_number(object, "resent_packets", counts->resent_packets);
	json_add_number(object, "resent_bytes", counts->resent_bytes);
	add_causes(object, "resends", connection, counts->rewinds);
	json_add_number(object, "selective_resends", counts->selective_rewinds);
	add_stalls(object, connection);
	add_known(object, "silent_ns", !counts->lacks_times, connection->silences.ns);
	add_marks(object, result, connection);
	add_known(object, "lost_before_capture", knows_answers(connection), counts->lost_before);
	add_known(object, "lost_after_capture", knows_answers(connection), counts->lost_after);
	add_known(object, "lost_to_responder", connection->vantage == VANTAGE_BOTH,
		  counts->lost_requests);
	add_known(object, "lost_to_requester", connection->vantage == VANTAGE_BOTH,
		  counts->lost_responses);
	json_add_number(object, "reordered_packets", counts->reordered_packets);
	add_known(object, "missed_packets", knows_answers(connection), counts->missed_packets);
	add_known(object, "damaged_packets", counts->damaged_packets, counts->damaged_packets);
	add_latencies(object, "rtt_ns", &connection->rtt);
	add_latencies(object, "read_first_response_ns", &connection->read_first);
	add_latencies(object, "read_latency_ns", &connection->read_last);
	json_add_number(object, "ce_marks", connection->ce_marks);
	add_known(object, "cnps", is_paired, connection->cnps);
	add_known(object, "return_ce_marks", is_paired, connection->return_ce_marks);
	json_add_number(object, "return_cnps", connection->return_cnps);
	return object;
}

json_object *setup_as_json(const struct setup *setup)
{
	json_object *object = must(json_object_new_object());

	json_add_endpoint(object, "active", &setup->active);
	json_add_endpoint(object, "passive", &setup->passive);
	json_add_number(object, "service_id", setup->service_id);
	json_add_number(object, "first_ns", setup->start_ns);
	json_add_number(object, "requests", setup->requests);
	json_add_text(object, "outcome", outcome_names[setup->outcome]);
	add_known(object, "reject_reason", setup->reject_reason, setup->reject_reason);
	return object;
}

static const char *note_on(const struct connection *connection)
{
	if (connection->is_unaligned)
		return "clocks differ";
	if (!connection->pairing)
		return "unpaired";
	return connection->counts.lacks_times ? "clock jumps" : "";
}

static const char *mark_of_stall(const struct connection *connection)
{
	if (may_be_other_requests(connection))
		return "~";
	if (!connection->counts.lacks_stall && !may_hide_timeouts(connection))
		return "";
	return connection->stalled_ns ? ">" : "~";
}

static void add_row(struct table *table, const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;

	table_add(table, "%s", format_endpoint(&connection->requester).chars);
	table_add(table, "%s", format_endpoint(&connection->responder).chars);
	table_add(table, "%s%llu", counts->lacks_messages ? ">" : "", connection->messages);
	table_add(table, "%s%s", counts->lacks_bytes ? ">" : "",
		  text_scaled((double)connection->payload_bytes).chars);
	table_add(table, "%s",
		  goodput_bps(connection) ? text_scaled((double)goodput_bps(connection)).chars :
					    "-");
	table_add(table, "%s",
		  connection->rtt.count ? format_time(connection->rtt.p50).chars : "-");
	if (are_resends_in_doubt(connection))
		table_add(table, "~%llu", counts->resent_packets);
	else
		table_add_number(table, counts->resent_packets);
	if (counts->lacks_times)
		table_add(table, "-");
	else
		table_add(table, "%s%s", mark_of_stall(connection),
			  connection->stalled_ns ? format_time(connection->stalled_ns).chars : "0");
	table_add(table, "%s", note_on(connection));
}

void print_connections(const struct replay_result *result, size_t most)
{
	struct table table = table_create((const char *[]){ "REQUESTER", "RESPONDER", ">MESSAGES",
							    ">BYTES", ">BIT/S", ">RTT", ">RESENT",
							    ">STALLED", "NOTE", NULL });
	struct connection connection;
	size_t count = 0;

	for_each_connection(&result->evidence, index, &connection) {
		if (count++ == most)
			break;
		add_row(&table, &connection);
	}
	if (table.cells)
		putchar('\n');
	table_print(&table);
	if (count > most)
		printf("and %zu more; --qp selects one, and --all lists all\n",
		       result->evidence.totals->connections - most);
}

__attribute__((format(printf, 2, 3))) static void print_line(const char *label, const char *format,
							     ...)
{
	va_list arguments;

	printf("  %-14s", label);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}

static void print_latencies(const char *label, const struct latencies *latencies)
{
	if (latencies->count)
		print_line(label, "median %s, 99%% %s, from %s to %s, in %s",
			   format_time(latencies->p50).chars, format_time(latencies->p99).chars,
			   format_time(latencies->min).chars, format_time(latencies->max).chars,
			   count_of(latencies->count, "sample").chars);
}

static void print_operations(const struct connection_counts *counts)
{
	for (int i = 0; i < OPERATIONS; i++) {
		const struct operation_counts *each = &counts->operations[i];
		struct text sizes =
			text_format(", of %u to %u bytes each", each->min_size, each->max_size);

		if (each->messages)
			print_line(operation_names[i], "%s%s, %s%llu bytes%s",
				   counts->lacks_messages ? "at least " : "",
				   count_of(each->messages, "message").chars,
				   counts->lacks_bytes ? "at least " : "", each->bytes,
				   each->min_size <= each->max_size ? sizes.chars : "");
	}
}

static struct phrase format_span(const struct connection *connection, u64 ns)
{
	return connection->counts.lacks_times ? (struct phrase){ "an unknown time" } :
						format_time(ns);
}

static void print_path(const struct network_path *path)
{
	if (path->source_port)
		print_line("UDP", "source port %u%s, DSCP %u, %sECN-capable", path->source_port,
			   path->has_many_ports ? " and others" : "", path_dscp(path),
			   path_is_ecn_capable(path) ? "" : "not ");
	if (path->has_vlan)
		print_line("VLAN", "%u, priority %u", path_vlan(path), path_priority(path));
	if (path->vni)
		print_line("VNI", "%u", path->vni);
}

void print_connection(const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	const char *about = are_resends_in_doubt(connection) ? "about " : "";

	printf("\n%s to %s, for %s\n", format_endpoint(&connection->requester).chars,
	       format_endpoint(&connection->responder).chars,
	       format_span(connection, connection->last_ns - connection->first_ns).chars);
	print_line("pairing", "%s", pairing_names[connection->pairing]);
	if (connection->setup)
		print_line("set-up", "%s", outcome_names[connection->setup->outcome]);
	if (connection->path_mtu)
		print_line("path MTU", "%u", connection->path_mtu);
	print_path(&connection->path);
	print_line("captured at", "%s", vantage_names[connection->vantage]);
	print_operations(counts);
	if (goodput_bps(connection))
		print_line("goodput", "%s bit/s",
			   text_scaled((double)goodput_bps(connection)).chars);
	print_latencies("ACK", &connection->rtt);
	print_latencies("read, first", &connection->read_first);
	print_latencies("read, last", &connection->read_last);
	print_line("resent", "%s%s, %llu bytes", about,
		   count_of(counts->resent_packets, "packet").chars, counts->resent_bytes);
	for (int cause = 0; cause < CAUSES; cause++)
		if (counts->rewinds[cause])
			print_line(cause_names[cause], "%s%s, stalled for %s", about,
				   count_of(counts->rewinds[cause], "rewind").chars,
				   format_span(connection, counts->stalled_ns[cause]).chars);
	print_line("reordered", "%s%s", about, count_of(counts->reordered_packets, "packet").chars);
	if (knows_answers(connection)) {
		print_line("losses", "%s%llu before the capture point, %llu after it", about,
			   counts->lost_before, counts->lost_after);
		print_line("not captured", "%s", count_of(counts->missed_packets, "packet").chars);
	}
	if (!connection->pairing)
		return;
	print_line("congestion", "%s and %s; on the way back, %llu and %llu",
		   count_of(connection->ce_marks, "mark").chars,
		   count_of(connection->cnps, "CNP").chars, connection->return_ce_marks,
		   connection->return_cnps);
}
