/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* RC, UC and UD queue pairs. Errors are positive errnos. The caller holds no lock. */
#ifndef ROCE_QP_H
#define ROCE_QP_H

#include "hwcnt_fw.h"
#include "transport/objects.h"

/* How events reach the program. These are called under the port's lock. */
struct roce_qp_host {
	struct hwcnt_fw_cq *(*arming_of)(struct hwcnt_cq *cq);
	void (*post_cq_event)(struct hwcnt_cq *cq, enum hwcnt_cq_event event);
	/* @object is @qp or its SRQ. False if the event is lost. */
	bool (*post_async_event)(struct hwcnt_qp *qp, enum ibv_event_type type, void *object);
};

/* Gives @verbs its number and its operations. */
int roce_qp_create(struct hwcnt_qp *verbs, const struct roce_qp_host *host);
/* No completion or event is added once this has returned. */
void roce_qp_destroy(struct hwcnt_qp *verbs);
/* Whether an address handle can be made of @attr. */
int roce_check_address(const struct ibv_ah_attr *attr);

#endif
