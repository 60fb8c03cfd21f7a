# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(forks forks.c)
target_link_libraries(forks PRIVATE test_support Threads::Threads)

# It links neither library, and has a RUNPATH in which only it can find a plug-in.
add_executable(discover discover.c)
target_link_libraries(discover PRIVATE ${CMAKE_DL_LIBS})
add_library(discover_plugin MODULE plugin.c)
target_link_libraries(discover_plugin PRIVATE PkgConfig::IBVERBS)
set_target_properties(discover_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(discover PROPERTIES BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})

set(tests bench failures forks merged)
# Programs without a sanitizer cannot load a library that has one.
if(NOT HWCNT_SANITIZE)
  list(APPEND tests discovery stock)
endif()
foreach(name ${tests})
  add_python_test(embedded.${name} NAMESPACE test_${name})
  set_property(TEST embedded.${name} APPEND PROPERTY ENVIRONMENT
    FORKS=$<TARGET_FILE:forks> DISCOVER=$<TARGET_FILE:discover>
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/captures)
endforeach()
