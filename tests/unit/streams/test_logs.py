import subprocess
import sys

PROGRAM = """
import logging, time
from streams.observability import logs

logs.REPEAT_INTERVAL_SECONDS = 0.5
logs.configure_logs("verify")
for delay in (0, 0, 0.6):
    time.sleep(delay)
    logging.getLogger("aiokafka.cluster").error("no broker")
    logging.getLogger("aiokafka.cluster").error("no coordinator")
    logging.getLogger("streams.worker").error("a dead letter")
"""


def test_only_aiokafka_repeats_are_suppressed_and_only_for_the_interval():
    log = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stderr
    assert [log.count(f"verify ERROR {line}") for line in ("no broker", "no coordinator", "a dead letter")] == [2, 2, 3]
