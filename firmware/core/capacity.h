/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The limits that HWCNT_OP_QUERY_CAPS reports. */
#ifndef FW_CAPACITY_H
#define FW_CAPACITY_H

#define FW_MAX_RULES 262144
#define FW_MAX_SETS 262144
#define FW_MAX_INDEXES 8191
#define FW_MAX_POINTS 16384

#define FW_FLOW_PRIORITIES 16
#define FW_RX_COUNT_PRIORITIES 2
#define FW_TX_COUNT_PRIORITIES 1

#define FW_USER_MAX_SETS 1024
#define FW_USER_MAX_BYTES (8u << 20)
/* One person can own many user ids. */
#define FW_ALL_USERS_MAX_BYTES (256u << 20)

#define FW_CACHE_PERIOD_US 100000

#endif
