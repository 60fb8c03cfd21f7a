// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Finds the attribute for which ibv_modify_qp() failed, since the kernel gives only an errno. A
 * check applies only if it would give that errno. Those that every driver makes come first.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include <hwcnt/cmd.h>

#include "preload.h"
#include "states/transitions.h"
#include "util/address.h"

#define LONGEST_TIMEOUT 31

struct attempt {
	const struct tracked_qp *qp;
	const struct ibv_qp_attr *attr;
	int mask;
	struct failed_change *change;
	/* What could not be read is zeros. */
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	uint8_t port_number;
};

static const char *const state_names[] = { "RESET", "INIT", "RTR", "RTS",
					   "SQD",   "SQE",  "ERR", "an unknown state" };

#define BIT(name, member)                              \
	{                                              \
		IBV_QP_##name, "IBV_QP_" #name, member \
	}

/* Some vendors accept the later bits, such as the rate limit, where the specification does not. */
static const struct mask_bit {
	int bit;
	const char *name;
	const char *member;
} mask_bits[] = {
	BIT(CUR_STATE, "cur_qp_state"),
	BIT(EN_SQD_ASYNC_NOTIFY, "en_sqd_async_notify"),
	BIT(ACCESS_FLAGS, "qp_access_flags"),
	BIT(PKEY_INDEX, "pkey_index"),
	BIT(PORT, "port_num"),
	BIT(QKEY, "qkey"),
	BIT(AV, "ah_attr"),
	BIT(PATH_MTU, "path_mtu"),
	BIT(TIMEOUT, "timeout"),
	BIT(RETRY_CNT, "retry_cnt"),
	BIT(RNR_RETRY, "rnr_retry"),
	BIT(RQ_PSN, "rq_psn"),
	BIT(MAX_QP_RD_ATOMIC, "max_rd_atomic"),
	BIT(ALT_PATH, "alt_ah_attr"),
	BIT(MIN_RNR_TIMER, "min_rnr_timer"),
	BIT(SQ_PSN, "sq_psn"),
	BIT(MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic"),
	BIT(PATH_MIG_STATE, "path_mig_state"),
	BIT(CAP, "cap"),
	BIT(DEST_QPN, "dest_qp_num"),
	{},
};

/* Returns true, as each check does that has found the fault. */
__attribute__((format(printf, 3, 4))) static bool blame(const struct attempt *attempt,
							const char *member, const char *format, ...)
{
	struct failed_change *change = attempt->change;
	va_list arguments;

	snprintf(change->attribute, sizeof(change->attribute), "%s", member);
	va_start(arguments, format);
	vsnprintf(change->reason, sizeof(change->reason), format, arguments);
	va_end(arguments);
	return true;
}

/* XRC, raw packet and vendors' own QPs have other rules, and so has iWARP. */
static bool follows_specification(const struct tracked_qp *qp)
{
	return (qp->type == IBV_QPT_RC || qp->type == IBV_QPT_UC || qp->type == IBV_QPT_UD) &&
	       qp->ibv->context->device->transport_type != IBV_TRANSPORT_IWARP;
}

static bool check_transition(const struct attempt *attempt)
{
	const struct failed_change *change = attempt->change;
	struct transition_masks masks;

	if (!follows_specification(attempt->qp) || change->from == IBV_QPS_UNKNOWN)
		return false;
	if (!find_transition(attempt->qp->type, change->from, change->to, &masks))
		return blame(attempt, "qp_state", "a QP cannot go from %s to %s%s",
			     state_names[change->from], state_names[change->to],
			     attempt->mask & IBV_QP_STATE ? "" :
							    ", and the mask lacks IBV_QP_STATE");
	/* The attributes are then those of the next state, and are not what is wrong. */
	if (!(attempt->mask & IBV_QP_STATE) && attempt->mask & ~masks.allowed &&
	    attempt->attr->qp_state == change->from + 1U)
		return blame(attempt, "qp_state", "the mask lacks IBV_QP_STATE");
	for (const struct mask_bit *each = mask_bits; each->bit; each++)
		if (each->bit & masks.required & ~attempt->mask)
			return blame(attempt, each->member,
				     "the mask lacks %s, which this change requires", each->name);
	for (const struct mask_bit *each = mask_bits; each->bit; each++)
		if (each->bit & attempt->mask & ~masks.allowed)
			return blame(attempt, each->member,
				     "the mask has %s, which this change does not allow",
				     each->name);
	return false;
}

static bool check_port_number(const struct attempt *attempt, const char *member, uint8_t number)
{
	uint8_t ports = attempt->device.phys_port_cnt;

	if (!ports || (number >= 1 && number <= ports))
		return false;
	return blame(attempt, member, "it is %u, and the device's ports count from 1 to %u", number,
		     ports);
}

static bool check_ports(const struct attempt *attempt)
{
	const struct ibv_qp_attr *attr = attempt->attr;

	if (attempt->mask & IBV_QP_PORT && check_port_number(attempt, "port_num", attr->port_num))
		return true;
	if (!(attempt->mask & IBV_QP_AV))
		return false;
	if (check_port_number(attempt, "ah_attr.port_num", attr->ah_attr.port_num))
		return true;
	if (attempt->change->to == IBV_QPS_RTR && attempt->port_number &&
	    attr->ah_attr.port_num != attempt->port_number)
		return blame(attempt, "ah_attr.port_num", "it is %u, and the QP is on port %u",
			     attr->ah_attr.port_num, attempt->port_number);
	return false;
}

static bool check_limit(const struct attempt *attempt, int bit, const char *member, int value,
			int limit)
{
	if (!(attempt->mask & bit) || value <= limit)
		return false;
	return blame(attempt, member, "it is %d, and the device allows at most %d", value, limit);
}

static bool check_values(const struct attempt *attempt)
{
	const struct ibv_device_attr *device = &attempt->device;
	const struct ibv_qp_attr *attr = attempt->attr;

	if (attempt->mask & IBV_QP_PATH_MTU &&
	    (attr->path_mtu < IBV_MTU_256 || attr->path_mtu > IBV_MTU_4096))
		return blame(attempt, "path_mtu",
			     "it is %u, and must be one of IBV_MTU_256 (1) to IBV_MTU_4096 (5)",
			     attr->path_mtu);
	if (attempt->port.pkey_tbl_len &&
	    check_limit(attempt, IBV_QP_PKEY_INDEX, "pkey_index", attr->pkey_index,
			attempt->port.pkey_tbl_len - 1))
		return true;
	return device->phys_port_cnt &&
	       (check_limit(attempt, IBV_QP_MAX_QP_RD_ATOMIC, "max_rd_atomic", attr->max_rd_atomic,
			    device->max_qp_init_rd_atom) ||
		check_limit(attempt, IBV_QP_MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic",
			    attr->max_dest_rd_atomic, device->max_qp_rd_atom));
}

static bool is_empty(const union ibv_gid *gid)
{
	return !gid->global.subnet_prefix && !gid->global.interface_id;
}

static bool is_ipv4(const union ibv_gid *gid)
{
	return IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)gid);
}

/* On RoCE the kernel looks up the route and the neighbour during the call. */
static bool check_destination(const struct attempt *attempt, const union ibv_gid *source)
{
	const struct ibv_global_route *route = &attempt->attr->ah_attr.grh;
	const struct address_text from = format_ip(source), to = format_ip(&route->dgid);
	int error = attempt->change->error;

	if (error != EINVAL && error != ETIMEDOUT && error != ENETUNREACH && error != EHOSTUNREACH)
		return false;
	if (is_empty(&route->dgid))
		return blame(attempt, "ah_attr.grh.dgid", "it is all zeros");
	if (is_ipv4(source) != is_ipv4(&route->dgid))
		return blame(attempt, "ah_attr.grh.sgid_index",
			     "GID %u is %s and the peer's is %s, of which only one is IPv4",
			     route->sgid_index, from.chars, to.chars);
	if (error == EINVAL)
		return false;
	return blame(attempt, "ah_attr.grh.dgid", "%s %s from %s (GID %u)",
		     error == ETIMEDOUT ? "no neighbour answered for" : "there is no route to",
		     to.chars, from.chars, route->sgid_index);
}

static bool check_gids(const struct attempt *attempt)
{
	const struct tracked_context *context = attempt->qp->context;
	const struct ibv_ah_attr *path = &attempt->attr->ah_attr;
	int error = attempt->change->error, index = path->grh.sgid_index;
	union ibv_gid source;

	if (!(attempt->mask & IBV_QP_AV) || !path->is_global || !attempt->port.gid_tbl_len)
		return false;
	if (index >= attempt->port.gid_tbl_len)
		return (error == EINVAL || error == ENODATA) &&
		       blame(attempt, "ah_attr.grh.sgid_index",
			     "it is %d, and the port's GID table ends at %d", index,
			     attempt->port.gid_tbl_len - 1);
	if (!read_gid(context, path->port_num, index, &source))
		return false;
	if (is_empty(&source))
		return (error == EINVAL || error == ENODATA) &&
		       blame(attempt, "ah_attr.grh.sgid_index",
			     "entry %d of the port's GID table is empty", index);
	return attempt->port.link_layer == IBV_LINK_LAYER_ETHERNET &&
	       check_destination(attempt, &source);
}

static bool check_grh(const struct attempt *attempt)
{
	if (!(attempt->mask & IBV_QP_AV) || attempt->attr->ah_attr.is_global ||
	    !follows_specification(attempt->qp))
		return false;
	/* The embedded device takes such a path to mean its own port. */
	if (attempt->device.vendor_id == HWCNT_VENDOR_ID)
		return false;
	if (attempt->port.link_layer == IBV_LINK_LAYER_ETHERNET)
		return blame(attempt, "ah_attr.is_global",
			     "it is 0, and RoCE needs a GRH, with a GID index and the peer's GID");
	return attempt->port.flags & IBV_QPF_GRH_REQUIRED &&
	       blame(attempt, "ah_attr.is_global", "it is 0, and this port requires a GRH");
}

/* These are wrong on any device, but only some drivers refuse them. */
static bool check_doubtful_values(const struct attempt *attempt)
{
	const struct ibv_qp_attr *attr = attempt->attr;
	enum ibv_mtu active = attempt->port.active_mtu;

	if (attempt->mask & IBV_QP_PATH_MTU && active && attr->path_mtu > active)
		return blame(
			attempt, "path_mtu",
			"it is %d bytes and the port's active MTU is %d, which some drivers refuse",
			128 << attr->path_mtu, 128 << active);
	return check_limit(attempt, IBV_QP_TIMEOUT, "timeout", attr->timeout, LONGEST_TIMEOUT);
}

/* The device may have moved the QP to the error state, and the CM to any. */
static enum ibv_qp_state find_state(const struct tracked_qp *qp)
{
	struct ibv_qp_init_attr created;
	struct ibv_qp_attr now = {};

	if (follows_specification(qp) &&
	    !qp->context->real.query_qp(qp->ibv, &now, IBV_QP_STATE, &created))
		return now.qp_state;
	return qp->ibv->state;
}

static uint8_t known_state(unsigned int state)
{
	return state < IBV_QPS_UNKNOWN ? state : IBV_QPS_UNKNOWN;
}

static void query_limits(struct attempt *attempt)
{
	const struct tracked_context *context = attempt->qp->context;
	struct ibv_device_attr_ex device = {};
	struct ibv_port_attr port = {};

	if (!context->real.query_device(context->ibv, NULL, &device, sizeof(device.orig_attr)))
		attempt->device = device.orig_attr;
	attempt->port_number = attempt->qp->record->identity.port;
	if (attempt->mask & IBV_QP_PORT)
		attempt->port_number = attempt->attr->port_num;
	if (attempt->port_number &&
	    !context->real.query_port(context->ibv, attempt->port_number, &port))
		attempt->port = port;
}

void diagnose_change(const struct tracked_qp *qp, const struct ibv_qp_attr *attr, int mask,
		     struct failed_change *change)
{
	struct attempt attempt = { .qp = qp, .attr = attr, .mask = mask, .change = change };

	change->from = known_state(find_state(qp));
	change->to = mask & IBV_QP_STATE ? known_state(attr->qp_state) : change->from;
	query_limits(&attempt);
	if (change->error != EINVAL) {
		check_gids(&attempt);
		return;
	}
	if (check_transition(&attempt) || check_ports(&attempt) || check_gids(&attempt) ||
	    check_grh(&attempt) || check_values(&attempt))
		return;
	check_doubtful_values(&attempt);
}
