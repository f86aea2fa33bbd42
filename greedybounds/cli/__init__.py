"""The command line. Bad input ends in one message and exit status 2."""

import atexit
import gc
import os
import sys
from collections import Counter
from io import TextIOWrapper
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand

from greedybounds.cli.check import check
from greedybounds.cli.compare import compare
from greedybounds.cli.export import export
from greedybounds.cli.falsify import falsify
from greedybounds.cli.fit import fit
from greedybounds.cli.listing import list_claims
from greedybounds.cli.replay import replay
from greedybounds.cli.simulate import simulate
from greedybounds.cli.width import width


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse an option that is given twice, of which only the last would count."""
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise ValueError(f"{option.opts[0]} is given {count} times, and takes one value")
        return super().parse_args(ctx, args)


app = typer.Typer(
    help="Check the theoretical rates of greedy contextual bandits, and your own, by simulation.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help starts three times as fast
)
app.command("list", cls=_Command)(list_claims)
for command in (check, simulate, width, fit, compare, replay, falsify, export):
    app.command(cls=_Command)(command)


def _raise_on_exit() -> None:
    """A user's condition runs in this process, where os._exit(0) would look like a pass."""
    process, leave = os.getpid(), os._exit

    def raising(status: int) -> NoReturn:
        if os.getpid() == process:
            raise SystemExit(status)
        leave(status)  # a fork ends this way

    os._exit = raising


def main() -> None:
    out = sys.stdout
    if isinstance(out, TextIOWrapper) and out is sys.__stdout__:
        # Only results may reach it: what a C library prints would spoil the JSON.
        sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, encoding=out.encoding)
        os.dup2(2, 1)
        _raise_on_exit()
        # Collecting the libraries' objects, as they load and at exit, takes a fifth of a short run.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every terminal can show Greek
    try:
        app(prog_name="greedybounds")
    except (ValueError, OSError, MemoryError) as error:
        message = str(error) or type(error).__name__
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print(f"Error: {message}", file=sys.stderr)
        sys.exit(2)
    finally:
        sys.stdout = out  # what a user's code prints at exit is no result either
