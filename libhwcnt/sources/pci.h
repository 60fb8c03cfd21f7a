/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads the PCI bus: a card's way to the CPU, and the cards that have no RDMA device. */
#ifndef HWCNT_SOURCES_PCI_H
#define HWCNT_SOURCES_PCI_H

#include <limits.h>

#include "scan.h"

bool pci_is_address(const char *name);
/* The directory of the parent of the device being read, with no symbolic link in its path. */
bool pci_find_function(struct scan *scan, char path[PATH_MAX]);
/* Cuts the last name off @path, and returns whether what is left is a PCI function too. */
bool pci_go_to_parent(char *path);

/* Fills in the address and the links of the device being read. */
void pci_read_device(struct scan *scan, int device_fd);
/* Once all devices have been read. */
void pci_find_idle_functions(struct scan *scan);

#endif
