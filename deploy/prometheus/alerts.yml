# Every API process gives the whole installation's figures, so targets are combined with max.
# A `runbook` is a path in Spine's repository.
groups:
  - name: spine
    rules:
      - alert: SpineSyncFailed
        expr: max(increase(spine_sync_failed_total[15m])) > 0
        labels: { priority: P1 }
        annotations:
          summary: A sync has failed, and will not be tried again.
          runbook: docs/runbooks/failure-and-replay.md#a-sync-failed

      - alert: SpineWorkerStalled
        expr: max by (duty) (spine_heartbeat_age_seconds) > 600
        for: 1m
        labels: { priority: P1 }
        annotations:
          summary: No worker has reported for {{ $labels.duty }} duty for 10 minutes.
          runbook: docs/runbooks/failure-and-replay.md#work-has-stalled

      - alert: SpineJobStalled
        expr: max by (queue) (spine_checkpoint_age_seconds) > 600
        labels: { priority: P1 }
        annotations:
          summary: A job in the {{ $labels.queue }} queue has made no checkpoint for 10 minutes.
          runbook: docs/runbooks/failure-and-replay.md#work-has-stalled

      - alert: SpineConnectorSilent
        expr: max(spine_connectors_late) > 0
        for: 5m # time for one that has just been resumed to catch up
        labels: { priority: P1 }
        annotations:
          summary: A scheduled connector has had no good sync for twice its interval.
          runbook: docs/runbooks/stale-data.md#a-connector-is-late

      - alert: SpineInvariantFailed
        expr: max(increase(spine_invariant_failures_total[1h])) > 0
        labels: { priority: P1 }
        annotations:
          summary: A check of a sync's result has failed.
          runbook: docs/runbooks/validation-failures.md#an-invariant-failed

      # Without it, losing PostgreSQL would silence every other alert.
      - alert: SpineMetricsMissing
        expr: absent(spine_sync_started_total)
        for: 5m
        labels: { priority: P1 }
        annotations:
          summary: No API process can be scraped.
          runbook: docs/runbooks/failure-and-replay.md#there-are-no-metrics

      - alert: SpineBacklog
        expr: max by (queue) (spine_queue_depth) > 1000
        for: 15m
        labels: { priority: P2 }
        annotations:
          summary: Over 1,000 jobs have been waiting in the {{ $labels.queue }} queue.
          runbook: docs/runbooks/stale-data.md#there-is-a-backlog

      - alert: SpineDeletionHeld
        expr: max(increase(spine_circuit_breaker_trips_total[1h])) > 0
        labels: { priority: P2 }
        annotations:
          summary: A breaker has held back a scan's removals.
          runbook: docs/runbooks/delta-anomalies.md#removals-are-held

  - name: spine-changes
    interval: 1m
    rules:
      - record: spine:changes:rate1h
        labels: { of: paths }
        expr: >
          max(rate(spine_authority_paths_created_total[1h])
            + rate(spine_authority_paths_removed_total[1h]))

      - record: spine:changes:rate1h
        labels: { of: findings }
        expr: max(rate(spine_findings_opened_total[1h]) + rate(spine_findings_resolved_total[1h]))

      - record: spine:changes:last_day
        expr: round(avg_over_time(spine:changes:rate1h[1d]) * 86400)

      # The daily mean of the 14 days before the last, once there are 7 days of history.
      - record: spine:changes:baseline
        expr: >
          avg_over_time(spine:changes:rate1h[14d] offset 1d) * 86400
            and count_over_time(spine:changes:rate1h[8d] offset 7d)

      - alert: SpineDeltaAnomaly
        expr: spine:changes:last_day > 3 * spine:changes:baseline and spine:changes:last_day >= 10
        labels: { priority: P2 }
        annotations:
          summary: Over 3 times as many {{ $labels.of }} as usual have changed in a day.
          runbook: docs/runbooks/delta-anomalies.md#far-more-changed-than-usual
