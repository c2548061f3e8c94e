"""How each peer is started and called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.environments import peer_python
from benchmarks.peers.network import BATCH_SIZE, BATCH_WAIT_S
from benchmarks.servers import LOOPBACK, Server, free_port, running

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True, kw_only=True)
class Peer:
    """`command` begins with a program of the peer's environment, and is a `format` template."""

    name: str
    command: str
    ready_path: str
    path: str = "/predict"
    body: Callable[[list[float]], Any] = lambda samples: {"samples": samples}
    tuning: str = "batching"


def _tensor(samples: list[float]) -> Any:
    shape = [1, len(samples)]
    return {"inputs": [{"name": "samples", "shape": shape, "datatype": "FP32", "data": samples}]}


PEERS = {
    "fastapi": Peer(
        name="FastAPI",
        command="python -m benchmarks.peers.fastapi_app",
        ready_path="/docs",
        tuning="`async def`",
    ),
    "mlserver": Peer(
        name="MLServer",
        command="mlserver start .",
        ready_path="/v2/models/peer/ready",
        path="/v2/models/peer/infer",
        body=_tensor,
    ),
    "litserve": Peer(
        name="LitServe", command="python -m benchmarks.peers.litserve_app", ready_path="/health"
    ),
    "bentoml": Peer(
        name="BentoML",
        command="bentoml serve benchmarks.peers.bentoml_app:Peer --host {host} --port {port}",
        ready_path="/readyz",
        body=lambda samples: {"samples": [samples]},
    ),
}


@contextmanager
def running_peer(peer: Peer, model: Path, *, tuned: bool, core: int) -> Iterator[Server]:
    """Serve one model folder. A server each, so that an idle model's worker takes no time."""
    port = free_port()
    program, *arguments = peer.command.format(host=LOOPBACK, port=port).split()
    variables = {
        "PYTHONPATH": ROOT,
        "PEER_MODEL": model,
        "PEER_PORT": port,
        "PEER_TUNED": int(tuned),
        "BENTOML_DO_NOT_TRACK": "true",
        "BENTOML_HOME": "bentoml",
        "MLSERVER_HOST": LOOPBACK,
        "MLSERVER_HTTP_PORT": port,
        "MLSERVER_GRPC_PORT": free_port(),
        "MLSERVER_METRICS_PORT": free_port(),
        # Its default logs each request, and hands it to a second process on the same one core.
        "MLSERVER_DEBUG": "false",
        "MLSERVER_PARALLEL_WORKERS": 0,
        "MLSERVER_MODEL_NAME": "peer",
        "MLSERVER_MODEL_IMPLEMENTATION": "benchmarks.peers.mlserver_app.Runtime",
        "MLSERVER_MODEL_MAX_BATCH_SIZE": BATCH_SIZE * tuned,
        "MLSERVER_MODEL_MAX_BATCH_TIME": BATCH_WAIT_S * tuned,
    }
    command = [str(peer_python(peer.name.lower()).with_name(program)), *arguments]
    with running(
        command, port=port, ready_path=peer.ready_path, core=core, variables=variables
    ) as server:
        yield server
