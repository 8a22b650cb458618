import json
import subprocess
import urllib.parse
import urllib.request
from contextlib import suppress
from pathlib import Path

import yaml
from service_clients import allocate_ports, produce_values, wait_until

from claimwatch import sample

DOCKER = Path(__file__).parents[3] / "docker"


def test_the_rules_pass_their_tests_and_the_examples_are_valid(find_executable):
    for command in (
        [find_executable("promtool"), "test", "rules", "rules.test.yml"],
        [find_executable("promtool"), "check", "config", "prometheus.yml"],
        [find_executable("amtool"), "check-config", "alertmanager.yml"],
    ):
        process = subprocess.run(command, cwd=DOCKER / "prometheus", capture_output=True, text=True)
        assert process.returncode == 0, process.stdout + process.stderr


def test_prometheus_answers_every_query_of_the_dashboard_and_fires_alerts(
    find_executable, settings, start_service, run_cli, tmp_path
):
    address, targets = f"127.0.0.1:{allocate_ports()}", [f"127.0.0.1:{settings.port + index}" for index in range(3)]
    config = {
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(DOCKER / "prometheus" / "rules.yml")],
        "scrape_configs": [{"job_name": "claimwatch", "static_configs": [{"targets": targets}]}],
    }
    (tmp_path / "config.yml").write_text(yaml.safe_dump(config))

    def run_query(query):
        query = query.replace("$__rate_interval", "1m").replace("$__range", "1h")
        with suppress(ConnectionError, urllib.error.URLError):
            url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
            return json.load(urllib.request.urlopen(url))["data"]["result"]
        return []

    start_service("--topics", "vaccines")
    flags = ["--config.file=config.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with subprocess.Popen(
        [find_executable("prometheus"), *flags], cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as prometheus:
        try:
            wait_until(lambda: len(run_query("claimwatch_broker_up == 1")) == 3)
            assert not run_query('ALERTS{alertstate="firing"}')
            run_cli("send", sample.FEED_PATH)
            produce_values(settings, settings.posts_topic, [b"{broken"])
            wait_until(lambda: len(run_query('ALERTS{alertstate="firing"}')) == 2)
            firing = {alert["metric"]["alertname"] for alert in run_query('ALERTS{alertstate="firing"}')}
            assert firing == {"ClaimwatchDeadLetters", "ClaimwatchRefutedClaimSpreading"}
            panels = json.loads((DOCKER / "grafana" / "dashboards" / "claimwatch.json").read_text())["panels"]
            for query in (target["expr"] for panel in panels for target in panel.get("targets", ())):
                wait_until(lambda query=query: run_query(query), 20)
        finally:
            prometheus.kill()
    for target in targets:
        exposition = urllib.request.urlopen(f"http://{target}/metrics").read()
        assert subprocess.run([find_executable("promtool"), "check", "metrics"], input=exposition).returncode == 0
