"""The models of blocks.py in NumPy. The weights come in the order in which a model declares them."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def convolve(x: Array, weights: Array) -> Array:
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(2, 3))
    return np.asarray(np.einsum("nchwij,ocij->nohw", windows, weights))


def convolution(*tensors: Array) -> Array:
    x, first, second = (tensor.astype(np.float64) for tensor in tensors)
    y = np.maximum(x + convolve(np.maximum(convolve(x, first), 0), second), 0)
    batch, channels, side, _ = y.shape
    return np.asarray(y.reshape(batch, channels, side // 2, 2, side // 2, 2).max(axis=(3, 5)))


def transformer(*tensors: Array) -> Array:
    x, query, key, value, up, down, scale, shift = (tensor.astype(np.float64) for tensor in tensors)
    attention = np.exp((x @ query) @ (x @ key).T / np.sqrt(x.shape[1]))
    x = x + attention / attention.sum(axis=1, keepdims=True) @ (x @ value)
    x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5) * scale + shift
    return np.asarray(x + np.maximum(x @ up, 0) @ down)
