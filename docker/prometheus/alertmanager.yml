# An example that routes alerts by audience. Add your own Slack, e-mail or pager settings to the receivers.
route:
  receiver: operators
  group_by: [alertname, role, model]
  routes:
    - {receiver: editors, matchers: ['audience="editors"'], group_wait: 5s}
    - {receiver: models, matchers: ['audience="models"']}

inhibit_rules:
  # An unreachable broker makes every worker lag, so only the cause is reported.
  - source_matchers: ['alertname="ClaimwatchBrokerUnreachable"']
    target_matchers: ['alertname=~"ClaimwatchLagging|ClaimwatchWorkerStalled"']

receivers:
  - name: operators
  - name: models
  - name: editors
    # slack_configs:
    #   - api_url_file: /run/secrets/slack_url
    #     channel: "#fact-check"
    #     text: "{{ .CommonAnnotations.summary }}"
