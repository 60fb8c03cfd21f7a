// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <utlist.h>

#include "clients.h"
#include "common/output.h"
#include "common/ticker.h"

#define MAX_CLIENTS 512
#define MAX_SCRAPES 16
#define CLOSING_SOCKETS 16
/* Without these, a reading would fail for want of a descriptor. */
#define RESERVED_FILES 32
#define PIECE_SIZE 8192
#define NS_PER_MS UINT64_C(1000000)
/* The kernel times a socket's data in ticks, of up to 10 ms. Allow for two. */
#define TICK_ERROR_NS (20 * NS_PER_MS)

struct shared_scrape {
	struct scrape scrape; /* never advanced: each client writes from a copy */
	uint64_t start_ns;
	unsigned int users;
};

struct client {
	struct clients *clients;
	int fd;
	bool is_dropped; /* and so in no list */
	struct client *prev, *next;

	struct shared_scrape *shared; /* NULL between answers */
	struct scrape scrape;
	bool has_more;
	FILE *out;
	char *text;
	size_t size;
	size_t sent;
};

void clients_init(struct clients *clients, struct exporter *exporter)
{
	const unsigned int others = RESERVED_FILES + CLOSING_SOCKETS;
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files))
		err(EXIT_FAILURE, "cannot get the limit of open files");
	if (files.rlim_cur <= others)
		errx(EXIT_FAILURE, "the limit of open files is %ju, and must be over %u",
		     (uintmax_t)files.rlim_cur, others);
	*clients = (struct clients){ .exporter = exporter, .limit = MAX_CLIENTS };
	if (files.rlim_cur - others < MAX_CLIENTS)
		clients->limit = files.rlim_cur - others;
}

unsigned int clients_max_sockets(const struct clients *clients)
{
	return clients->limit + CLOSING_SOCKETS;
}

static void put_scrape(struct clients *clients, struct shared_scrape **holder)
{
	struct shared_scrape *shared = *holder;

	*holder = NULL;
	if (!shared || --shared->users)
		return;
	scrape_finish(&shared->scrape);
	free(shared);
	clients->scrapes--;
}

void clients_finish(struct clients *clients)
{
	put_scrape(clients, &clients->latest);
}

void client_end_metrics(struct client *client)
{
	if (!client->shared)
		return;
	fclose(client->out);
	free(client->text);
	put_scrape(client->clients, &client->shared);
}

static void drop(struct client *client)
{
	if (client->is_dropped)
		return;
	client_end_metrics(client);
	DL_DELETE(client->clients->list, client);
	client->clients->count--;
	client->is_dropped = true;
}

/* The HTTP library closes the socket when it sees this. */
static void hang_up(struct client *client)
{
	/* A reset frees what is unsent, and keeps half an answer from passing for a whole one. */
	const struct linger reset = { .l_onoff = 1 };

	setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	shutdown(client->fd, SHUT_RDWR);
	drop(client);
}

static void mark_active(struct client *client)
{
	DL_DELETE(client->clients->list, client);
	DL_APPEND(client->clients->list, client);
}

struct client *client_add(struct clients *clients, int fd)
{
	struct client *client = must(malloc(sizeof(*client)));

	/* Or else the kernel would take megabytes on behalf of a client that does not read. */
	setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){ PIECE_SIZE }, sizeof(int));
	if (clients->count == clients->limit)
		hang_up(clients->list);
	*client = (struct client){ .clients = clients, .fd = fd };
	DL_APPEND(clients->list, client);
	clients->count++;
	return client;
}

void client_remove(struct client *client)
{
	drop(client);
	free(client);
}

/* A reading that began after the request came is as fresh as one made for it alone. */
static bool asked_before(const struct client *client, uint64_t time_ns)
{
	uint64_t now_ns = monotonic_ns();
	struct tcp_info info;

	return !getsockopt(client->fd, IPPROTO_TCP, TCP_INFO, &info,
			   &(socklen_t){ sizeof(info) }) &&
	       info.tcpi_last_data_recv * NS_PER_MS > now_ns - time_ns + TICK_ERROR_NS;
}

static int renew_latest(struct clients *clients)
{
	struct shared_scrape *shared = must(malloc(sizeof(*shared)));
	struct client *client, *next;
	int error;

	put_scrape(clients, &clients->latest);
	DL_FOREACH_SAFE(clients->list, client, next) {
		if (clients->scrapes < MAX_SCRAPES)
			break;
		if (client->shared)
			hang_up(client);
	}
	*shared = (struct shared_scrape){ .start_ns = monotonic_ns(), .users = 1 };
	error = scrape_start(&shared->scrape, clients->exporter);
	if (error) {
		free(shared);
		return error;
	}
	clients->latest = shared;
	clients->scrapes++;
	return 0;
}

int client_start_metrics(struct client *client)
{
	struct clients *clients = client->clients;

	if (client->is_dropped)
		return -ECONNRESET;
	if (!clients->latest || !asked_before(client, clients->latest->start_ns)) {
		int error = renew_latest(clients);

		if (error)
			return error;
	}
	mark_active(client);
	client->shared = clients->latest;
	client->shared->users++;
	client->scrape = client->shared->scrape;
	client->has_more = true;
	client->out = must(open_memstream(&client->text, &client->size));
	client->size = client->sent = 0;
	return 0;
}

ssize_t client_read_metrics(struct client *client, char *buffer, size_t room)
{
	if (!client->shared)
		return -1;
	mark_active(client);
	if (client->sent == client->size) {
		if (!client->has_more)
			return 0;
		rewind(client->out);
		client->sent = 0;
		while (client->has_more && ftell(client->out) < PIECE_SIZE)
			client->has_more = scrape_write_more(&client->scrape, client->out);
		if (fflush(client->out) || ferror(client->out))
			return -1;
	}
	if (room > client->size - client->sent)
		room = client->size - client->sent;
	memcpy(buffer, client->text + client->sent, room);
	client->sent += room;
	return (ssize_t)room;
}
