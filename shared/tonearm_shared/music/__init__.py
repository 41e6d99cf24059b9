"""The one decision on what is music, for every service. Speech, noise and silence are not."""

from tonearm_shared.music.detector import MusicTimeline, is_music, music_timeline
from tonearm_shared.music.silence import sounding_spans

__all__ = ["MusicTimeline", "is_music", "music_timeline", "sounding_spans"]
