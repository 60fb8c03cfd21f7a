// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <string.h>

#include "report.h"
#include "util/address.h"

bool format_gid_or_lid(const uint8_t gid[16], uint16_t lid, char text[ADDRESS_SIZE])
{
	if (memcmp(gid, &in6addr_any, sizeof(in6addr_any)) != 0) {
		snprintf(text, ADDRESS_SIZE, "%s", format_ip(gid).chars);
		return true;
	}
	snprintf(text, ADDRESS_SIZE, "lid%u", lid);
	return lid;
}

bool latency_quantile(const struct qp_record *record, double quantile, uint64_t *ticks)
{
	double total = 0, below = 0;

	for (unsigned int i = 0; i < LATENCY_BUCKETS; i++)
		total += (double)record->latencies[i];
	for (unsigned int i = 0; i < LATENCY_BUCKETS; i++) {
		below += (double)record->latencies[i];
		if (record->latencies[i] && below >= quantile * total) {
			*ticks = (latency_bucket_start(i) + latency_bucket_start(i + 1)) / 2;
			return true;
		}
	}
	return false;
}

bool latency_quantile_ns(const struct verbs_report *report, const struct qp_record *record,
			 double quantile, uint64_t *ns)
{
	uint64_t ticks;

	if (!are_requests_seen(record) || !latency_quantile(record, quantile, &ticks))
		return false;
	*ns = report_ns_between(report, 0, ticks);
	return true;
}

bool report_counter(const struct qp_record *record, const struct qp_counter *counter,
		    uint64_t *value)
{
	*value = qp_counter_read(counter, record);
	if (record->gaps & counter->spoiled_by)
		return false;
	/* An unmatched completion may have been of any operation. */
	return *value || !record->unmatched || !(counter->spoiled_by & GAP_LOST_REQUESTS);
}

bool are_requests_seen(const struct qp_record *record)
{
	return !(record->gaps & ~GAP_NO_RECEIVE_LENGTHS);
}

bool oldest_request_ns(const struct verbs_report *report, const struct reported_qp *qp,
		       uint64_t *ns)
{
	struct request oldest;

	if (!are_requests_seen(&qp->record) || !queue_oldest(&qp->record.send, &oldest) ||
	    !oldest.posted)
		return false;
	*ns = report_ns_between(report, oldest.posted, qp->end);
	return true;
}
