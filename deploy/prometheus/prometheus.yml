global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: reqe
    # Finds every worker after `docker compose up --scale reqe=2`.
    dns_sd_configs:
      - { names: [reqe], type: A, port: 9464 }
