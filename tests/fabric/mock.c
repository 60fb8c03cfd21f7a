// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The replies are laid out by libibmad's tables, which the library's own parser does not use. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <infiniband/mad.h>

#include "mock.h"
#include "model/cables.h"

#define MAX_PENDING 4096
#define FORGED_BYTE 0x55

struct mock mock;

static struct pending {
	struct datagram datagram;
	uint64_t due_ns;
	struct mock_node *from; /* NULL for noise */
} pending[MAX_PENDING];
static size_t pending_count;
static unsigned int replies;

static uint64_t guid_of(const struct mock_node *node)
{
	return FIRST_GUID + (node - mock.nodes);
}

static void add_node(struct hwcnt_snapshot *topology, const struct mock_node *node, bool *is_whole)
{
	struct hwcnt_device *device = sweep_add_node(topology, guid_of(node));
	char name[32];

	*is_whole = device;
	if (!device)
		return;
	snprintf(name, sizeof(name), "node%td", node - mock.nodes);
	device->node.description = names_add_text(topology->names, name);
	device->node.is_switch = node->is_switch;
	device->last_port = node->is_switch ? MAX_PORTS - 1 : 1;
	*is_whole = device->node.description;
	for (unsigned int i = 1; i < MAX_PORTS && *is_whole; i++) {
		const struct mock_port *own = &node->ports[i];
		struct hwcnt_port *port = own->peer ? device_add_port(device, i) : NULL;

		*is_whole = port || !own->peer;
		if (!port)
			continue;
		port->state = "ACTIVE";
		port->lanes = 4;
		port->rate_bps = 100000000000;
		port->attachment.lid = node->lid;
		port->attachment.is_origin = node == mock.nodes;
		port->attachment.peer_guid = own->peer->is_silent ? 0 : guid_of(own->peer);
		port->attachment.peer_port = own->peer_port;
	}
}

static int discover(struct transport *transport, struct hwcnt_snapshot *topology, char *cause)
{
	bool is_whole = true;

	mock.discoveries++;
	FOR_EACH(node, mock.nodes, mock.count)
		if (is_whole && !node->is_silent)
			add_node(topology, node, &is_whole);
	return is_whole ? 0 : -ENOMEM;
}

static struct mock_node *find_target(struct datagram *request)
{
	struct mock_node *node = mock.nodes;

	if (mad_get_field(request->mad, 0, IB_MAD_MGMTCLASS_F) == IB_SMI_DIRECT_CLASS) {
		uint8_t path[IB_SUBNET_PATH_HOPS_MAX];

		mad_get_array(request->mad, 0, IB_DRSMP_PATH_F, path);
		for (uint32_t i = 1; i <= mad_get_field(request->mad, 0, IB_DRSMP_HOPCNT_F); i++)
			node = node->ports[path[i]].peer;
		return node;
	}
	FOR_EACH(other, mock.nodes, mock.count)
		if (other->lid == request->lid && !other->is_unrouted)
			return other;
	return NULL;
}

static void answer_subnet(const struct mock_node *node, uint8_t *mad)
{
	uint32_t attribute = mad_get_field(mad, 0, IB_MAD_ATTRID_F);
	const struct mock_port *port = &node->ports[mad_get_field(mad, 0, IB_MAD_ATTRMOD_F)];
	uint8_t *data = mad + IB_SMP_DATA_OFFS;

	mock.mkey = mad_get_field64(mad, 0, IB_MAD_MKEY_F);
	if (attribute == IB_ATTR_NODE_INFO) {
		mad_set_field64(data, 0, IB_NODE_GUID_F, guid_of(node));
		mad_set_field(data, 0, IB_NODE_LOCAL_PORT_F, 1);
	} else if (attribute == IB_ATTR_PORT_INFO) {
		mad_set_field64(data, 0, IB_PORT_MKEY_F, mock.mkey);
		mad_set_field(data, 0, IB_PORT_LID_F, node->lid);
		mad_set_field(data, 0, IB_PORT_STATE_F, port->peer ? 4 : 1);
		mad_set_field(data, 0, IB_PORT_LINK_WIDTH_ACTIVE_F, 2);
		mad_set_field(data, 0, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, 2);
	} else {
		mad_set_field(data, 0, IB_PORT_EXT_CAPMASK_F, 1);
		mad_set_field(data, 0, IB_PORT_EXT_FEC_MODE_ACTIVE_F, 2);
	}
}

static void answer_performance(const struct mock_node *node, uint8_t *mad)
{
	uint8_t *data = mad + IB_PC_DATA_OFFS;
	const struct mock_port *port = &node->ports[mad_get_field(data, 0, IB_PC_PORT_SELECT_F)];

	switch (mad_get_field(mad, 0, IB_MAD_ATTRID_F)) {
	case CLASS_PORT_INFO:
		mad_set_field(data, 0, IB_CPI_CAPMASK_F, mock.capabilities);
		mad_set_field(data, 0, IB_CPI_CAPMASK2_F, mock.has_wide_errors ? 2 : 0);
		break;
	case IB_GSI_PORT_COUNTERS:
		mad_set_field(data, 0, IB_PC_XMT_BYTES_F, port->words_sent);
		mad_set_field(data, 0, IB_PC_ERR_SYM_F, port->symbol_errors);
		mad_set_field(data, 0, IB_PC_XMT_DISCARDS_F, port->discards);
		mad_set_field(data, 0, IB_PC_LINK_DOWNED_F, port->downs);
		mad_set_field(data, 0, IB_PC_XMT_WAIT_F, port->waits);
		break;
	case IB_GSI_PORT_COUNTERS_EXT:
		mad_set_field64(data, 0, IB_PC_EXT_XMT_BYTES_F, port->words_sent);
		mad_set_field64(data, 0, IB_PC_EXT_ERR_SYM_F, port->symbol_errors);
		mad_set_field64(data, 0, IB_PC_EXT_XMT_DISCARDS_F, port->discards);
		mad_set_field64(data, 0, IB_PC_EXT_XMT_WAIT_F, port->waits);
		break;
	case IB_GSI_PORT_XMIT_DISCARD_DETAILS:
		mad_set_field(data, 0, IB_PC_XMT_SW_HOL_DISC_F, port->discards);
		break;
	default:
		mad_set_field(data, 0, IB_PESC_PORT_FEC_UNCORR_BLOCK_CTR_F, port->uncorrectable);
	}
}

static struct datagram *post(const struct datagram *datagram, uint64_t delay_ns,
			     struct mock_node *from)
{
	assert_true(pending_count < MAX_PENDING);
	pending[pending_count] = (struct pending){ *datagram, mock.now_ns + delay_ns, from };
	return &pending[pending_count++].datagram;
}

/* Each differs from the reply in one mark of its origin, and has wrong figures. */
static void post_noise(const struct datagram *reply, enum mad_class class)
{
	static const unsigned int marks[] = { 0, 1, 3, 12, 14, 15, 17 };
	struct datagram forged = *reply;

	memset(forged.mad + MAD_DATA + 2, FORGED_BYTE, MAD_SIZE - MAD_DATA - 2);
	FOR_EACH(mark, marks, ARRAY_SIZE(marks))
		post(&forged, 1, NULL)->mad[*mark] ^= 0x40;
	post(&forged, 1, NULL)->lid++;
	if (class == CLASS_PERFORMANCE && forged.mad[MAD_DATA + 1])
		post(&forged, 1, NULL)->mad[MAD_DATA + 1]++;
	post(&forged, ROUND_TRIP_NS + 1, NULL);
}

static int send_datagram(struct transport *transport, enum mad_class class,
			 const struct datagram *request)
{
	struct datagram reply = *request;
	struct mock_node *node = find_target(&reply);

	assert_int_equal(reply.mad[3], IB_MAD_METHOD_GET);
	if (!node || node->is_silent)
		return 0;
	(class == CLASS_PERFORMANCE ? answer_performance : answer_subnet)(node, reply.mad);
	mad_set_field(reply.mad, 0, IB_MAD_RESPONSE_F, 1);
	if (mock.late_every && ++replies % mock.late_every == 0) {
		/* It comes while the second try waits. */
		memset(reply.mad + MAD_DATA + 2, FORGED_BYTE, MAD_SIZE - MAD_DATA - 2);
		post(&reply, transport->timeout_ms * NS_PER_MS + 1, NULL);
		mock.late_every = 0;
		return 0;
	}
	if (mock.is_noisy)
		post_noise(&reply, class);
	post(&reply, ROUND_TRIP_NS, node);
	if (++node->asked > mock.most_asked)
		mock.most_asked = node->asked;
	return 0;
}

static int receive_datagram(struct transport *transport, struct datagram *datagram,
			    uint64_t wait_ns)
{
	struct pending *next = NULL;

	assert_true(wait_ns != UINT64_MAX);
	FOR_EACH(entry, pending, pending_count)
		if (!next || entry->due_ns < next->due_ns)
			next = entry;
	if (!next || next->due_ns > mock.now_ns + wait_ns) {
		mock.now_ns += wait_ns;
		return -ETIMEDOUT;
	}
	if (next->due_ns > mock.now_ns)
		mock.now_ns = next->due_ns;
	if (next->from)
		next->from->asked--;
	*datagram = next->datagram;
	*next = pending[--pending_count];
	return 0;
}

static int open_port(struct transport *transport, char *cause)
{
	return 0;
}

static void close_port(struct transport *transport)
{
}

static uint64_t now_ns(struct transport *transport)
{
	return mock.now_ns;
}

static void join(struct mock_node *a, uint8_t a_port, struct mock_node *b, uint8_t b_port)
{
	a->ports[a_port] = (struct mock_port){ .peer = b, .peer_port = b_port };
	b->ports[b_port] = (struct mock_port){ .peer = a, .peer_port = a_port };
}

struct hwcnt_fabric *mock_fabric(size_t hosts)
{
	static const struct transport_ops ops = { discover,	 open_port,	   close_port,
						  send_datagram, receive_datagram, now_ns };
	size_t leaves = (hosts + HOSTS_A_LEAF - 1) / HOSTS_A_LEAF;
	struct hwcnt_fabric *fabric = hwcnt_fabric_new();

	assert_non_null(fabric);
	fabric->transport.ops = &ops;
	memset(&mock, 0, sizeof(mock));
	pending_count = replies = 0;
	mock.count = hosts + leaves + 1;
	mock.capabilities = 0x1200;
	mock.now_ns = NS_PER_S;
	for (size_t i = 0; i < mock.count; i++) {
		mock.nodes[i].lid = i + 1;
		mock.nodes[i].is_switch = i >= hosts;
	}
	for (size_t i = 0; i < hosts; i++)
		join(&mock.nodes[i], 1, &mock.nodes[hosts + i / HOSTS_A_LEAF],
		     i % HOSTS_A_LEAF + 1);
	for (size_t i = 0; i < leaves; i++)
		join(&mock.nodes[hosts + i], HOSTS_A_LEAF + 1, &mock.nodes[hosts + leaves], i + 1);
	return fabric;
}
