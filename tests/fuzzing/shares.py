"""How much of its allowance of work a valid file uses."""

from rigorous_calib._format.allowance import UPGRADE_WORK, spare, usual
from rigorous_calib._format.files import examine
from rigorous_calib._trusted import limits
from rigorous_calib._trusted.work import metered


def share_used(data):
    """The largest share: of its balance, of its credit for curves, or of the limit on the whole."""
    with metered(2**62) as meter:
        checker = examine(data)[1]
    size = sum(map(len, checker.steps))
    return max(
        1 - (checker.balance - spare(len(data))) / usual(size),
        1 - checker.credit / (limits.CURVE_WORK + limits.CURVE_WORK_PER_BYTE * size),
        meter.used / (usual(len(data)) + UPGRADE_WORK),
    )
