# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Some tests link the objects, so that they can stand in for the calls that those make.
add_library(hwcntdv_objects OBJECT
  abi_layouts.c congestion.c context.c counters.c cq.c cq_ex.c flow.c ioctl.c match.c memory.c
  multicast.c port.c private_abi.c qp.c query.c read.c receive.c send.c
  ${PROJECT_SOURCE_DIR}/firmware/counter_info.c)

set(include_dir ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${include_dir}/infiniband ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hwcntdv.h ${include_dir}/infiniband/hwcntdv.h SYMBOLIC)
target_include_directories(hwcntdv_objects
  PRIVATE ${PROJECT_SOURCE_DIR}/firmware ${PROJECT_SOURCE_DIR}/kernel)
target_compile_options(hwcntdv_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(hwcntdv_objects PRIVATE PkgConfig::IBVERBS)

add_library(hwcntdv SHARED $<TARGET_OBJECTS:hwcntdv_objects>)
target_include_directories(hwcntdv INTERFACE ${include_dir})
target_link_libraries(hwcntdv PUBLIC PkgConfig::IBVERBS PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# libibverbs keeps pointers into a provider, so it must never be unloaded.
set(map ${CMAKE_CURRENT_SOURCE_DIR}/libhwcntdv.map)
target_link_options(hwcntdv PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete)
set_target_properties(hwcntdv PROPERTIES SOVERSION 1 VERSION 1.${PROJECT_VERSION}
  LINK_DEPENDS ${map})

install(TARGETS hwcntdv)
install(FILES hwcntdv.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/infiniband)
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

add_subdirectory(embedded)
