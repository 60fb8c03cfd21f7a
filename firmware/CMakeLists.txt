# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The module builds the same files, with kernel/platform.c in place of user/.
hwcnt_part(hwcnt_fw PUBLIC_HEADERS include)

# firmware_part(FOLDER [FOLDER_THAT_IT_USES...])
function(firmware_part folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(TRANSFORM ARGN PREPEND fw_)
  hwcnt_part(fw_${folder} FOLDER ${folder} SOURCES ${sources} USES hwcnt_contract hwcnt_fw ${ARGN})
  # As in the kernel, and so that the compiler adds no call into libc but memcpy and memset.
  target_compile_options(fw_${folder} PRIVATE -ffreestanding -fno-strict-aliasing -fvisibility=hidden)
  set_property(GLOBAL APPEND PROPERTY FIRMWARE_OBJECTS $<TARGET_OBJECTS:fw_${folder}>)
  target_link_libraries(hwcnt_firmware_internals INTERFACE fw_${folder}_headers)
endfunction()

# For the tests that look inside.
add_library(hwcnt_firmware_internals INTERFACE)

firmware_part(core)
firmware_part(packet core)
firmware_part(queue core packet)
firmware_part(steering core packet queue)
firmware_part(port core packet)
firmware_part(congestion core packet)
firmware_part(counters core packet queue steering port congestion)
firmware_part(device core packet queue steering port congestion counters)

hwcnt_part(hwcnt_fw_user PUBLIC_HEADERS user/include SOURCES user/memory.c user/platform.c user/work.c
  USES hwcnt_contract hwcnt_fw
  LIBRARIES Threads::Threads PkgConfig::ZLIB)
hwcnt_part(fw_user_calls FOLDER user SOURCES user/burst.c user/fork.c user/tally.c
  USES hwcnt_contract hwcnt_fw hwcnt_fw_user fw_core fw_packet fw_queue fw_steering fw_port
       fw_congestion fw_counters fw_device)
foreach(part hwcnt_fw_user fw_user_calls)
  target_compile_options(${part} PRIVATE -fno-strict-aliasing -fvisibility=hidden)
endforeach()

# The firmware in a process, with the headers that its host may see.
get_property(objects GLOBAL PROPERTY FIRMWARE_OBJECTS)
add_library(hwcnt_firmware STATIC ${objects} $<TARGET_OBJECTS:hwcnt_fw_user>
  $<TARGET_OBJECTS:fw_user_calls>)
target_link_libraries(hwcnt_firmware PUBLIC hwcnt_contract_headers hwcnt_fw_headers
  hwcnt_fw_user_headers Threads::Threads PkgConfig::ZLIB)
