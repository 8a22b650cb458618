import pytest

from claimwatch.language.en.speakers import normalize_speaker_key, parse_speaker_name


@pytest.mark.parametrize(
    "label", ["DOE", "Ms. Doe", "Senator Jane Doe", "VICE PRESIDENT DOE:", "Jane Doe (D-OH)", "doe, jane"]
)
def test_speaker_key_is_equal_for_variants_of_a_label(label):
    assert normalize_speaker_key(label) == "doe"


@pytest.mark.parametrize("label", ["The President.", "SPEAKER_01", "AUDIENCE MEMBER", "QUESTION", None])
def test_anonymous_label_has_no_speaker_name(label):
    assert not parse_speaker_name(label)
