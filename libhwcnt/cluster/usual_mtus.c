// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "usual_mtus.h"
#include "model/gids.h"
#include "types.h"

/* Each host of a type asks the same, and each answer takes a look at all hosts. */
struct mtu_answer {
	const struct hwcnt_port *port;
	bool is_usual;
};

/* Of the port that @host has in the place of @port. NULL if it has none that is set up. */
static const struct attribute_value *mtu_on(const struct hwcnt_snapshot *host,
					    const struct hwcnt_port *port)
{
	const struct hwcnt_device *card = host ? find_counterpart(host, port->device) : NULL;
	const struct hwcnt_port *same = card ? hwcnt_device_find_port(card, port->number) : NULL;

	if (!same || !port_is_active(same) || !port_may_be_set_up(same))
		return NULL;
	return port_roce_mtu(same);
}

static bool is_usual(const struct hwcnt_cluster *cluster, const struct hwcnt_port *port)
{
	size_t known = 0, agreeing = 0;

	FOR_EACH_HOST(member, cluster) {
		const struct attribute_value *mtu = mtu_on(member->last, port);

		known += mtu != NULL;
		agreeing += mtu && attribute_values_are_equal(mtu, port_roce_mtu(port));
	}
	return agreeing > 1 && is_clear_majority(agreeing, known);
}

static bool is_same_question(const struct hwcnt_port *a, const struct hwcnt_port *b)
{
	return a->number == b->number &&
	       find_counterpart(b->device->snapshot, a->device) == b->device &&
	       attribute_values_are_equal(port_roce_mtu(a), port_roce_mtu(b));
}

static bool have_same_mtu(struct other_hosts *hosts, const struct hwcnt_port *port)
{
	struct usual_mtus *mtus = (struct usual_mtus *)hosts;
	struct mtu_answer *added;

	/* Such as Soft-RoCE, which has no counterpart on another host. */
	if (!is_physical_card(port->device))
		return false;
	FOR_EACH(answer, mtus->answers, mtus->count)
		if (is_same_question(answer->port, port))
			return answer->is_usual;
	added = APPEND(mtus->answers, mtus->count);
	if (!added) {
		mtus->survey->out_of_memory = true;
		return false;
	}
	*added = (struct mtu_answer){ port, is_usual(mtus->survey->cluster, port) };
	return added->is_usual;
}

struct usual_mtus usual_mtus_of(struct survey *survey)
{
	return (struct usual_mtus){ { have_same_mtu }, survey, NULL, 0 };
}
