// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

#include "base/priorities.h"
#include "dcb.h"
#include "netlink.h"

#define ROCE_V2_UDP_PORT 4791
#define ROCE_V1_ETHERTYPE 0x8915

static void add_app(struct dcb *dcb, const struct dcb_app *app)
{
	bool is_udp = app->selector == IEEE_8021QAZ_APP_SEL_DGRAM ||
		      app->selector == IEEE_8021QAZ_APP_SEL_ANY;
	bool is_roce_v1 = app->selector == IEEE_8021QAZ_APP_SEL_ETHERTYPE &&
			  app->protocol == ROCE_V1_ETHERTYPE;

	if (app->priority >= PRIORITIES || is_roce_v1)
		return;
	if (app->selector == IEEE_8021QAZ_APP_SEL_DSCP && app->protocol < DSCPS)
		dcb->by_dscp[app->protocol] |= BIT(app->priority);
	else if (is_udp && app->protocol == ROCE_V2_UDP_PORT)
		dcb->of_roce |= BIT(app->priority);
	else
		dcb->of_other_protocols |= BIT(app->priority);
}

static void add_apps(struct dcb *dcb, const struct nlattr *table)
{
	struct nlattr *entry;
	struct dcb_app app;
	int left;

	nla_for_each_nested(entry, table, left)
		if (nla_type(entry) == DCB_ATTR_IEEE_APP &&
		    nla_memcpy(&app, entry, sizeof(app)) == sizeof(app))
			add_app(dcb, &app);
}

/* The attributes follow a struct dcbmsg. */
static bool on_settings(const struct nlattr *payload, int length, void *argument)
{
	const int header_size = NLMSG_ALIGN(sizeof(struct dcbmsg));
	const struct nlattr *first = (const void *)((const char *)payload + header_size);
	const struct nlattr *ieee = nla_find(first, length - header_size, DCB_ATTR_IEEE);
	struct dcb *dcb = argument;
	const struct nlattr *apps;
	struct ieee_pfc pfc = {};

	if (!ieee)
		return true;
	/* The kernel leaves out what the driver fails to tell. */
	dcb->has_pfc = nla_memcpy(&pfc, nested(ieee, DCB_ATTR_IEEE_PFC), sizeof(pfc)) > 0;
	dcb->pfc = pfc.pfc_en;
	apps = nested(ieee, DCB_ATTR_IEEE_APP_TABLE);
	if (apps)
		add_apps(dcb, apps);
	return true;
}

static struct nl_msg *new_request(const char *netdev)
{
	struct dcbmsg header = { .dcb_family = AF_UNSPEC, .cmd = DCB_CMD_IEEE_GET };
	struct nl_msg *request = nlmsg_alloc_simple(RTM_GETDCB, 0);

	if (request) {
		nlmsg_append(request, &header, sizeof(header), NLMSG_ALIGNTO);
		nla_put_string(request, DCB_ATTR_IFNAME, netdev);
	}
	return request;
}

int dcb_read(const char *netdev, struct dcb *dcb)
{
	struct nl_sock *socket;
	int error = netlink_open_protocol(&socket, NETLINK_ROUTE);

	*dcb = (struct dcb){};
	if (!error)
		error = netlink_call(socket, new_request(netdev), on_settings, dcb);
	nl_socket_free(socket);
	return error;
}

bool dcb_maps_dscp(const struct dcb *dcb)
{
	for (int dscp = 0; dscp < DSCPS; dscp++)
		if (dcb->by_dscp[dscp])
			return true;
	return false;
}
