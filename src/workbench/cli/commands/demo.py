"""``workbench demo``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import echo_json, echo_summary, json_option


@click.command("demo")
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder. Default: WORKBENCH_DEMO_HOME, else ~/workbench-demo.",
)
@click.option("--pack", "names", multiple=True, help="Run only this pack. Default: all that are installed.")
@click.option("--language", help="The audit's language: en or zh.")
@json_option
def command(home: Path | None, names: tuple[str, ...], language: str | None, as_json: bool) -> None:
    """Play four weeks of an invented agent and the installed packs, and write the weekly audit. No key is needed."""
    from workbench.app import Workbench
    from workbench.app.demo.weeks import play

    def say(line: str) -> None:
        click.echo(line, err=as_json)

    workbench = click.get_current_context().with_resource(Workbench.demo(home, names or None))
    say(f"The demo workspace is {workbench.home}. All its data is invented.")
    play(workbench, names, say)
    say("Checking the tools…")
    workbench.checkup()
    say("Writing the weekly audit…")
    report = workbench.report("weekly-audit", language=language)
    if as_json:
        echo_json({"home": str(workbench.home), "html": str(report.html), "summary": report.summary})
    else:
        click.echo()
        echo_summary(report.summary)
        click.echo(f"\nOpen it in a browser:\n{report.html}")
