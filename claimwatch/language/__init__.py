"""Language detection, sentence splitting, and each language's word lists and text patterns."""
