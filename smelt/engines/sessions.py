"""What every engine does alike: a session for each thread, which can be traced and interrupted."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from smelt.diagnostics import Diagnostic
from smelt.engines.engine import EngineError


class Gate:
    """Each statement passes here before it is sent."""

    def __init__(self, trace: Callable[[str], None] | None = None) -> None:
        self._trace = trace
        self.is_open = True

    def admit(self, statement: str) -> None:
        if not self.is_open:
            raise EngineError(Diagnostic("Interrupted", "the run was interrupted"))
        if self._trace:
            self._trace(statement)


class _Stoppable(Protocol):
    def cancel(self) -> None:
        """Called from another thread."""

    def close(self) -> None: ...


S = TypeVar("S", bound=_Stoppable)


class Sessions(ABC, Generic[S]):
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._sessions: dict[int, S] = {}

    def session(self) -> S:
        thread = threading.get_ident()
        if thread not in self._sessions:
            self._sessions[thread] = self._new_session()
        return self._sessions[thread]

    def interrupt(self) -> None:
        self._gate.is_open = False
        for session in list(self._sessions.values()):
            session.cancel()

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    @abstractmethod
    def _new_session(self) -> S: ...
