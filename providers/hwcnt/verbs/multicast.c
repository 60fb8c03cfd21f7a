// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A join is a rule for one destination MAC, which leaves the frame to others too. */
#include <net/ethernet.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "provider.h"

struct hwcnt_join {
	union ibv_gid gid;
	u8 mac[ETH_ALEN];
	u32 rule; /* shared by the groups that have one MAC, so that a frame comes once */
	struct hwcnt_join *next;
};

/* Programs for raw packet QPs put a MAC in the last bytes. Others give an IP group. */
static bool find_mac(const union ibv_gid *gid, u8 mac[ETH_ALEN])
{
	static const u8 mapped[12] = { [10] = 0xff, [11] = 0xff };

	memcpy(mac, gid->raw + sizeof(gid->raw) - ETH_ALEN, ETH_ALEN);
	if (!memcmp(gid->raw, mapped, sizeof(mapped)) && mac[2] >> 4 == 0xe) {
		memcpy(mac, (u8[]){ 0x01, 0x00, 0x5e, mac[3] & 0x7f }, 4);
	} else if (gid->raw[0] == 0xff && !(mac[0] & 1)) {
		mac[0] = 0x33;
		mac[1] = 0x33;
	}
	return mac[0] & 1;
}

static int compare_gids(const struct hwcnt_join *a, const struct hwcnt_join *b)
{
	return memcmp(&a->gid, &b->gid, sizeof(a->gid));
}

static int compare_macs(const struct hwcnt_join *a, const struct hwcnt_join *b)
{
	return memcmp(a->mac, b->mac, ETH_ALEN);
}

static int add_join(struct hwcnt_qp *qp, const struct hwcnt_join *wanted)
{
	struct hwcnt_rule rule = { .type = HWCNT_RULE_NORMAL, .flags = HWCNT_RULE_DONT_TRAP };
	struct hwcnt_join *join = malloc(sizeof(*join)), *twin;
	int error = 0;

	if (!join)
		return ENOMEM;
	memcpy(rule.value.outer.dst_mac, wanted->mac, ETH_ALEN);
	memset(rule.mask.outer.dst_mac, 0xff, ETH_ALEN);
	LL_SEARCH(qp->joins, twin, wanted, compare_macs);
	*join = *wanted;
	if (twin)
		join->rule = twin->rule;
	else
		error = hwcnt_create_rule(to_context(qp->ibv.context), &rule, qp, &join->rule);
	if (error) {
		free(join);
		return error;
	}
	LL_PREPEND(qp->joins, join);
	return 0;
}

int hwcnt_attach_mcast(struct ibv_qp *ibv, const union ibv_gid *gid, uint16_t lid)
{
	struct hwcnt_join wanted = { .gid = *gid }, *join;
	struct hwcnt_qp *qp = to_qp(ibv);
	int error;

	if (!is_raw_qp(qp))
		return EOPNOTSUPP;
	if (!find_mac(gid, wanted.mac))
		return EINVAL;
	pthread_mutex_lock(&qp->lock);
	LL_SEARCH(qp->joins, join, &wanted, compare_gids);
	error = join ? 0 : add_join(qp, &wanted);
	pthread_mutex_unlock(&qp->lock);
	return error;
}

static int remove_join(struct hwcnt_qp *qp, struct hwcnt_join *join)
{
	struct hwcnt_join *twin;
	int error = 0;

	LL_DELETE(qp->joins, join);
	LL_SEARCH(qp->joins, twin, join, compare_macs);
	if (!twin)
		error = hwcnt_destroy_rule(to_context(qp->ibv.context), join->rule);
	if (error)
		LL_PREPEND(qp->joins, join);
	else
		free(join);
	return error;
}

int hwcnt_detach_mcast(struct ibv_qp *ibv, const union ibv_gid *gid, uint16_t lid)
{
	struct hwcnt_join wanted = { .gid = *gid }, *join;
	struct hwcnt_qp *qp = to_qp(ibv);
	int error;

	pthread_mutex_lock(&qp->lock);
	LL_SEARCH(qp->joins, join, &wanted, compare_gids);
	error = join ? remove_join(qp, join) : EINVAL;
	pthread_mutex_unlock(&qp->lock);
	return error;
}
