"""Names of columns, parameters and tables."""

from typing import Any


def listed(names: Any) -> list[Any]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def frame_name(name: str, table: str) -> str:
    """What settings and messages call one `table` of the data `name`. A problem's only table is unnamed."""
    return f"{name}[{table}]" if table else name
