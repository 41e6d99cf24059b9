"""An analysis in the formats of other tools. Everything here is a pure function of a /v1/analyze answer."""

from tonearm_shared.exports.formats import FORMATS, FormatName, check_included, export
from tonearm_shared.exports.rekordbox import rekordbox_collection

__all__ = ["FORMATS", "FormatName", "check_included", "export", "rekordbox_collection"]
