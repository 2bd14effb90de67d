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
from tetradic.results import Result
from tetradic.running import started
from tetradic_cli.flags import flag_for, given_values
from tetradic_cli.streams import standard_streams
from tetradic_cli.terminal import Interrupt, ProgressDisplay, unwinding_on_signals


class Commands(click.Group):
    def main(self, *args: Any, **keywords: Any) -> Any:
        with standard_streams():
            return super().main(*args, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(130)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return installed().commands

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        try:
            return _as_click(cmd_name, installed().command(cmd_name).command)
        except InputError as error:
            raise click.UsageError(str(error), ctx) from None


class Subcommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click would keep the last value of an option that is given twice."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for param in given:
            if not param.multiple and given.count(param) > 1:
                raise click.UsageError(f"{param.opts[-1]} is given twice. Leave one out.", ctx)
        return super().parse_args(ctx, args)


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
        saves = "Save the graph, model or data, in the format that the ending names. Repeatable."
        names = ["-o", "--output", "_outputs"]
        params.append(click.Option(names, metavar="FILE", multiple=True, help=saves))
    params.append(click.Option(["--json", "_json"], is_flag=True, help="Print the result as JSON."))

    def run(
        _json: bool, _files: tuple[str, ...] = (), _outputs: tuple[str, ...] = (), **values: Any
    ) -> None:
        outputs = [Path(output) for output in dict.fromkeys(_outputs)]
        try:
            with unwinding_on_signals():
                _run(command, _files, given_values(options, values), outputs, _json)
        except InputError as error:
            raise BadInput(str(error)) from None

    return Subcommand(name, params=params, callback=run, help=command.description)


def _run(
    command: Command,
    files: tuple[str, ...],
    keywords: dict[str, Any],
    outputs: list[Path],
    as_json: bool,
) -> None:
    picks_format = "output" in command.own
    named = [value for value in keywords.values() if isinstance(value, str)]
    for output in outputs:
        check_target(output, [*files, *named])  # an option may name a file too
        if not picks_format:
            exporter_for(output, installed())
    interrupt = Interrupt()

    def call(output: Path | None) -> Result:
        meant = {"output": output} if picks_format and output else {}
        with interrupt, ProgressDisplay() as progress:
            return command(files, keywords | meant | {"progress": progress, "cancel": interrupt})

    result = call(outputs[0] if outputs else None)
    warnings, failures = list(result.warnings), []
    for output in outputs:  # one that fails does not cost the others
        try:
            again = result.document is not None and output.suffix != outputs[0].suffix
            if again and "-" in files:
                raise InputError("standard input can be exported to only one format.", str(output))
            saved = call(output) if again else result
            with started() as saving:
                write(saved, output)
            warnings += [*saved.warnings, *saving.warnings]
        except InputError as error:
            failures.append(str(error))
    for warning in dict.fromkeys(warnings):
        click.echo(f"Warning: {warning}", err=True)
    if failures:
        raise InputError("\n".join(failures))
    if as_json:
        click.echo(json.dumps(result.to_dict(), allow_nan=False))
    elif not result.is_product:
        click.echo(str(result))
    elif not outputs:  # it may be on its way to a file, and files are UTF-8
        click.echo(str(result) if sys.stdout.isatty() else str(result).encode(errors="replace"))
    if interrupt.pressed:
        sys.exit(130)
