import json

from claimwatch.readers.formats import InputOptions, parse_message_posts

ROLLING_CAPTIONS = b"""WEBVTT

00:01.000 --> 00:03.010
Prices rose by a tenth

00:03.010 --> 00:05.000
Prices rose by a tenth
last year. Rents and wages

00:05.000 --> 00:07.000
last year. Rents and wages
did not. [Applause]
"""


def test_analyze_skips_last_sentence_of_truncated_retweet(pipeline):
    tweet = {"data": {"id": "2", "author_id": "a", "text": "RT @two: Prices rose 9% in 2022. The wall fell in 19…"}}
    sentences = pipeline.analyze(parse_message_posts(json.dumps(tweet).encode(), 0, InputOptions()))
    assert [(sentence.author, sentence.skipped) for sentence in sentences] == [("two", None), ("two", "cut_off")]


def test_analyze_joins_caption_lines_into_sentences_with_start_times(pipeline):
    sentences = pipeline.analyze(parse_message_posts(ROLLING_CAPTIONS, 0, InputOptions()))
    assert [(sentence.text, sentence.start) for sentence in sentences if sentence.skipped != "no_words"] == [
        ("Prices rose by a tenth last year.", 1),
        ("Rents and wages did not.", 3.01),
    ]
