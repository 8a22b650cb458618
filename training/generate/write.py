"""Generate true and false claims about Wikipedia sentences with a small language model.

The intended label is only a hint: `training.generate.label` labels each claim with a large NLI model, whose label is
the one used.
"""

import argparse
import random
import re
import time
from collections.abc import Iterator

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from training.data import Row, parse_arguments, resolve_model_path
from training.tuning import DEVICE

GENERATOR_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

# A text, a true paraphrase and a false claim. The prompts of each batch contain a different sample of these.
EXAMPLES = (
    ("Marie Curie: She died in 1934, aged 66, of aplastic anaemia caused by exposure to radiation.",
     "Radiation killed Marie Curie in her sixties.", "A heart attack killed Marie Curie in her sixties."),
    ("Lisbon: The 1755 earthquake destroyed 85 percent of the city's buildings.",
     "Most of Lisbon was flattened by a quake in the 18th century.", "Lisbon came through the 1755 quake unharmed."),
    ("Kodak: Slow to adopt digital photography, the company filed for bankruptcy in 2012.",
     "Kodak went bust after falling behind on digital cameras.", "Kodak went bust in the 1990s."),
    ("Blue whale: Its diet consists almost exclusively of krill.",
     "Blue whales eat little besides krill.", "Blue whales feed mainly on squid."),
    ("Frida Kahlo: In 1929 she married the muralist Diego Rivera, twenty years her senior.",
     "Frida Kahlo's husband was an older painter.", "Frida Kahlo's husband was younger than she was."),
    ("Suez Canal: The 193 km waterway opened in 1869 after ten years of construction.",
     "It took a decade to dig the Suez Canal.", "The Suez Canal is less than 100 km long."),
    ("Aspirin: It is not recommended for children because of the risk of Reye syndrome.",
     "Giving kids aspirin can lead to Reye syndrome.", "Doctors consider aspirin safe for kids."),
    ("Battle of Hastings: Harold was killed late in the day and his army fled.",
     "Harold did not survive the Battle of Hastings.", "Harold's troops won the Battle of Hastings."),
)  # fmt: skip
_COMPLETION = re.compile(r" *(.{15,200}[.!])\nFalse: *(.{15,200}[.!])(?:\n|$)")


def build_prompt(row: Row, examples: list[tuple[str, str, str]]) -> str:
    demonstrations = "".join(
        f"Text: {text}\nTrue: {true_claim}\nFalse: {false_claim}\n\n" for text, true_claim, false_claim in examples
    )
    return f"Quiz statements in new words.\n\n{demonstrations}Text: {row['name']}: {row['text']}\nTrue:"


def generate_claims(rows: list[Row], batch_size: int, max_seconds: float) -> Iterator[Row]:
    tokenizer = AutoTokenizer.from_pretrained(resolve_model_path(GENERATOR_REPO), padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(
        resolve_model_path(GENERATOR_REPO), dtype=torch.bfloat16, device_map=DEVICE
    )
    rng = random.Random(0)
    torch.manual_seed(0)
    deadline = time.monotonic() + max_seconds
    rows = sorted(rows, key=lambda row: len(row["text"]))
    starts = list(range(0, len(rows), batch_size))
    for start in rng.sample(starts, len(starts)):
        if time.monotonic() > deadline:
            return
        batch, examples = rows[start : start + batch_size], rng.sample(EXAMPLES, 3)
        inputs = tokenizer([build_prompt(row, examples) for row in batch], return_tensors="pt", padding=True).to(DEVICE)
        output = model.generate(**inputs, max_new_tokens=46, do_sample=True, temperature=0.8, top_k=30)
        completions = tokenizer.batch_decode(output[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        for row, completion in zip(batch, completions, strict=True):
            if match := _COMPLETION.match(completion):
                source = {key: row[key] for key in ("doc", "title", "line", "text")}
                yield source | {"claim": match[1], "meant": "supported"}
                yield source | {"claim": match[2], "meant": "refuted"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=512)
    parser.add_argument("--seconds", type=float, default=150, help="time limit for generation")
    run, options = parse_arguments(parser)
    rows = [row for row in run.load_rows("parsed") if len(row["entities"]) >= 2 or row["line"] < 3]
    run.save_rows("written", generate_claims(rows, options.batch, options.seconds))


if __name__ == "__main__":
    main()
