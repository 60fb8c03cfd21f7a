# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

foreach(name drivers model shared_queues)
  add_executable(test_${name} test_${name}.c private_recorder.c)
  target_link_libraries(test_${name} PRIVATE test_stub_provider PkgConfig::CMOCKA hwcnt_util_headers
    instrument_calls instrument_calls_headers instrument_records instrument_records_headers
    provider_table)
endforeach()
add_test(NAME instrument.drivers COMMAND test_drivers)
add_test(NAME instrument.model COMMAND test_model)
add_test(NAME instrument.threads COMMAND test_shared_queues)

# Two copies of a vendor's library, which tell themselves apart by errno.
foreach(copy vendor_library vendor_copy)
  add_library(${copy} SHARED vendor_library.c)
  target_link_options(${copy} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/vendor_library.map)
endforeach()
target_compile_definitions(vendor_copy PRIVATE VENDOR_ERRNO=ERANGE)
add_library(vendor_plugin MODULE vendor_plugin.c)
target_link_libraries(vendor_plugin PRIVATE vendor_copy)
set_target_properties(vendor_library vendor_copy vendor_plugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(vendor_calls vendor_calls.c)
target_link_libraries(vendor_calls PRIVATE PkgConfig::IBVERBS ${CMAKE_DL_LIBS})
add_python_test(instrument.vendors test_vendors.FakeLibrary)
set_property(TEST instrument.vendors APPEND PROPERTY ENVIRONMENT
  VENDOR_CALLS=$<TARGET_FILE:vendor_calls> VENDOR_LIBRARY=$<TARGET_FILE:vendor_library>
  VENDOR_PLUGIN=$<TARGET_FILE:vendor_plugin>)
if(NOT HWCNT_SANITIZE)
  add_python_test(instrument.ucx NAMESPACE test_vendors.Ucx)
endif()
