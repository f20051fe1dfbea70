"""The logic FOC[+;MOD]."""
