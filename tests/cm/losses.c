// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whatever MADs are lost or repeated, each side of a connection gets each of its events once. */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>

#include <rdma/rdma_user_cm.h>

#include "host.h"

#define CHECK(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))
#define EXECUTE(side, command, type, ...)                             \
	CHECK(!host_execute(side, RDMA_USER_CM_CMD_##command,         \
			    &(struct rdma_ucm_##type){ __VA_ARGS__ }, \
			    sizeof(struct rdma_ucm_##type)))

enum side {
	ACTIVE,
	PASSIVE
};

/* As in enum rdma_cm_event_type. */
enum {
	REQUEST = 4,
	RESPONSE,
	UNREACHABLE = 7,
	ESTABLISHED = 9,
	DISCONNECTED,
	TIMEWAIT_EXIT = 15
};

static unsigned int seed, percent_lost, mads_sent;

static u32 create_id(enum side side, u16 space)
{
	u32 id;

	EXECUTE(side, CREATE_ID, create_id, .uid = 1, .ps = space);
	memcpy(&id, host.response.bytes, sizeof(id));
	return id;
}

/* False once nothing more can happen. */
static bool step(void)
{
	struct sent_mad mad;

	if (!host_take_mad(&mad))
		return host_await_timer();
	mads_sent++;
	if ((unsigned int)rand_r(&seed) % 100 < percent_lost)
		return true;
	host_deliver(&mad);
	if (!(rand_r(&seed) % 4))
		host_deliver(&mad);
	return true;
}

static struct rdma_ucm_event_resp expect(enum side side, u32 type)
{
	struct rdma_ucm_event_resp event;

	while (!host.is_readable[side])
		CHECK(step());
	EXECUTE(side, GET_EVENT, get_event, .response = 1);
	memcpy(&event, host.response.bytes, sizeof(event));
	if (event.event != type)
		errx(1, "side %d got event %u instead of %u", side, event.event, type);
	return event;
}

static const struct sockaddr_in6 address = { .sin6_family = AF_INET6,
					     .sin6_port = 1,
					     .sin6_addr = IN6ADDR_LOOPBACK_INIT };

static void start_listening(u16 space, u32 backlog)
{
	u32 id = create_id(PASSIVE, space);

	EXECUTE(PASSIVE, BIND_IP, bind_ip, .id = id, .addr = address);
	EXECUTE(PASSIVE, LISTEN, listen, .id = id, .backlog = backlog);
}

static u32 ask(u16 space)
{
	u32 id;

	id = create_id(ACTIVE, space);
	EXECUTE(ACTIVE, RESOLVE_IP, resolve_ip, .id = id, .dst_addr = address);
	expect(ACTIVE, 0);
	EXECUTE(ACTIVE, RESOLVE_ROUTE, resolve_route, .id = id);
	expect(ACTIVE, 2);
	EXECUTE(ACTIVE, CONNECT, connect, .id = id, .conn_param = { .qp_num = 17, .valid = 1 });
	return id;
}

static u32 start_connecting(u16 space)
{
	host_start();
	start_listening(space, 0);
	return ask(space);
}

static u32 accept_request(void)
{
	u32 id = expect(PASSIVE, REQUEST).id;

	EXECUTE(PASSIVE, ACCEPT, accept, .uid = 2, .id = id,
		.conn_param = { .qp_num = 18, .valid = 1 });
	return id;
}

static void finish(void)
{
	while (step())
		continue;
	CHECK(!host.is_readable[ACTIVE] && !host.is_readable[PASSIVE]);
	cm_destroy(host.cm);
}

static void test_connection(bool do_both_disconnect_at_once)
{
	u32 active = start_connecting(RDMA_PS_TCP), passive = accept_request();

	CHECK(expect(ACTIVE, RESPONSE).param.conn.qp_num == 18);
	EXECUTE(ACTIVE, ACCEPT, accept, .id = active);
	expect(PASSIVE, ESTABLISHED);
	EXECUTE(ACTIVE, DISCONNECT, disconnect, .id = active);
	if (do_both_disconnect_at_once)
		EXECUTE(PASSIVE, DISCONNECT, disconnect, .id = passive);
	CHECK(!expect(PASSIVE, DISCONNECTED).status);
	EXECUTE(PASSIVE, DISCONNECT, disconnect, .id = passive);
	CHECK(!expect(ACTIVE, DISCONNECTED).status);
	expect(ACTIVE, TIMEWAIT_EXIT);
	expect(PASSIVE, TIMEWAIT_EXIT);
	finish();
}

static void test_datagram_service(void)
{
	start_connecting(RDMA_PS_UDP);
	accept_request();
	CHECK(expect(ACTIVE, ESTABLISHED).param.ud.qp_num == 18);
	finish();
}

static void test_silent_peer(u16 space)
{
	percent_lost = 100;
	mads_sent = 0;
	start_connecting(space);
	CHECK((int)expect(ACTIVE, UNREACHABLE).status == -ETIMEDOUT);
	CHECK(mads_sent == 16);
	finish();
}

/* Each MRA gives the program a minute more than the 69 seconds of all retries. */
static void test_slow_program(void)
{
	percent_lost = 0;
	start_connecting(RDMA_PS_TCP);
	while (host.now_ns < 300 * NS_PER_SECOND)
		CHECK(step());
	accept_request();
	expect(ACTIVE, RESPONSE);
	cm_destroy(host.cm);
}

static void deliver_all(void)
{
	struct sent_mad mad;

	while (host_take_mad(&mad))
		host_deliver(&mad);
}

static void test_late_listener(void)
{
	u32 impatient;

	host_start();
	impatient = ask(RDMA_PS_TCP);
	ask(RDMA_PS_TCP);
	EXECUTE(ACTIVE, DESTROY_ID, destroy_id, .id = impatient);
	deliver_all();
	start_listening(RDMA_PS_TCP, 0);
	CHECK(host.is_readable[PASSIVE]);
	accept_request();
	CHECK(!host.is_readable[PASSIVE]);
	expect(ACTIVE, RESPONSE);
	cm_destroy(host.cm);
}

static void test_backlog(void)
{
	host_start();
	start_listening(RDMA_PS_TCP, 1);
	ask(RDMA_PS_TCP);
	ask(RDMA_PS_TCP);
	deliver_all();
	expect(PASSIVE, REQUEST);
	CHECK(!host.is_readable[PASSIVE] && !host.mad_count);
	expect(PASSIVE, REQUEST);
	cm_destroy(host.cm);
}

int main(void)
{
	percent_lost = 25;
	for (unsigned int round = 0; round < 200; round++) {
		seed = round;
		test_connection(round % 2);
		test_datagram_service();
	}
	test_silent_peer(RDMA_PS_TCP);
	test_silent_peer(RDMA_PS_UDP);
	test_slow_program();
	test_late_listener();
	test_backlog();
	return 0;
}
