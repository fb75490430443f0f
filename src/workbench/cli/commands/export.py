"""``workbench export``."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from urllib.parse import unquote

import click

from workbench.cli.common import echo_json, home_option, json_option, open_workbench


@click.command("export")
@click.argument("target")
@click.option("--format", "form", metavar="FORMAT", help="jsonl, otlp, parquet, csv, tsv or xlsx. Default: by suffix.")
@click.option("--since", metavar="WHEN", help="A date, a time, or an age such as 7d.")
@click.option("--until", metavar="WHEN", help="The same; not included.")
@home_option
@json_option
def command(
    target: str, form: str | None, since: str | None, until: str | None, home: Path | None, as_json: bool
) -> None:
    """Write the recorded traces to TARGET: a .jsonl, .json (OTLP), .parquet, .csv or .xlsx file, or a collector's URL.

    A collector is sent the headers in OTEL_EXPORTER_OTLP_HEADERS, as name=value,name=value.
    """
    pairs = (pair.partition("=") for pair in os.environ.get("OTEL_EXPORTER_OTLP_HEADERS", "").split(","))
    headers = {name.strip(): unquote(value.strip()) for name, _, value in pairs if name.strip()}
    outcome = open_workbench(home).export(target, since, until, format=form, headers=headers)
    if as_json:
        echo_json(asdict(outcome))
    else:
        click.echo(outcome)
