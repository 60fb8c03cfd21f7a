# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_model
  SOURCES accessors.c cables.c changes.c diff.c growth.c history.c identity.c mapping.c members.c
    names.c reader.c selection.c shares.c snapshot.c speeds.c sums.c traits.c values.c
  USES libhwcnt lib_base lib_vocabulary lib_vendors
  LIBRARIES Threads::Threads ${UNISTRING})
