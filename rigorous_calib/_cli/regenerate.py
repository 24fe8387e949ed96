"""The `regenerate` command."""

from argparse import Namespace

from .._api import regenerate as api
from .outcome import FAILED, OK, Outcome


def run(given: Namespace) -> Outcome:
    reviews = api.regenerate(given.claims, given.check, given.timeout, given.jobs)
    sound = [f"{x.name}: {' '.join(x.conclusion.split())}" for x in reviews if not x.faults]
    faults = [f"FAILED {x.name}: {fault}" for x in reviews for fault in x.faults]
    if faults:
        late = sum(review.timed_out for review in reviews)
        of_which = f" ({late} ran out of time)" if late else ""
        failed = len(reviews) - len(sound)
        summary = f"{failed} of {len(reviews)} failed{of_which}; nothing was written"
    else:
        summary = f"{len(reviews)} certificates {'are current' if given.check else 'written'}"
    keys = ("name", "conclusion", "faults", "timed_out")
    entries = [{key: getattr(review, key) for key in keys} for review in reviews]
    data = {"passed": not faults, "entries": entries}
    return Outcome(FAILED if faults else OK, data, "\n".join([*sound, summary]), "\n".join(faults))
