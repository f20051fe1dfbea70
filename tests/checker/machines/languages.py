"""Families of sentences with order."""

CONTAINS_AB = "(exists p. Q_b(p) and Q_a(p-1))"
ANBN = "(#a = #b and not exists p. Q_a(p) and Q_b(p-1))"
ANBN_BY_HALVES = "(#a = #b and forall p. Q_a(p) <-> 2*#q<=p[true] <= #q[true])"
ANBNCN = (
    "(#a = #b = #c and forall p. (Q_a(p) -> forall q<p. Q_a(q)) and (Q_b(p) -> #q<p[Q_c(q)] = 0))"
)


def dyck(pair="ab", deepest=None):
    depth = "#q<=p[Q_{}(q)] - #q<=p[Q_{}(q)]".format(*pair)
    bound = f" <= {deepest}" if deepest else ""
    return f"(#{pair[0]} = #{pair[1]} and forall p. 0 <= {depth}{bound})"


def shuffle_dyck(symbols):
    return f"({' and '.join(dyck(symbols[i : i + 2]) for i in range(0, len(symbols), 2))})"


def alternations(depth):
    """Has abab… of this length as a subsequence."""
    sentence = "true"
    for level in range(depth):
        own, outer = "pq"[level % 2], "qp"[level % 2]
        span = f"<{outer}" * (level < depth - 1)
        sentence = f"exists {own}{span}. Q_{'ab'[level % 2]}({own}) and {sentence}"
    return f"({sentence})"


def changes(depth):
    """The same over a and b, by counting."""
    change = "Q_a(p) and Q_b(p-1) or Q_b(p) and Q_a(p-1)"
    return f"(#p[(exists q<p. Q_a(q)) and ({change})] >= {depth - 1})"
