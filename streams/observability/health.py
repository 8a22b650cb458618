"""A worker's liveness and readiness, and the routes /livez, /readyz and /metrics."""

import time
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route


@dataclass
class Health:
    """The worker updates this, and the HTTP server's threads read it.

    `work_start_time` is when the worker was first seen with work of which it has finished none. An outage resets it.
    """

    stall_seconds: float
    is_ready: bool = False
    is_broker_up: bool = True
    has_evidence: bool = True
    work_start_time: float | None = None

    def get_stalled_seconds(self) -> float:
        start_time = self.work_start_time
        return time.monotonic() - start_time if start_time is not None and self.is_broker_up else 0.0

    def update_status(self, *, is_broker_up: bool, has_work: bool) -> None:
        self.work_start_time = (self.work_start_time or time.monotonic()) if is_broker_up and has_work else None
        self.is_broker_up = is_broker_up

    def record_progress(self) -> None:
        self.work_start_time = None


def create_health_routes(health: Health, registry: CollectorRegistry) -> list[Route]:
    return [
        Route("/metrics", lambda _: Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)),
        Route("/livez", lambda _: _build_probe_response(health.get_stalled_seconds() < health.stall_seconds)),
        Route(
            "/readyz", lambda _: _build_probe_response(health.is_ready and health.is_broker_up and health.has_evidence)
        ),
    ]


def _build_probe_response(is_healthy: bool) -> Response:
    return PlainTextResponse("ok\n") if is_healthy else PlainTextResponse("not ok\n", 503)
