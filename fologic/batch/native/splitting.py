"""The kernel that finds where a separator parts one long row."""

from llvmlite import ir

from fologic.batch.native.code import WORD, Code, RowLayout
from fologic.batch.native.reading import STEP, Band, TokenStep
from fologic.batch.plan import TokenRun


def render(layout: RowLayout, separator: int) -> Code:
    """It fills `out` with the separators' places, as many as there is `room` for."""
    code = Code(layout, "room")
    band, found = Band(code, WORD(0), STEP), code.variable(WORD(0))
    with code.counting(code.given["width"], STEP) as column:
        step = TokenStep(band, column, separator + 1, is_full=False)
        left = code.variable(
            code.and_(step.among([TokenRun(separator, separator, 1)]), step.inside)
        )
        with code.loop(WORD(0)) as (_, only_while):
            word, index = code.load(left), code.load(found)
            only_while(code.icmp_unsigned("!=", word, WORD(0)))
            only_while(code.icmp_unsigned("<", index, code.given["room"]))
            place = code.add(column, code.intrinsic("cttz", word, ir.IntType(1)(1)))
            code.write(code.at(code.given["out"], index, 8), place)
            code.increase(found, WORD(1))
            code.store(code.and_(word, code.sub(word, WORD(1))), left)
    return code.finish()
