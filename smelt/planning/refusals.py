"""What stops an incremental model from running, or lets it run only with a caveat."""

from collections.abc import Iterator

from smelt.analysis.facts import Level
from smelt.analysis.timeline import SECOND, ends_before
from smelt.diagnostics import Location
from smelt.planning.bounds import in_words, microseconds
from smelt.planning.cells import skeleton_of
from smelt.planning.locality import key_locality
from smelt.planning.pins import pin_refusals
from smelt.planning.profile import Profile, Refusal, Trigger
from smelt.project.names import short_name
from smelt.project.settings import SourceBounds

_REACH_REMEDIES = {
    "row_offset": "give it a RANGE frame with an INTERVAL, or put the partition column in its "
    "PARTITION BY; safety_overrides.allow_window_functions rereads all history instead",
    "computed": "derive the time by date_trunc, a cast or a constant shift, or bound the join "
    "with an INTERVAL; timeseries.assert_monotonic rereads all history instead",
}


def find_refusals(profile: Profile) -> tuple[Refusal, ...]:
    rules = (
        _own_partitions,
        _reach,
        _volatility,
        _locality,
        _scan_bounds,
        _retention,
        _contract,
        pin_refusals,
    )
    return tuple(refusal for rule in rules for refusal in rule(profile))


def no_identity(profile: Profile, *, grouped: bool) -> Refusal:
    if grouped:
        code, why = "GrainAssertionMismatch", "no set of selected columns identifies a row"
        remedy = "select every GROUP BY column, or declare unique_key"
    else:
        code, why = "KeyedRequiresGroupBy", "grain: key needs a GROUP BY to take the key from"
        remedy = "group by the key, or declare unique_key"
    at = profile.grouping.location if profile.grouping else profile.model.locate("grain")
    return _simple("IdentityNotDerivable", code, why, remedy, at)


def _reach(profile: Profile) -> Iterator[Refusal]:
    settings = profile.model.settings
    limit_allowed = settings.grain == "key" or settings.safety_overrides.allow_limit
    for name, bound in profile.bounds.items():
        obstacle = profile.reach[name].obstacle if name in profile.reach else None
        if obstacle and bound.kind == "not_derivable":
            yield Refusal(
                "ReachNotDerivable",
                "MaintenanceReachNotDerivable",
                (("edge", short_name(name)), ("why", bound.why)),
                f"smelt cannot tell how much of {short_name(name)} a run must read, as {bound.why}",
                _REACH_REMEDIES[obstacle.kind],
                input=name,
                location=bound.location,
            )
        elif obstacle and obstacle.kind == "limit" and not limit_allowed:
            remedy = "rank within each partition instead, or set safety_overrides.allow_limit"
            code = "PartitionGrainNotSafe"
            yield _simple(code, code, obstacle.why, remedy, obstacle.location)


def _own_partitions(profile: Profile) -> Iterator[Refusal]:
    """A partition can be built from the model's own rows only if those are all older."""
    reach, clock = profile.reach.get(profile.name), profile.clock
    if not reach or not clock:
        return
    if not reach.spans or not all(
        column == clock.column and ends_before(span, clock.unit) for column, span in reach.spans
    ):
        why = f"nothing limits its read of itself to partitions before each {clock.column}"
        remedy = f"match its earlier rows by time, as in earlier.{clock.column} = day - 1"
        at = profile.read_at(profile.name)
        yield _simple("SelfReferenceNotEarlier", "CircularDependency", why, remedy, at)


def _volatility(profile: Profile) -> Iterator[Refusal]:
    """A clock may stamp a row. Neither it nor chance may decide which rows there are, or where."""
    settings = profile.model.settings
    if settings.safety_overrides.allow_nondeterministic:
        return
    skeleton = skeleton_of(profile, profile.key)
    suspects = [("which rows exist", profile.facts.row_volatility, Level.RUN)] + [
        (column.name, column.volatility, Level.RUN if column.name in skeleton else Level.ROW)
        for column in profile.facts.columns
        if column.name in skeleton or not profile.is_plausible(column)
    ]
    keyed = settings.grain == "key"
    for what, volatility, too_much in suspects:
        if volatility.called >= too_much:
            code = "KeyedForbidsNondeterministic" if keyed else "PartitionGrainNotSafe"
            why = f"a rerun would not reproduce {what}, as {volatility.why}"
            payload = too_much is Level.ROW
            remedy = f"set columns.{what}.contract: plausible" if payload else "use refresh: full"
            remedy = f"take the value from the input, or {remedy}"
            yield _simple(code, code, why, remedy, volatility.location)
            return


def _locality(profile: Profile) -> Iterator[Refusal]:
    """A keyed model's partition column must stay put, or nearly, for each key."""
    clock, key = profile.clock, profile.key or ()
    if profile.model.settings.grain == "key" and clock and not key_locality(profile):
        why = (
            f"the partition column {clock.column} is not in the key ({', '.join(key)}), "
            "and nothing shows that a key's rows lie close in time"
        )
        remedy = "add it to the key, declare key_recurrence on the source, or drop timeseries"
        at = profile.model.locate("timeseries")
        yield _simple("LocalityNotEstablished", "KeyedForbidsTimeseries", why, remedy, at)


def _scan_bounds(profile: Profile) -> Iterator[Refusal]:
    policy = profile.model.settings.maintenance.scan_bounds
    if policy.require == "none" or not profile.bounds:
        return
    for name in profile.inputs:
        short = short_name(name)
        allowance = policy.per_source.get(short) or policy.per_source.get(name) or SourceBounds()
        if not allowance.allow_full_scan and (excess := _excess(profile, name, allowance)):
            why, message, remedy = excess
            yield Refusal(
                "ScanUnbounded",
                "MaintenanceScanUnbounded",
                (("source", short), ("why", why)),
                message,
                remedy,
                input=name,
                stops_run=policy.on_violation == "error",
                location=profile.read_at(name),
            )


def _excess(profile: Profile, name: str, allowance: SourceBounds) -> tuple[str, str, str] | None:
    """Why a run reads more of an input than is allowed, the same as a sentence, and the remedy."""
    short, bound = short_name(name), profile.bounds.get(name)
    if bound and allowance.max_lookback is not None:
        most = microseconds(allowance.max_lookback)
        if bound.why or bound.before > most:
            why = f"the read goes back further than max_lookback, {in_words(most)}"
            message = f"a run reads {short} further back than its max_lookback of {in_words(most)}"
            return why, message, "shorten the lookback, or raise max_lookback"
    edits = Trigger("UpstreamMutation", name)
    why = next((cell.not_local for cell in profile.cells if cell.trigger == edits), "")
    if not why or not profile.inputs[name].declared_mutable:
        return None
    message = f"a change to {short} makes a run rework the model's whole history ({why})"
    setting = f"maintenance.scan_bounds.per_source.{short}.allow_full_scan"
    return why, message, f"if that is intended, set {setting}: true"


def _retention(profile: Profile) -> Iterator[Refusal]:
    for name, verdict, retained, required, _ in profile.retention:
        if verdict == "exceeds" and required:
            short = short_name(name)
            needs, keeps = in_words(required * SECOND), in_words(retained * SECOND)
            yield Refusal(
                "SourceRetentionExceeded",
                "SourceRetentionExceeded",
                (
                    ("source", short),
                    ("required_lookback_secs", required),
                    ("retained_secs", retained),
                ),
                f"a run needs {needs} of {short}, which keeps only {keeps}",
                "shorten the lookback, or lengthen the source's retention",
                input=name,
                location=profile.inputs[name].where("retention"),
            )


def _contract(profile: Profile) -> Iterator[Refusal]:
    contract, inputs = profile.model.settings.contract, profile.inputs.values()
    clocked = [read for read in inputs if read.clock]

    def invalid(code: str, key: str, why: str) -> Refusal:
        at = profile.model.locate("contract", key)
        return _simple(code, code, f"contract.{key} {why}", f"remove contract.{key}", at)

    if contract.frozen_horizon is not None:
        for read in clocked:
            if read.declared_mutable or read.integer_axis:
                why = f"needs append-only, dated input, which {short_name(read.name)} is not"
                yield invalid("ContractFrozenHorizonInvalid", "frozen_horizon", why)
    if contract.defers and not clocked:
        yield invalid("ContractDeferralInvalid", "deferral", "needs an input with a clock")
    elif contract.defers and profile.environment.no_ledger:
        why = f"needs the ledger, but {profile.environment.no_ledger}"
        yield invalid("DeclaredContractRequiresState", "deferral", why)
    if contract.retain_departed and not any(read.edited_in_place for read in inputs):
        why = "needs an input that rows can vanish from"
        yield invalid("ContractRetainDepartedInvalid", "retain_departed", why)


def _simple(name: str, code: str, why: str, remedy: str, at: Location | None) -> Refusal:
    return Refusal(name, code, (("message", why),), why, remedy, location=at)
