# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Works port counters out from tshark's fields: source, length, opcode and syndrome.
BEGIN { FS = "\t"; split("rc uc rd ud", transports, " ") }
{
	way = $1 == local ? "tx_" : "rx_"
	operation = $3 % 32
	total[way "pkt"]++
	total[way "bytes"] += $2
	total[way transports[int($3 / 32) + 1] "_pkt"]++
	total[way "write_requests"] += operation == 6 || operation == 10 || operation == 11
	total[way "read_requests"] += operation == 12
	total[way "atomic_requests"] += operation == 19 || operation == 20
	total[way "rnr_nak"] += operation == 17 && int($4 / 32) == 1
	total[way "seq_nak"] += operation == 17 && $4 == 96
	total[way "access_nak"] += operation == 17 && $4 == 98
}
END { for (name in total) print name, total[name] }
