# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Prometheus rules for "hwcnt export". They judge no counter: the limits are those of hwcnt.conf.
# One fault gives one alert. The order of the rules matters, since later ones use earlier ones.
groups:
  - name: hwcnt
    rules:
      # An exporter that starts on a host with no device has no finding, as it knows of none.
      - record: hwcnt:finding
        expr: >
          hwcnt_finding{level!="note"}
          or on (job, instance) label_replace(label_replace(hwcnt_devices == 0,
            "kind", "device_missing", "", ""), "level", "critical", "", "")
      # This bridges a missed scrape, and the moments in which a flapping port is down. A card that
      # fails may lose its links just before it vanishes.
      - record: hwcnt:finding:recent
        expr: >
          max_over_time(hwcnt:finding[2m])
          unless (
            max_over_time(hwcnt:finding{kind!="device_missing"}[2m])
            and on (job, instance, device) hwcnt:finding{kind="device_missing", port=""}
          )
      # When one host's link has just failed, its peers time out. That host's alert stands for theirs.
      - record: hwcnt:new_outage
        expr: >
          group by (job, instance) (max_over_time(
            ALERTS{alertname=~"RdmaCritical|RdmaWarning", kind=~"port_down|link_flapping|device_(failed|missing)"}[15m]
          ))
          unless on (job, instance) max_over_time(
            ALERTS{alertname=~"RdmaCritical|RdmaWarning", kind=~"port_down|link_flapping|device_(failed|missing)"}[5m] offset 20m
          )
      - record: hwcnt:finding:of_peer
        expr: >
          hwcnt:finding:recent{kind=~"timeouts|connections_failed", cause="unknown"}
          and on (job) count by (job) (hwcnt:new_outage) == 1
          unless on (job, instance) hwcnt:new_outage

      # One alert for each kind on a host, however many ports have it. When a port comes back, the
      # errors of its outage stay findings for up to 10 minutes, and have had their alert.
      - alert: RdmaCritical
        expr: >
          count without (device, port, cause) (
            (hwcnt:finding:recent{level="critical"} unless hwcnt:finding:of_peer)
            and on (job, instance, kind) (
              hwcnt:finding{level="critical"} or ALERTS{alertname="RdmaCritical", alertstate="firing"}
            )
            unless (
              hwcnt:finding:recent{kind!~"port_down|device_missing"}
              and on (job, instance, device, port) max_over_time(hwcnt:finding{kind="port_down"}[15m])
              and on (job, instance)
                max_over_time(ALERTS{alertname="RdmaCritical", alertstate="firing", kind="port_down"}[15m])
            )
          )
        for: 2m
        labels: {severity: critical}
        annotations:
          # An old Prometheus, such as 2.24, refuses an action that spans lines.
          summary: &host >-
            {{- $format := "hwcnt:finding:recent{job=%q, instance=%q, kind=%q, device!=''}" -}}
            {{- $found := printf $format $labels.job $labels.instance $labels.kind -}}
            {{- $ports := printf "group by (device, port) (%s)" $found | query -}}
            {{ $labels.instance }} has {{ $labels.kind }}
            {{- range $i, $port := $ports | sortByLabel "port" | sortByLabel "device" -}}
            {{ if $i }},{{ else }} on{{ end }} {{ $port.Labels.device }}
            {{- with $port.Labels.port }}/{{ . }}{{ end }}
            {{- else }}: no RDMA device is left
            {{- end }}
            {{- range $i, $cause := printf "group by (cause) (%s)" $found | query | sortByLabel "cause" -}}
            {{ if $i }} or{{ else }}. Likely cause:{{ end }} {{ $cause.Labels.cause }}
            {{- end }}
      # It waits longer than RdmaCritical, and is left out where that has told of the port or the kind.
      - alert: RdmaWarning
        expr: >
          count without (device, port, cause) (
            hwcnt:finding:recent{level="warning"}
            unless hwcnt:finding:of_peer
            unless on (job, instance, device, port) (
              max_over_time(hwcnt:finding{level="critical"}[15m])
              and on (job, instance, kind)
                max_over_time(ALERTS{alertname="RdmaCritical", alertstate="firing"}[15m])
            )
            unless on (job, instance, kind) ALERTS{alertname="RdmaCritical", alertstate="firing"}
          )
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: *host
      - alert: RdmaHealthUnknown
        expr: hwcnt_health == 3 and hwcnt_devices > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read enough to tell whether its RDMA ports are healthy"
      - alert: RdmaScrapeIncomplete
        expr: hwcnt_scrape_partial == 1 unless hwcnt_health == 3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read all RDMA counters before its deadline"

  - name: hwcnt-exporters
    rules:
      # A target is known for an exporter by what it has served, whatever its job is called. It is
      # remembered while it is down. One that answers with none of hwcnt's series, as node_exporter
      # does when the textfile has gone, is forgotten after a day.
      - record: hwcnt:exporter_seen:timestamp
        expr: >
          max by (job, instance) (timestamp(hwcnt_health) or timestamp(hwcnt_fabric_health))
          or on (job, instance) (
            max_over_time(hwcnt:exporter_seen:timestamp[6h]) and on (job, instance) up == 0
          )
          or on (job, instance) max_over_time(hwcnt:exporter_seen:timestamp[6h]) > time() - 86400
      # A textfile that was written with no --interval is expected every hour.
      - alert: RdmaExporterDown
        expr: >
          up and on (job, instance) (
            (hwcnt:exporter_seen:timestamp unless on (job, instance) (hwcnt_health or hwcnt_fabric_health))
            or up{job=~".*hwcnt.*"} == 0
            or time() - hwcnt_output_timestamp_seconds > (
              3 * hwcnt_output_interval_seconds + 60 or 0 * hwcnt_output_timestamp_seconds + 3600
            )
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "hwcnt's exporter on {{ $labels.instance }} is dead, or its textfile is stale"

  # For "hwcnt export --fabric". One alert for each cable.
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
            has {{ $labels.kind }}. Likely cause: {{ $labels.cause }}
      # A finding may name either end of its cable first.
      - record: hwcnt:fabric_port_critical
        expr: >
          group by (job, instance, guid, port) (
            ALERTS{alertname="FabricCritical", alertstate="firing"}
            or label_replace(label_replace(
              ALERTS{alertname="FabricCritical", alertstate="firing", peer_guid!=""},
              "guid", "$1", "peer_guid", "(.*)"), "port", "$1", "peer_port", "(.*)")
          )
      # FabricCountersSaturated stands for the kind that is left out.
      - alert: FabricWarning
        expr: >
          max_over_time(hwcnt_fabric_finding{level="warning", kind!="counter_saturated"}[2m])
          unless on (job, instance, guid, port) max_over_time(hwcnt:fabric_port_critical[15m])
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: *cable
      - alert: FabricNotSwept
        expr: hwcnt_fabric_sweep_age_seconds > 3 * hwcnt_fabric_sweep_interval_seconds + 60
        labels: {severity: warning}
        annotations:
          summary: "The sweeps of the fabric from {{ $labels.instance }} fail or hang; see the exporter's log"
      - alert: FabricHealthUnknown
        expr: hwcnt_fabric_health == 3 unless on (job, instance) ALERTS{alertname="FabricNotSwept"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read enough to tell whether the fabric is healthy"
      - alert: FabricCountersSaturated
        # One alert for all, since an old fabric may have thousands.
        expr: count by (job, instance) (hwcnt_fabric_saturated)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Counters of the fabric that count nothing until they are reset: {{ $value }}"

  # For "hwcnt probe --output". One alert for each finding, however many links or hosts it names.
  # A run has tested its suspects already, so these do not wait.
  - name: hwcnt-probe
    rules:
      - alert: ProbeCritical
        expr: group by (job, instance, place, kind, cause) (hwcnt_probe_finding{level="critical"})
        labels: {severity: critical}
        annotations:
          summary: &probed "{{ $labels.place }} has {{ $labels.kind }}. Likely cause: {{ $labels.cause }}"
      - alert: ProbeWarning
        expr: group by (job, instance, place, kind, cause) (hwcnt_probe_finding{level="warning"})
        labels: {severity: warning}
        annotations:
          summary: *probed
      - alert: ProbeHealthUnknown
        expr: hwcnt_probe_health == 3
        labels: {severity: warning}
        annotations:
          summary: "The last probing from {{ $labels.instance }} cannot tell whether the fabric is healthy"
      - alert: ProbeStale
        expr: time() - hwcnt_probe_timestamp_seconds > 25 * 3600
        labels: {severity: warning}
        annotations:
          summary: "No probing from {{ $labels.instance }} has finished for more than a day"
