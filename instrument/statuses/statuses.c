// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>
#include <stddef.h>

#include "statuses.h"

#define STATUS(id, words, meaning, cause, advice) \
	[IBV_WC_##id] = { "IBV_WC_" #id, words, meaning, cause, advice }

#define RD_ONLY(id, words)                                                                    \
	STATUS(id, words, "an error of the reliable datagram (RD) transport",                 \
	       "libibverbs has no RD QPs, so the driver uses this status for something else", \
	       "look up the vendor's code, and read the kernel's log")

static const struct wc_status statuses[] = {
	STATUS(SUCCESS, "success", "the request succeeded", "none, since this is no error",
	       "if the program failed, look for a completion with another status"),
	STATUS(LOC_LEN_ERR, "local length error", "a message did not fit its buffer or a limit",
	       "the posted receive is shorter than the message, which on UD includes a GRH of 40 bytes; or a send exceeds the port's largest message, or on UD the MTU",
	       "compare the length that one end sends with the receives that the other posts"),
	STATUS(LOC_QP_OP_ERR, "local QP operation error",
	       "the device found the request malformed, or unfit for this QP",
	       "an opcode that the QP's type lacks, too many SGEs, a bad address handle, or a send queue that two threads wrote at once",
	       "compare the request with the type and the limits that the QP was created with"),
	RD_ONLY(LOC_EEC_OP_ERR, "local EE context operation error"),
	STATUS(LOC_PROT_ERR, "local protection error",
	       "the device could not access the request's local buffer",
	       "a wrong lkey, a range outside its memory region, or a region that is deregistered, of another PD or without local write access; with GPU memory, PCIe ACS or an IOMMU",
	       "check each SGE against its memory region; with GPU memory, try host memory, and look for SrcValid+ in the ACSCtl lines of 'lspci -vvv'"),
	STATUS(WR_FLUSH_ERR, "Work Request Flushed Error",
	       "the request was discarded, because its QP was already in the error state",
	       "an earlier failure at either end, or an ordinary disconnection",
	       "find the first completion with another error, here or at the peer, or the QP's asynchronous event"),
	STATUS(MW_BIND_ERR, "memory management operation error",
	       "a memory window could not be bound, or a key could not be invalidated",
	       "the region lacks IBV_ACCESS_MW_BIND or the rights that the window asks for, or the window lies outside it",
	       "check the region's access flags, range and PD, and the key"),
	STATUS(BAD_RESP_ERR, "bad response error",
	       "the peer's response was not of the kind that the request calls for",
	       "the two QPs are not connected to each other alone, or their path MTUs differ",
	       "compare the QP numbers, PSNs and path MTUs of both ends"),
	STATUS(LOC_ACCESS_ERR, "local access error",
	       "the peer's RDMA write with immediate data was refused access to memory here",
	       "the peer used a wrong or stale rkey or address, or the region lacks remote write access",
	       "compare the rkey, address and length that the peer uses with the region here"),
	STATUS(REM_INV_REQ_ERR, "remote invalid request error",
	       "the peer refused the request as invalid",
	       "a send longer than the peer's receive, an operation that its qp_access_flags forbid, more reads and atomics at once than its max_dest_rd_atomic, a misaligned atomic, or different path MTUs",
	       "look for the peer's own error, and compare the attributes of the two QPs"),
	STATUS(REM_ACCESS_ERR, "remote access error", "the peer refused access to its memory",
	       "a wrong or stale rkey, a range outside the peer's memory region, or a region or QP without that remote access right",
	       "check the rkey, address and length, and that the peer has not deregistered the region or begun to exit"),
	STATUS(REM_OP_ERR, "remote operation error", "the peer could not carry out a valid request",
	       "its posted receive has a bad lkey or address, or its device could not reach the memory, as with GPU memory behind PCIe ACS",
	       "look at the peer, whose own completion or asynchronous event has the reason"),
	STATUS(RETRY_EXC_ERR, "transport retry counter exceeded",
	       "the peer did not acknowledge the request, however often it was resent",
	       "the peer's process had ended or its QP had failed; or the path loses packets; or, if nothing ever got through, a wrong GID index, address, QP number, PSN or MTU",
	       "see whether the peer failed first; if not, run 'hwcnt check' on both hosts, and on RoCE 'hwcnt doctor'"),
	STATUS(RNR_RETRY_EXC_ERR, "RNR retry counter exceeded",
	       "the peer had no receive posted, however often the request was resent",
	       "the peer posts its receives too late or too few; the network is not at fault",
	       "post receives before the other end may send, or raise rnr_retry (7 is without limit) or the peer's min_rnr_timer"),
	RD_ONLY(LOC_RDD_VIOL_ERR, "local RDD violation error"),
	STATUS(REM_INV_RD_REQ_ERR, "remote invalid RD request",
	       "the peer refused a reliable datagram",
	       "on EFA, the peer's QP does not exist or has failed",
	       "see whether the peer's process has ended"),
	STATUS(REM_ABORT_ERR, "aborted error", "the operation was aborted before it was complete",
	       "the peer reset the connection, or a page fault of on-demand paging failed",
	       "look up the vendor's code, and see whether the peer failed first"),
	RD_ONLY(INV_EECN_ERR, "invalid EE context number"),
	RD_ONLY(INV_EEC_STATE_ERR, "invalid EE context state"),
	STATUS(FATAL_ERR, "fatal error", "the device or the QP has failed",
	       "a fault or a reset of the device or its firmware",
	       "read the kernel's log, and run 'hwcnt check'"),
	STATUS(RESP_TIMEOUT_ERR, "response timeout error", "the peer did not respond in time",
	       "the peer is down or cannot be reached",
	       "see whether the peer failed first; if not, check the path to it, and on EFA the security group"),
	STATUS(GENERAL_ERR, "general error", "an error for which the driver has no other status",
	       "the status alone does not tell",
	       "look up the vendor's code, and read the kernel's log"),
	STATUS(TM_ERR, "TM error", "an operation on the tag matching list failed",
	       "the entry to delete had already been matched",
	       "check the program's use of ibv_post_srq_ops()"),
	STATUS(TM_RNDV_INCOMPLETE, "TM software rendezvous",
	       "a tag matched, and the device left the rendezvous to software",
	       "the matched buffer is shorter than the data",
	       "have the program finish the rendezvous itself"),
};

const struct wc_status *wc_status_get(uint32_t status)
{
	return status < sizeof(statuses) / sizeof(*statuses) ? &statuses[status] : NULL;
}
