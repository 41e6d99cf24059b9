# promtool test rules tests/deploy/alerts_test.yml
rule_files: [../../deploy/alerts.yml]

tests:
  - name: a healthy stack, whose users make mistakes, raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="tonearm", instance="a"}', values: 1x40 }
      - { series: 'process_start_time_seconds{job="tonearm", instance="a"}', values: 1x20 2x20 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/v1/analyze", status="200"}', values: 0+100x40 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/v1/analyze", status="415"}', values: 0+100x40 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/v1/analyze", status="503"}', values: 0+2x40 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/v1/songs", status="507"}', values: 1x40 }
      - { series: 'tonearm_queue_seconds_bucket{instance="a", le="1.0"}', values: 0+95x40 }
      - { series: 'tonearm_queue_seconds_bucket{instance="a", le="30.0"}', values: 0+100x40 }
      - { series: 'tonearm_queue_seconds_bucket{instance="a", le="+Inf"}', values: 0+100x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="tonearm", instance="a"}', values: 0x40 }
      - { series: 'process_start_time_seconds{job="tonearm", instance="a"}', values: 0+1x40 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/readyz", status="503"}', values: 0+6x40 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/v1/analyze", status="200"}', values: 0+100x40 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/v1/analyze", status="503"}', values: 0+10x40 }
      - { series: 'tonearm_request_seconds_count{service="gateway", route="/v1/songs", status="507"}', values: _x25 1x15 }
      - { series: 'tonearm_queue_seconds_bucket{instance="a", le="1.0"}', values: 0+10x40 }
      - { series: 'tonearm_queue_seconds_bucket{instance="a", le="30.0"}', values: 0+100x40 }
      - { series: 'tonearm_queue_seconds_bucket{instance="a", le="+Inf"}', values: 0+100x40 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="TonearmProcessDown"}', value: 1 }
          - { labels: '{alertname="TonearmNotReady"}', value: 1 }
          - { labels: '{alertname="TonearmRequestsFailing"}', value: 1 }
          - { labels: '{alertname="TonearmDiskFull"}', value: 1 }
          - { labels: '{alertname="TonearmShortOfThreads"}', value: 1 }
          - { labels: '{alertname="TonearmRestarting"}', value: 1 }

  - name: so does scraping nothing
    interval: 1m
    input_series:
      - { series: 'up{job="other"}', values: 1x40 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{ labels: '{alertname="TonearmNotScraped"}', value: 1 }]
