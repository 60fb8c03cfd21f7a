# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The module builds the same files, with kernel/platform.c in place of user/.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hwcnt_fw OBJECT ${sources})
# As in the kernel, and so that the compiler adds no call into libc but memcpy and memset.
target_compile_options(hwcnt_fw PRIVATE -ffreestanding -fno-strict-aliasing -fvisibility=hidden)

add_library(hwcnt_fw_user STATIC $<TARGET_OBJECTS:hwcnt_fw>
  user/burst.c user/memory.c user/platform.c user/work.c)
target_compile_options(hwcnt_fw_user PRIVATE -fno-strict-aliasing -fvisibility=hidden)
target_include_directories(hwcnt_fw_user PUBLIC . user)
target_link_libraries(hwcnt_fw_user PUBLIC Threads::Threads PkgConfig::ZLIB)
