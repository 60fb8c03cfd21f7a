// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Folds a log's errors, since each rank of a job reports the same. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <string.h>

#include "log.h"
#include "util/array.h"

static bool is_flush(const struct logged_error *error)
{
	return !error->call && error->status == IBV_WC_WR_FLUSH_ERR;
}

static bool are_alike(const struct logged_error *a, const struct logged_error *b)
{
	if (is_flush(a) && is_flush(b))
		return true;
	return a->call == b->call && a->status == b->status && a->vendor_code == b->vendor_code;
}

static struct error_group *find_group(struct error_group *groups, size_t count,
				      const struct logged_error *error)
{
	for (size_t i = 0; i < count; i++)
		if (are_alike(groups[i].first, error))
			return &groups[i];
	return NULL;
}

static int count_peer(struct error_group *group, const char *name)
{
	struct peer_count *peer;

	for (size_t i = 0; i < group->peer_count; i++) {
		if (!strcmp(group->peers[i].peer, name)) {
			group->peers[i].count++;
			return 0;
		}
	}
	peer = APPEND(group->peers, group->peer_count);
	if (!peer)
		return ENOMEM;
	*peer = (struct peer_count){ name, 1 };
	return 0;
}

static int add_to_group(struct error_group **groups, size_t *count,
			const struct logged_error *error)
{
	struct error_group *group = find_group(*groups, *count, error);

	if (!group) {
		group = APPEND(*groups, *count);
		if (!group)
			return ENOMEM;
		group->first = error;
		group->is_consequence = is_flush(error) && *count > 1;
	}
	group->count++;
	return error->peer[0] ? count_peer(group, error->peer) : 0;
}

/* The names lie in the log's array, so that their addresses give its order. */
static int compare_peers(const void *left, const void *right)
{
	const struct peer_count *a = left, *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->peer > b->peer) - (a->peer < b->peer);
}

int log_group(const struct error_log *log, struct error_group **groups, size_t *count)
{
	int error = 0;

	*groups = NULL;
	*count = 0;
	for (size_t i = 0; i < log->count && !error; i++)
		if (!is_flush(&log->errors[i]))
			error = add_to_group(groups, count, &log->errors[i]);
	for (size_t i = 0; i < log->count && !error; i++)
		if (is_flush(&log->errors[i]))
			error = add_to_group(groups, count, &log->errors[i]);
	for (size_t i = 0; i < *count; i++)
		if ((*groups)[i].peer_count)
			qsort((*groups)[i].peers, (*groups)[i].peer_count,
			      sizeof(struct peer_count), compare_peers);
	return error;
}

void log_free_groups(struct error_group *groups, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(groups[i].peers);
	free(groups);
}

const char *log_writer_advice(const struct logged_error *error)
{
	bool is_timeout = !error->call && error->status == IBV_WC_RETRY_EXC_ERR;

	if (error->writer == WRITER_UCX && is_timeout)
		return "if it fails at the start, check UCX_NET_DEVICES and UCX_IB_GID_INDEX on both hosts";
	if (error->writer != WRITER_NCCL || error->call)
		return NULL;
	if (is_timeout)
		return "if it fails at the start, check NCCL_IB_HCA and NCCL_IB_GID_INDEX on both hosts; a higher NCCL_IB_TIMEOUT helps only with short outages";
	if (error->status == IBV_WC_LOC_PROT_ERR || error->status == IBV_WC_REM_OP_ERR)
		return "if it works with NCCL_NET_GDR_LEVEL=0, the fault is in GPUDirect RDMA";
	return NULL;
}
