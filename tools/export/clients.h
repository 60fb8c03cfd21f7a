/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Shares connections and snapshots out among the clients. Both are bounded, and when one runs out,
 * the client that has been quiet for longest makes room. So idle and slow ones keep nobody waiting.
 */
#ifndef HWCNT_CLIENTS_H
#define HWCNT_CLIENTS_H

#include <sys/types.h>

#include "metrics.h"

struct client;

struct clients {
	struct exporter *exporter;
	unsigned int limit;
	unsigned int count;
	struct client *list; /* the quietest first */
	struct shared_scrape *latest;
	unsigned int scrapes;
};

/* Exits if the limit of open files leaves no room. */
void clients_init(struct clients *clients, struct exporter *exporter);
/* After the last client has been removed. */
void clients_finish(struct clients *clients);
/* The sockets that may be open, with those that were hung up on and are not yet closed. */
unsigned int clients_max_sockets(const struct clients *clients);

struct client *client_add(struct clients *clients, int fd);
void client_remove(struct client *client);

/* Returns 0 or a negative errno. */
int client_start_metrics(struct client *client);
/* Returns the bytes that it gave, 0 at the end, or -1 if the answer cannot be completed. */
ssize_t client_read_metrics(struct client *client, char *buffer, size_t room);
void client_end_metrics(struct client *client);

#endif
