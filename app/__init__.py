"""The rotordx service and command. Nothing here imports TensorFlow."""

__version__ = "0.1.0"
