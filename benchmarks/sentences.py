"""The sentences that several benchmarks run."""

MAJORITY = "#a > #b"
TWO_MODS = "#p[MOD^0_2(p) and Q_a(p)] > #p[MOD^1_3(p) and Q_b(p)]"
DYCK = "#a = #b and forall p. #q<=p[Q_a(q)] >= #q<=p[Q_b(q)]"
