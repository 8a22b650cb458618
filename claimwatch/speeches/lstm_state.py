"""The state of the check-worthiness LSTM for one speech. Its fields are stored in the speech-state topic."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from claimwatch.language.en.speakers import normalize_speaker_key, parse_speaker_name
from claimwatch.speeches.stored_keys import with_stored_keys

LSTM_HIDDEN_SIZE = 64
MAX_SPEAKERS = 64


@with_stored_keys
@dataclass(frozen=True, slots=True)
class SpeakerStatistics:
    """The current speaker, the sentences in that turn, and each speaker's sentence count and question count.

    The identity of a speaker is never an input of the model.
    """

    speaker_key: str = ""
    turn_length: int = 0
    counts_by_speaker: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    def add_sentence(self, speaker: str | None, sentence: str) -> "SpeakerStatistics":
        """Return the statistics after `sentence`. Only the latest `MAX_SPEAKERS` other speakers are retained."""
        speaker_key = normalize_speaker_key(speaker)
        sentence_count, question_count = self.counts_by_speaker.get(speaker_key, (0, 0))
        other_speakers = [(key, counts) for key, counts in self.counts_by_speaker.items() if key != speaker_key]
        counts_by_speaker = dict(other_speakers[-MAX_SPEAKERS:])
        counts_by_speaker[speaker_key] = sentence_count + 1, question_count + sentence.rstrip().endswith("?")
        turn_length = self.turn_length + 1 if speaker_key == self.speaker_key else 1
        return SpeakerStatistics(speaker_key, turn_length, counts_by_speaker)

    def compute_features(self, speaker: str | None) -> list[float]:
        """Return features of the role of `speaker`. A moderator has few sentences, and many of them are questions."""
        sentence_count, question_count = self.counts_by_speaker[self.speaker_key]
        sentence_fraction = sentence_count / sum(count for count, _ in self.counts_by_speaker.values())
        is_anonymous = bool(speaker) and parse_speaker_name(speaker) is None  # a label such as "AUDIENCE"
        return [
            float(self.turn_length == 1),
            math.log(self.turn_length) / 4,
            sentence_fraction,
            4 * question_count / (sentence_count + 5),
            float(is_anonymous),
        ]


@with_stored_keys
@dataclass(frozen=True, slots=True)
class LstmState:
    speaker_statistics: SpeakerStatistics = field(default_factory=SpeakerStatistics)
    hidden_state: tuple[float, ...] = (0.0,) * LSTM_HIDDEN_SIZE
    cell_state: tuple[float, ...] = (0.0,) * LSTM_HIDDEN_SIZE
