"""TLS, SASL and ACLs on Apache Kafka."""

import base64
import json
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from delivery import StateCheck
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ConfigResource,
    ResourcePattern,
    ResourceType,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from secure_kafka import MECHANISMS, PASSWORD, USER
from service_clients import (
    TopicReader,
    connect_admin,
    produce_posts,
    read_metric,
    request_url,
    stop_service,
    wait_until,
    wait_until_ready,
)

from claimwatch import to_json
from streams.kafka.admin import create_topics

CLAIM = "The Berlin Wall fell in 1995."
# The ACLs that docs/operations.md lists for a service whose topics exist.
TOPIC_OPERATIONS = "READ", "WRITE", "DESCRIBE_CONFIGS"


def encode_unsigned_token():
    parts = {"alg": "none"}, {"sub": USER, "iat": int(time.time()) - 60, "exp": int(time.time()) + 3600}
    return "".join(base64.urlsafe_b64encode(to_json(part)).decode().rstrip("=") + "." for part in parts)


def grant_acls(settings, topic_operations=TOPIC_OPERATIONS, group_operations=("READ",)):
    grants = [(ResourceType.TOPIC, name) for name in topic_operations]
    grants += [(ResourceType.GROUP, name) for name in group_operations]
    acls = [
        ACL(
            f"User:{USER}",
            "*",
            ACLOperation[operation],
            ACLPermissionType.ALLOW,
            ResourcePattern(resource_type, settings.group, ACLResourcePatternType.PREFIXED),
        )
        for resource_type, operation in grants
    ]
    with connect_admin(settings) as admin:
        assert not admin.create_acls(acls)["failed"]


@pytest.fixture
def token_endpoint():
    class TokenHandler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Authorization"]
            is_known = request == (b"grant_type=client_credentials", f"Basic {base64.b64encode(b'desk:key').decode()}")
            self.send_response(200 if is_known else 401)
            self.end_headers()
            grant = {"access_token": encode_unsigned_token(), "token_type": "Bearer", "expires_in": 60}
            self.wfile.write(to_json(grant if is_known else {"error": "invalid_client"}))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), TokenHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def build_login_flags(shared_broker, settings, token_endpoint, tmp_path):
    """Return the flags that log in with a SASL mechanism, or with "mTLS"."""
    credentials = [
        UserScramCredentialUpsertion(USER, mechanism, PASSWORD, iterations=4096)
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)
    ]
    with connect_admin(settings) as admin:
        for credential in credentials:
            assert admin.alter_user_scram_credentials([credential]) == {USER: None}
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    (tmp_path / "client-secret").write_text("key\n")
    directory = shared_broker.certificate_directory

    def build_flags(mechanism):
        options = {"ssl-ca-location": directory / "ca.pem"}
        if mechanism == "mTLS":
            options |= {"broker": shared_broker.ssl_address, "security-protocol": "SSL"}
            options |= {"ssl-certificate-location": directory / "client.pem"}
        else:
            options |= {"broker": shared_broker.sasl_address, "security-protocol": "SASL_SSL"}
            options |= {"sasl-mechanism": mechanism}
        if mechanism == "OAUTHBEARER":
            options |= {"sasl-oauthbearer-token-endpoint-url": token_endpoint, "sasl-oauthbearer-client-id": "desk"}
            options |= {"sasl-oauthbearer-client-secret-file": tmp_path / "client-secret"}
        elif mechanism != "mTLS":
            options |= {"sasl-username": USER, "sasl-password-file": tmp_path / "password"}
        return [f"--{name}={value}" for name, value in options.items()]

    return build_flags


@pytest.mark.parametrize("mechanism", ["mTLS", *MECHANISMS])
def test_both_clients_log_in_from_one_set_of_settings(settings, start_service, run_cli, build_login_flags, mechanism):
    flags = build_login_flags(mechanism)
    grant_acls(settings, (*TOPIC_OPERATIONS, "CREATE"))
    run_cli("send", "--text", CLAIM, *flags)
    service = start_service(*flags, roles=["triage"], stderr=subprocess.PIPE, text=True)
    wait_until(lambda: read_metric(settings.port, "records_processed_total"))
    metrics_text = request_url(f"http://127.0.0.1:{settings.port}/metrics")[1]
    service.terminate()
    assert PASSWORD not in metrics_text + service.communicate(timeout=60)[1]
    (claim,) = wait_until(TopicReader(settings, settings.claims_topic).poll_values)
    assert claim["claim"] == CLAIM


def test_documented_acls_run_every_role_and_keep_state_over_scram(settings, start_service, build_login_flags):
    state, flags = StateCheck(settings), [*build_login_flags("SCRAM-SHA-512"), "--pause-seconds=600"]
    grant_acls(settings)
    service = start_service(*flags)
    wait_until_ready(settings.port + 2)
    state.write_state()
    stop_service(service)
    start_service(*flags, roles=["triage", "verify"])
    state.assert_state_kept()


def test_wrong_host_name_missing_certificate_and_wrong_secrets_are_refused(settings, executable, build_login_flags):
    grant_acls(settings, (*TOPIC_OPERATIONS, "CREATE"))
    mutual_flags = build_login_flags("mTLS")
    cases = [
        ([flag.replace("=127.0.0.1", "=localhost") for flag in mutual_flags], "certificate is for that name"),
        ([flag for flag in mutual_flags if "certificate-location" not in flag], "certificate is for that name"),
        ([*build_login_flags("SCRAM-SHA-256"), f"--sasl-password=not-{PASSWORD}"], "your login"),
        ([*build_login_flags("OAUTHBEARER"), f"--sasl-oauthbearer-client-secret={PASSWORD}"], "invalid_client"),
    ]
    processes = [
        subprocess.Popen([executable, "send", "--text", CLAIM, *flags], stderr=subprocess.PIPE, text=True)
        for flags, _ in cases
    ]
    for process, (_, expected_text) in zip(processes, cases, strict=True):
        stderr = process.communicate(timeout=90)[1]
        assert (process.returncode, expected_text in stderr, PASSWORD in stderr) == (1, True, False), stderr
    with connect_admin(settings) as admin:
        assert settings.posts_topic not in admin.list_topics()


def test_missing_topic_is_named_and_stops_only_the_roles_that_need_it(
    settings, start_service, run_cli, build_login_flags
):
    produce_posts(settings, [json.dumps({"text": CLAIM}).encode()])
    grant_acls(settings)
    flags = *build_login_flags("PLAIN"), f"--alerts-topic={settings.group}.absent"
    stderr = run_cli("serve", *flags, status=1).stderr.decode()
    assert f"(TopicAuthorizationFailedError): {settings.group}.absent." in stderr
    start_service(*flags, roles=["triage"])
    wait_until(lambda: read_metric(settings.port, "records_processed_total"))


def test_expiring_evidence_topic_that_cannot_be_read_or_changed_refuses_the_start(settings, run_cli, build_login_flags):
    create_topics(settings)
    with connect_admin(settings) as admin:
        admin.alter_configs([ConfigResource("topic", settings.evidence_topic, {"cleanup.policy": "delete"})])
    flags = "--role=verify", *build_login_flags("PLAIN")
    grant_acls(settings, ("READ", "WRITE"))
    assert b"Grant this user DescribeConfigs" in run_cli("serve", *flags, status=1).stderr
    grant_acls(settings)
    assert b"Set retention.ms=-1." in run_cli("serve", *flags, status=1).stderr
    assert b"Set retention.ms=-1." in run_cli("evidence", "remove", "x", "--live", *flags[1:], status=1).stderr


@pytest.mark.parametrize(
    ("topic_operations", "group_operations", "expected_error"),
    [
        (("READ", "DESCRIBE_CONFIGS"), ("READ",), "TopicAuthorizationFailedError"),
        (TOPIC_OPERATIONS, (), "GroupAuthorizationFailedError"),
    ],
    ids=["no write", "no group"],
)
def test_missing_acl_stops_the_service_with_the_cause(
    settings, run_cli, build_login_flags, topic_operations, group_operations, expected_error
):
    produce_posts(settings, [json.dumps({"text": CLAIM}).encode()])
    grant_acls(settings, topic_operations, group_operations)
    stderr = run_cli("serve", "--role=triage", *build_login_flags("PLAIN"), status=1).stderr.decode()
    assert expected_error in stderr
    assert "Grant this user the ACLs" in stderr
