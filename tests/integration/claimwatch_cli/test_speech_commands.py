import json

from claimwatch.speeches.segmentation import Segmenter, SegmenterState

MINUTES = """○山田太郎議員　初めに、防災対策について伺います。帰宅困難者は五百万人です。
知事の所見を伺います。
次に、保育所の待機児童について伺います。都内の待機児童は昨年八千人を超えました。認可保育所の整備を急ぐべきです。
○知事（佐藤花子君）　帰宅困難者のため、一時滞在施設を確保してまいります。
"""
MOTION = ["Hear my motion.", "The roads need repairs.", "The parks need trees.", "The ferries are late.", "So I rest."]
CASINO_TOPIC = "カジノを含む統合型リゾートを推進するべきである"


def test_locate_searches_japanese_minutes_without_a_model(run_cli, tmp_path):
    minutes_path, cache_directory = tmp_path / "minutes.txt", tmp_path / "cache"
    minutes_path.write_text(MINUTES)
    result = run_cli("locate", minutes_path, "待機児童の解消へ保育所整備を", "--cache", cache_directory)
    location = json.loads(result.stdout)
    assert (location["sentences"], location["speakers"]) == ([3, 5], ["山田太郎議員"])
    assert not cache_directory.exists()
    result = run_cli("locate", minutes_path, "帰宅困難者", "--speaker", "知事")
    assert json.loads(result.stdout)["text"].endswith("確保してまいります。")


def test_fit_segmenter_writes_a_file_that_finds_the_learned_boundaries(run_cli, tmp_path):
    transcript_path, segmenter_path = tmp_path / "transcript.txt", tmp_path / "segmenter.json"
    transcript_path.write_text("\n".join(f"MEMBER {'ABC'[turn % 3]}: {' '.join(MOTION)}" for turn in range(30)))
    run_cli("fit-segmenter", transcript_path, "-o", segmenter_path)
    segmenter, state, segments = Segmenter(segmenter_path), SegmenterState(), []
    for sentence in MOTION * 2:
        state = segmenter.advance_state(state, "mayor", sentence)
        segments.append(state.segment)
    assert segments == [0] * 5 + [1] * 5


def test_analyze_rejects_an_invalid_segmenter_file(run_cli, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a segmenter.")
    assert (
        b"fit-segmenter" in run_cli("analyze", "--text", "Hi", "--segmenter", tmp_path / "notes.txt", status=1).stderr
    )


def test_japanese_is_scored_only_with_the_language_setting_and_never_verified(run_cli, sample_store):
    text_options = [
        *("--text", "シンガポールでは二〇一〇年にカジノが開業し、観光収入は五年間で八割増加しました。"),
        *("--text", "カジノはギャンブル依存症を生むものであり、誘致には断固反対します。"),
    ]

    def run_command(*arguments, **options):
        return [json.loads(line) for line in run_cli(*arguments, *text_options, **options).stdout.splitlines()]

    sentences = run_command("analyze", "--topics", CASINO_TOPIC)
    assert [(sentence["skipped"], sentence["topics"]) for sentence in sentences] == [("language", [])] * 2
    fact, opinion = run_command("analyze", "--language", "ja", "--topics", CASINO_TOPIC)
    assert (fact["worthy"], opinion["worthy"]) == (True, False)
    assert (opinion["topics"][0]["relevant"], opinion["topics"][0]["stance"]) == (True, "against")
    assert run_command("check", "--all", "--evidence", sample_store, env={"CLAIMWATCH_LANGUAGE": "ja"}) == []
