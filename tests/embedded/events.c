// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * events STEP...
 *
 * Takes each step, and prints what it sees. No stock program shows these things.
 *
 *   qp      makes an RC QP that is connected to itself, tries once more after an RNR NAK, and has a
 *           receive request
 *   send    sends an empty message on it
 *   event   waits for an asynchronous event
 *   wc      waits for a completion
 *   port    queries the port
 *   verbs   tries to allocate a PD, and to reset the QP
 */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/verbs.h>

static struct ibv_context *context;
static struct ibv_cq *cq;
static struct ibv_qp *qp;

static void connect_to_itself(void)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.ah_attr = { .is_global = 1, .port_num = 1, .grh.sgid_index = 1 },
		.min_rnr_timer = 12,
		.timeout = 14,
		.retry_cnt = 7,
		.rnr_retry = 1,
	};

	if (ibv_query_gid(context, 1, 1, &attr.ah_attr.grh.dgid) ||
	    ibv_modify_qp(qp, &attr,
			  IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS))
		errx(EXIT_FAILURE, "cannot reach INIT");
	attr.qp_state = IBV_QPS_RTR;
	if (ibv_modify_qp(qp, &attr,
			  IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				  IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER))
		errx(EXIT_FAILURE, "cannot reach RTR");
	attr.qp_state = IBV_QPS_RTS;
	if (ibv_modify_qp(qp, &attr,
			  IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				  IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC))
		errx(EXIT_FAILURE, "cannot reach RTS");
}

static void make_qp(void)
{
	struct ibv_qp_init_attr init = { .cap = { 1, 1, 1, 1 },
					 .qp_type = IBV_QPT_RC,
					 .sq_sig_all = 1 };
	struct ibv_pd *pd = ibv_alloc_pd(context);
	struct ibv_recv_wr request = {}, *bad;

	init.send_cq = init.recv_cq = cq = ibv_create_cq(context, 2, NULL, NULL, 0);
	qp = pd && cq ? ibv_create_qp(pd, &init) : NULL;
	if (!qp)
		err(EXIT_FAILURE, "cannot create a QP");
	connect_to_itself();
	if (ibv_post_recv(qp, &request, &bad))
		errx(EXIT_FAILURE, "cannot post a receive request");
}

static void send_message(void)
{
	struct ibv_send_wr request = { .opcode = IBV_WR_SEND }, *bad;

	if (!qp || ibv_post_send(qp, &request, &bad))
		errx(EXIT_FAILURE, "cannot send");
}

static void print_event(void)
{
	struct ibv_async_event event;

	if (ibv_get_async_event(context, &event))
		err(EXIT_FAILURE, "cannot get an event");
	puts(ibv_event_type_str(event.event_type));
	ibv_ack_async_event(&event);
}

static void print_completion(void)
{
	struct ibv_wc wc;
	int count = 0;

	while (cq && !count)
		count = ibv_poll_cq(cq, 1, &wc);
	if (count != 1)
		errx(EXIT_FAILURE, "cannot poll");
	puts(ibv_wc_status_str(wc.status));
}

static void print_port(void)
{
	struct ibv_port_attr attr;
	int error = ibv_query_port(context, 1, &attr);

	puts(error ? strerror(error) : ibv_port_state_str(attr.state));
}

static void try_verbs(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RESET };

	puts(strerror(ibv_alloc_pd(context) ? 0 : errno));
	puts(strerror(ibv_modify_qp(qp, &attr, IBV_QP_STATE)));
}

int main(int argc, char **argv)
{
	static const struct step {
		const char *name;
		void (*take)(void);
	} steps[] = { { "qp", make_qp },
		      { "send", send_message },
		      { "event", print_event },
		      { "wc", print_completion },
		      { "port", print_port },
		      { "verbs", try_verbs },
		      {} };
	struct ibv_device **devices = ibv_get_device_list(NULL);

	context = devices && *devices ? ibv_open_device(*devices) : NULL;
	if (!context)
		err(EXIT_FAILURE, "cannot open the device");
	ibv_free_device_list(devices);
	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		const struct step *step = steps;

		while (step->name && strcmp(step->name, argv[i]) != 0)
			step++;
		if (!step->name)
			errx(EXIT_FAILURE, "there is no step '%s'", argv[i]);
		step->take();
	}
	return EXIT_SUCCESS;
}
