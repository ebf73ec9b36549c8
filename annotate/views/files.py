"""Responses that are files."""

import tempfile
from collections.abc import Callable

from django.http import FileResponse, Http404, HttpResponse
from django.utils.http import content_disposition_header

from simcore import figures
from simcore.files.export import FORMATS, Frame, write_frame


def frame_file(frame: Frame, name: str, ending: str) -> FileResponse:
    if ending not in FORMATS:
        raise Http404
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_frame(frame, file, ending)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.{ending}")


def figure_file(draw: Callable[[str], bytes], name: str, ending: str) -> HttpResponse:
    """`draw` takes the ending. An SVG may use inline styles, but no scripts or other files."""
    if ending not in figures.FORMATS:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(False, f"{name}.{ending}")}
    if ending == "svg":
        headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
    return HttpResponse(draw(ending), figures.FORMATS[ending], headers=headers)
