"""Finds an embedding model's files, in a folder or on the Hugging Face hub."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from workbench.core.errors import WorkbenchError, missing_extra
from workbench.core.jsontext import Json, content_hash, loads

ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
_CONVERSION = 1


class ModelUnavailableError(WorkbenchError):
    """The embedding model cannot be had. ``cause`` says why, without the advice."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return (
            f'{self.cause} Use the selector "lexical", which needs no model, or set model under [routing] in'
            " workbench.toml to a folder that holds a copy."
        )


@dataclass(frozen=True)
class ModelFiles:
    onnx: Path
    tokenizer: Path

    @property
    def fingerprint(self) -> str:
        """Changes when the weights do."""
        status = self.onnx.stat()
        return content_hash([str(self.onnx.resolve()), status.st_size, status.st_mtime_ns])


def has_multilingual_extra() -> bool:
    return all(find_spec(module) for module in ("onnx", "safetensors"))


def find_model(model: str) -> ModelFiles:
    """The files of a folder or a hub name, downloaded and converted on first use."""
    tokenizer = _find(model, ["tokenizer.json"])
    # Naming the file spares the built-in model four requests for files that it may lack.
    weights = _find(model, _WEIGHTS[-1:] if model == MULTILINGUAL_MODEL else _WEIGHTS)
    return ModelFiles(weights if weights.suffix == ".onnx" else _converted(model, weights), tokenizer)


def _find(model: str, names: Sequence[str]) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir():
        for name in names:
            if (folder / name).is_file():
                return folder / name
        raise ModelUnavailableError(f"The model folder {folder} has no {' or '.join(names)}.")
    if folder.is_absolute() or model.startswith("."):
        raise ModelUnavailableError(f"The model folder {folder} does not exist.")
    return _from_hub(model, names)


def _from_hub(model: str, names: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download

    # A copy on disk is used without asking the hub, so that a machine that went offline does not wait.
    for local in (True, False):
        if not local and not _hub_answers(model, names[0]):
            break
        for name in names:
            try:
                return Path(hf_hub_download(model, name, local_files_only=local))
            except Exception as error:  # The client's own errors, and those of whichever HTTP library it uses.
                failure = error
    raise ModelUnavailableError(
        f'The embedding model "{model}" is not on this machine and could not be downloaded from the Hugging Face hub.'
    ) from failure


def _hub_answers(model: str, name: str) -> bool:
    """One try. A download that cannot connect tries for 23 seconds, and logs each attempt."""
    import httpx2
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(model, name), timeout=10)
    except Exception as error:  # Any other failure is for the download to repeat or report.
        return not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError)
    return True


def _converted(model: str, weights: Path) -> Path:
    if not has_multilingual_extra():
        raise ModelUnavailableError(f"{missing_extra(f'The model {model}, which has no ONNX file,', 'multilingual')}.")
    from huggingface_hub import cached_assets_path

    status = weights.stat()
    name = content_hash([str(weights.resolve()), status.st_size, status.st_mtime_ns, _CONVERSION])
    target = cached_assets_path("mcp-analyst-workbench", "onnx") / f"{name}.onnx"
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            from workbench.routing.conversion import convert

            partial = target.with_suffix(".partial")
            partial.write_bytes(convert(weights, _bert_config(model)))
            partial.replace(target)
    return target


def _bert_config(model: str) -> Json:
    config: Json = loads(_find(model, ["config.json"]).read_bytes())
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ModelUnavailableError(f'The model "{model}" has no ONNX file, and only BERT encoders can be converted.')
    return config
