"""What several routes take."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal, TypeVar, get_args

from fastapi import Depends, Path, Request
from pydantic import BaseModel, Field, ValidationError

from tonearm_library.engine import LibraryEngine
from tonearm_library.filters import BOUNDS, Filters
from tonearm_library.listing import SORTS
from tonearm_shared.contract.catalog import MAX_ID, Name
from tonearm_shared.contract.tracks import NUMBERS, FilePath, PlaylistFormat
from tonearm_shared.problems import InvalidInput
from tonearm_shared.service import current_engine

PAGE_ITEMS, MAX_PAGE_ITEMS = 50, 1000
SIMILAR_ITEMS, MAX_SIMILAR_ITEMS = 20, 100
FILE_PARAMETERS = ("format", "name", "relative_to")

Id = Annotated[int, Path(ge=0, le=MAX_ID, examples=[1])]
Engine = Annotated[LibraryEngine, Depends(current_engine)]
M = TypeVar("M", bound=BaseModel)


class TrackQuery(Filters):
    order: Literal["mix"] | None = Field(None, description="Sequence the tracks so that key, tempo and energy flow.")
    format: Literal["json", PlaylistFormat] = "json"
    name: Name = Field("", description="Of the playlist.")
    relative_to: FilePath | None = Field(None, description="For M3U8: the folder that the playlist will be saved in.")


class ListQuery(TrackQuery):
    sort: str = Field("added", pattern=f"^-?({'|'.join(SORTS)})$", description="A leading `-` reverses it.")
    limit: int | None = Field(None, ge=1, description=f"{PAGE_ITEMS} for a page by default, and all for a file.")
    cursor: str | None = Field(None, description="As given in `next`.")


class SimilarQuery(TrackQuery):
    limit: int = Field(SIMILAR_ITEMS, ge=1, le=MAX_SIMILAR_ITEMS)
    mix: bool = Field(False, description="Only neighbouring keys, and tempos within 6%, half and double too.")
    with_seed: bool = Field(False, description="Open the list with the seed itself.")


def validated(schema: type[M], given: dict[str, Any]) -> M:
    try:
        return schema.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = fault["loc"][fault["loc"][0] == "bounds"]
        if fault["type"] == "extra_forbidden":
            known = ", ".join(name for name in schema.model_fields if name != "bounds")
            bounds = f"min_NAME and max_NAME for {', '.join(NUMBERS)}"
            raise InvalidInput(f"There is no parameter {name!r}. There are {known}; and {bounds}.") from None
        raise InvalidInput(f"{name}: {fault['msg'].removeprefix('Value error, ')}") from None


def query_of(schema: type[M]) -> Callable[[Request], Awaitable[M]]:
    """A dependency. A repeated parameter is as one with commas, and an empty one is left out, as a form sends it."""

    async def dependency(request: Request) -> M:
        query = request.query_params
        return validated(
            schema, {name: text for name in query if (text := ",".join(filter(None, query.getlist(name))))}
        )

    return dependency


def query_parameters(schema: type[Filters], *, as_file: bool = False) -> dict[str, Any]:
    """A route's `openapi_extra`. One that promises JSON does not list `format`, though it takes it."""
    properties = {}
    for name, field in schema.model_json_schema()["properties"].items():
        field |= field.pop("anyOf", [{}])[0]
        kept = {key: value for key, value in field.items() if key not in ("title", "items") and value is not None}
        properties[name] = kept | ({"type": "string"} if field["type"] == "array" else {})
    properties |= {name: {"type": "number"} for name in BOUNDS}
    properties["format"] = {"type": "string", "enum": list(get_args(PlaylistFormat))}
    hidden = ("bounds", "cursor") if as_file else ("bounds", *FILE_PARAMETERS)
    return {
        "parameters": [
            {"name": name, "in": "query", "required": name == "format", "schema": field}
            | ({"description": field["description"]} if "description" in field else {})
            for name, field in properties.items()
            if name not in hidden
        ]
    }
