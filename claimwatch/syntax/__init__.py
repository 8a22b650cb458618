"""Dependency trees: their decoding, and the predicates, arguments and open tuples that are extracted from them."""
