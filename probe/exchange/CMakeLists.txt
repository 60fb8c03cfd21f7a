# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(probe_messages SOURCES messages.c wire.c USES libhwcnt probe)
# The side that gives the orders needs no libibverbs.
hwcnt_part(probe_orders SOURCES absences.c hosts.c rounds.c run.c USES hwcnt_util libhwcnt probe)
hwcnt_part(probe_serve SOURCES serve.c USES libhwcnt probe)
