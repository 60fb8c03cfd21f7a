// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The server's socket has an abstract name. Anyone can reach it, and anyone can take the name in
 * another network namespace or once the server has been killed. Hence a secret for each direction.
 */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "hwcnt_run_request.h"

/* The server hangs up on a client that is slow to ask while many others connect. */
#define HUNG_UP (-1)
#define MOST_ATTEMPTS 100

bool run_is_same_secret(const u8 a[RUN_SECRET_SIZE], const u8 b[RUN_SECRET_SIZE])
{
	u8 difference = 0;

	for (size_t i = 0; i < RUN_SECRET_SIZE; i++)
		difference |= a[i] ^ b[i];
	return !difference;
}

static socklen_t name_socket(const struct run *run, struct sockaddr_un *address)
{
	int length = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1,
			      "hwcnt-run-%016" PRIx64, (uint64_t)run->server_name);

	address->sun_family = AF_UNIX;
	address->sun_path[0] = '\0';
	return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

int run_listen(struct run *run)
{
	struct sockaddr_un address;
	int listener;

	if (getrandom(&run->server_name, sizeof(run->server_name), 0) < 0 ||
	    getrandom(run->secret, sizeof(run->secret), 0) < 0 ||
	    getrandom(run->server_secret, sizeof(run->server_secret), 0) < 0)
		return -1;
	listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0)
		return -1;
	if (!bind(listener, (struct sockaddr *)&address, name_socket(run, &address)) &&
	    !listen(listener, SOMAXCONN))
		return listener;
	close(listener);
	return -1;
}

static int send_request(int server, enum run_service service, const void *request, size_t size)
{
	struct run_request_header header = { .service = service };
	struct iovec pieces[] = { { &header, sizeof(header) }, { (void *)request, size } };
	const struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 2 };
	const struct run *run = run_get();
	struct sockaddr_un address;
	socklen_t length;

	if (!run)
		return ENODEV;
	memcpy(header.secret, run->secret, sizeof(header.secret));
	length = name_socket(run, &address);
	if (TEMP_FAILURE_RETRY(connect(server, (struct sockaddr *)&address, length)))
		return ENODEV;
	if (TEMP_FAILURE_RETRY(sendmsg(server, &message, MSG_NOSIGNAL)) < 0)
		return errno == EFAULT ? EFAULT : HUNG_UP;
	return 0;
}

static int receive_answer(int server, struct run_answer *answer)
{
	struct run_answer_header header;
	struct iovec pieces[] = { { &header, sizeof(header) }, { answer->bytes, RUN_MAX_MESSAGE } };
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8)));
	struct msghdr message = { .msg_iov = pieces,
				  .msg_iovlen = 2,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	ssize_t size = TEMP_FAILURE_RETRY(recvmsg(server, &message, MSG_CMSG_CLOEXEC));
	int file = -1;

	if (size <= 0)
		return HUNG_UP;
	if (CMSG_FIRSTHDR(&message))
		memcpy(&file, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(file));
	if (size < (ssize_t)sizeof(header) ||
	    !run_is_same_secret(header.secret, run_get()->server_secret)) {
		if (file >= 0)
			close(file);
		return ENODEV;
	}
	if (message.msg_flags & MSG_CTRUNC)
		return EMFILE;
	answer->file = file;
	answer->size = size - sizeof(header);
	return header.error;
}

static int ask(enum run_service service, const void *request, size_t size,
	       struct run_answer *answer)
{
	int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), error;

	if (server < 0)
		return errno;
	error = send_request(server, service, request, size) ?: receive_answer(server, answer);
	close(server);
	return error;
}

int run_ask_server(enum run_service service, const void *request, size_t size,
		   struct run_answer *answer)
{
	int cancel_state, error = HUNG_UP;

	answer->size = 0;
	answer->file = -1;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	for (int attempt = 0; attempt < MOST_ATTEMPTS && error == HUNG_UP; attempt++)
		error = ask(service, request, size, answer);
	pthread_setcancelstate(cancel_state, NULL);
	return error == HUNG_UP ? ENODEV : error;
}
