"""Which of a file's channels the user means, by name or number, or plainly by default."""

import re
from collections.abc import Sequence

from app.errors import InvalidRequest
from app.readers.recording import Channel, printable
from app.readers.titles import split_title, words
from app.readers.units import Quantity, find_unit

_LISTED = 24
_NUMBER = re.compile(r"(#|ch(?:annel)? ?)?(\d{1,9})", re.IGNORECASE)
_KEYPHASOR = re.compile(r"\b(?:key ?phas[oe]r?|kph?|kphasor|once per rev|1 ppr)\b|^key$")
# These may pulse many times a turn, or hold a speed, so they are never taken for the keyphasor.
_AUXILIARY_WORDS = {"tach", "tacho", "tachometer", "trigger", "trig", "pulse", "encoder", "rpm"}
_AUXILIARY_WORDS |= {"speed", "temp", "temperature", "torque", "label", "class", "status", "flag"}


def find_channel(channels: Sequence[Channel], wanted: str, *, field: str) -> Channel:
    """The channel of this name or number, or the only one with these words in its name.

    `#2` is always the second, also where another channel is named `2`.
    """
    wanted = wanted.strip()
    asked, bare = words(wanted), words(split_title(wanted)[0])
    number = _NUMBER.fullmatch(wanted)
    numbered = list(channels[int(number[2]) - 1 :][:1]) if number and int(number[2]) else []
    if number and number[1] == "#":
        searches = [numbered]
    else:
        searches = [
            [channel for channel in channels if channel.name == wanted],
            [channel for channel in channels if channel.name.casefold() == wanted.casefold()],
            [channel for channel in channels if asked and words(channel.name) in (asked, bare)],
            [] if wanted.isdigit() else [c for c in channels if _contains(words(c.name), asked)],
            # Among ch0, ch1 and ch5, "ch2" is not the second.
            numbered if wanted.isdigit() or not any(c.named for c in channels) else [],
        ]
    matches = next((found for found in searches if found), [])
    if len(matches) == 1:
        return matches[0]
    cause = "matches several channels" if matches else "is not a channel of this file"
    raise InvalidRequest(
        f"{field} {printable(wanted)!r} {cause}. Choose by name or number from "
        f"{listing(channels)}.",
        code="ambiguous_channel" if matches else "unknown_channel",
        field=field,
    )


def _contains(whole: list[str], part: list[str]) -> bool:
    return bool(part) and any(whole[at : at + len(part)] == part for at in range(len(whole)))


def listing(channels: Sequence[Channel]) -> str:
    entries = [
        f"{number}: {channel.name}" + (f" ({channel.unit})" if channel.unit else "")
        for number, channel in enumerate(channels[:_LISTED], 1)
    ]
    more = f", and {len(channels) - _LISTED} more" if len(channels) > _LISTED else ""
    return ", ".join(entries) + more


def must_choose(channels: Sequence[Channel], *fields: str) -> InvalidRequest:
    return InvalidRequest(
        f"The file has {len(channels)} channels. Choose with {' and '.join(fields)}, by name or "
        f"number, from {listing(channels)}.",
        code="ambiguous_channel",
        field=fields[0],
    )


def is_keyphasor(channel: Channel) -> bool:
    return bool(_KEYPHASOR.search(" ".join(words(channel.name))))


def is_auxiliary(channel: Channel) -> bool:
    """`Shaft speed 1` is, and `High speed shaft` is not."""
    last = [word for word in words(channel.name) if not word.isdigit()][-1:]
    unit = find_unit(channel.unit)
    measures_motion = unit is not None and unit.quantity in ("acceleration", "displacement")
    return is_keyphasor(channel) or not (measures_motion or _AUXILIARY_WORDS.isdisjoint(last))


def candidates(channels: Sequence[Channel], quantity: Quantity) -> list[Channel]:
    """The channels that may measure `quantity`: all but those that say they are something else."""
    return [
        channel
        for channel in channels
        if not is_auxiliary(channel)
        and ((unit := find_unit(channel.unit)) is None or unit.quantity in (quantity, "voltage"))
    ]


def direction(channel: Channel) -> str | None:
    """`x` or `y`, where the name says so."""
    found = set(words(channel.name))
    is_x = not found.isdisjoint(("x", "horizontal", "hor", "horiz"))
    is_y = not found.isdisjoint(("y", "vertical", "ver", "vert"))
    return None if is_x == is_y else "x" if is_x else "y"
