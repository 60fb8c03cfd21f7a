# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# RC, UC and UD for the embedded device. None of this is built into the kernel.

# rdma_part(FOLDER [PART_THAT_IT_USES...])
function(rdma_part folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  hwcnt_part(rdma_${folder} PUBLIC_HEADERS ${folder}/include SOURCES ${sources}
    USES hwcnt_contract hwcnt_fw hwcnt_fw_user hwcnt_util provider_run ${ARGN})
  target_include_directories(rdma_${folder} PRIVATE ${IBVERBS_INCLUDE_DIRS})
  target_compile_options(rdma_${folder} PRIVATE -fvisibility=hidden)
endfunction()

rdma_part(port hwcnt_capture)
rdma_part(cm rdma_port)
rdma_part(uplink rdma_port)
rdma_part(qp hwcnt_verbs_release provider_abi provider_states provider_transport rdma_port)
