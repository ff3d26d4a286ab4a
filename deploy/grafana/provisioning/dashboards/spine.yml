apiVersion: 1

providers:
  - name: Spine
    folder: Spine
    type: file
    options:
      path: /var/lib/grafana/dashboards/spine
