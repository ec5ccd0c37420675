apiVersion: 1
providers:
  - name: reqe
    type: file
    options:
      path: /etc/grafana/dashboards
