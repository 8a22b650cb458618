import pytest

from claimwatch import ClaimwatchError, Settings
from streams.kafka.admin import (
    EVIDENCE_CONFIGS,
    SPEECH_STATE_CONFIGS,
    plan_evidence_changes,
    plan_speech_state_changes,
)

KAFKA_DEFAULTS = {
    "cleanup.policy": "delete",
    "retention.ms": "604800000",
    "retention.bytes": "-1",
    "delete.retention.ms": "86400000",
    "min.compaction.lag.ms": "0",
}


@pytest.mark.parametrize(
    ("configs", "expected"),
    [
        (EVIDENCE_CONFIGS, {}),
        ({"cleanup.policy": "compact", "delete.retention.ms": str(100 * 365 * 86_400_000)}, {}),
        ({"retention.ms": "-1"}, {}),
        ({}, {"retention.ms": "-1"}),
        ({"retention.bytes": "1000"}, {"retention.ms": "-1", "retention.bytes": "-1"}),
        ({"cleanup.policy": "compact"}, {"delete.retention.ms": "60566400000"}),
        ({"cleanup.policy": "compact,delete"}, {"retention.ms": "-1", "delete.retention.ms": "60566400000"}),
    ],
)
def test_evidence_topic_gets_only_the_changes_that_keep_its_records(configs, expected):
    assert plan_evidence_changes(KAFKA_DEFAULTS | configs) == expected


@pytest.mark.parametrize(
    ("configs", "expected"),
    [
        (SPEECH_STATE_CONFIGS, {}),
        ({}, {"cleanup.policy": "compact", "min.compaction.lag.ms": "3600000"}),
        (SPEECH_STATE_CONFIGS | {"cleanup.policy": "compact,delete"}, {"cleanup.policy": "compact"}),
    ],
)
def test_speech_state_topic_is_compacted_with_a_lag(configs, expected):
    assert plan_speech_state_changes(KAFKA_DEFAULTS | configs) == expected


def test_password_is_neither_shown_nor_silently_unused():
    password = "s3cret-that-must-not-leak"
    settings = Settings.load(security_protocol="sasl_ssl", sasl_password=password)
    assert password not in f"{settings} {settings!r} {settings.model_dump_json()}"
    with pytest.raises(ClaimwatchError, match="sasl_password is set, but security_protocol is PLAINTEXT") as raised:
        Settings.load(sasl_password=password)
    assert password not in str(raised.value)
