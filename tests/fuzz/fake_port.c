// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <utlist.h>

#include "fake_port.h"
#include "hwcnt_fw.h"
#include "target.h"

#define FRAME_SIZE (HWCNT_MAX_HEADERS_SIZE + HWCNT_MAX_PATH_MTU + HWCNT_MAX_TRAILER_SIZE)

struct roce_port fake_port;

/* Every path has it. */
static const struct hwcnt_route route = {
	.source.bytes = { [10] = 0xff, 0xff, 127, 0, 0, 1 },
	.destination.bytes = { [10] = 0xff, 0xff, 127, 0, 0, 1 },
	.hop_limit = 64,
};

static u32 index_of(const struct roce_endpoint *endpoint)
{
	return endpoint->number - RUN_FIRST_QP;
}

void fake_port_reset(void)
{
	if (!run_get()) {
		REQUIRE(run_create());
		REQUIRE(!run_set_addresses(run_get(), 0, run_default_mac));
	}
	/* One that runs would lie in a QP that has been freed. */
	REQUIRE(!fake_port.timers);
	while (fake_port.count)
		fake_port_remove(fake_port.count - 1);
	fake_port.now_ns = NS_PER_SECOND;
	fake_port.room = UINT32_MAX;
}

void fake_port_set_room(u32 room)
{
	fake_port.room = room;
	for (u32 i = 0; i < FAKE_PORT_ENDPOINTS && fake_port.room; i++) {
		if (!fake_port.waits[i])
			continue;
		fake_port.waits[i] = false;
		fake_port.endpoints[i]->ops->transmit(fake_port.endpoints[i]);
	}
}

bool fake_port_fire_timer(void)
{
	struct roce_timer *earliest = fake_port.timers, *each;

	if (!earliest)
		return false;
	DL_FOREACH(fake_port.timers, each)
		if (each->due_ns < earliest->due_ns)
			earliest = each;
	if (fake_port.now_ns < earliest->due_ns)
		fake_port.now_ns = earliest->due_ns;
	roce_timer_stop(&fake_port, earliest);
	earliest->fire(earliest);
	return true;
}

/* The frame is written and parsed, so a QP sees just what the wire can carry. */
void fake_port_receive(const struct fake_packet *sent)
{
	u32 index = sent->headers.dest_qp - RUN_FIRST_QP;
	struct hwcnt_packet_layout layout;
	struct roce_packet packet = {};
	static u8 written[FRAME_SIZE];
	struct hwcnt_frame frame;
	u8 *data;

	if (index >= FAKE_PORT_ENDPOINTS || !hwcnt_opcodes[sent->headers.opcode].headers)
		return;
	hwcnt_packet_write(written, &route, &sent->headers, sent->payload_size, &layout);
	if (sent->payload)
		memcpy(written + layout.payload, sent->payload, sent->payload_size);
	else
		memset(written + layout.payload, 'x', sent->payload_size);
	hwcnt_packet_pad(written, &layout);
	data = memcpy(malloc(layout.end), written, layout.end);
	frame = hwcnt_whole_frame(data, layout.end, HWCNT_RX);
	if (hwcnt_packet_read(&frame, &packet.route, &packet.headers, &layout)) {
		packet.opcode = &hwcnt_opcodes[packet.headers.opcode];
		packet.ip_header = data + layout.ip;
		packet.payload = data + layout.payload;
		packet.payload_size = layout.padding - layout.payload;
		fake_port.endpoints[index]->ops->receive(fake_port.endpoints[index], &packet);
	}
	free(data);
}

void fake_port_deliver(u32 index)
{
	fake_port_receive(&fake_port.packets[index]);
}

void fake_port_remove(u32 index)
{
	struct fake_packet *packet = &fake_port.packets[index];

	free(packet->payload);
	memmove(packet, packet + 1, (--fake_port.count - index) * sizeof(*packet));
}

int roce_port_get(struct roce_port **port)
{
	*port = &fake_port;
	return 0;
}

void roce_port_lock(struct roce_port *port)
{
}

void roce_port_unlock(struct roce_port *port)
{
}

void roce_port_flush(struct roce_port *port)
{
}

bool roce_port_is_inherited(const struct roce_port *port)
{
	return false;
}

struct run *roce_port_run(const struct roce_port *port)
{
	return run_get();
}

u64 roce_port_now_ns(const struct roce_port *port)
{
	return port->now_ns;
}

void roce_port_count(struct roce_port *port, enum run_counter counter)
{
}

void roce_timer_start(struct roce_port *port, struct roce_timer *timer, u64 due_ns)
{
	if (!timer->due_ns)
		DL_APPEND(port->timers, timer);
	timer->due_ns = due_ns;
}

void roce_timer_stop(struct roce_port *port, struct roce_timer *timer)
{
	if (timer->due_ns)
		// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds a timer that
		// runs
		DL_DELETE(port->timers, timer);
	timer->due_ns = 0;
}

int roce_endpoint_open(struct roce_port *port, struct roce_endpoint *endpoint, u32 number)
{
	u32 index = port->endpoints[0] != NULL;

	port->endpoints[index] = endpoint;
	endpoint->port = port;
	endpoint->number = RUN_FIRST_QP + index;
	return 0;
}

void roce_endpoint_close(struct roce_endpoint *endpoint)
{
	u32 index = index_of(endpoint);

	fake_port.endpoints[index] = NULL;
	fake_port.waits[index] = fake_port.owes[index] = false;
}

void roce_endpoint_reset(struct roce_endpoint *endpoint)
{
}

void roce_endpoint_set_owing(struct roce_endpoint *endpoint, bool owes)
{
	fake_port.owes[index_of(endpoint)] = owes;
}

void roce_endpoint_limit_rnr_retries(struct roce_endpoint *endpoint, bool is_limited)
{
	fake_port.limits_rnr_retries[index_of(endpoint)] = is_limited;
}

bool roce_peer_limits_rnr_retries(const struct roce_endpoint *endpoint,
				  const struct roce_path *path, u32 dest_qp)
{
	return fake_port.limits_rnr_retries[!index_of(endpoint)];
}

bool roce_peer_is_slow(struct roce_endpoint *endpoint, const struct roce_path *path, u32 dest_qp)
{
	return false;
}

int roce_path_init(struct roce_path *path, const struct run *run,
		   const struct roce_address *address, u32 source_qp, u32 dest_qp)
{
	*path = (struct roce_path){ .route = route, .is_local = true };
	return 0;
}

u8 *roce_begin_packet(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	static u8 payload[HWCNT_MAX_PATH_MTU];

	REQUIRE(packet->payload_size <= sizeof(payload));
	REQUIRE(hwcnt_opcodes[packet->headers.opcode].headers);
	if (!packet->never_waits && !fake_port.room) {
		fake_port.waits[index_of(endpoint)] = true;
		return NULL;
	}
	fake_port.room -= !packet->never_waits;
	packet->frame = payload;
	return payload;
}

void roce_end_packet(struct roce_endpoint *endpoint, struct roce_outgoing *packet)
{
	u32 size = packet->payload_size;

	fake_port.sent[index_of(endpoint)]++;
	if (fake_port.count < FAKE_PORT_PACKETS)
		fake_port.packets[fake_port.count++] = (struct fake_packet){
			.headers = packet->headers,
			.payload_size = size,
			.payload = size ? memcpy(malloc(size), packet->frame, size) : NULL,
		};
}
