from hypothesis import given
from hypothesis import strategies as st

from claimwatch.generated.markdown import mask_markdown

MARKDOWN_TOKENS = ["```", "\n", "\r", "# ", "- ", "1. ", "**", "a", " ", "|", "-", "[", "](", ")", ":"]


@given(st.lists(st.sampled_from(MARKDOWN_TOKENS)).map("".join))
def test_masking_preserves_every_offset(text):
    masked_text = mask_markdown(text)
    assert all(masked in (original, " ", "\n", ":") for original, masked in zip(text, masked_text, strict=True))


def test_masking_leaves_only_prose():
    text = "## Life\n- Born in **Bergen** [1], says [Orr](https://a.example)\n\n```\nprint(9)\n```\n"
    assert mask_markdown(text).split() == ["Born", "in", "Bergen", ",", "says", "Orr"]
