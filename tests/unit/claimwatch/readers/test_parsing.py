import pytest

from claimwatch import Generated, Post, Speech
from claimwatch.errors import InvalidRecordError
from claimwatch.readers.parsing import decode_json, parse_post


def build_nested_record(array_depth):
    return b'{"text": "Hi.", "extra": %b%b}' % (b"[" * array_depth, b"]" * array_depth)


@pytest.mark.parametrize(
    ("fields", "expected_type"),
    [
        ({"source": "Twitter for iPhone"}, Post),
        ({"source": "The bridge opened in 2009."}, Generated),
        ({"model": "m"}, Generated),
        ({"speech_id": 7}, Speech),
    ],
)
def test_parse_post_detects_kind_from_fields(fields, expected_type):
    assert type(parse_post({"text": "a", **fields}, 0)) is expected_type


def test_decode_json_accepts_nesting_at_the_limit():
    assert decode_json(build_nested_record(63))["text"] == "Hi."


@pytest.mark.parametrize(("array_depth", "expected_reason"), [(64, "too_large"), (100_000, "not_json")])
def test_decode_json_rejects_nesting_over_the_limit(array_depth, expected_reason):
    with pytest.raises(InvalidRecordError) as raised:
        decode_json(build_nested_record(array_depth))
    assert raised.value.reason == expected_reason
