"""``workbench report``."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from workbench.cli.common import echo_json, echo_summary, home_option, json_option, open_workbench
from workbench.core.errors import UsageError


@click.command("report")
@click.argument("name", default="weekly-audit")
@click.option("--week", help="Like 2026-W52, or 'last' for the last full one. Default: this week so far.")
@click.option("--day", help="For a daily report: like 2026-12-21, or 'last' for yesterday.")
@click.option("--timezone", help="Like Asia/Shanghai. Default: the workspace's.")
@click.option("--language", help="en or zh.")
@click.option("--agent", help="For the audit: only this agent's conversations.")
@click.option("--version", help="For the audit: only this version's.")
@click.option("-p", "--parameter", "pairs", nargs=2, multiple=True, metavar="NAME VALUE", help="Another parameter.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: the workspace's reports.")
@click.option("--refresh", is_flag=True, help="Start the servers, and ask their report tools about the period.")
@click.option("--notify", is_flag=True, help="Send its summary to the channels in [notify].")
@home_option
@json_option
def command(name: str, pairs: list[tuple[str, str]], home: Path | None, as_json: bool, **options: Any) -> None:
    """Write a report as one HTML file. NAME is weekly-audit, another template's name, or a notebook of your own."""
    from workbench.reports.template import typed

    given = typed(pairs) | {key: value for key, value in options.items() if value is not None}
    if "name" in given or not isinstance(given.get("out", ""), str | Path):
        raise UsageError("-p cannot set name or out. Give the report as NAME, and its folder with --out.")
    report = open_workbench(home).report(name, **given)
    if as_json:
        echo_json(asdict(report) | {"html": str(report.html), "notebook": str(report.notebook)})
    else:
        echo_summary(report.summary)
        click.echo("\n" * bool(report.summary) + str(report.html))
