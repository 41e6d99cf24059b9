"""Prometheus metrics of one process."""

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector

BUCKETS_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, 600)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.request_seconds = self._histogram("request", "Time to answer.", "service", "route", "status")
        self.queue_seconds = self._histogram("queue", "Time that CPU work waited for a thread.", "stage")
        self.compute_seconds = self._histogram("compute", "Time that CPU work held a thread.", "stage")
        self.admitted = Gauge("tonearm_admitted_requests", "Uploads running or queued.", registry=self.registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(f"tonearm_{name}_seconds", meaning, labels, registry=self.registry, buckets=BUCKETS_SECONDS)
