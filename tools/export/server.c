// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <microhttpd.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "metrics.h"
#include "server.h"

#define BLOCK_SIZE 32768
/* Each may hold a snapshot, so this bounds the memory that slow clients can pin. */
#define MAX_CONNECTIONS 32
#define IDLE_SECONDS 30

struct body {
	struct scrape scrape;
	bool has_more;
	FILE *out;
	char *text;
	size_t size;
	size_t sent;
};

static ssize_t read_body(void *argument, uint64_t position, char *buffer, size_t room)
{
	struct body *body = argument;

	if (body->sent == body->size) {
		if (!body->has_more)
			return MHD_CONTENT_READER_END_OF_STREAM;
		rewind(body->out);
		body->sent = 0;
		while (body->has_more && ftell(body->out) < BLOCK_SIZE / 2)
			body->has_more = scrape_write_more(&body->scrape, body->out);
		if (fflush(body->out) || ferror(body->out))
			return MHD_CONTENT_READER_END_WITH_ERROR;
	}
	if (room > body->size - body->sent)
		room = body->size - body->sent;
	memcpy(buffer, body->text + body->sent, room);
	body->sent += room;
	return (ssize_t)room;
}

static void free_body(void *argument)
{
	struct body *body = argument;

	fclose(body->out);
	free(body->text);
	scrape_finish(&body->scrape);
	free(body);
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned int status,
			       struct MHD_Response *response)
{
	enum MHD_Result result;

	MHD_add_response_header(must(response), MHD_HTTP_HEADER_CONTENT_TYPE, METRICS_CONTENT_TYPE);
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result say(struct MHD_Connection *connection, unsigned int status, const char *line)
{
	struct text text = text_format("%s\n", line);

	return respond(connection, status,
		       MHD_create_response_from_buffer(strlen(text.chars), text.chars,
						       MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result send_metrics(struct exporter *exporter, struct MHD_Connection *connection)
{
	struct body *body = must(calloc(1, sizeof(*body)));
	int error = scrape_start(&body->scrape, exporter);

	if (error) {
		free(body);
		return say(connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
			   text_format("cannot list the RDMA devices: %s", strerror(-error)).chars);
	}
	body->has_more = true;
	body->out = must(open_memstream(&body->text, &body->size));
	return respond(connection, MHD_HTTP_OK,
		       MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_body,
							 body, free_body));
}

static enum MHD_Result answer(void *exporter, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **request)
{
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return say(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.");
	/* To answer the first call, which only has the headers, would close the connection. */
	if (!*request || *upload_size) {
		*request = exporter;
		*upload_size = 0;
		return MHD_YES;
	}
	/* libmicrohttpd would end a HEAD of unknown size with a chunk, which breaks the client. */
	if (!strcmp(url, "/metrics") && !strcmp(method, MHD_HTTP_METHOD_HEAD))
		return say(connection, MHD_HTTP_OK, "");
	if (!strcmp(url, "/metrics"))
		return send_metrics(exporter, connection);
	return say(connection, strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
		   "The metrics are at /metrics.");
}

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

static int listen_on(const char *address)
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
		warnx(is_ipv6 ? "serving http://[%s]:%s/metrics" : "serving http://%s:%s/metrics",
		      host, port);
	freeaddrinfo(found);
	return fd;
}

void serve_metrics(struct exporter *exporter, const char *address)
{
	struct MHD_Daemon *daemon;
	sigset_t stop;
	int received;

	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	daemon = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, answer, exporter,
				  MHD_OPTION_LISTEN_SOCKET, listen_on(address),
				  MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	if (!daemon)
		errx(EXIT_FAILURE, "cannot start the HTTP server");
	sigwait(&stop, &received);
	MHD_stop_daemon(daemon);
}
