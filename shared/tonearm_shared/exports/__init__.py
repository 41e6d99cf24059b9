"""An analysis in the formats of other tools. Everything here is a pure function of a /v1/analyze answer."""

from tonearm_shared.exports.formats import COLLECTIONS, FORMATS, FormatName, check_included, export

__all__ = ["COLLECTIONS", "FORMATS", "FormatName", "check_included", "export"]
