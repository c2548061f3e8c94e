"""One cell of a text table: a number in some country's spelling, a clock time, a hole, or text."""

import math
import re
from collections.abc import Iterable
from typing import Literal

from app.errors import InvalidRequest

Kind = Literal["number", "clock", "hole", "empty", "text"]

# An empty cell reads as NaN and any other that is no number as infinity, since empty cells at the
# end of a column only make it shorter.
EMPTY = math.nan
HOLE = math.inf

_NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*(?:[ ']\d{3}[\d.,]*)*|[.,]\d+)(?:e[+-]?\d+)?")
_IN_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:([.,' ])\d{3})(?:\1\d{3})*")
_HOLE = re.compile(r"[+-]?(?:nan|inf|infinity)|n/?a|null|none|#[\w/]+[!?]|#n/a|#nv")
_CLOCK = re.compile(
    r"(?<![\d:+])(?:(\d{1,2}):)?(\d{1,2}):(\d\d)(?:[.,:](\d+))?"
    r" ?(?:([ap])m)? ?(?:z|utc|([+-])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:\w{3,9},? )?(?:\w{1,9}[-/. ]\w{1,9},?[-/. ]\d{1,4}|\d{8})[,t _]*|", re.I)
# Typeset minus signs and spaces, and Fortran's exponent letter.
_PLAIN = str.maketrans("\u2212\u2013\xa0\u202f\u2009\u2019dDE", "--   'eee")
_LONGEST_CELL = 64


def _plain(cell: str) -> str:
    """Without the marks by which spreadsheets keep a number as text: '1.5 and ="1.5"."""
    return cell.translate(_PLAIN).strip().lstrip("'=").strip('"')


def kind_of(cell: str) -> Kind:
    if not cell:
        return "empty"
    if len(cell) > _LONGEST_CELL:
        return "text"
    if _NUMBER.fullmatch(_plain(cell)):
        readable = to_number(cell, ".") != HOLE or to_number(cell, ",") != HOLE
        return "number" if readable else "text"
    if (clock := _CLOCK.search(cell)) and _DATE.fullmatch(cell[: clock.start()]):
        return "clock"
    return "hole" if _HOLE.fullmatch(cell.lower()) else "text"


def to_number(cell: str, decimal: str) -> float:
    """A cell's value, given the file's decimal mark. Thousands marks must be in their places."""
    text = _plain(cell)
    if not text:
        return EMPTY
    if len(text) > _LONGEST_CELL or not _NUMBER.fullmatch(text):
        return HOLE
    whole, mark, fraction = text.partition(decimal)
    if grouped := _IN_THOUSANDS.fullmatch(whole):
        whole = whole.replace(grouped[1], "")
    elif decimal == "," and "." in whole:
        return HOLE
    try:
        return float(f"{whole}.{fraction}" if mark else whole)
    except ValueError:
        return HOLE


def to_seconds(cell: str) -> float:
    """Seconds since midnight of a time, or a date and time. Dates are ambiguous, and not needed."""
    match = _CLOCK.search(cell.strip()[:_LONGEST_CELL])
    if match is None:
        return HOLE if cell.strip() else EMPTY
    hours, minutes, seconds, fraction, half, sign, zone_hours, zone_minutes = match.groups()
    hour = int(hours or 0)
    if half:
        hour = hour % 12 + 12 * (half in "pP")
    zone = int(zone_hours) * 60 + int(zone_minutes or 0) if sign else 0
    minute = hour * 60 + int(minutes) + (zone if sign == "-" else -zone)
    return minute * 60 + float(f"{seconds}.{fraction or 0}")


def decimal_mark(columns: Iterable[list[str]], *, semicolons: bool) -> str:
    """The decimal mark of a sample of number cells. 1,234 alone does not tell, and is refused."""
    sure: dict[str, str] = {}
    doubtful: dict[str, str] = {}
    for column in columns:
        cells = [_plain(cell) for cell in column]
        for cell in cells:
            marks = [character for character in cell if character in ".,"]
            if not marks:
                continue
            if len(marks) > 1 and marks[0] == marks[-1]:
                sure[".,".replace(marks[0], "")] = cell
            elif not _IN_THOUSANDS.fullmatch(cell) or " " in cell or "'" in cell:
                sure[marks[-1]] = cell
            else:
                doubtful[marks[0]] = cell
        # Beside 987, the 1.234 of the same column may well be a thousand and more.
        if any(len(cell.lstrip("+-")) == 3 and cell[-3:].isdigit() for cell in cells):
            grouped = next((cell for cell in cells if _IN_THOUSANDS.fullmatch(cell)), None)
            doubtful |= {"beside hundreds": grouped} if grouped and " " not in grouped else {}
    if len(sure) == 2:
        raise _ambiguous(f"It mixes decimal points and commas, as in {sure['.']} and {sure[',']}")
    if sure:
        return next(iter(sure))
    unclear = doubtful.get("beside hundreds") or (None if semicolons else doubtful.get(","))
    if unclear:
        raise _ambiguous(f"The mark in {unclear} may be a decimal or a thousands separator")
    return "," if "," in doubtful else "."


def _ambiguous(cause: str) -> InvalidRequest:
    return ambiguous_numbers(cause, "with decimal points and no thousands separators")


def ambiguous_numbers(cause: str, remedy: str) -> InvalidRequest:
    return InvalidRequest(
        f"The file's numbers are ambiguous. {cause}. Save it {remedy}.",
        code="ambiguous_numbers",
        field="file",
    )
