"""What is running now, redrawn in place. Only a terminal gets this, or imports rich."""

from collections.abc import Collection

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Column
from rich.text import Text

from smelt.render.escaping import plain


class LiveProgress:
    def __init__(self, total: int) -> None:
        names = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self._progress = Progress(
            SpinnerColumn(),
            BarColumn(20),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False, table_column=names),
            transient=True,
            expand=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("", total=total)

    def show(self, running: Collection[str]) -> None:
        """With nothing running, the bar makes way for other output."""
        self._progress.update(self._task, description=plain(", ".join(running)))
        if running:
            self._progress.start()
        elif self._progress.live.is_started:
            self._progress.stop()

    def advance(self) -> None:
        self._progress.advance(self._task)

    def print(self, text: str) -> None:
        self._progress.console.print(Text.from_ansi(text), soft_wrap=True)
