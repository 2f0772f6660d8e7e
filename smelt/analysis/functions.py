"""What the analysis knows of DuckDB's functions, under the names that lowering gives them.

A function that is in none of these sets is taken to be deterministic and to return anything.
"""

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB

from smelt.analysis.scalars import Family, Scalar, is_null


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SYNONYMS = {
    "anyvalue": "any_value",
    "approxdistinct": "approx_count_distinct",
    "arbitrary": "first",
    "arg_max": "max_by",
    "arg_min": "min_by",
    "argmax": "max_by",
    "argmin": "min_by",
    "array_agg": "list",
    "arrayagg": "list",
    "bitwiseandagg": "bit_and",
    "bitwiseoragg": "bit_or",
    "bitwisexoragg": "bit_xor",
    "count_star": "count",
    "countif": "count_if",
    "group_concat": "string_agg",
    "groupconcat": "string_agg",
    "listagg": "string_agg",
    "logicaland": "bool_and",
    "logicalor": "bool_or",
    "mean": "avg",
    "rank_dense": "denserank",
    "stddev": "stddev_samp",
    "stddevpop": "stddev_pop",
    "stddevsamp": "stddev_samp",
    "variance": "var_samp",
    "variancepop": "var_pop",
    "dateadd": "add",
    "datetrunc": "timestamptrunc",
    "currentdate": "current_date",
    "currentcatalog": "current_catalog",
    "currentdatabase": "current_database",
    "currentschema": "current_schema",
    "currentschemas": "current_schemas",
    "currenttime": "current_time",
    "currenttimestamp": "current_timestamp",
    "rand": "random",
}

# Those that sqlglot does not know to be aggregates.
AGGREGATES = _names("""
    approx_quantile approx_top_k arg_max_null arg_max_nulls_last arg_min_null arg_min_nulls_last
    avg bitstring_agg combine_aggr count decimal_average entropy favg first fsum geomean
    geometric_mean histogram histogram_exact json_group_array json_group_object
    json_group_structure jsonobjectagg jsonarrayagg kahan_sum kurtosis_pop list lttb mad product
    quantile reservoir_quantile sem sum_no_overflow sumkahan variant_group_array
    variant_group_object wavg weighted_avg
""")
# Each takes its first argument from the row where its second is best.
PICKS_BY = _names("""
    max_by min_by max_by_n min_by_n arg_max_null arg_max_nulls_last arg_min_null arg_min_nulls_last
""")
# With this many arguments, each gives a list of the best few, and is known here as `max_n`.
TOP_N = {("min", 2), ("max", 2), ("min_by", 3), ("max_by", 3)}
DUPLICATE_BLIND = _names("""
    any_value approx_count_distinct arg_max_null arg_max_nulls_last arg_min_null arg_min_nulls_last
    bit_and bit_or bitstring_agg bool_and bool_or first last max max_by min min_by grouping
""")
ORDER_SENSITIVE = PICKS_BY | _names("""
    any_value first last list string_agg json_group_array json_group_object json_group_structure
    jsonarrayagg jsonobjectagg variant_group_array variant_group_object mode approx_top_k lttb
    approx_quantile approxquantile approxtopk reservoir_quantile firstvalue lastvalue nthvalue
""")
SUMS = _names("sum avg fsum favg kahan_sum sumkahan")
RANKS = _names("rownumber rank denserank")
WHOLE_PARTITION_RANKS = _names("percentrank cumedist ntile fill")
OFFSETS = _names("lag lead")
FRAME_PICKS = _names("firstvalue lastvalue nthvalue")
RANKS_PEERS_ALIKE = _names("rank denserank percentrank cumedist")
IGNORE_FRAMES = RANKS | WHOLE_PARTITION_RANKS | OFFSETS
POSITIONAL = OFFSETS | _names("rownumber ntile fill")
TABLE_FUNCTIONS = _names("range generate_series explode")
SET_RETURNING = _names("explode unlist regexp_split_to_table generate_subscripts")

VARIES_BY_ROW = _names("""
    random uuid uuidv4 uuidv7 gen_random_uuid setseed nextval currval setval sample
""")
VARIES_BY_RUN = _names("""
    now today current_date current_time current_timestamp localtime localtimestamp ago
    current_localtime current_localtimestamp get_current_time get_current_timestamp
    transaction_timestamp txid_current current_transaction_id current_query current_query_id
    current_connection_id current_setting getvariable getenv age_today stats vector_type
    current_database current_catalog current_schema current_schemas
""")

COMPARISONS = _names("eq neq lt lte gt gte")
# NULL exactly when an argument is.
TOTAL = COMPARISONS | _names("""
    abs add cast ceil date datebin datediff day dayofweek dayofweekiso dayofyear dpipe
    extract floor hour ilike lastday length like lower md5 minute month mul neg not quarter
    replace round sign sub substring timestamptrunc timetostr trim upper week year attimezone
""")
# NULL whenever an argument is.
STRICT = TOTAL | _names("div intdiv mod trycast ln sqrt pow")
NEVER_NULL = _names("""
    isnull nullsafeeq nullsafeneq is concat array struct random uuid now current_date
    current_timestamp hash exists
""")
SERIES = _names("range generate_series generateseries")
FIRST_PRESENT = _names("coalesce greatest least")
COUNTS = _names("count approx_count_distinct grouping") | RANKS
# Never NULL over one or more values that are not.
PRESERVING = _names("sum avg min max any_value first last bool_and bool_or median list count_if")

_SAME_FAMILY = (
    FIRST_PRESENT
    | OFFSETS
    | FRAME_PICKS
    | _names("abs any_value first last max max_by min min_by neg nullif sum")
)
_FAMILY_OF_TYPE: dict[str, Family] = {
    **dict.fromkeys(_names("TINYINT SMALLINT INT INTEGER BIGINT HUGEINT INT128"), "integer"),
    **dict.fromkeys(_names("UTINYINT USMALLINT UINT UINTEGER UBIGINT UHUGEINT"), "integer"),
    **dict.fromkeys(_names("FLOAT DOUBLE"), "float"),
    **dict.fromkeys(_names("VARCHAR TEXT CHAR"), "text"),
    **dict.fromkeys(_names("TIMESTAMP TIMESTAMPTZ TIMESTAMPNTZ DATETIME"), "timestamp"),
    "TIMESTAMP WITH TIME ZONE": "timestamp",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "DECIMAL": "decimal",
    "INTERVAL": "interval",
    "STRUCT": "struct",
    "UUID": "uuid",
}
_FAMILY_OF_FUNCTION: dict[str, Family] = {
    **dict.fromkeys(_names("timestamptrunc attimezone now current_timestamp"), "timestamp"),
    **dict.fromkeys(_names("replace left right splitpart regexpextract regexpreplace"), "text"),
    **dict.fromkeys(_names("lpad rpad pad printf format string_agg reverse concat"), "text"),
    **dict.fromkeys(_names("jsonextractscalar substring trim"), "text"),
    **dict.fromkeys(COUNTS, "integer"),
    "avg": "float",
    "collate": "collated",
    "struct": "struct",
    "div": "float",
}


def family_of_type(type_name: str) -> Family | None:
    if type_name == "UNKNOWN":
        return None
    if type_name.endswith("]"):
        return "other"
    return _FAMILY_OF_TYPE.get(type_name.partition("(")[0], "other")


def family_of_call(name: str, args: tuple[Scalar, ...], node: exp.Expr) -> Family | None:
    """The kind of value that a call returns, where that is certain."""
    return collating(_family_of_call(name, args, node), args)


def collating(family: Family | None, args: tuple[Scalar, ...]) -> Family | None:
    """Text takes on the collation of what it is made from."""
    textual = family in ("text", None)
    return "collated" if textual and any(arg.family == "collated" for arg in args) else family


def _family_of_call(name: str, args: tuple[Scalar, ...], node: exp.Expr) -> Family | None:
    if name in _FAMILY_OF_FUNCTION:
        return _FAMILY_OF_FUNCTION[name]
    if name in _SAME_FAMILY:
        return common_family(args if name in FIRST_PRESENT else args[:1])
    if name in ("add", "sub", "mul", "intdiv", "mod"):
        return _family_of_arithmetic(name, args)
    if name == "dpipe":
        return "text" if any(arg.family == "text" for arg in args) else None
    if name == "datebin":
        return args[1].family
    returns = DuckDB.EXPRESSION_METADATA.get(type(node), {}).get("returns")
    return _FAMILY_OF_TYPE.get(returns.value) if isinstance(returns, exp.DType) else None


def common_family(values: tuple[Scalar, ...]) -> Family | None:
    """The family that values are cast to when they meet in one column."""
    families = {value.family for value in values if not is_null(value)}
    if len(families) == 1:
        return families.pop()
    if families <= {"integer", "decimal", "float"} and families:
        return "float" if "float" in families else "decimal"
    return "timestamp" if families == {"date", "timestamp"} else collating(None, values)


def _family_of_arithmetic(name: str, args: tuple[Scalar, ...]) -> Family | None:
    families = {arg.family for arg in args}
    if families == {"date"} and name == "sub":
        return "integer"
    if families == {"date", "integer"}:
        return "date"
    if families in ({"date", "interval"}, {"timestamp", "interval"}):
        return "timestamp"
    return common_family(args) if families <= {"integer", "decimal", "float"} else None
