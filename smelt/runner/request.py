"""What a user asks of a run."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from smelt.planning.window import Window


@dataclass(frozen=True)
class Request:
    window: Window | None = None
    full_refresh: bool = False
    allow_full_refresh: bool = False
    """Permits a rebuild that loses rows which the inputs no longer have."""
    rewrite: bool = False
    """Redo the window even where a fold would see no change."""
    batch_size: int | None = None
    """In days, or in values of an integer axis. Zero is one partition."""
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def instant(self) -> int:
        return (self.now - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)
