"""``workbench batch``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import echo_frame, home_option, json_option, open_workbench
from workbench.core.errors import UsageError
from workbench.core.terms import term


@click.command("batch")
@click.argument("skill")
@click.argument("rows", type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the outcomes as CSV, xlsx or JSONL."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="HEADER=INPUT",
    help="Read a column as this input. HEADER= leaves it out.",
)
@click.option("--model", help="The model for the skill's model steps.")
@click.option("--concurrency", type=int, default=8, show_default=True, help="Rows under way at once.")
@click.option("--fresh", is_flag=True, help="Forget earlier runs of these rows, and repeat their writes.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the rows on the workers of this Dask scheduler.")
@home_option
@json_option
def command(
    skill: str,
    rows: Path,
    out: Path | None,
    columns: tuple[str, ...],
    model: str | None,
    concurrency: int,
    fresh: bool,
    scheduler: str | None,
    home: Path | None,
    as_json: bool,
) -> None:
    """Run a skill on each row of a table. Run it again to go on after an interruption."""
    from workbench.tables.write import table_bytes, write_table

    if out:
        table_bytes([], out.suffix)  # A name that cannot be written is refused before any row runs.
    if wrong := [each for each in columns if "=" not in each]:
        raise UsageError(f'--column takes HEADER=INPUT, not "{wrong[0]}".')
    mapping = {header: name.strip() or None for header, _, name in (each.rpartition("=") for each in columns)}
    frame = open_workbench(home).batch(
        skill, rows, model=model, concurrency=concurrency, fresh=fresh, scheduler=scheduler, columns=mapping
    )
    if out:
        write_table(frame, out)
    if as_json or not out:
        echo_frame(frame if as_json else frame[["row", "status", "answer"]], as_json=as_json, empty="No rows.")
    click.echo(
        ", ".join(f"{count:,} {term(str(status))}" for status, count in frame["status"].value_counts().items()),
        err=True,
    )
    click.get_current_context().exit(int((frame["status"] == "failed").any()))
