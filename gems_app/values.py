"""The base of every validated value that a user can write or a file can hold."""

from typing import Annotated, Any, Self, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from gems_app.problems import refusal

T = TypeVar("T")


def _without_repeats(items: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))


def _ascending(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(set(items)))


Distinct: TypeAlias = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_without_repeats)]
Ascending: TypeAlias = Annotated[tuple[T, ...], Field(min_length=1, max_length=100), AfterValidator(_ascending)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, fields: dict[str, Any]) -> Self:
        """Build the value from a user's input, or refuse it in plain words."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise refusal("invalid-setting", explain(error)) from None

    def changed(self, **changes: Any) -> Self:
        return self.checked(dict(self) | changes)


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    name = " > ".join(part for part in first["loc"] if isinstance(part, str))
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    if first["type"] == "extra_forbidden":
        return f'There is no setting called "{name}".'
    if first["type"] in ("too_short", "missing"):
        return f'"{name}" needs at least one value.'
    reason = first["msg"].replace("Input should", "it should").partition(", unable")[0]
    return f'"{name}" can\'t be {first["input"]!s:.60}: {reason}.'


def words(text: str) -> list[str]:
    """A list as people type one."""
    return text.replace(",", " ").replace(";", " ").split()
