"""MLServer: a custom runtime. A request is one row of samples."""

from mlserver import MLModel
from mlserver.codecs import NumpyCodec, StringCodec
from mlserver.types import InferenceRequest, InferenceResponse
from numpy import array

from benchmarks.peers.network import Network


class Runtime(MLModel):  # type: ignore[misc]
    async def load(self) -> bool:
        self.network = Network()
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        rows = NumpyCodec.decode_input(payload.inputs[0])
        answers = self.network.classify([self.network.prepare(row) for row in rows])
        outputs = [
            StringCodec.encode_output("label", [a["label"] for a in answers], use_bytes=False),
            NumpyCodec.encode_output("probabilities", array([a["probabilities"] for a in answers])),
        ]
        return InferenceResponse(model_name=self.name, outputs=outputs)
