"""The `losses` command."""

from argparse import Namespace

from .._language import catalogue
from .outcome import OK, Outcome


def run(given: Namespace) -> Outcome:
    headings = {
        "family": "Families, as in llw(exp) or llw((1+t)^2 + 10*t^4)",
        "phi": "Functions phi of t, for the families",
        "loss": "Named losses",
        "preset": "Library presets",
    }
    lines = []
    rows = []
    for kind, heading in headings.items():
        lines.append(f"{heading}:")
        for entry in (entry for entry in catalogue() if entry.kind == kind):
            row = {"name": entry.usage, "kind": kind, "formula": entry.formula}
            setting = {key: x for key in ("target", "decode", "dim") if (x := getattr(entry, key))}
            rows.append(row | {"scores": entry.scores if entry.is_loss else None} | setting)
            notes = [entry.about, f"scores {entry.scores}" if entry.scores != "real" else ""]
            notes += [f"{key} {x}" for key, x in setting.items()]
            about = "; ".join(filter(None, notes + entry.meanings))
            lines.append(f"  {entry.usage} = {entry.formula}" + (f"    ({about})" if about else ""))
        lines.append("")
    lines.append('Or type a whole formula in s, q = softmax(s), y and K: "logsumexp(s) - s[y]"')
    return Outcome(OK, {"losses": rows}, "\n".join(lines))
