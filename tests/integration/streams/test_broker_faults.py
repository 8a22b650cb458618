"""The service under faults of the brokers themselves. Each test has a cluster of its own."""

import os
import time

import pytest
from chaos import ChaosRun
from delivery import DeliveryCheck, StateCheck, generate_posts
from service_clients import (
    describe_partitions,
    get_status,
    list_worker_pids,
    stop_service,
    wait_until,
    wait_until_ready,
)

from claimwatch import ClaimwatchError
from streams.kafka.admin import create_topics, ensure_retention

FAULT_COUNT = int(os.environ.get("CLAIMWATCH_TEST_FAULTS", 7))
RECORD_COUNT = int(os.environ.get("CLAIMWATCH_TEST_RECORDS", 2000))


@pytest.mark.cluster_size(1)
def test_killed_broker_restarts_with_its_data_and_no_worker_is_restarted(
    own_cluster, settings, start_service, pipeline
):
    (node,), ports = own_cluster.nodes, [settings.port + index for index in range(3)]
    delivery, state = DeliveryCheck(settings, pipeline), StateCheck(settings)
    service = start_service("--stall-seconds", 20, "--pause-seconds", 600)
    wait_until_ready(*ports)
    worker_pids = list_worker_pids(service)
    delivery.send_posts(generate_posts(600))
    node.kill()
    wait_until(lambda: all(get_status(port, "/readyz") == 503 for port in ports))
    for _ in range(22):
        assert [get_status(port, "/livez") for port in ports] == [200] * 3
        time.sleep(1)
    node.start()
    node.wait_until_ready()
    delivery.assert_delivered()
    wait_until_ready(*ports)
    assert (list_worker_pids(service), delivery.verdicts.duplicate_count) == (worker_pids, 0)

    state.write_state()
    stop_service(service)
    node.kill()
    node.start()
    node.wait_until_ready()
    start_service("--pause-seconds", 600, roles=["triage", "verify"])
    state.assert_state_kept()


@pytest.mark.cluster_size(3)
def test_three_brokers_keep_replication_and_state_when_one_is_lost(own_cluster, settings, start_service):
    # A broker that is down when the topics are created does not lower their replication factor.
    own_cluster.nodes[2].stop()
    with pytest.raises(ClaimwatchError, match="They need 4 brokers"):
        create_topics(settings.model_copy(update={"replicas": 4}))
    state = StateCheck(settings)
    assert {len(partition["replica_nodes"]) for partition in describe_partitions(settings, settings.posts_topic)} == {3}
    own_cluster.nodes[2].start()
    wait_until(
        lambda: all(len(p["isr_nodes"]) == 3 for p in describe_partitions(settings, settings.evidence_topic)), 150
    )

    service = start_service("--pause-seconds", 600, roles=["triage", "verify"])
    state.write_state()
    own_cluster.nodes[describe_partitions(settings, settings.evidence_topic)[0]["leader_id"]].kill()
    for _ in range(5):  # what `serve` does at start, while the cluster still lists the dead broker
        create_topics(settings)
        ensure_retention(settings, [settings.evidence_topic])
    state.assert_state_kept()
    stop_service(service)
    start_service("--pause-seconds", 600, roles=["triage", "verify"])
    state.assert_state_kept()


@pytest.mark.cluster_size(3)
def test_mixed_faults_lose_no_record(own_cluster, settings, start_service, pipeline):
    """For a long run, set CLAIMWATCH_TEST_FAULTS=100 and CLAIMWATCH_TEST_RECORDS=100000, and pass -s."""
    delivery, posts = DeliveryCheck(settings, pipeline), generate_posts(RECORD_COUNT)
    chaos = ChaosRun(own_cluster, settings, start_service)
    for index in range(FAULT_COUNT):
        start, end = (RECORD_COUNT * number // FAULT_COUNT for number in (index, index + 1))
        chaos.inject_next_fault(lambda batch=posts[start:end]: delivery.send_posts(batch))
    delivery.assert_delivered(timeout=180 + RECORD_COUNT / 100)
    chaos.assert_monitor_complete(len(delivery.expected))
    assert sum(chaos.fault_counts.values()) == FAULT_COUNT
    print(f"\n{dict(chaos.fault_counts)}")
    print(f"{RECORD_COUNT} records, {len(delivery.expected)} verdicts, {delivery.verdicts.duplicate_count} duplicates")
