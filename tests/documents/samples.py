"""The fixtures, and documents made up for one test."""

import io
import os
import shutil
import zipfile
from pathlib import Path

from crumbs.documents.convert import formats

FIXTURES = Path(__file__).parent / "fixtures"
PDFTOTEXT = shutil.which("pdftotext")
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def converted(data, name):
    env = {"PATH": os.path.dirname(PDFTOTEXT or "")}
    return formats.convert(data.encode() if isinstance(data, str) else data, name, env)


def text_of(data, name):
    return converted(data, name).text()


def fixture(name):
    return text_of((FIXTURES / name).read_bytes(), name)


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _relations(*kinds):
    rows = "".join(f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{kind}.xml"/>' for kind in kinds)
    return f"<Relationships>{rows}</Relationships>"


def office(main, **parts):
    """Each of `parts` is named for its kind, which is also its id."""
    return zipped(
        {
            "_rels/.rels": _relations("officeDocument"),
            "officeDocument.xml": main,
            "_rels/officeDocument.xml.rels": _relations(*parts),
            **{f"{kind}.xml": content for kind, content in parts.items()},
        }
    )


def docx(body, **parts):
    return office(f"<document><body>{body}</body></document>", **parts)


def xlsx(rows, about="", **parts):
    book = f'<workbook xmlns:r="{_RELATIONS}">{about}<sheet name="S" r:id="worksheet"/></workbook>'
    return office(book, worksheet=f"<worksheet><sheetData>{rows}</sheetData></worksheet>", **parts)


def odf(kind, body):
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": f"<body>{body}</body>"})


def pptx(shapes):
    slides = f'<presentation xmlns:r="{_RELATIONS}"><sldId r:id="slide"/></presentation>'
    return office(slides, slide=f"<sld><spTree>{shapes}</spTree></sld>")


def with_parts(data, owner, **parts):
    """Adds parts that belong to another one, such as a slide's comments."""
    added = {f"{kind}.xml": content for kind, content in parts.items()}
    return zipped(unzipped(data) | added | {f"_rels/{owner}.rels": _relations(*parts)})
