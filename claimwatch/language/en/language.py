"""The `Language` implementation for English."""

import re

from claimwatch.language.protocol import Language, LanguageCode

_TOKEN = re.compile(r"[^\W\d_]+|\?")


class English:
    code: LanguageCode = "en"

    def tokenize_sentence(self, sentence: str) -> list[str]:
        return _TOKEN.findall(sentence.lower())

    def format_topic(self, topic: str) -> str:
        """Return a hypothesis about `topic`, because the English model was fine-tuned from an NLI model."""
        return f"I support {topic}."


ENGLISH: Language = English()
