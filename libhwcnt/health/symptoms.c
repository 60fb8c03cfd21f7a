// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A host's transport counters do not tell where on the path a packet was lost, so their cause is
 * unknown. Where a counter is critical, that follows NVIDIA's NVSentinel, unless a comment says why
 * not.
 */
#include "symptoms.h"

#define RESEAT "Clean and reseat the connectors, or replace the cable."
#define ASK_PROVIDER \
	"The network is the cloud's: move the job to another instance, and tell the provider."
#define IN_CLOUD(kind) [NETWORK_CLOUD] = { kind, "unknown", ASK_PROVIDER }

/* clang-format off */
#define OF_LOSS { \
	{ KIND_resends, "unknown", \
	  "Run 'hwcnt check' on the peers, look for drops on the switches between, and check PFC and ECN " \
	  "for RDMA's priority. 'hwcnt replay' of a capture tells on which side the loss is." }, \
	[NETWORK_INFINIBAND] = { KIND_resends, "unknown", \
	  "InfiniBand drops only what is damaged or stuck. 'hwcnt fabric' finds the link that does." }, \
	[NETWORK_SOFTWARE] = { KIND_resends, "unknown", \
	  "Look for drops at both ends, with 'ip -s link' and 'tc -s qdisc'. " \
	  "'hwcnt replay' of a capture tells on which side the loss is." }, \
	[NETWORK_CLOUD] = { KIND_resends, "unknown", \
	  "Check that the instances are in one placement group. If it lasts, tell the provider." } }

const struct symptom symptoms[] = {
	/* One outage may be a switch's restart, and a drain would then take every host on it. */
	{ { "link_downs" }, "the link went down",
	  .diagnoses = { { KIND_link_flapping, "cable",
	      "Reseat the cable at both ends, and replace it or its transceivers if that recurs. "
	      "Rule out a restart of the switch." },
	    IN_CLOUD(KIND_link_flapping) },
	  .critical_factor = 3 },
	{ { "link_integrity_errors" }, "the link has more physical errors than it tolerates",
	  .diagnoses = { { KIND_link_retraining, "cable", RESEAT }, IN_CLOUD(KIND_link_retraining) },
	  .is_fatal = true },
	/* This counter sticks at 255 on a host. */
	{ { "link_recoveries" }, "the link barely holds",
	  .diagnoses = { { KIND_link_retraining, "cable", RESEAT }, IN_CLOUD(KIND_link_retraining) },
	  .critical_factor = 10, .critical_window_s = 300 },
	/* That is 120 in an hour. */
	{ { "symbol_errors", "fec_uncorrected" }, "the lanes have errors",
	  .diagnoses = { { KIND_symbol_errors, "cable", RESEAT " Check that both ends use the same FEC." },
	    IN_CLOUD(KIND_symbol_errors) },
	  .critical_factor = 12, .critical_window_s = 3600 },
	{ { "rx_errors" }, "packets arrive damaged",
	  .diagnoses = { { KIND_crc_errors, "cable",
	      RESEAT " A cut-through switch also passes on damage from other links." },
	    IN_CLOUD(KIND_crc_errors) },
	  .critical_factor = 1000, .critical_window_s = 600 },
	{ { "icrc_errors" }, "packets arrive with a wrong ICRC",
	  .diagnoses = { { KIND_icrc_errors, "unknown",
	      "Find which paths have it. A switch or a sender damages packets inside, "
	      "or rewrites their headers." },
	    IN_CLOUD(KIND_icrc_errors) },
	  .critical_factor = 1000, .critical_window_s = 3600 },
	{ { "buffer_overruns" }, "the receive buffer overflows",
	  .diagnoses = { { KIND_buffer_overruns, "unknown",
	      "The other end sends more than its credits allow. Compare the MTUs, virtual lanes and "
	      "firmware of both ends, and then replace the cable." },
	    [NETWORK_SOFTWARE] = { KIND_buffer_overruns, "host",
	      "The interface's ring is full. Enlarge it with 'ethtool -G'." } },
	  .is_fatal = true },
	{ { "tx_discards" }, "the port drops what it should send",
	  .diagnoses = { { KIND_discards, "switch",
	      "The switch holds this port up, or the link was down. "
	      "Look for congestion beyond it, and compare the MTUs." },
	    [NETWORK_SOFTWARE] = { KIND_discards, "host",
	      "See 'ip -s link' and 'tc -s qdisc' for the port's interface." },
	    IN_CLOUD(KIND_discards) },
	  .grows_with_traffic = true, .has_reasons = true },
	{ { "rx_discards" }, "the port drops what it receives",
	  .diagnoses = { { KIND_discards, "host",
	      "The card lacks room. On a lossless network, turn PFC on for RDMA's priority on both the "
	      "switch and the card. Check the card's PCIe link." },
	    [NETWORK_INFINIBAND] = { KIND_discards, "host",
	      "The card lacks room. Check its PCIe link, and the load on memory." },
	    [NETWORK_CLOUD] = { KIND_discards, "unknown",
	      "Check that the program has receives posted, and that its QPs outlive its peers' sends." } },
	  .grows_with_traffic = true },
	{ { "remote_access_errors", "responder_access_errors" }, "requests were refused, which ends their QPs",
	  .diagnoses = { { KIND_access_errors, "application",
	      "Check the program's keys, ranges and access flags, and when it frees its regions." } } },
	{ { "retries_exceeded" }, "QPs gave up on their peers",
	  .diagnoses = { { KIND_connections_failed, "unknown",
	      "A peer's process ended, or the path to it failed. The program's log names the peer: "
	      "run 'hwcnt check' there." } },
	  .explains = KIND_BIT(timeouts), .causes_resends = true },
	{ { "rnr_retries_exceeded" }, "QPs gave up on peers that had no receive posted",
	  .diagnoses = { { KIND_connections_failed, "peer",
	      "Have the program on the peer post its receives sooner, or raise rnr_retry. "
	      "The network is not at fault." } },
	  .explains = KIND_BIT(receiver_not_ready), .causes_resends = true },
	{ { "out_of_buffer" }, "messages find no receive posted here",
	  .diagnoses = { { KIND_receiver_not_ready, "application",
	      "Have the program on this host post more receives, and sooner. The network is not at fault." } },
	  .causes_resends = true },
	/* NVSentinel takes one as fatal, but mlx5 counts them here while the QP has retries left. */
	{ { "rnr_nak_received" }, "a peer has no receive posted",
	  .diagnoses = { { KIND_receiver_not_ready, "peer",
	      "Have the program on the peer post more receives, and sooner. The network is not at fault." } },
	  .causes_resends = true },
	{ { "seq_nak_received", "out_of_sequence", "implied_nak" }, "packets are lost or out of order, and are sent again",
	  .diagnoses = OF_LOSS, .explains = KIND_BIT(timeouts), .grows_with_traffic = true, .causes_resends = true },
	{ { "ack_timeouts" }, "acknowledgements do not come in time",
	  .diagnoses = { { KIND_timeouts, "unknown",
	      "Check that the peers are up and reachable, and that the QPs' timeout is long enough. "
	      "If they are, the path loses packets." },
	    [NETWORK_CLOUD] = { KIND_timeouts, "unknown",
	      "Check that the peers are up, and that the security group lets all traffic pass between "
	      "them. If it lasts, tell the provider." } },
	  .causes_resends = true },
	{ { "duplicate_requests", "retransmitted_packets", "adaptive_retransmits" }, "packets are sent again",
	  .diagnoses = OF_LOSS, .grows_with_traffic = true, .is_effect = true },
	{ { "cnp_ignored" }, "congestion notifications slow nothing",
	  .diagnoses = { { KIND_cnp_ignored, "host",
	      "Turn the reaction point on for RDMA's priority; see 'hwcnt cc show'." } } },
};
/* clang-format on */

const size_t symptom_count = ARRAY_SIZE(symptoms);

const struct diagnosis *symptom_diagnosis(const struct symptom *symptom, enum network network)
{
	if (symptom->diagnoses[network].advice)
		return &symptom->diagnoses[network];
	return &symptom->diagnoses[0];
}
