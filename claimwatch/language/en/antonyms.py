"""English antonym pairs. `ANTONYMS` maps each word of a pair to the other."""

from itertools import permutations

_ANTONYM_PAIRS = (
    "largest smallest|north south|east west|northern southern|eastern western|first last|before after|won lost"
    "|increased decreased|highest lowest|most least|oldest youngest|more less|rare common|supported opposed"
    "|longest shortest|accepted rejected|early late|male female|public private|success failure|major minor"
    "|rose fell|higher lower|larger smaller|hot cold|alive dead|legal illegal|raised reduced|rich poor"
)
ANTONYMS = {word: antonym for pair in _ANTONYM_PAIRS.split("|") for word, antonym in permutations(pair.split())}
