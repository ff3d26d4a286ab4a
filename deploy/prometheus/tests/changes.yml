rule_files: [../alerts.yml]
evaluation_interval: 1h

tests:
  - name: from 72 a day, 232 paths fire and 202 findings do not
    interval: 1m
    input_series:
      - series: spine_authority_paths_created_total
        values: 0+0.05x14000
      - series: spine_authority_paths_removed_total
        values: 0x11550 160x2450
      - series: spine_findings_opened_total
        values: 0+0.05x14000
      - series: spine_findings_resolved_total
        values: 0x11550 130x2450
    alert_rule_test:
      - { eval_time: 8d, alertname: SpineDeltaAnomaly, exp_alerts: [] }
      - eval_time: 8d2h
        alertname: SpineDeltaAnomaly
        exp_alerts:
          - exp_labels: { priority: P2, of: paths }
            exp_annotations:
              summary: Over 3 times as many paths as usual have changed in a day.
              runbook: docs/runbooks/delta-anomalies.md#far-more-changed-than-usual
      - { eval_time: 9d3h, alertname: SpineDeltaAnomaly, exp_alerts: [] }

  - name: nothing fires without 7 days of history
    interval: 1m
    input_series:
      - series: spine_authority_paths_created_total
        values: 0+0.05x9000
      - series: spine_authority_paths_removed_total
        values: 0x8670 5000x330
    alert_rule_test:
      - { eval_time: 6d2h, alertname: SpineDeltaAnomaly, exp_alerts: [] }

  - name: from none a day, 10 findings fire and 9 paths do not
    interval: 1m
    input_series:
      - series: spine_authority_paths_created_total
        values: 0x11550 9x150
      - series: spine_authority_paths_removed_total
        values: 0x11700
      - series: spine_findings_opened_total
        values: 0x11550 10x150
      - series: spine_findings_resolved_total
        values: 0x11700
    alert_rule_test:
      - eval_time: 8d2h
        alertname: SpineDeltaAnomaly
        exp_alerts:
          - exp_labels: { priority: P2, of: findings }
            exp_annotations:
              summary: Over 3 times as many findings as usual have changed in a day.
              runbook: docs/runbooks/delta-anomalies.md#far-more-changed-than-usual

  - name: the baseline forgets what is over 15 days old
    interval: 1m
    input_series:
      - series: spine_authority_paths_created_total
        values: 0x30 9000x23039 9020x150
      - series: spine_authority_paths_removed_total
        values: 0x23220
    alert_rule_test:
      - eval_time: 16d2h
        alertname: SpineDeltaAnomaly
        exp_alerts:
          - exp_labels: { priority: P2, of: paths }
            exp_annotations:
              summary: Over 3 times as many paths as usual have changed in a day.
              runbook: docs/runbooks/delta-anomalies.md#far-more-changed-than-usual
