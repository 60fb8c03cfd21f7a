/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Listens to both directions of a live interface. A tap is for one thread at a time. */
#ifndef HWCNT_TAP_H
#define HWCNT_TAP_H

#include "hwcnt_fw.h"

struct tap;

enum tap_status {
	TAP_FRAME,
	TAP_EMPTY,
	TAP_OVERFLOW, /* frames were lost */
	TAP_UNSPLIT, /* the kernel withheld a merged buffer that it cannot describe */
	TAP_GONE, /* the interface, or the tap's socket */
};

/* Returns 0 or a positive errno. */
int tap_open(unsigned int index, struct tap **opened);
/* This tap gives the packets that a merged buffer is on the wire, with their checksums done. */
int tap_open_splitting(unsigned int index, struct tap **opened);
void tap_close(struct tap *tap);
/* For an errno of tap_open(). */
const char *tap_strerror(int error);

/*
 * Hands each frame that has arrived so far to @take. It lasts until that returns. The result is not
 * TAP_FRAME.
 */
enum tap_status tap_read(struct tap *tap, void (*take)(void *argument, struct hwcnt_frame *frame),
			 void *argument);
/* The same, from the ring alone, which keeps its frames after TAP_GONE. It may give TAP_FRAME. */
enum tap_status tap_drain(struct tap *tap, void (*take)(void *argument, struct hwcnt_frame *frame),
			  void *argument);
/* Sleeps until there may be news. One thread may do so while another reads. */
void tap_wait(struct tap *tap);
/* For a process that never forks, and waits for other things too. */
int tap_socket(const struct tap *tap);

/*
 * With these, before a fork and in the child, both processes get every frame from then on. A child
 * that falls half a ring behind overflows, and nothing that it does holds its parent up.
 */
void tap_prepare_fork(struct tap *tap);
int tap_resume_in_child(struct tap *tap);
/* Whether this process is the one that opened the tap, or has outlived that. */
bool tap_is_owned(const struct tap *tap);

#endif
