# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# For "promtool test rules". In each test, device "a" is ill and device "b" only looks so.
rule_files: [../../monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'hwcnt_port_up{device="a",port="1"}', values: 1 1 0x90}
      - {series: 'hwcnt_port_up{device="b",port="1"}', values: 0x92}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaPortDown
        exp_alerts:
          - exp_labels: {severity: critical, device: a, port: "1"}
            exp_annotations: {summary: a/1 is down}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_link_downs_total{device="a",port="1"}', values: 0+1x90}
      - {series: 'hwcnt_link_downs_total{device="b",port="1"}', values: 7 8x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaLinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1"}
            exp_annotations: {summary: a/1 keeps losing its link}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_icrc_errors_total{device="a",port="1"}', values: 0+60x90}
      - {series: 'hwcnt_rx_errors_total{device="b",port="1"}', values: 0+1x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaCorruptPackets
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1"}
            exp_annotations: {summary: a/1 receives damaged packets}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_seq_nak_received_total{device="a",port="1"}', values: 0+600x90}
      - {series: 'hwcnt_ack_timeouts_total{device="b",port="1"}', values: 9000x25 0x60}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaPacketLoss
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1"}
            exp_annotations: {summary: Packets from a/1 are being lost}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_retries_exceeded_total{device="a",port="1"}', values: 0x25 1x60}
      - {series: 'hwcnt_retries_exceeded_total{device="b",port="1"}', values: 5x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaRetriesExceeded
        exp_alerts:
          - exp_labels: {severity: critical, device: a, port: "1"}
            exp_annotations: {summary: A QP on a/1 gave up on its peer}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_ecn_marked_total{device="a",port="1"}', values: 0+60000x90}
      - {series: 'hwcnt_rx_packets_total{device="a",port="1"}', values: 0+600000x90}
      - {series: 'hwcnt_ecn_marked_total{device="b",port="1"}', values: 0+60000x90}
      - {series: 'hwcnt_rx_packets_total{device="b",port="1"}', values: 0+6000000x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaCongested
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1"}
            exp_annotations: {summary: Over 5% of the packets to a/1 meet congestion}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_saturated{device="a",name="x"}', values: 1x90}
      - {series: 'hwcnt_saturated{device="b",name="x"}', values: _x60 1x30}
    alert_rule_test:
      - eval_time: 80m
        alertname: RdmaCounterSaturated
        exp_alerts:
          - exp_labels: {severity: info, device: a, name: x}
            exp_annotations: {summary: x of a counts nothing until it is reset}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_scrape_partial{instance="a"}', values: 1x90}
      - {series: 'hwcnt_scrape_partial{instance="b"}', values: 0x28 1x60}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaScrapeIncomplete
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The exporter cannot read all counters before its deadline}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_saturated{device="a",port="1",name="link_downs"}', values: 1x90}
      - {series: 'hwcnt_saturated{device="b",port="1",name="buffer_overruns"}', values: 1x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaLinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, device: a, port: "1"}
            exp_annotations: {summary: a/1 keeps losing its link}
  - interval: 1m
    input_series:
      - {series: 'hwcnt_health{instance="a"}', values: 3x90}
      - {series: 'hwcnt_devices{instance="a"}', values: 1x90}
      - {series: 'hwcnt_health{instance="b"}', values: 3x90}
      - {series: 'hwcnt_devices{instance="b"}', values: 0x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaHealthUnknown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The exporter cannot read enough to tell whether the ports are healthy}
  - interval: 1m
    input_series:
      - series: hwcnt_fabric_finding{node="a",port="1",peer_node="c",peer_port="2",kind="port_down",level="critical",cause="cable"}
        values: 1x90
      - series: hwcnt_fabric_finding{node="a",port="3",kind="node_silent",level="warning",cause="host"}
        values: 1x90
      - {series: 'hwcnt_fabric_finding{node="b",port="1",level="note"}', values: 1x90}
      - {series: 'hwcnt_fabric_sweep_age_seconds{instance="a"}', values: 0+60x90}
      - {series: 'hwcnt_fabric_sweep_interval_seconds{instance="a"}', values: 30x90}
      - {series: 'hwcnt_fabric_sweep_age_seconds{instance="b"}', values: 200x90}
      - {series: 'hwcnt_fabric_sweep_interval_seconds{instance="b"}', values: 240x90}
      - {series: 'hwcnt_fabric_health{instance="a"}', values: 3x90}
      - {series: 'hwcnt_fabric_health{instance="b"}', values: 3 0x90}
      - {series: 'hwcnt_fabric_saturated{instance="a",port="1"}', values: 1x90}
      - {series: 'hwcnt_fabric_saturated{instance="a",port="2"}', values: 1x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: FabricCritical
        exp_alerts:
          - exp_labels: {severity: critical, node: a, port: "1", peer_node: c, peer_port: "2",
                         kind: port_down, level: critical, cause: cable}
            exp_annotations: {summary: "a/1 - c/2 has port_down, likely from the cable"}
      - eval_time: 30m
        alertname: FabricWarning
        exp_alerts:
          - exp_labels: {severity: warning, node: a, port: "3", kind: node_silent, level: warning, cause: host}
            exp_annotations: {summary: "a/3 has node_silent, likely from the host"}
      - eval_time: 30m
        alertname: FabricNotSwept
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The sweeps of the fabric fail or hang; see the exporter's log}
      - eval_time: 30m
        alertname: FabricHealthUnknown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The exporter cannot read enough to tell whether the fabric is healthy}
      - eval_time: 80m
        alertname: FabricCountersSaturated
        exp_alerts:
          - exp_labels: {severity: info, instance: a}
            exp_annotations: {summary: "Counters of the fabric that count nothing until they are reset: 2"}
