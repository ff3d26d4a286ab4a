"""How a column writes its dates and numbers."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]


@dataclass(frozen=True)
class Notation:
    """The default reads ISO dates and numbers with a decimal point."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark = "."
    currency: str | None = None  # of amounts that name none, from a header such as "Amount (EUR)"
    last_year: int = 2068  # the latest that two digits can mean; the default is POSIX's
