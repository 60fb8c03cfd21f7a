# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(hwcntdv PUBLIC_HEADERS include)
hwcnt_part(hwcnt_verbs_release PUBLIC_HEADERS abi/include)
hwcnt_part(provider_states FOLDER states)
add_subdirectory(abi)
add_subdirectory(run)
add_subdirectory(sysfs)
if(NOT HWCNT_PROVIDER)
  # The command includes the names of the embedded device's settings.
  hwcnt_part(provider_embedded PUBLIC_HEADERS embedded/include)
  return()
endif()
add_subdirectory(transport)
add_subdirectory(match)
add_subdirectory(verbs)

# Some tests link these, so that they can stand in for the calls that they make.
add_library(hwcntdv_objects INTERFACE)
foreach(part provider_layouts provider_abi provider_match provider_transport provider_verbs)
  target_compile_options(${part} PRIVATE -fno-semantic-interposition)
  target_sources(hwcntdv_objects INTERFACE $<TARGET_OBJECTS:${part}>)
endforeach()

add_library(hwcntdv SHARED)
target_link_libraries(hwcntdv INTERFACE hwcntdv_headers PUBLIC PkgConfig::IBVERBS
  PRIVATE hwcntdv_objects Threads::Threads ${CMAKE_DL_LIBS})

# libibverbs keeps pointers into a provider, so it must never be unloaded. "hwcnt run" preloads it,
# so it must not name libibverbs among its dependencies: the program may have a copy of its own.
set(map ${CMAKE_CURRENT_SOURCE_DIR}/libhwcntdv.map)
target_link_options(hwcntdv PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete
  LINKER:--as-needed)
set_target_properties(hwcntdv PROPERTIES SOVERSION 1 VERSION 1.${PROJECT_VERSION}
  LINK_DEPENDS ${map})

install(TARGETS hwcntdv)
install(FILES include/infiniband/hwcntdv.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/infiniband)
install_configured(libhwcntdv.pc.in ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# libibverbs loads a provider by a name that holds the number of its private interface.
foreach(abi 34 57 59 64 65)
  set(name libhwcnt-rdmav${abi}.so)
  file(CREATE_LINK libhwcntdv.so.1 ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
  file(CREATE_LINK ../libhwcntdv.so.1 ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/libibverbs)
endforeach()
# In the system's own prefix a bare name finds it, for each architecture that is installed.
if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/hwcnt.driver "driver hwcnt\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hwcnt.driver
    DESTINATION ${CMAKE_INSTALL_SYSCONFDIR}/libibverbs.d)
else()
  install_configured(hwcnt.driver.in ${CMAKE_INSTALL_SYSCONFDIR}/libibverbs.d)
endif()

add_subdirectory(rdma)
add_subdirectory(loader)
add_subdirectory(embedded)
add_subdirectory(server)
