from dataclasses import replace
from datetime import UTC, datetime

import pytest

from claimwatch.records import Claim
from claimwatch.verification.result_cache import ResultCache

SNAPSHOT, NEWER_SNAPSHOT = object(), object()


def build_claim(text, **fields):
    return Claim(source_id="1", kind="post", span=(0, len(text)), text=text, claim=text, worthiness=1.0, **fields)


def count_misses(cache, claims, snapshot=SNAPSHOT):
    verified_claims = []

    def verify_claims(missed_claims):
        verified_claims.extend(missed_claims)
        return [claim.claim.split() for claim in missed_claims]

    assert cache.resolve_claims(claims, snapshot, verify_claims) == [claim.claim.split() for claim in claims]
    return len(verified_claims)


CLAIM = build_claim("Oslo is in Norway.")


def test_repeats_within_and_across_batches_are_hits():
    cache = ResultCache()
    assert count_misses(cache, [CLAIM, build_claim("Oslo  is in Norway.", author="Ida")]) == 1
    assert count_misses(cache, [build_claim("Bern is in Spain."), CLAIM]) == 1
    assert cache.hit_count == 2


@pytest.mark.parametrize(
    "fields", [{"time": datetime(2020, 1, 1, tzinfo=UTC)}, {"withheld": "personal"}, {"assumed_place": "Kenya"}]
)
def test_claims_that_differ_in_context_do_not_share_a_result(fields):
    assert count_misses(ResultCache(), [CLAIM, replace(CLAIM, **fields)]) == 2


def test_claim_with_no_explicit_subject_is_cached_for_each_author():
    claims = [build_claim("We created a million jobs.", author=author) for author in ("Ida", "Tom", "Ida")]
    assert count_misses(ResultCache(), claims) == 2


def test_new_snapshot_empties_the_cache():
    cache = ResultCache()
    assert [count_misses(cache, [CLAIM], snapshot) for snapshot in (SNAPSHOT, NEWER_SNAPSHOT, NEWER_SNAPSHOT)] == [
        1,
        1,
        0,
    ]


def test_result_for_a_superseded_snapshot_is_not_stored():
    cache = ResultCache()

    def verify_during_update(claims):
        count_misses(cache, [], NEWER_SNAPSHOT)
        return ["outdated"]

    assert cache.resolve_claims([CLAIM], SNAPSHOT, verify_during_update) == ["outdated"]
    assert count_misses(cache, [CLAIM], NEWER_SNAPSHOT) == 1


def test_evicted_and_least_recently_used_claims_are_verified_again():
    cache, other_claims = ResultCache(max_size=2), [build_claim(f"Oslo has {count} parks.") for count in (1, 2)]
    batches = [[CLAIM], other_claims[:1], [CLAIM], other_claims[1:], [CLAIM], other_claims[:1]]
    assert [count_misses(cache, claims) for claims in batches] == [1, 1, 0, 1, 0, 1]
    cache.evict_claim(CLAIM)
    assert count_misses(cache, [CLAIM]) == 1
