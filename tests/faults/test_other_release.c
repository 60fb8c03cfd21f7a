// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The provider meets a firmware of another release, as it does until the module is reloaded. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bare.h"
#include "linked_device.h"

static struct hwcnt_cmd_hw_ver release;

void __wrap_fw_query_version(struct hwcnt_cmd_hw_ver *cmd);
void __wrap_fw_query_version(struct hwcnt_cmd_hw_ver *cmd)
{
	*cmd = release;
}

/* Returns 0, or the errno with which the device does not open. */
static int try_release(u16 major, u16 minor, u16 patch)
{
	struct ibv_context *context;

	release = (struct hwcnt_cmd_hw_ver){ .major = major, .minor = minor, .patch = patch };
	context = linked_device_open();
	if (!context)
		return errno;
	return ibv_close_device(context);
}

static void another_release_is_refused_with_one_message(void **state)
{
	const u16 major = HWCNT_VERSION_MAJOR, minor = HWCNT_VERSION_MINOR;
	const u16 patch = HWCNT_VERSION_PATCH;
	int terminal = dup(STDERR_FILENO), errors[4];
	FILE *messages = tmpfile();
	char text[1000] = "";

	dup2(fileno(messages), STDERR_FILENO);
	errors[0] = try_release(0, 2, 0);
	errors[1] = try_release(major + 1, minor, patch);
	errors[2] = try_release(major, minor + 1, patch);
	errors[3] = try_release(major, minor, patch + 1);
	dup2(terminal, STDERR_FILENO);
	close(terminal);

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		assert_int_equal(errors[i], EPROTONOSUPPORT);
	assert_true(pread(fileno(messages), text, sizeof(text) - 1, 0) > 0);
	fclose(messages);
	assert_non_null(strstr(text, "module is release 0.2.0"));
	assert_non_null(strstr(text, "reload the module"));
	assert_string_equal(strchrnul(text, '\n'), "\n");
	assert_int_equal(try_release(major, minor, patch), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(another_release_is_refused_with_one_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
