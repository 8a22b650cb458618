"""Read back the latest claims and their verdicts, so that a new owner of a partition can revise them."""

from collections.abc import Collection, Iterable
from contextlib import closing, suppress

from kafka import TopicPartition

from claimwatch.errors import InvalidRecordError
from claimwatch.readers.parsing import decode_json
from claimwatch.records import Claim, Verdict
from claimwatch.records.validation import validate_record
from claimwatch.settings import Settings
from streams.kafka.connection import translate_broker_errors
from streams.kafka.consumer import create_assigned_consumer, list_partitions, read_to_end
from streams.kafka.messages import InputMessage, deserialize_job


def load_published_verdicts(settings: Settings, partitions: Collection[int]) -> list[tuple[Claim, Verdict]]:
    """Return the latest claims of the claims topic's `partitions`, oldest first, each with its last verdict. Blocks."""
    if not partitions:
        return []
    claims_topic, verdicts_topic = settings.claims_topic, settings.verdicts_topic
    with closing(create_assigned_consumer(settings, [claims_topic])) as consumer, translate_broker_errors(settings):
        claim_partition_count = len(consumer.assignment())
        claim_tail_length = settings.recheck_claims // len(partitions) + 1
        consumer.assign([TopicPartition(claims_topic, number) for number in partitions])
        claims = _collect_claims(read_to_end(consumer, {claims_topic: claim_tail_length}))
        # Verdicts are keyed by id, so they are spread evenly over all partitions. Twice the share allows for revisions.
        consumer.assign(verdict_partitions := list_partitions(consumer, [verdicts_topic]))
        verdict_tail_length = 2 * claim_tail_length * claim_partition_count // len(verdict_partitions) + 100
        messages = read_to_end(consumer, {verdicts_topic: verdict_tail_length})
        verdicts = _collect_latest_verdicts(message for message in messages if message.key in claims)
    return [(claim, verdicts[claim.id]) for claim in claims.values() if claim.id in verdicts]


def _collect_claims(messages: Iterable[InputMessage]) -> dict[bytes, Claim]:
    """Return the claims that are checked against the store, by verdict key, oldest first."""
    timed_claims: dict[bytes, tuple[float, Claim]] = {}
    for message in messages:
        with suppress(InvalidRecordError):  # it became a dead letter when it was first read
            job = deserialize_job(message.value)
            claims = (job,) if isinstance(job, Claim) else () if job.source else job.claims
            timed_claims |= {claim.id.encode(): (message.timestamp, claim) for claim in claims}
    return {key: claim for key, (_, claim) in sorted(timed_claims.items(), key=lambda item: item[1][0])}


def _collect_latest_verdicts(messages: Iterable[InputMessage]) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    for message in messages:
        with suppress(InvalidRecordError):  # another program's record
            verdict = validate_record(Verdict, decode_json(message.value, None))
            if verdict.revision >= verdicts.get(verdict.id, verdict).revision:
                verdicts[verdict.id] = verdict
    return verdicts
