# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Any build replays the corpus. scripts/fuzz makes one with libFuzzer, which has the long tests.
set(HWCNT_FUZZ_SECONDS 600 CACHE STRING "How long libFuzzer runs each target")

function(add_fuzz_target name)
  set(corpus ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name}.hex)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  if(HWCNT_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.py
      $<TARGET_FILE:fuzz_${name}> ${corpus} ${HWCNT_FUZZ_SECONDS})
    set_tests_properties(fuzz.${name} PROPERTIES LABELS long TIMEOUT 0)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    add_test(NAME corpus.${name} COMMAND sh -c [["$0" <"$1"]] $<TARGET_FILE:fuzz_${name}> ${corpus})
  endif()
endfunction()

# The RC, UC and UD transports, with nothing round them.
add_library(test_fake_pair STATIC fake_port.c fake_verbs.c
  $<TARGET_OBJECTS:rdma_qp> $<TARGET_OBJECTS:provider_run>)
target_include_directories(test_fake_pair PUBLIC ${IBVERBS_INCLUDE_DIRS})
target_link_libraries(test_fake_pair PUBLIC hwcnt_firmware hwcnt_util_headers
  hwcnt_verbs_release_headers provider_abi_headers provider_run_headers provider_transport_headers
  rdma_port_headers rdma_qp_headers Threads::Threads)

add_executable(lossy_network lossy_network.c)
target_link_libraries(lossy_network PRIVATE test_fake_pair)
add_test(NAME transport.lossy COMMAND lossy_network)

add_fuzz_target(capture hwcnt_capture hwcnt_capture_headers hwcnt_firmware)
add_fuzz_target(clocks hwcnt_capture hwcnt_capture_headers capture_clocks capture_connections
  capture_traffic hwcnt_firmware)
add_fuzz_target(cm test_cm_host)
add_fuzz_target(commands test_paced)
add_fuzz_target(flow_attr test_linked_device)
add_fuzz_target(flow_text hwcnt_flow_text)
add_fuzz_target(frame test_paced hwcnt_capture hwcnt_capture_headers)
add_fuzz_target(launcher_lines tool_launcher tool_launcher_headers tool_common)
add_fuzz_target(mad test_paced)
add_fuzz_target(module_memory hwcnt_objects lib_base_headers lib_vocabulary_headers
  lib_vendors_headers lib_model_headers lib_sources_headers)
add_fuzz_target(probe_messages test_exchange_sides)
foreach(name icmp probe)
  add_fuzz_target(${name} probe_prober probe_prober_headers probe_headers libhwcnt)
endforeach()
add_fuzz_target(queue_pairs test_fake_pair)
add_fuzz_target(replies hwcnt_objects lib_base_headers lib_vocabulary_headers lib_vendors_headers
  lib_model_headers lib_mad_headers lib_fabric_headers)
add_fuzz_target(snapshot hwcnt_objects)
add_fuzz_target(sysfs hwcnt_objects test_tree)
add_fuzz_target(traffic hwcnt_capture hwcnt_capture_headers capture_connections capture_traffic
  test_paced)
# Each input has a device of its own, whose threads would take longer to start than it to run.
target_sources(fuzz_traffic PRIVATE ../firmware/virtual_work.c)
foreach(call create schedule destroy)
  target_link_options(fuzz_traffic PRIVATE LINKER:--wrap=fw_work_${call})
endforeach()

# The packet path leaves its large variables uncleared, which the sanitizers do not check.
# The corpus must keep some CE-marked datagrams, or no CNP is built.
if(NOT HWCNT_SANITIZE)
  add_test(NAME memcheck.frame COMMAND sh -c [[valgrind -q --error-exitcode=1 "$0" <"$1"]]
    $<TARGET_FILE:fuzz_frame> ${CMAKE_CURRENT_SOURCE_DIR}/corpus/frame.hex)
endif()
