"""Maps the attributes of the speech state to their JSON keys in the speech-state topic, which must not change."""

from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, with_config

from claimwatch.records import to_json

# An attribute that is not listed is stored under its own name.
_KEYS_BY_ATTRIBUTE = {
    # SpeechState
    "seen_fragment_ids": "heard",
    "pending_fragments": "waiting",
    "speaker_key": "speaker",
    "previous_sentences": "earlier",
    "lstm_state": "context",
    "segmenter_state": "thread",
    "has_ended": "ended",
    "restart_count": "take",
    # LstmState and SpeakerStatistics
    "speaker_statistics": "floor",
    "hidden_state": "hidden",
    "cell_state": "cell",
    "turn_length": "turn",
    "counts_by_speaker": "counts",
    # SegmenterState
    "sentence_count": "sentences",
    "turn_count": "turns",
    "chair_key": "chair",
    "recent_speakers": "speakers",
    "previous_sentence": "previous",
    "recent_terms": "terms",
}

# A dataclass decorator. `validate_record` then reads the stored keys, and `to_stored_json` writes them.
with_stored_keys = with_config(ConfigDict(alias_generator=lambda name: _KEYS_BY_ATTRIBUTE.get(name, name)))


def to_stored_json(record: object) -> bytes:
    """Serialize `record`, a dataclass that contains speech state. `to_json` would write the attribute names."""
    record_type: Any = type(record)
    return to_json(_get_adapter(record_type).dump_python(record, by_alias=True))


@cache
def _get_adapter(record_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(record_type)
