// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The server's side of run_ask_server(). */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utlist.h>

#include "util/container.h"
#include "server.h"

/* Anyone can connect and stay silent, and each who does takes a descriptor. */
#define MOST_CLIENTS 64

struct client {
	struct watch watch;
	struct client *prev, *next;
};

static request_handler *handlers[RUN_SERVICES];
static u8 secret[RUN_SECRET_SIZE];
static struct client *clients; /* the oldest first */
static u32 client_count;
/* It is given up for a client that would otherwise wait for ever, when no descriptor is left. */
static int spare = -1;

void requests_serve(enum run_service service, request_handler *handler)
{
	handlers[service] = handler;
}

static void send_answer(int client, int error, struct run_answer *answer)
{
	struct run_answer_header header = { .error = error };
	struct iovec pieces[] = { { &header, sizeof(header) }, { answer->bytes, answer->size } };
	struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 2 };
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8))) = {};

	memcpy(header.secret, run_get()->server_secret, sizeof(header.secret));
	if (answer->file >= 0) {
		message.msg_control = control;
		message.msg_controllen = sizeof(control);
		*CMSG_FIRSTHDR(&message) = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(int)),
							     .cmsg_level = SOL_SOCKET,
							     .cmsg_type = SCM_RIGHTS };
		memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &answer->file, sizeof(int));
	}
	sendmsg(client, &message, MSG_NOSIGNAL);
	if (answer->file >= 0)
		close(answer->file);
}

static void hang_up(struct client *client)
{
	loop_remove(&client->watch);
	DL_DELETE(clients, client);
	client_count--;
	free(client);
}

static void take_request(struct watch *client)
{
	u8 request[RUN_MAX_MESSAGE] __attribute__((aligned(8)));
	struct run_request_header header;
	struct iovec pieces[] = { { &header, sizeof(header) }, { request, sizeof(request) } };
	struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 2 };
	ssize_t size = recvmsg(client->fd, &message, 0);
	struct run_answer answer = { .file = -1 };
	int error = EOPNOTSUPP;

	if (size < 0 && errno == EAGAIN)
		return;
	if (size >= (ssize_t)sizeof(header) && run_is_same_secret(header.secret, secret)) {
		if (header.service < RUN_SERVICES && handlers[header.service])
			error = handlers[header.service](request, size - sizeof(header), &answer);
		send_answer(client->fd, error, &answer);
	}
	hang_up(CONTAINER_OF(client, struct client, watch));
}

static void take_client(struct watch *listener)
{
	struct client *client;
	int fd;

	if (client_count == MOST_CLIENTS)
		hang_up(clients);
	if (spare < 0)
		spare = open("/", O_PATH | O_CLOEXEC);
	fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	if (fd < 0 && errno == EMFILE && spare >= 0) {
		close(spare);
		spare = -1;
		fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	}
	if (fd < 0)
		return;
	client = malloc(sizeof(*client));
	if (client) {
		client->watch = (struct watch){ .fd = fd, .ready = take_request };
		if (!loop_add(&client->watch)) {
			DL_APPEND(clients, client);
			client_count++;
			return;
		}
	}
	free(client);
	close(fd);
}

int requests_listen(int listener)
{
	static struct watch watch = { .ready = take_client };

	memcpy(secret, run_get()->secret, sizeof(secret));
	watch.fd = listener;
	return loop_add(&watch);
}
