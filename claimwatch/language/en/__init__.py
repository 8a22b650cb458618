"""English text analysis: word lists, patterns and the parsers that use them."""
