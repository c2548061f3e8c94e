"""Plain FastAPI: a pydantic body and one route. It has no batching of its own."""

import os
from typing import Any

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

from benchmarks.peers.network import Network, tuned

app = FastAPI()
network = Network()


class Body(BaseModel):
    samples: list[float]


def predict(body: Body) -> dict[str, Any]:
    """As FastAPI's quickstart writes a route, and as it advises for a call that blocks."""
    return network.answer(body.samples)


async def predict_on_the_loop(body: Body) -> dict[str, Any]:
    """Faster on one core, with no hand-over to a thread, but nothing else is answered meanwhile."""
    return predict(body)


app.post("/predict")(predict_on_the_loop if tuned() else predict)


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PEER_PORT"]), access_log=False)
