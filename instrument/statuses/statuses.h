/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the status of a work completion, and the vendor's code beside it, usually mean. */
#ifndef HWCNT_STATUSES_STATUSES_H
#define HWCNT_STATUSES_STATUSES_H

#include <stdbool.h>
#include <stdint.h>

struct wc_status {
	const char *name; /* "IBV_WC_RETRY_EXC_ERR" */
	const char *words; /* as ibv_wc_status_str() has them */
	/* Each of these starts in lower case, and has no full stop. */
	const char *meaning;
	const char *cause; /* the usual ones, the likeliest first. No verdict on one failure */
	const char *advice;
};

/* @status is an enum ibv_wc_status. NULL if libibverbs has no such status. */
const struct wc_status *wc_status_get(uint32_t status);

/* All of @text is a status's name or words, or else a number, which need not be a status. */
bool wc_status_parse(const char *text, uint32_t *status);
/* The first error that @text names. Words such as "fatal error" count if @is_about_completion. */
bool wc_status_search(const char *text, bool is_about_completion, uint32_t *status);

struct call_failure {
	const char *call;
	const char *error; /* as strerror() has it */
	/* As those of a status. */
	const char *meaning;
	const char *cause;
	const char *advice;
};

/* The one whose call and error @message names, or NULL. */
const struct call_failure *call_failure_search(const char *message);

enum vendor {
	VENDOR_UNKNOWN,
	VENDOR_MELLANOX,
	VENDOR_AMAZON,
	VENDOR_BROADCOM,
	VENDOR_INTEL,
	VENDORS,
};

/* @id is as ibv_query_device() gives it, or 0. @device is the device's name, or "". */
enum vendor vendor_identify(uint32_t id, const char *device);
/* Such as "mlx4 and mlx5". NULL for VENDOR_UNKNOWN. */
const char *vendor_drivers(enum vendor vendor);
/*
 * A clause in lower case, for the vendor_err @code of a completion with @status. NULL if it has no
 * public meaning.
 */
const char *vendor_code_meaning(enum vendor vendor, uint32_t status, uint32_t code);
/* The status that the provider makes of the syndrome in an mlx5 CQE. */
uint32_t mlx5_status_of(uint32_t syndrome);

#endif
