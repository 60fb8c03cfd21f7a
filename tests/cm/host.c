// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>

#include <infiniband/verbs.h>

#include "host.h"

struct host host;
static struct run run;

static u64 now_ns(void)
{
	return host.now_ns;
}

static int claim_address(const union hwcnt_address *address)
{
	return run_find_gid(&run, address) < 0 ? EADDRNOTAVAIL : 0;
}

static int find_source(const union hwcnt_address *destination, u32 scope,
		       union hwcnt_address *source)
{
	return run_get_gid(&run, run_address_is_ipv4(destination), source) ? 0 : ENETUNREACH;
}

static u8 path_mtu(void)
{
	return IBV_MTU_2048;
}

static int prepare(void)
{
	return 0;
}

static void send_mad(const struct roce_address *address, const u8 mad[CM_MAD_SIZE])
{
	if (host.mad_count == HOST_MAX_MADS)
		return;
	host.mads[host.mad_count].address = *address;
	memcpy(host.mads[host.mad_count++].bytes, mad, CM_MAD_SIZE);
}

static void set_readable(void *owner, bool is_readable)
{
	bool *state = owner;

	if (*state == is_readable)
		abort();
	*state = is_readable;
}

void host_reopen_channel(u32 channel)
{
	if (host.channels[channel])
		cm_close_channel(host.channels[channel]);
	host.channels[channel] = cm_open_channel(host.cm, channel, &host.is_readable[channel]);
}

void host_start(void)
{
	static const struct cm_host ops = { &run,     now_ns,  claim_address, find_source,
					    path_mtu, prepare, send_mad,      set_readable };

	run_set_addresses(&run, 0, run_default_mac);
	host = (struct host){ .cm = cm_create(&ops, 1), .now_ns = 1 };
	for (u32 channel = 0; channel < HOST_CHANNELS; channel++)
		host_reopen_channel(channel);
}

int host_execute(u32 channel, u32 command, const void *arguments, size_t size)
{
	struct cm_request request = { .channel = channel,
				      .command = command,
				      .room = CM_MAX_MESSAGE };

	memcpy(request.arguments, arguments, size);
	return cm_execute(host.cm, &request, &host.response);
}

bool host_take_mad(struct sent_mad *mad)
{
	if (!host.mad_count)
		return false;
	*mad = host.mads[0];
	memmove(host.mads, host.mads + 1, --host.mad_count * sizeof(*mad));
	return true;
}

void host_deliver(const struct sent_mad *mad)
{
	struct roce_address reply = mad->address;

	reply.source = mad->address.destination;
	reply.destination = mad->address.source;
	cm_receive(host.cm, &reply, mad->bytes);
}

bool host_await_timer(void)
{
	u64 due_ns = cm_run_timers(host.cm);

	if (!due_ns)
		return false;
	host.now_ns = due_ns;
	cm_run_timers(host.cm);
	return true;
}
