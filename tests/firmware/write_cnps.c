// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Writes three CNPs to the capture that it is given: over IPv4, over IPv4 with a tag, and over
 * IPv6.
 */
#include <pcap.h>

#include "paced.h"

int main(int argc, char **argv)
{
	const struct frame_desc *marked[] = { DATAGRAM(0x118, .tos = CE),
					      DATAGRAM(0x119, .tos = CE, .vlan_tag = 100),
					      DATAGRAM(0x11a, .tos = CE, .ipv6 = true) };
	pcap_t *pcap = pcap_open_dead(DLT_EN10MB, HWCNT_MAX_CNP_SIZE);
	pcap_dumper_t *out = pcap_dump_open(pcap, argv[1]);

	if (!out || paced_setup(NULL))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(marked); i++) {
		struct hwcnt_treatment answer = paced_play(marked[i], HWCNT_RX);

		pcap_dump(
			(u8 *)out,
			&(struct pcap_pkthdr){ .caplen = answer.cnp_size, .len = answer.cnp_size },
			answer.cnp);
	}
	pcap_dump_close(out);
	pcap_close(pcap);
	return bare_teardown(NULL);
}
