"""``workbench findings``."""

from pathlib import Path

import click

from workbench.cli.common import echo_frame, echo_json, home_option, json_option, open_workbench
from workbench.core.errors import UsageError

_SHOWN = ["id", "severity", "confidence", "subject", "verdict", "verdict_by", "status", "summary"]


@click.command("findings")
@click.option("--since", metavar="WHEN", help="From a date, a time, or an age such as 7d.")
@click.option("--until", metavar="WHEN", help="Before a date, a time or an age.")
@click.option("--source", metavar="NAME", help="Only those of this server, tool or source.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write them as .md, .xlsx or .csv.")
@click.option("--recheck", is_flag=True, help="Show which verdicts today's rules flip; exit 1 if a true one is lost.")
@click.option("--suggest", is_flag=True, help="Find the change of rules that removes the most false positives.")
@home_option
@json_option
def command(
    since: str | None,
    until: str | None,
    source: str | None,
    out: Path | None,
    recheck: bool,
    suggest: bool,
    home: Path | None,
    as_json: bool,
) -> None:
    """List findings, write them as a report, or check today's rules against their verdicts."""
    if bool(out) + recheck + suggest > 1:
        raise UsageError("Give only one of --out, --recheck and --suggest.")
    workbench = open_workbench(home)
    if suggest:
        suggestions = workbench.suggest_rules(since, until, source=source)
        if as_json:
            echo_frame(suggestions.to_frame(), as_json=True, empty="")
        else:
            rules = suggestions.best.rules.strip() if suggestions.best else ""
            click.echo("\n\n".join(filter(None, [f"{suggestions.summary}.", rules, suggestions.left_out])))
        return
    if recheck:
        outcome = workbench.recheck(since, until, source=source)
        if as_json:
            echo_json({"ok": outcome.ok, **outcome.counts, "findings": outcome.rows})
        else:
            changed = outcome.to_frame().query("change != 'same'")
            click.echo(f"{outcome.summary}.")
            echo_frame(changed[["finding_id", "change", "subject", "summary", "remark"]], as_json=False, empty="")
        click.get_current_context().exit(0 if outcome.ok else 1)
    findings = workbench.findings(since, until, source=source)
    if out:
        path = workbench.export_findings(out, findings, source=source)
        echo_json({"path": str(path), "findings": len(findings)}) if as_json else click.echo(path)
    else:
        empty = f'No findings from "{source}".' if source else "No findings."
        shown = findings[_SHOWN].assign(verdict=findings["verdict"].mask(findings["disputed"], "disputed")).fillna("")
        echo_frame(findings if as_json else shown, as_json=as_json, empty=empty)
