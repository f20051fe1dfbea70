"""`fologic eval` on sentences with order."""

import json


def rows_of(result):
    [explanation] = json.loads(result.stdout)["explanations"]
    return {row["part"]: row["values"] for row in explanation["positions"]}


def test_named_parts_are_shown_at_each_position(cli, tmp_path):
    (path := tmp_path / "p.CR").write_bytes(b'\xef\xbb\xbfn = #"a"\r\nmany = n > 1\r\n')
    result = cli("eval", f"@{path}", "aba", "--explain", "--json")
    assert rows_of(result) == {"n": [1, 1, 2], "many": [False, False, True]}
    text = "let half(r) := #q<=r[Q_a(q)] / 2; let all := #b; exists p. half(p) = all"
    result = cli("eval", text, "aba", "--explain", "--json")
    assert rows_of(result) == {"half": ["1/2", "1/2", 1], "all": [1, 1, 1]}


def test_with_no_names_the_ranges_are_shown(cli):
    result = cli("eval", "exists p. Q_b(p) and Q_a(p-1)", "ab", "--explain", "--json")
    assert rows_of(result) == {"Q_a(p-1)": [False, True], "Q_a(p-1) ∧ Q_b(p)": [False, True]}
    assert cli("eval", "exists p=last. Q_a(p)", "", "a", "--explain").stdout == "false\ntrue\n"


def test_prefixes(cli):
    assert cli("eval", "#a = #b", "ab", "", "--prefixes").stdout == "true false true\ntrue\n"
    result = cli("eval", "exists p. 2#q<=p[true] = #p[true]", "aa", "--prefixes", "--json")
    assert json.loads(result.stdout) == {"verdicts": [[False, False, True]]}
