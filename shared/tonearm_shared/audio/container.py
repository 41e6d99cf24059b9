"""Opening a media file: which formats are let in, which stream is used, and what its tags say."""

from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from tonearm_shared.audio.parts import Part
from tonearm_shared.problems import NoAudio, NotMedia

# Formats that hold their own media. Playlists and scripts (hls, concat, dash) would open other files and URLs.
DEMUXERS = (
    "aac,ac3,ac4,adx,aiff,amr,ape,asf,au,avi,bink,caf,dsf,dss,dts,dtshd,dv,eac3,flac,flv,gsm,h264,hevc,iff,ircam,ivf,"
    "live_flv,loas,m4v,matroska,mlp,mov,mp3,mpc,mpc8,mpeg,mpegts,mpegvideo,mxf,nistsphere,nsv,nut,ogg,oma,osq,pvf,qcp,"
    "qoa,rm,shn,sox,spdif,swf,tak,truehd,tta,voc,vqf,w64,wav,wtv,wv,xwma"
)
READ_BYTES = 1 << 18
# From version 19 on, PyAV always does this, and has no such argument.
KEEP_TAG_BYTES: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}
)
SPOKEN_OVER = Disposition.comment | Disposition.visual_impaired | Disposition.descriptions


def open_media(part: Part) -> InputContainer:
    part.seek(0)
    options = {"format_whitelist": DEMUXERS, "protocol_whitelist": "none", **part.options}
    try:
        container: InputContainer = av.open(
            part, "r", part.format, container_options=options, buffer_size=READ_BYTES, **KEEP_TAG_BYTES
        )
    except (av.FFmpegError, OSError) as error:
        if not (head := part.peek(0, 12)):
            raise NotMedia("The file is empty, so it is not audio or video.") from error
        if head[4:8] == b"ftyp":
            raise NotMedia("The file starts like MP4 media but has no readable index. It may be cut short.") from error
        raise NotMedia("The file is not audio or video in any format that can be read.") from error
    return container


def audio_streams(container: InputContainer) -> list[av.AudioStream]:
    """In the order that a player would choose: commentary last, and those marked as default first."""
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if not streams:
        raise NoAudio("The file has no audio stream" + (" in a known codec." if container.streams.audio else "."))
    return sorted(streams, key=lambda s: (bool(s.disposition & SPOKEN_OVER), not s.disposition & Disposition.default))


def video_streams(container: InputContainer) -> list[av.VideoStream]:
    """Cover art is not one."""
    return [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
