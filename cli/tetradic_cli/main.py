"""Each registered command gets a subcommand, with flags derived from its options."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from tetradic import __version__
from tetradic.commands.declaration import Command
from tetradic.errors import InputError
from tetradic.io.writing import check_target, exporter_for, write
from tetradic.registry import installed
from tetradic_cli.flags import flag_for, given_values
from tetradic_cli.terminal import Interrupt, ProgressDisplay


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return installed().commands

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        try:
            return _as_click(cmd_name, installed().command(cmd_name).command)
        except InputError as error:
            raise click.UsageError(str(error), ctx) from None


class BadInput(click.ClickException):
    exit_code = 2


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tetradic")
def main() -> None:
    """Find the causal structures that fit your data, and what follows from them."""


def _as_click(name: str, command: Command) -> click.Command:
    taken = ("--json", "--output", "--help")
    shown = command.options(installed())
    every = (command.scoped_options(installed()) | shown).values()
    options = [o for o in every if o.kind is not object and o.flag not in taken]
    params: list[click.Parameter] = [flag_for(o, hidden=o.name not in shown) for o in options]
    if command.takes_inputs:
        params.append(click.Argument(["_files"], nargs=-1, metavar="FILES..."))
        saves = "Save the graph, model or data, in the format that the ending names."
        params.append(click.Option(["-o", "--output", "_output"], metavar="FILE", help=saves))
    params.append(click.Option(["--json", "_json"], is_flag=True, help="Print the result as JSON."))

    def run(_json: bool, _files: tuple[str, ...] = (), _output: str = "", **values: Any) -> None:
        try:
            _run(command, _files, given_values(options, values), _output, _json)
        except InputError as error:
            raise BadInput(str(error)) from None

    return click.Command(name, params=params, callback=run, help=command.description)


def _run(
    command: Command, files: tuple[str, ...], keywords: dict[str, Any], output: str, as_json: bool
) -> None:
    if output:
        named = [value for value in keywords.values() if isinstance(value, str)]
        check_target(Path(output), [*files, *named])  # an option may name a file too
        if "output" in command.own:  # the command picks the format
            keywords["output"] = Path(output)
        else:
            exporter_for(Path(output), installed())
    with Interrupt() as interrupt, ProgressDisplay() as progress:
        result = command(files, keywords | {"progress": progress, "cancel": interrupt})
    for warning in result.warnings:
        click.echo(f"Warning: {warning}", err=True)
    if output:
        write(result, output)
    if as_json:
        click.echo(json.dumps(result.to_dict(), allow_nan=False))
    elif not (output and result.is_product):
        click.echo(str(result))
    if interrupt.pressed:
        sys.exit(130)
