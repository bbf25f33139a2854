"""The card that is saved with each model."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from empathic._version import __version__
from empathic.encoders.recipe import Recipe

NOT_FOR = "It is not for diagnosis, or for decisions about a person."
OWN_DATA = {
    "source": "Supplied by whoever fitted the model.",
    "terms": "Those of the training data. The licence of empathic's code does not cover them.",
}


def render_card(
    title: str,
    purpose: str,
    data: Sequence[str],
    provenance: Mapping[str, str],
    figures: str,
    limits: Sequence[str],
    recipe: Recipe,
) -> str:
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "onnxruntime", "tokenizers")
    )
    revision = f", revision `{recipe.revision}`" if recipe.revision else ""
    sections = {
        "Data": _list([*data, f"Source: {provenance['source']}", f"Terms: {provenance['terms']}"]),
        "Held-out figures": figures,
        "Limits": _list(limits),
        "Privacy": (
            "The folder holds no text and no ids. Anyone that the model can recognise appears as a "
            "salted hash, so a person who has the folder and an id or a text can test whether it "
            "was in the data, and read its effect. The weights summarise the texts' vectors, "
            "closely so if there were few. Share the model as you would pseudonymous data."
        ),
        "Versions": _list(
            [
                f"empathic {__version__}, with {libraries}",
                f"Encoder: `{recipe.name}`{revision}",
                f"Recipe {recipe.version}: {recipe.describe()}",
            ]
        ),
    }
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return f"# {title}\n\n{purpose} {NOT_FOR}\n{body}"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
