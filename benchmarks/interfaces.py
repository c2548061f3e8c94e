"""The time that one user waits for one answer, by each way of asking."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.bench import Bench
from benchmarks.calls import Measurement, durations_s
from benchmarks.errors import Unmeasurable
from benchmarks.formats import FORMATS, npy
from benchmarks.inputs import probe_trace, standard_record
from benchmarks.report import figure
from benchmarks.servers import ROTORDX, environment, on_core, running_rotordx


def run(bench: Bench) -> None:
    """Time lone requests to an idle server, then whole commands."""
    report, record = bench.report, standard_record(bench.data)
    works = {
        "32,768 samples, envelope model": record.for_envelope,
        "32,768 samples, window model": record.for_window,
        "Orbit of 2,048 points, speed given": probe_trace("banana", with_speed=True),
    }
    with running_rotordx(core=bench.server_core) as server, tempfile.TemporaryDirectory() as folder:
        header = ["Work", "JSON", "Binary", "NumPy upload", "Command line"]
        report.table("One request at a time: median milliseconds", header)
        for name, work in works.items():
            with report.attempt(name):
                path = Path(folder, "record.npy")
                path.write_bytes(content := npy(np.column_stack([*work.channels.values()])))
                calls = (work.as_json(), work.as_binary(), work.as_upload(path.name, content))
                times_ms = [_median_ms(bench, partial(call.send, server)) for call in calls]
                times_ms.append(_median_ms(bench, _diagnosing(bench, work, path)))
                report.row([name, *map(figure, times_ms)])

        report.table("Uploads of 32,768 samples, envelope model", ["File", "kB", "Median, ms"])
        for name, kind in FORMATS.items():
            with report.attempt(f"Upload of {name}"):
                content = kind.content(record.signal)
                call = record.for_envelope.as_upload(kind.file_name, content)
                time_ms = _median_ms(bench, partial(call.send, server))
                report.row([name, figure(len(content) / 1e3), figure(time_ms)])
    help_ms = _median_ms(bench, partial(_command, bench, ["--help"], expected="usage: rotordx"))
    report.target("`rotordx --help`", help_ms, "under", 300, " ms")


def _median_ms(bench: Bench, work: Callable[[], object]) -> float:
    return 1e3 * median(durations_s(work, seconds=bench.seconds / 10))


def _diagnosing(bench: Bench, work: Measurement, path: Path) -> Callable[[], None]:
    options = [f"--{name.replace('_', '-')}={value}" for name, value in work.fields.items()]
    arguments = [work.kind, str(path), "--json", *options]
    return partial(_command, bench, arguments, expected=work.expected)


def _command(bench: Bench, arguments: list[str], *, expected: str) -> None:
    command = on_core(bench.server_core, [ROTORDX, *arguments])
    done = subprocess.run(command, env=environment({}), capture_output=True, text=True)
    if done.returncode or expected not in done.stdout:
        raise Unmeasurable(f"rotordx {arguments[0]} printed: {(done.stderr + done.stdout)[:300]}")
