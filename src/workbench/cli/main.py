"""The entry point: finds commands, and turns errors into exit codes."""

from __future__ import annotations

import gc
import io
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from workbench.cli import commands
from workbench.core.errors import UsageError, WorkbenchError, did_you_mean
from workbench.core.version import VERSION


def _spelled(module: str) -> str:
    return module.rstrip("_").replace("_", "-")


class _Commands(click.Group):
    """Imports only the command that runs, so that a pack's server starts without pandas."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_spelled(module.name) for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if _spelled(module.name) == cmd_name:
                command: click.Command = import_module(f"{commands.__name__}.{module.name}").command
                return command
        raise click.UsageError(f'No command "{cmd_name}".{did_you_mean(cmd_name, self.list_commands(ctx))}', ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # click would cut each sentence at the edge of the terminal.
        found = ((name, self.get_command(ctx, name)) for name in self.list_commands(ctx))
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.get_short_help_str(200)) for name, command in found if command])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WorkbenchError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            # click ends quietly on a closed pipe, as after "| head".
            if not error.filename:
                raise
            click.echo(f"Error: {error.filename}: {error.strerror}.", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="workbench")
def main() -> None:
    """See what your agent did, why it fails and which of its tools need fixing. To try it: workbench demo

    Exit status: 0 success, 1 a failed gate or run, 2 wrong use.
    """
    # A command's objects are mostly modules, which stay. Collecting as often as Python would only rescans them.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A result may end in half an emoji.
