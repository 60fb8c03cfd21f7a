// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checks a chain of descriptors, and runs its command. */
#include "congestion/commands.h"
#include "context.h"
#include "field_rule.h"
#include "counters/port_values.h"
#include "counters/refresh.h"
#include "counters/together.h"
#include "query.h"

struct request {
	struct hwcnt_fw *fw;
	const struct hwcnt_fw_caller *caller;
	void *payload; /* padded with zeros to the command's size */
	size_t size; /* what the caller gave */
};

enum command_flag {
	OWNS_OBJECTS = 1 << 0, /* needs a context */
	SHORTER = 1 << 1, /* may be shorter than its size */
	LONGER = 1 << 2, /* may be longer */
	QUERY = 1 << 3, /* has no input, so the reply starts as zeros */
	NO_REPLY = 1 << 4,
	ON_QUEUE = 1 << 5, /* needs a queue, and a context that is not limited */
	CONGESTION = 1 << 6, /* needs a device with congestion control */
};

struct command {
	u16 opcode;
	u16 size;
	u8 flags;
	u8 privileges;
	int (*run)(const struct request *request);
	/* Given the handle that starts the reply. */
	int (*undo)(struct hwcnt_fw_context *context, u32 handle);
};

static int query_version(const struct request *request)
{
	fw_query_version(request->payload);
	return 0;
}

static int query_caps(const struct request *request)
{
	fw_query_caps(request->fw, request->payload);
	return 0;
}

static int query_port(const struct request *request)
{
	return fw_query_port(request->fw, request->payload);
}

static int query_counters(const struct request *request)
{
	return fw_query_counters(request->fw, request->payload, request->size);
}

static int attach_port_point(const struct request *request)
{
	return fw_set_attach_port(&request->caller->context->sets, request->payload);
}

static int create_set(const struct request *request)
{
	return fw_set_create(&request->caller->context->sets, request->payload);
}

static int destroy_set(const struct request *request)
{
	const struct hwcnt_cmd_destroy *cmd = request->payload;

	return fw_context_destroy_set(request->caller->context, cmd->handle);
}

static int attach_point(const struct request *request)
{
	struct hwcnt_fw_context *context = request->caller->context;
	struct hwcnt_cmd_attach_point *cmd = request->payload;
	struct fw_counted_rule *rule = fw_handles_find(&context->rules, cmd->source);

	return cmd->source && !rule ? -EINVAL : fw_set_attach(&context->sets, rule, cmd);
}

static int read_sets(const struct request *request)
{
	const struct hwcnt_cmd_read_sets *cmd = request->payload;

	if (cmd->count > (request->size - sizeof(*cmd)) / sizeof(cmd->sets[0]))
		return -EINVAL;
	for (u32 i = 0; i < cmd->count; i++) {
		struct fw_set *set = fw_set_find(&request->caller->context->sets, cmd->sets[i]);

		if (!set)
			return -EINVAL;
		fw_set_publish(set);
	}
	return 0;
}

static int read_together(const struct request *request)
{
	return fw_sets_read_together(&request->caller->context->sets, request->payload,
				     request->size);
}

static int create_field_rule(const struct request *request)
{
	struct hwcnt_cmd_create_field_rule *cmd = request->payload;
	const struct hwcnt_fw_caller *caller = request->caller;
	struct hwcnt_rule spec = {};
	int err = fw_read_field_rule(cmd, request->size, &spec);

	return err ? err :
		     fw_context_create_rule(caller->context, &spec, caller->queue, &cmd->rule);
}

static int destroy_rule(const struct request *request)
{
	const struct hwcnt_cmd_destroy *cmd = request->payload;

	return fw_context_destroy_rule(request->caller->context, cmd->handle);
}

static int query_function(const struct request *request)
{
	struct hwcnt_cmd_func_info *cmd = request->payload;

	cmd->own_func_num = 1;
	cmd->own_mac_id = request->fw->core.config.own_mac_id;
	return 0;
}

static int query_cc(const struct request *request)
{
	return fw_cc_query(&request->fw->congestion, request->payload);
}

static int modify_cc(const struct request *request)
{
	return fw_cc_modify(&request->fw->congestion, request->payload);
}

static int read_cc_statistics(const struct request *request, bool clear)
{
	u64 marks = fw_port_values(&request->fw->counters)[HWCNT_COUNTER_ecn_doorbell];

	return fw_cc_statistics(&request->fw->congestion, marks, request->payload, clear);
}

static int query_cc_statistics(const struct request *request)
{
	return read_cc_statistics(request, false);
}

static int clear_cc_statistics(const struct request *request)
{
	return read_cc_statistics(request, true);
}

static int query_cc_flows(const struct request *request)
{
	return fw_cc_query_flows(&request->fw->congestion, request->payload);
}

static int create_ring(const struct request *request)
{
	return fw_queue_create_ring(request->caller->queue, request->payload);
}

static int report(const struct request *request)
{
	int err = fw_queue_report(request->caller->queue, request->payload);

	if (!err)
		fw_refresh_arm(&request->fw->counters);
	return err;
}

#define COMMAND(name, payload, handler, ...)                                           \
	{                                                                              \
		.opcode = HWCNT_OP_##name, .size = sizeof(struct hwcnt_cmd_##payload), \
		.run = (handler), __VA_ARGS__                                          \
	}

static const struct command commands[] = {
	COMMAND(READ_SETS, read_sets, read_sets, .flags = OWNS_OBJECTS | LONGER | NO_REPLY),
	COMMAND(READ_TOGETHER, read_together, read_together, .flags = OWNS_OBJECTS | LONGER),
	COMMAND(CREATE_SET, create_set, create_set, .flags = OWNS_OBJECTS,
		.undo = fw_context_destroy_set),
	COMMAND(DESTROY_SET, destroy, destroy_set, .flags = OWNS_OBJECTS),
	COMMAND(ATTACH_POINT, attach_point, attach_point, .flags = OWNS_OBJECTS),
	COMMAND(ATTACH_PORT_POINT, attach_port_point, attach_port_point, .flags = OWNS_OBJECTS),
	COMMAND(CREATE_FIELD_RULE, create_field_rule, create_field_rule,
		.flags = OWNS_OBJECTS | LONGER, .privileges = HWCNT_PRIV_RAW,
		.undo = fw_context_destroy_rule),
	COMMAND(DESTROY_RULE, destroy, destroy_rule, .flags = OWNS_OBJECTS),
	COMMAND(REPORT, report, report, .flags = OWNS_OBJECTS | ON_QUEUE | NO_REPLY),
	COMMAND(CREATE_RING, create_ring, create_ring, .flags = OWNS_OBJECTS | ON_QUEUE | NO_REPLY),
	COMMAND(QUERY_HW_VER, hw_ver, query_version, .flags = QUERY),
	COMMAND(QUERY_CAPS, caps, query_caps, .flags = QUERY | SHORTER | LONGER),
	COMMAND(QUERY_COUNTER, counters, query_counters, .flags = SHORTER | LONGER),
	COMMAND(QUERY_PORT, port, query_port),
	COMMAND(QUERY_FUNC_INFO, func_info, query_function, .flags = QUERY),
	COMMAND(QUERY_CC, cc_parameters, query_cc, .flags = CONGESTION),
	COMMAND(MODIFY_CC, cc_parameters, modify_cc, .flags = CONGESTION,
		.privileges = HWCNT_PRIV_ADMIN),
	COMMAND(QUERY_CC_STATISTICS, cc_statistics, query_cc_statistics,
		.flags = CONGESTION | QUERY),
	COMMAND(CLEAR_CC_STATISTICS, cc_statistics, clear_cc_statistics,
		.flags = CONGESTION | QUERY, .privileges = HWCNT_PRIV_ADMIN),
	COMMAND(QUERY_CC_FLOWS, cc_flows, query_cc_flows, .flags = CONGESTION),
};

static const struct command *find_command(u16 opcode)
{
	for (size_t i = 0; i < FW_ARRAY_SIZE(commands); i++)
		if (commands[i].opcode == opcode)
			return &commands[i];
	return NULL;
}

u32 hwcnt_fw_privileges(u16 opcode)
{
	const struct command *command = find_command(opcode);

	return command ? command->privileges : 0;
}

static int admit(const struct command *command, const struct hwcnt_fw_caller *caller, size_t size)
{
	size_t length = HWCNT_CHAIN_LENGTH(size);

	if (!command)
		return -EOPNOTSUPP;
	if (command->privileges & ~caller->privileges)
		return -EPERM;
	if (command->flags & OWNS_OBJECTS && !caller->context)
		return -EINVAL;
	if (length < HWCNT_CHAIN_LENGTH((size_t)command->size) && !(command->flags & SHORTER))
		return -EINVAL;
	if (length > HWCNT_CHAIN_LENGTH((size_t)command->size) && !(command->flags & LONGER))
		return -EINVAL;
	return 0;
}

static int check_needs(const struct hwcnt_fw *fw, const struct hwcnt_fw_caller *caller,
		       const struct command *command)
{
	if (fw->core.halted)
		return -EIO;
	if (caller->queue ? fw_of_queue(caller->queue) != fw : command->flags & ON_QUEUE)
		return -EINVAL;
	if (command->flags & ON_QUEUE && caller->context->sets.user)
		return -EPERM;
	if (command->flags & CONGESTION && !fw_congestion_exists(&fw->congestion))
		return -EOPNOTSUPP;
	return 0;
}

/* Runs the command whose first @size bytes are in the device's payload buffer. */
static int run(struct hwcnt_fw *fw, const struct hwcnt_fw_caller *caller,
	       const struct command *command, size_t size)
{
	struct request request = { fw, caller, fw->payload, size };
	int err;

	err = check_needs(fw, caller, command);
	if (err)
		return err;
	if (command->flags & QUERY)
		__builtin_memset(fw->payload, 0, size);
	if (size < command->size) {
		__builtin_memset((u8 *)fw->payload + size, 0, command->size - size);
		request.size = command->size;
	}
	fw_counters_new_epoch(&fw->counters);
	err = command->run(&request);
	fw_reclaim_throttle(&fw->core.reclaim);
	return err;
}

static bool is_one_command(const struct hwcnt_desc *chain, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (chain[i].opcode != chain->opcode || chain[i].reserved ||
		    chain[i].flag != (i + 1 < length ? HWCNT_DESC_FLAG_NEXT : 0))
			return false;
	return true;
}

static int execute(struct hwcnt_fw *fw, const struct hwcnt_fw_caller *caller,
		   struct hwcnt_desc *chain, size_t length)
{
	const struct command *command = find_command(chain->opcode);
	size_t size = length * HWCNT_DESC_DATA;
	int err;

	if (length > HWCNT_MAX_CHAIN || !is_one_command(chain, length))
		return -EINVAL;
	err = admit(command, caller, size);
	if (err)
		return err;

	fw_lock(&fw->core);
	hwcnt_chain_unpack(fw->payload, size, chain);
	err = run(fw, caller, command, size);
	if (!err && !(command->flags & NO_REPLY))
		hwcnt_chain_pack(chain, command->opcode, fw->payload, size);
	fw_unlock(&fw->core);
	return err;
}

int hwcnt_fw_execute(struct hwcnt_fw *fw, const struct hwcnt_fw_caller *caller,
		     struct hwcnt_desc *chain, size_t length)
{
	int err;

	if (!length)
		return -EINVAL;
	err = execute(fw, caller, chain, length);
	chain->retval = -err;
	return err;
}

int hwcnt_fw_call(struct hwcnt_fw *fw, const struct hwcnt_fw_caller *caller, u16 opcode,
		  void *payload, size_t size)
{
	const struct command *command = find_command(opcode);
	int err = size > sizeof(fw->payload) ? -EINVAL : admit(command, caller, size);

	if (err)
		return err;
	fw_lock(&fw->core);
	__builtin_memcpy(fw->payload, payload, size);
	err = run(fw, caller, command, size);
	if (!err)
		__builtin_memcpy(payload, fw->payload, size);
	fw_unlock(&fw->core);
	return err;
}

void hwcnt_fw_undo(struct hwcnt_fw_context *context, const struct hwcnt_desc *reply)
{
	const struct command *command = find_command(reply->opcode);
	u32 handle;

	if (!command || !command->undo)
		return;
	__builtin_memcpy(&handle, reply->data, sizeof(handle));
	fw_lock(&context->fw->core);
	command->undo(context, handle);
	fw_unlock(&context->fw->core);
}
