"""Streams the records of an XML file, parsing each on its own.

Memory is constant, and a damaged record can be skipped. The parser never receives the DOCTYPE, so it
has nothing to fetch and no entity to expand.
"""

import io
import re
from collections.abc import Iterator
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from sensewright.formats import limits
from sensewright.formats.source import Source

Element: TypeAlias = etree._Element
_NAMED_ENTITY = re.compile(rb"&(?!amp;|lt;|gt;)([A-Za-z][A-Za-z0-9]{0,30};)")
_NAMESPACE = re.compile(rb"""\sxmlns:([\w.-]+)\s*=\s*("[^"<&]*"|'[^'<&]*')""")
_DEFAULT_NAMESPACES = {b"mml": b'"http://www.w3.org/1998/Math/MathML"', b"xlink": b'"http://www.w3.org/1999/xlink"'}
_WHITESPACE = re.compile(r"[ \t\r\n]+")


def iter_xml_records(source: Source, tags: tuple[str, ...]) -> Iterator[tuple[int, Element]]:
    """Yield the start line and element of each outermost element whose tag is in `tags`."""
    # `huge_tree` lifts libxml2's limit of 10 MB per text node, so that `limits.MAX_RECORD_BYTES` applies.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, huge_tree=True
    )
    wrapper_tag = b""
    for line, record, preceding_bytes in _split_records(source, tags):
        if len(record) > limits.MAX_RECORD_BYTES:
            raise source.build_size_error(line)
        if not wrapper_tag:
            namespaces = _DEFAULT_NAMESPACES | dict(_NAMESPACE.findall(preceding_bytes))
            wrapper_tag = b"<set%s>" % b"".join(b" xmlns:%s=%s" % pair for pair in namespaces.items())
        try:
            element = etree.fromstring(wrapper_tag + _NAMED_ENTITY.sub(_replace_entity, record) + b"</set>", parser)[0]
        except etree.XMLSyntaxError as error:
            is_too_deep = error.msg.startswith("Excessive depth")
            cause = "is nested deeper than the limit of 2,048 elements" if is_too_deep else "is not well-formed XML"
            source.report_damaged(line + max(error.lineno or 1, 1) - 1, f"the record {cause}")
        else:
            yield line, element


def _replace_entity(entity: re.Match[bytes]) -> bytes:
    """Convert an HTML entity such as &alpha;, which the DTD would define, to character references."""
    return b"".join(b"&#%d;" % ord(character) for character in html5.get(entity[1].decode(), "")) or entity[0]


def _split_records(source: Source, tags: tuple[str, ...]) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield each record's line number, its bytes, and the bytes between it and the previous record."""
    start_pattern = re.compile(rb"<(?:(%s)[\s>/]|!--)" % "|".join(tags).encode())
    chunks = _iter_utf8_chunks(source)
    buffer, offset, line = b"", 0, 1
    while True:
        start_match = start_pattern.search(buffer, offset)
        closing_tag = b"</%s>" % start_match[1] if start_match and start_match[1] else b"-->"
        # A truncated record has no closing tag before the next start tag.
        next_start = buffer.find(start_match[0], start_match.end()) if start_match and start_match[1] else -1
        end = (
            buffer.find(closing_tag, start_match.end(), next_start if next_start >= 0 else None) if start_match else -1
        )
        if start_match and (end >= 0 or next_start >= 0):
            line += buffer.count(b"\n", offset, start_match.start())
            if end < 0:
                source.report_damaged(line, "the record is not closed")
            elif start_match[1]:
                yield (line, buffer[start_match.start() : end] + closing_tag, buffer[offset : start_match.start()])
            offset = start_match.end() if end < 0 else end + len(closing_tag)
            line += buffer.count(b"\n", start_match.start(), offset)
        elif len(buffer) - offset > limits.MAX_RECORD_BYTES:
            raise source.build_size_error(line)
        elif chunk := next(chunks, b""):
            buffer, offset = buffer[offset:] + chunk, 0
        else:
            break
    root = re.search(r"<([A-Za-z][\w:.-]*)", re.sub(r"(?s)<!--.*?-->", "", source.head_text))
    is_root_closed = (
        not root or root[1] in tags or re.search(rb"</%s\s*>|/>\s*$" % re.escape(root[1]).encode(), buffer[offset:])
    )
    if start_match or not is_root_closed:
        source.report_damaged(line + buffer.count(b"\n", offset), "the file is truncated")


def _iter_utf8_chunks(source: Source) -> Iterator[bytes]:
    """Invalid bytes pass through, so the parser rejects only the record that contains them."""
    declaration = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""", source.head)
    encoding = source.named_encoding or (declaration[1].decode() if declaration else source.unicode_encoding)
    try:
        decoded = io.TextIOWrapper(source.stream, encoding, "surrogateescape", newline="")
        while chunk := decoded.read(limits.MB):
            yield chunk.encode(errors="surrogateescape")
        decoded.detach()  # the caller owns the stream
    except (LookupError, UnicodeError):
        raise source.build_decoding_error(None, encoding) from None


def extract_text(element: Element | None) -> str:
    """Return the text of `element` without inline markup, and with whitespace collapsed."""
    if element is None:
        return ""
    if len(element):
        # Where a formula is also given as TeX, its MathML says the same in plain characters.
        etree.strip_elements(element, "{*}annotation", "{*}annotation-xml", "tex-math", with_tail=False)
        for formula in element.iter("{*}math"):
            for part in formula.iter():
                part.text = part.text and part.text.strip()
                part.tail = part.tail if part is formula else None
        text = etree.tostring(element, method="text", encoding=str, with_tail=False)
    else:
        text = element.text or ""
    return (_WHITESPACE.sub(" ", text) if "\n" in text or "  " in text or "\t" in text else text).strip()
