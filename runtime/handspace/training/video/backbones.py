"""pytorchcv's VGG and ResNeXt at any width, for pictures or, inflated, for clips."""

from typing import Any

import torch
from pytorchcv.models.resnext import ResNeXt
from pytorchcv.models.vgg import VGG
from torch import nn

_VGG_CHANNELS = (64, 128, 256, 512, 512)
_CARDINALITY, _GROUP_CHANNELS = 32, 4


def scaled(channels: int, width: float) -> int:
    return max(round(channels * width), 4)


def vgg16(in_channels: int, width: float) -> nn.Sequential:
    return _vgg((2, 2, 3, 3, 3), in_channels, width)


def c3d(in_channels: int, width: float, time_pools: tuple[int, ...]) -> nn.Sequential:
    """Tran et al.'s eight layers are VGG-11's, in three dimensions."""
    stages = _inflated(_vgg((1, 1, 2, 2, 2), in_channels, width))
    for stage, frames in zip(stages, time_pools, strict=True):
        stage[-1] = nn.MaxPool3d((frames, 2, 2))
    return stages


def resnext101(in_channels: int, width: float) -> nn.Sequential:
    """In three dimensions, as Hara et al. made it. A narrower one has fewer groups."""
    groups = max(round(_CARDINALITY * width), 1)
    channels = [[8 * groups << stage] * units for stage, units in enumerate((3, 4, 23, 3))]
    stem = max(2 * groups, 8)
    features = ResNeXt(
        channels, stem, groups, _GROUP_CHANNELS * _CARDINALITY / groups, in_channels
    ).features
    for stage in features[1:-1]:
        for unit in stage:  # each unit starts as the identity, or 101 layers learn very slowly
            nn.init.zeros_(unit.body.conv3.bn.weight)
    features = _inflated(features[:-1])
    features.init_block.conv.conv.stride = (1, 2, 2)
    return features


def _vgg(layers: tuple[int, ...], in_channels: int, width: float) -> nn.Sequential:
    channels = [[scaled(c, width)] * count for c, count in zip(_VGG_CHANNELS, layers, strict=True)]
    with torch.device("meta"):  # its ImageNet head is large, and not wanted
        features = VGG(channels, bias=False, use_bn=True, in_channels=in_channels).features
    for layer in features.to_empty(device="cpu").modules():
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d):
            layer.reset_parameters()
    return features


def _inflated(module: Any) -> Any:
    if isinstance(module, nn.Conv2d):
        return nn.Conv3d(
            module.in_channels,
            module.out_channels,
            module.kernel_size[0],
            module.stride[0],
            int(module.padding[0]),
            groups=module.groups,
            bias=False,
        )
    if isinstance(module, nn.BatchNorm2d):
        norm = nn.BatchNorm3d(module.num_features)
        norm.load_state_dict(module.state_dict())
        return norm
    if isinstance(module, nn.MaxPool2d):
        return nn.MaxPool3d(module.kernel_size, module.stride, module.padding)
    for name, child in list(module.named_children()):
        setattr(module, name, _inflated(child))
    return module
