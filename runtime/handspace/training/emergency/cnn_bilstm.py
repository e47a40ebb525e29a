"""The second baseline: a frozen ImageNet network's features, read by a bidirectional LSTM."""

import os
from contextlib import closing
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from handspace.dataset.emergency import WORDS, Take
from handspace.errors import InputError, SetupError
from handspace.sources.open import open_source
from handspace.training.emergency.folds import Answer

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read at import

try:
    import torch
    from torch import Tensor, nn
    from transformers import ResNetModel
    from transformers import logging as transformers_logging
except ImportError as error:
    raise SetupError("this baseline needs Handspace's `video` extra; install it") from error

_LONG_SIDE_PX = 288  # a wide picture then has about the pixels of ImageNet's 224 x 224
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_STEPS, _HIDDEN, _EPOCHS, _BATCH = 12, 128, 20, 16


class _Reader(nn.Module):
    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = features.mean((0, 1)), features.std((0, 1)) + 0.1 * features.std()
        self.drop = nn.Dropout(0.5)
        self.lstm = nn.LSTM(features.shape[2], _HIDDEN, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * _HIDDEN, len(WORDS))

    def forward(self, features: Tensor) -> Tensor:
        _, (ends, _) = self.lstm(self.drop((features - self.mean) / self.spread))
        return self.head(self.drop(torch.cat(list(ends), 1)))


class CnnBiLstm:
    def __init__(self, backbone: str) -> None:
        """`backbone` is a ResNet's name on the Hugging Face hub, or its folder."""
        transformers_logging.set_verbosity_error()  # it would list the classifier that is left out
        try:
            self._backbone, loading = ResNetModel.from_pretrained(
                backbone, use_safetensors=True, output_loading_info=True
            )
            if loading["missing_keys"]:
                raise ValueError("these are another network's weights")
        except (OSError, RuntimeError, ValueError) as error:
            problem = "cannot be loaded; name a ResNet on the Hugging Face hub, or its folder"
            raise InputError(backbone, problem) from error
        self._features = cache(self._read)

    def __call__(self, training: list[Take], testing: list[Take]) -> list[Answer]:
        takes = tqdm([*training, *testing], unit=" takes", disable=None, leave=False)
        features = torch.stack([self._features(take.path) for take in takes])
        known, unknown = features[: len(training)], features[len(training) :]
        words = torch.tensor([WORDS.index(take.word) for take in training])
        torch.manual_seed(0)
        reader = _Reader(known)
        optimiser = torch.optim.AdamW(reader.parameters(), 2e-3)
        for _ in range(_EPOCHS):
            for batch in torch.randperm(len(known)).split(_BATCH):
                optimiser.zero_grad()
                nn.functional.cross_entropy(reader(known[batch]), words[batch]).backward()
                optimiser.step()
        return [[WORDS[index]] for index in reader.eval()(unknown).argmax(1)]

    def _read(self, path: Path) -> Tensor:
        """Of frames spread evenly over the take, whatever its rate and length."""
        with closing(open_source(path)) as source:
            scale = _LONG_SIDE_PX / max(source.info.camera.width, source.info.camera.height)
            frames = [cv2.resize(f.rgb, None, None, scale, scale, cv2.INTER_AREA) for f in source]
        steps = np.linspace(0, len(frames) - 1, _STEPS).round().astype(int)
        used, places = np.unique(steps, return_inverse=True)
        pixels = (np.array(frames)[used] / 255 - _IMAGENET_MEAN) / _IMAGENET_SPREAD
        with torch.no_grad():
            pooled = self._backbone(torch.tensor(pixels).float().permute(0, 3, 1, 2)).pooler_output
        return pooled.flatten(1)[places]
