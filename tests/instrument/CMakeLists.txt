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
