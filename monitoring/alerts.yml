# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Prometheus alerts for "hwcnt export". The thresholds are starting points; tune them to the fabric.
groups:
  - name: hwcnt
    rules:
      # These two cover every kind of "hwcnt check --kinds", with the limits of hwcnt.conf.
      - alert: RdmaCritical
        expr: hwcnt_finding{level="critical"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} has {{ $labels.kind }}, likely from the {{ $labels.cause }}"
      - alert: RdmaWarning
        expr: hwcnt_finding{level="warning"}
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} has {{ $labels.kind }}, likely from the {{ $labels.cause }}"
      - alert: RdmaHealthUnknown
        expr: hwcnt_health == 3 and hwcnt_devices > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The exporter cannot read enough to tell whether the ports are healthy
      - alert: RdmaPortDown
        # A port that was never cabled is no news.
        expr: hwcnt_port_up == 0 and max_over_time(hwcnt_port_up[1d]) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} is down"
      - alert: RdmaLinkFlapping
        # A counter that has stuck at 255 is left out, and has seen its share of flaps.
        expr: >
          increase(hwcnt_link_downs_total[30m]) > 2
          or max without (name) (hwcnt_saturated{name="link_downs"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} keeps losing its link"
      - alert: RdmaCorruptPackets
        expr: rate(hwcnt_rx_errors_total[5m]) > 0.1 or rate(hwcnt_icrc_errors_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} receives damaged packets"
      - alert: RdmaPacketLoss
        expr: rate(hwcnt_seq_nak_received_total[5m]) > 1 or rate(hwcnt_ack_timeouts_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Packets from {{ $labels.device }}/{{ $labels.port }} are being lost"
      - alert: RdmaRetriesExceeded
        expr: increase(hwcnt_retries_exceeded_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "A QP on {{ $labels.device }}/{{ $labels.port }} gave up on its peer"
      - alert: RdmaCongested
        expr: >
          rate(hwcnt_ecn_marked_total[5m]) > 100
          and rate(hwcnt_ecn_marked_total[5m]) > 0.05 * rate(hwcnt_rx_packets_total[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the packets to {{ $labels.device }}/{{ $labels.port }} meet congestion"
      - alert: RdmaCounterSaturated
        expr: hwcnt_saturated == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.name }} of {{ $labels.device }} counts nothing until it is reset"
      - alert: RdmaScrapeIncomplete
        expr: hwcnt_scrape_partial == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The exporter cannot read all counters before its deadline
  # For "hwcnt export --fabric".
  - name: hwcnt-fabric
    rules:
      - alert: FabricCritical
        expr: hwcnt_fabric_finding{level="critical"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: &cable >-
            {{ $labels.node }}/{{ $labels.port }}
            {{- if $labels.peer_node }} - {{ $labels.peer_node }}/{{ $labels.peer_port }}{{ end }}
            has {{ $labels.kind }}, likely from the {{ $labels.cause }}
      - alert: FabricWarning
        expr: hwcnt_fabric_finding{level="warning"}
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: *cable
      - alert: FabricNotSwept
        expr: hwcnt_fabric_sweep_age_seconds > 3 * hwcnt_fabric_sweep_interval_seconds + 60
        labels: {severity: warning}
        annotations:
          summary: The sweeps of the fabric fail or hang; see the exporter's log
      - alert: FabricHealthUnknown
        expr: hwcnt_fabric_health == 3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The exporter cannot read enough to tell whether the fabric is healthy
      - alert: FabricCountersSaturated
        # One alert for all, since an old fabric may have thousands.
        expr: count by (job, instance) (hwcnt_fabric_saturated)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Counters of the fabric that count nothing until they are reset: {{ $value }}"
