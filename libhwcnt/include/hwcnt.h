/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * libhwcnt reads the counters of any vendor's RDMA devices.
 *
 * A reader takes snapshots. A snapshot holds devices, a device holds ports, and both hold values.
 * All that a snapshot hands out is immutable and lasts until it is freed, even without its reader.
 * Every call is thread-safe. Those that return an int return 0 or a negative errno, and those that
 * take an index return NULL past the end. The library owns the structures that are in these
 * headers, and may add members to their ends.
 */
#ifndef HWCNT_H
#define HWCNT_H

#include <libhwcnt/cluster.h>
#include <libhwcnt/control.h>
#include <libhwcnt/fabric.h>
#include <libhwcnt/findings.h>
#include <libhwcnt/snapshot.h>
#include <libhwcnt/vocabulary.h>
#include <libhwcnt/workloads.h>

#endif
