"""The declared facts that a model's runs rely on, and so must test before they write."""

from collections.abc import Iterable, Iterator

from smelt.analysis.lookups import Lookup
from smelt.planning.locality import key_locality
from smelt.planning.profile import Probe, Profile, Technique


def find_probes(profile: Profile, lookups: tuple[Lookup, ...]) -> tuple[Probe, ...]:
    return (*_of_own_rows(profile), *_of_joins(profile, lookups), *_of_sources(profile))


def _of_own_rows(profile: Profile) -> Iterator[Probe]:
    settings, locate = profile.model.settings, profile.model.locate

    def spelled(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(c.name if (c := profile.facts.column(name)) else name for name in names)

    for setting in ("unique_key", "merge_key"):
        key = spelled(getattr(settings, setting))
        if key and not profile.facts.is_key(key):
            yield Probe(f"{setting}:", "DeclaredUniqueKeyViolated", "", key, None, locate(setting))
    for index, rule in enumerate(settings.functional_dependencies):
        yield Probe(
            "functional_dependencies:",
            "DeclaredFunctionalDependencyViolated",
            columns=spelled([*rule.key, rule.determines]),
            location=locate("functional_dependencies", index),
        )
    if domain := settings.bounded_domain:
        columns, at = spelled([domain.column]), locate("bounded_domain")
        yield Probe("bounded_domain:", "DeclaredBoundedDomainExceeded", "", columns, None, at)
    if (series := settings.timeseries) and series.assert_monotonic:
        columns = spelled([series.event_time_column, series.partition_column])
        at = locate("timeseries", "assert_monotonic")
        yield Probe("assert_monotonic", "DeclaredMonotonicityViolated", "", columns, None, at)


def _of_joins(profile: Profile, lookups: tuple[Lookup, ...]) -> Iterator[Probe]:
    for lookup in lookups:
        read = profile.inputs[lookup.input]
        promised = read.referential_integrity
        if promised and lookup.columns == {name.lower() for name in promised}:
            at = profile.read_at(read.name)
            code = "SourceCountPreservationViolated"
            yield Probe("referential_integrity:", code, read.name, promised, lookup, at)


def _of_sources(profile: Profile) -> Iterator[Probe]:
    if not profile.cells:
        return
    merges_by_key = any(cell.technique is Technique.COLUMN_SCOPED_MERGE for cell in profile.cells)
    keyed = profile.model.settings.grain == "key"
    locality = key_locality(profile)
    inherits_key = not profile.grouping and (merges_by_key or keyed)
    for name, read in profile.inputs.items():
        if read.mutation == "append_only":
            fact, at = "mutation_profile: {kind: append_only}", profile.read_at(name)
            yield Probe(fact, "SourceMutationProfileViolated", name, location=at)
        looked_up = len(profile.inputs) > 1 and read.edited_in_place
        if read.unique_key and (looked_up or inherits_key):
            at = profile.read_at(name)
            yield Probe("unique_key:", "SourceUniqueKeyViolated", name, read.unique_key, None, at)
        bounds_reach = profile.reach and name not in profile.facts.additive
        places_keys = locality and locality.route == "recurrence-bounded"
        if read.key_recurrence and read.clock and (bounds_reach or places_keys):
            code, at = "KeyedRecurrenceBoundViolated", profile.read_at(name)
            yield Probe("key_recurrence", code, name, read.key_recurrence.key, None, at)
