/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The port, device or cable that is being judged, and how a finding about it is reported. */
#ifndef HWCNT_HEALTH_SUBJECT_H
#define HWCNT_HEALTH_SUBJECT_H

#include "findings/findings.h"
#include "model/snapshot.h"

/* What a cable that loses queries also shows. */
#define OF_BAD_SIGNAL (KIND_BIT(link_retraining) | KIND_BIT(symbol_errors) | KIND_BIT(crc_errors))

/* What advice makes sense. */
enum network {
	NETWORK_ETHERNET,
	NETWORK_INFINIBAND,
	NETWORK_SOFTWARE, /* Soft-RoCE, and hwcnt's own device */
	NETWORK_CLOUD,
	NETWORKS,
};

/* What the hosts that are judged together with this one can tell. */
struct other_hosts {
	/* Whether most of them have the RoCE MTU of @port on that port. */
	bool (*have_same_mtu)(struct other_hosts *hosts, const struct hwcnt_port *port);
};

struct subject {
	struct hwcnt_findings *findings;
	const char *device;
	uint32_t port;
	struct terms terms;
	const struct hwcnt_port *end; /* in a fabric, or NULL */
	/* Another end, whose finding takes in what this one has of OF_BAD_SIGNAL. Or NULL. */
	const struct hwcnt_port *lead;
	struct other_hosts *other_hosts; /* or NULL */
	enum driver_id driver;
	enum network network;
	unsigned int links; /* the members of its bond, or 1 */
	unsigned int downs_of_restart; /* so many link downs are explained already */
	bool is_total; /* and not growth, so that the errors may be of long ago */
};

struct diagnosis {
	enum kind kind;
	const char *cause;
	const char *advice;
};

struct subject subject_of(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const char *device, uint32_t port);
/* Of a host. @port is NULL for the device itself. */
struct subject subject_on(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const struct hwcnt_device *device, const struct hwcnt_port *port);
/* One end of a cable. The policy goes by its node's name. */
struct subject subject_at(struct hwcnt_findings *findings, const struct hwcnt_policy *policy,
			  const struct hwcnt_port *end);
/* Does nothing if the policy has turned that kind off. */
void report(const struct subject *subject, enum hwcnt_severity severity,
	    const struct diagnosis *diagnosis, const char *format, ...)
	__attribute__((format(printf, 4, 5)));
/* The same, for a finding that explains @consequences beyond those of its kind. */
void report_explaining(const struct subject *subject, enum hwcnt_severity severity,
		       const struct diagnosis *diagnosis, kind_set consequences, const char *format,
		       ...) __attribute__((format(printf, 5, 6)));

#endif
