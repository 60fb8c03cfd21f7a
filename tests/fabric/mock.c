// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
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
static uint64_t last_invented = FIRST_GUID + MAX_NODES;

static uint64_t guid_of(const struct mock_node *node)
{
	return FIRST_GUID + (node - mock.nodes);
}

/* *@port is the one that the request arrives at. */
static struct mock_node *find_target(const struct datagram *request, uint8_t *port)
{
	struct mock_node *node = mock.nodes;
	uint8_t path[IB_SUBNET_PATH_HOPS_MAX];

	*port = 1;
	if (get_field(request->mad, IB_MAD_MGMTCLASS_F) != IB_SMI_DIRECT_CLASS) {
		FOR_EACH(other, mock.nodes, mock.count)
			if (other->lid == request->lid && !other->is_unrouted)
				return other;
		return NULL;
	}
	mad_get_array((void *)request->mad, 0, IB_DRSMP_PATH_F, path);
	for (uint32_t i = 1; i <= get_field(request->mad, IB_DRSMP_HOPCNT_F); i++) {
		if (!node || node->is_silent || node->ports[path[i]].passes_nothing)
			return NULL;
		assert_true(i == 1 || node->is_switch);
		*port = node->ports[path[i]].peer_port;
		node = node->ports[path[i]].peer;
	}
	return node;
}

/* By offset, so that the library's use of libibmad's tables is checked. */
static void answer_port_info(const struct mock_node *node, const struct mock_port *port,
			     uint8_t *data)
{
	uint8_t state = port->is_initializing ? 2 : 4;

	mad_set_field64(data, 0, IB_PORT_MKEY_F, mock.mkey);
	mad_set_field(data, 0, IB_PORT_LID_F, node->lid);
	data[22] = 0xc0;
	data[29] = port->enabled.width;
	data[30] = port->supported.width;
	data[31] = port->active.width;
	data[32] = 0x70 | (port->peer ? state : 1);
	data[35] = 0x47;
	data[56] = port->is_xdr ? 0x29 : 0;
	data[61] = mock.fec_mode ? 0x02 : 0;
	data[62] = port->active.speed << 4 | port->supported.speed;
	data[63] = port->enabled.speed;
}

static void answer_subnet(const struct mock_node *node, uint8_t arrival, uint8_t *mad)
{
	const struct mock_port *port = &node->ports[mad_get_field(mad, 0, IB_MAD_ATTRMOD_F)];
	uint8_t *data = mad + IB_SMP_DATA_OFFS;

	mock.mkey = mad_get_field64(mad, 0, IB_MAD_MKEY_F);
	switch (mad_get_field(mad, 0, IB_MAD_ATTRID_F)) {
	case IB_ATTR_NODE_INFO:
		mad_set_field64(data, 0, IB_NODE_GUID_F, guid_of(node));
		mad_set_field(data, 0, IB_NODE_TYPE_F,
			      node->is_switch ? IB_NODE_SWITCH : IB_NODE_CA);
		mad_set_field(data, 0, IB_NODE_NPORTS_F, node->is_switch ? MAX_PORTS - 1 : 1);
		if (mock.invents_switches && node->is_switch) {
			mad_set_field64(data, 0, IB_NODE_GUID_F, ++last_invented);
			mad_set_field(data, 0, IB_NODE_NPORTS_F, 5);
		}
		mad_set_field(data, 0, IB_NODE_DEVID_F, node->model);
		mad_set_field(data, 0, IB_NODE_LOCAL_PORT_F, arrival);
		break;
	case IB_ATTR_NODE_DESC:
		if (node->description)
			snprintf((char *)data, IB_SMP_DATA_SIZE, "%s", node->description);
		else
			snprintf((char *)data, IB_SMP_DATA_SIZE, "node%td", node - mock.nodes);
		break;
	case IB_ATTR_PORT_INFO:
		answer_port_info(node, port, data);
		break;
	case IB_ATTR_MLNX_EXT_PORT_INFO:
		assert_true(node->model);
		data[7] = data[11] = 1;
		data[15] = port->is_fdr10;
		break;
	default:
		assert_true(mock.fec_mode);
		mad_set_field(data, 0, IB_PORT_EXT_CAPMASK_F, 1);
		mad_set_field(data, 0, IB_PORT_EXT_FEC_MODE_ACTIVE_F, mock.fec_mode);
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
		mad_set_field(data, 0, IB_PC_ERR_RCV_F, port->receive_errors);
		mad_set_field(data, 0, IB_PC_LINK_RECOVERS_F, port->recoveries);
		mad_set_field(data, 0, IB_PC_ERR_XMTCONSTR_F, port->constraint_errors);
		mad_set_field(data, 0, IB_PC_LINK_DOWNED_F, port->downs);
		mad_set_field(data, 0, IB_PC_XMT_WAIT_F, port->waits);
		break;
	case IB_GSI_PORT_COUNTERS_EXT:
		mad_set_field64(data, 0, IB_PC_EXT_XMT_BYTES_F, port->words_sent);
		mad_set_field64(data, 0, IB_PC_EXT_RCV_BYTES_F, port->words_received);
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
static void post_noise(const struct datagram *reply, uint32_t class)
{
	static const unsigned int marks[] = { 0, 1, 3, 12, 14, 15, 17 };
	struct datagram forged = *reply;

	memset(forged.mad + MAD_DATA + 2, FORGED_BYTE, IB_MAD_SIZE - MAD_DATA - 2);
	FOR_EACH(mark, marks, ARRAY_SIZE(marks))
		post(&forged, 1, NULL)->mad[*mark] ^= 0x40;
	if (class != IB_SMI_DIRECT_CLASS)
		post(&forged, 1, NULL)->lid++;
	if (class == IB_PERFORMANCE_CLASS && forged.mad[MAD_DATA + 1])
		post(&forged, 1, NULL)->mad[MAD_DATA + 1]++;
	post(&forged, ROUND_TRIP_NS + 1, NULL);
}

static void count_subnet_queries(void)
{
	unsigned int count = 0;

	FOR_EACH(entry, pending, pending_count)
		count += entry->from && entry->datagram.mad[1] != IB_PERFORMANCE_CLASS;
	if (count > mock.most_subnet_queries)
		mock.most_subnet_queries = count;
}

static int send_datagram(struct transport *transport, const struct datagram *request)
{
	uint32_t class = get_field(request->mad, IB_MAD_MGMTCLASS_F);
	struct datagram reply = *request;
	uint8_t arrival;
	struct mock_node *node = find_target(request, &arrival);

	assert_int_equal(reply.mad[3], IB_MAD_METHOD_GET);
	mock.discoveries += class == IB_SMI_DIRECT_CLASS && node == mock.nodes &&
			    get_field(request->mad, IB_MAD_ATTRID_F) == IB_ATTR_NODE_INFO;
	if (!node || node->is_silent || node->ignored == get_field(request->mad, IB_MAD_ATTRID_F))
		return 0;
	if (class != IB_PERFORMANCE_CLASS && node->drops) {
		node->drops--;
		return 0;
	}
	if (class == IB_PERFORMANCE_CLASS)
		answer_performance(node, reply.mad);
	else
		answer_subnet(node, arrival, reply.mad);
	mad_set_field(reply.mad, 0, IB_MAD_RESPONSE_F, 1);
	if (mock.late_every && ++replies % mock.late_every == 0) {
		/* It comes while the second try waits. */
		memset(reply.mad + MAD_DATA + 2, FORGED_BYTE, IB_MAD_SIZE - MAD_DATA - 2);
		post(&reply, transport->timeout_ms * NS_PER_MS + 1, NULL);
		mock.late_every = 0;
		return 0;
	}
	if (mock.is_noisy)
		post_noise(&reply, class);
	post(&reply, ROUND_TRIP_NS, node);
	count_subnet_queries();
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

void mock_join(struct mock_node *a, uint8_t a_port, struct mock_node *b, uint8_t b_port)
{
	const struct mock_modes best = { X4, EDR }, all = { X1 | X2 | X4, FDR | EDR };

	a->ports[a_port] = (struct mock_port){ best, all, all, .peer = b, .peer_port = b_port };
	b->ports[b_port] = (struct mock_port){ best, all, all, .peer = a, .peer_port = a_port };
}

struct mock_port *mock_far_end(const struct mock_port *port)
{
	return &port->peer->ports[port->peer_port];
}

void mock_unplug(struct mock_port *port)
{
	mock_far_end(port)->peer = NULL;
	port->peer = NULL;
}

struct mock_node *mock_add(bool is_switch)
{
	struct mock_node *node = &mock.nodes[mock.count++];

	node->lid = mock.count;
	node->is_switch = is_switch;
	return node;
}

struct hwcnt_fabric *mock_empty_fabric(void)
{
	static const struct transport_ops ops = { open_port, close_port, send_datagram,
						  receive_datagram, now_ns };
	struct hwcnt_fabric *fabric = hwcnt_fabric_new();

	assert_non_null(fabric);
	fabric->transport.ops = &ops;
	memset(&mock, 0, sizeof(mock));
	pending_count = replies = 0;
	mock.capabilities = 0x1200;
	mock.now_ns = NS_PER_S;
	return fabric;
}

struct hwcnt_fabric *mock_fabric(size_t hosts)
{
	size_t leaves = (hosts + HOSTS_A_LEAF - 1) / HOSTS_A_LEAF;
	struct hwcnt_fabric *fabric = mock_empty_fabric();

	for (size_t i = 0; i < hosts + leaves + 1; i++)
		mock_add(i >= hosts);
	for (size_t i = 0; i < hosts; i++)
		mock_join(&mock.nodes[i], 1, &mock.nodes[hosts + i / HOSTS_A_LEAF],
			  i % HOSTS_A_LEAF + 1);
	for (size_t i = 0; i < leaves; i++)
		mock_join(&mock.nodes[hosts + i], HOSTS_A_LEAF + 1, &mock.nodes[hosts + leaves],
			  i + 1);
	return fabric;
}
