"""Builders of input files for the reader and importer tests."""

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def write_file(path, content):
    """Write `content`, a string or bytes, without newline translation, and return `path`."""
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_pdf(path, lines):
    """Write a one-page PDF with `lines` of text, and return `path`."""
    writer, stream = PdfWriter(), DecodedStreamObject()
    page = writer.add_blank_page(400, 200)
    properties = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in properties.items()})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject({NameObject("/F"): font})})
    text_operators = " 0 -12 Td ".join(f"({line}) Tj" for line in lines)
    stream.set_data(f"BT /F 9 Tf 9 99 Td {text_operators} ET".encode())
    page.replace_contents(stream)
    writer.write(path)
    return path
