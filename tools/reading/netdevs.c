// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/output.h"
#include "netdevs.h"
#include "scope.h"

struct hwcnt_snapshot *list_devices(const char *sysfs)
{
	struct hwcnt_reader *reader = must(hwcnt_reader_new());
	int error = sysfs ? hwcnt_reader_set_sysfs(reader, sysfs) : 0;
	struct hwcnt_snapshot *snapshot = NULL;

	if (!error)
		error = hwcnt_reader_select_counter(reader, "");
	if (!error)
		error = hwcnt_reader_take(reader, &snapshot);
	hwcnt_reader_free(reader);
	if (error)
		errx(EXIT_FAILURE, "cannot list the devices%s%s: %s", sysfs ? " in " : "",
		     sysfs ? sysfs : "", strerror(-error));
	return snapshot;
}

bool is_hwcnt_device(const struct hwcnt_device *device)
{
	return !strcmp(hwcnt_device_get_driver(device), "hwcnt");
}

static bool is_plain_name(const char *word)
{
	return !strpbrk(word, "/*?[");
}

bool may_name_netdev(const char *sysfs, const char *word)
{
	return is_plain_name(word) &&
	       access(text_format("%s/class/infiniband/%s", sysfs ?: "/sys", word).chars, F_OK);
}

char *look_up_port(char *word, struct text *port)
{
	struct hwcnt_snapshot *all;

	if (!may_name_netdev(NULL, word))
		return word;
	all = list_devices(NULL);
	for_each_scope(scope, all) {
		if (scope.port && hwcnt_port_has_netdev(scope.port, word)) {
			*port = scope_name(&scope);
			word = port->chars;
			break;
		}
	}
	hwcnt_snapshot_free(all);
	return word;
}

void netdevs_init(struct netdevs *netdevs, struct hwcnt_reader *reader, size_t capacity)
{
	*netdevs = (struct netdevs){
		.reader = reader,
		.words = must(calloc(capacity, sizeof(struct netdev_word))),
	};
}

void netdevs_finish(struct netdevs *netdevs)
{
	for (size_t i = 0; i < netdevs->count; i++)
		free(netdevs->words[i].port);
	free(netdevs->words);
}

void netdevs_add(struct netdevs *netdevs, const char *word, const char **glob)
{
	if (is_plain_name(word))
		netdevs->words[netdevs->count++] =
			(struct netdev_word){ .word = word, .glob = glob };
}

static void select_ports_of(const struct netdevs *netdevs, struct netdev_word *netdev,
			    const struct hwcnt_snapshot *all)
{
	struct text name;
	size_t count = 0;
	int error;

	if (hwcnt_snapshot_find_device(all, netdev->word)) {
		netdev->word = NULL;
		return;
	}
	for_each_scope(scope, all) {
		if (!scope.port || !hwcnt_port_has_netdev(scope.port, netdev->word))
			continue;
		count++;
		name = scope_name(&scope);
		if (netdev->glob)
			error = hwcnt_reader_select_device(netdevs->reader, name.chars);
		else
			error = hwcnt_reader_exclude_device(netdevs->reader, name.chars);
		if (error)
			errx(EXIT_FAILURE, "%s: %s", text_printable(netdev->word).chars,
			     strerror(-error));
	}
	if (count == 1 && netdev->glob)
		*netdev->glob = netdev->port = must(strdup(name.chars));
	if (count)
		netdev->word = NULL;
}

void netdevs_close(const struct netdevs *netdevs)
{
	for (size_t i = 0; i < netdevs->count; i++)
		netdevs->words[i].word = NULL;
}

bool netdevs_are_pending(const struct netdevs *netdevs)
{
	for (size_t i = 0; i < netdevs->count; i++)
		if (netdevs->words[i].word)
			return true;
	return false;
}

void netdevs_look_up(const struct netdevs *netdevs, struct hwcnt_snapshot *all)
{
	for (size_t i = 0; i < netdevs->count; i++)
		if (netdevs->words[i].word)
			select_ports_of(netdevs, &netdevs->words[i], all);
	hwcnt_snapshot_free(all);
}

void netdevs_look_up_here(const struct netdevs *netdevs, const char *sysfs)
{
	for (size_t i = 0; i < netdevs->count; i++) {
		struct netdev_word *netdev = &netdevs->words[i];

		if (netdev->word && !may_name_netdev(sysfs, netdev->word))
			netdev->word = NULL;
	}
	if (netdevs_are_pending(netdevs))
		netdevs_look_up(netdevs, list_devices(sysfs));
}
