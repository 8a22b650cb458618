import json

import pytest

from claimwatch import sample

TURNS = [
    {"speaker": "Chair", "text": "We start with the schools. Class sizes are growing. Teachers are leaving."},
    {"speaker": "Minister", "text": "We hired 900 teachers. Class sizes will fall."},
    {"speaker": "Chair", "text": "Let's move on to the ferries. Two of them broke down."},
    {"speaker": "Minister", "text": "New ferries are being built. The islands will have them by spring."},
]


def write_rows(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def run_evaluation(run_cli, tmp_path):
    """Return a function that runs `eval TASK` on the given rows, and returns the scores."""

    def run_task(task, rows, *options):
        return json.loads(run_cli("eval", task, write_rows(tmp_path / "rows.jsonl", rows), *options).stdout)

    return run_task


def test_eval_verification_scores_claims_against_a_corpus(run_evaluation):
    rows = [
        {"claim": "The Titanic sank in 1912.", "label": "true", "evidence": [[["titanic", 1]]]},
        {"claim": "The Titanic sank in 1950.", "label": "REFUTES", "evidence": [[["titanic", 1]]]},
    ]
    scores = run_evaluation("verification", rows, "--corpus", sample.EVIDENCE_PATH)
    assert (scores["claims"], scores["fever_score"]) == (2, 1.0)


def test_eval_segments_and_eval_locate_score_by_turn(run_evaluation):
    meeting = {
        "turns": TURNS,
        "topics": [{"spans": [["0", "1"]]}, {"spans": [[2, 3]]}],
        "queries": [{"answer": "New ferries for the islands", "spans": [[3, 3]]}],
    }
    methods = run_evaluation("segments", [meeting])["methods"]
    assert (methods["claimwatch"]["pk"], methods["TextTiling"]["pk"]) == (0, 0.3333)
    scores = run_evaluation("locate", [meeting])
    assert (scores["precision"], scores["recall"]) == (0.5, 1)


def test_eval_stance_scores_each_vote(run_evaluation):
    rows = [
        {"target": "ferries", "text": "I love the ferries, and we need more of them.", "label": "FAVOR"},
        {"topic": "ferries", "text": "Ferries are a waste and must be scrapped.", "votes": {"stance": [2, 2, 0]}},
    ]
    scores = run_evaluation("stance", rows)
    assert (scores["for_f1"], scores["against_f1"], scores["checkability_accuracy"]) == (1, 0.8, None)


def test_eval_fact_checks_scores_with_and_without_the_correct_fact_checks(run_evaluation, tmp_path):
    corpus = [
        {"id": "garlic", "claim": "Eating garlic cures influenza."},
        {"id": "dam", "claim": "The Westmoor dam has cracked."},
    ]
    row = {"text": "Garlic is a cure for influenza, so eat it!", "matches": ["garlic"]}
    scores = run_evaluation("fact-checks", [row], "--corpus", write_rows(tmp_path / "corpus.jsonl", corpus))
    assert (scores["map_at_5"], scores["right_first"], scores["any_listed_without_the_right_ones"]) == (1, 1, 0)


def test_eval_worthiness_scores_the_worthy_flag_of_triage(run_evaluation):
    labels = {"Unemployment fell to 4 percent last year.": 1, "Good night, all!": 0, "Thank you so much.": 1}
    scores = run_evaluation("worthiness", [{"text": text, "label": label} for text, label in labels.items()])
    assert (scores["precision"], scores["recall"]) == (1, 0.5)


def test_eval_facts_scores_open_tuples_by_word_overlap(run_evaluation):
    fact = {"subject": "The council", "relation": "approved", "object": "the budget", "extra_args": ["last May again"]}
    scores = run_evaluation("facts", [{"text": "The council approved the budget", "facts": [fact]}])
    assert (scores["precision"], scores["recall"]) == (1, 5 / 8)


def test_eval_facts_scores_only_annotated_relations(run_evaluation):
    fact = {"subject": "", "relation": "PLACE_OF_BIRTH", "subject_chars": [6, 11], "object_chars": [24, 30]}
    row = {
        "text": "Marie Curie was born in Warsaw in 1867.",
        "annotated_relations": ["PLACE_OF_BIRTH"],
        "facts": [fact],
    }
    assert run_evaluation("facts", [row])["f1"] == 1


def test_eval_generated_scores_reports_and_baselines(run_evaluation):
    source = "Marie Curie was born in Warsaw. She won two Nobel Prizes."
    rows = [
        {"source": source, "generated": f"Marie Curie was born in {place}.", "consistent": place == "Warsaw"}
        for place in ("Warsaw", "Madrid")
    ]
    methods = run_evaluation("generated", rows)["methods"]
    assert {name: scores["spearman"] for name, scores in methods.items()} == dict.fromkeys(
        ("claimwatch", "fact_accuracy", "ROUGE-1", "ROUGE-2", "stock verifier"), 1
    )
