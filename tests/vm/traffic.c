// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * traffic tcp|tcp-big|udp|udp-gso NAMESPACE LOCAL_ADDRESS REMOTE_ADDRESS
 *   Sends data both ways between port 5000 here and port 5000 in NAMESPACE, and returns when all
 *   of it has arrived. With tcp-big, a burst is longer than an IP packet can be.
 * traffic mark INTERFACE
 *   Sends one frame of type 0x88b5 that holds the words "end of capture".
 * traffic roce INTERFACE COUNT OPCODE TOS
 *   Sends RoCEv2 frames of 100 bytes, with a wrong ICRC. A datagram is from QP 5.
 * traffic flood INTERFACE
 *   Sends frames for a minute, whatever happens to the interface.
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "packet_socket.h"

enum {
	ROUNDS = 12,
	SEGMENT_SIZE = 1000,
	/* A multiple of no segment size, so that a buffer's last segment is a short one. */
	BURST_SIZE = 30001,
	BIG_BURST_SIZE = 100001,
	ARRIVAL_TIMEOUT_MS = 3000,
	FLOOD_SECONDS = 60,
};

static char payload[BIG_BURST_SIZE];

static int check(ssize_t result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return (int)result;
}

static void enter_namespace(const char *name)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/run/netns/%s", name);
	fd = check(open(path, O_RDONLY), path);
	check(setns(fd, CLONE_NEWNET), "setns");
	close(fd);
}

static void set_option(int fd, int level, int name, int value)
{
	check(setsockopt(fd, level, name, &value, sizeof(value)), "setsockopt");
}

static int bound_socket(const char *address, int type)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = type }, *info;
	int error = getaddrinfo(address, "5000", &hints, &info);
	int fd;

	if (error)
		errx(1, "%s: %s", address, gai_strerror(error));
	fd = check(socket(info->ai_family, type, 0), "socket");
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	check(bind(fd, info->ai_addr, info->ai_addrlen), address);
	freeaddrinfo(info);
	return fd;
}

static void connect_to(int fd, int peer)
{
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);

	check(getsockname(peer, (struct sockaddr *)&address, &size), "getsockname");
	check(connect(fd, (struct sockaddr *)&address, size), "connect");
}

static void transfer(int from, int to, size_t size)
{
	struct pollfd arrival = { .fd = to, .events = POLLIN };

	if ((size_t)check(send(from, payload, size, 0), "send") != size)
		errx(1, "short send");
	while (size) {
		if (!check(poll(&arrival, 1, ARRIVAL_TIMEOUT_MS), "poll"))
			errx(1, "no data arrived");
		size -= check(recv(to, payload, size, 0), "recv");
	}
}

static void exchange(int local, int remote, size_t size)
{
	for (size_t round = 0; round < ROUNDS; round++) {
		transfer(local, remote, size - 37 * round);
		transfer(remote, local, size - 41 * round);
	}
}

static void wait_until_closed(int fd)
{
	struct tcp_info info;
	socklen_t size = sizeof(info);

	do {
		usleep(1000);
		check(getsockopt(fd, SOL_TCP, TCP_INFO, &info, &size), "TCP_INFO");
	} while (info.tcpi_state != TCP_CLOSE);
}

static void run_tcp(int local, int listener, int burst)
{
	int remote;

	/* One thread plays both ends, so a whole burst must fit in the sender's buffer. */
	set_option(local, SOL_SOCKET, SO_SNDBUF, 4 * burst);
	set_option(listener, SOL_SOCKET, SO_SNDBUF, 4 * burst);
	/* TCP fills a buffer up to half the peer's window, which a slow guest would never grow. */
	set_option(local, SOL_SOCKET, SO_RCVBUFFORCE, 16 * burst);
	set_option(listener, SOL_SOCKET, SO_RCVBUFFORCE, 16 * burst);
	check(listen(listener, 1), "listen");
	connect_to(local, listener);
	remote = check(accept(listener, NULL, NULL), "accept");
	exchange(local, remote, burst);

	/* The last frame is the ACK that closes the remote end. */
	check(shutdown(local, SHUT_WR), "shutdown");
	check(recv(remote, payload, 1, 0), "recv");
	check(shutdown(remote, SHUT_WR), "shutdown");
	wait_until_closed(remote);
}

static void offload_udp(int fd)
{
	set_option(fd, SOL_UDP, UDP_SEGMENT, SEGMENT_SIZE);
	set_option(fd, SOL_UDP, UDP_GRO, 1);
}

static void run_udp(int local, int remote, bool gso)
{
	connect_to(local, remote);
	connect_to(remote, local);
	if (gso) {
		offload_udp(local);
		offload_udp(remote);
	}
	exchange(local, remote, gso ? BURST_SIZE : SEGMENT_SIZE);
}

static void run_sockets(const char *kind, const char *namespace, const char *local_address,
			const char *remote_address)
{
	int type = strncmp(kind, "tcp", 3) == 0 ? SOCK_STREAM : SOCK_DGRAM;
	int local = bound_socket(local_address, type);
	int remote;

	enter_namespace(namespace);
	remote = bound_socket(remote_address, type);
	if (type == SOCK_STREAM)
		run_tcp(local, remote, strcmp(kind, "tcp-big") == 0 ? BIG_BURST_SIZE : BURST_SIZE);
	else
		run_udp(local, remote, strcmp(kind, "udp-gso") == 0);
}

static void mark(const char *interface)
{
	static const char frame[60] = "\xff\xff\xff\xff\xff\xff\x02\0\0\0\0\xff\x88\xb5"
				      "end of capture";

	check(send(packet_socket(interface), frame, sizeof(frame), 0), "send");
}

static void flood(const char *interface)
{
	time_t end = time(NULL) + FLOOD_SECONDS;
	int fd = packet_socket(interface);
	struct frame frame;

	frame_build(&frame, &(struct frame_desc){});
	/* An emulated guest has little CPU to spare, so the frames come in bursts. */
	while (time(NULL) < end) {
		for (int i = 0; i < 16; i++)
			send(fd, frame.data, frame.length, 0);
		usleep(2000);
	}
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "";

	if (argc == 3 && !strcmp(kind, "mark"))
		mark(argv[2]);
	else if (argc == 3 && !strcmp(kind, "flood"))
		flood(argv[2]);
	else if (argc == 6 && !strcmp(kind, "roce"))
		send_roce(argv[2], strtol(argv[3], NULL, 0), strtol(argv[4], NULL, 0),
			  strtol(argv[5], NULL, 0));
	else if (argc == 5 && (!strcmp(kind, "tcp") || !strcmp(kind, "tcp-big") ||
			       !strcmp(kind, "udp") || !strcmp(kind, "udp-gso")))
		run_sockets(kind, argv[2], argv[3], argv[4]);
	else
		errx(2, "usage: traffic tcp|tcp-big|udp|udp-gso NAMESPACE LOCAL REMOTE\n"
			"       traffic roce INTERFACE COUNT OPCODE TOS\n"
			"       traffic mark|flood INTERFACE");
	return 0;
}
