"""A user's audio file in a request."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import IO, Any

from fastapi import Request
from starlette.datastructures import UploadFile

from tonearm_shared.audio.limits import Limits, clean_tag
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.registry import LONG_ROUTES
from tonearm_shared.problems import DecoderFailed, InvalidInput, NoAudio, NotMedia
from tonearm_shared.runtime import Runtime

AUDIO_PROBLEMS = (NotMedia, NoAudio, DecoderFailed, InvalidInput)
TAG_FIELDS = {"title": "Takes the place of the file's title tag.", "artist": "Takes the place of the artist tag."}
MAX_FORM_FIELDS = 32
AS_FIELD = "Send the file in the multipart field `audio`, as with `curl -F audio=@song.mp3`."


@dataclass(frozen=True)
class Upload:
    file: IO[bytes]
    fields: dict[str, str]
    name: str = ""


def audio_body(**fields: str) -> dict[str, Any]:
    """A route's `openapi_extra` for the multipart field `audio`, and text fields given by their descriptions."""
    audio = {"type": "string", "format": "binary", "description": "Any audio or video file."}
    texts = {name: {"type": "string", "description": text, "default": ""} for name, text in fields.items()}
    schema = {"type": "object", "required": ["audio"], "properties": {"audio": audio, **texts}}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def carries_audio(request: Request) -> bool:
    return media_type(request) == "multipart/form-data"


@asynccontextmanager
async def receive_upload(request: Request) -> AsyncIterator[Upload]:
    """The file in the field `audio`, not yet decoded."""
    if not carries_audio(request):
        raise InvalidInput(AS_FIELD)
    async with request.form(max_files=MAX_FORM_FIELDS, max_fields=MAX_FORM_FIELDS) as form:
        if not isinstance(audio := form.get("audio"), UploadFile):
            raise InvalidInput(AS_FIELD)
        audio.file.fileno()  # moves a small upload from memory to a file that the decoder can be given
        audio.file.flush()
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        yield Upload(audio.file, fields, audio.filename or "")


async def check_upload(runtime: Runtime, upload: Upload) -> None:
    """Refuse what is not media or is too long for a job, without decoding it."""
    await runtime.workers.run(runtime.decoders.decode, upload.file, [], Limits.of(runtime.settings, long=True))


@asynccontextmanager
async def decode_upload(
    runtime: Runtime, upload: Upload, rates: Iterable[int], *, long: bool = False
) -> AsyncIterator[dict[int, Recording]]:
    """Decode once for all rates. The fields `title` and `artist` take the place of the file's tags."""
    limits = Limits.of(runtime.settings, long=long)
    recordings = await runtime.workers.run(runtime.decoders.decode, upload.file, rates, limits)
    given = {name: text for name in TAG_FIELDS if (text := clean_tag(upload.fields.get(name, "")))}
    with ExitStack() as stack:
        for recording in recordings.values():
            stack.enter_context(recording).info.tags = recording.info.tags.model_copy(update=given)
        yield recordings


@asynccontextmanager
async def receive_recording(request: Request, rate: int) -> AsyncIterator[Recording]:
    runtime, long = request.app.state.runtime, request.url.path in LONG_ROUTES
    async with receive_upload(request) as upload, decode_upload(runtime, upload, [rate], long=long) as recordings:
        yield recordings[rate]


def recording_at(rate: int) -> Callable[[Request], AsyncIterator[Recording]]:
    """A dependency: `Annotated[Recording, Depends(recording_at(RATE))]`."""

    async def dependency(request: Request) -> AsyncIterator[Recording]:
        async with receive_recording(request, rate) as recording:
            yield recording

    return dependency
