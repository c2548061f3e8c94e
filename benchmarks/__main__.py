"""`python -m benchmarks`: run the chosen parts, and exit 1 if a target is missed."""

import argparse
import os
import platform
import shutil
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.report import Report

PARTS = ("throughput", "diagnosis", "startup", "interfaces", "scaling", "soak")
PEERS = ("fastapi", "mlserver", "litserve", "bentoml", "predictive-maintenance-mcp")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Measure rotordx beside its peers. Needs Linux, two idle cores and wrk.",
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    add("--seconds", type=int, default=5, help="length of each load (default 5)")
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="with no name, rotordx alone")
    add("--max-samples", type=int, default=16_000_000, help="where scaling stops")
    add("--data", type=Path, help="the folder that holds bearings/, to send a real CWRU record")
    add("--out", type=Path, default=Path("runs/benchmarks.md"), help="default %(default)s")
    return parser


def _machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return (
        f"{next(names, platform.machine())}, load average {os.getloadavg()[0]:.2f} at the start; "
        f"Python {platform.python_version()}, rotordx {version('rotordx')}."
    )


def main() -> int:
    """Check the options and the machine, then run each part."""
    parser = _parser()
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}: choose from {', '.join(PARTS)}")
    if args.seconds < 1 or args.max_samples < 160_000:
        parser.error("--seconds must be at least 1, and --max-samples at least 160000")
    if args.data and not (args.data / "bearings").is_dir():
        parser.error(f"{args.data} has no bearings/ folder")
    if not (shutil.which("wrk") and shutil.which("taskset")) or len(os.sched_getaffinity(0)) < 2:
        parser.error("this needs wrk, taskset and two cores")
    # The first and the last: neighbours may be two threads of one core.
    client_core, *_, server_core = sorted(os.sched_getaffinity(0))
    # Before any part imports NumPy, which sizes its thread pool by this.
    os.sched_setaffinity(0, {client_core})
    bench = Bench(
        report=Report(args.out),
        server_core=server_core,
        seconds=args.seconds,
        peers=tuple(args.peers),
        max_samples=args.max_samples,
        data=args.data,
    )
    record = "from CWRU" if args.data else "simulated"
    bench.report.line(f"{_machine()} Loads last {args.seconds} s. The standard record is {record}.")
    for part in args.parts or PARTS:
        with bench.report.attempt(part):
            import_module(f"benchmarks.{part}").run(bench)
    return 0 if bench.report.finish() else 1


if __name__ == "__main__":
    sys.exit(main())
