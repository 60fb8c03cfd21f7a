# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(hwcnt_contract PUBLIC_HEADERS .)
hwcnt_part(hwcnt_util FOLDER util)
