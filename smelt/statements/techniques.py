"""The statements of each technique. Each list is to run as one transaction.

A folded model keeps its state in a table beside its own, so that no reader ever sees it. Whatever
recomputes the model's rows recomputes their state first, and then presents it.
"""

from collections.abc import Iterable, Mapping, Sequence

from smelt.analysis.functions import family_of_type
from smelt.analysis.query import quoted
from smelt.planning.cells import merge_key
from smelt.planning.profile import Profile
from smelt.project.names import state_table_name
from smelt.project.settings import RetainDeparted
from smelt.statements import sql
from smelt.statements.compiler import Compiler, Filters
from smelt.statements.groups import Groups
from smelt.statements.regions import WHOLE, Region

_DELTA, _AFFECTED, _FRESH = '"smelt delta"', '"smelt affected"', '"smelt fresh"'


class Techniques:
    def __init__(self, compiler: Compiler, profile: Profile) -> None:
        self._compiler = compiler
        self._profile = profile
        self._columns = [column.name for column in profile.facts.columns]
        self.table = compiler.table(profile.name)
        is_engines = profile.model.settings.refresh == "materialized_view"
        self.kind = "materialized view" if is_engines else "table"
        self._state = compiler.beside(state_table_name(profile.name))
        grouping = profile.grouping if profile.model.settings.grain == "key" else None
        usable = grouping and grouping.key and grouping.carried
        self._groups = Groups(compiler, profile, grouping) if grouping and usable else None
        self._fold = self._groups if profile.folds else None

    def select(self, region: Region) -> str:
        """What the model's query gives in a region."""
        return _where(self._compiler.select(self._profile.name, region.inputs), region.rows)

    def create_view(self) -> str:
        return f"CREATE OR REPLACE VIEW {self.table} AS\n{self.select(WHOLE)}"

    def create_empty(self) -> str:
        columns = (f"{quoted(c.name)} {c.type}" for c in self._profile.facts.columns)
        return f"CREATE OR REPLACE TABLE {self.table} ({', '.join(columns)})"

    def create(self, region: Region) -> list[str]:
        """The old table, if there is one, stands until this commits."""
        if not self._fold:
            return [f"CREATE OR REPLACE {self.kind.upper()} {self.table} AS\n{self.select(region)}"]
        state = _where(self._fold.state(region.inputs), region.rows)
        return [
            f"CREATE OR REPLACE TABLE {self._state} AS\n{state}",
            f"CREATE OR REPLACE TABLE {self.table} AS\n{self._presented(self._fold, '')}",
        ]

    def delete_insert(self, region: Region) -> list[str]:
        """The delete goes by the region, not by the new rows, so that a partition can empty."""
        if self._fold:
            fresh = self._presented(self._fold, region.rows)
            return [*self._restate(self._fold, region), *self._replace(region.rows, fresh)]
        return self._replace(region.rows, self.select(region))

    def finds_keys_of(self, name: str) -> bool:
        """Whether an input's added rows show, on their own, which groups they affect."""
        entities = self._profile.entities
        return self._groups_rows_of(name) or bool(entities and name in entities.inputs)

    def per_group_recompute(self, name: str, added: str, region: Region = WHOLE) -> list[str]:
        """Recompute, from all that `region` reads, the groups that an input's added rows are in."""
        entities, compiler = self._profile.entities, self._compiler
        if self._groups and self._groups_rows_of(name):
            key, keys = self._groups.key, self._groups.keys({name: added})
        else:
            assert entities
            if entities.relation == name:
                rows = compiler.rows(name, added)
            else:
                rows = compiler.select(entities.relation, {name: added})
            key = entities.outputs
            keys = f"SELECT {sql.names(entities.columns)} FROM ({rows}) AS added"
        if entities and entities.relation == name and entities.outputs == key:
            region = region.reading_only(name, _among(_AFFECTED, entities.columns))
        return [
            _stage_keys(_AFFECTED, key, keys),
            *self.delete_insert(Region(_among(_AFFECTED, key), region.inputs)),
            f"DROP TABLE {_AFFECTED}",
        ]

    def _groups_rows_of(self, name: str) -> bool:
        grouping = self._profile.grouping
        return bool(self._groups and grouping and name in grouping.additive)

    def keyed_fold(self, new_rows: Filters, *, suppressed: bool) -> list[str]:
        assert self._fold
        key, combined = self._fold.key, self._fold.combined("target", "delta")
        payload = _copied(name for name in self._columns if name not in key)
        presented = f"({self._presented(self._fold, _matching(_DELTA, key))})"
        return [
            f"CREATE OR REPLACE TEMP TABLE {_DELTA} AS\n{self._fold.state(new_rows)}",
            _merge(self._state, _DELTA, key, combined, self._fold.state_columns),
            _merge(self.table, presented, key, payload, self._columns, suppressed=suppressed),
            f"DROP TABLE {_DELTA}",
        ]

    def column_scoped_merge(
        self, columns: Iterable[str], region: Region, *, suppressed: bool
    ) -> list[str]:
        key = self._merge_key
        restate = self._restate(self._fold, region) if self._fold else []
        fresh = self._presented(self._fold, region.rows) if self._fold else self.select(region)
        merge = _merge(self.table, f"({fresh})", key, _copied(columns), suppressed=suppressed)
        return [*restate, merge]

    def ambiguous_merges(self, region: Region) -> list[str]:
        """Queries that give a row if a key of `column_scoped_merge` matches twice."""
        if self._fold:
            return []
        key = sql.names(self._merge_key)
        sides = f"SELECT {key} FROM {self.table}{sql.where(region.rows)}", self.select(region)
        return [
            f"SELECT 1 FROM ({rows}) AS side GROUP BY ({key}) HAVING COUNT(*) > 1 LIMIT 1"
            for rows in sides
        ]

    @property
    def _merge_key(self) -> tuple[str, ...]:
        """With the partition column, so that a merge stays within its region."""
        if self._fold:
            return self._fold.key
        clock = self._profile.clock if self._profile.reach else None
        key = merge_key(self._profile) or ()
        return (*key, clock.column) if clock and clock.column not in key else key

    def in_place_update(self, values: Mapping[str, str]) -> list[str]:
        return [f"UPDATE {self.table} SET {_assignments(values)}"]

    def add_columns(self, added: Iterable[str]) -> list[str]:
        types = {column.name: column.type for column in self._profile.facts.columns}
        return [f"ALTER TABLE {self.table} ADD COLUMN {quoted(c)} {types[c]}" for c in added]

    def _presented(self, fold: Groups, condition: str) -> str:
        return fold.presented(f"SELECT * FROM {self._state} AS target{sql.where(condition)}")

    def _restate(self, fold: Groups, region: Region) -> list[str]:
        state = _where(fold.state(region.inputs), region.rows)
        return [_delete(self._state, region.rows), _insert(self._state, fold.state_columns, state)]

    def _replace(self, condition: str, fresh: str) -> list[str]:
        kept = self._profile.model.settings.contract.retain_departed
        if not kept:
            return [_delete(self.table, condition), _insert(self.table, self._columns, fresh)]
        present = _matching(_FRESH, self._profile.key or ())
        departed = sql.all_of(condition, f"NOT {present}")
        return [
            f"CREATE OR REPLACE TEMP TABLE {_FRESH} AS\n{fresh}",
            *([self._mark_departed(kept, departed)] if isinstance(kept, RetainDeparted) else []),
            _delete(self.table, present),
            _insert(self.table, self._columns, f"SELECT * FROM {_FRESH}"),
            f"DROP TABLE {_FRESH}",
        ]

    def _mark_departed(self, kept: RetainDeparted, condition: str) -> str:
        """A flag becomes true. A time keeps the moment at which the key was first missed."""
        column = self._profile.facts.column(kept.tombstone)
        assert column
        name, timed = quoted(column.name), family_of_type(column.type) in ("date", "timestamp")
        mark = f"COALESCE({name}, now())" if timed else "TRUE"
        return f"UPDATE {self.table} AS target SET {name} = {mark}{sql.where(condition)}"


def _stage_keys(table: str, key: Sequence[str], select: str) -> str:
    """Under names that no query has, so that a condition need not qualify the other side."""
    numbered = sql.names(f"smelt key {index}" for index in range(len(key)))
    keys = f"SELECT DISTINCT * FROM ({select}) AS keys({numbered})"
    return f"CREATE OR REPLACE TEMP TABLE {table} AS\n{keys}"


def _among(table: str, columns: Sequence[str]) -> str:
    """That a row's values of these columns are among the staged keys."""
    tests = (f'"smelt key {i}" IS NOT DISTINCT FROM {quoted(c)}' for i, c in enumerate(columns))
    return f"EXISTS (SELECT 1 FROM {table} WHERE {' AND '.join(tests)})"


def _matching(table: str, key: Iterable[str]) -> str:
    return f"EXISTS (SELECT 1 FROM {table} AS other WHERE {sql.same(key, 'other', 'target')})"


def _where(select: str, condition: str) -> str:
    return f"SELECT * FROM ({select}) AS target WHERE {condition}" if condition else select


def _delete(table: str, condition: str) -> str:
    return f"DELETE FROM {table} AS target{sql.where(condition)}"


def _insert(table: str, columns: Iterable[str], select: str) -> str:
    return f"INSERT INTO {table} ({sql.names(columns)})\n{select}"


def _copied(columns: Iterable[str]) -> dict[str, str]:
    return {name: f"delta.{quoted(name)}" for name in columns}


def _assignments(values: Mapping[str, str]) -> str:
    return ", ".join(f"{quoted(name)} = {value}" for name, value in values.items())


def _merge(
    table: str,
    source: str,
    key: Iterable[str],
    updates: Mapping[str, str],
    inserted: list[str] | None = None,
    *,
    suppressed: bool = False,
) -> str:
    lines = [f"MERGE INTO {table} AS target USING {source} AS delta"]
    lines.append(f"ON {sql.same(key, 'target', 'delta')}")
    if updates:
        differs = (f"target.{quoted(c)} IS DISTINCT FROM {value}" for c, value in updates.items())
        guard = f" AND ({' OR '.join(differs)})" if suppressed else ""
        lines.append(f"WHEN MATCHED{guard} THEN UPDATE SET {_assignments(updates)}")
    if inserted:
        values = sql.names(inserted, of="delta")
        lines.append(f"WHEN NOT MATCHED THEN INSERT ({sql.names(inserted)}) VALUES ({values})")
    return "\n".join(lines)
