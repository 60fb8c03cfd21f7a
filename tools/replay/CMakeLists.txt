# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(tool_replay SOURCES ${sources}
  USES hwcnt_contract hwcnt_fw hwcnt_capture libhwcnt tool_common tool_config tool_health tool_reading
    tool_page
  LIBRARIES PkgConfig::JSON PkgConfig::PCAP)
hwcnt_embed(tool_replay html.js)
