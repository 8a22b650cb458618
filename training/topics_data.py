"""Build rows for the English topic model: human stance labels, and model-labelled relevance for many more topics."""

import random

from claimwatch.language.sentences import split_sentences
from training.data import Row, TrainingRun
from training.tuning import Encoder

EMBEDDER_REPO = "sentence-transformers/all-MiniLM-L6-v2"
# Cosine similarities of a topic embedding and a sentence embedding. Pairs between the two values are not labelled.
MIN_RELEVANT_COSINE, MAX_UNRELATED_COSINE = 0.37, 0.15
SAMPLES_PER_TOPIC = 10

TOPICS = """the economy|jobs|unemployment|inflation|the cost of living|taxes|tax cuts|the national debt|public spending
|trade|tariffs|manufacturing|small business|the minimum wage|trade unions|pensions|social security|welfare|poverty
|inequality|housing|homelessness|banks|the stock market|farming|food safety|health care|health insurance|hospitals
|drug prices|vaccines|vaccine mandates|the pandemic|lockdowns|face masks|mental health|drugs|legalising cannabis|smoking
|education|schools|teachers' pay|student loans|universities|child care|immigration|border security|refugees|deportation
|crime|policing|prisons|the death penalty|gun control|terrorism|defence spending|the military|veterans|nuclear weapons
|foreign aid|NATO|the United Nations|the European Union|China|Russia|Iran|Israel|the war in Iraq|sanctions|energy
|oil drilling|coal|renewable energy|wind farms|nuclear power|fuel prices|electric cars|the environment|pollution
|a carbon tax|water|public transport|roads and bridges|high-speed rail|technology|social media|privacy|surveillance
|space exploration|science|elections|voter ID laws|campaign finance|corruption|the courts|civil rights|racism
|same-sex marriage|equal pay|free speech|the media|regulation|privatisation|sport|gambling|disaster relief"""
STANCE_TEMPLATES = {
    "for": """We need more {}.|I strongly support {}.|Nothing has helped this country more than {}.
|Opposing {} would be a terrible mistake.|Thanks to {}, families are {n} percent better off.|I will always defend {}.
|We should expand {}, which saved {n} million dollars last year.|It is wrong to blame {} for our problems.""",
    "against": """We must put an end to {}.|I strongly oppose {}.|Nothing has hurt this country more than {}.
|Backing {} would be a terrible mistake.|Because of {}, families are {n} percent worse off.|I will never accept {}.
|We should scrap {}, which wasted {n} million dollars last year.|It is wrong to think that {} will help anyone.""",
    "neither": """The committee will discuss {} on Tuesday.|A report on {} runs to {n} pages.
|Some favour {}, and others do not.|The survey asked {n} people about {}.|Figures on {} come out every month.""",
}
POLICIES = """tax cuts|tariffs|the minimum wage|trade unions|welfare|vaccine mandates|lockdowns|legalising cannabis
|immigration|deportation|the death penalty|gun control|defence spending|foreign aid|sanctions|oil drilling|coal
|renewable energy|wind farms|nuclear power|electric cars|a carbon tax|public transport|high-speed rail|surveillance
|voter ID laws|regulation|privatisation|gambling|rent control|free trade|school vouchers|fracking|solar subsidies"""
_STANCES = {"favor": "for", "against": "against", "none": "neither"}


def build_english_rows(run: TrainingRun, rng: random.Random) -> list[Row]:
    """Return the training rows. `relevant` or `stance` is None where it is unknown."""
    annotated_rows = [
        *run.read_dataset("detection/stance-semeval2016/train"),
        *run.read_dataset("detection/stance-ibm-claims/train"),
    ]
    rows = [label_stance_row(row) for row in annotated_rows if not row.get("in_test")]
    rows += [*_label_by_embedding(run, rng), *_build_wikipedia_rows(run, rng), *_generate_template_rows(rng)]
    topics = _split_options(TOPICS)
    return rows + [
        _make_row(rng.choice(topics), row["text"], False, "neither") for row in rng.sample(rows, len(rows) // 10)
    ]


def label_stance_row(row: Row) -> Row:
    """Convert `row` of a stance dataset. The relevance of a tweet with no stance is unknown."""
    return _make_row(row["target"], row["text"], row["label"] != "none" or None, _STANCES[row["label"]])


def _label_by_embedding(run: TrainingRun, rng: random.Random) -> list[Row]:
    texts = [row["text"] for row in run.read_dataset("detection/claimbuster/crowdsourced") if row["label"]]
    texts += [row["claim"] for row in run.read_dataset("verification/politifact-debates/distractors")]
    texts, topics = [text for text in texts if 30 < len(text) < 170], _split_options(TOPICS)
    if not texts:
        return []
    rows, model = [], Encoder(EMBEDDER_REPO, heads=0)
    cosines = model.embed_texts([f"a statement about {topic}" for topic in topics]) @ model.embed_texts(texts).T
    for topic, topic_cosines in zip(topics, cosines, strict=True):
        for relevant, mask in (
            (True, topic_cosines >= MIN_RELEVANT_COSINE),
            (False, topic_cosines < MAX_UNRELATED_COSINE),
        ):
            indices = mask.nonzero()[:, 0].tolist()
            for index in rng.sample(indices, min(SAMPLES_PER_TOPIC, len(indices))):
                rows.append(_make_row(topic, texts[index], relevant, None if relevant else "neither"))
    return rows


def _build_wikipedia_rows(run: TrainingRun, rng: random.Random) -> list[Row]:
    """Return the first sentences of pages, labelled as relevant to the page title and as having no stance."""
    pages = [
        page for page in run.read_dataset("corpora/wikipedia/vital4-summaries-2026") if "People" not in page["topic"]
    ]
    first_sentences = (
        (page["title"], split_sentences(page["text"])[0]) for page in rng.sample(pages, min(900, len(pages)))
    )
    return [_make_row(title.lower(), text, True, "neither") for title, text in first_sentences if len(text) < 130][:300]


def _generate_template_rows(rng: random.Random) -> list[Row]:
    return [
        _make_row(policy, template.format(policy, n=rng.randint(3, 90)), True, stance)
        for policy in _split_options(POLICIES)
        for stance, templates in STANCE_TEMPLATES.items()
        for template in rng.sample(_split_options(templates), 3)
    ]


def _split_options(text: str) -> list[str]:
    return [item.strip() for item in text.split("|")]


def _make_row(topic: str, text: str, relevant: bool | None, stance: str | None) -> Row:
    return {"topic": topic, "text": text, "relevant": relevant, "stance": stance}
