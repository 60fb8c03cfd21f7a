// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit_status.h"
#include "common/text.h"
#include "listener.h"

static struct addrinfo *resolve(const char *address)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	int bracket = colon && address[0] == '[' && colon[-1] == ']';
	struct text host = text_format("127.0.0.1");
	struct addrinfo *found;
	int error;

	if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX)
		errx(EXIT_USAGE, "--listen: '%s' does not end in a port, as 0.0.0.0:9877 does",
		     text_printable(address).chars);
	if (colon == address)
		host = text_format("0.0.0.0");
	else if (colon)
		host = text_format("%.*s", (int)(colon - address) - 2 * bracket, address + bracket);
	error = getaddrinfo(host.chars, port, &hints, &found);
	if (error)
		errx(EXIT_FAILURE, "--listen: %s: %s", text_printable(host.chars).chars,
		     gai_strerror(error));
	return found;
}

int listen_on(const char *address, const char *scheme)
{
	struct addrinfo *found = resolve(address);
	int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	char host[NI_MAXHOST], port[NI_MAXSERV];
	bool is_ipv6 = found->ai_family == AF_INET6;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, found->ai_addr, &found->ai_addrlen))
		err(EXIT_FAILURE, "cannot listen on %s", text_printable(address).chars);
	if (!getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof(host), port, sizeof(port),
			 NI_NUMERICHOST | NI_NUMERICSERV))
		warnx(is_ipv6 ? "serving %s://[%s]:%s/metrics" : "serving %s://%s:%s/metrics",
		      scheme, host, port);
	freeaddrinfo(found);
	return fd;
}
