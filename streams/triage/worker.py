"""The triage worker, which also loads and saves the state of live speeches."""

import asyncio
from collections.abc import Sequence

from faust.types import TP

from claimwatch.inference.registry import ModelRegistry
from claimwatch.settings import Settings
from claimwatch.speeches.segmentation import Segmenter
from claimwatch.speeches.state import SpeechTracker
from claimwatch.triage.stage import TriageStage
from streams.kafka.messages import InputMessage, ProcessingResult
from streams.observability.health import Health
from streams.observability.metrics import Metrics
from streams.triage.processor import TriageProcessor
from streams.triage.speech_state_store import SpeechStateStore
from streams.worker.crash_tracker import CrashTracker
from streams.worker.lanes import LANE_COUNT
from streams.worker.loop import Worker


class TriageWorker(Worker):
    """A speech's state is saved after the outputs that it produced, and before its input is committed."""

    drained_lanes = range(LANE_COUNT)  # no batch may change a speech's state while that state is being reloaded

    def __init__(
        self, settings: Settings, models: ModelRegistry, crash_tracker: CrashTracker, metrics: Metrics, health: Health
    ) -> None:
        speech_tracker = SpeechTracker(settings.pause_seconds, Segmenter(settings.segmenter))
        triage = TriageStage(settings, models, speech_tracker)
        self._state_store, self._loading_lock = SpeechStateStore(settings, speech_tracker), asyncio.Lock()
        self._triage_processor = TriageProcessor(settings, crash_tracker, triage, self._state_store)
        super().__init__(self._triage_processor, models, metrics, health)

    async def prepare_batch(self, messages: Sequence[InputMessage]) -> None:
        topic, generation = self.settings.speeches_topic, self.app.consumer_generation_id
        partitions = self.get_assigned_partitions(topic)
        async with self._loading_lock:
            if not self._state_store.is_loaded(generation, partitions):
                await asyncio.to_thread(self._state_store.load_states, generation, partitions)

    async def send_results(self, results: Sequence[ProcessingResult]) -> None:
        await super().send_results(results)
        state_keys = {key for result in results for key in result.state_keys}
        await self.send_messages(self._state_store.serialize_states(state_keys))

    async def run_periodic_tasks(self) -> bool:
        await self.prepare_batch(())
        await self._flush_paused_speeches()
        evicted_keys = [
            key for key in self._state_store.sweep_evicted_keys() if not self.queues.has_unfinished_key(key)
        ]
        with self.queues.reserve_keys(0, evicted_keys):
            await self.send_messages(self._state_store.serialize_states(evicted_keys))
        return False

    async def _flush_paused_speeches(self) -> None:
        """A speech has not paused if more of it may be waiting in its partition, or if the broker does not answer."""
        partitions = [TP(self.settings.speeches_topic, number) for number in self._state_store.list_paused_partitions()]
        if not partitions or (lags := await self.consumer.fetch_lags(partitions)) is None:
            return
        drained_partitions = [partition.partition for partition, lag in lags.items() if not lag]
        pauses = self._state_store.list_due_pauses(drained_partitions, self.queues.has_unfinished_key)
        with self.queues.reserve_keys(0, [pause.speech_id for pause in pauses]):
            results = await asyncio.to_thread(self._triage_processor.flush_open_sentences, pauses)
            await self.send_results(results)
        self.metrics.count_outputs(results)
