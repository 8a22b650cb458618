"""The evidence store, and lexical retrieval of the sentences that are relevant to a claim."""
