/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The messages of IBTA 12.6 and 12.11, and the IP header of annex A11. */
#ifndef CM_MAD_H
#define CM_MAD_H

#include "roce_cm.h"

enum mad_attribute {
	MAD_REQ = 0x10,
	MAD_MRA,
	MAD_REJ,
	MAD_REP,
	MAD_RTU,
	MAD_DREQ,
	MAD_DREP,
	MAD_SIDR_REQ,
	MAD_SIDR_REP,
};

/* A field's first bit in the MAD, and its width. */
#define HEADER_FIELD(byte, width) (8 * (byte) << 8 | (width))
#define FIELD(byte, bit, width) ((8 * DATA(byte) + (bit)) << 8 | (width))
/* An offset in the MAD. */
#define DATA(byte) (24 + (byte))

enum mad_field {
	MAD_VERSIONS_AND_METHOD = HEADER_FIELD(0, 32),
	MAD_TRANSACTION = HEADER_FIELD(8, 64),
	MAD_ATTRIBUTE = HEADER_FIELD(16, 16),

	/* Both as the sender sees them. */
	MAD_LOCAL_ID = FIELD(0, 0, 32),
	MAD_REMOTE_ID = FIELD(4, 0, 32),
	/* Of a REQ or a SIDR_REQ. */
	MAD_SERVICE = FIELD(8, 0, 64),
	/* Of an MRA or a REJ. */
	MAD_ANSWERED = FIELD(8, 0, 2),

	REQ_GUID = FIELD(16, 0, 64),
	REQ_QP = FIELD(32, 0, 24),
	REQ_RESPONDER_RESOURCES = FIELD(35, 0, 8),
	REQ_INITIATOR_DEPTH = FIELD(39, 0, 8),
	REQ_REMOTE_TIMEOUT = FIELD(43, 0, 5),
	REQ_TRANSPORT = FIELD(43, 5, 2),
	REQ_FLOW_CONTROL = FIELD(43, 7, 1),
	REQ_PSN = FIELD(44, 0, 24),
	REQ_LOCAL_TIMEOUT = FIELD(47, 0, 5),
	REQ_RETRY_COUNT = FIELD(47, 5, 3),
	REQ_PKEY = FIELD(48, 0, 16),
	REQ_MTU = FIELD(50, 0, 4),
	REQ_RNR_RETRY_COUNT = FIELD(50, 5, 3),
	REQ_CM_RETRIES = FIELD(51, 0, 4),
	REQ_SRQ = FIELD(51, 4, 1),
	REQ_LOCAL_LID = FIELD(52, 0, 16),
	REQ_REMOTE_LID = FIELD(54, 0, 16),
	REQ_FLOW_LABEL = FIELD(88, 0, 20),
	REQ_TRAFFIC_CLASS = FIELD(92, 0, 8),
	REQ_HOP_LIMIT = FIELD(93, 0, 8),
	REQ_ACK_TIMEOUT = FIELD(95, 0, 5),

	MRA_SERVICE_TIMEOUT = FIELD(9, 0, 5),

	REJ_INFO_LENGTH = FIELD(9, 0, 7),
	REJ_REASON = FIELD(10, 0, 16),
	REJ_GUID = FIELD(12, 0, 64), /* with REJECT_TIMEOUT */

	REP_QP = FIELD(12, 0, 24),
	REP_PSN = FIELD(20, 0, 24),
	REP_RESPONDER_RESOURCES = FIELD(24, 0, 8),
	REP_INITIATOR_DEPTH = FIELD(25, 0, 8),
	REP_FLOW_CONTROL = FIELD(26, 7, 1),
	REP_RNR_RETRY_COUNT = FIELD(27, 0, 3),
	REP_SRQ = FIELD(27, 3, 1),
	REP_GUID = FIELD(28, 0, 64),

	DREQ_QP = FIELD(8, 0, 24), /* the receiver's */

	SIDR_REQ_PKEY = FIELD(4, 0, 16),
	SIDR_REP_STATUS = FIELD(4, 0, 8),
	SIDR_REP_QP = FIELD(8, 0, 24),
	SIDR_REP_SERVICE = FIELD(12, 0, 64),
	SIDR_REP_QKEY = FIELD(20, 0, 32),
};

#define IP_HEADER_SIZE 36

/* Private data runs to the end of the MAD. */
enum mad_offset {
	REQ_LOCAL_GID = DATA(56),
	REQ_REMOTE_GID = DATA(72),
	REQ_IP_HEADER = DATA(140),
	REQ_PRIVATE = REQ_IP_HEADER + IP_HEADER_SIZE,
	REJ_PRIVATE = DATA(84),
	REP_PRIVATE = DATA(36),
	SIDR_REQ_IP_HEADER = DATA(16),
	SIDR_REQ_PRIVATE = SIDR_REQ_IP_HEADER + IP_HEADER_SIZE,
	SIDR_REP_PRIVATE = DATA(96),
};

enum answered {
	ANSWERS_REQ,
	ANSWERS_REP,
	ANSWERS_OTHER
};

enum reject_reason {
	REJECT_TIMEOUT = 4,
	REJECT_INVALID_SERVICE = 8,
	REJECT_INVALID_TRANSPORT = 9,
	REJECT_STALE = 10,
	REJECT_INVALID_MTU = 26,
	REJECT_CONSUMER = 28,
	REJECT_VENDOR_OPTION = 35,
};

enum sidr_status {
	SIDR_SUCCESS,
	SIDR_UNSUPPORTED,
	SIDR_REJECTED
};

/* An IPv4 address is mapped, as in a GID. */
struct cm_address {
	u16 family; /* 0 if there is none */
	u16 port;
	u32 scope;
	union hwcnt_address ip;
};

u64 mad_get(const u8 *mad, enum mad_field field);
/* The field must still be 0. */
void mad_set(u8 *mad, enum mad_field field, u64 value);
void mad_start(u8 *mad, enum mad_attribute attribute, u64 transaction);
bool mad_is_for_cm(const u8 *mad);
/* False if it does not fit. */
bool mad_put_private(u8 *mad, enum mad_offset offset, const u8 *data, u8 size);
/* Returns its size. */
u8 mad_get_private(const u8 *mad, enum mad_offset offset, u8 *data);
void mad_put_ip_header(u8 *header, const struct cm_address *source,
		       const struct cm_address *destination);
/* False for an unknown version. The destination's port is in the service ID instead. */
bool mad_get_ip_header(const u8 *header, struct cm_address *source, struct cm_address *destination);

#endif
