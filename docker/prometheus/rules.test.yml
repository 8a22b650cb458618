# Each test has a case in which the alert is inactive, and one in which it fires. Samples are one minute apart.
rule_files: [rules.yml]
tests:
  - name: a refuted claim spreads
    interval: 1m
    input_series:
      - {series: 'claimwatch_alerts_total{kind="refuted", status="firing"}', values: 0x10 1x30}
      - {series: 'claimwatch_alerts_total{kind="unchecked", status="firing"}', values: 0+1x40}
    alert_rule_test:
      - {eval_time: 9m, alertname: ClaimwatchRefutedClaimSpreading}
      - eval_time: 12m
        alertname: ClaimwatchRefutedClaimSpreading
        exp_alerts:
          - exp_labels: {severity: info, audience: editors}
            exp_annotations: {summary: A refuted claim is spreading. See the dashboard or the alerts topic.}
      - {eval_time: 30m, alertname: ClaimwatchRefutedClaimSpreading}

  - name: refutations surge, and denials are not counted
    interval: 1m
    input_series:
      - {series: 'claimwatch_verdicts_total{label="refuted", stance="asserts"}', values: 0+2x420 860+20x30}
      - {series: 'claimwatch_verdicts_total{label="refuted", stance="denies"}', values: 0x390 0+90x60}
    alert_rule_test:
      - {eval_time: 415m, alertname: ClaimwatchRefutedSurge}
      - eval_time: 435m
        alertname: ClaimwatchRefutedSurge
        exp_alerts:
          - exp_labels: {severity: warning, audience: editors}
            exp_annotations: {summary: Refuted claims are being asserted far more often than usual.}

  - name: one model regresses, and one has a constant high error rate
    interval: 1m
    input_series:
      - {series: 'claimwatch_reports_total{model="a", basis="source", consistent="true"}', values: 0+9x300 2705+5x90}
      - {series: 'claimwatch_reports_total{model="a", basis="source", consistent="false"}', values: 0+1x300 305+5x90}
      - {series: 'claimwatch_reports_total{model="b", basis="source", consistent="true"}', values: 0+3x390}
      - {series: 'claimwatch_reports_total{model="b", basis="source", consistent="false"}', values: 0+7x390}
    alert_rule_test:
      - {eval_time: 300m, alertname: ClaimwatchModelGettingWorse}
      - eval_time: 360m
        alertname: ClaimwatchModelGettingWorse
        exp_alerts:
          - exp_labels: {model: a, severity: warning, audience: models}
            exp_annotations: {summary: Fewer of a's answers are supported by their sources.}

  - name: a role lags
    interval: 1m
    input_series:
      - {series: 'claimwatch_oldest_record_age_seconds{role="verify"}', values: 0+30x30}
      - {series: 'claimwatch_oldest_record_age_seconds{role="triage"}', values: 0 500 500 0x27}
    alert_rule_test:
      - {eval_time: 10m, alertname: ClaimwatchLagging}
      - eval_time: 16m
        alertname: ClaimwatchLagging
        exp_alerts:
          - exp_labels: {role: verify, severity: warning, audience: operators}
            exp_annotations: {summary: The verify role lags by more than two minutes.}

  - name: one worker stalls, one is busy, and one is idle
    interval: 1m
    input_series:
      - {series: 'claimwatch_lag_records{role="verify", instance="stalled"}', values: 50x30}
      - {series: 'claimwatch_records_in_total{role="verify", instance="stalled"}', values: 0+9x10 90x20}
      - {series: 'claimwatch_lag_records{role="verify", instance="busy"}', values: 50x30}
      - {series: 'claimwatch_records_in_total{role="verify", instance="busy"}', values: 0+9x30}
      - {series: 'claimwatch_lag_records{role="verify", instance="idle"}', values: 0x30}
      - {series: 'claimwatch_records_in_total{role="verify", instance="idle"}', values: 7x30}
    alert_rule_test:
      - {eval_time: 12m, alertname: ClaimwatchWorkerStalled}
      - eval_time: 22m
        alertname: ClaimwatchWorkerStalled
        exp_alerts:
          - exp_labels: {role: verify, instance: stalled, severity: critical, audience: operators}
            exp_annotations: {summary: "The verify worker at stalled has pending records and is completing none."}

  - name: a worker and the broker become unreachable
    interval: 1m
    input_series:
      - {series: 'up{job="claimwatch", instance="w"}', values: 1 0 1x3 0x10}
      - {series: 'claimwatch_broker_up{role="triage"}', values: 1 0 1x3 0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: ClaimwatchWorkerDown}
      - {eval_time: 4m, alertname: ClaimwatchBrokerUnreachable}
      - eval_time: 9m
        alertname: ClaimwatchWorkerDown
        exp_alerts:
          - exp_labels: {job: claimwatch, instance: w, severity: critical, audience: operators}
            exp_annotations: {summary: The worker at w does not respond to scrapes.}
      - eval_time: 9m
        alertname: ClaimwatchBrokerUnreachable
        exp_alerts:
          - exp_labels: {role: triage, severity: critical, audience: operators}
            exp_annotations: {summary: The triage role cannot reach Kafka.}

  - name: one dead letter
    interval: 1m
    input_series:
      - {series: 'claimwatch_records_dead_total{role="triage", reason="not_json"}', values: 0x5 1x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: ClaimwatchDeadLetters}
      - eval_time: 7m
        alertname: ClaimwatchDeadLetters
        exp_alerts:
          - exp_labels: {role: triage, reason: not_json, severity: warning, audience: operators}
            exp_annotations: {summary: The triage role sent records to the dead-letter topic with reason not_json.}

  - name: records had expired when a worker started
    interval: 1m
    input_series:
      - {series: 'claimwatch_records_expired_total{topic="posts"}', values: _x5 40x10}
      - {series: 'claimwatch_records_expired_total{topic="claims"}', values: 0x15}
    alert_rule_test:
      - eval_time: 7m
        alertname: ClaimwatchRecordsExpired
        exp_alerts:
          - exp_labels: {topic: posts, severity: critical, audience: operators}
            exp_annotations: {summary: Retention removed records of posts before they were read.}

  - name: a GPU is not used
    interval: 1m
    input_series:
      - {series: 'claimwatch_gpu_unused{role="verify", instance="gpu-host"}', values: 1x10}
      - {series: 'claimwatch_gpu_unused{role="triage", instance="cpu-host"}', values: 0x10}
    alert_rule_test:
      - eval_time: 6m
        alertname: ClaimwatchGpuNotInUse
        exp_alerts:
          - exp_labels: {role: verify, instance: gpu-host, severity: warning, audience: operators}
            exp_annotations: {summary: "The verify worker at gpu-host has a GPU but runs on the CPU."}
