// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include <gnutls/abstract.h>
#include <microhttpd.h>

#include "clients.h"
#include "common/output.h"
#include "common/worker.h"
#include "listener.h"
#include "passwords.h"
#include "server.h"
#include "sweeper.h"
#include "tls.h"

#define DEFAULT_ADDRESS "9877"
#define BLOCK_SIZE 16384
#define IDLE_SECONDS 30
#define GRACE_US 500000

/* Only the HTTP library's one thread uses this while that runs. */
struct server {
	struct clients clients;
	struct tls *tls; /* each may be NULL */
	struct passwords *passwords;
};

struct peer {
	struct client *client;
	struct credentials *credentials;
};

static void follow_connection(void *argument, struct MHD_Connection *connection, void **context,
			      enum MHD_ConnectionNotificationCode event)
{
	struct server *server = argument;
	struct peer *peer = *context;

	if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
		client_remove(peer->client);
		credentials_put(peer->credentials);
		free(peer);
		return;
	}
	*context = peer = must(calloc(1, sizeof(*peer)));
	peer->client = client_add(
		&server->clients,
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
	if (server->tls)
		peer->credentials = tls_start_session(
			server->tls,
			MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)
				->tls_session);
}

static struct peer *peer_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

static ssize_t read_body(void *client, uint64_t position, char *buffer, size_t room)
{
	ssize_t size = client_read_metrics(client, buffer, room);

	if (size < 0)
		return MHD_CONTENT_READER_END_WITH_ERROR;
	if (!size)
		return MHD_CONTENT_READER_END_OF_STREAM;
	return size;
}

static void end_request(void *argument, struct MHD_Connection *connection, void **request,
			enum MHD_RequestTerminationCode cause)
{
	client_end_metrics(peer_of(connection)->client);
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned int status,
			       struct MHD_Response *response)
{
	enum MHD_Result result;

	MHD_add_response_header(must(response), MHD_HTTP_HEADER_CONTENT_TYPE, METRICS_CONTENT_TYPE);
	if (status == MHD_HTTP_UNAUTHORIZED)
		result = MHD_queue_basic_auth_fail_response(connection, "hwcnt", response);
	else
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

static enum MHD_Result send_metrics(struct server *server, struct MHD_Connection *connection)
{
	struct peer *peer = peer_of(connection);
	int error = client_start_metrics(peer->client);
	struct MHD_Response *response;

	if (error)
		return say(connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
			   text_format("cannot list the RDMA devices: %s", strerror(-error)).chars);
	response = must(MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_body,
							  peer->client, NULL));
	/* Prometheus keeps its connection for ever, and would never meet the new certificates. */
	if (server->tls && !tls_is_current(server->tls, peer->credentials))
		MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
	return respond(connection, MHD_HTTP_OK, response);
}

static enum admission admit(struct server *server, struct MHD_Connection *connection)
{
	enum admission admission = REFUSED;
	char *name, *password = NULL;

	if (!server->passwords)
		return ADMITTED;
	name = MHD_basic_auth_get_username_password(connection, &password);
	if (name && password)
		admission = passwords_check(server->passwords, name, password);
	MHD_free(name);
	MHD_free(password);
	return admission;
}

static enum MHD_Result answer(void *server, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **request)
{
	enum admission admission;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return say(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.");
	/* To answer the first call, which only has the headers, would close the connection. */
	if (!*request || *upload_size) {
		*request = server;
		*upload_size = 0;
		return MHD_YES;
	}
	admission = admit(server, connection);
	if (admission == POSTPONED)
		return say(connection, MHD_HTTP_TOO_MANY_REQUESTS,
			   "There have been too many wrong passwords. Try again.");
	if (admission != ADMITTED)
		return say(connection, MHD_HTTP_UNAUTHORIZED,
			   "A name and its password are needed.");
	/* libmicrohttpd would end a HEAD of unknown size with a chunk, which breaks the client. */
	if (!strcmp(url, "/metrics") && !strcmp(method, MHD_HTTP_METHOD_HEAD))
		return say(connection, MHD_HTTP_OK, "");
	if (!strcmp(url, "/metrics"))
		return send_metrics(server, connection);
	return say(connection, strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
		   "The metrics are at /metrics.");
}

/* The library does not start without a certificate or this, though each session gets its own. */
static int no_certificate(gnutls_session_t session, const gnutls_datum_t *authorities,
			  int authority_count, const gnutls_pk_algorithm_t *algorithms,
			  int algorithm_count, gnutls_pcert_st **chain, unsigned int *chain_length,
			  gnutls_privkey_t *key)
{
	return -1;
}

static struct MHD_Daemon *start_daemon(struct server *server, const char *address)
{
	struct MHD_OptionItem tls_options[] = {
		{ MHD_OPTION_HTTPS_CERT_CALLBACK, 0, no_certificate },
		{ MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES },
		{ MHD_OPTION_END, 0, NULL },
	};
	struct MHD_OptionItem no_options[] = { { MHD_OPTION_END, 0, NULL } };

	/* Without ITC, a daemon that is at its limit of connections would not notice a stop. */
	/* clang-format off */
	return MHD_start_daemon(
		MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC | (server->tls ? MHD_USE_TLS : 0),
		0, NULL, NULL, answer, server,
		MHD_OPTION_LISTEN_SOCKET, listen_on(address, server->tls ? "https" : "http"),
		MHD_OPTION_CONNECTION_LIMIT, clients_max_sockets(&server->clients),
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
		MHD_OPTION_NOTIFY_CONNECTION, follow_connection, server,
		MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
		MHD_OPTION_ARRAY, server->tls ? tls_options : no_options,
		MHD_OPTION_END);
	/* clang-format on */
}

static void leave(int number)
{
	_exit(EXIT_SUCCESS);
}

/* Its thread may be in a read that a driver holds up, and has nothing to save. */
static void stop_daemon(struct MHD_Daemon *daemon)
{
	signal(SIGALRM, leave);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = GRACE_US }, NULL);
	MHD_stop_daemon(daemon);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
}

void serve_metrics(struct exporter *exporter, const struct settings *settings)
{
	const char *const *values = settings->values;
	struct MHD_Daemon *daemon;
	struct worker *sweeps = NULL;
	struct server server = {};
	sigset_t stop;
	int received;

	clients_init(&server.clients, exporter);
	if (values[EXPORT_TLS_CERT])
		server.tls = tls_open(values[EXPORT_TLS_CERT], values[EXPORT_TLS_KEY],
				      values[EXPORT_TLS_CLIENT_CA]);
	if (values[EXPORT_PASSWORD_FILE])
		server.passwords = passwords_open(values[EXPORT_PASSWORD_FILE]);

	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	daemon = start_daemon(&server, values[EXPORT_LISTEN] ?: DEFAULT_ADDRESS);
	if (!daemon)
		errx(EXIT_FAILURE, "cannot start the HTTP server");
	/* Only now, so that a wrong setting does not end the process in the middle of a sweep. */
	if (exporter->sweeper)
		sweeps = worker_start(sweeper_sweep, exporter->sweeper);
	sigwait(&stop, &received);
	stop_daemon(daemon);
	if (sweeps)
		worker_stop(sweeps);

	passwords_close(server.passwords);
	tls_close(server.tls);
	clients_finish(&server.clients);
}
