// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "common/array_size.h"
#include "node_exporter.h"

struct series {
	const char *name;
	const char *help;
	const char *raw; /* NULL for a gauge */
	/* Returns false if @scope has no such number. NULL for the one series of a device. */
	bool (*get)(const struct series *series, const struct scope *scope, uint64_t *number);
};

/* The kernel numbers these from 1. */
static bool number_of(const char *name, const char *const *names, uint64_t *number)
{
	for (*number = 1; name && *names; names++, ++*number)
		if (!strcmp(*names, name))
			return true;
	return false;
}

static bool get_state(const struct series *series, const struct scope *scope, uint64_t *number)
{
	static const char *const names[] = {
		"DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER", NULL
	};

	return number_of(hwcnt_port_get_state(scope->port), names, number);
}

static bool get_physical_state(const struct series *series, const struct scope *scope,
			       uint64_t *number)
{
	static const char *const names[] = { "Sleep",	 "Polling",
					     "Disabled", "PortConfigurationTraining",
					     "LinkUp",	 "LinkErrorRecovery",
					     "Phy Test", NULL };

	return number_of(hwcnt_port_get_physical_state(scope->port), names, number);
}

static bool get_rate(const struct series *series, const struct scope *scope, uint64_t *number)
{
	*number = hwcnt_port_get_rate_bps(scope->port) / 8;
	return *number;
}

/* The bytes in a unit of @raw, which Omni-Path has twice as large. 1 if it does not count data. */
static unsigned int scale_of(const char *raw, const char *driver)
{
	const struct hwcnt_definition *bytes =
		hwcnt_definition_find(strstr(raw, "_rcv_") ? "rx_bytes" : "tx_bytes");
	const struct hwcnt_source *source;

	for (size_t i = 0; (source = hwcnt_definition_get_source(bytes, i)); i++)
		if (!strcmp(source->raw, raw) &&
		    (!source->driver || !strcmp(source->driver, driver)))
			return source->scale;
	return 1;
}

/* A stuck counter would give a rate of 0, which is a wrong answer. */
static bool get_counter(const struct series *series, const struct scope *scope, uint64_t *number)
{
	const struct hwcnt_value *value = scope_find(scope, series->raw);

	return value && !(value->flags & HWCNT_VALUE_SATURATED) &&
	       !__builtin_mul_overflow(
		       value->value, scale_of(series->raw, hwcnt_device_get_driver(scope->device)),
		       number);
}

#define COUNTER(name, raw)                                  \
	{                                                   \
		name, "The count of " raw, raw, get_counter \
	}

static const struct series table[] = {
	{ "info", "What the device is", NULL, NULL },
	{ "state_id", "The port's state, which is 4 if it is active", NULL, get_state },
	{ "physical_state_id", "The link's state, which is 5 if it is up", NULL,
	  get_physical_state },
	{ "rate_bytes_per_second", "The speed of the link", NULL, get_rate },

	COUNTER("excessive_buffer_overrun_errors", "counters/excessive_buffer_overrun_errors"),
	COUNTER("link_downed", "counters/link_downed"),
	COUNTER("link_error_recovery", "counters/link_error_recovery"),
	COUNTER("local_link_integrity_errors", "counters/local_link_integrity_errors"),
	COUNTER("multicast_packets_received", "counters/multicast_rcv_packets"),
	COUNTER("multicast_packets_transmitted", "counters/multicast_xmit_packets"),
	COUNTER("port_constraint_errors_received", "counters/port_rcv_constraint_errors"),
	COUNTER("port_constraint_errors_transmitted", "counters/port_xmit_constraint_errors"),
	COUNTER("port_data_received_bytes", "counters/port_rcv_data"),
	COUNTER("port_data_transmitted_bytes", "counters/port_xmit_data"),
	COUNTER("port_discards_received", "counters/port_rcv_discards"),
	COUNTER("port_discards_transmitted", "counters/port_xmit_discards"),
	COUNTER("port_errors_received", "counters/port_rcv_errors"),
	COUNTER("port_packets_received", "counters/port_rcv_packets"),
	COUNTER("port_packets_transmitted", "counters/port_xmit_packets"),
	COUNTER("port_receive_remote_physical_errors", "counters/port_rcv_remote_physical_errors"),
	COUNTER("port_receive_switch_relay_errors", "counters/port_rcv_switch_relay_errors"),
	COUNTER("port_transmit_wait", "counters/port_xmit_wait"),
	COUNTER("symbol_error", "counters/symbol_error"),
	COUNTER("unicast_packets_received", "counters/unicast_rcv_packets"),
	COUNTER("unicast_packets_transmitted", "counters/unicast_xmit_packets"),
	COUNTER("vl15_dropped", "counters/VL15_dropped"),

	COUNTER("legacy_data_received_bytes", "counters_ext/port_rcv_data_64"),
	COUNTER("legacy_data_transmitted_bytes", "counters_ext/port_xmit_data_64"),
	COUNTER("legacy_multicast_packets_received", "counters_ext/port_multicast_rcv_packets"),
	COUNTER("legacy_multicast_packets_transmitted", "counters_ext/port_multicast_xmit_packets"),
	COUNTER("legacy_packets_received", "counters_ext/port_rcv_packets_64"),
	COUNTER("legacy_packets_transmitted", "counters_ext/port_xmit_packets_64"),
	COUNTER("legacy_unicast_packets_received", "counters_ext/port_unicast_rcv_packets"),
	COUNTER("legacy_unicast_packets_transmitted", "counters_ext/port_unicast_xmit_packets"),

	COUNTER("duplicate_requests_packets", "hw_counters/duplicate_request"),
	COUNTER("implied_nak_seq_errors", "hw_counters/implied_nak_seq_err"),
	COUNTER("local_ack_timeout_errors", "hw_counters/local_ack_timeout_err"),
	COUNTER("np_cnp_packets_sent", "hw_counters/np_cnp_sent"),
	COUNTER("np_ecn_marked_roce_packets_received", "hw_counters/np_ecn_marked_roce_packets"),
	COUNTER("out_of_buffer_drops", "hw_counters/out_of_buffer"),
	COUNTER("out_of_sequence_packets_received", "hw_counters/out_of_sequence"),
	COUNTER("packet_sequence_errors", "hw_counters/packet_seq_err"),
	COUNTER("req_cqes_errors", "hw_counters/req_cqe_error"),
	COUNTER("req_cqes_flush_errors", "hw_counters/req_cqe_flush_error"),
	COUNTER("req_remote_access_errors", "hw_counters/req_remote_access_errors"),
	COUNTER("req_remote_invalid_request_errors", "hw_counters/req_remote_invalid_request"),
	COUNTER("resp_cqes_errors", "hw_counters/resp_cqe_error"),
	COUNTER("resp_cqes_flush_errors", "hw_counters/resp_cqe_flush_error"),
	COUNTER("resp_local_length_errors", "hw_counters/resp_local_length_error"),
	COUNTER("resp_remote_access_errors", "hw_counters/resp_remote_access_errors"),
	COUNTER("rnr_nak_retry_packets_received", "hw_counters/rnr_nak_retry_err"),
	COUNTER("roce_adp_retransmits", "hw_counters/roce_adp_retrans"),
	COUNTER("roce_adp_retransmits_timeout", "hw_counters/roce_adp_retrans_to"),
	COUNTER("roce_slow_restart", "hw_counters/roce_slow_restart_trans"),
	COUNTER("roce_slow_restart_cnps", "hw_counters/roce_slow_restart_cnps"),
	COUNTER("roce_slow_restart_used", "hw_counters/roce_slow_restart"),
	COUNTER("rp_cnp_ignored_packets_received", "hw_counters/rp_cnp_ignored"),
	COUNTER("rp_cnp_packets_handled", "hw_counters/rp_cnp_handled"),
	COUNTER("rx_atomic_requests", "hw_counters/rx_atomic_requests"),
	COUNTER("rx_dct_connect_requests", "hw_counters/rx_dct_connect"),
	COUNTER("rx_icrc_encapsulated_errors", "hw_counters/rx_icrc_encapsulated"),
	COUNTER("rx_read_requests", "hw_counters/rx_read_requests"),
	COUNTER("rx_write_requests", "hw_counters/rx_write_requests"),
};

size_t node_exporter_count(void)
{
	return ARRAY_SIZE(table);
}

struct metric node_exporter_metric(size_t index)
{
	const struct series *series = &table[index];

	return (struct metric){
		.prefix = "node_infiniband_",
		.name = series->name,
		.suffix = series->raw ? "_total" : "",
		.type = series->raw ? "counter" : "gauge",
		.help = series->help,
	};
}

static void write_info(struct metric *metric, const struct scope *scope, FILE *out)
{
	const struct hwcnt_hardware *hardware = hwcnt_device_get_hardware(scope->device);

	start_sample(metric, scope, out);
	write_label(",board_id=", hardware->board, out);
	write_label(",firmware_version=", hardware->firmware, out);
	write_label(",hca_type=", hardware->model, out);
	end_sample(1, out);
}

void node_exporter_write(size_t index, struct metric *metric, const struct scope *scope, FILE *out)
{
	const struct series *series = &table[index];
	uint64_t number;

	if (!series->get && !scope->port) {
		write_info(metric, scope, out);
	} else if (series->get && scope->port && series->get(series, scope, &number)) {
		start_sample(metric, scope, out);
		end_sample(number, out);
	}
}
