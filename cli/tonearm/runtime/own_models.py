"""The user's own models in a backup, each under `models/SERVICE/NAME/`."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tonearm.errors import CommandError
from tonearm_shared.models.cards import CARD, NAME

FOLDER = "models"


def is_model_path(path: str) -> bool:
    return len(parts := path.split("/")) == 2 and all(map(NAME.fullmatch, parts))


def own_models(root: Path) -> list[str]:
    """Each as `SERVICE/NAME`. Not by `glob`, which would pass over a folder that cannot be read."""
    services = [folder for folder in root.iterdir() if NAME.fullmatch(folder.name)] if root.exists() else []
    folders = (model for service in services if service.is_dir() for model in service.iterdir())
    names = (model.relative_to(root).as_posix() for model in folders)
    return sorted(name for name in names if is_model_path(name) and (root / name / CARD).is_file())


def write_models(archive: zipfile.ZipFile, root: Path, models: list[str]) -> None:
    for model in models:
        card = (root / model / CARD).read_bytes()
        for file in sorted(path for path in (root / model).rglob("*") if path.is_file()):
            archive.write(file, f"{FOLDER}/{file.relative_to(root).as_posix()}")
        if (root / model / CARD).read_bytes() != card:
            raise CommandError(f"The model {model} was trained anew during the backup. Run the backup again.")


@contextmanager
def restoring_models(archive: zipfile.ZipFile, root: Path, models: list[str], *, replace: bool) -> Iterator[None]:
    """Unpack the models, and put them in place if the block succeeds. Those that the backup lacks stay."""
    members = {model: [n for n in archive.namelist() if n.startswith(f"{FOLDER}/{model}/")] for model in models}
    for model in models:
        archive.getinfo(f"{FOLDER}/{model}/{CARD}")  # raises for a damaged backup
    changed = [model for model in models if not all(_is_there(archive, name, root) for name in members[model])]
    if not changed:
        yield
        return
    if not replace and (taken := [model for model in changed if (root / model).exists()]):
        raise CommandError(f"There is another model {taken[0]} already. Pass --replace to overwrite it.")
    try:
        for model in changed:
            (root / model).parent.mkdir(parents=True, exist_ok=True)
            # Fails here if it is not writable, before any change.
            tempfile.TemporaryFile(dir=(root / model).parent).close()
        staging = tempfile.TemporaryDirectory(prefix=".", dir=root)
    except OSError as error:
        raise CommandError(
            f"The backup holds models, which cannot be written to {root}: {error.strerror}. Nothing was changed. "
            "Restore as that folder's owner, with `tonearm restore - < FILE`, or set TONEARM_MODEL_DIR."
        ) from error
    with staging as folder:
        archive.extractall(folder, [name for model in changed for name in members[model]])
        yield
        for number, model in enumerate(changed):
            if (root / model).exists():
                (root / model).rename(Path(folder, str(number)))
            Path(folder, FOLDER, model).rename(root / model)


def _is_there(archive: zipfile.ZipFile, member: str, root: Path) -> bool:
    file = root / member.removeprefix(f"{FOLDER}/")
    return file.is_file() and file.read_bytes() == archive.read(member)
