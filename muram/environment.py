"""Mistakes in the environment, told plainly before they become a traceback or a page that refuses everyone."""

import os
from importlib.util import find_spec
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# For each: the schemes that work, and an example.
ADDRESSES = {
    "MURAM_URL": (("http", "https"), "https://muram.example.org, with no path"),
    "DATABASE_URL": (("postgres", "postgresql", "sqlite"), "postgres://USER:PASSWORD@HOST:5432/DATABASE"),
    "REDIS_URL": (("redis", "rediss"), "redis://:PASSWORD@HOST:6379/0"),
    "MURAM_SMTP_URL": (("smtp", "smtp+tls", "smtp+ssl"), "smtp+tls://USER:PASSWORD@HOST:587"),
}


def environment_problem() -> str:
    """Never repeats an address, since it may hold a password."""
    given = {name: value for name, value in os.environ.items() if value}
    for name, (schemes, example) in ADDRESSES.items():
        if name in given and not _is_address(given[name], schemes, bare=name == "MURAM_URL"):
            return f"{name} must look like {example}."
    try:
        ZoneInfo(given.get("MURAM_TIME_ZONE", "UTC"))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return "MURAM_TIME_ZONE must name a zone, such as Asia/Kolkata."
    if "MURAM_S3_BUCKET" in given and not find_spec("storages"):
        return "MURAM_S3_BUCKET needs the extra `s3`. Install Muram again with it."
    processes = given.get("WEB_CONCURRENCY", "1")
    return "" if processes.isdecimal() and int(processes) else "WEB_CONCURRENCY must be a number of processes, from 1."


def _is_address(value: str, schemes: tuple[str, ...], *, bare: bool) -> bool:
    try:
        parts = urlsplit(value)
        _ = parts.port
    except ValueError:
        return False
    is_bare = bool(parts.hostname) and not parts.path.strip("/")
    return parts.scheme in schemes and "://" in value and (is_bare or not bare)
