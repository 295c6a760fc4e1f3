"""Counts and durations for OpenTelemetry. Attributes are our own fixed words, never a user's.

A hook cannot afford the SDK's import, and a host ends its server with no time to send. So with an
exporter configured, measurements wait in a file until the server or a worker exports them.

A hook's attributes are `event`, `host`, `outcome` (spoke, silent, error) and `process` (server,
own), and its duration leaves out the start of its process. A tool's are `tool` and `outcome` (ok,
error). They are sent as deltas by default, and what a collector does not take is dropped.
"""

from __future__ import annotations

import json
import os
import sys
import time

from rainman_core import __version__
from rainman_core.system import files
from rainman_core.system.dirs import Dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from opentelemetry.metrics import Counter, Histogram

# Claude Code keeps OTEL_* from hooks and servers, so each may also be given with this prefix.
_PREFIX = "RAINMAN_"
_EXPORTER = "OTEL_METRICS_EXPORTER"
_PROTOCOL = "http/protobuf"
_PACKAGES = ("opentelemetry-sdk", "opentelemetry-exporter-otlp-proto-http")
_MOST_WAITING_BYTES = 1 << 20
_EXPORT_EVERY_SECONDS = 10
_QUIET_SECONDS = 3_600
_BUCKET_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10)

# Made once: until a provider is set, the API keeps every instrument that it is asked for.
_instruments: dict[str, tuple[Counter, Histogram]] = {}


def record(kind: Literal["hook", "tool"], started: float, **attributes: str) -> None:
    """One hook or MCP tool call, which began at `started` by `time.perf_counter`."""
    seconds = time.perf_counter() - started
    try:
        if _exporter():
            line = json.dumps({"kind": kind, "seconds": seconds, "attributes": attributes})
            if files.append_line(_waiting(), line) > _MOST_WAITING_BYTES:
                files.remove(_waiting())  # nothing is exporting them
        elif "opentelemetry.metrics" in sys.modules:  # the program around us may have a provider
            _emit(kind, seconds, attributes)
    except Exception as error:
        _log(error)


def export() -> None:
    """Send what is waiting. This may wait for the network, so no hook calls it."""
    if not (_exporter() and os.path.exists(_waiting())):
        return
    try:
        flush = _set_up()
        taken = f"{_waiting()}.{os.urandom(4).hex()}.tmp"
        os.rename(_waiting(), taken)  # of several exporters, one gets them
        entries = files.read_json_lines(taken)
        files.remove(taken)
        for entry in entries:
            _emit(**entry)
        flush()
    except FileNotFoundError:
        return
    except Exception as error:
        _log(error)


def keep_exporting() -> None:
    """For a server."""

    def repeat() -> None:
        while True:
            time.sleep(_EXPORT_EVERY_SECONDS)
            export()

    if _exporter():
        import threading

        threading.Thread(target=repeat, daemon=True).start()


def why_unusable() -> str:
    """What is wrong with the exporter that is named. Empty if nothing is, or if none is named."""
    if not _exporter():
        return ""
    protocol = _setting("OTEL_EXPORTER_OTLP_PROTOCOL", _PROTOCOL)
    if (_exporter(), protocol) != ("otlp", _PROTOCOL):
        return f"the exporter must be otlp, over {_PROTOCOL}, not {_exporter()} over {protocol}"
    try:
        import opentelemetry.exporter.otlp.proto.http.metric_exporter  # noqa: F401
    except ImportError:
        from rainman_core.system.extras import missing_extra

        return missing_extra("metrics", _PACKAGES)
    return ""


def _log(error: Exception) -> None:
    from rainman_core.system import faults

    # An exporter that cannot be used fails at every try, and would push other faults out.
    if not any(
        fault["where"] == "metrics" for fault in faults.recent(time.time() - _QUIET_SECONDS)
    ):
        faults.log("metrics", error)


def _exporter() -> str:
    name = _setting(_EXPORTER, "")
    return "" if name == "none" else name


def _setting(name: str, default: str) -> str:
    return os.environ.get(_PREFIX + name, os.environ.get(name, default)).strip().lower()


def _waiting() -> str:
    return os.path.join(Dirs().data, "metrics.jsonl")


def _emit(kind: str, seconds: float, attributes: dict[str, str]) -> None:
    if kind not in _instruments:
        from opentelemetry.metrics import get_meter

        meter = get_meter("rainman", __version__)
        _instruments[kind] = (
            meter.create_counter(f"rainman.{kind}.calls", "{call}"),
            meter.create_histogram(
                f"rainman.{kind}.duration", "s", explicit_bucket_boundaries_advisory=_BUCKET_SECONDS
            ),
        )
    calls, duration = _instruments[kind]
    calls.add(1, attributes)
    duration.record(seconds, attributes)


def _set_up() -> Callable[[], object]:
    """The flush of the provider that is set, as by `opentelemetry-instrument`, or of a new one.

    There is never one for traces: the MCP SDK's spans quote error messages.
    """
    from opentelemetry.metrics import get_meter_provider, set_meter_provider

    flush: Callable[[], object] | None = getattr(get_meter_provider(), "force_flush", None)
    if flush:
        return flush
    for name in [name for name in os.environ if name.startswith(f"{_PREFIX}OTEL_")]:
        os.environ[name.removeprefix(_PREFIX)] = os.environ[name]
    if reason := why_unusable():
        raise OSError(0, reason)  # the log keeps this
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    # Many short processes each send a part, which only adds up as deltas.
    os.environ.setdefault("OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE", "delta")
    os.environ.setdefault("OTEL_SERVICE_NAME", "rainman")
    reader = PeriodicExportingMetricReader(OTLPMetricExporter(), float("inf"))
    set_meter_provider(provider := MeterProvider([reader], shutdown_on_exit=False))
    return provider.force_flush
