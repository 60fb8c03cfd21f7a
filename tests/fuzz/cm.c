// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Commands and MADs to the connection manager, with time between them. */
#include <errno.h>
#include <netinet/in.h>

#include <rdma/rdma_user_cm.h>

#include "host.h"
#include "target.h"

#define MAD_HEADER_SIZE 24

enum action {
	COMMAND,
	COMMON_COMMAND,
	DELIVER,
	REPEAT,
	DROP,
	CHANGE,
	FORGE,
	WAIT,
	CLOSE,
	ACTIONS
};

struct input {
	const uint8_t *data;
	size_t size;
};

static u8 take_byte(struct input *input)
{
	u8 byte;

	consume(&byte, 1, &input->data, &input->size);
	return byte;
}

/* Most bytes of a valid message are 0, so the input names a few and their places. */
static void scatter(struct input *input, u8 *bytes, size_t size)
{
	for (u8 count = take_byte(input) % 16; count; count--) {
		size_t place = take_byte(input);

		if (size > 256 && count % 2)
			place += 256;
		bytes[place] = take_byte(input);
	}
}

static void execute(struct cm_request *request, u32 channel)
{
	bool was_readable = host.is_readable[channel];
	int error;

	request->channel = channel;
	error = cm_execute(host.cm, request, &host.response);
	REQUIRE(host.response.size <= request->room && host.response.size <= CM_MAX_MESSAGE);
	if (request->command == RDMA_USER_CM_CMD_GET_EVENT && error != ENOSPC)
		REQUIRE(was_readable == !error);
}

/* Gives the fields that a command needs to get anywhere. */
static void make_plausible(struct cm_request *request, u8 choice)
{
	const struct sockaddr_in6 address = { .sin6_family = choice & 0x10 ? AF_INET6 : AF_INET,
					      .sin6_port = choice & 0x20 ? 1 : 2 };
	const struct rdma_ucm_conn_param parameters = { .valid = !(choice & 0x40) };
	u32 id = choice % 8;

#define FILL(command, type, ...)                                                     \
	case RDMA_USER_CM_CMD_##command:                                             \
		memcpy(request->arguments, &(struct rdma_ucm_##type){ __VA_ARGS__ }, \
		       sizeof(struct rdma_ucm_##type));                              \
		break

	switch (request->command) {
		FILL(CREATE_ID, create_id, .uid = 1, .ps = id ? RDMA_PS_UDP : RDMA_PS_TCP);
		FILL(DESTROY_ID, destroy_id, .id = id);
		FILL(BIND_IP, bind_ip, .id = id, .addr = address);
		FILL(RESOLVE_IP, resolve_ip, .id = id, .dst_addr = address);
		FILL(QUERY_ROUTE, query, .id = id);
		FILL(CONNECT, connect, .id = id, .conn_param = parameters);
		FILL(ACCEPT, accept, .uid = 1, .id = id, .conn_param = parameters);
		FILL(INIT_QP_ATTR, init_qp_attr, .id = id, .qp_state = choice >> 4);
		FILL(SET_OPTION, set_option, .id = id, .optname = choice >> 6,
		     .optlen = choice & 0x10 ? 4 : 1);
		FILL(MIGRATE_ID, migrate_id, .id = id);
	default:
		memcpy(request->arguments, &id, sizeof(id));
	}
}

static void command(struct input *input, u32 channel, bool is_common)
{
	struct cm_request request = { .command = take_byte(input) % 32, .room = CM_MAX_MESSAGE };
	u8 choice = take_byte(input);

	request.old_channel = !channel;
	request.option[0] = choice;
	make_plausible(&request, choice);
	if (!is_common) {
		request.room = 4 * take_byte(input);
		scatter(input, request.arguments, sizeof(request.arguments));
	}
	execute(&request, channel);
}

static void pass_mad(struct input *input, enum action action)
{
	struct sent_mad mad;

	if (!host_take_mad(&mad) || action == DROP)
		return;
	if (action == REPEAT)
		host.mads[host.mad_count++] = mad;
	if (action == CHANGE)
		scatter(input, mad.bytes, sizeof(mad.bytes));
	if (action == FORGE) {
		mad.address.source.bytes[12] ^= take_byte(input);
		consume(mad.bytes + MAD_HEADER_SIZE,
			take_byte(input) % (CM_MAD_SIZE - MAD_HEADER_SIZE), &input->data,
			&input->size);
	}
	host_deliver(&mad);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };

	host_start();
	while (input.size) {
		u8 byte = take_byte(&input);
		enum action action = (byte & 0x7f) % ACTIONS;
		u32 channel = byte >> 7;

		if (action == COMMAND || action == COMMON_COMMAND)
			command(&input, channel, action == COMMON_COMMAND);
		else if (action == WAIT)
			host_await_timer();
		else if (action == CLOSE)
			host_reopen_channel(channel);
		else
			pass_mad(&input, action);
	}
	cm_destroy(host.cm);
	REQUIRE(!host.is_readable[0] && !host.is_readable[1]);
	return 0;
}
