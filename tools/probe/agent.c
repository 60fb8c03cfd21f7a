// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt-probe, which "hwcnt probe" becomes on each host. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <probe_hosts.h>
#include <prober.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "launcher/agent.h"
#include "options.h"
#include "reading/scope.h"
#include "util/array.h"

struct order {
	char *data; /* NULL after the last */
	size_t size;
};

static int order_pipe[2];

/* A large order takes long to read, and probes must be received meanwhile. */
static void *read_orders(void *unused)
{
	struct order order;

	do {
		order.data = agent_receive(&order.size);
		if (write(order_pipe[1], &order, sizeof(order)) != sizeof(order))
			err(EXIT_FAILURE, "cannot pass an order on");
	} while (order.data);
	return NULL;
}

static char *receive_order(struct probe_uplink *uplink, size_t *size)
{
	struct order order;

	if (TEMP_FAILURE_RETRY(read(uplink->fd, &order, sizeof(order))) != sizeof(order))
		err(EXIT_FAILURE, "cannot take an order");
	*size = order.size;
	return order.data;
}

static void send_answer(struct probe_uplink *uplink, const void *data, size_t size)
{
	agent_send(data, size);
}

static struct probe_uplink open_uplink(void)
{
	pthread_t reader;

	if (pipe2(order_pipe, O_CLOEXEC))
		err(EXIT_FAILURE, "cannot make a pipe");
	if (pthread_create(&reader, NULL, read_orders, NULL) || pthread_detach(reader))
		errx(EXIT_FAILURE, "cannot start a thread");
	return (struct probe_uplink){ order_pipe[0], receive_order, send_answer };
}

/* Spells the selection out, since it may exclude ports and name interfaces. */
static char **list_selected_ports(struct reading *reading, size_t *count)
{
	struct hwcnt_snapshot *snapshot;
	char **ports = NULL;

	*count = 0;
	if (!*reading->device_globs && !reading->excludes)
		return NULL;
	/* Reading a card's counters would take time. */
	if (hwcnt_reader_select_counter(reading->reader, ""))
		errx(EXIT_FAILURE, "out of memory");
	snapshot = reading_take_first(reading);
	for_each_scope(scope, snapshot) {
		char **port = scope.port ? must(APPEND(ports, *count)) : NULL;

		if (port)
			*port = must(strdup(scope_name(&scope).chars));
	}
	hwcnt_snapshot_free(snapshot);
	if (!*count)
		errx(EXIT_FAILURE, "the selection leaves no RDMA port");
	return ports;
}

static struct prober *open_prober(int argc, char **argv)
{
	struct reading reading;
	const struct probe_request request = probe_parse(&reading, argc, argv, true);
	struct prober_options options = { .gid_index = request.gid_index };
	struct prober *prober;
	char **ports;
	int error;

	reading_select_devices(&reading, argc, argv);
	ports = list_selected_ports(&reading, &options.device_count);
	options.devices = (const char *const *)ports;
	error = prober_open(&options, &prober);
	if (error)
		errx(EXIT_FAILURE, "cannot open the RDMA ports: %s", strerror(-error));
	for (size_t i = 0; i < options.device_count; i++)
		free(ports[i]);
	free(ports);
	reading_finish(&reading);
	return prober;
}

int main(int argc, char **argv)
{
	struct probe_uplink uplink;
	struct prober *prober;
	int error;

	argv = agent_start(&argc, argv);
	if (!argv)
		errx(EXIT_USAGE, "this program is only for 'hwcnt probe' to start");
	/*
	 * First, since srun holds up every host's input for one that does not read, as in a driver.
	 */
	uplink = open_uplink();
	prober = open_prober(argc, argv);
	error = probe_serve(prober, &uplink);
	prober_close(prober);
	if (error == -ENOMSG)
		errx(EXIT_FAILURE,
		     "the launcher must copy its input to every host, as srun and clush do");
	if (error)
		errx(EXIT_FAILURE, "cannot probe: %s", strerror(-error));
	/* exit() would touch standard input, which the thread still reads. */
	_exit(EXIT_SUCCESS);
}
