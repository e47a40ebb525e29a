"""The four architectures. Each takes uint8 clips, N x frames x height x width x channels."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from handspace.gestures.clips.card import Card
from handspace.training.video import backbones
from handspace.training.video.backbones import scaled

_DENSE, _MEMORY = 4096, 256
_LEAST_MEMORY = 64
_LARGEST_CHANGE = 0.25


class Rsttm(nn.Module):
    """The recurrent spatiotemporal transformer: warps each step's features to undo head motion.

    Each step's homography is the last one's times a predicted change, which starts as none.
    """

    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.look = nn.Sequential(nn.Conv2d(channels, hidden // 8, 1), nn.ReLU(), nn.Flatten())
        self.memory = _Lstm(hidden)
        self.change = nn.Linear(hidden, 8)
        for parameter in self.change.parameters():
            nn.init.zeros_(parameter)

    def forward(self, maps: Tensor) -> Tensor:
        """N x channels x steps x height x width."""
        count, _, steps = maps.shape[:3]
        pictures = maps.transpose(1, 2).flatten(0, 1)
        states = self.memory(self.look(pictures).reshape(count, steps, -1))
        changes = functional.pad(_LARGEST_CHANGE / steps * self.change(states).tanh(), (0, 1))
        homographies = [torch.eye(3, device=maps.device)]
        for change in changes.reshape(count, steps, 3, 3).unbind(1):
            homographies.append(homographies[-1] @ (homographies[0] + change))
        warped = warp(pictures, torch.stack(homographies[1:], 1).flatten(0, 1))
        return warped.reshape(count, steps, *pictures.shape[1:]).transpose(1, 2)


def warp(pictures: Tensor, homographies: Tensor) -> Tensor:
    """A homography takes a place in the result to one in its picture; both run from -1 to 1."""
    spans = [
        torch.linspace(-1, 1, int(size), device=pictures.device) for size in pictures.shape[2:]
    ]
    y, x = torch.meshgrid(*spans, indexing="ij")
    places = torch.stack([x, y, torch.ones_like(x)], -1) @ homographies.transpose(1, 2)[:, None]
    grid = places[..., :2] / places[..., 2:]
    return functional.grid_sample(pictures, grid, padding_mode="border", align_corners=True)


class _Lstm(nn.Module):
    def __init__(self, hidden: int, inputs: int | None = None) -> None:
        super().__init__()
        self.entry = nn.Sequential(
            nn.LazyLinear(inputs or hidden), nn.LayerNorm(inputs or hidden), nn.ReLU()
        )
        self.lstm = nn.LSTM(inputs or hidden, hidden, batch_first=True)

    def forward(self, steps: Tensor) -> Tensor:
        return self.lstm(self.entry(steps))[0]


class _EachFrame(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, clips: Tensor) -> Tensor:
        maps = self.network(clips.transpose(1, 2).flatten(0, 1))
        return maps.reshape(clips.shape[0], clips.shape[2], *maps.shape[1:]).transpose(1, 2)


class _OverTime(nn.Module):
    def __init__(self, dense: int, memory: int) -> None:
        super().__init__()
        self.lstm = _Lstm(memory, dense)

    def forward(self, maps: Tensor) -> Tensor:
        return self.lstm(maps.transpose(1, 2).flatten(2)).mean(1)


class _FromBytes(nn.Module):
    def forward(self, clips: Tensor) -> Tensor:
        return clips.float().permute(0, 4, 1, 2, 3) / 64 - 2


def build(card: Card, width: float) -> nn.Module:
    """Gives a logit for each of the card's classes. `width` scales every layer's channels."""
    channels, dense = card.clip_shape[-1], scaled(_DENSE, width)
    memory = max(scaled(_MEMORY, width), _LEAST_MEMORY)
    match card.architecture:
        case "vgg16-lstm":
            body = [_EachFrame(backbones.vgg16(channels, width)), _OverTime(dense, memory)]
        case "c3d-sttm":
            body = [backbones.c3d(channels, width, time_pools=(1, 2, 2, 2, 2)), nn.Flatten()]
            body += [nn.LazyLinear(dense), nn.ReLU(), nn.Dropout(width / 2)]
            body += [nn.LazyLinear(dense), nn.ReLU()]
        case "resnext101":
            body = [backbones.resnext101(channels, width), nn.AdaptiveAvgPool3d(1), nn.Flatten()]
        case "c3d-lstm-rsttm":
            c3d = backbones.c3d(channels, width, time_pools=(1, 2, 1, 1, 1))
            body = [c3d[:3], Rsttm(scaled(256, width), memory), c3d[3:], _OverTime(dense, memory)]
        case _:
            raise ValueError(f"{card.architecture!r} is no architecture")
    head = [nn.Dropout(width / 2), nn.LazyLinear(len(card.classes))]
    network = nn.Sequential(_FromBytes(), *body, *head).eval()
    with torch.no_grad():  # a first clip settles the lazy layers' sizes
        network(torch.zeros(1, *card.clip_shape))
    return network
