"""One trainer for the four architectures, and their export to ONNX."""

import io
import math
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from tqdm import tqdm

from handspace.errors import HandspaceError, SetupError
from handspace.files import replacing
from handspace.geometry import Array
from handspace.gestures.clips.card import METADATA_KEY, Card
from handspace.gestures.clips.sttm import count_transitions
from handspace.inference import open_session
from handspace.training.onnx_graphs import OPSET
from handspace.training.video.clips import Clips

try:
    import torch
    from torch import Tensor, nn

    from handspace.training.video.networks import build
except ImportError as error:
    raise SetupError("--arch needs PyTorch; install Handspace's `video` extra") from error

_BATCH = 16
_WITHOUT_DEPTH = 0.15  # the share of clips whose depth is hidden, so that colour alone still works
_CHECKED_CLIPS = 8
_EXPORT_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Recipe:
    width: float = 1.0
    epochs: int = 30
    seed: int = 0
    device: str = "auto"


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise SetupError("PyTorch finds no CUDA; install its CUDA build, or use --device cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def fit(card: Card, clips: Clips, recipe: Recipe) -> nn.Module:
    torch.manual_seed(recipe.seed)
    device, rng = choose_device(recipe.device), np.random.default_rng(recipe.seed)
    network = build(card, recipe.width).to(device).train()
    pictures, states = clips.pictures(), np.array(clips.states)
    # Most clips show no gesture. They are drawn less often, though still most of all.
    weights = np.bincount(states)[states] ** -0.75
    steps = max(recipe.epochs * math.ceil(len(states) / _BATCH), 10)
    rate = min(3e-4 / recipe.width, 3e-3)
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps)
    batches = rng.choice(len(states), (steps, _BATCH), p=weights / weights.sum())
    for batch in (bar := tqdm(batches, "fitting", unit=" batches", disable=None, leave=False)):
        logits = network(_varied(torch.tensor(pictures[batch], device=device)))
        truth = torch.tensor(states[batch], device=device)
        loss = nn.functional.cross_entropy(logits, truth, label_smoothing=0.05)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        bar.set_postfix(loss=loss.item(), refresh=False)
    return network.eval()


def _varied(clips: Tensor) -> Tensor:
    """Other light and framing. Never a mirror image, in which left would be right."""

    def draw(channels: int) -> Tensor:
        return torch.rand(len(clips), 1, 1, 1, channels, device=clips.device)

    gains = (0.6 + 0.7 * draw(1)) * (0.85 + 0.3 * draw(3))
    if clips.shape[-1] > 3:
        gains = torch.cat([gains, draw(1) > _WITHOUT_DEPTH], -1)
    reach = clips.shape[2] // 16
    shift = torch.randint(-reach, reach + 1, (2,)).tolist()
    return (clips.roll(shift, (2, 3)) * gains).clamp(max=255)


def predict(network: nn.Module, pictures: Array) -> Array:
    device = next(network.parameters()).device
    with torch.no_grad():
        batches = (pictures[start : start + _BATCH] for start in range(0, len(pictures), _BATCH))
        logits = [network(torch.tensor(batch, device=device)) for batch in batches]
    return torch.cat(logits).softmax(1).cpu().numpy()


def mean_recall(network: nn.Module, clips: Clips) -> float:
    """The share of each class's clips that is named rightly, averaged over the classes."""
    states, named = np.array(clips.states), predict(network, clips.pictures()).argmax(axis=1)
    return float(np.mean([np.mean(named[states == state] == state) for state in set(states)]))


def export(network: nn.Module, card: Card, clips: Clips, path: Path) -> float:
    """Returns the largest gap between a chance from ONNX Runtime and from PyTorch."""
    if card.architecture == "c3d-sttm":
        transitions = count_transitions(clips.sequences, len(card.classes))
        card = replace(card, transitions=transitions.tolist())
    samples = clips.pictures()[np.linspace(0, len(clips.states) - 1, _CHECKED_CLIPS).astype(int)]
    with warnings.catch_warnings(action="ignore"), io.BytesIO() as file:
        torch.onnx.export(
            nn.Sequential(network.cpu(), nn.Softmax(1)).eval(),
            (torch.tensor(samples[:1]),),
            file,
            input_names=["clips"],
            output_names=["chances"],
            opset_version=OPSET,
            dynamo=False,
        )
        model = onnx.load_from_string(file.getvalue())
    # The exporter may leave these open, and the spotter checks them against the card.
    rows, columns = model.graph.output[0].type.tensor_type.shape.dim
    rows.dim_value, columns.dim_value = 1, len(card.classes)
    onnx.helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    content = model.SerializeToString()
    session = open_session(content)
    exported = np.vstack([session.run(None, {"clips": clip[None]})[0] for clip in samples])
    gap = float(np.abs(exported - predict(network, samples)).max())
    if not gap <= _EXPORT_TOLERANCE:
        raise HandspaceError(
            f"the export differs from the trained network by {gap:.2g}, so {path} was not written;"
            " try another --seed"
        )
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return gap
