# Tested by: promtool test rules docker/prometheus/alerts.test.yml
groups:
  - name: machines
    rules:
      # increase() misses what a new instance counted before its first scrape, and one serious
      # verdict matters. So a series that is less than an hour old counts whole.
      - record: rotordx:serious_diagnoses:increase1h
        expr: |
          sum by (endpoint, model, fault, severity_basis) (
            (
              rotordx_diagnoses_total{severity="serious"}
              unless last_over_time(rotordx_diagnoses_total{severity="serious"}[7d] offset 1h)
            )
            or increase(rotordx_diagnoses_total{severity="serious"}[1h])
          )

      - alert: SeriousBearingFault
        expr: rotordx:serious_diagnoses:increase1h{endpoint="/diagnose/bearing"} > 0
        labels:
          severity: critical
        annotations:
          summary: "A bearing was graded serious in the last hour: {{ $labels.fault }}."

      # A grade by shape ignores size: a slender orbit of 5 micrometres is "serious" too.
      - alert: SeriousOrbitFault
        expr: |
          rotordx:serious_diagnoses:increase1h{
            endpoint="/diagnose/orbit", severity_basis="amplitude"
          } > 0
        labels:
          severity: critical
        annotations:
          summary: "A shaft's amplitude was graded serious in the last hour: {{ $labels.fault }}."

      # The floor of 20 keeps a few trial requests from raising it.
      - alert: ManyUnknownDiagnoses
        expr: |
          sum by (endpoint, model) (increase(rotordx_diagnoses_total{fault="unknown"}[1h]))
            / sum by (endpoint, model) (increase(rotordx_diagnoses_total[1h])) > 0.25
          and sum by (endpoint, model) (increase(rotordx_diagnoses_total[1h])) >= 20
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Over a quarter of {{ $labels.model }}'s verdicts are unknown."
          description: >-
            Those machines are not being watched. Each answer's explanation names the cause.

  - name: service
    rules:
      - record: rotordx:diagnosis_requests:rate5m
        expr: |
          sum by (endpoint, status) (rate(rotordx_requests_total{endpoint=~"/diagnose/.+"}[5m]))

      - alert: ServiceDown
        expr: up{job="rotordx"} == 0 or absent(up{job="rotordx"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Prometheus can't read rotordx's metrics.
          description: The service is down, or the two were given different API keys.

      # No input should cause a 5xx, so a single one is worth a look.
      - alert: ServerErrors
        expr: sum by (endpoint) (rotordx:diagnosis_requests:rate5m{status=~"5.."}) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.endpoint }} answered with a server error."
          description: The service's log has the cause, under the request's id.

      - alert: Overloaded
        expr: |
          sum(rotordx:diagnosis_requests:rate5m{status="429"})
            / sum(rotordx:diagnosis_requests:rate5m) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of requests are turned away with 429.
          description: Add workers or replicas.

      - alert: ManyInvalidRequests
        expr: |
          sum by (endpoint) (rotordx:diagnosis_requests:rate5m{status=~"4..", status!="429"})
            / sum by (endpoint) (rotordx:diagnosis_requests:rate5m) > 0.25
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Over a quarter of the requests to {{ $labels.endpoint }} are refused."
          description: A client sends a wrong key, field or file. Each refusal names the cause.

      # A usual record takes milliseconds, so a second means a queue or a starved core.
      - alert: SlowDiagnoses
        expr: |
          histogram_quantile(
            0.99, sum by (endpoint, le) (rate(rotordx_latency_seconds_bucket{stage="total"}[5m]))
          ) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Over 1% of the diagnoses at {{ $labels.endpoint }} take more than a second."
