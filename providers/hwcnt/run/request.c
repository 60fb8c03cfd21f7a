// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The server's socket has an abstract name, which anyone can reach. Hence the secret. */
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
	    getrandom(run->secret, sizeof(run->secret), 0) < 0)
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
		return errno == EFAULT ? EFAULT : ENODEV;
	return 0;
}

static int receive_answer(int server, struct run_answer *answer)
{
	int error;
	struct iovec pieces[] = { { &error, sizeof(error) }, { answer->bytes, RUN_MAX_MESSAGE } };
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8)));
	struct msghdr message = { .msg_iov = pieces,
				  .msg_iovlen = 2,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	ssize_t size = TEMP_FAILURE_RETRY(recvmsg(server, &message, MSG_CMSG_CLOEXEC));

	if (size < (ssize_t)sizeof(error))
		return ENODEV;
	if (message.msg_flags & MSG_CTRUNC)
		return EMFILE;
	if (CMSG_FIRSTHDR(&message))
		memcpy(&answer->file, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(int));
	answer->size = size - sizeof(error);
	return error;
}

int run_ask_server(enum run_service service, const void *request, size_t size,
		   struct run_answer *answer)
{
	int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), cancel_state, error;

	answer->size = 0;
	answer->file = -1;
	if (server < 0)
		return errno;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	error = send_request(server, service, request, size) ?: receive_answer(server, answer);
	close(server);
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}
