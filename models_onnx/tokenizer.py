"""Converts text to token ids, with no truncation or padding."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

from tokenizers import Encoding, Tokenizer

# Tokenization runs on the calling thread. The library's own thread pool would exceed the `threads` setting.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


class TextTokenizer:
    """Thread-safe. Encoding releases the GIL."""

    def __init__(self, tokenizer_json: bytes) -> None:
        self._tokenizer = Tokenizer.from_buffer(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a literal "[SEP]" in the input is encoded as ordinary text
        self.start_token_id, self.end_token_id = self._tokenizer.encode("").ids

    def encode_texts(self, texts: Sequence[str], *, with_offsets: bool = False) -> list[Encoding]:
        encode = self._tokenizer.encode_batch if with_offsets else self._tokenizer.encode_batch_fast
        encodings: list[Encoding] = encode(texts, add_special_tokens=False)
        return encodings


_tokenizers_by_digest: WeakValueDictionary[bytes, TextTokenizer] = WeakValueDictionary()


def load_tokenizer(path: Path) -> TextTokenizer:
    """Load the tokenizer at `path`. Identical files share one instance, because DeBERTa's takes 90 MB."""
    tokenizer_json = path.read_bytes()
    digest = hashlib.sha256(tokenizer_json).digest()
    return _tokenizers_by_digest.get(digest) or _tokenizers_by_digest.setdefault(digest, TextTokenizer(tokenizer_json))
