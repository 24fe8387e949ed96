"""The commands that search. Each is a Python call, with its result turned into an outcome."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import rigorous_calib as rc

from .._api.files import PathLike, Unsaved, require_distinct, require_writable, write_files
from .._api.interrupts import interruptible
from .._api.runs import numbered
from .outcome import BAD_INPUT, FAILED, INTERRUPTED, OK, UNDECIDED, Outcome

_STATUS = {"proved": OK, "refuted": FAILED, "undecided": UNDECIDED}


def _options(given: Namespace) -> dict[str, Any]:
    problem = ("scores", "target", "decode", "dim", "parameters")
    effort = ("timeout", "jobs", "executor", "scheduler", "trust_workers")
    return {key: getattr(given, key) for key in (*problem, *effort) if key in given}


def _outcome(result: Any, status: int, written: list[str]) -> Outcome:
    text = "\n".join([str(result), *(f"Wrote {file}" for file in written)])
    return Outcome(status, result.to_json() | {"written": written}, text)


def _unwritten(result: Any, error: Exception, saved: Sequence[str] = ()) -> Outcome:
    """The result is printed even if its files cannot be written."""
    printed = _outcome(result, BAD_INPUT, list(saved))
    return printed._replace(data=printed.data | {"error": str(error)}, complaint=f"error: {error}")


def _resumable(given: Namespace) -> dict[str, Any]:
    """For the commands that write their certificates themselves, as they go."""
    return _options(given) | {"output": given.output, "resume": given.resume}


def _reported(result: Any, status: int, output: str | None) -> Outcome:
    if output is not None and result.certificate is None:
        complaint = f"nothing was certified, so {output} was not written"
        return _outcome(result, status, [])._replace(complaint=complaint)
    return _outcome(result, status, [] if output is None else [output])


def _enclosure(given: Namespace) -> Outcome:
    options = _resumable(given)
    if given.command == "binary":
        result = rc.delta_binary(given.loss, given.eps, given.tol, **options)
    else:
        options["at"] = given.at
        result = rc.delta_max(given.loss, given.classes, given.eps, given.tol, **options)
    return _reported(result, UNDECIDED if result.stopped else OK, given.output)


def _prove(given: Namespace) -> Outcome:
    result = rc.prove(given.claim, given.loss, given.classes, given.eps, **_resumable(given))
    return _reported(result, _STATUS[result.verdict], given.output)


def _rate(given: Namespace) -> Outcome:
    result = rc.rate(given.loss, given.classes, given.shape, given.tol, **_resumable(given))
    return _reported(result, UNDECIDED if result.shortfall else OK, given.output)


def _numbered(output: str | None, count: int) -> list[str]:
    return list(map(str, numbered(output, count))) if output else []


def _look(given: Namespace) -> dict[str, Any]:
    return {key: getattr(given, key) for key in ("labels", "xlabel", "ylabel", "title", "log")}


def _require_outputs(given: Namespace, others: list[str | None]) -> None:
    """Before the search, so that a slip costs no time."""
    files = [file for file in (given.plot, *others) if file is not None]
    for file in files:
        require_writable(file)
    require_distinct(files)
    if given.plot:
        from .._api.figures.canvas import format_of
        from .._api.figures.captions import read_look

        format_of(given.plot)
        read_look(len(given.losses), **_look(given))
    elif any(x is not None for x in _look(given).values()):
        raise rc.InputError("labels and log axes are for a figure: add --plot FILE")


def _drawn(given: Namespace, result: Any, tables: dict[str, Any], saved: list[str]) -> Outcome:
    """Writes the figure and the tables. The certificates are `saved` already."""
    contents: dict[PathLike, bytes] = {}
    try:
        if given.plot:
            from .._api.figures.canvas import render

            contents[given.plot] = render(result.plot(**_look(given)), given.plot)
        contents |= {file: table().encode() for file, table in tables.items() if file}
        write_files(contents)
    except rc.InputError as error:
        return _unwritten(result, error, saved)
    return _outcome(result, UNDECIDED if result.shortfall else OK, [*map(str, contents), *saved])


def _curve(given: Namespace) -> Outcome:
    saved = _numbered(given.output, len(given.losses))
    _require_outputs(given, [given.csv, given.latex, *saved])
    curves = rc.curve(
        given.losses, given.classes, given.tol, claim=given.claim, **_resumable(given)
    )
    return _drawn(given, curves, {given.csv: curves.to_csv, given.latex: curves.to_latex}, saved)


def _sweep(given: Namespace) -> Outcome:
    from .._api.sweep import read_grid

    values = read_grid(given.over)[1]
    if "x" in (given.log or "") and values[0] <= 0:
        raise rc.InputError(f"a log axis cannot show the value {values[0]}")
    saved = _numbered(given.output, len(given.losses) * len(values))
    _require_outputs(given, [given.csv, *saved])
    question = {"eps": given.eps, "shape": given.shape, "tol": given.tol, "output": given.output}
    result = rc.sweep(given.losses, given.over, given.classes, **question, **_options(given))
    found = (x in one.results for one in result.series for x in result.values)
    return _drawn(given, result, {given.csv: result.to_csv}, list(compress(saved, found)))


def _risk(given: Namespace) -> Outcome:
    result = rc.risk_bound(
        given.loss, given.classes, given.excess, noise=given.noise, **_resumable(given)
    )
    return _reported(result, UNDECIDED if result.shortfall else OK, given.output)


def _conditions(given: Namespace) -> Outcome:
    question = {"classes": given.classes, "eps": given.eps, "at": given.at}
    result = rc.conditions(given.loss, **question, output=given.output, **_options(given))
    return _reported(result, OK, given.output)


_COMMANDS: dict[str, Callable[[Namespace], Outcome]] = {
    "bound": _enclosure,
    "binary": _enclosure,
    "prove": _prove,
    "rate": _rate,
    "curve": _curve,
    "sweep": _sweep,
    "risk": _risk,
    "conditions": _conditions,
}


def run(given: Namespace) -> Outcome:
    if given.output is not None:
        require_writable(given.output)
    with interruptible() as interrupted:
        try:
            outcome = _COMMANDS[given.command](given)
        except Unsaved as error:
            outcome = _unwritten(error.result, error)
    return outcome._replace(status=INTERRUPTED) if interrupted.is_set() else outcome
