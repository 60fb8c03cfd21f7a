// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include <cmocka.h>

#include "cntr.h"

#define MAX_CNTRS 8
#define DEADLINE_SECONDS 20

static struct ibv_comp_cntr *cntrs[MAX_CNTRS];
static int ncntrs;

int try_attach(struct ibv_qp *qp, struct ibv_comp_cntr *cntr, uint32_t ops)
{
	struct ibv_qp_attach_comp_cntr_attr attr = { .op_mask = ops };

	return ibv_qp_attach_comp_cntr(qp, cntr, &attr);
}

struct ibv_comp_cntr *count_on(struct ibv_qp *qp, enum ibv_comp_cntr_type type, uint32_t ops)
{
	struct ibv_comp_cntr_init_attr attr = { .type = type };
	struct ibv_comp_cntr *cntr = ibv_create_comp_cntr(qp->context, &attr);

	assert_non_null(cntr);
	assert_true(ncntrs < MAX_CNTRS);
	cntrs[ncntrs++] = cntr;
	assert_int_equal(try_attach(qp, cntr, ops), 0);
	return cntr;
}

int destroy_cntrs(void)
{
	int failed = 0;

	while (ncntrs)
		failed += ibv_destroy_comp_cntr(cntrs[--ncntrs]) != 0;
	return failed;
}

uint64_t completed_of(struct ibv_comp_cntr *cntr)
{
	uint64_t value;

	assert_int_equal(ibv_read_comp_cntr(cntr, &value), 0);
	return value;
}

uint64_t errors_of(struct ibv_comp_cntr *cntr)
{
	uint64_t value;

	assert_int_equal(ibv_read_err_comp_cntr(cntr, &value), 0);
	return value;
}

void await_completed(struct ibv_comp_cntr *cntr, uint64_t value)
{
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	do
		clock_gettime(CLOCK_MONOTONIC, &now);
	while (completed_of(cntr) < value && now.tv_sec - start.tv_sec < DEADLINE_SECONDS);
	assert_int_equal(completed_of(cntr), value);
}
