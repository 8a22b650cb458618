"""The English term analyzer. Changing it changes the format of the evidence store."""

import tantivy

STOP_WORDS = frozenset(
    """a about after all also an and any are as at be been being but by can could did do does for from had has have he
    her his how i if in into is it its just me more my no not of on one only or our s she so some such t than that the
    their them then there these they this those to up us was we were what when which who whom will with would you
    your""".split()
)

ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.remove_long(40))
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.ascii_fold())
    .filter(tantivy.Filter.custom_stopword(sorted(STOP_WORDS)))
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)


def analyze_terms(text: str) -> list[str]:
    """Return the index terms of `text`: its words in lower case, folded to ASCII and stemmed, without stop words."""
    return ANALYZER.analyze(text)
