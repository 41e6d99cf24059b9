# Prometheus alert rules. They expect each process to be scraped by a job whose name starts with `tonearm`.
groups:
  - name: tonearm
    rules:
      - alert: TonearmProcessDown
        expr: up{job=~"tonearm.*"} == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is down or frozen, or refuses the scraper's key."

      - alert: TonearmNotScraped
        expr: absent(up{job=~"tonearm.*"})
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Prometheus finds no process of Tonearm.

      - alert: TonearmNotReady
        expr: |
          sum by (instance) (rate(tonearm_request_seconds_count{route="/readyz", status="503"}[2m])) > 0
          unless sum by (instance) (rate(tonearm_request_seconds_count{route="/readyz", status="200"}[2m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its /readyz names the cause."

      - alert: TonearmRequestsFailing
        expr: |
          sum by (service) (rate(tonearm_request_seconds_count{route!~"/readyz|/healthz|/metrics", status=~"5.."}[5m]))
          / sum by (service) (rate(tonearm_request_seconds_count{route!~"/readyz|/healthz|/metrics"}[5m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Over 5% of the requests to {{ $labels.service }} fail or are turned away."

      - alert: TonearmDiskFull
        # A counter first appears at 1, which `increase` does not see.
        expr: |
          sum by (instance) (
            increase(tonearm_request_seconds_count{status="507"}[15m]) > 0
            or (tonearm_request_seconds_count{status="507"} unless tonearm_request_seconds_count offset 15m)
          )
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} refuses requests for lack of room on its disk or the database's."

      - alert: TonearmShortOfThreads
        expr: histogram_quantile(0.9, sum by (instance, le) (rate(tonearm_queue_seconds_bucket[10m]))) > 5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Work waits over 5 s for a thread on {{ $labels.instance }}. Add replicas or cores."

      - alert: TonearmRestarting
        expr: changes(process_start_time_seconds{job=~"tonearm.*"}[30m]) > 2
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Check its memory limit."
