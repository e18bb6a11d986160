"""The shipped nets."""

from pathlib import Path

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.safetensors"))}
DEFAULT = "deep"


def find_model(model: str | Path | None) -> Path:
    """A path as given, if it exists; else the shipped net of that name."""
    if model is None:
        return SHIPPED[DEFAULT]
    if Path(model).exists():
        return Path(model)
    if str(model) in SHIPPED:
        return SHIPPED[str(model)]
    raise ValueError(
        f"there is no model {model}: give a model file, a run folder, or {' or '.join(SHIPPED)}"
    )
