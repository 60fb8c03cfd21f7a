# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(probe PUBLIC_HEADERS include)
add_subdirectory(engine)
add_subdirectory(prober)
add_subdirectory(exchange)
