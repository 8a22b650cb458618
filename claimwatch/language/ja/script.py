"""Detects the Japanese scripts, and extracts search terms from them."""

import re

KANA_PATTERN = re.compile(r"[ぁ-ゖァ-ヺ]")
JAPANESE_LETTER_PATTERN = re.compile(r"[ぁ-ゖァ-ヺー々一-鿿]")
_JAPANESE_RUN = re.compile(r"[々一-鿿ぁ-ヿ]+")
_KANJI_RUN = re.compile(r"[々一-鿿]+")
_KATAKANA_RUN = re.compile(r"[ァ-ヺー]+")


def extract_japanese_terms(text: str) -> set[str]:
    """Return the katakana runs and kanji bigrams of `text`, which approximate its content words.

    A kanji with no adjacent kanji is a term by itself.
    """
    bigrams = (run[index : index + 2] for run in _KANJI_RUN.findall(text) for index in range(max(len(run) - 1, 1)))
    return {*_KATAKANA_RUN.findall(text), *bigrams}


def remove_japanese(text: str) -> str:
    return _JAPANESE_RUN.sub(" ", text)
