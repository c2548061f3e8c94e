"""The bearing paper's network (its Table 1)."""

from typing import Literal

import keras
from keras import layers

Pooling = Literal["average", "max"]

# Filters and kernel side of each convolution.
STAGES = ((16, 16), (32, 3), (64, 3))


def mfcnn(
    classes: int,
    *,
    input_shape: tuple[int, ...] = (20, 20, 1),
    pooling: Pooling = "average",
    output: Literal["softmax", "sigmoid"] = "softmax",
) -> keras.Model:
    """Build the network: 28,429 parameters for 13 classes, the paper's count.

    The paper gives neither padding nor activation. Same padding and no convolution bias give its
    count; ReLU follows each batch normalisation.
    """
    pool = layers.AveragePooling2D if pooling == "average" else layers.MaxPooling2D
    features = image = keras.Input(input_shape, name="image")
    for filters, side in STAGES:
        features = layers.Conv2D(filters, side, padding="same", use_bias=False)(features)
        # The default, 0.99, leaves a short run with statistics from its untrained start.
        features = layers.BatchNormalization(momentum=0.9)(features)
        features = pool(3, strides=2, padding="same")(layers.ReLU()(features))
    features = layers.GlobalAveragePooling2D()(features)
    return keras.Model(image, layers.Dense(classes, activation=output)(features), name="mfcnn")
