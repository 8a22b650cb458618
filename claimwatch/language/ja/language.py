"""The `Language` implementation for Japanese."""

from claimwatch.language.protocol import Language, LanguageCode


class Japanese:
    code: LanguageCode = "ja"

    def tokenize_sentence(self, sentence: str) -> list[str]:
        """Return the characters of `sentence`, because Japanese has no spaces between words."""
        return list(sentence.strip())

    def format_topic(self, topic: str) -> str:
        return topic


JAPANESE: Language = Japanese()
