"""What a document says by its layout or its looks means the same in the text. The markup is as Office writes it."""

import pytest

from crumbs.documents.convert.html import to_markdown
from crumbs.documents.wording import describe_ingest
from tests.documents.samples import FIXTURES, converted, docx, odf, pptx, text_of, unzipped, with_parts, xlsx, zipped

STRUCK = "Deploys are ~~not at all~~ allowed."
BOXES = "- [x] Rotate\n- [ ] Restore"
MERGED = "| Billing | Ann |\n| --- | --- |\n| Billing | Bob |"
ACCEPTED = "its tracked changes were read as accepted"
R = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'


def r(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


def p(runs, format=""):
    return f"<p><pPr>{format}</pPr>{runs}</p>"


def shape(paragraphs):
    return f"<sp><txBody>{paragraphs}</txBody></sp>"


def rtf(body):
    return "{\\rtf1{\\fonttbl{\\f0 Arial;}{\\f1\\fcharset2{\\*\\panose 05}Wingdings;}}" + body + "}"


def read(data):
    """The text without the heading of its slide or sheet."""
    text = text_of(data, "a.html" if data[:1] == "<" else "a")
    return text.removeprefix("## Slide 1\n\n").removeprefix("## S\n\n")


def warnings(data):
    return converted(data, "a.html" if data[:1] == "<" else "a").warnings()


def over(numerator, denominator):
    return f"<f><num>{numerator}</num><den>{denominator}</den></f>"


def power(base, exponent):
    return f"<sSup><e>{base}</e><sup>{exponent}</sup></sSup>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (over(r("3"), r("4")), "3/4"),
        (over(r("a+b"), r("c")), "(a+b)/c"),
        (over(r("1"), r("2a")), "1/(2a)"),
        (over(r("(a)+(b)"), r("(c+d)")), "((a)+(b))/(c+d)"),
        (over(r("a"), over(r("b"), r("c"))), "a/(b/c)"),
        (over(r("distance"), r("time")), "distance/time"),
        (r("2") + over(r("3"), r("4")), "2 3/4"),
        (over(r("1"), r("2")) + r("x"), "(1/2)x"),
        (power(r("10"), r("−6")), "10^-6"),
        (power(r("𝑥"), r("2")) + r("y"), "x^2 y"),
        (power(r("x"), r("2y")), "x^(2y)"),
        (power(over(r("a"), r("b")), r("n")), "(a/b)^n"),
        (f"<sSub><e>{r('x')}</e><sub>{r('i')}</sub></sSub>", "x_i"),
        (f"<rad><deg/><e>{r('x')}</e></rad>", "sqrt(x)"),
        (f"<rad><deg>{r('3')}</deg><e>{r('x')}</e></rad>", "root(3, x)"),
        (
            f"<nary><naryPr><chr val='∑'/></naryPr><sub>{r('i=1')}</sub><sup>{r('n')}</sup><e>{r('i+1')}</e></nary>",
            "sum_(i=1)^n (i+1)",
        ),
        (f"<func><fName>{r('sin')}</fName><e>{r('x')}</e></func>", "sin(x)"),
        (f"<d><e><m><mr><e>{r('a')}</e><e>{r('b')}</e></mr><mr><e>{r('c')}</e><e/></mr></m></e></d>", "[a, b; c, ]"),
        (f"<acc><e>{r('y')}</e></acc>", "hat(y)"),
        (f"{r('x=')}<del>{r('1')}</del><ins>{r('2')}</ins>", "x=2"),
    ],
)
def test_an_equation_of_office(markup, text):
    assert read(docx(p(f"{r('So')}<oMath>{markup}</oMath>{r('.')}"))).removeprefix("So").strip() == f"{text}."


MATHML = "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><msup><mn>10</mn><mn>6</mn></msup></mfrac></math>"
OMML = f"<oMath>{over(r('a+b'), power(r('10'), r('6')))}</oMath>"


@pytest.mark.parametrize(
    "data",
    [
        docx(p(f"<oMathPara>{OMML}</oMathPara>")),
        pptx(f"<AlternateContent><Choice>{shape(f'<p><m>{OMML}</m></p>')}</Choice><Fallback/></AlternateContent>"),
        f"<p>{MATHML}",
        f"<p><span>{MATHML}</span><span class=katex-html>106a+b</span>",
        odf("text", f"<p><frame><object>{MATHML}</object><image/></frame></p>"),
        zipped(unzipped(odf("text", "<p><frame><object href='./O 1'/></frame></p>")) | {"O 1/content.xml": MATHML}),
        rtf(
            r"{\mmath{\*\moMath{\f0{\mf{\mfPr{\mctrlPr\f0 }}{\mnum{\f0{\mr\mscr0\msty2 a+b}}}"
            r"{\mden{\msSup{\me{\mr 10}}{\msup{\mr 6}}}}}}}{\mmathPict{\pict 00}}}"
        ),
    ],
    ids=range(7),
)
def test_an_equation_in_every_format(data):
    assert (read(data), warnings(data)) == ("(a+b)/10^6", [])


def test_the_limits_of_a_sum_in_mathml():
    markup = "<munderover><mo>&sum;</mo><mi>i</mi><mi>n</mi></munderover><msqrt><mi>x</mi></msqrt>"
    assert to_markdown(f"<math><semantics><mrow>{markup}</mrow><annotation>tex</annotation></math>") == (
        "sum_i^n sqrt(x)"
    )


def _struck_in_word(look):
    styles = '<s><style styleId="A"><rPr><strike/></rPr></style><style styleId="B"><basedOn val="A"/></style></s>'
    return docx(p(r("Deploys are ") + r("not ", look) + r("at all ", look) + r("allowed.")), styles=styles)


_PLAIN = '<strike val="0"/>'
_LINE_THROUGH = '<text-properties text-line-through-style="solid"/>'


@pytest.mark.parametrize(
    "data",
    [
        *map(_struck_in_word, ("<strike/>", "<dstrike/>", '<rStyle val="B"/>')),
        docx(
            p(r("Deploys are ", _PLAIN) + r("not at all") + r(" allowed.", _PLAIN), '<pStyle val="A"/>'),
            styles='<s><style styleId="A"><rPr><strike/></rPr></style></s>',
        ),
        pptx(shape(p(f"{r('Deploys are ')}<r><rPr strike='dblStrike'/><t>not at all</t></r>{r(' allowed.')}"))),
        odf(
            "text",
            f"<style name='T' family='text'>{_LINE_THROUGH}</style>"
            "<p>Deploys are <span style-name='T'>not <span>at all</span></span> allowed.</p>",
        ),
        rtf(r"Deploys are {\strike not }{\striked1 at {\b all}} allowed."),
        "<p>Deploys are <s>not <del>at</del></s> <i style='text-decoration: line-through'>all</i> allowed.",
        "<style>/* a */ p, .x{color:red} .c1{text-decoration:line-through}</style>"
        "<p>Deploys are <span class='c0 c1'>not at all</span> allowed.",
    ],
    ids=range(9),
)
def test_struck_out_text_is_marked(data):
    assert read(data) == STRUCK


def test_a_books_style_sheet_strikes_text_out():
    items = "<item id='a' href='a.html'/><item id='b' href='b.css' media-type='text/css'/><itemref idref='a'/>"
    book = {
        "META-INF/container.xml": "<rootfile full-path='book.opf'/>",
        "book.opf": f"<package>{items}</package>",
        "a.html": "Deploys are <b class=old>not at all</b> allowed.",
        "b.css": "b.old { text-decoration-line: line-through }",
    }
    assert read(zipped(book)) == STRUCK


def test_struck_out_cells_are_marked():
    styles = '<s><fonts><font/><font><strike/></font></fonts><cellXfs><xf/><xf fontId="1"/></cellXfs></s>'
    strings = f"<sst><si><r><t>is </t></r>{r('not', '<strike/>')}</si></sst>"
    book = xlsx('<row><c s="1"><v>5</v></c><c t="s"><v>0</v></c></row>', styles=styles, sharedStrings=strings)
    assert read(book).startswith("| ~~5~~ | is ~~not~~ |")
    style = f"<style name='C' family='table-cell'>{_LINE_THROUGH}</style>"
    row = "<table-row><table-cell><p>5</p></table-cell><table-cell><p>6</p></table-cell></table-row>"
    sheet = odf("spreadsheet", f"{style}<table><table-column default-cell-style-name='C'/>{row}</table>")
    assert read(sheet).startswith("| ~~5~~ | 6 |")


def test_an_exponent_that_is_cut_into_runs_stays_whole():
    up = '<vertAlign val="superscript"/>'
    runs = r("10") + r("-", up) + r("6", up) + r(", 2") + r("n", up) + r(", 1") + r("st", up)
    assert read(docx(p(runs))) == "10^-6, 2^n, 1st"


def _word_list(ticked, open, font=""):
    numbering = ""
    for id, bullet in enumerate((ticked, open), 1):
        level = f'<lvl ilvl="0"><numFmt val="bullet"/><lvlText val="{bullet}"/><rPr>{font}</rPr></lvl>'
        numbering += f'<abstractNum abstractNumId="{id}">{level}</abstractNum>'
        numbering += f'<num numId="{id}"><abstractNumId val="{id}"/></num>'
    items = [p(r(text), f'<numPr><numId val="{id}"/></numPr>') for id, text in ((1, "Rotate"), (2, "Restore"))]
    return docx("".join(items), numbering=f"<n>{numbering}</n>")


@pytest.mark.parametrize(
    "data",
    [
        _word_list("☒", "☐"),
        _word_list("\uf0fe", "\uf0a8", '<rFonts ascii="Wingdings"/>'),
        pptx(
            shape(
                p(r("Rotate"), '<buFont typeface="Wingdings"/><buChar char="þ"/>')
                + p(r("Restore"), '<buFont typeface="Wingdings"/><buChar char="q"/>')
            )
        ),
        odf(
            "text",
            "<list-style name='A'><list-level-style-bullet level='1' bullet-char='☑'/></list-style>"
            "<list-style name='B'><list-level-style-bullet level='1' bullet-char='☐'/></list-style>"
            "<list style-name='A'><list-item><p>Rotate</p></list-item></list>"
            "<list style-name='B'><list-item><p>Restore</p></list-item></list>",
        ),
        rtf(r"{\listtext\f1 \'fe\tab}Rotate\par{\listtext\u9744?\tab}Restore\par"),
        "<ul><li><input type=checkbox checked>Rotate<li><input type=checkbox>Restore",
    ],
    ids=range(6),
)
def test_a_checklist(data):
    assert read(data) == BOXES


def _control(state):
    return f'<sdt><sdtPr><checkbox><checked val="{state}"/></checkbox></sdtPr><sdtContent>{r("?")}</sdtContent></sdt>'


def _form_field(state):
    start = f'<fldChar fldCharType="begin"><ffData><checkBox><default val="0"/>{state}</checkBox></ffData></fldChar>'
    return f'<r>{start}</r><r><instrText>FORMCHECKBOX</instrText></r><r><fldChar fldCharType="end"/></r>'


def _rtf_form_field(state):
    return r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres" + state + r"\ffdefres0}}}{\fldrslt}}"


@pytest.mark.parametrize(
    "data",
    [
        docx(p(_control(1) + r("Yes") + _control(0) + r("No"))),
        docx(p(_form_field("<checked/>") + r("Yes") + _form_field("") + r("No"))),
        docx(
            p(
                f'<r><sym font="Wingdings" char="F0FE"/></r>{r("Yes")}'
                f'<r><sym font="Wingdings 2" char="F0A3"/></r>{r("No")}'
            )
        ),
        rtf(f"{_rtf_form_field('1')}Yes{_rtf_form_field('25')}No"),
        rtf(r'{\field{\*\fldinst SYMBOL 254 \\f "Wingdings"}{\fldrslt}}Yes{\f1 o}No'),
        odf(
            "text",
            "<forms><form><checkbox id='a' current-state='checked' label='Yes'/><checkbox id='b'/></form></forms>"
            "<p><control control='a'/><control control='b'/>No</p>",
        ),
    ],
    ids=range(6),
)
def test_boxes_in_a_line(data):
    assert read(data) == "[x] Yes [ ] No"


@pytest.mark.parametrize(
    "data",
    [
        docx(p(r("R"), '<framePr dropCap="drop"/>') + p(r("efunds"))),
        rtf(r"\pard\dropcapli3\dropcapt1 R\par\pard efunds"),
    ],
    ids=["docx", "rtf"],
)
def test_a_drop_cap_joins_its_word(data):
    assert read(data) == "Refunds"


def test_smart_art_is_a_list_in_its_own_order():
    points = "".join(f'<pt modelId="{word}"><t>{p(r(word))}</t></pt>' for word in ("All", "Canary", "Rollout"))
    edges = '<cxn srcId="Rollout" destId="All" srcOrd="1"/><cxn srcId="Rollout" destId="Canary" srcOrd="0"/>'
    edges += '<cxn srcId="All" destId="Canary" type="presOf"/>'
    diagram = f"<dataModel>{points}{edges}</dataModel>"
    reference = f'<relIds {R} r:dm="diagramData"/>'
    outline = "- Rollout\n    - Canary\n    - All"
    assert read(docx(p(f"{r('Order:')}<r><drawing>{reference}</drawing></r>"), diagramData=diagram)) == (
        f"Order:\n\n{outline}"
    )
    slides = with_parts(pptx(f"<graphicFrame>{reference}</graphicFrame>"), "slide.xml", diagramData=diagram)
    assert read(slides) == outline


def _word_row(first, second, cell="", row=""):
    return f"<tr><trPr>{row}</trPr><tc><tcPr>{cell}</tcPr>{p(r(first))}</tc><tc>{p(r(second))}</tc></tr>"


@pytest.mark.parametrize(
    "data",
    [
        docx(
            p(f"<moveFrom>{r('Go')}</moveFrom>", "<rPr><moveFrom/></rPr>")
            + p(r("Ship "), "<rPr><del/></rPr>")
            + p(f"<del>{r('never')}</del><ins>{r('now')}</ins>", "<rPr><ins/></rPr>")
            + p(f"<moveTo>{r('Go')}</moveTo>")
            + f"<tbl>{_word_row('a', 'b', row='<del/>')}</tbl>"
        ),
        rtf(r"{\mvf Go\par}Ship {\deleted\par never}{\revised now\par}{\mvt Go}\par{\deleted a\cell b\cell}\row"),
        odf("text", "<tracked-changes><deletion><p>never</p></deletion></tracked-changes><p>Ship now</p><p>Go</p>"),
    ],
    ids=["docx", "rtf", "odt"],
)
def test_tracked_changes_are_accepted_with_a_warning(data):
    assert (read(data), warnings(data)) == ("Ship now\n\nGo", [ACCEPTED])


def _cell(address, text):
    return f'<c r="{address}" t="inlineStr"><is><t>{text}</t></is></c>'


@pytest.mark.parametrize(
    "data",
    [
        docx(
            "<tbl>"
            + _word_row("Billing", "Ann", "<vMerge val='restart'/>")
            + _word_row("", "Bob", "<vMerge/>")
            + "</tbl>"
        ),
        pptx(
            f"<graphicFrame><tbl><tr><tc>{p(r('Billing'))}</tc><tc>{p(r('Ann'))}</tc></tr>"
            f"<tr><tc vMerge='1'/><tc>{p(r('Bob'))}</tc></tr></tbl></graphicFrame>"
        ),
        xlsx(
            f'<row r="2">{_cell("A2", "Billing")}{_cell("B2", "Ann")}</row><row r="4">{_cell("B4", "Bob")}</row>'
            '<mergeCell ref="A2:A9"/>'
        ),
        odf(
            "spreadsheet",
            "<table><table-row><table-cell number-rows-spanned='2'><p>Billing</p></table-cell>"
            "<table-cell><p>Ann</p></table-cell></table-row>"
            "<table-row><covered-table-cell/><table-cell><p>Bob</p></table-cell></table-row></table>",
        ),
        rtf(r"\trowd\clvmgf\cellx1\cellx2 Billing\cell Ann\cell\row\trowd\clvmrg\cellx1\cellx2\cell Bob\cell\row"),
        "<table><tr><td rowspan=3>Billing<td>Ann<tr><td>Bob<tr><td></table>",
    ],
    ids=["docx", "pptx", "xlsx", "ods", "rtf", "html"],
)
def test_a_merged_cell_labels_each_of_its_rows(data):
    assert read(data) == MERGED


def test_a_merged_cell_labels_no_row_below_it():
    page = "<table><tr><td>a<td rowspan=2>b<tr><td>c<tr><td>d</table>"
    assert read(page).endswith("| c | b |\n| d |  |")


_GRAPHICS = (
    "<r><drawing><docPr/><blip/></drawing><drawing><docPr descr='Map'/><blip/></drawing>"
    "<drawing><chart/></drawing><object><shape><imagedata/></shape><OLEObject/></object></r>"
)


@pytest.mark.parametrize(
    ("data", "left_out"),
    [
        (
            docx(
                p(r("a") + r("b", "<vanish/>") + _GRAPHICS),
                comments="<comments><comment/><comment id='2'/></comments>",
                header=f"<hdr>{p(r('Confidential'))}</hdr>",
                footer=f"<ftr>{p(r('Page 1 of 2'))}</ftr>",
            ),
            "1 chart, 2 comments, 1 embedded object, 1 header or footer, 1 picture without a description, "
            "1 piece of hidden text",
        ),
        (
            with_parts(
                pptx(shape(p(r("a"))) + "<graphicFrame><chart/></graphicFrame>" + "<pic><blip/></pic>" * 2),
                "slide.xml",
                comments="<cmLst><cm/></cmLst>",
            ),
            "1 chart, 1 comment, 2 pictures without a description",
        ),
        (
            with_parts(
                xlsx(
                    f"<row>{_cell('A1', 'a')}</row>"
                    "<oddHeader>&amp;CDraft</oddHeader><oddFooter>&amp;C&amp;A</oddFooter>"
                ),
                "worksheet.xml",
                comments="<comments><comment/></comments>",
                drawing="<wsDr><graphicFrame><chart/></graphicFrame></wsDr>",
            ),
            "1 chart, 1 comment, 1 header or footer",
        ),
        (
            odf("text", "<p>a<annotation><p>b</p></annotation><frame><image/></frame><frame><object-ole/></frame></p>"),
            "1 comment, 1 embedded object, 1 picture without a description",
        ),
        (
            rtf(r"{\header Draft}a{\*\annotation b}{\v c}{\*\shppict{\pict 00}}{\nonshppict{\pict 00}}"),
            "1 comment, 1 header or footer, 1 picture, 1 piece of hidden text",
        ),
        (
            "<p>a<img src=b><img alt=''><iframe></iframe><b hidden>c</b><script>d</script><nav>e</nav>",
            "1 embedded object, 1 picture without a description, 1 piece of hidden text",
        ),
    ],
    ids=["docx", "pptx", "xlsx", "odt", "rtf", "html"],
)
def test_what_is_left_out_is_counted(data, left_out):
    assert warnings(data) == [f"left out {kind}" for kind in left_out.split(", ")]


@pytest.mark.parametrize("name", ["budget.xlsx", "budget.ods", "handbook.docx", "handbook.rtf", "slides.odp"])
def test_a_file_that_loses_nothing_gets_no_warning(name):
    assert warnings((FIXTURES / "libreoffice" / name).read_bytes()) == []


def test_each_file_gets_one_line_of_warnings_and_a_tree_only_a_few(box):
    for number in range(23):
        (box.project / f"{number:02}.html").write_text("<p>a<img src=b><iframe></iframe>")
    result = box.json("ingest", ".")
    assert len(result["warnings"]) == 46
    lines = describe_ingest(result).split("\n")
    assert "Check 00.html: left out 1 embedded object; left out 1 picture without a description." in lines
    assert lines[-2] == "… and 3 more to check, which --json lists."
