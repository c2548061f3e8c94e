import numpy as np
import onnx
import pytest

from rotordx.inference.model import load_model
from rotordx.inference.registry import SHIPPED
from rotordx.inference.rewrite import with_fourier_convolution
from rotordx.inference.session import CPU, open_session


def network_of(name):
    return (SHIPPED / name / "model.onnx").read_bytes()


def kernel_heights(network):
    graph = onnx.load_from_string(network).graph
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    return [shapes[node.input[1]][2] for node in graph.node if node.op_type == "Conv"]


@pytest.mark.parametrize("count", [1, 45])
@pytest.mark.parametrize("name", ["mfcnn-cwru", "mfcnn-envelope"])
def test_the_served_bearing_models_give_the_files_own_probabilities(name, count):
    network, served = network_of(name), load_model(SHIPPED / name)
    shape = served.card.input.shape
    assert kernel_heights(with_fourier_convolution(network, image_shape=shape)) == [1, 3, 3]
    images = np.random.default_rng(count).normal(size=(count, *shape)).astype(np.float32)
    plain = open_session(network, provider=CPU)
    (expected,) = plain.run(None, {plain.get_inputs()[0].name: images})
    np.testing.assert_allclose(served.run(images), expected, atol=1e-5)


@pytest.mark.parametrize("side", [3, 6, 16])
@pytest.mark.parametrize("shape", [(20, 20, 1), (5, 9, 8), (13, 4, 3)])
def test_a_convolution_of_any_size_keeps_its_value_at_every_edge(shape, side):
    (height, width, channels), rng = shape, np.random.default_rng(side)
    weights = {"kernel": rng.normal(size=(5, channels, side, side)), "bias": rng.normal(size=5)}
    convolution = onnx.helper.make_node(
        "Conv",
        ["images", *weights],
        ["out"],
        dilations=[1, 1],
        strides=[1, 1],
        group=1,
        kernel_shape=[side, side],
        pads=[(side - 1) // 2] * 2 + [side // 2] * 2,
    )
    ends = [[onnx.helper.make_tensor_value_info(name, 1, None)] for name in ("images", "out")]
    tensors = [onnx.numpy_helper.from_array(np.float32(w), name) for name, w in weights.items()]
    graph = onnx.helper.make_graph([convolution], "one", *ends, tensors)
    opsets = [onnx.helper.make_opsetid("", 17)]
    plain = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
    rewritten = with_fourier_convolution(plain, image_shape=shape)
    assert kernel_heights(rewritten) == [1]
    images = {"images": rng.normal(size=(3, channels, height, width)).astype(np.float32)}
    expected, found = (open_session(n, provider=CPU).run(None, images) for n in (plain, rewritten))
    np.testing.assert_allclose(found[0], expected[0], atol=1e-4)


@pytest.mark.parametrize("name", ["orbit-compact", "orbit-lenet"])
def test_a_network_that_starts_another_way_is_left_alone(name):
    network = network_of(name)
    assert with_fourier_convolution(network, image_shape=(32, 32, 1)) == network


def test_the_rewritten_network_is_valid_onnx_and_loses_nothing_else():
    network = network_of("mfcnn-cwru")
    before = onnx.load_from_string(network)
    after = onnx.load_from_string(with_fourier_convolution(network, image_shape=(20, 20, 1)))
    onnx.checker.check_model(after, full_check=True)
    replaced = [node.op_type for node in before.graph.node if node not in after.graph.node]
    assert replaced == ["Conv"]
    assert all(tensor in after.graph.initializer for tensor in before.graph.initializer)
    for model in (before, after):
        model.graph.ClearField("node")
        model.graph.ClearField("initializer")
    assert after == before
