# docs/operations.md gives the response to each alert. Test changes with: promtool test rules rules.test.yml
groups:
  - name: claimwatch-content
    rules:
      - alert: ClaimwatchRefutedClaimSpreading
        expr: sum(increase(claimwatch_alerts_total{kind="refuted", status="firing"}[10m])) > 0
        labels: {severity: info, audience: editors}
        annotations:
          summary: A refuted claim is spreading. See the dashboard or the alerts topic.
      - alert: ClaimwatchRefutedSurge
        # At least ten in ten minutes, and three times the baseline rate. `unless` covers a new service with no baseline.
        expr: |
          sum(increase(claimwatch_verdicts_total{label="refuted", stance="asserts"}[10m])) >= 10
          unless
          sum(rate(claimwatch_verdicts_total{label="refuted", stance="asserts"}[10m]))
            < 3 * sum(rate(claimwatch_verdicts_total{label="refuted", stance="asserts"}[6h] offset 30m))
        for: 5m
        labels: {severity: warning, audience: editors}
        annotations:
          summary: Refuted claims are being asserted far more often than usual.
      - alert: ClaimwatchModelGettingWorse
        # The fraction of inconsistent answers is 0.15 above that of the previous day, over at least 30 answers.
        expr: |
          (
            sum by (model) (rate(claimwatch_reports_total{basis="source", consistent="false"}[1h]))
              / sum by (model) (rate(claimwatch_reports_total{basis="source"}[1h]))
            - sum by (model) (rate(claimwatch_reports_total{basis="source", consistent="false"}[1d] offset 2h))
              / sum by (model) (rate(claimwatch_reports_total{basis="source"}[1d] offset 2h))
          ) > 0.15
          and sum by (model) (increase(claimwatch_reports_total{basis="source"}[1h])) >= 30
        for: 10m
        labels: {severity: warning, audience: models}
        annotations:
          summary: "Fewer of {{ $labels.model }}'s answers are supported by their sources."

  - name: claimwatch-service
    rules:
      - alert: ClaimwatchLagging
        expr: max by (role) (claimwatch_oldest_record_age_seconds) > 120
        for: 10m
        labels: {severity: warning, audience: operators}
        annotations:
          summary: "The {{ $labels.role }} role lags by more than two minutes."
      - alert: ClaimwatchWorkerStalled
        expr: |
          sum by (role, instance) (claimwatch_lag_records) > 0
          unless sum by (role, instance) (increase(claimwatch_records_in_total[5m])) > 0
        for: 5m
        labels: {severity: critical, audience: operators}
        annotations:
          summary: "The {{ $labels.role }} worker at {{ $labels.instance }} has pending records and is completing none."
      - alert: ClaimwatchWorkerDown
        expr: up{job="claimwatch"} == 0
        for: 2m
        labels: {severity: critical, audience: operators}
        annotations:
          summary: "The worker at {{ $labels.instance }} does not respond to scrapes."
      - alert: ClaimwatchBrokerUnreachable
        expr: min by (role) (claimwatch_broker_up) == 0
        for: 2m
        labels: {severity: critical, audience: operators}
        annotations:
          summary: "The {{ $labels.role }} role cannot reach Kafka."
      - alert: ClaimwatchDeadLetters
        expr: sum by (role, reason) (increase(claimwatch_records_dead_total[15m])) > 0
        labels: {severity: warning, audience: operators}
        annotations:
          summary: "The {{ $labels.role }} role sent records to the dead-letter topic with reason {{ $labels.reason }}."
      - alert: ClaimwatchRecordsExpired
        # A worker detects expiry at startup, so the counter may never be scraped at zero.
        expr: |
          sum by (topic) (
            claimwatch_records_expired_total
            - (claimwatch_records_expired_total offset 1h or 0 * claimwatch_records_expired_total)
          ) > 0
        labels: {severity: critical, audience: operators}
        annotations:
          summary: "Retention removed records of {{ $labels.topic }} before they were read."
      - alert: ClaimwatchGpuNotInUse
        expr: max by (role, instance) (claimwatch_gpu_unused) == 1
        for: 5m
        labels: {severity: warning, audience: operators}
        annotations:
          summary: "The {{ $labels.role }} worker at {{ $labels.instance }} has a GPU but runs on the CPU."
