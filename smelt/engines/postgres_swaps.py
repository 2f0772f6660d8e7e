"""Replace a PostgreSQL table or view, and keep the views and grants that rest on it.

While its columns stay the same, it is changed in place. Otherwise the views on it are dropped, and
created again before the commit.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import psycopg

from smelt.diagnostics import Diagnostic
from smelt.dialects import Statement
from smelt.engines.engine import EngineError
from smelt.engines.server import Answer, ConnectionLost
from smelt.statements.sql import text

_USERS_OF = """pg_depend d JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> d.refobjid
AND d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass"""
_SHAPE = """ARRAY(SELECT (attname, atttypid, atttypmod)::text FROM pg_attribute
WHERE attrelid = to_regclass({}) AND attnum > 0 AND NOT attisdropped ORDER BY attnum)"""
_INSPECT = f"""SELECT {_SHAPE} = {_SHAPE}
FROM pg_class c WHERE oid = to_regclass({{}}) AND (relacl IS NOT NULL OR relrowsecurity
OR EXISTS (SELECT FROM {_USERS_OF} WHERE d.refobjid = c.oid))"""
_GRANTEE = "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END"
# The relation, and then each view above it, with the statements that bring each back.
_ATTACHED = f"""WITH RECURSIVE above(oid, depth) AS (
  SELECT to_regclass(%s)::oid, 0
  UNION SELECT r.ev_class, depth + 1 FROM {_USERS_OF} JOIN above ON d.refobjid = above.oid)
SELECT name, kind, coalesce(obj_description(c.oid, 'pg_class') LIKE 'smelt %%', false),
  CASE WHEN depth > 0 THEN ARRAY[
    format('CREATE %%s %%s %%s AS %%s', kind, name,
      'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(c.oid)),
    format('COMMENT ON %%s %%s IS %%L', kind, name, obj_description(c.oid, 'pg_class')),
    format('ALTER %%s %%s OWNER TO %%s', kind, name, relowner::regrole)]
    || ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid) END
  || ARRAY(SELECT DISTINCT format('REVOKE ALL ON %%s FROM %%s', name, {_GRANTEE})
      FROM pg_default_acl, aclexplode(defaclacl) WHERE grantee <> relowner)
  || ARRAY(SELECT format('GRANT %%s ON %%s TO %%s %%s', privilege_type, name, {_GRANTEE},
      CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) FROM aclexplode(relacl)),
  relrowsecurity
FROM (SELECT oid, max(depth) AS depth FROM above GROUP BY 1) AS found JOIN pg_class c USING (oid),
  format('%%s.%%I', relnamespace::regnamespace, relname) AS name,
  LATERAL (SELECT CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END) AS k(kind)
ORDER BY depth"""


class _Attached(NamedTuple):
    name: str
    kind: str
    is_smelts: bool
    restoring: list[str]
    has_policies: bool


@dataclass
class Swaps:
    """Those of one session's transaction."""

    send: Callable[[str], Answer]
    observer: Callable[[], AbstractContextManager[psycopg.Connection[Any]]]
    """Another connection, as the transaction's snapshot may predate other models' swaps."""
    take_turn: str
    """Two swaps under one view would deadlock."""
    _aside: dict[str, list[_Attached]] = field(default_factory=dict)

    def replace(self, statement: Statement) -> None:
        old, new = statement.replaces, statement.successor
        inspect = _INSPECT.format(text(old), text(new or old), text(old))
        is_view = not statement.sql.startswith("DROP")
        if is_view and not self._attempt([statement.sql]):
            return
        found = [] if old in self._aside else self.send(inspect).rows
        if new and found == [(True,)]:
            self.send(
                f"DELETE FROM {old};\nINSERT INTO {old} SELECT * FROM {new};\nDROP TABLE {new}"
            )
            return
        if found:
            self._set_aside(old)
        if is_view:  # Only new columns at its end leave a view replaceable.
            self.send(f"DROP VIEW IF EXISTS {old}")
        self.send(statement.sql)

    def finish(self) -> None:
        for old, (itself, *views) in self._aside.items():
            if self.send(f"SELECT to_regclass({text(old)})").rows != [(None,)]:
                for grant in itself.restoring:
                    self.send(grant)
            for view in views:
                # smelt defines its own again when it reaches them.
                if (error := self._attempt(view.restoring)) and not view.is_smelts:
                    message = f"the view {view.name} cannot outlast this change: {error.message}"
                    remedy = "change or drop that view first"
                    raise EngineError(Diagnostic("DependentView", message, remedy=remedy))

    def forget(self) -> None:
        self._aside.clear()

    def _set_aside(self, old: str) -> None:
        self.send(self.take_turn)
        with self.observer() as observer:
            observer.execute("SET search_path = ''; SET lock_timeout = '5min'")
            attached = list(map(_Attached._make, observer.execute(_ATTACHED, [old])))
        if not attached:  # It is this transaction's own.
            return
        if attached[0].has_policies:
            message = f"{old} has row security, which a table with other columns would lose"
            remedy = "drop the table, run, and then create its policies again"
            raise EngineError(Diagnostic("DependentPolicy", message, remedy=remedy))
        self._aside[old] = attached
        for view in reversed(attached[1:]):
            self.send(f"DROP {view.kind} {view.name}")

    def _attempt(self, statements: list[str]) -> Diagnostic | None:
        """Gives the failure, which leaves the transaction usable."""
        self.send("SAVEPOINT attempt")
        try:
            for statement in statements:
                self.send(statement)
        except ConnectionLost:
            raise
        except EngineError as error:
            self.send("ROLLBACK TO attempt")
            return error.diagnostics[0]
        return None
