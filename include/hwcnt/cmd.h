/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The firmware's commands, and the counter snapshots that it shares with a process. This is ABI:
 * a payload may only grow at its end.
 *
 * A command is a chain of descriptors whose data, joined, is the payload. The reply replaces the
 * payload, and the first descriptor's retval is 0 or a positive errno. Reserved fields must be 0.
 */
#ifndef HWCNT_CMD_H
#define HWCNT_CMD_H

#include <hwcnt/cc.h>
#include <hwcnt/counters.h>
#include <hwcnt/qp.h>
#include <hwcnt/rule.h>

/* The number of a device's only port. */
#define HWCNT_PORT 1

#define HWCNT_DESC_DATA 24
#define HWCNT_DESC_FLAG_NEXT (1 << 2)
#define HWCNT_MAX_CHAIN 1024
#define HWCNT_CHAIN_LENGTH(payload_size) (((payload_size) + HWCNT_DESC_DATA - 1) / HWCNT_DESC_DATA)

struct hwcnt_desc {
	u16 opcode;
	u16 flag;
	u16 retval;
	u16 reserved;
	u8 data[HWCNT_DESC_DATA];
};

enum hwcnt_opcode {
	HWCNT_OP_QUERY_HW_VER = 0x8000,
	HWCNT_OP_QUERY_COUNTER = 0x8206,
	HWCNT_OP_QUERY_FUNC_INFO = 0x8407,

	HWCNT_OP_QUERY_CAPS = 0x9000,
	HWCNT_OP_QUERY_PORT = 0x9001,

	HWCNT_OP_CREATE_SET = 0x9100,
	HWCNT_OP_DESTROY_SET = 0x9101,
	HWCNT_OP_ATTACH_POINT = 0x9102,
	HWCNT_OP_READ_SETS = 0x9103,
	HWCNT_OP_ATTACH_PORT_POINT = 0x9104,
	HWCNT_OP_READ_TOGETHER = 0x9105,

	HWCNT_OP_DESTROY_RULE = 0x9201,
	HWCNT_OP_CREATE_FIELD_RULE = 0x9202,

	HWCNT_OP_QUERY_CC = 0x9300,
	HWCNT_OP_MODIFY_CC = 0x9301,
	HWCNT_OP_QUERY_CC_STATISTICS = 0x9302,
	HWCNT_OP_CLEAR_CC_STATISTICS = 0x9303,
	HWCNT_OP_QUERY_CC_FLOWS = 0x9304,

	HWCNT_OP_CREATE_RING = 0x9400,
	HWCNT_OP_REPORT = 0x9401,
};

#define HWCNT_VERSION_MAJOR 0
#define HWCNT_VERSION_MINOR 3
#define HWCNT_VERSION_PATCH 0

struct hwcnt_cmd_hw_ver {
	u16 major;
	u16 minor;
	u16 patch;
	u16 revision;
};

struct hwcnt_cmd_func_info {
	u32 own_func_num; /* 1 */
	u32 own_mac_id; /* the same for all devices on one physical interface */
};

enum hwcnt_cap {
	HWCNT_CAP_DROP = 1 << 0,
	HWCNT_CAP_EMBEDDED = 1 << 1,
	HWCNT_CAP_CC_QUERY = 1 << 2,
	HWCNT_CAP_CC_MODIFY = 1 << 3,
};

/* A locally administered OUI, which is no company's. */
#define HWCNT_VENDOR_ID 0x026877

/* A shorter chain gets a prefix. hwcntdv.h explains the limits. */
struct hwcnt_cmd_caps {
	u64 caps; /* enum hwcnt_cap */
	u8 guid[8];
	u32 max_rules;
	u32 max_masks;
	u32 max_sets;
	u32 max_indexes;
	u32 max_points;
	u32 flow_priorities;
	u32 rx_count_priorities;
	u32 tx_count_priorities;
	u32 user_max_sets;
	u32 user_max_bytes;
	u32 cache_period_us;
	u32 max_pd;
	u32 max_cq;
	u32 max_qp;
	u32 max_cqe;
	u32 max_qp_wr;
	u32 max_sge;
};

struct hwcnt_link {
	u32 mtu;
	u32 speed_mbps; /* 0 if unknown */
	u8 mac[6];
	u8 enabled; /* administratively up */
	u8 running; /* enabled, and has a carrier */
};

struct hwcnt_cmd_port {
	u32 port; /* in: 1 */
	u32 reserved;
	struct hwcnt_link link;
};

/* A shorter chain gets a prefix, and a longer one HWCNT_COUNTER_INVALID in its surplus. */
struct hwcnt_cmd_counters {
	union {
		u32 port; /* in: 1 */
		u64 values[HWCNT_COUNTERS]; /* out */
	};
};

/*
 * A context's snapshots lie in arenas, which are numbered from 0 and last as long as the context.
 * An arena is mapped read-only, at its number times HWCNT_ARENA_SIZE.
 */
#define HWCNT_ARENA_SIZE (128 * 1024)

struct hwcnt_snapshot_place {
	u32 arena;
	u32 offset;
};

/*
 * A copy is consistent if seq was even before it and is the same after it. live is 0 once the
 * device is gone, and once HWCNT_OP_ATTACH_POINT has moved the set to a larger snapshot. A set's
 * earlier snapshots stay readable until the set is destroyed.
 */
struct hwcnt_fw_snapshot {
	u32 seq;
	u16 live;
	u16 count; /* the highest attached index, plus 1 */
	u64 values[];
};

/* No handle is 0. */
struct hwcnt_cmd_create_set {
	u32 set; /* out */
	u32 reserved;
	struct hwcnt_snapshot_place place; /* out */
};

/* HWCNT_OP_DESTROY_SET, which is EBUSY while a rule feeds the set, and HWCNT_OP_DESTROY_RULE. */
struct hwcnt_cmd_destroy {
	u32 handle;
};

enum hwcnt_point_kind {
	HWCNT_POINT_PACKETS,
	HWCNT_POINT_BYTES,
};

struct hwcnt_cmd_attach_point {
	u32 set;
	u32 source; /* a rule, or 0 for every rule that is later created with this set */
	u32 index;
	u32 kind; /* enum hwcnt_point_kind */
	struct hwcnt_snapshot_place place; /* out */
};

/* The point counts from now on. It keeps an optional counter on, so that one needs privilege. */
struct hwcnt_cmd_attach_port_point {
	u32 set;
	u32 port;
	u32 index;
	u32 counter; /* enum hwcnt_counter */
	struct hwcnt_snapshot_place place; /* out */
};

/* Brings the snapshots of some sets up to date. Only the first descriptor is a reply. */
struct hwcnt_cmd_read_sets {
	u32 count;
	u32 sets[];
};

#define HWCNT_MAX_READ_SETS (HWCNT_MAX_CHAIN * HWCNT_DESC_DATA / sizeof(u32) - 1)

/* Of values, and of the rules that feed their sets. Passing it is E2BIG. */
#define HWCNT_MAX_READ_TOGETHER 3000

union hwcnt_set_value {
	struct {
		u32 set;
		u32 index; /* one that nothing feeds reads 0 */
	};
	u64 value; /* out */
};

/*
 * As HWCNT_OP_READ_SETS, but a frame is in all of the values that count it, or in none. They are in
 * the reply, since a refresh can change one snapshot while the caller copies another. A set with a
 * port point is EINVAL.
 */
struct hwcnt_cmd_read_together {
	u32 count;
	u32 reserved;
	union hwcnt_set_value values[];
};

enum hwcnt_rule_type {
	HWCNT_RULE_COUNT_ONLY, /* in a COUNTERS stage; the only type that needs no queue */
	HWCNT_RULE_NORMAL,
	HWCNT_RULE_ALL_DEFAULT, /* this type and those below ignore the key */
	HWCNT_RULE_MC_DEFAULT,
	HWCNT_RULE_SNIFFER,
};

enum hwcnt_rule_flag {
	HWCNT_RULE_EGRESS = 1 << 0,
	HWCNT_RULE_DONT_TRAP = 1 << 1,
	HWCNT_RULE_DROP = 1 << 2,
	HWCNT_RULE_TAGGED = 1 << 3,
};

#define HWCNT_MAX_FIELD_SIZE 16

#define HWCNT_CHECK_FIELD(name)                                                          \
	_Static_assert(sizeof(((struct hwcnt_fields *)0)->name) <= HWCNT_MAX_FIELD_SIZE, \
		       #name " fits");
HWCNT_MATCH_FIELDS(HWCNT_CHECK_FIELD)

/* The field fills the first bytes of the value and of the mask. The mask's other bytes are 0. */
struct hwcnt_field_match {
	u16 field; /* enum hwcnt_field */
	u16 layer; /* enum hwcnt_layer */
	u8 value[HWCNT_MAX_FIELD_SIZE];
	u8 mask[HWCNT_MAX_FIELD_SIZE];
};

/*
 * The list is in rising order of layer and field, and so names none twice. A field that the
 * firmware does not know is EOPNOTSUPP. The transport names the rule's queue, beside the command.
 */
struct hwcnt_cmd_create_field_rule {
	u32 rule; /* out */
	u16 type; /* enum hwcnt_rule_type */
	u16 priority;
	u32 flags; /* enum hwcnt_rule_flag */
	u32 set; /* or 0 */
	u32 tag;
	u32 count;
	struct hwcnt_field_match matches[];
};

/* Room for the longest list. */
union hwcnt_rule_buffer {
	struct hwcnt_cmd_create_field_rule cmd;
	u8 room[sizeof(struct hwcnt_cmd_create_field_rule) +
		sizeof(struct hwcnt_field_match[HWCNT_LAYERS][HWCNT_FIELDS])];
};

enum hwcnt_ring_flag {
	HWCNT_RING_TIMES = 1 << 0,
	HWCNT_RING_NOTIFIES = 1 << 1, /* the CQ has a completion channel */
};

/* Gives the queue that the transport names its ring, once. See hwcnt/ring.h. */
struct hwcnt_cmd_create_ring {
	u32 size; /* a power of two, without the header */
	u32 cq_depth;
	u32 flags; /* enum hwcnt_ring_flag */
};

/* What has happened on one of a QP's CQs. With no flag, a receive has succeeded. */
enum hwcnt_notice {
	HWCNT_NOTICE_SEND = 1 << 0,
	HWCNT_NOTICE_FAILURE = 1 << 1,
	HWCNT_NOTICE_OVERRUN = 1 << 2,
	HWCNT_EVERY_NOTICE = (1 << 3) - 1,
};

/* Counts completions that the process has made by itself, and raises their event. */
struct hwcnt_cmd_report {
	u32 completions;
	u32 notice; /* enum hwcnt_notice */
};

/* A modification is all or nothing. A query gives 0 for what is not selected. */
struct hwcnt_cmd_cc_parameters {
	u64 select; /* a bit for each enum hwcnt_cc_parameter_number */
	u32 values[40];
};

/* A clear replies with what it cleared. */
struct hwcnt_cmd_cc_statistics {
	u64 values[15]; /* by enum hwcnt_cc_statistic_number */
};

#define HWCNT_CC_SLOTS_PER_QUERY 128

struct hwcnt_cmd_cc_flows {
	u32 first; /* a multiple of HWCNT_CC_SLOTS_PER_QUERY */
	u32 reserved;
	struct hwcnt_cc_slot slots[HWCNT_CC_SLOTS_PER_QUERY]; /* out */
};

/* Lists the fields that @rule masks. Returns the size of the command. */
static inline size_t hwcnt_rule_pack(union hwcnt_rule_buffer *buffer, const struct hwcnt_rule *rule)
{
	static const struct hwcnt_fields nothing;
	struct hwcnt_cmd_create_field_rule *cmd = &buffer->cmd;

	*cmd = (struct hwcnt_cmd_create_field_rule){
		.type = rule->type,
		.priority = rule->priority,
		.flags = rule->flags,
		.set = rule->set,
		.tag = rule->tag,
	};
	for (u32 layer = 0; layer < HWCNT_LAYERS; layer++) {
		const u8 *value = (const u8 *)&rule->value.layers[layer];
		const u8 *mask = (const u8 *)&rule->mask.layers[layer];

		if (!__builtin_memcmp(mask, &nothing, sizeof(nothing)))
			continue;
			/* Unrolled, each comparison and copy has a constant size. */
#pragma GCC unroll 64
		for (u32 field = 0; field < HWCNT_FIELDS; field++) {
			const struct hwcnt_field_span *span = &hwcnt_field_spans[field];
			struct hwcnt_field_match *match = &cmd->matches[cmd->count];

			if (!__builtin_memcmp(mask + span->offset, &nothing, span->size))
				continue;
			*match = (struct hwcnt_field_match){ .field = field, .layer = layer };
			__builtin_memcpy(match->value, value + span->offset, span->size);
			__builtin_memcpy(match->mask, mask + span->offset, span->size);
			cmd->count++;
		}
	}
	return sizeof(*cmd) + cmd->count * sizeof(*cmd->matches);
}

/* Fills HWCNT_CHAIN_LENGTH(@size) descriptors. */
static inline void hwcnt_chain_pack(struct hwcnt_desc *desc, u16 opcode, const void *payload,
				    size_t size)
{
	const u8 *from = payload;

	for (; size > HWCNT_DESC_DATA; size -= HWCNT_DESC_DATA, from += HWCNT_DESC_DATA, desc++) {
		*desc = (struct hwcnt_desc){ .opcode = opcode, .flag = HWCNT_DESC_FLAG_NEXT };
		__builtin_memcpy(desc->data, from, HWCNT_DESC_DATA);
	}
	*desc = (struct hwcnt_desc){ .opcode = opcode };
	__builtin_memcpy(desc->data, from, size);
}

static inline void hwcnt_chain_unpack(void *payload, size_t size, const struct hwcnt_desc *desc)
{
	u8 *to = payload;

	for (; size > HWCNT_DESC_DATA; size -= HWCNT_DESC_DATA, to += HWCNT_DESC_DATA, desc++)
		__builtin_memcpy(to, desc->data, HWCNT_DESC_DATA);
	__builtin_memcpy(to, desc->data, size);
}

#endif
