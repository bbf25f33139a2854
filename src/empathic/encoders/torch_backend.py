"""Run an encoder of any other architecture through transformers."""

import numpy as np

from empathic._errors import InputError
from empathic._types import Floats, Ints
from empathic.encoders.checkpoint import Checkpoint
from empathic.encoders.recipe import Recipe


class TorchBackend:
    """Maps one window of tokens to its mean vector, using every core."""

    def __init__(self, checkpoint: Checkpoint, recipe: Recipe) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise InputError(
                f"The encoder {recipe.name} ({checkpoint.config['model_type']}) needs PyTorch. "
                'In the empathic folder, run: pip install ".[torch]"'
            ) from error
        try:
            model = transformers.AutoModel.from_pretrained(
                checkpoint.folder, dtype=torch.float32, trust_remote_code=False
            )
        except Exception as error:  # transformers has no base class for its errors
            raise InputError(
                f"transformers could not load the encoder {recipe.name} "
                f"({str(error).splitlines()[0]}). Choose another with --encoder."
            ) from error
        self._model = model.get_encoder() if model.config.is_encoder_decoder else model
        self._layers = recipe.layers

    def __call__(self, tokens: Ints) -> Floats:
        import torch

        with torch.inference_mode():
            output = self._model(torch.from_numpy(tokens)[None], output_hidden_states=True)
        states = torch.cat([output.hidden_states[layer] for layer in self._layers])
        return np.asarray(states.mean(dim=(0, 1)).numpy())
