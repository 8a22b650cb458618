"""Faults of Faust and of the consumer group, which real rebalances cause only rarely. Each writes to `marker_path`."""

from itertools import count

from aiokafka.client import AIOKafkaClient
from aiokafka.consumer.group_coordinator import CoordinatorGroupRebalance
from faust.transport.consumer import Consumer


def drop_fetched_records(marker_path):
    """Drop a run of records between the fetch and the agent, and then the last record of the test's feed."""
    getmany, indexes = Consumer.getmany, count()

    async def getmany_with_drops(self, timeout):
        async for partition, message in getmany(self, timeout):
            if 100 <= next(indexes) < 130 or (b"last-record" in message.value and not marker_path.exists()):
                if b"last-record" in message.value:
                    marker_path.touch()
            else:
                yield partition, message

    Consumer.getmany = getmany_with_drops


def refuse_group_join(marker_path):
    async def refuse_join(self):
        marker_path.touch()

    CoordinatorGroupRebalance.perform_group_join = refuse_join


def log_requests(marker_path):
    send = AIOKafkaClient.send

    async def send_and_log(self, node_id, request, **options):
        with marker_path.open("a") as log_file:
            print(type(request).__name__, file=log_file)
        return await send(self, node_id, request, **options)

    AIOKafkaClient.send = send_and_log
