apiVersion: 1
providers:
  - name: claimwatch
    type: file
    options: {path: /etc/grafana/dashboards}
