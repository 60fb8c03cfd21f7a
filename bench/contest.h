/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * In the guest: what each of several ways of counting adds to a packet, on a veth pair of its own.
 */
#ifndef CONTEST_H
#define CONTEST_H

#include <stdio.h>

#include <infiniband/verbs.h>

#include "timing.h"

#define CONTEST_KINDS 8192
#define CONTEST_TURN 256
#define CONTEST_FRAMES ((size_t)TIMING_SAMPLES * TIMING_SAMPLES * CONTEST_TURN)

enum {
	NOTHING,
	HWCNT,
	FLOWER,
	NFT_SETS,
	NFT_OTHER,
	CONTENDERS,
};

/* @names are those of the interfaces. Returns the device on hwcnt's, and readies flower's. */
struct ibv_context *contest_begin(const char *const names[CONTENDERS]);
/* Starts the table and the chain "c" of an interface, in a file for nft. */
void contest_write_chain(FILE *nft, const char *name);
/* Sends CONTEST_FRAMES to each, going round CONTEST_KINDS of @frames. Ours should cost half. */
void contest_run(const char *const names[CONTENDERS], const uint8_t *frames);
void contest_end(const char *const names[CONTENDERS]);

#endif
