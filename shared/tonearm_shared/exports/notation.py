"""Sections, as people read them in another program."""

from tonearm_shared.contract.segments import Section


def section_name(section: Section) -> str:
    """The letter, with the part in the song's form where that is known."""
    return " ".join(filter(None, [section.label, section.function]))
