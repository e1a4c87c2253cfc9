"""The six necks of the REU-YOLO paper's Table 1, each as a graph of fusing nodes."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn
from torch.nn import functional
from ultralytics.nn.modules import Concat, Conv

from ..cards.detector import Architecture
from .reu_blocks import BiConcat
from .rfyolo_blocks import LSKA

# Each node with its inputs; the digit is the pyramid level, and `out` nodes go to the head.
_TOP_DOWN = {"td4": "p4 p5", "out3": "p3 td4"}
_TOP_DOWN_SMALL = {"td4": "p4 p5", "td3": "p3 td4", "out2": "p2 td3"}
# Eq. 4 and 5. As in BiFPN, the finest level has one node, which is both P2td and P2out.
_MULTI_BRANCH = {
    "td4": "p4 p5 p3",
    "td3": "p3 td4 p2",
    "out2": "p2 td3 p1",
    "out3": "p3 td3 td4 out2",
    "out4": "p4 td4 p5 td3 out3",
}
# Pretrained features hold nothing finer than P3, so the same pattern ends a level sooner.
_MULTI_BRANCH_FROM_P3 = {"td4": "p4 p5 p3", "out3": "p3 td4 p2", "out4": "p4 td4 p5 out3"}
GRAPHS = {
    "pan": {**_TOP_DOWN, "out4": "td4 out3", "out5": "p5 out4"},
    "pan_small": {**_TOP_DOWN_SMALL, "out3": "td3 out2", "out4": "td4 out3"},
    "bifpn": {**_TOP_DOWN, "out4": "p4 td4 out3", "out5": "p5 out4"},
    "bifpn_small": {**_TOP_DOWN_SMALL, "out3": "p3 td3 out2", "out4": "p4 td4 out3"},
    "mbifpn_conv": _MULTI_BRANCH,
    "mbifpn": _MULTI_BRANCH,
}


def _level(name: str) -> int:
    return int(name[-1])


def _graph(design: Architecture) -> dict[str, str]:
    return _MULTI_BRANCH_FROM_P3 if design.pretrained else GRAPHS[design.neck]


def head_levels(design: Architecture) -> list[int]:
    return [_level(name) for name in _graph(design) if name.startswith("out")]


class Neck(nn.ModuleDict):
    """MBiFPN halves a finer input by averaging; the others, by a strided convolution."""

    def __init__(self, design: Architecture, stage: Callable[[int, int], nn.Module]) -> None:
        """`stage` makes a block from its input channels and level."""
        super().__init__()
        self.graph = {name: inputs.split() for name, inputs in _graph(design).items()}
        for name, inputs in self.graph.items():
            widths = [design.channels(_level(source)) for source in inputs]
            join = Concat() if design.neck.startswith("pan") else BiConcat(len(inputs))
            self[name] = node = nn.Sequential(join, stage(sum(widths), _level(name)))
            if design.lska and name in ("out3", "out5"):
                node.append(LSKA(design.channels(_level(name))))
            for source, width in zip(inputs, widths, strict=True):
                if _level(source) < _level(name):
                    halve = nn.AvgPool2d(2) if design.neck == "mbifpn" else Conv(width, width, 3, 2)
                    self[f"{source}_down"] = halve

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        """`levels` end with P5."""
        features = {f"p{level}": x for level, x in enumerate(levels, 6 - len(levels))}
        double = partial(functional.interpolate, scale_factor=2)

        def at_level(source: str, level: int) -> Tensor:
            if _level(source) == level:
                return features[source]
            name = f"{source}_down" if _level(source) < level else f"{source}_up"
            if name not in features:
                features[name] = (self[name] if name in self else double)(features[source])
            return features[name]

        for name, inputs in self.graph.items():
            features[name] = self[name]([at_level(source, _level(name)) for source in inputs])
        return [features[name] for name in self.graph if name.startswith("out")]
