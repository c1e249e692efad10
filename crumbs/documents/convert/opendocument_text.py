"""Reads the text in an OpenDocument file's paragraphs, with the formulas and check boxes among it."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from crumbs.documents.convert import marks, mathml
from crumbs.documents.convert.limits import whole_number
from crumbs.documents.convert.marks import Look
from crumbs.documents.convert.omissions import Omissions
from crumbs.documents.convert.opendocument_styles import Styles
from crumbs.documents.convert.package import Package, outermost, resolve
from crumbs.documents.convert.writer import link, picture

# Deleted text is kept in `tracked-changes`, so the rest reads as it does with the changes accepted.
SKIPPED_TAGS = (
    "annotation", "tracked-changes", "forms", "table-of-content", "notes", "ruby-text", "title", "binary-data"
)  # fmt: skip
_OBJECT_TAGS = ("object", "object-ole", "plugin", "applet", "floating-frame")
_TO_SPACES = str.maketrans("\n\t\r", "   ")
_MOST_SPACES = 40


class TextReader:
    def __init__(self, package: Package, styles: Styles, omissions: Omissions) -> None:
        self.notes: list[str] = []
        self._package = package
        self._styles = styles
        self._omissions = omissions
        self._boxes: dict[str, str] = {}  # Each check box of a form with its label, by its id.

    def skip(self, element: Element) -> None:
        """Notes what there is to know of an element that has one of the skipped tags."""
        if element.tag == "annotation":
            self._omissions.add("comment")
        elif element.tag == "tracked-changes" and len(element):
            self._omissions.has_tracked_changes = True
        elif element.tag == "forms":
            for control in outermost(element, "checkbox", "radio"):
                state = control.get("current-state", control.get("current-selected", control.get("state")))
                self._boxes[control.get("id", "")] = marks.box(state in ("checked", "true")) + control.get("label", "")

    def flat_text(self, element: Element, look: Look) -> str:
        """Returns the text of all the paragraphs and headings in an element, joined by spaces."""
        texts = []
        for block in outermost(element, "p", "h", "list", "frame", "control", *SKIPPED_TAGS):
            if block.tag == "list":
                box = self._styles.box(block.get("style-name", ""), 0)
                texts += [box + self.flat_text(item, look) for item in block]
            elif block.tag in ("p", "h"):
                texts.append(self.text(block, look))
            else:
                texts.append(self._inline_text(block, look))
        return " ".join(text for text in texts if text)

    def text(self, element: Element, inherited: Look) -> str:
        look = inherited
        if element.tag in ("p", "h", "span"):
            family = "text" if element.tag == "span" else "paragraph"
            look = inherited | self._styles.look_of(family, element.get("style-name", ""))
        pieces = [self._run(element.text, look)]
        for child in element:
            pieces.append(self._inline_text(child, look))
            pieces.append(self._run(child.tail, look))
        return "".join(pieces)

    def control(self, shape: Element) -> str:
        box = self._boxes.get(shape.get("control", ""), "")
        if not box:
            self._omissions.add("form control")
        return box

    def graphic(self, frame: Element) -> str:
        """Returns a frame's formula or description, and counts what is thereby left out."""
        description = frame.findtext("desc", "") or frame.findtext("title", "")
        objects = [child for child in frame if child.tag in _OBJECT_TAGS]
        if objects:
            return self._object(objects[0]) or picture(description)
        is_picture = frame.find("image") is not None and frame.find("table") is None  # A table has a preview.
        if is_picture and not description.strip():
            self._omissions.add("picture without a description")
        return picture(description)

    def _object(self, embedded: Element) -> str:
        content = embedded.find("math")
        if content is None and embedded.get("href"):
            part = resolve("", embedded.get("href", "") + "/content.xml")
            if self._package.has(part):
                content = next(self._package.elements(part, "math", start_tags=["chart"]), None)
        if content is None:
            self._omissions.add("embedded object")
        elif content.tag == "chart":
            self._omissions.add("chart")
        else:
            return mathml.text_of(content)
        return ""

    def _run(self, text: str | None, look: Look) -> str:
        if not text:
            return ""
        if look.get("is_hidden"):
            self._omissions.add_hidden(text)
            return ""
        return marks.shown(text.translate(_TO_SPACES), look)

    def _inline_text(self, element: Element, look: Look) -> str:
        match element.tag:
            case tag if tag in SKIPPED_TAGS:
                self.skip(element)
                return ""
            case "s":
                return " " * whole_number(element.get("c"), default=1, most=_MOST_SPACES)
            case "tab":
                return "\t"
            case "line-break":
                return "\n"
            case "note":
                self.notes.append(self.flat_text(element, {}))
                return f"[^{len(self.notes)}]"
            case "frame":
                boxes = [self.text(child, {}) for child in element if child.tag in ("text-box", "table", "image")]
                return "".join(boxes).strip(" ") + self.graphic(element)
            case "control":
                return self.control(element)
            case "fieldmark" if element.get("type", "").endswith("FORMCHECKBOX"):  # It came from a Word form.
                settings = {setting.get("name"): setting.get("value") for setting in element}
                return marks.box(settings.get("Checkbox_Checked") == "true")
            case "hidden-text" if element.get("is-hidden") == "true":
                self._omissions.add_hidden(element.get("string-value", ""))
                return ""
            case "a":
                return link(self.text(element, look), element.get("href", ""))
            case "desc":
                return picture(element.text or "")
            case "p" | "h":
                return f"\n{self.text(element, look)}\n"
        return self.text(element, look)
