"""Dates and times, read and worded as Moment.js does in English."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

# The system's own names would follow the user's language.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split()  # noqa: SIM905
_NAMED_FORMATS = {
    "LT": "h:mm A", "LTS": "h:mm:ss A", "L": "MM/DD/YYYY", "LL": "MMMM D, YYYY", "LLL": "LL LT",
    "LLLL": "dddd, LLL", "l": "M/D/YYYY", "ll": "MMM D, YYYY", "lll": "ll LT", "llll": "ddd, lll",
}  # fmt: skip
_TOKEN = re.compile(
    r"\[([^[]*)\]|\\(.)|LTS?|L{1,4}|l{1,4}|[MDdQwW]o|DDDo|M{1,4}|D{1,4}|d{1,4}|YYYY|YY?|S{1,3}"
    r"|([HhkmswWZ])\3?|[QAaEeXx]"
)
_SPELLED_DATE = re.compile(r"([a-z]{3})[a-z]* (\d\d?),? (\d{4})(?: (\d\d?):(\d\d) ?([ap]m)?)?", re.IGNORECASE)
_OLD_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?) ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s.*")
_OFFSET = re.compile(r"UTC([+-][0-9]{1,4})")
# For each unit: its seconds, the count from which the next unit takes over, and its name.
_UNITS = ((60, 45, "minute"), (3600, 22, "hour"), (86400, 26, "day"), (2629746, 11, "month"))
_YEAR_SECONDS = 31556952


def read_date(value: object, zone: tzinfo | None) -> datetime | None:
    """Reads a date in any of the ways in which chats have held them. With no zone, it is this machine's."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000, UTC)
        if spelled := _SPELLED_DATE.fullmatch(text := str(value).strip()):
            month, day, year, hour, minute, half = spelled.groups("")
            hours = int(hour or 0) % (12 if half else 24) + 12 * (half.lower() == "pm")
            number = [each[:3] for each in _MONTHS].index(month.title()) + 1
            date = datetime(int(year), number, int(day), hours, int(minute or 0), tzinfo=zone)
        elif old := _OLD_DATE.fullmatch(text):
            date = datetime.strptime(" ".join(old.groups()), "%Y %m %d %H %M %S").replace(tzinfo=UTC)
        else:
            date = datetime.fromisoformat(text)
        return date if date.tzinfo else date.replace(tzinfo=zone) if zone else date.astimezone()
    return None


def at_offset(now: datetime, offset: str) -> datetime:
    if not (match := _OFFSET.fullmatch(offset)):
        return now
    number = int(match[1])
    shift = timedelta(hours=number) if abs(number) < 16 else timedelta(minutes=number)
    return now.astimezone(UTC) + shift


def formatted(now: datetime, pattern: str) -> str:
    day_of_year, weekday = now.timetuple().tm_yday, now.isoweekday() % 7
    numbers = {
        "M": now.month, "D": now.day, "DDD": day_of_year, "d": weekday, "e": weekday, "E": now.isoweekday(),
        "H": now.hour, "h": now.hour % 12 or 12, "k": now.hour or 24, "m": now.minute, "s": now.second,
        "Q": (now.month + 2) // 3, "W": now.isocalendar().week, "Y": now.year,
        "w": ((now + timedelta(6 - weekday)).timetuple().tm_yday + 6) // 7,
        "X": int(now.timestamp()), "x": int(now.timestamp() * 1000),
    }  # fmt: skip
    month, day, half, offset = _MONTHS[now.month - 1], _DAYS[weekday], "AP"[now.hour // 12], f"{now:%z}"
    texts = {
        "MMM": month[:3], "MMMM": month, "dd": day[:2], "ddd": day[:3], "dddd": day, "ZZ": offset,
        "Z": f"{offset[:3]}:{offset[3:]}", "YY": f"{now:%y}", "YYYY": f"{now.year:04}", "A": f"{half}M",
        "a": f"{half.lower()}m", "DDDD": f"{day_of_year:03}",
        **{"S" * length: f"{now:%f}"[:length] for length in (1, 2, 3)},
    }  # fmt: skip

    def word(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] in "[\\":
            return match[1] or match[2] or ""
        if token in _NAMED_FORMATS:
            return _TOKEN.sub(word, _NAMED_FORMATS[token])
        if token in texts or token in numbers:
            return texts.get(token) or str(numbers[token])
        if not token.endswith("o"):
            return f"{numbers[token[0]]:02}"
        number = numbers[token[:-1]]
        ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10) if number // 10 % 10 != 1 else None
        return f"{number}{ending or 'th'}"

    return _TOKEN.sub(word, pattern)


def duration(span: timedelta) -> str:
    seconds = abs(span.total_seconds())
    if seconds < 44.5:
        return "a few seconds"
    for size, limit, unit in (*_UNITS, (_YEAR_SECONDS, math.inf, "year")):
        if (count := math.floor(seconds / size + 0.5)) < limit:
            return f"{count} {unit}s" if count > 1 else f"{'an' if unit == 'hour' else 'a'} {unit}"
    raise AssertionError


def difference(later: str, earlier: str, zone: tzinfo | None) -> str:
    first, second = read_date(later, zone), read_date(earlier, zone)
    if first is None or second is None:
        return "Invalid date"
    return f"in {duration(first - second)}" if first > second else f"{duration(first - second)} ago"
