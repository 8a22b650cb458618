"""Create the missing topics, and make sure that the topics which hold state do not expire it."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from kafka.errors import (
    IncompatibleBrokerVersion,
    InvalidReplicationFactorError,
    KafkaConnectionError,
    KafkaError,
    TopicAlreadyExistsError,
)
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from claimwatch.errors import ClaimwatchError
from claimwatch.settings import Settings
from streams.kafka.connection import build_client_options, translate_broker_errors
from streams.kafka.topics import get_topic_names

log = logging.getLogger(__name__)

Configs = Mapping[str, str]

MAX_DEFAULT_REPLICAS = 3
HOUR_MS, YEAR_MS = 3_600_000, 365 * 86_400_000
# Compaction keeps a key's last record. It must lag, because a frozen worker can write an old state after a newer one.
SPEECH_STATE_CONFIGS = {"cleanup.policy": "compact", "min.compaction.lag.ms": str(HOUR_MS), "segment.ms": str(HOUR_MS)}
# A tombstone can delete a record of the store, so every new worker needs it. This is Confluent Cloud's maximum.
EVIDENCE_CONFIGS = {"cleanup.policy": "compact", "delete.retention.ms": "60566400000"}

# The cluster lists a dead broker until its session expires (9 s by default), and the client may pick that one.
_retry_on_dead_broker = retry(
    retry=retry_if_exception(lambda error: isinstance(error.__cause__, KafkaConnectionError)),
    stop=stop_after_delay(10),
    wait=wait_fixed(0.5),
    reraise=True,
)


@_retry_on_dead_broker
def create_topics(settings: Settings, required_topics: Collection[str] | None = None) -> None:
    """Create the missing topics. Raise only if one of `required_topics` (default: all) cannot be created."""
    errors: dict[str, KafkaError] = {}
    with _connect_admin(settings) as admin:
        missing_topics = sorted(set(get_topic_names(settings).values()) - set(admin.list_topics()))
        replication_factors = _list_replication_factors(admin, settings) if missing_topics else []
        for topic in missing_topics:
            try:
                _create_topic(admin, settings, topic, replication_factors)
            except TopicAlreadyExistsError:
                continue  # another process created it first
            except KafkaConnectionError:
                raise
            except KafkaError as error:
                errors[topic] = error
    if failed_topics := [topic for topic in errors if required_topics is None or topic in required_topics]:
        first_error = errors[failed_topics[0]]
        remedy = "docs/operations.md gives their settings"
        if isinstance(first_error, InvalidReplicationFactorError):
            remedy = f"They need {replication_factors[-1]} brokers. Start the others, or lower --replicas"
        raise ClaimwatchError(
            f"These topics are missing, or hidden from this user, and cannot be created "
            f"({type(first_error).__name__}): {', '.join(failed_topics)}. {remedy}."
        )
    if errors:
        log.info("Continuing without these topics, which cannot be created: %s", ", ".join(errors))


@_retry_on_dead_broker
def ensure_retention(settings: Settings, topics: Collection[str], *, allow_unreadable: bool = False) -> None:
    """Correct the settings under which the evidence or speech-state topic, if it is in `topics`, would lose records.

    Raise, and name the settings, if they cannot be corrected or, without `allow_unreadable`, cannot be read.
    """
    planners = {settings.evidence_topic: plan_evidence_changes, settings.speech_state_topic: plan_speech_state_changes}
    with _connect_admin(settings) as admin:
        for topic in sorted(planners.keys() & topics):
            configs = _describe_configs(admin, "topic", topic)
            if not configs and not allow_unreadable:
                raise ClaimwatchError(
                    f"Cannot read cleanup.policy and retention.ms of {topic}, so its records might expire. "
                    "Grant this user DescribeConfigs on that topic."
                )
            if configs and (changes := planners[topic](configs)):
                _alter_configs(admin, topic, changes)


def plan_evidence_changes(configs: Configs) -> dict[str, str]:
    """Return the changes that keep every record of an evidence topic with `configs`.

    A topic that is not compacted gets unlimited retention: compaction would drop its records that have no key.
    """
    changes: dict[str, str] = {}
    if "delete" in configs["cleanup.policy"]:
        changes |= {name: "-1" for name in ("retention.ms", "retention.bytes") if configs.get(name, "-1") != "-1"}
    if "compact" in configs["cleanup.policy"] and int(configs.get("delete.retention.ms", 0)) < YEAR_MS:
        changes["delete.retention.ms"] = EVIDENCE_CONFIGS["delete.retention.ms"]
    return changes


def plan_speech_state_changes(configs: Configs) -> dict[str, str]:
    """Return the changes that keep the latest state of every speech on a topic with `configs`."""
    changes = {} if configs["cleanup.policy"] == "compact" else {"cleanup.policy": "compact"}
    if int(configs.get("min.compaction.lag.ms", 0)) < HOUR_MS:
        changes["min.compaction.lag.ms"] = SPEECH_STATE_CONFIGS["min.compaction.lag.ms"]
    return changes


@contextmanager
def _connect_admin(settings: Settings) -> Iterator[KafkaAdminClient]:
    with translate_broker_errors(settings), closing(KafkaAdminClient(**build_client_options(settings))) as admin:
        yield admin


def _list_replication_factors(admin: KafkaAdminClient, settings: Settings) -> list[int]:
    """Return the factors to try, highest first.

    The list of live brokers understates a cluster that has a broker down. The controller also counts registered
    brokers that are down, so the highest factor is tried first. The brokers' own defaults give the lowest, which
    covers brokers that have yet to register.
    """
    if settings.replicas:
        return [settings.replicas]
    configs = _describe_configs(admin, "broker", str(admin.describe_cluster()["brokers"][0]["broker_id"]))
    defaults = (int(configs.get(f"{name}.replication.factor", 1)) for name in ("default", "offsets.topic"))
    return list(range(MAX_DEFAULT_REPLICAS, min(MAX_DEFAULT_REPLICAS, max(defaults)) - 1, -1))


def _create_topic(admin: KafkaAdminClient, settings: Settings, topic: str, replication_factors: list[int]) -> None:
    configs = {settings.evidence_topic: EVIDENCE_CONFIGS, settings.speech_state_topic: SPEECH_STATE_CONFIGS}
    partition_count = 1 if topic == settings.evidence_topic else settings.partitions
    for factor in replication_factors:
        options = {"num_partitions": partition_count, "replication_factor": factor, "configs": configs.get(topic, {})}
        try:
            admin.create_topics({topic: options}, wait_for_metadata=True)
        except InvalidReplicationFactorError:
            if factor == replication_factors[-1]:
                raise
        else:
            log.info("Created topic %s with replication factor %d.", topic, factor)
            return


def _describe_configs(admin: KafkaAdminClient, resource_type: str, name: str) -> dict[str, str]:
    """Return every setting of the resource, or none if the broker refuses or lacks the request."""
    try:
        response = admin.describe_configs([ConfigResource(resource_type, name)], config_filter="all")
    except IncompatibleBrokerVersion:
        return {}
    return {key: entry["value"] for key, entry in response[resource_type][name].items()}


def _alter_configs(admin: KafkaAdminClient, topic: str, changes: Configs) -> None:
    response = admin.alter_configs([ConfigResource("topic", topic, dict(changes))], raise_on_unknown=False)
    assignments = ", ".join(f"{name}={value}" for name, value in changes.items())
    if (status := response["topic"][topic]) != "OK":
        raise ClaimwatchError(
            f"The topic {topic} would lose records, and its settings cannot be changed ({status}). Set {assignments}."
        )
    log.warning("Set %s on %s, so that its records do not expire.", assignments, topic)
