"""Files that LibreOffice and pandoc wrote (see fixtures/regenerate.sh), and what Microsoft's programs add."""

import pytest

from crumbs.documents.convert import cells
from crumbs.documents.convert.html import to_markdown
from tests.documents.samples import FIXTURES, PDFTOTEXT, converted, docx, fixture, odf, text_of, xlsx

STEPS = "1. Tag the commit\n2. Build the image\n    - Use the slim base\n    - Pin its digest\n3. Announce it"
CONTACTS = (
    "| Service | Owner | Pager |\n| --- | --- | --- |\n| Billing | Zürich team | 4711 |\n| Search | 東京 | a\\|b |"
)
RELEASES = "Releases leave on Tuesday mornings, after the [checklist](https://example.com/checklist?a=1&b=2) is done."
HANDBOOK = f"""# Harbour handbook

# Deploys

{RELEASES}[^1]

{STEPS}

## Rollback

> Roll back first, and ask questions later.

```
harbour rollback --to previous
# then watch the graphs
```

# Contacts

{CONTACTS}

Привет, naïve café 🚢, 10^3 times.

[^1]: Except during the December freeze."""
SLIDES = """## Slide 1: Roadmap

- Ship the importer
    - Then measure it
- Read the [plan](https://example.com/plan)

> Notes: Mention the hiring gap.

## Slide 2: Steps

1. Draft
2. Review

## Slide 3: Numbers

| Quarter | Users |
| --- | --- |
| Q1 | 120 |"""


@pytest.mark.parametrize(
    "name", ["pandoc/handbook.docx", *(f"libreoffice/handbook.{s}" for s in ("docx", "odt", "rtf"))]
)
def test_a_styled_text_comes_out_the_same_in_every_format(name):
    assert fixture(name) == HANDBOOK


@pytest.mark.parametrize(
    "name", ["libreoffice/handbook.html", *(f"pandoc/handbook.{s}" for s in ("odt", "rtf", "epub", "html"))]
)
def test_headings_lists_tables_and_links_are_kept(name):
    text = fixture(name)
    parts = ["\n# Deploys\n", RELEASES, STEPS, "\n## Rollback\n", CONTACTS, "Привет, naïve café 🚢, 10^3 times."]
    assert [part for part in [*parts, "December freeze"] if text.count(part) != 1] == []


@pytest.mark.parametrize("name", ["pandoc/slides.pptx", "libreoffice/slides.pptx", "libreoffice/slides.odp"])
def test_slides(name):
    assert fixture(name) == SLIDES


@pytest.mark.parametrize(("suffix", "shares"), [("xlsx", ("12.5%", "100%")), ("ods", ("12.50%", "100.00%"))])
def test_a_sheet_has_dates_as_dates_and_its_title_above_the_table(suffix, shares):
    assert fixture(f"libreoffice/budget.{suffix}").split("\n") == [
        *("## budget", "", "Budget for the harbour", ""),
        "| Item | Due | Starts | Share | Cost | Paid | Link |",
        "| --- | --- | --- | --- | --- | --- | --- |",
        f"| Cranes | 2026-03-01 | 09:30 | {shares[0]} | 0.3 | TRUE |  |",
        f"| Tugs | 1999-12-31 18:45 | 17:05:09 | {shares[1]} | 1234567 | FALSE | see Cranes |",
    ]


@pytest.mark.slow
@pytest.mark.skipif(not PDFTOTEXT, reason="needs pdftotext")
def test_pdf_keeps_a_tables_rows_together():
    text = fixture("libreoffice/handbook.pdf")
    assert text.startswith("## PDF page 1\n\nHarbour handbook")
    assert "\nBilling | Zürich team | 4711\n" in text


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_a_table_copied_with_its_code_fence_loses_the_fence(fence):
    assert text_of(f"{fence}csv\na,b\n1,2\n{fence}\n", "a.csv") == "| a | b |\n| --- | --- |\n| 1 | 2 |"


def test_content_decides_the_format_before_the_name():
    assert text_of((FIXTURES / "libreoffice/handbook.rtf").read_bytes(), "handbook.doc") == HANDBOOK
    assert text_of((FIXTURES / "pandoc/handbook.docx").read_bytes(), "download") == HANDBOOK
    assert text_of("<table><tr><td>a<td>b", "export.xls") == text_of("a\tb", "export.xls") == "| a | b |\n| --- | --- |"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        ("46082", "d-mmm-yy", "2026-03-01"),
        ("46082.75", "[$-409]mmmm\\ d\\,\\ yyyy;@", "2026-03-01"),
        ("46082.999999999", "yyyy-mm-dd hh:mm", "2026-03-02"),
        ("59", "dd.mm.yyyy", "1900-02-28"),
        ("61", "dd.mm.yyyy", "1900-03-01"),
        ("1.5", "[h]:mm:ss", "36:00"),
        ("0.001", "mm:ss", "00:01:26"),
        ("3", '0 "days"', "3"),
        ("3", "#,##0.00 [$USD];[Red]-0", "3"),
        ("1200", "0.00E+00", "1200"),
        ("501", "00000", "00501"),
        ("0.30000000000000004", "General", "0.3"),
        ("0.07", "0%", "7%"),
        ("-3", "yyyy", "-3"),
        ("1e300", "yyyy", "1e300"),
    ],
)
def test_number_formats(value, code, shown):
    assert cells.format_number(value, cells.parse_format(code)) == shown


def test_excel_has_other_ways_to_write_a_cell():
    styles = '<s><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/></cellXfs></s>'
    strings = "<sst><si><r><t>東</t></r><r><t>京_x000D_</t></r><rPh><t>トウキョウ</t></rPh></si></sst>"
    row = '<c s="1"><v>0</v></c><c t="s"><v>0</v></c><c t="inlineStr"><is><t>in</t></is></c><c><f>A1+1</f><v/></c>'
    row += '<c r="XFD1" t="e"><v>#N/A</v></c>'
    book = xlsx(f"<row>{row}</row>", '<workbookPr date1904="1"/>', styles=styles, sharedStrings=strings)
    assert text_of(book, "a.xlsx").split("\n")[2] == "| 1904-01-01 | 東京 | in | =A1+1 | #N/A |"


def test_word_reads_as_it_does_with_changes_accepted():
    box = "<txbxContent><p><r><t>Boxed</t></r></p></txbxContent>"
    body = f"""<p><pPr><pStyle val="berschrift2"/></pPr><r><t>Plan</t></r></p>
        <sdt><sdtContent><p><pPr><pStyle val="Verzeichnis1"/></pPr><r><t>Plan 1</t></r></p></sdtContent></sdt>
        <p><del><r><delText>old </delText></r></del><ins><r><t>new </t></r></ins><r><rPr><vanish/></rPr><t>hid</t></r>
        <r><fldChar fldCharType="begin"/></r><r><instrText> HYPERLINK "https://a.</instrText></r>
        <r><instrText>example/"</instrText></r><r><fldChar fldCharType="separate"/></r><r><t>site</t></r>
        <r><fldChar fldCharType="end"/></r><r><Choice>{box}</Choice><Fallback>{box}</Fallback></r></p>"""
    styles = (
        '<s><style styleId="H"><name val="heading 2"/></style><style styleId="berschrift2"><basedOn val="H"/></style>'
    )
    styles += '<style styleId="Verzeichnis1"><name val="toc 1"/><basedOn val="Verzeichnis1"/></style></s>'
    assert text_of(docx(body, styles=styles), "a.docx") == "## Plan\n\nnew [site](https://a.example/)\nBoxed"


def test_a_sheets_empty_rest_costs_nothing():
    filled = (
        '<table-cell number-columns-repeated="2"><p>x</p></table-cell><table-cell number-columns-repeated="16000"/>'
    )
    rest = '<table-row number-rows-repeated="999999999"><table-cell number-columns-repeated="999999999"/></table-row>'
    sheets = f'<table name="A"><table-row>{filled}</table-row>{rest}</table><table name="Empty">{rest}</table>'
    assert text_of(odf("spreadsheet", sheets), "a.ods") == "## A\n\n| x | x |\n| --- | --- |"


def test_rtf_code_pages_and_what_is_not_text():
    source = (
        rb"{\rtf1\ansi\ansicpg1251{\fonttbl{\f1\fcharset128 Mincho;}}{\*\generator X;}{\header Page}{\info{\title T}}"
        rb"\'c4\'e0 {\f1\'93\'8c} \{a\} {\uc2\u233\'3f\'3f!}{\v hidden}{\pict\bin2 }}}\par b}"
    )
    assert text_of(source, "a.rtf") == "Да 東 {a} é!\n\nb"


@pytest.mark.parametrize(
    ("page", "markdown"),
    [
        ("<p>a<b>b</b>\n c<p># d<br>e &amp; &#" + "9" * 5000 + ";", "ab c\n\n\\# d\ne & \ufffd"),
        (
            "<nav>menu</nav><script>if (a<b) '<p>'</script><!-- x --><p hidden>x<p style='display: none'>x<p>1 < 2",
            "1 < 2",
        ),
        ("<ol start=4><li><p>a<p>b<ul><li>c</ul><li><input type=checkbox checked>d</ol>", "4. a b\n    - c\n5. [x] d"),
        (
            '<a href="/a b" title="x>y">go</a> <a href="javascript:x()">no</a> <img alt=map>',
            "[go](/a%20b) no (image: map)",
        ),
        ("<pre><code class=language-sh>a\n  ```\n</code></pre>", "````sh\na\n  ```\n````"),
        ("<table><tr><th rowspan=2>a<th>b<tr><td>c</table>", "| a | b |\n| --- | --- |\n| a | c |"),
        ("<table><tr><td><h1>Layout</h1>text<td>more</table>", "# Layout\n\ntext\n\nmore"),
        ("<div>" * 5000 + "deep<![bogus", "deep"),
    ],
    ids=range(8),
)
def test_html(page, markdown):
    assert to_markdown(page) == markdown


def test_html_in_the_encoding_that_it_declares():
    page = converted("<meta charset=shift_jis><title>東京</title><p>東京".encode("shift_jis"), "a.html")
    assert (page.title, page.text()) == ("東京", "東京")


TABLE = "| name | cost |\n| --- | --- |\n| Zoë, Jr | 1,5 |\n| Bob | 2 |"
SEMICOLONS = "name;cost\r\nZoë, Jr;1,5\r\nBob;2\r\n"


@pytest.mark.parametrize(
    "data",
    [
        *(SEMICOLONS.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        SEMICOLONS.replace("\r\n", "\r") + ";\r\x1a",
        "sep=;\n" + SEMICOLONS,
        f"```csv\n{SEMICOLONS}```\n",
        f"\x1b[1;32m{SEMICOLONS}\x1b[0m",
        'name, cost,\n\n"Zoë,\nJr", "1,5",\nBob,2,\n,,\n',
    ],
    ids=range(11),
)
def test_csv_as_people_save_it(data):
    assert text_of(data, "a.csv") == TABLE


def test_csv_with_a_title_a_stray_quote_or_one_column():
    assert text_of("Costs, by person\n\n" + SEMICOLONS, "a.csv") == "Costs, by person\n\n" + TABLE
    assert text_of('a,b\n1,"open\n2,x\n3,"y"', "a.csv").endswith("| 1 | open |\n| 2 | x |\n| 3 | y |")
    assert text_of("name\nA, Jr\nB\nC", "a.csv") == "| name |\n| --- |\n| A, Jr |\n| B |\n| C |"


def test_many_lines_above_a_header_stay_above_the_table():
    about = "".join(f"Account {n};DE{n}\n" for n in range(9))
    assert "Account 8 DE8\n\n| a | b | c | d | e |\n| --- |" in text_of(about + "\na;b;c;d;e\n1;2;3;4;5", "bank.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["export.xls", "export.csv"])
def test_a_web_page_that_calls_itself_a_sheet(name, encoding):
    page = '<meta charset="utf-8"><table><tr><th>name<th>cost<tr><td>Zoë, Jr<td>1,5<tr><td>Bob<td>2</table>'
    assert text_of(page.encode(encoding), name) == TABLE


@pytest.mark.parametrize("name", ["sources/handbook.md", "sources/budget.csv", "pandoc/handbook.html"])
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-le", "\r")])
def test_a_text_as_other_systems_save_it(name, encoding, ending):
    text = (FIXTURES / name).read_text(encoding="utf-8")
    assert text_of(f"\n{text}\n\n".replace("\n", ending).encode(encoding), name) == fixture(name)


def test_text_in_an_old_code_page_is_flagged():
    assert "save it as UTF-8" in converted("Привет, мир".encode("cp1251"), "a.txt").warning
    assert converted("Café crème".encode("cp1252"), "a.txt").warning == converted("ÀÉÎÕ", "a.txt").warning == ""


def test_markdown_gets_marked_headings_and_its_front_matter_as_text():
    page = converted("---\ntitle: Plan\npinned: true\n---\nOne\n===\n\n```\n\nx\n---\n```\n", "a.md")
    assert (page.title, page.text()) == (
        "Plan",
        "# One\n\n```\n\nx\n---\n```\n\n```yaml\ntitle: Plan\npinned: true\n```",
    )


def test_words_own_list_styles_nest():
    look = '<pPr><numPr><numId val="1"/></numPr></pPr>'
    styles = "".join(f'<style styleId="{n}"><name val="List Bullet{n}"/>{look}</style>' for n in ("", " 2"))
    body = "".join(f'<p><pPr><pStyle val="{n}"/></pPr><r><t>item</t></r></p>' for n in ("", " 2"))
    assert text_of(docx(body, styles=f"<s>{styles}</s>"), "a.docx") == "- item\n    - item"
