"""Writes minimal .xlsx and .ods workbooks."""

import io
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

_OPEN_XML = "http://schemas.openxmlformats.org"
_OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def make_xlsx(*sheets, extra_xml=""):
    """Return a workbook of `sheets`, each a list of rows, with `extra_xml` after the rows."""
    numbers = range(1, len(sheets) + 1)
    declarations = "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    relationships = "".join(
        f'<Relationship Id="r{n}" Target="worksheets/sheet{n}.xml" '
        f'Type="{_OPEN_XML}/officeDocument/2006/relationships/worksheet"/>'
        for n in numbers
    )
    members = {
        "_rels/.rels": '<Relationships><Relationship Id="r" Target="xl/workbook.xml" '
        f'Type="{_OPEN_XML}/officeDocument/2006/relationships/officeDocument"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{_OPEN_XML}/officeDocument/2006/relationships">'
        f"<sheets>{declarations}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{relationships}</Relationships>",
    }
    for number, rows in zip(numbers, sheets, strict=True):
        body = "".join(f"<row>{''.join(map(_format_xlsx_cell, row))}</row>" for row in rows)
        members[f"xl/worksheets/sheet{number}.xml"] = (
            f"<worksheet><sheetData>{body}{extra_xml}</sheetData></worksheet>"
        )
    return _make_zip(members)


def make_ods(rows, extra_xml=""):
    """Return a workbook with one sheet of `rows`, followed by `extra_xml`."""
    body = "".join(
        f"<table:table-row>{''.join(map(_format_ods_cell, row))}</table:table-row>" for row in rows
    )
    namespaces = " ".join(
        f'xmlns:{name}="{_OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "table", "text")
    )
    return _make_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {namespaces}>"
            f'<table:table table:name="S1">{body}{extra_xml}</table:table>'
            "</office:document-content>",
        }
    )


def _format_xlsx_cell(value):
    """Return the XML of a cell that holds the text or number `value`."""
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f"<c><v>{value}</v></c>"


def _format_ods_cell(value):
    """Return the XML of a cell that holds the text or number `value`."""
    attributes = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    text = f"<text:p>{escape(str(value))}</text:p>"
    return f"<table:table-cell office:value-type={attributes}>{text}</table:table-cell>"


def _make_zip(members):
    """Return a ZIP archive of `members`, a mapping from name to text."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()
