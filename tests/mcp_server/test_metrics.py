"""Metrics, through the real OpenTelemetry SDK to a collector on loopback."""

import gc
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from rainman_core.system import faults, metrics
from support.hooks import payload_for, run_hook
from support.mcp_client import connect, over_stdio
from support.processes import settle

ExportMetricsServiceRequest = pytest.importorskip(
    "opentelemetry.proto.collector.metrics.v1.metrics_service_pb2", reason="needs the metrics extra"
).ExportMetricsServiceRequest

OWN_PROVIDER = """
import time
from opentelemetry.metrics import set_meter_provider
from opentelemetry.sdk.metrics import MeterProvider, export
from rainman_core.system import metrics
set_meter_provider(MeterProvider([reader := export.InMemoryMetricReader()]))
metrics.record("tool", time.perf_counter() - 2, tool="recall")
calls, duration = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
print(calls.name, calls.data.data_points[0].value, duration.data.data_points[0].sum >= 2)
"""


@pytest.fixture
def received(monkeypatch):
    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(200)
            self.end_headers()

    bodies = []
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("RAINMAN_OTEL_EXPORTER_OTLP_ENDPOINT", address)
        yield bodies
        server.shutdown()


def test_hooks_and_tools_are_counted_and_timed_without_anyones_words(
    received, repo, home, monkeypatch
):
    monkeypatch.setenv("RAINMAN_OTEL_METRICS_EXPORTER", "otlp")
    (transcript := home / "quokka.jsonl").touch()
    for event in ("UserPromptSubmit", "SubagentStop"):
        fields = {"transcript_path": str(transcript), "prompt": "Paint the quokka blue"}
        run_hook(repo, payload_for(repo, event, "quokka", **fields))
    settle(home)
    assert len(received) == 1  # from the worker; the server sends the rest as it ends
    with connect(over_stdio(repo)) as call:
        call("remember", content="The quokka cache is flushed nightly", file_refs=["quokka.py"])
        call("recall", query="quokka")
        call("recall", query="quokka cache")
        call("quokka")
    counts, timed = Counter(), Counter()
    for body in received:
        assert b"quokka" not in body and str(repo.parent).encode() not in body
        [scope] = ExportMetricsServiceRequest.FromString(body).resource_metrics[0].scope_metrics
        for metric in scope.metrics:
            for point in [*metric.sum.data_points, *metric.histogram.data_points]:
                labels = " ".join(each.value.string_value for each in point.attributes)
                if metric.name.endswith(".calls"):
                    counts[labels] += point.as_int
                else:
                    timed[labels] += point.count * (metric.unit == "s" and point.sum > 0)
    expected = {"remember ok": 1, "recall ok": 2, "unknown error": 1}
    expected |= {f"{event} claude_code silent own": 1 for event in ("prompt", "subagent_stop")}
    assert counts == timed == expected
    assert faults.recent(0) == []


def test_without_an_exporter_nothing_is_kept_or_sent(received, engine):
    metrics.record("tool", 0, tool="recall")
    held = len(gc.get_objects())
    for _ in range(1_000):
        metrics.record("tool", 0, tool="recall")
    assert len(gc.get_objects()) < held + 1_000
    metrics.export()
    assert received == [] and list(Path(engine.dirs.data).glob("metrics*")) == []


def test_an_exporter_that_cannot_be_used_is_named_and_the_measurements_wait(engine, monkeypatch):
    monkeypatch.setenv("OTEL_METRICS_EXPORTER", "console")
    metrics.record("tool", 0, tool="recall")
    metrics.export()
    metrics.export()
    [fault] = faults.recent(0)
    assert "must be otlp" in fault["detail"]
    assert "recall" in Path(engine.dirs.data, "metrics.jsonl").read_text()


def test_a_provider_that_the_program_has_set_is_used():
    printed = subprocess.check_output([sys.executable, "-I", "-c", OWN_PROVIDER], text=True)
    assert printed.split() == ["rainman.tool.calls", "1", "True"]
