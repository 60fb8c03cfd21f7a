/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Describes connections and their set-ups. */
#ifndef HWCNT_REPLAY_CONNECTIONS_H
#define HWCNT_REPLAY_CONNECTIONS_H

#include "common/output.h"
#include "result.h"

void json_add_endpoint(json_object *object, const char *key, const struct endpoint *endpoint);
/* The caller frees each. */
json_object *connection_as_json(const struct replay_result *result,
				const struct connection *connection);
json_object *setup_as_json(const struct setup *setup);

/* A row for each of the first @most. */
void print_connections(const struct replay_result *result, size_t most);
void print_connection(const struct connection *connection);

#endif
