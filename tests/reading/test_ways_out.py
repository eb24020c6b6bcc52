"""Each way out that a refusal offers is followed, with the values that the message gives."""

import re

import pytest

HEADER, BODY = "soil,depth,cost,grows\n", "clay,34,61.5,no\nsand,51,82.25,yes\nclay,47,70.1,no\n"
CLEAN = HEADER + BODY
WORDS = "soil,light\nclay,sun\nsand,shade\n"
ORANGE = "soil\tgrows\tlight\n{}\n{}\nclay\tno\tsun\nsand\tyes\tsun\nclay\tno\tshade\n"
SPACES = BODY.replace(",", " ")

# A file, the cause, and for each way out: its words in the message, the options, the rows read.
CASES = {
    "long row": (
        CLEAN + "a,2,3,no,x\n",
        "line 5 has 5 cell",
        [("add 5 to `skip`", {"skip": 5}, 3)],
    ),
    "title that splits": (
        "My plants\nsoil light grows\nclay sun no\n",
        "line 2 has 3 cell",
        [("`header` to its first line", {"header": 2}, 1)],
    ),
    "total": (
        CLEAN + "Total,15,,\n",
        "line 5 looks like a total",
        [
            ("add 5 to `skip`", {"skip": 5}, 3),
            ("'soil' in `categories`", {"categories": "soil"}, 4),
        ],
    ),
    "total with a label": (
        CLEAN + "Total,132,73.65,all\n",
        "line 5 looks like a total",
        [
            ("add 5 to `skip`", {"skip": 5}, 3),
            ("'soil' in `categories`", {"categories": "soil"}, 4),
        ],
    ),
    "subtotals": (
        HEADER + (BODY + "Subtotal,132,213.85,\n") * 2 + "North total,1,2,\n" + BODY,
        "line 5 looks like a total",
        [
            ("add 5, 9, 10 to `skip`", {"skip": [5, 9, 10]}, 9),
            ("'soil' in `categories`", {"categories": "soil"}, 12),
        ],
    ),
    "footnote": (
        CLEAN + "\nSource: us,,,\n",
        "line 6 looks like a total or a footnote",
        [
            ("add 6 to `skip`", {"skip": 6}, 3),
            ("'soil' in `categories`", {"categories": "soil"}, 4),
        ],
    ),
    "wide title": (
        "Plants, Bed 3, May, 2024\n" + CLEAN,
        "line 1 may be a title",
        [("`header` to 2", {"header": 2}, 3), ("add 2 to `skip`", {"skip": 2}, 3)],
    ),
    "units": (
        HEADER + ",cm,€,\n" + BODY,
        "line 2 looks like a header",
        [
            ("add 2 to `skip`", {"skip": 2}, 3),
            ("`header` to 2", {"header": 2, "categories": ["column_1", "column_4"]}, 3),
        ],
    ),
    "odd first row": (
        "soil,light\npeat,dark\n" + "clay,sun\nsand,shade\n" * 2,
        "line 1 may be a title",
        [("`header` to 1", {"header": 1}, 5), ("add 2 to `skip`", {"skip": 2}, 4)],
    ),
    "commas inside cells separated by spaces": (
        "soil light\nclay,loam sun\nsand,peat shade\n",
        "may be a title above cells separated by ','",
        [("`header` to the line", {"header": 1}, 2), ("`header` to the line", {"header": 2}, 1)],
    ),
    "no header": (
        BODY,
        "line 1 looks like data",
        [("`header` to 0", {"header": 0}, 3), ("such as 1", {"header": 1}, 2)],
    ),
    "title and no header": (
        "Plants\n\n" + BODY,
        "line 3 looks like data",
        [("`header` to 0 and add any title to `skip`", {"header": 0, "skip": "1-2"}, 3)],
    ),
    "duplicate names": (
        "clay,clay\nsand,sun\n",
        "duplicate name",
        [("`header` to the line that names the columns (0", {"header": 0}, 2)],
    ),
    "header again": (
        WORDS + WORDS,
        "comes again in line 4",
        [("add 4 to `skip`", {"skip": 4}, 4), ("`header` to 1", {"header": 1}, 5)],
    ),
    "header again among numbers": (
        CLEAN * 3,
        "comes again in line 5",
        [
            ("add 5, 9 to `skip`", {"skip": [5, 9]}, 9),
            ("`header` to 1", {"header": 1, "categories": ["depth", "cost"]}, 11),
        ],
    ),
    "total in the second column": (
        "id,soil,depth\n1,clay,3\n2,sand,4\n,Total,7\n",
        "line 4 looks like a total",
        [
            ("add 4 to `skip`", {"skip": 4}, 2),
            ("'soil' in `categories`", {"categories": "soil"}, 3),
        ],
    ),
    "no name": (
        "a,d,\n1,x,\n2,y,check\n",
        "a column has no name",
        [
            ("'column_3' in `ignore`", {"ignore": "column_3"}, 2),
            ("or `categories`", {"categories": "column_3"}, 2),
        ],
    ),
    "word among numbers": (
        CLEAN + "sand,deep,1.5,no\n",
        "'deep' in line 5",
        [
            ("in `missing`", {"missing": "deep"}, 4),
            ("add its line to `skip`", {"skip": 5}, 3),
            ("in `categories`", {"categories": "depth"}, 4),
        ],
    ),
    "thousands": ("a;d\n1.234;x\n", "ambiguous", [("`decimal` to '.'", {"decimal": "."}, 1)]),
    **{
        f"Orange {roles!r}": (
            ORANGE.format(types, roles),
            "line 2 and the next look like Orange's",
            [
                ("add 2-3 to `skip`, and set `decision`", {"skip": "2-3", "decision": "grows"}, 3),
                ("`header` to 1", {"header": 1}, 4 + bool(roles.strip())),
            ],
        )
        for types, roles in [
            ("d\td\td", "\tclass\t"),
            ("clay sand\tno yes\tshade sun", "\tclass\tmeta"),
            ("discrete\tdiscrete\tstring", "\t\t"),
        ]
    },
    **{
        name: (
            block + rows,
            "are declarations",
            [(f"add 1-{end} to `skip`, and set `header` to 0", {"skip": skip, "header": 0}, 3)],
        )
        for name, block, rows, end, skip in [
            ("LERS", "< a a a d >\n[ soil depth\n cost grows ]\n", SPACES, 3, "1-3"),
            ("Rseslib", "\\beginheader\nsoil nominal\n\\endheader\n", BODY, 3, range(1, 4)),
            ("RSES", "TABLE t\nATTRIBUTES 4\n soil symbolic\nOBJECTS 3\n", SPACES, 4, "1-4"),
        ]
    },
    **{
        encoding: (
            f"soil,{word}\nclay,sun\n".encode(encoding),
            "line 1 is not UTF-8",
            [(encoding, {"encoding": encoding, "decision": word}, 1)],
        )
        for encoding, word in [
            ("gbk", "结果"),
            ("shift_jis", "結果"),
            ("cp1251", "итог"),
            ("cp1250", "třída"),
            ("cp1252", "été"),
            ("utf-16-le", "été"),
        ]
    },
}


@pytest.mark.parametrize("name", CASES)
def test_the_way_out_works(read, name):
    content, cause, ways = CASES[name]
    with pytest.raises(ValueError, match=cause) as error:
        read(content)
    message = str(error.value)
    assert "\n" not in message
    for words, options, rows in ways:
        assert words in message
        assert len(read(content, **options).frame) == rows


def test_every_option_that_a_message_offers_is_followed_in_some_case(read):
    offered, followed = set(), set()
    for content, cause, ways in CASES.values():
        with pytest.raises(ValueError, match=cause) as error:
            read(content)
        offered |= set(re.findall(r"`(\w+)`", str(error.value)))
        followed |= {option for _, options, _ in ways for option in options}
    assert offered == followed
