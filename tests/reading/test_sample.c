// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Samples a remote port whose agent is a mock, which decodes by offset and not with libibmad. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <hwcnt.h>
#include <infiniband/umad.h>

#include <cmocka.h>

#define LID 12
#define PORT 3
#define WINDOW_NS 3200000
#define PORT_GUID 0x42
#define IS_SM_DISABLED 0x400
#define MAD_SIZE 256

/* A multi-plane port's devices, by their files. */
enum {
	GSI_FD = 10,
	SMI_FD
};

enum {
	PORT_INFO = 0x15,
	CONTROL = 0x10,
	RESULT = 0x11,
	RESULT_EXTENDED = 0x1e
};

static struct mock {
	const char *link_layer;
	uint8_t port, sample_status, extended_speed, refusal;
	bool is_silent, hides_speed, has_wide_result, loses_race;
	bool is_xdr, is_multi_plane;
	uint32_t words;

	int sets, open_ports, agents, reply_fd;
	uint32_t interval;
	uint8_t tag[2];
	uint64_t reply[(sizeof(ib_user_mad_t) + MAD_SIZE) / sizeof(uint64_t)];
} mock;

static void put32(uint8_t *at, uint32_t value)
{
	memcpy(at, &(uint32_t){ htobe32(value) }, sizeof(value));
}

static void answer_control(bool is_set, uint8_t *data)
{
	assert_int_equal(data[1], PORT);
	if (is_set) {
		memcpy(&mock.interval, data + 32, sizeof(mock.interval));
		mock.interval = be32toh(mock.interval);
		memcpy(mock.tag, data + 36, sizeof(mock.tag));
		mock.tag[0] ^= mock.loses_race;
		assert_memory_equal(data + 38, "\0\1\0\2\0\3\0\4\0\0", 10);
	}
	data[1] = mock.port;
	data[2] = 9; /* 100 transfers a tick */
	data[3] = 4;
	put32(data + 4, 0x09248000);
	data[11] = mock.sample_status;
}

/* Returns the status. */
static uint8_t answer(unsigned int attribute, bool is_set, uint8_t *data)
{
	if (attribute == CONTROL) {
		answer_control(is_set, data);
		return mock.refusal;
	}
	assert_false(is_set);
	memset(data, 0, 192);
	if (attribute == PORT_INFO) {
		data[32] = 4;
		data[56] = mock.is_xdr << 5;
		data[35] = 4 << 4;
		data[62] = mock.extended_speed << 4;
		return 0;
	}
	memcpy(data, mock.tag, sizeof(mock.tag));
	if (attribute == RESULT) {
		put32(data + 4, mock.words);
		return 0;
	}
	assert_int_equal(attribute, RESULT_EXTENDED);
	put32(data + 8, 1);
	return mock.has_wide_result ? 0 : 0x0c;
}

int __wrap_open(const char *path, int flags, ...);
int __wrap_umad_get_port(const char *name, int number, umad_port_t *port);
int __wrap_umad_release_port(umad_port_t *port);
int __wrap_umad_open_port(const char *name, int number);
int __wrap_umad_close_port(int fd);
int __wrap_umad_register(int fd, int class, int version, uint8_t rmpp, long *methods);
int __wrap_umad_send(int fd, int id, void *umad, int length, int timeout, int retries);
int __wrap_umad_recv(int fd, void *umad, int *length, int timeout);
int __wrap_umad_unregister(int fd, int id);
int __wrap_poll(struct pollfd *files, nfds_t count, int timeout);
struct umad_device_node *__wrap_umad_get_ca_device_list(void);
void __wrap_umad_free_ca_device_list(struct umad_device_node *devices);
int __wrap_umad_get_ca(const char *name, umad_ca_t *ca);
int __wrap_umad_release_ca(umad_ca_t *ca);

int __wrap_open(const char *path, int flags, ...)
{
	return openat(AT_FDCWD, strstr(path, "infiniband_mad") ? "/dev/null" : path, flags, 0666);
}

int __wrap_umad_get_port(const char *name, int number, umad_port_t *port)
{
	*port = (umad_port_t){ .portnum = 1, .state = 4, .port_guid = PORT_GUID };
	snprintf(port->ca_name, sizeof(port->ca_name), "%s", name ?: "mlx5_0");
	if (mock.is_multi_plane && !strcmp(port->ca_name, "mlx5_0"))
		port->capmask = htobe32(IS_SM_DISABLED);
	if (!strcmp(port->ca_name, "other") || (name && !mock.is_multi_plane))
		port->port_guid++;
	snprintf(port->link_layer, sizeof(port->link_layer), "%s", mock.link_layer);
	return 0;
}

int __wrap_umad_release_port(umad_port_t *port)
{
	return 0;
}

int __wrap_umad_open_port(const char *name, int number)
{
	mock.open_ports++;
	assert_string_not_equal(name, "other");
	return strcmp(name, "smi0") ? GSI_FD : SMI_FD;
}

int __wrap_umad_close_port(int fd)
{
	return --mock.open_ports;
}

int __wrap_umad_register(int fd, int class, int version, uint8_t rmpp, long *methods)
{
	if (mock.is_multi_plane && fd != (class == 4 ? GSI_FD : SMI_FD))
		return -EPERM;
	mock.agents++;
	return class;
}

int __wrap_umad_unregister(int fd, int id)
{
	mock.agents--;
	return 0;
}

struct umad_device_node *__wrap_umad_get_ca_device_list(void)
{
	static struct umad_device_node devices[] = { { &devices[1], "other" },
						     { &devices[2], "mlx5_0" },
						     { NULL, "smi0" } };

	return devices;
}

void __wrap_umad_free_ca_device_list(struct umad_device_node *devices)
{
}

int __wrap_umad_get_ca(const char *name, umad_ca_t *ca)
{
	static umad_port_t port;

	*ca = (umad_ca_t){ .numports = 1, .ports[1] = &port };
	return __wrap_umad_get_port(name, 1, &port);
}

int __wrap_umad_release_ca(umad_ca_t *ca)
{
	return 0;
}

int __wrap_poll(struct pollfd *files, nfds_t count, int timeout)
{
	for (nfds_t i = 0; i < count; i++)
		files[i].revents = files[i].fd == mock.reply_fd ? POLLIN : 0;
	return 1;
}

int __wrap_umad_send(int fd, int id, void *umad, int length, int timeout, int retries)
{
	ib_user_mad_t *reply = memcpy(mock.reply, umad, umad_size() + MAD_SIZE);
	uint8_t *mad = umad_get_mad(reply);
	bool is_set = mad[3] == 2;

	assert_int_equal(mad[1], id);
	mock.reply_fd = fd;
	if (id == 0x81) {
		reply->status = ETIMEDOUT;
		return 0;
	}
	assert_int_equal(be16toh(reply->addr.lid), LID);
	assert_int_equal(retries, 0);
	if (mad[17] == PORT_INFO)
		assert_memory_equal(mad + 20, "\0\0\0\3\0\0\0\0\0\0\0\0", 12); /* and no key */
	mock.sets += is_set;
	mad[3] = 0x81;
	mad[5] = answer(mad[17], is_set, mad + 64);
	if (mock.is_silent || (mock.hides_speed && mad[17] == PORT_INFO))
		reply->status = ETIMEDOUT;
	return 0;
}

int __wrap_umad_recv(int fd, void *umad, int *length, int timeout)
{
	assert_int_equal(fd, mock.reply_fd);
	memcpy(umad, mock.reply, sizeof(mock.reply));
	return 0;
}

static int reset(void **state)
{
	mock = (struct mock){ "InfiniBand", .port = PORT, .extended_speed = 2, .words = 250 };
	return 0;
}

static struct hwcnt_value sample_bytes(void)
{
	const struct hwcnt_device *device;
	struct hwcnt_snapshot *result;
	struct hwcnt_value bytes;

	assert_int_equal(hwcnt_lid_sample(NULL, 0, LID, PORT, 0, WINDOW_NS, &result), 0);
	assert_int_equal(hwcnt_snapshot_get_interval_ns(result), WINDOW_NS);
	device = hwcnt_snapshot_find_device(result, "lid12");
	bytes = *hwcnt_values_find(hwcnt_port_get_values(hwcnt_device_find_port(device, PORT)),
				   "tx_bytes");
	hwcnt_snapshot_free(result);
	return bytes;
}

static void assert_fails(int error, int sets)
{
	struct hwcnt_snapshot *result;

	assert_int_equal(hwcnt_lid_sample(NULL, 0, LID, PORT, 0, WINDOW_NS, &result), -error);
	assert_int_equal(mock.sets, sets);
	assert_int_equal(mock.open_ports, 0);
	assert_int_equal(mock.agents, 0);
	reset(NULL);
}

static void test_the_window_goes_by_the_remote_speed(void **state)
{
	struct hwcnt_value bytes = sample_bytes();

	assert_int_equal(bytes.value, 1000);
	assert_int_equal(bytes.rate, 312500);
	assert_false(bytes.flags & HWCNT_VALUE_APPROXIMATE);
	assert_int_equal(mock.sets, 1);
	/* A tick is 100 transfers, at 25.78125, 10 and 212.5 Gb/s. */
	assert_int_equal(mock.interval, 825000);
	mock.extended_speed = 0;
	sample_bytes();
	assert_int_equal(mock.interval, 320000);
	mock.is_xdr = true;
	assert_true(sample_bytes().flags & HWCNT_VALUE_APPROXIMATE);
	assert_int_equal(mock.interval, 6800000);
}

static void test_a_multi_plane_port_is_opened_by_either_name(void **state)
{
	struct hwcnt_fabric *fabric = hwcnt_fabric_new();
	struct hwcnt_snapshot *result;
	char cause[HWCNT_CAUSE_SIZE];

	mock.is_multi_plane = true;
	assert_int_equal(sample_bytes().value, 1000);
	assert_int_equal(hwcnt_lid_sample("smi0", 1, LID, PORT, 0, WINDOW_NS, &result), 0);
	hwcnt_snapshot_free(result);
	/* A sweep gets as far as its first directed route, which this mock leaves unanswered. */
	assert_int_equal(hwcnt_fabric_sweep(fabric, &result, cause), -EIO);
	assert_int_equal(mock.reply_fd, SMI_FD);
	assert_int_equal(mock.open_ports, 0);
	assert_int_equal(mock.agents, 0);
	hwcnt_fabric_free(fabric);
}

static void test_a_full_result_is_marked_or_read_wide(void **state)
{
	mock.words = UINT32_MAX;
	assert_true(sample_bytes().flags & HWCNT_VALUE_SATURATED);
	mock.has_wide_result = true;
	assert_int_equal(sample_bytes().value, 4ull << 32);
}

static void test_refusals(void **state)
{
	mock.refusal = 0x0c;
	assert_fails(EOPNOTSUPP, 0);
	mock.refusal = 0x1c;
	assert_fails(ENXIO, 0);
	mock.port = 1;
	assert_fails(ENXIO, 0);
	mock.is_silent = true;
	assert_fails(ETIMEDOUT, 0);
	mock.hides_speed = true;
	assert_fails(ENODATA, 0);
	mock.link_layer = "Ethernet";
	assert_fails(EPROTONOSUPPORT, 0);
	mock.sample_status = 2;
	assert_fails(EBUSY, 0);
	mock.loses_race = true;
	assert_fails(EBUSY, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(test_the_window_goes_by_the_remote_speed, reset),
		cmocka_unit_test_setup(test_a_full_result_is_marked_or_read_wide, reset),
		cmocka_unit_test_setup(test_a_multi_plane_port_is_opened_by_either_name, reset),
		cmocka_unit_test_setup(test_refusals, reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
