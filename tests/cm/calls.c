// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: cm_calls CASE [ADDRESS]
 *
 * Checks what librdmacm's calls do in a run. Connections go to ADDRESS, or to 127.0.0.1.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>
#include <rdma/rsocket.h>

#define CHECK(condition) ((condition) ? (void)0 : err(1, "line %d: %s", __LINE__, #condition))
#define FAILS(call, error) CHECK((call) == -1 && errno == (error))

#define PORT "7471"
#define REJECT_NO_SERVICE 8
#define REJECT_CONSUMER 28
#define SIDR_REJECTED 2

static const char *target = "127.0.0.1";
static struct rdma_event_channel *near, *far; /* of the active side, and of the passive one */

/* What an event said. */
static struct rdma_cm_event last;
static char last_data[256];

static struct sockaddr *parse(const char *host, const char *port)
{
	static struct sockaddr_storage address;
	struct addrinfo *found;

	CHECK(!getaddrinfo(host, port, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found));
	memcpy(&address, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	return (struct sockaddr *)&address;
}

static struct rdma_cm_id *expect(struct rdma_event_channel *channel, enum rdma_cm_event_type type,
				 int status)
{
	struct rdma_cm_event *event;

	CHECK(!rdma_get_cm_event(channel, &event));
	last = *event;
	if (last.event != type || last.status != status)
		errx(1, "got %s (%d) instead of %s (%d)", rdma_event_str(last.event), last.status,
		     rdma_event_str(type), status);
	if (last.param.conn.private_data_len)
		memcpy(last_data, last.param.conn.private_data, last.param.conn.private_data_len);
	rdma_ack_cm_event(event);
	return last.id;
}

static bool is_readable(int fd)
{
	struct pollfd file = { .fd = fd, .events = POLLIN | POLLOUT };

	return poll(&file, 1, 0);
}

static void await_readable(int fd)
{
	CHECK(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1) == 1);
}

static struct rdma_cm_id *create(struct rdma_event_channel *channel, enum rdma_port_space space)
{
	struct rdma_cm_id *id;

	CHECK(!rdma_create_id(channel, &id, NULL, space));
	return id;
}

static void set_flag(struct rdma_cm_id *id, int option)
{
	CHECK(!rdma_set_option(id, RDMA_OPTION_ID, option, &(int){ 1 }, sizeof(int)));
}

static struct rdma_cm_id *listen_on(const char *host, enum rdma_port_space space)
{
	struct rdma_cm_id *id = create(far, space);

	CHECK(!rdma_bind_addr(id, parse(host, PORT)) && !rdma_listen(id, 0));
	return id;
}

static struct rdma_cm_id *resolve(struct rdma_cm_id *id)
{
	CHECK(!rdma_resolve_addr(id, NULL, parse(target, PORT), 1000));
	expect(id->channel, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
	CHECK(!rdma_resolve_route(id, 1000));
	expect(id->channel, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
	return id;
}

static struct rdma_conn_param *saying(const char *text, uint32_t qp)
{
	static struct rdma_conn_param parameters;

	parameters = (struct rdma_conn_param){ .private_data = text,
					       .private_data_len = strlen(text) + 1,
					       .responder_resources = 2,
					       .initiator_depth = 3,
					       .retry_count = 5,
					       .qp_num = qp };
	return &parameters;
}

static struct rdma_cm_id *ask(enum rdma_port_space space)
{
	struct rdma_cm_id *id = resolve(create(near, space));

	CHECK(!rdma_connect(id, saying("hello", 100)));
	return id;
}

static struct ibv_qp_attr attributes(struct rdma_cm_id *id, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = { .qp_state = state };
	int mask;

	CHECK(!rdma_init_qp_attr(id, &attr, &mask));
	return attr;
}

static void test_connection(void)
{
	struct rdma_cm_id *listener = listen_on("::", RDMA_PS_TCP), *passive;
	struct rdma_cm_id *active = create(near, RDMA_PS_TCP);
	union ibv_gid gid;

	CHECK(!rdma_set_option(active, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &(uint8_t){ 96 }, 1));
	CHECK(!rdma_set_option(active, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &(uint8_t){ 9 },
			       1));
	CHECK(!rdma_connect(resolve(active), saying("hello", 100)));
	passive = expect(far, RDMA_CM_EVENT_CONNECT_REQUEST, 0);
	CHECK(last.listen_id == listener && !strcmp(last_data, "hello"));
	CHECK(last.param.conn.private_data_len == 56 && last.param.conn.qp_num == 100);
	CHECK(last.param.conn.responder_resources == 3 && last.param.conn.initiator_depth == 2);
	CHECK(!memcmp(rdma_get_peer_addr(passive), rdma_get_local_addr(active), 24));
	CHECK(!memcmp(rdma_get_local_addr(passive), rdma_get_peer_addr(active), 24));

	CHECK(!rdma_accept(passive, saying("welcome", 200)));
	expect(near, RDMA_CM_EVENT_CONNECT_RESPONSE, 0);
	CHECK(last.param.conn.private_data_len == 196 && !strcmp(last_data, "welcome"));
	CHECK(attributes(active, IBV_QPS_RTR).dest_qp_num == 200);
	CHECK(attributes(active, IBV_QPS_RTS).sq_psn == attributes(passive, IBV_QPS_RTR).rq_psn);
	CHECK(attributes(passive, IBV_QPS_RTS).sq_psn == attributes(active, IBV_QPS_RTR).rq_psn);
	CHECK(attributes(passive, IBV_QPS_RTS).timeout == 9);
	CHECK(attributes(passive, IBV_QPS_RTS).retry_cnt == 5);
	CHECK(attributes(passive, IBV_QPS_RTR).ah_attr.grh.traffic_class == 96);
	CHECK(!ibv_query_gid(active->verbs, 1,
			     attributes(active, IBV_QPS_RTR).ah_attr.grh.sgid_index, &gid));
	CHECK(!memcmp(&gid, &passive->route.addr.addr.ibaddr.dgid, sizeof(gid)));
	CHECK(!rdma_establish(active));
	expect(far, RDMA_CM_EVENT_ESTABLISHED, 0);

	CHECK(!rdma_disconnect(active));
	expect(far, RDMA_CM_EVENT_DISCONNECTED, 0);
	CHECK(!rdma_disconnect(passive));
	expect(near, RDMA_CM_EVENT_DISCONNECTED, 0);
	expect(near, RDMA_CM_EVENT_TIMEWAIT_EXIT, 0);
	expect(far, RDMA_CM_EVENT_TIMEWAIT_EXIT, 0);
}

static void test_rejections(void)
{
	struct rdma_cm_id *listener, *id;

	ask(RDMA_PS_TCP);
	expect(near, RDMA_CM_EVENT_REJECTED, REJECT_NO_SERVICE);
	listener = listen_on("0.0.0.0", RDMA_PS_TCP);
	ask(RDMA_PS_TCP);
	CHECK(!rdma_reject(expect(far, RDMA_CM_EVENT_CONNECT_REQUEST, 0), "no", 3));
	expect(near, RDMA_CM_EVENT_REJECTED, REJECT_CONSUMER);
	CHECK(!strcmp(last_data, "no"));

	target = "::1";
	ask(RDMA_PS_TCP);
	expect(near, RDMA_CM_EVENT_REJECTED, REJECT_CONSUMER);

	/* A request that nobody has read goes with its listener. */
	target = "127.0.0.1";
	ask(RDMA_PS_TCP);
	await_readable(far->fd);
	CHECK(!rdma_destroy_id(listener) && !is_readable(far->fd));
	expect(near, RDMA_CM_EVENT_REJECTED, REJECT_CONSUMER);

	id = resolve(create(near, RDMA_PS_TCP));
	FAILS(rdma_connect(id, &(struct rdma_conn_param){ .private_data = last_data,
							  .private_data_len = 57 }),
	      EINVAL);
	FAILS(rdma_disconnect(id), EINVAL);
	CHECK(!rdma_resolve_addr(create(near, RDMA_PS_TCP), NULL, parse("203.0.113.1", PORT), 1));
	expect(near, RDMA_CM_EVENT_ADDR_ERROR, -ENETUNREACH);
	FAILS(rdma_create_id(near, &id, NULL, RDMA_PS_IPOIB), EOPNOTSUPP);
	FAILS(rdma_join_multicast(resolve(create(near, RDMA_PS_UDP)), parse("239.0.0.1", PORT),
				  NULL),
	      EOPNOTSUPP);
}

static void test_ports(void)
{
	struct rdma_cm_id *first = listen_on("127.0.0.1", RDMA_PS_TCP);
	struct rdma_cm_id *second = create(near, RDMA_PS_TCP), *third = create(near, RDMA_PS_TCP);

	FAILS(rdma_bind_addr(second, parse("127.0.0.1", PORT)), EADDRINUSE);
	FAILS(rdma_bind_addr(second, parse("::", PORT)), EADDRNOTAVAIL);
	FAILS(rdma_bind_addr(second, parse("203.0.113.1", "1")), EADDRNOTAVAIL);
	set_flag(second, RDMA_OPTION_ID_AFONLY);
	CHECK(!rdma_bind_addr(second, parse("::", PORT)) && first->verbs && !second->verbs);
	listen_on("127.0.0.1", RDMA_PS_UDP);

	first = create(near, RDMA_PS_TCP);
	set_flag(first, RDMA_OPTION_ID_REUSEADDR);
	set_flag(third, RDMA_OPTION_ID_REUSEADDR);
	CHECK(!rdma_bind_addr(first, parse("127.0.0.1", "0")) && rdma_get_src_port(first));
	CHECK(!rdma_bind_addr(third, rdma_get_local_addr(first)));
	FAILS(rdma_listen(first, 1), EADDRINUSE);
	CHECK(!rdma_destroy_id(third) && !rdma_listen(first, 1));
}

static void test_datagram_service(void)
{
	ask(RDMA_PS_UDP);
	expect(near, RDMA_CM_EVENT_UNREACHABLE, 1);
	listen_on("0.0.0.0", RDMA_PS_UDP);
	ask(RDMA_PS_UDP);
	CHECK(!rdma_accept(expect(far, RDMA_CM_EVENT_CONNECT_REQUEST, 0), saying("here", 200)));
	CHECK(!strcmp(last_data, "hello"));
	expect(near, RDMA_CM_EVENT_ESTABLISHED, 0);
	CHECK(last.param.ud.qp_num == 200 && last.param.ud.qkey == RDMA_UDP_QKEY);
	CHECK(!strcmp(last_data, "here"));
}

/* Only rdma_create_ep() lets a program name the type of its QP. */
static int create_in_ib_space(struct rdma_cm_id **id, enum ibv_qp_type type, int flags)
{
	struct rdma_addrinfo hints = { .ai_flags = flags,
				       .ai_qp_type = type,
				       .ai_port_space = RDMA_PS_IB };
	struct rdma_addrinfo *found;

	CHECK(!rdma_getaddrinfo(target, PORT, &hints, &found));
	return rdma_create_ep(id, found, NULL, NULL);
}

static void ask_for_datagrams_in_ib_space(void)
{
	struct rdma_cm_id *id;

	CHECK(!create_in_ib_space(&id, IBV_QPT_UD, 0) && !rdma_migrate_id(id, near));
	CHECK(!rdma_connect(id, saying("hello", 100)));
}

static void test_ib_space(void)
{
	struct rdma_cm_id *listener = listen_on(target, RDMA_PS_IB);

	listen_on(target, RDMA_PS_TCP);
	ask(RDMA_PS_IB);
	CHECK(!rdma_accept(expect(far, RDMA_CM_EVENT_CONNECT_REQUEST, 0), saying("welcome", 200)));
	CHECK(last.listen_id == listener);
	expect(near, RDMA_CM_EVENT_CONNECT_RESPONSE, 0);
	ask_for_datagrams_in_ib_space();
	expect(near, RDMA_CM_EVENT_UNREACHABLE, SIDR_REJECTED);

	CHECK(!rdma_destroy_id(listener));
	target = "127.0.0.2";
	CHECK(!create_in_ib_space(&listener, IBV_QPT_UD, RAI_PASSIVE));
	CHECK(!rdma_migrate_id(listener, far) && !rdma_listen(listener, 0));
	ask_for_datagrams_in_ib_space();
	CHECK(!rdma_accept(expect(far, RDMA_CM_EVENT_CONNECT_REQUEST, 0), saying("here", 200)));
	expect(near, RDMA_CM_EVENT_ESTABLISHED, 0);
	CHECK(last.param.ud.qp_num == 200 && last.param.ud.qkey == RDMA_UDP_QKEY);
	ask(RDMA_PS_IB);
	expect(near, RDMA_CM_EVENT_REJECTED, REJECT_CONSUMER);
	FAILS(create_in_ib_space(&listener, IBV_QPT_XRC_RECV, RAI_PASSIVE), EOPNOTSUPP);
}

static void test_descriptors(void)
{
	struct rdma_cm_id *id = create(near, RDMA_PS_TCP), *other = create(near, RDMA_PS_TCP);
	struct rdma_cm_event *event;
	int copy;

	CHECK(fcntl(near->fd, F_GETFD) == FD_CLOEXEC && !is_readable(near->fd));
	CHECK(!fcntl(near->fd, F_SETFL, O_NONBLOCK));
	FAILS(rdma_get_cm_event(near, &event), EAGAIN);
	CHECK(!rdma_resolve_addr(id, NULL, parse(target, PORT), 1) && is_readable(near->fd));
	CHECK(!rdma_resolve_addr(other, NULL, parse(target, PORT), 1));
	CHECK(!rdma_migrate_id(id, far) && is_readable(near->fd) && is_readable(far->fd));
	CHECK(expect(near, RDMA_CM_EVENT_ADDR_RESOLVED, 0) == other && !is_readable(near->fd));
	CHECK(!rdma_destroy_id(id) && !is_readable(far->fd));

	listen_on(target, RDMA_PS_TCP);
	copy = dup(far->fd);
	close(far->fd);
	id = create(near, RDMA_PS_TCP);
	FAILS(rdma_bind_addr(id, parse(target, PORT)), EADDRINUSE);
	FAILS(write(copy, "short", 5), EINVAL);
	close(copy);
	CHECK(!rdma_bind_addr(id, parse(target, PORT)));
	FAILS(write(copy, "closed", 6), EBADF);
}

static atomic_int waiter_id, signals_taken;

static void *wait_for_event(void *unused)
{
	struct rdma_cm_event *event;

	waiter_id = gettid();
	return rdma_get_cm_event(near, &event) ? (void *)(intptr_t)errno : NULL;
}

static void await_sleep(void)
{
	char path[64], state = 0;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", waiter_id);
	while (state != 'S') {
		FILE *status = fopen(path, "r");

		CHECK(status && fscanf(status, "%*s %*s %c", &state) == 1);
		fclose(status);
		sched_yield();
	}
}

static pthread_t start_waiter(void)
{
	pthread_t thread;

	waiter_id = 0;
	CHECK(!pthread_create(&thread, NULL, wait_for_event, NULL));
	while (!waiter_id)
		sched_yield();
	await_sleep();
	return thread;
}

static void count_signal(int number)
{
	signals_taken++;
}

static void test_waiting(void)
{
	struct sigaction action = { .sa_handler = count_signal };
	pthread_t thread = start_waiter();
	void *result;

	CHECK(!pthread_cancel(thread) && !pthread_join(thread, &result));
	CHECK(result == PTHREAD_CANCELED);

	/* It may have been asleep for another reason, so one signal need not be enough. */
	sigaction(SIGUSR1, &action, NULL);
	thread = start_waiter();
	while (pthread_tryjoin_np(thread, &result)) {
		pthread_kill(thread, SIGUSR1);
		sched_yield();
	}
	CHECK(result == (void *)EINTR);

	action.sa_flags = SA_RESTART;
	sigaction(SIGUSR1, &action, NULL);
	thread = start_waiter();
	signals_taken = 0;
	pthread_kill(thread, SIGUSR1);
	while (!signals_taken)
		sched_yield();
	CHECK(!rdma_resolve_addr(create(near, RDMA_PS_TCP), NULL, parse(target, PORT), 1));
	CHECK(!pthread_join(thread, &result) && !result);
}

static pid_t fork_client(void)
{
	pid_t child = fork();

	CHECK(child >= 0);
	if (child)
		return child;
	near = rdma_create_event_channel();
	ask(RDMA_PS_TCP);
	CHECK(!rdma_establish(expect(near, RDMA_CM_EVENT_CONNECT_RESPONSE, 0)));
	for (;;)
		pause();
}

static void test_deaths(void)
{
	struct rdma_cm_id *id;
	pid_t child;

	listen_on("0.0.0.0", RDMA_PS_TCP);
	/* The second client finds that the first has not taken the inherited listener along. */
	for (int round = 0; round < 2; round++) {
		child = fork_client();
		id = expect(far, RDMA_CM_EVENT_CONNECT_REQUEST, 0);
		CHECK(!rdma_accept(id, saying("welcome", 200)));
		expect(far, RDMA_CM_EVENT_ESTABLISHED, 0);
		CHECK(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
		CHECK(expect(far, RDMA_CM_EVENT_DISCONNECTED, 0) == id && !rdma_destroy_id(id));
	}

	/* A child that has the last descriptor of a channel keeps its ids. */
	ask(RDMA_PS_TCP);
	expect(far, RDMA_CM_EVENT_CONNECT_REQUEST, 0);
	child = fork();
	if (!child)
		_exit(pause());
	close(far->fd);
	FAILS(rdma_bind_addr(create(near, RDMA_PS_TCP), parse(target, PORT)), EADDRNOTAVAIL);
	CHECK(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
	expect(near, RDMA_CM_EVENT_REJECTED, REJECT_CONSUMER);
}

#define STREAM_WORDS (256 << 10)

static void *send_stream(void *unused)
{
	static uint32_t words[STREAM_WORDS];
	int fd = rsocket(AF_INET, SOCK_STREAM, 0);

	for (uint32_t i = 0; i < STREAM_WORDS; i++)
		words[i] = i;
	CHECK(!rconnect(fd, parse(target, PORT), sizeof(struct sockaddr_in)));
	CHECK(rsend(fd, words, sizeof(words), 0) == sizeof(words));
	CHECK(rrecv(fd, words, 1, 0) == 1 && !rclose(fd));
	return NULL;
}

static void test_rsockets(void)
{
	static uint32_t words[STREAM_WORDS];
	int listener = rsocket(AF_INET, SOCK_STREAM, 0), fd;
	pthread_t thread;

	CHECK(!rbind(listener, parse(target, PORT), sizeof(struct sockaddr_in)));
	CHECK(!rlisten(listener, 1) && !pthread_create(&thread, NULL, send_stream, NULL));
	fd = raccept(listener, NULL, NULL);
	CHECK(rrecv(fd, words, sizeof(words), MSG_WAITALL) == sizeof(words));
	for (uint32_t i = 0; i < STREAM_WORDS; i++)
		CHECK(words[i] == i);
	CHECK(rsend(fd, "", 1, 0) == 1 && !pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "connection", test_connection }, { "rejections", test_rejections },
		{ "ports", test_ports },	   { "datagram_service", test_datagram_service },
		{ "ib_space", test_ib_space },	   { "descriptors", test_descriptors },
		{ "waiting", test_waiting },	   { "deaths", test_deaths },
		{ "rsockets", test_rsockets },
	};

	if (argc > 2)
		target = argv[2];
	near = rdma_create_event_channel();
	far = rdma_create_event_channel();
	CHECK(near && far);
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) != 0)
			continue;
		cases[i].run();
		/* Ids are left to the end of the process, and are not to count as leaks. */
		_exit(0);
	}
	errx(2, "unknown case");
}
