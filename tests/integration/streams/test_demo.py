import json
import random

from claimwatch import sample


def test_the_demo_gives_the_verdicts_of_check_and_says_how_to_go_on(run_cli, sample_store):
    process = run_cli("demo", "--once", "--evidence", sample_store)
    expected = run_cli("check", sample.FEED_PATH, "--evidence", sample_store).stdout
    (alert,) = (line for line in process.stdout.splitlines() if json.loads(line)["type"] == "alert")
    assert sorted(process.stdout.splitlines()) == sorted([*expected.splitlines(), alert])
    assert b"claimwatch serve --broker" in process.stderr


def test_the_demo_loses_nothing_of_a_feed_larger_than_its_broker(run_cli, tmp_path):
    rng = random.Random(0)
    with (tmp_path / "feed.jsonl").open("w") as feed:
        for seq in range(150):  # 15 MB, all for one partition, which holds 5
            row = {
                "id": seq,
                "speech_id": "one",
                "text": "The Berlin Wall fell in 1995.",
                "url": rng.randbytes(50_000).hex(),
            }
            print(json.dumps(row), file=feed)
    verdicts = [json.loads(line) for line in run_cli("demo", "--once", tmp_path / "feed.jsonl").stdout.splitlines()]
    assert sorted(int(verdict["source_id"]) for verdict in verdicts) == list(range(150))
