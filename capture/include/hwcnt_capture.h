/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns what libpcap reads into the firmware's frames. */
#ifndef HWCNT_CAPTURE_H
#define HWCNT_CAPTURE_H

#include <pcap/pcap.h>

#include "hwcnt_fw.h"

/*
 * Opens a regular file whose link type capture_frame() knows, or leaves the cause in @error. After
 * a fork, each process reads on by itself.
 */
pcap_t *capture_open(const char *path, char error[PCAP_ERRBUF_SIZE]);
/* The same for a stream, which it takes over. */
pcap_t *capture_open_stream(FILE *file, char error[PCAP_ERRBUF_SIZE]);

/* After a read has failed: whether that is because the file ends in the middle of a record. */
bool capture_is_truncated(pcap_t *pcap);

/* Describes one received packet. @frame points into @data. */
void capture_frame(struct hwcnt_frame *frame, int link_type, const struct pcap_pkthdr *header,
		   const u8 *data);

/*
 * Describes the frame that a switch's mirror (ERSPAN) carries, or returns false if @carrier holds
 * none. @frame points into the data of @carrier.
 */
bool capture_unwrap_mirror(struct hwcnt_frame *frame, const struct hwcnt_frame *carrier);

#endif
