// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <netinet/in.h>

#include "base/file.h"
#include "netlink.h"
#include "nldev.h"
#include "resources.h"

/* An entry that fits no buffer makes the kernel send empty tables for ever. */
#define MAX_EMPTY_TABLES 4

/* From Linux 6.10. Without it, the kernel leaves out the QPs whose type is the driver's own. */
#define ATTR_DRIVER_DETAILS 97

struct dump {
	struct scan *scan;
	struct nl_sock *socket;
	uint32_t index;
	struct resources *resources;
	struct listed_holder *pds;
	size_t pd_count;

	int table;
	void (*add)(struct dump *dump, struct nlattr **entry);
	unsigned int empty_tables;
	bool is_late;
};

static uint32_t number_or(const struct nlattr *attribute, uint32_t otherwise)
{
	return attribute ? nla_get_u32(attribute) : otherwise;
}

/* A QP has no port until it leaves RESET. */
static uint32_t port_in(struct nlattr **entry)
{
	return number_or(entry[ATTR(PORT_INDEX)], 0) ?: 1;
}

static void add_qp(struct dump *dump, struct nlattr **entry)
{
	uint8_t type = entry[ATTR(RES_TYPE)] ? nla_get_u8(entry[ATTR(RES_TYPE)]) : QP_DRIVER;
	struct listed_qp *qp;

	dump->scan->reader->pace.asked++;
	/* mlx5 registers memory through such a QP, which sends nothing. */
	if (type == QP_DRIVER && entry[ATTR(RES_KERN_NAME)])
		return;
	qp = scan_check_memory(dump->scan, APPEND(dump->resources->qps, dump->resources->qp_count));
	if (!qp)
		return;
	*qp = (struct listed_qp){
		.number = number_or(entry[ATTR(RES_LQPN)], 0),
		.port = port_in(entry),
		.thread = number_or(entry[ATTR(RES_PID)], 0),
		.pd = number_or(entry[ATTR(RES_PDN)], NO_INDEX),
		.remote = number_or(entry[ATTR(RES_RQPN)], 0),
		.send_psn = number_or(entry[ATTR(RES_SQ_PSN)], NO_PSN),
		.receive_psn = number_or(entry[ATTR(RES_RQ_PSN)], NO_PSN),
		.set = NO_SET,
		.type = type,
		.state = entry[ATTR(RES_STATE)] ? nla_get_u8(entry[ATTR(RES_STATE)]) : UINT8_MAX,
	};
	/* These have PSNs that need not count their packets. */
	if (qp->type == QP_RAW_PACKET || qp->type == QP_DRIVER)
		qp->send_psn = qp->receive_psn = NO_PSN;
	if (entry[ATTR(RES_KERN_NAME)])
		qp->module = scan_check_memory(
			dump->scan, names_add_text(dump->scan->reader->names,
						   nla_get_string(entry[ATTR(RES_KERN_NAME)])));
}

/* Both kinds of element start with their number. */
static int compare_numbers(const void *a, const void *b)
{
	const uint32_t *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

#define SORT(array, count)                                                      \
	do {                                                                    \
		if (count)                                                      \
			qsort(array, count, sizeof(*(array)), compare_numbers); \
	} while (0)
#define FIND(array, count, number)                                                                 \
	((count) ?                                                                                 \
		 bsearch(&(uint32_t){ number }, array, count, sizeof(*(array)), compare_numbers) : \
		 NULL)

static struct listed_qp *find_qp(const struct dump *dump, const struct nlattr *number)
{
	return number ? FIND(dump->resources->qps, dump->resources->qp_count, nla_get_u32(number)) :
			NULL;
}

static void add_set(struct dump *dump, struct nlattr **entry)
{
	struct resources *resources = dump->resources;
	struct listed_set *listed;
	struct nlattr *member;
	int left;

	if (!entry[ATTR(RES_QP)])
		return;
	listed = scan_check_memory(dump->scan, APPEND(resources->sets, resources->set_count));
	if (!listed)
		return;
	listed->port = port_in(entry);
	listed->set.id = number_or(entry[ATTR(STAT_COUNTER_ID)], 0);
	nldev_add_counters(
		&(struct scan_scope){ .scan = dump->scan, .values = &listed->set.values },
		entry[ATTR(STAT_HWCOUNTERS)]);
	nla_for_each_nested(member, entry[ATTR(RES_QP)], left) {
		struct listed_qp *qp = find_qp(dump, nested(member, ATTR(RES_LQPN)));

		if (qp)
			qp->set = listed->set.id;
	}
}

static void fill_holder(struct listed_holder *holder, struct nlattr **entry, int number)
{
	if (holder)
		*holder = (struct listed_holder){ number_or(entry[number], 0),
						  number_or(entry[ATTR(RES_PID)], 0),
						  number_or(entry[ATTR(RES_CTXN)], NO_INDEX) };
}

static void add_context(struct dump *dump, struct nlattr **entry)
{
	struct resources *resources = dump->resources;

	fill_holder(scan_check_memory(dump->scan,
				      APPEND(resources->contexts, resources->context_count)),
		    entry, ATTR(RES_CTXN));
}

static void add_pd(struct dump *dump, struct nlattr **entry)
{
	fill_holder(scan_check_memory(dump->scan, APPEND(dump->pds, dump->pd_count)), entry,
		    ATTR(RES_PDN));
}

static void add_peer(struct dump *dump, struct nlattr **entry)
{
	struct listed_qp *qp = find_qp(dump, entry[ATTR(RES_LQPN)]);
	union {
		struct sockaddr_in ipv4;
		struct sockaddr_in6 ipv6;
	} address = {};

	if (!qp || qp->type == QP_UD)
		return;
	nla_memcpy(&address, entry[ATTR(RES_DST_ADDR)], sizeof(address));
	if (address.ipv4.sin_family == AF_INET) {
		memset(qp->peer + 10, 0xff, 2);
		memcpy(qp->peer + 12, &address.ipv4.sin_addr, 4);
	} else if (address.ipv4.sin_family == AF_INET6) {
		memcpy(qp->peer, &address.ipv6.sin6_addr, sizeof(qp->peer));
	} else {
		return;
	}
	qp->has_peer = true;
}

/* The kernel asks the card for more QPs only as their list is read. */
static bool keep_pace(struct dump *dump)
{
	struct hwcnt_reader *reader = dump->scan->reader;
	struct pace *pace = &reader->pace;
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (now >= pace->second_ends_ns) {
		pace->second_ends_ns = now + NS_PER_S;
		pace->asked = 0;
	}
	while (pace->asked >= pace->qps_per_second) {
		const struct timespec end = { (time_t)(pace->second_ends_ns / NS_PER_S),
					      (long)(pace->second_ends_ns % NS_PER_S) };

		dump->is_late =
			reader->deadline_ns &&
			pace->second_ends_ns > dump->scan->snapshot->read_ns + reader->deadline_ns;
		if (dump->is_late)
			return false;
		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
			;
		pace->second_ends_ns += NS_PER_S;
		pace->asked -= pace->qps_per_second;
	}
	return true;
}

static bool on_table(const struct nlattr *first, int length, void *argument)
{
	struct dump *dump = argument;
	const struct nlattr *table = nla_find(first, length, dump->table);
	struct nlattr *entry, *members[RDMA_NLDEV_ATTR_MAX];
	int left;

	if (!table || !nla_len(table))
		return ++dump->empty_tables < MAX_EMPTY_TABLES;
	dump->empty_tables = 0;
	nla_for_each_nested(entry, table, left)
		if (!nla_parse_nested(members, RDMA_NLDEV_ATTR_MAX - 1, entry, NULL))
			dump->add(dump, members);
	return dump->add != add_qp || keep_pace(dump);
}

static int read_table(struct dump *dump, int command, int table,
		      void (*add)(struct dump *, struct nlattr **))
{
	struct nl_msg *request = netlink_request(command, NLM_F_DUMP, dump->index, NO_PORT);

	if (request && command == RDMA_NLDEV_CMD_STAT_GET)
		nla_put_u32(request, ATTR(STAT_RES), ATTR(RES_QP));
	if (request && command == RDMA_NLDEV_CMD_RES_QP_GET)
		nla_put_u8(request, ATTR_DRIVER_DETAILS, 1);
	dump->table = table;
	dump->add = add;
	dump->empty_tables = 0;
	return netlink_call(dump->socket, request, on_table, dump);
}

static bool lacks_a_thread(const struct resources *resources)
{
	FOR_EACH(qp, resources->qps, resources->qp_count)
		if (!qp->thread && !qp->module)
			return true;
	return false;
}

/* The thread that made a QP may have ended, while that of its PD or its context lives. */
static void find_threads(struct dump *dump)
{
	struct resources *resources = dump->resources;

	if (read_table(dump, RDMA_NLDEV_CMD_RES_PD_GET, ATTR(RES_PD), add_pd))
		return;
	SORT(dump->pds, dump->pd_count);
	SORT(resources->contexts, resources->context_count);
	FOR_EACH(qp, resources->qps, resources->qp_count) {
		const struct listed_holder *holder =
			qp->thread || qp->module ? NULL : FIND(dump->pds, dump->pd_count, qp->pd);

		if (holder && !holder->thread)
			holder = FIND(resources->contexts, resources->context_count,
				      holder->context);
		if (holder)
			qp->thread = holder->thread;
	}
}

static int read_tables(struct dump *dump, unsigned int extras)
{
	struct resources *resources = dump->resources;
	int error = keep_pace(dump) ?
			    read_table(dump, RDMA_NLDEV_CMD_RES_QP_GET, ATTR(RES_QP), add_qp) :
			    -ETIME;
	bool lacks_threads;

	SORT(resources->qps, resources->qp_count);
	if (!error)
		error = read_table(dump, RDMA_NLDEV_CMD_STAT_GET, ATTR(STAT_COUNTER), add_set);
	if (!error && extras & WITH_PEERS)
		error = read_table(dump, RDMA_NLDEV_CMD_RES_CM_ID_GET, ATTR(RES_CM_ID), add_peer);
	if (error)
		return error;

	lacks_threads = lacks_a_thread(resources);
	if (extras & WITH_CONTEXTS || lacks_threads)
		resources->knows_contexts =
			!read_table(dump, RDMA_NLDEV_CMD_RES_CTX_GET, ATTR(RES_CTX), add_context);
	if (lacks_threads)
		find_threads(dump);
	return 0;
}

/* On a socket of its own, since a dump that is given up on spoils one. */
const char *resources_read(struct scan *scan, uint32_t index, unsigned int extras,
			   struct resources *resources)
{
	struct dump dump = { .scan = scan, .index = index, .resources = resources };
	int error = netlink_open(&dump.socket);

	*resources = (struct resources){};
	if (!error)
		error = read_tables(&dump, extras);
	nl_socket_free(dump.socket);
	free(dump.pds);
	if (!error)
		return NULL;
	resources_free(resources);
	return dump.is_late ? "there are more QPs than may be asked for before the deadline" :
			      error_reason(-error);
}

int resources_list_pds(struct scan *scan, uint32_t index, struct listed_holder **pds, size_t *count)
{
	struct dump dump = { .scan = scan, .socket = scan->netlink, .index = index };
	int error = read_table(&dump, RDMA_NLDEV_CMD_RES_PD_GET, ATTR(RES_PD), add_pd);

	*pds = dump.pds;
	*count = dump.pd_count;
	return error;
}

void resources_free(struct resources *resources)
{
	FOR_EACH(listed, resources->sets, resources->set_count)
		free(listed->set.values.values);
	free(resources->qps);
	free(resources->sets);
	free(resources->contexts);
	*resources = (struct resources){};
}
