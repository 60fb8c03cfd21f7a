/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads the PCI bus: a card's way to the CPU, and the cards that have no RDMA device. */
#ifndef HWCNT_SOURCES_PCI_H
#define HWCNT_SOURCES_PCI_H

#include "scan.h"

/* Fills in the address and the links of the device being read. */
void pci_read_device(struct scan *scan, int device_fd);
/* Once all devices have been read. */
void pci_find_idle_functions(struct scan *scan);

#endif
