"""Patterns for the labels that start the lines of a Japanese transcript."""

JAPANESE_SPEAKER_NAME_REGEX = r"[々一-鿿ァ-ー][々一-鿿ぁ-ー]{0,19}(?:（[^（）]{1,20}）)?"
# Minutes put one of these marks before the speaker's name, and a space after the name.
SPEAKER_MARK_REGEX = r"[○◯〇◆◎●]"
