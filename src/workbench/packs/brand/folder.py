"""The data folder: what it holds now, read again whenever a file changes."""

import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import Json
from workbench.notify.alerts import AlertSettings
from workbench.packs.brand import pictures, web
from workbench.packs.brand.listings import Export, read_export
from workbench.packs.brand.names.watchlist import Watchlist, compiled
from workbench.packs.brand.rules import Brand, Reloading, brand_files, read_brands, read_rules
from workbench.packs.confinement import confined
from workbench.packs.serving import PackError
from workbench.tables.read import SUFFIXES
from workbench.text.structured import read_yaml, validated

if TYPE_CHECKING:
    from workbench.packs.brand.logos.marks import Mark

MAX_MARKS = 200
_FETCH_KEPT_SECONDS = 60


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.output = path / "output"
        self.rules = Reloading(lambda: path.glob("rules.y*ml"), read_rules)
        self.brands = Reloading(lambda: [*brand_files(path), *self.logo_files()], self._brands)
        self.alert_settings = Reloading(lambda: path.glob("alerts.y*ml"), _alert_settings)
        self.marks = Reloading(lambda: [*brand_files(path), *self.logo_files()], self._marks)
        self.all_listings = Reloading(self._export_files, self._all_listings)
        # Compiling twice at once would only double the wait.
        self._compiling = threading.Lock()

    def watchlist(self, names: Sequence[str] | None = None) -> Watchlist:
        """The folder's brands, or the named ones. A name that the folder knows brings its aliases along."""
        brands = self.brands()
        if names := [name.strip() for name in names or () if name.strip()]:
            known = {brand.name.casefold(): brand for brand in brands}
            brands = tuple(dict.fromkeys(known.get(name.casefold()) or Brand(name) for name in names))
        if not brands:
            raise PackError("invalid_arguments", "No brand is watched. Give brands, or list them in brands.csv.")
        with self._compiling:
            return compiled(brands)

    def export(self, name: str | None) -> Export:
        """One file of the folder, or all of those in ``listings/``."""
        if not name:
            return self.all_listings()[0]
        path = next(
            (path for each in (name, f"listings/{name}") if (path := confined(self.path, each)).is_file()), None
        )
        if path is None:
            known = [path.name for path in self._export_files()]
            raise PackError("not_found", f'No file "{name[:200]}" in the data folder.{did_you_mean(name, known)}')
        try:
            return _export(path, _stamp(path))
        except UsageError as error:
            raise PackError("invalid_arguments", str(error)) from None

    def listing(self, listing_id: str) -> Json | None:
        return self.all_listings()[1].get(listing_id.strip().casefold())

    def image(self, name: str) -> bytes:
        """The content of a file in the folder, or of an allowed address."""
        if "://" in name:
            return _fetched(name, self.rules().allowed_hosts, time.time() // _FETCH_KEPT_SECONDS)
        # A spreadsheet made on Windows has backslashes in its paths.
        path = confined(self.path, name.strip().replace("\\", "/"))
        try:
            if not path.is_file():
                raise PackError("not_found", f'No image "{name[:200]}" in the data folder.')
            if path.stat().st_size > pictures.MAX_BYTES:
                raise PackError("invalid_arguments", f"{name} is over the limit of {pictures.MAX_BYTES // 2**20} MB.")
            return path.read_bytes()
        except OSError as error:
            raise PackError("not_found", f"Cannot read {name[:200]}: {error.strerror}.") from None

    def logo_files(self) -> list[Path]:
        return [path for path in (self.path / "logos").rglob("*") if path.suffix.lower() in pictures.SUFFIXES]

    def owner(self, logo: Path) -> str:
        """The brand of ``logos/BRAND.png`` or ``logos/BRAND/ANY.png``, spelled as the file is."""
        first, *deeper = logo.relative_to(self.path / "logos").parts
        return first if deeper else logo.stem

    def _brands(self, paths: list[Path]) -> tuple[Brand, ...]:
        """A brand that has only a logo is watched too."""
        listed = read_brands([path for path in paths if path.parent == self.path])
        known = _by_any_name(listed)
        owners = dict.fromkeys(self.owner(path) for path in paths if path.parent != self.path)
        return (*listed, *(Brand(name) for name in owners if name.casefold() not in known))

    def _marks(self, paths: list[Path]) -> "tuple[tuple[Mark, ...], list[str]]":
        """The marks, and why any could not be enrolled."""
        logos, known = [path for path in paths if path.parent != self.path], _by_any_name(self.brands())
        if len(logos) > MAX_MARKS:
            raise UsageError(f"logos/ has {len(logos):,} marks; the limit is {MAX_MARKS}.")
        marks, problems = [], []
        for path in logos:
            try:
                marks.append(_mark(known[self.owner(path).casefold()].name, path, _stamp(path)))
            except (PackError, UsageError) as error:
                problems.append(str(error))
        return tuple(marks), problems

    def _export_files(self) -> list[Path]:
        files = [*(self.path / "listings").rglob("*"), *self.path.glob("listings.*")]
        return [path for path in files if path.suffix.lower() in SUFFIXES]

    def _all_listings(self, paths: list[Path]) -> tuple[Export, dict[str, Json]]:
        """Of rows with one id, that of the file whose name sorts last stands."""
        by_id, problems = dict[str, Json](), list[str]()
        for path in paths:
            try:
                export = _export(path, _stamp(path))
            except UsageError as error:
                export = Export(problems=[str(error)])
            by_id |= {listing["id"].casefold(): listing for listing in export.listings}
            problems += export.problems
        return Export(list(by_id.values()), problems), by_id


def _by_any_name(brands: Sequence[Brand]) -> dict[str, Brand]:
    aliases = {alias.casefold(): brand for brand in brands for alias in brand.aliases}
    return aliases | {brand.name.casefold(): brand for brand in brands}


def _alert_settings(paths: list[Path]) -> AlertSettings:
    return validated(AlertSettings, (read_yaml(paths[0]) if paths else None) or {}, "alerts.yaml")


def _stamp(path: Path) -> tuple[int, int, int]:
    stat = path.stat()
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size


@lru_cache(maxsize=64)
def _export(path: Path, stamp: object) -> Export:
    return read_export(path)


@lru_cache(maxsize=MAX_MARKS)
def _mark(brand: str, path: Path, stamp: object) -> "Mark":
    from workbench.packs.brand.logos.marks import enrol

    return enrol(brand, pictures.decode(path.read_bytes(), f"logos/{path.name}"))


@lru_cache(maxsize=8)
def _fetched(address: str, allowed_hosts: tuple[str, ...], minute: float) -> bytes:
    """Kept briefly, since one check looks at an image for marks, for text and for its evidence."""
    return web.fetch(address, allowed_hosts, pictures.MAX_BYTES)[1]
