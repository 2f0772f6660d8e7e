"""The clock of a model or a source."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from smelt.project.validation import AnyCase, Block, Name, Rejected

Granularity = Literal["hour", "day", "week", "month", "quarter", "year"]


class Timeseries(Block):
    event_time_column: Name
    partition_column: Name
    granularity: Annotated[Granularity, AnyCase]
    week_start: Annotated[Literal["monday", "sunday"], AnyCase] = "monday"
    assert_monotonic: bool = False

    @model_validator(mode="after")
    def _week_start_needs_weeks(self) -> Self:
        if "week_start" in self.model_fields_set and self.granularity != "week":
            raise Rejected("week_start needs granularity: week", "remove week_start")
        return self
