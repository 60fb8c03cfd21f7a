// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "datagram.h"

static void add_route(struct datagram *datagram, const struct route *route)
{
	uint8_t path[IB_SUBNET_PATH_HOPS_MAX] = {};

	datagram->lid = PERMISSIVE_LID;
	memcpy(path + 1, route->ports, route->hops);
	mad_set_field(datagram->mad, 0, IB_DRSMP_DRSLID_F, PERMISSIVE_LID);
	mad_set_field(datagram->mad, 0, IB_DRSMP_DRDLID_F, PERMISSIVE_LID);
	mad_set_field(datagram->mad, 0, IB_DRSMP_HOPCNT_F, route->hops);
	mad_set_array(datagram->mad, 0, IB_DRSMP_PATH_F, path);
}

void datagram_encode(struct datagram *datagram, const struct query *query, uint64_t mkey,
		     const struct route *route)
{
	uint8_t *mad = datagram->mad;

	*datagram = (struct datagram){ .lid = query->lid };
	mad_set_field(mad, 0, IB_MAD_BASEVER_F, 1);
	mad_set_field(mad, 0, IB_MAD_MGMTCLASS_F, query->class);
	mad_set_field(mad, 0, IB_MAD_CLASSVER_F, 1);
	mad_set_field(mad, 0, IB_MAD_METHOD_F, IB_MAD_METHOD_GET);
	mad_set_field64(mad, 0, IB_MAD_TRID_F, query->id);
	mad_set_field(mad, 0, IB_MAD_ATTRID_F, query->attribute);
	if (query->class == IB_PERFORMANCE_CLASS) {
		mad_set_field(mad, MAD_DATA, IB_PC_PORT_SELECT_F, query->port);
		return;
	}
	mad_set_field(mad, 0, IB_MAD_ATTRMOD_F, query->port);
	mad_set_field64(mad, 0, IB_MAD_MKEY_F, mkey);
	if (query->class == IB_SMI_DIRECT_CLASS)
		add_route(datagram, route);
}

uint32_t datagram_id(const struct datagram *datagram)
{
	return get_field64(datagram->mad, IB_MAD_TRID_F);
}

/* A query for port 0 is about the whole node, and its reply has no PortSelect. */
static bool is_about_port(const uint8_t *mad, const struct query *query)
{
	if (query->class != IB_PERFORMANCE_CLASS)
		return get_field(mad, IB_MAD_ATTRMOD_F) == query->port;
	return !query->port || get_field(mad + MAD_DATA, IB_PC_PORT_SELECT_F) == query->port;
}

enum reply datagram_match(const struct datagram *datagram, const struct query *query)
{
	bool is_directed = query->class == IB_SMI_DIRECT_CLASS;
	const uint8_t *mad = datagram->mad;
	uint32_t status = get_field(mad, is_directed ? IB_DRSMP_STATUS_F : IB_MAD_STATUS_F);

	if (datagram_id(datagram) != query->id ||
	    get_field(mad, IB_MAD_MGMTCLASS_F) != query->class ||
	    get_field(mad, IB_MAD_ATTRID_F) != query->attribute)
		return REPLY_FOREIGN;
	if (datagram->is_returned)
		return REPLY_LOST;
	if (get_field(mad, IB_MAD_BASEVER_F) != 1 || !get_field(mad, IB_MAD_RESPONSE_F) ||
	    get_field(mad, IB_MAD_METHOD_F) != IB_MAD_METHOD_GET ||
	    (!is_directed && datagram->lid != query->lid))
		return REPLY_FOREIGN;
	if (status == IB_MAD_STS_BUSY)
		return REPLY_BUSY;
	if (status == IB_MAD_STS_INV_ATTR_VALUE)
		return REPLY_BAD_FIELD;
	if (status)
		return REPLY_REFUSED;
	return is_about_port(mad, query) ? REPLY_GOOD : REPLY_OTHER_PORT;
}
