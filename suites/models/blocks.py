"""Two small models. Each takes its weights as parameters, after its input."""

import tvm
from tvm.relax.frontend import nn

CHANNELS, SIDE = 16, 28
TOKENS, WIDTH = 32, 64


class Convolution(nn.Module):  # type: ignore[misc]
    """A residual block, and a pooling of its result."""

    def __init__(self) -> None:
        self.first = nn.Conv2D(CHANNELS, CHANNELS, 3, padding=1, bias=False)
        self.second = nn.Conv2D(CHANNELS, CHANNELS, 3, padding=1, bias=False)

    def forward(self, x: nn.Tensor) -> nn.Tensor:
        y = nn.relu(x + self.second(nn.relu(self.first(x))))
        return nn.wrap_nested(tvm.relax.op.nn.max_pool2d(y._expr, pool_size=2, strides=2), "pool")


class Transformer(nn.Module):  # type: ignore[misc]
    """Attention with one head, and a feed-forward layer."""

    def __init__(self) -> None:
        self.query = nn.Parameter((WIDTH, WIDTH))
        self.key = nn.Parameter((WIDTH, WIDTH))
        self.value = nn.Parameter((WIDTH, WIDTH))
        self.up = nn.Parameter((WIDTH, 4 * WIDTH))
        self.down = nn.Parameter((4 * WIDTH, WIDTH))
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, x: nn.Tensor) -> nn.Tensor:
        query, key, value = (nn.matmul(x, weights) for weights in (self.query, self.key, self.value))
        scores = nn.matmul(query, nn.permute_dims(key)) * WIDTH**-0.5
        x = self.norm(x + nn.matmul(nn.softmax(scores), value))
        return x + nn.matmul(nn.relu(nn.matmul(x, self.up)), self.down)


def export(name: str) -> tvm.IRModule:
    models: dict[str, tuple[nn.Module, list[int]]] = {
        "convolution": (Convolution(), [1, CHANNELS, SIDE, SIDE]),
        "transformer": (Transformer(), [TOKENS, WIDTH]),
    }
    model, shape = models[name]
    return model.export_tvm({"forward": {"x": nn.spec.Tensor(shape, "float32")}})[0]
