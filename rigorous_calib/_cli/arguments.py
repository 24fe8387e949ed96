"""The commands and their options. Nothing heavy is imported, so that --help answers at once."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from .._trusted.errors import InputError

_ABOUT = """\
Certified bounds on the calibration function delta_max of a multiclass surrogate loss: the least
excess surrogate risk of a prediction whose excess 0-1 risk is at least eps.
This is not about probability calibration."""

_EXAMPLES = """\
examples:
  rigorous-calib bound "llw(exp)" -K 3 --eps 1/4 -o llw.json
  rigorous-calib verify llw.json --arithmetic mpfr
  rigorous-calib prove "delta_max >= delta_binary" --loss softmax -K all

exit status:
  0    proved, verified, or the requested width reached
  1    claim refuted, or certificate rejected
  2    bad input or usage, or a file that cannot be read or written
  3    undecided, or stopped short of the width (the bounds printed still hold)
  70   internal error
  130  interrupted by Ctrl-C or SIGTERM"""

_LOSS = 'a name such as "llw(exp)", or a formula such as "logsumexp(s) - s[y]"; see `losses`'
_OPTION = re.compile(r"--.*|-h|-o.*|-K(=.*|\w*)|-[a-zA-Z]")


class Help(BaseException):
    """The text that --help asked for. argparse would print it, and hide any failure to."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )

    def print_help(self, file: object = None) -> NoReturn:
        raise Help(self.format_help().rstrip())

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def _add_classes(command: _Parser, required: bool = True) -> None:
    what = 'the number of classes, or "all" for every K >= 2'
    command.add_argument("-K", "--classes", metavar="K", required=required, help=what)


def _add_target(command: _Parser) -> None:
    add = command.add_argument
    costs = '"abs(a - y)", "0,1; 1,0; 1/4,1/4", a .csv file, "abstain(1/4)", "top(2)" or hamming'
    add("--target", metavar="COSTS", help=f"the cost of each action: {costs} (default: 0-1)")
    decoders = '"argmax(q, 3/4)", bayes, count, signs or "thresholds(1/2, 3/2)"'
    add("--decode", metavar="DECODER", help=f"chooses the action: {decoders} (default: argmax(s))")
    add("--dim", metavar="N", help="the number of scores (default K)")


def _add_parameters(command: _Parser) -> None:
    what = 'for every value of a parameter, as in "gamma in [0,5]"; may be repeated'
    command.add_argument("--for", dest="parameters", action="append", metavar="RANGE", help=what)


def _add_effort(command: _Parser, timeout: str) -> None:
    add = command.add_argument
    add("--timeout", type=float, default=300, metavar="SECONDS", help=f"{timeout} (default 300)")
    add("--jobs", type=int, metavar="N", help="use N processes")


def _add_search(command: _Parser, output: str = "write the certificate to this file") -> None:
    add = command.add_argument
    sets = "real, sum-zero, simplex, positive, decreasing, [-1,1], [0,inf] or sum-zero,[-1,1]"
    add("--scores", metavar="SET", help=f"the score set, such as {sets} (default: the loss's own)")
    add("-o", "--output", metavar="CERTIFICATE", help=output)
    _add_effort(command, "stop searching after this long, with what is certified so far")
    add("--scheduler", metavar="ADDRESS", help="search on the Dask cluster at this address")
    add("--trust-workers", action="store_true", help="let its workers check what they find, too")


def _add_work(command: _Parser) -> None:
    what = "let the check of a certificate that is read take N times the usual work (default 1)"
    command.add_argument("--allow-work", type=float, default=1, metavar="N", help=what)


def _add_long_run(command: _Parser, more: str = "") -> None:
    _add_search(command, f"write the certificate to this file, during a long run as well{more}")
    what = f"recheck a certificate for the same question, and go on from it{more}"
    command.add_argument("--resume", metavar="CERTIFICATE", help=what)
    _add_work(command)


def _add_figure(command: _Parser) -> None:
    add = command.add_argument
    add("--plot", metavar="FILE", help="draw the figure as .pdf, .png or .svg")
    label = "a loss's name in the legend, once for each loss; $...$ is typeset"
    add("--label", dest="labels", action="append", metavar="TEXT", help=label)
    add("--xlabel", metavar="TEXT", help="the label of the horizontal axis")
    add("--ylabel", metavar="TEXT", help="the label of the vertical axis")
    add("--title", metavar="TEXT", help="a title over the figure")
    add("--log", choices=["x", "y", "xy"], help="which axes are logarithmic")


def _add_enclosure(command: _Parser) -> None:
    add = command.add_argument
    add("loss", metavar="LOSS", help=_LOSS)
    add("--eps", required=True, help="the excess 0-1 risk, in (0,1], or the regret of --target")
    add("--tol", default="1e-9", help="the absolute width to reach (default 1e-9)")
    _add_long_run(command)


def _parser() -> _Parser:
    parser = _Parser(prog="rigorous-calib", description=_ABOUT, epilog=_EXAMPLES)
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, about: str) -> _Parser:
        sub = commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
        sub.add_argument("--json", action="store_true", help="print one JSON object")
        return sub

    bound = command("bound", "enclose delta_max(eps), or its value at one distribution")
    _add_classes(bound)
    _add_enclosure(bound)
    _add_target(bound)
    bound.add_argument("--at", metavar="P", help="a distribution, such as 1/2,1/4,1/4")

    _add_enclosure(command("binary", "enclose delta_binary(eps), which takes the loss at K = 2"))

    prove = command("prove", "prove or refute a claim")
    claims = '"delta_max >= eps^2/2", the same with <= or ==, calibrated, condition7, ...'
    prove.add_argument("claim", metavar="CLAIM", help=claims)
    prove.add_argument("--loss", required=True, help=_LOSS)
    _add_classes(prove, required=False)
    prove.add_argument("--eps", help="one value, or a range such as 1/100..1 (default: (0,1])")
    _add_long_run(prove)
    _add_target(prove)
    _add_parameters(prove)

    rate = command("rate", "enclose the best c with delta_max >= c * shape at every eps")
    add = rate.add_argument
    add("loss", metavar="LOSS", help=_LOSS)
    _add_classes(rate)
    add("--shape", help="a formula in eps and K, such as eps^2/K (default: eps or eps^2)")
    add("--tol", default="1/10", help="stop at lower >= (1 - TOL) upper (default 1/10)")
    _add_long_run(rate)
    _add_target(rate)
    _add_parameters(rate)

    explain = command("explain", "recheck a certificate, and print its theorem and proof")
    explain.add_argument("certificate", metavar="CERTIFICATE", help="a file that -o wrote")
    explain.add_argument("--latex", metavar="FILE", help="also write them as LaTeX")
    _add_work(explain)

    verify = command("verify", "recheck certificates, and print what they prove")
    add = verify.add_argument
    add("paths", nargs="+", metavar="FILE_OR_FOLDER", help="a folder stands for its .json files")
    add(
        "--arithmetic", choices=["arb", "mpfr"], default="arb", help="for exp and log (default arb)"
    )
    add("--expect", choices=["proved", "refuted"], help="fail on any other verdict")
    add("--jobs", type=int, metavar="N", help="use N processes")
    add("--scheduler", metavar="ADDRESS", help="check on this Dask cluster, and so trust it")
    _add_work(verify)

    export = command("export", "write a certificate as a proof that Coq checks")
    export.add_argument("certificate", metavar="CERTIFICATE", help="a file that -o wrote")
    export.add_argument("--coq", required=True, metavar="FILE.v", help="the file to write")
    _add_work(export)

    curve = command("curve", "bound delta_max at every eps, for a figure or a table")
    curve.add_argument("losses", nargs="+", metavar="LOSS", help=_LOSS)
    _add_classes(curve)
    curve.add_argument("--tol", default="1e-3", help="the band's width to reach (default 1e-3)")
    _add_figure(curve)
    curve.add_argument("--claim", help='a bound to draw in the figure, as "delta_max >= eps^2/2"')
    curve.add_argument("--csv", metavar="FILE", help="write the table as CSV")
    curve.add_argument("--latex", metavar="FILE", help="write the table as LaTeX")
    _add_long_run(curve, "; several are numbered NAME-1.json, ...")
    _add_target(curve)

    sweep = command("sweep", "enclose delta_max(eps) or a best constant at several K or parameters")
    add = sweep.add_argument
    add("losses", nargs="+", metavar="LOSS", help=_LOSS)
    add("--over", required=True, metavar="VALUES", help="such as K=2,3,10, K=2..6 or gamma=0,1/2,1")
    _add_classes(sweep, required=False)
    add("--eps", help="enclose delta_max at this eps")
    add("--shape", help="or enclose the best c with delta_max >= c * shape, such as eps^2")
    add("--tol", help="absolute with --eps (default 1e-4), relative with --shape (default 1/10)")
    _add_figure(sweep)
    add("--csv", metavar="FILE", help="write the table as CSV")
    _add_search(sweep, "write the certificate here; several are numbered NAME-1.json, ...")
    _add_target(sweep)

    risk = command("risk", "bound the excess 0-1 risk, given the excess surrogate risk")
    risk.add_argument("loss", metavar="LOSS", help=_LOSS)
    _add_classes(risk)
    risk.add_argument("--excess", required=True, help="the excess surrogate risk")
    noise = "assume P(g differs from the Bayes classifier) <= C (excess 0-1 risk of g)^ALPHA"
    risk.add_argument("--noise", nargs=2, metavar=("C", "ALPHA"), help=noise)
    _add_long_run(risk)
    _add_target(risk)

    conditions = command("conditions", "decide the conditions of Ávila Pires and Szepesvári")
    conditions.add_argument("loss", metavar="LOSS", help=_LOSS)
    add = conditions.add_argument
    add("-K", "--classes", metavar="K", default="all", help="the number of classes (default all)")
    add("--eps", default="1/4", help="where the table's numbers are taken (default 1/4)")
    add("--at", metavar="P", help="the distribution for Theorem 3.10, such as 1/2,1/4,1/4")
    _add_search(conditions)

    regenerate = command("regenerate", "search anew for the certificates of a claims file")
    add = regenerate.add_argument
    add("claims", metavar="CLAIMS.toml", help="the certificates are kept beside this file")
    add("--check", action="store_true", help="write nothing; compare with the stored files")
    _add_effort(regenerate, "the time for each entry")
    _add_work(regenerate)

    command("losses", "list the catalogue of losses")
    return parser


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_restored, value))
    return value[1:] if isinstance(value, str) and value.startswith(" -") else value


def parse(words: Sequence[str]) -> argparse.Namespace:
    # argparse would take a loss such as -log(q[y]) for an option, but not after a space.
    shielded = [f" {w}" if w[:1] == "-" and not _OPTION.fullmatch(w) else w for w in words]
    parser = _parser()
    given = parser.parse_args(shielded)
    if given.command is None and not given.version:
        parser.error("give a command, such as bound, prove or verify")
    return argparse.Namespace(**{key: _restored(value) for key, value in vars(given).items()})
