"""Times both stages and the stock pipeline in one run on one machine. Model loading is excluded on both sides."""

import argparse
import math
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import torch

from benchmarks.chart import COLOURS, HOST_TIME_LABEL, WorkloadMeasurement, render_chart
from benchmarks.stock import DEVICE, StockVerifier, load_stock_encoder
from claimwatch import Pipeline
from claimwatch.evaluation.labelled_claims import read_claims, read_corpus
from claimwatch.language.sentences import split_sentences
from models_onnx.devices import PROVIDERS
from training.data import TrainingRun, parse_arguments

TextProcessor = Callable[[Iterable[str]], object]

WARM_UP_COUNT = 256 if DEVICE == "cuda" else 32
# The two sides alternate, so that a period of high machine load affects both. A GPU needs large batches instead.
ROUND_COUNT = 1 if DEVICE == "cuda" else 3
PRECISIONS = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}


def time_processor(process: TextProcessor, texts: Sequence[str], timeout: float = math.inf) -> tuple[int, float]:
    """Return the count of `texts` processed and the elapsed seconds. `process` gets no input after `timeout`."""
    start_time, text_count = time.perf_counter(), 0

    def feed_texts() -> Iterator[str]:
        nonlocal text_count
        for text in takewhile(lambda _: time.perf_counter() - start_time < timeout, texts):
            text_count += 1
            yield text

    process(feed_texts())
    return text_count, time.perf_counter() - start_time


def get_inference_seconds(pipeline: Pipeline) -> dict[str, float]:
    return {model.manifest.name: model.inference_seconds for model in pipeline.models.get_loaded_models()}


def compare_processors(
    name: str,
    pipeline: Pipeline,
    run_claimwatch: TextProcessor,
    run_stock: TextProcessor,
    texts: Sequence[str],
    timeout: float,
) -> WorkloadMeasurement:
    """Time both sides on `texts`, after `WARM_UP_COUNT` of them. `timeout` limits each round of `run_claimwatch`."""
    run_claimwatch(texts[:WARM_UP_COUNT])
    run_stock(texts[:WARM_UP_COUNT])
    texts, initial_seconds = texts[WARM_UP_COUNT:], get_inference_seconds(pipeline)
    round_size = math.ceil(len(texts) / ROUND_COUNT)
    processed_count, claimwatch_seconds, stock_seconds = 0, 0.0, 0.0
    for start in range(0, len(texts), round_size):
        text_count, seconds = time_processor(run_claimwatch, texts[start : start + round_size], timeout)
        processed_count += text_count
        claimwatch_seconds += seconds
        stock_seconds += time_processor(run_stock, texts[start : start + round_size])[1]
    final_seconds, thread_seconds = get_inference_seconds(pipeline), claimwatch_seconds * pipeline.models.thread_count
    model_seconds = {model: final_seconds.get(model, 0) - initial_seconds.get(model, 0) for model in COLOURS}
    shares = {model: seconds / thread_seconds for model, seconds in model_seconds.items() if seconds}
    shares[HOST_TIME_LABEL] = 1 - sum(shares.values())
    claimwatch_rate, stock_rate = processed_count / claimwatch_seconds, len(texts) / stock_seconds
    print(
        f"{name}: ours {claimwatch_rate:.1f} a second ({processed_count} of {len(texts)} texts), "
        f"stock {stock_rate:.1f}, ratio {claimwatch_rate / stock_rate:.2f}"
    )
    print("  " + ", ".join(f"{part} {share:.1%}" for part, share in shares.items()), flush=True)
    return WorkloadMeasurement(name, claimwatch_rate / stock_rate, shares)


def measure_verification(
    run: TrainingRun, claim_count: int, dtype: torch.dtype, timeout: float
) -> Iterator[WorkloadMeasurement]:
    # The end of the file: the calibration was fitted on its first 3,000 claims.
    labelled_claims = read_claims(run.get_dataset_path("verification/fever/dev"))[-claim_count - WARM_UP_COUNT :]
    expected_labels = {claim.claim: claim.label for claim in labelled_claims}
    corpus_paths = [run.get_dataset_path(f"verification/fever/{part}") for part in ("corpus", "distractors")]
    documents = [document for path in corpus_paths for document in read_corpus(path)]
    stock_verifier = StockVerifier(documents, dtype)
    labels_by_side: dict[str, dict[str, str]] = {"ours": {}, "stock": {}}
    with tempfile.TemporaryDirectory() as store_directory:
        pipeline = Pipeline(evidence=store_directory, device=DEVICE)
        pipeline.evidence.add(documents)

        def run_claimwatch(texts: Iterable[str]) -> None:
            labels_by_side["ours"] |= {verdict.claim: verdict.label for verdict in pipeline.verify(texts)}

        def run_stock(texts: Iterable[str]) -> None:
            claims = list(texts)
            labels_by_side["stock"] |= zip(claims, stock_verifier.verify_claims(claims), strict=True)

        yield compare_processors("FEVER claims", pipeline, run_claimwatch, run_stock, list(expected_labels), timeout)
        for side, labels in labels_by_side.items():
            correct_count = sum(label == expected_labels[claim] for claim, label in labels.items())
            print(f"  accuracy, {side}: {correct_count / len(labels):.3f}")

        sentences = pipeline.analyze(read_tweets(run, 10_000), worthy_only=True)
        tweet_claims = list(dict.fromkeys(sentence.text for sentence in sentences))
        sample_size = min(claim_count // 3, (len(tweet_claims) - WARM_UP_COUNT) // 2)
        end = WARM_UP_COUNT + sample_size
        yield compare_processors("claims in tweets", pipeline, run_claimwatch, run_stock, tweet_claims[:end], timeout)
        unseen_claims, rng = tweet_claims[end : end + sample_size], random.Random(0)
        repeated_claims = unseen_claims + rng.choices(unseen_claims[: sample_size // 10 + 1], k=9 * sample_size)
        rng.shuffle(repeated_claims)
        text_count, seconds = time_processor(run_claimwatch, repeated_claims, timeout)
        print(f"  where nine in ten are repeats: {text_count / seconds:.1f} a second")


def measure_triage(run: TrainingRun, post_count: int, dtype: torch.dtype, timeout: float) -> WorkloadMeasurement:
    pipeline, encoder = Pipeline(device=DEVICE), load_stock_encoder(dtype)
    return compare_processors(
        "triage of tweets",
        pipeline,
        lambda texts: list(pipeline.analyze(texts, worthy_only=True)),
        lambda texts: encoder.compute_outputs([(sentence,) for text in texts for sentence in split_sentences(text)]),
        read_tweets(run, post_count),
        timeout,
    )


def read_tweets(run: TrainingRun, count: int) -> list[str]:
    # The end of the file: the encoder was distilled on its first 10,000 posts.
    return list(dict.fromkeys(row["text"] for row in run.read_dataset("corpora/tweets-background/posts")[-count:]))


def main() -> None:
    cuda_provider = PROVIDERS["cuda"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--posts", type=int, default=10_000)
    parser.add_argument("--stock-precision", choices=PRECISIONS, default="bf16" if DEVICE == "cpu" else "fp16")
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    parser.add_argument("--timeout", type=float, default=math.inf, help="seconds of input to claimwatch in each round")
    parser.add_argument(
        "--sdpa-kernel",
        default=cuda_provider.options.get("sdpa_kernel", "0"),
        help="onnxruntime's bit mask of CUDA attention kernels: 0 is its own choice, and 18 memory-efficient attention",
    )
    parser.add_argument("--stock-cudnn-attention", action="store_true", help="let torch use cuDNN attention")
    run, options = parse_arguments(parser)
    PROVIDERS["cuda"] = replace(cuda_provider, options={**cuda_provider.options, "sdpa_kernel": options.sdpa_kernel})
    torch.backends.cuda.enable_cudnn_sdp(options.stock_cudnn_attention)
    print(f"{DEVICE}, {torch.get_num_threads()} threads, stock in {options.stock_precision}")
    if DEVICE == "cuda":
        print(
            f"{torch.cuda.get_device_name()}, sdpa_kernel {options.sdpa_kernel}, "
            f"stock cuDNN attention {options.stock_cudnn_attention}"
        )
    dtype = PRECISIONS[options.stock_precision]
    measurements = [measure_triage(run, options.posts, dtype, options.timeout)] if options.posts else []
    measurements += measure_verification(run, options.claims, dtype, options.timeout) if options.claims else ()
    if options.chart:
        options.chart.write_text(render_chart(measurements))


if __name__ == "__main__":
    main()
