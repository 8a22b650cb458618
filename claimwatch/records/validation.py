"""Validates JSON values against record types."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from claimwatch.errors import InvalidRecordError

T = TypeVar("T")


def validate_record(record_type: type[T], fields: object) -> T:
    """Convert `fields` to `record_type`. Raise `InvalidRecordError` with the first three validation errors."""
    try:
        record: T = _get_adapter(cast(Any, record_type)).validate_python(fields)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}" for detail in error.errors()[:3])
        raise InvalidRecordError("invalid", "; ".join(problems)) from None
    return record


@cache
def _get_adapter(record_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(record_type)
