"""The `dead-letters list` and `dead-letters replay` commands."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from claimwatch.errors import ClaimwatchError
from claimwatch.settings import Settings
from claimwatch_cli.options import KAFKA_SETTINGS, KAFKA_TOPIC_SETTINGS, with_settings
from claimwatch_cli.terminal import print_message, print_records

if TYPE_CHECKING:
    from streams.kafka.messages import DeadLetter

_ids_argument = click.argument("ids", nargs=-1, metavar="[ID]...")
_reason_option = click.option("--reason", "reasons", multiple=True, help="Select dead letters by reason. Repeatable.")


@click.group("dead-letters")
def dead_letters() -> None:
    """List and replay the records that could not be processed."""


@dead_letters.command("list")
@_ids_argument
@_reason_option
@with_settings(*KAFKA_SETTINGS, *KAFKA_TOPIC_SETTINGS)
def list_dead_letters(settings: Settings, ids: Sequence[str], reasons: Sequence[str]) -> None:
    """List the dead letters, without duplicates."""
    if not print_records(_select_dead_letters(settings, ids, reasons)):
        print_message("No dead letters match.")


@dead_letters.command()
@_ids_argument
@_reason_option
@click.option("--all", "replay_all", is_flag=True, help="Replay every dead letter.")
@with_settings(*KAFKA_SETTINGS, *KAFKA_TOPIC_SETTINGS)
def replay(settings: Settings, ids: Sequence[str], reasons: Sequence[str], replay_all: bool) -> None:
    """Send the original records back to their topics, unchanged. Fix the cause of the failure first.

    The dead letters remain on their topic, and a record that fails again produces a new dead letter.
    """
    from streams.tools.dead_letters import replay_dead_letters

    if not (ids or reasons or replay_all):
        raise click.UsageError("Select the dead letters with IDs, --reason or --all.")
    letters = list(_select_dead_letters(settings, ids, reasons))
    if unknown_ids := set(ids) - {letter.id for letter in letters}:
        raise ClaimwatchError(
            f"Nothing was sent, because these dead-letter IDs do not exist: {', '.join(sorted(unknown_ids))}"
        )
    sent_count, unsent_letters = replay_dead_letters(settings, letters)
    print_message(f"Sent {sent_count:,} records again.")
    if unsent_letters:
        raise ClaimwatchError(
            "These dead letters were not replayed, because the original record has expired or is not from one of this "
            f"service's topics: {', '.join(letter.id for letter in unsent_letters)}"
        )


def _select_dead_letters(settings: Settings, ids: Sequence[str], reasons: Sequence[str]) -> Iterator["DeadLetter"]:
    from streams.tools.dead_letters import read_dead_letters

    return (
        letter
        for letter in read_dead_letters(settings)
        if (not ids or letter.id in ids) and (not reasons or letter.reason in reasons)
    )
