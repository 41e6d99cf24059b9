"""An analysis in the formats of other tools. Everything here is a pure function of a /v1/analyze answer."""

from tonearm_shared.exports.formats import COLLECTIONS, FORMATS, FormatName, asked_for, check_included, export

__all__ = ["COLLECTIONS", "FORMATS", "FormatName", "asked_for", "check_included", "export"]
