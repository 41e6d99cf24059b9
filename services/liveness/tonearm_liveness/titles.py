"""Whether a track's title, or its album's, says that it was recorded live."""

import re

# Song names use "live" as a verb or an adjective, so the word counts only where it labels a version:
# in a part of the title that is set off by brackets or a spaced dash, and with a label's words around it.
SEPARATOR = re.compile(r"[()\[\]{}（）【】;|]|\s[-–—~]+|[-–—~:,]\s|[–—]|\s/|/\s|/(?=live$)")
CREDIT = re.compile(r"(?:feat|ft|featuring|with|prod|from)\b")
LABEL_WORDS = (
    r"version|versi[oó]n|vers[aã]o|edit|edition|recording|recorded|performance|sessions?|set|take|cut|mix|audio|video|"
    r"acoustic|ac[uú]stic[oa]|solo|bootleg|remaster(?:ed)?|expanded|bonus|track|album|ep|concert|tour|medley|demo|"
    r"mono|stereo|radio|tv|bbc|mtv|lounge|official|rehearsal|broadcast"
)
PLACE = r"(?:@|(?:at|in|from|on|aus|à|au|en|em|im|dal)\s)"
# What follows "live" when it is a verb or part of a song's name.
SONG_WORDS = (
    r"and|&|n|or|to|2|for|4|forever|fast|free|it|is|like|life|my|your|our|me|you|the|this|a|an|as|by|with|without|"
    r"while|through|together|again|alone|now|today|wire|young|long|large|right|every|laugh|love|evil|up|out|"
    r"in\s(?:the\s(?:moment|now|past|sky|light)|love|fear|peace|me|you|my|your|a|hope|colou?r)|"
    r"at\sthe\sbarbe[cq]ue|from\sthe\s(?:gutter|underground|heart)"
)
SONG_NAME = rf"\W*\s(?:{SONG_WORDS})(?!\w)"
LIVE = r"(?<![\w.-])live(?![\w.])"
EN_VIVO = (
    r"\b(?:ao\svivo|en\svivo|en\sdirecto|dal\svivo|en\sconcierto|en\spublic|(?:en|in)\sconcert|na\sżywo|mtv\sunplugged|"
    rf"recorded\slive\s{PLACE}?)(?:\b|(?<=\s))|ライ[ブヴ](?:録音|版|音源|バージョン)|[现現][场場]版|실황"
)

# Every pattern here holds one of these, and nearly no title does.
ANY_SIGN = re.compile(r"live|vivo|directo|conci?ert|public|żywo|unplugged|ライ[ブヴ]|[现現][场場]|실황|라이브|canlı")
ANYWHERE = re.compile(EN_VIVO)
VERSION_LABEL = re.compile(
    rf"^\W*live\b(?!{SONG_NAME})"
    rf"|{LIVE}\s(?!in\s|on\s|from\s){PLACE}"
    rf"|{LIVE}\W+(?:{LABEL_WORDS}|\d+\s\w+\s\d{{4}}|\d{{4}})\b"
    rf"|\b(?:{LABEL_WORDS}|\d{{4}})\W+{LIVE}(?!{SONG_NAME})"
    r"|\bunplugged\b|\bconcert\s(?:version|recording)|^(?:vivo|ライ[ブヴ]|[现現][场場]|라이브|canlı)$"
)
DATED = re.compile(rf"{LIVE}\s(?:{PLACE}.{{0,80}}|')?\b(?:19|20)\d\d\b|{LIVE}\s(?:version|@)")
# An album that ends in "live" is a concert, unless the word before makes it a verb.
VERB_BEFORE = r"(?:to|2|we|i|you|u|they|gonna|wanna|gotta|long|let|shall|will|can|can't|must|me|us|and|or|only|forever)"
ALBUM_LABEL = re.compile(
    rf"^\W*live(?:\W*$|\s{PLACE}|\W+(?:{LABEL_WORDS}|anthology|\d{{4}})\b)"
    rf"|{LIVE}\s(?:@|\d{{4}}|anthology)|\bunplugged\b|{LIVE}\W*$|{LIVE}\s{PLACE}"
)
ALBUM_VERB = re.compile(rf"\b{VERB_BEFORE}\slive\b|\blive{SONG_NAME}")


def parts_of(title: str) -> list[str]:
    """The name, then each remark after it."""
    plain = " ".join(title.casefold().replace("_", " ").replace("’", "'").split())
    return [part.strip() for part in SEPARATOR.split(plain)]


def is_label(remark: str) -> bool:
    return bool(VERSION_LABEL.search(remark)) and not (CREDIT.match(remark) and "unplugged" not in remark)


def song_says_live(title: str) -> bool:
    name, *remarks = parts_of(title)
    return any(ANYWHERE.search(part) or DATED.search(part) for part in (name, *remarks)) or any(map(is_label, remarks))


def album_says_live(album: str) -> bool:
    named = any(ALBUM_LABEL.search(part) and not ALBUM_VERB.search(part) for part in parts_of(album))
    return named or song_says_live(album)


def says_live(title: str | None, album: str | None = None) -> bool | None:
    """None if there is no title and the album does not settle it."""
    if album and ANY_SIGN.search(album.casefold()) and album_says_live(album):
        return True
    return bool(ANY_SIGN.search(title.casefold())) and song_says_live(title) if title else None
