"""The operations that differ between languages. Claims are extracted and verified in English only."""

from typing import Literal, Protocol

LanguageCode = Literal["en", "ja"]


class Language(Protocol):
    @property
    def code(self) -> LanguageCode:
        """The key of the language's weights files, models and thresholds."""

    def tokenize_sentence(self, sentence: str) -> list[str]:
        """Return the tokens of `sentence` on which the segmenter's weights were trained."""

    def format_topic(self, topic: str) -> str:
        """Return `topic` in the form on which the language's topic model was trained."""
