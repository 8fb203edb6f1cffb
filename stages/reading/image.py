"""Mode `image`: a picture as it is, or one page of a PDF as a picture.

Only a picture's header is read here, and a page is drawn in the limited child process.
"""

from base64 import b64decode
from struct import error as short_header
from struct import unpack_from
from urllib.parse import unquote

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import checkpoint
from webstages.policies import Code, Outcome, Problem, Steps
from webstages.policies.limits import MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, MB
from webstages.policies.message import Message, Topic
from webstages.stages.convert.detect import picture_type
from webstages.stages.effects import InChild
from webstages.stages.reading.fragments import NUMBERED
from webstages.stages.values import Image, Kind, Loaded, Selection

_RENDERER = "webstages.stages.convert.pdf.render:render_page"
_LONG_SIDE = 1500  # Small print can be read, and a model's API need not scale it down by much.
_CPU_SECONDS = 10
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}  # The markers that give a size.
_NO_PICTURE = (
    "The URL is not that of a PNG, JPEG, GIF, WebP or PDF file. "
    "Read the page in another mode, and call again with a picture's own URL."
)
_DAMAGED = "The picture is damaged: its header gives no size. Look for another copy."
_TOO_LARGE = (
    f"The picture is too large for a model: the limits are {MAX_IMAGE_BYTES / MB:g} MB, and "
    f"{MAX_IMAGE_SIDE:,} pixels a side. Look for a smaller version."
)
_NO_PAGE = Message(Topic.NOT_APPLIED, "The URL's fragment is not #page=N, so this is page 1.")
_REDUCED = Message(Topic.INCOMPLETE, "The picture has fewer shades than the page, to be smaller.")


def read_image(loaded: Loaded, budget: int) -> Steps[Selection]:
    """The page's file as a picture, and a line that says what it is."""
    file = loaded.page.file
    if not file:
        return _refusal(loaded, Code.UNSUPPORTED_CONTENT, _NO_PICTURE)
    if media_type := picture_type(file):
        return _selection(loaded, Image(media_type, file), "A picture")
    named = NUMBERED.fullmatch(unquote(loaded.fragment).replace(" ", ""))
    number = int(named[2]) if named else 1
    options = {"number": number, "long_side": _LONG_SIDE, "max_bytes": MAX_IMAGE_BYTES}
    reply = yield from InChild(_RENDERER, file, options, _CPU_SECONDS)
    if isinstance(reply, Failure):
        return Failure(evolve(reply.failure(), url=str(loaded.page.url)))
    report = reply.unwrap()
    if "png" not in report:
        message = f"The PDF has no page {number}. Use #page=1 to #page={report['pages']}."
        return _refusal(loaded, Code.INVALID_ARGUMENT, message)
    notes = [_NO_PAGE] * bool(loaded.fragment and not named) + [_REDUCED] * report["is_reduced"]
    image = Image("image/png", b64decode(report["png"]))
    return _selection(loaded, image, f"Page {number} of {report['pages']} of the PDF", *notes)


def _selection(loaded: Loaded, image: Image, what: str, *notes: str) -> Outcome[Selection]:
    """The picture, unless a model's API would refuse it, and with it the agent's whole request."""
    if len(image.data) > MAX_IMAGE_BYTES:
        return _refusal(loaded, Code.TOO_LARGE, _TOO_LARGE)
    try:
        width, height = _dimensions(image)
    except short_header:
        width = height = 0
    if not (width and height):
        return _refusal(loaded, Code.UNREADABLE_CONTENT, _DAMAGED)
    if max(width, height) > MAX_IMAGE_SIDE:
        return _refusal(loaded, Code.TOO_LARGE, _TOO_LARGE)
    text = f"{what}: {image.media_type}, {width} by {height} pixels."
    return Success(Selection(loaded, Kind.IMAGE, text, notes=notes, image=image))


def _refusal(loaded: Loaded, code: Code, message: str) -> Outcome[Selection]:
    return Failure(Problem(code, message, url=str(loaded.page.url)))


def _dimensions(image: Image) -> tuple[int, ...]:
    """The width and the height that the header states, or zeros."""
    data = image.data
    match image.media_type, data[12:16]:  # In a PNG or a WebP, the name of the first chunk.
        case "image/png", b"IHDR":
            return unpack_from(">2I", data, 16)
        case "image/gif", _:
            return unpack_from("<2H", data, 6)
        case "image/webp", b"VP8 ":
            return tuple(side & 0x3FFF for side in unpack_from("<2H", data, 26))
        case "image/webp", b"VP8L":
            (bits,) = unpack_from("<I", data, 21)
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case "image/webp", b"VP8X":
            return tuple(
                int.from_bytes(side, "little") + 1 for side in unpack_from("3s3s", data, 24)
            )
        case "image/jpeg", _:
            return _jpeg_dimensions(data)
    return 0, 0


def _jpeg_dimensions(data: bytes) -> tuple[int, ...]:
    """Those of the first frame. Other segments are skipped whole, as one may hold a thumbnail."""
    at = 2
    while (at := data.find(b"\xff", at)) >= 0:
        checkpoint()
        marker, length = unpack_from(">BH", data, at + 1)
        if marker in _JPEG_FRAMES:
            return unpack_from(">2H", data, at + 5)[::-1]
        at += 1 if marker in (0x00, 0xFF) else 2 + length  # These two are padding.
    return 0, 0
