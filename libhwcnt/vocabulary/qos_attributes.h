/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's flow control and traffic classes. See attribute_list.h. */
#ifndef HWCNT_VOCABULARY_QOS_ATTRIBUTES_H
#define HWCNT_VOCABULARY_QOS_ATTRIBUTES_H

/* clang-format off */
#define QOS_ATTRIBUTES(GROUP, ATTRIBUTE) \
	GROUP(qos, PORT, false) \
	ATTRIBUTE(qos, pfc, TEXT, IS_STEADY | IS_ALIKE, NULL, "The priorities that have PFC, or none") \
	ATTRIBUTE(qos, trust, TEXT, IS_STEADY | IS_ALIKE, NULL, "What gives a frame its priority: dscp or pcp") \
	ATTRIBUTE(qos, dscp_map, TEXT, IS_STEADY | IS_ALIKE, NULL, "The app table's DSCP:PRIORITY, or none") \
	ATTRIBUTE(qos, roce_priorities, TEXT, IS_STEADY | IS_ALIKE, NULL, "The app table's priorities for UDP port 4791") \
	ATTRIBUTE(qos, other_priorities, TEXT, IS_STEADY, NULL, "The app table's priorities for other protocols") \
	ATTRIBUTE(qos, pause, TEXT, IS_STEADY | IS_ALIKE, NULL, "Global pause: off, on, rx, tx or negotiated") \
	ATTRIBUTE(qos, forced_tos, TEXT, IS_STEADY | IS_ALIKE, NULL, "The ToS that the driver forces on QPs, none, or by address") \
	ATTRIBUTE(qos, cm_tos, NUMBER, 0, NULL, "The connection manager's default ToS") \
	ATTRIBUTE(qos, odd_member, TEXT, IS_STEADY, NULL, "A member of the bond whose PFC or DSCP map is not the first's") \
	GROUP(traffic_classes, PORT, true) \
	ATTRIBUTE(traffic_classes, source, TEXT, 0, NULL, "What sets the class: driver, rdma_cm, a variable, or unknown") \
	ATTRIBUTE(traffic_classes, tos, NUMBER, 0, NULL, "The ToS, which is DSCP times 4 plus ECN") \
	ATTRIBUTE(traffic_classes, priority, NUMBER, 0, NULL, "The priority that the port gives it") \
	ATTRIBUTE(traffic_classes, processes, NUMBER, 0, NULL, "How many processes use the device with it") \
	ATTRIBUTE(traffic_classes, pid, NUMBER, 0, NULL, "The first of them") \
	ATTRIBUTE(traffic_classes, command, TEXT, 0, NULL, "Its command")
/* clang-format on */

#endif
