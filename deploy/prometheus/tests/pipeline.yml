rule_files: [../alerts.yml]
evaluation_interval: 1m

tests:
  - name: old failures are quiet, and a new one fires once however many APIs are scraped
    interval: 1m
    input_series:
      - series: spine_sync_failed_total{instance="a"}
        values: 4x20 5x30
      - series: spine_sync_failed_total{instance="b"}
        values: 4x20 5x30
    alert_rule_test:
      - { eval_time: 20m, alertname: SpineSyncFailed, exp_alerts: [] }
      - eval_time: 22m
        alertname: SpineSyncFailed
        exp_alerts:
          - exp_labels: { priority: P1 }
            exp_annotations:
              summary: A sync has failed, and will not be tried again.
              runbook: docs/runbooks/failure-and-replay.md#a-sync-failed
      - { eval_time: 40m, alertname: SpineSyncFailed, exp_alerts: [] }

  - name: a duty that no worker does
    interval: 1m
    input_series:
      - series: spine_heartbeat_age_seconds{duty="actors"}
        values: 0+60x15 2x5
      - series: spine_heartbeat_age_seconds{duty="relay"}
        values: 2x20
    alert_rule_test:
      - { eval_time: 10m, alertname: SpineWorkerStalled, exp_alerts: [] }
      - eval_time: 12m
        alertname: SpineWorkerStalled
        exp_alerts:
          - exp_labels: { priority: P1, duty: actors }
            exp_annotations:
              summary: No worker has reported for actors duty for 10 minutes.
              runbook: docs/runbooks/failure-and-replay.md#work-has-stalled
      - { eval_time: 17m, alertname: SpineWorkerStalled, exp_alerts: [] }

  - name: a duty that no worker has ever done
    interval: 1m
    input_series:
      - series: spine_heartbeat_age_seconds{duty="relay"}
        values: Inf Inf Inf
    alert_rule_test:
      - { eval_time: 0m, alertname: SpineWorkerStalled, exp_alerts: [] }
      - eval_time: 2m
        alertname: SpineWorkerStalled
        exp_alerts:
          - exp_labels: { priority: P1, duty: relay }
            exp_annotations:
              summary: No worker has reported for relay duty for 10 minutes.
              runbook: docs/runbooks/failure-and-replay.md#work-has-stalled

  - name: a stuck job fires, and a long one that makes checkpoints does not
    interval: 1m
    input_series:
      - series: spine_checkpoint_age_seconds{queue="spine"}
        values: 0+60x15
      - series: spine_checkpoint_age_seconds{queue="packs"}
        values: 0+60x8 0+60x8
    alert_rule_test:
      - { eval_time: 10m, alertname: SpineJobStalled, exp_alerts: [] }
      - eval_time: 15m
        alertname: SpineJobStalled
        exp_alerts:
          - exp_labels: { priority: P1, queue: spine }
            exp_annotations:
              summary: A job in the spine queue has made no checkpoint for 10 minutes.
              runbook: docs/runbooks/failure-and-replay.md#work-has-stalled

  - name: a connector that stays late
    interval: 1m
    input_series:
      - series: spine_connectors_late
        values: 0 1 1 1 0x5 1x10 0x5
    alert_rule_test:
      - { eval_time: 3m, alertname: SpineConnectorSilent, exp_alerts: [] }
      - { eval_time: 9m, alertname: SpineConnectorSilent, exp_alerts: [] }
      - eval_time: 16m
        alertname: SpineConnectorSilent
        exp_alerts:
          - exp_labels: { priority: P1 }
            exp_annotations:
              summary: A scheduled connector has had no good sync for twice its interval.
              runbook: docs/runbooks/stale-data.md#a-connector-is-late
      - { eval_time: 22m, alertname: SpineConnectorSilent, exp_alerts: [] }

  - name: a broken invariant
    interval: 1m
    input_series:
      - series: spine_invariant_failures_total
        values: 0x10 1x80
    alert_rule_test:
      - { eval_time: 10m, alertname: SpineInvariantFailed, exp_alerts: [] }
      - eval_time: 11m
        alertname: SpineInvariantFailed
        exp_alerts:
          - exp_labels: { priority: P1 }
            exp_annotations:
              summary: A check of a sync's result has failed.
              runbook: docs/runbooks/validation-failures.md#an-invariant-failed
      - { eval_time: 75m, alertname: SpineInvariantFailed, exp_alerts: [] }

  - name: one API is enough, and none is not
    interval: 1m
    input_series:
      - series: spine_sync_started_total{instance="a"}
        values: 3x2 stale
      - series: spine_sync_started_total{instance="b"}
        values: 3x10 stale
    alert_rule_test:
      - { eval_time: 10m, alertname: SpineMetricsMissing, exp_alerts: [] }
      - { eval_time: 15m, alertname: SpineMetricsMissing, exp_alerts: [] }
      - eval_time: 17m
        alertname: SpineMetricsMissing
        exp_alerts:
          - exp_labels: { priority: P1 }
            exp_annotations:
              summary: No API process can be scraped.
              runbook: docs/runbooks/failure-and-replay.md#there-are-no-metrics

  - name: a lasting backlog fires, and a burst or a queue of just 1,000 does not
    interval: 1m
    input_series:
      - series: spine_queue_depth{queue="spine"}
        values: 1001x20
      - series: spine_queue_depth{queue="packs"}
        values: 5000x10 0x10
      - series: spine_queue_depth{queue="vendors"}
        values: 1000x20
    alert_rule_test:
      - { eval_time: 14m, alertname: SpineBacklog, exp_alerts: [] }
      - eval_time: 16m
        alertname: SpineBacklog
        exp_alerts:
          - exp_labels: { priority: P2, queue: spine }
            exp_annotations:
              summary: Over 1,000 jobs have been waiting in the spine queue.
              runbook: docs/runbooks/stale-data.md#there-is-a-backlog

  - name: a tripped breaker
    interval: 1m
    input_series:
      - series: spine_circuit_breaker_trips_total
        values: 2x10 3x80
    alert_rule_test:
      - { eval_time: 10m, alertname: SpineDeletionHeld, exp_alerts: [] }
      - eval_time: 11m
        alertname: SpineDeletionHeld
        exp_alerts:
          - exp_labels: { priority: P2 }
            exp_annotations:
              summary: A breaker has held back a scan's removals.
              runbook: docs/runbooks/delta-anomalies.md#removals-are-held
      - { eval_time: 75m, alertname: SpineDeletionHeld, exp_alerts: [] }
