# Scrapes `spine serve`. For production, change the target and give the token.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: spine
    # authorization:
    #   credentials_file: spine-metrics-token
    static_configs:
      - targets: ["127.0.0.1:8000"]
