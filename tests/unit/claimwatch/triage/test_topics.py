import pytest

from claimwatch import ClaimwatchError, Settings
from claimwatch.triage.topics import format_topic_pair


@pytest.mark.parametrize("setting", ["a b, c", '["a b", "c"]', " a b;c,"])
def test_topics_setting_accepts_separators_and_json(monkeypatch, setting):
    monkeypatch.setenv("CLAIMWATCH_TOPICS", setting)
    assert Settings.load().topics == ("a b", "c")


def test_topics_setting_rejects_more_than_32_topics():
    with pytest.raises(ClaimwatchError, match="topics"):
        Settings.load(topics=[f"topic {index}" for index in range(33)])


def test_topic_is_formatted_for_the_language_of_the_sentence():
    assert format_topic_pair("Tolls  rose.", "tolls") == ("Tolls rose.", "I support tolls.")
    assert format_topic_pair("誘致に反対します。", "カジノ") == ("誘致に反対します。", "カジノ")
