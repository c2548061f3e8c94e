apiVersion: 1
providers:
  - name: rotordx
    type: file
    options:
      path: /etc/grafana/dashboards
