# SPDX-License-Identifier: GPL-2.0-only
# Alerting rules for Prometheus. The last one expects a scrape job named "gpubusy".
groups:
  - name: gpubusy
    rules:
      - alert: GpuGone
        expr: gpubusy_state{state="gone"} == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} has left its driver or the bus"

      - alert: GpuUnreadable
        expr: gpubusy_state{state="unreadable"} == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} does not answer"

      - alert: GpuSaturated
        expr: >-
          rate(gpubusy_engine_busy_seconds_total[5m])
          / ignoring(engine) group_left() (rate(gpubusy_measured_seconds_total[5m]) > 0) > 0.95
        for: 30m
        labels:
          severity: info
        annotations:
          summary: >-
            Engine {{ $labels.engine }} of GPU {{ $labels.gpu }} on {{ $labels.instance }}
            is {{ $value | humanizePercentage }} busy

      - alert: GpuMemoryFull
        expr: gpubusy_vram_used_bytes / gpubusy_vram_size_bytes > 0.95
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            The memory of GPU {{ $labels.gpu }} on {{ $labels.instance }}
            is {{ $value | humanizePercentage }} full

      - alert: GpuHot
        expr: gpubusy_temperature_celsius > 90
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.instance }} is at {{ $value }} °C"

      - alert: GpuExporterDown
        expr: up{job="gpubusy"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "gpubusy serve on {{ $labels.instance }} cannot be scraped"
