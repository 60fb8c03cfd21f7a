# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# For "promtool test rules", where no sysfs tree gives the series; test_alerts.py has the rest.
# In each test, "a" is ill and "b" only looks so.
rule_files: [../../monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'hwcnt_scrape_partial{instance="a"}', values: 1x90}
      - {series: 'hwcnt_scrape_partial{instance="b"}', values: 0x28 1x60}
      - {series: 'hwcnt_scrape_partial{instance="c"}', values: 1x90}
      - {series: 'hwcnt_health{instance="c"}', values: 3x90}
      - {series: 'hwcnt_devices{instance="c"}', values: 1x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: RdmaScrapeIncomplete
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: a cannot read all RDMA counters before its deadline}
      - eval_time: 30m
        alertname: RdmaHealthUnknown
        exp_alerts:
          - exp_labels: {severity: warning, instance: c}
            exp_annotations: {summary: c cannot read enough to tell whether its RDMA ports are healthy}
  - interval: 1m
    input_series:
      # Prometheus has never reached "a", but the job's name tells what it is.
      - {series: 'up{job="hwcnt",instance="a",rack="7"}', values: 0x90}
      - {series: 'up{job="node",instance="b"}', values: 0x90}
      - {series: 'up{job="ib",instance="c"}', values: 1x9 0x80}
      - {series: 'hwcnt_fabric_health{job="ib",instance="c"}', values: 0x9 stale}
    alert_rule_test:
      - eval_time: 80m
        alertname: RdmaExporterDown
        exp_alerts:
          - exp_labels: {severity: warning, job: hwcnt, instance: a, rack: "7"}
            exp_annotations: {summary: "hwcnt's exporter on a is dead, or its textfile is stale"}
          - exp_labels: {severity: warning, job: ib, instance: c}
            exp_annotations: {summary: "hwcnt's exporter on c is dead, or its textfile is stale"}
  # A cable is pulled and put back. Its flap is then found from the other end.
  - interval: 1m
    input_series:
      - series: hwcnt_fabric_finding{guid="1",port="1",peer_guid="2",peer_port="7",kind="port_down",level="critical"}
        values: 1x9 stale
      - series: hwcnt_fabric_finding{guid="2",port="7",peer_guid="1",peer_port="1",kind="link_flapping",level="warning"}
        values: _x10 1x9 stale
    promql_expr_test:
      - expr: count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 50m
        exp_samples: [{labels: '{alertname="FabricCritical"}', value: 1}]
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
      - {series: 'hwcnt_fabric_health{instance="c"}', values: 3x90}
      - {series: 'hwcnt_fabric_health{instance="b"}', values: 3 0x90}
      - {series: 'hwcnt_fabric_saturated{instance="a",port="1"}', values: 1x90}
      - {series: 'hwcnt_fabric_saturated{instance="a",port="2"}', values: 1x90}
    alert_rule_test:
      - eval_time: 30m
        alertname: FabricCritical
        exp_alerts:
          - exp_labels: {severity: critical, node: a, port: "1", peer_node: c, peer_port: "2",
                         kind: port_down, level: critical, cause: cable}
            exp_annotations: {summary: "a/1 - c/2 has port_down. Likely cause: cable"}
      - eval_time: 30m
        alertname: FabricWarning
        exp_alerts:
          - exp_labels: {severity: warning, node: a, port: "3", kind: node_silent, level: warning, cause: host}
            exp_annotations: {summary: "a/3 has node_silent. Likely cause: host"}
      - eval_time: 30m
        alertname: FabricNotSwept
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: The sweeps of the fabric from a fail or hang; see the exporter's log}
      - eval_time: 30m
        alertname: FabricHealthUnknown
        exp_alerts:
          - exp_labels: {severity: warning, instance: c}
            exp_annotations: {summary: c cannot read enough to tell whether the fabric is healthy}
      - eval_time: 80m
        alertname: FabricCountersSaturated
        exp_alerts:
          - exp_labels: {severity: info, instance: a}
            exp_annotations: {summary: "Counters of the fabric that count nothing until they are reset: 2"}
  # The peers of "a" time out when its link fails. The port of "d" was down long before "e" did.
  - interval: 1m
    input_series:
      - series: hwcnt_finding{job="x",instance="a",device="c",port="1",kind="port_down",level="critical",cause="cable"}
        values: _x30 1x10
      - series: hwcnt_finding{job="x",instance="b",device="c",port="1",kind="timeouts",level="warning",cause="unknown"}
        values: _x30 1x10
      - series: hwcnt_finding{job="x",instance="c",device="c",port="1",kind="connections_failed",level="warning",cause="unknown"}
        values: _x30 1x10
      - series: hwcnt_finding{job="z",instance="d",device="c",port="1",kind="port_down",level="critical",cause="cable"}
        values: 1x40
      - series: hwcnt_finding{job="z",instance="e",device="c",port="1",kind="timeouts",level="warning",cause="unknown"}
        values: _x30 1x10
    alert_rule_test:
      - eval_time: 38m
        alertname: RdmaCritical
        exp_alerts:
          - exp_labels: {severity: critical, level: critical, job: x, instance: a, kind: port_down}
            exp_annotations: {summary: "a has port_down on c/1. Likely cause: cable"}
          - exp_labels: {severity: critical, level: critical, job: z, instance: d, kind: port_down}
            exp_annotations: {summary: "d has port_down on c/1. Likely cause: cable"}
      - eval_time: 38m
        alertname: RdmaWarning
        exp_alerts:
          - exp_labels: {severity: warning, level: warning, job: z, instance: e, kind: timeouts}
            exp_annotations: {summary: "e has timeouts on c/1. Likely cause: unknown"}
