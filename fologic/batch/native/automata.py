"""The kernel that runs an automaton. It is given the tables, so patterns share its code."""

from llvmlite import ir

from fologic.batch.native.code import WORD, Code, RowLayout, Value

_ENTRY = ir.IntType(32)


def render(layout: RowLayout, stride: int, width: int) -> Code:
    """It fills `out` with the state in which each row ends, or which is `dead`.

    One look-up in `leaps` takes `stride` tokens, whose letters are digits in base `width`. The
    last letter pads a row, and tokens from `limit` on are alike.
    """
    code = Code(layout, "*letters limit *leaps dead")
    given = code.given

    def entry(table: str, index: Value) -> Value:
        return code.zext(code.read(code.at(given[table], index, 4), _ENTRY), WORD)

    with code.counting(given["height"]) as index:
        row, length = code.row(index), code.length(index)
        state, last = code.variable(WORD(0)), code.sub(length, WORD(1))

        def leap(column: Value, *, is_full: bool) -> None:
            digits = WORD(0)
            for place in (code.add(column, WORD(k)) for k in range(stride)):
                safe = place if is_full else code.intrinsic("umin", place, last)
                token = code.token(row, safe)
                letter = entry("letters", code.intrinsic("umin", token, given["limit"]))
                letter = code.select(code.icmp_unsigned("==", place, safe), letter, WORD(width - 1))
                digits = code.at(letter, digits, width)
            code.store(entry("leaps", code.add(code.load(state), digits)), state)

        full = code.and_(length, WORD(-stride))
        with code.loop(WORD(0), stride) as (column, only_while):
            only_while(code.icmp_signed("<", column, full))
            only_while(code.icmp_signed("!=", code.load(state), given["dead"]))
            leap(column, is_full=True)
        with code.if_then(code.icmp_signed("<", full, length)):
            leap(full, is_full=False)
        code.write(code.at(given["out"], index, 8), code.load(state))
    return code.finish()
