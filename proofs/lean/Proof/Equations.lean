import Proof.Notation
/-!
# Equations 1 to 17, in three readings

These follow `compiler/negation/equations.py` and `proofs/lemmas/readings.py`. Where the paper has a
formula with a free variable, here is a function of a term.
-/

/-- As printed; with the counts that stand for positions read as integers; and with every repair. -/
inductive Reading | printed | integers | repaired deriving DecidableEq

/-- Q′, or β(Q′): what an atom about p′ says of the position that a term names. -/
abbrev Reader := Formula → Term → Formula

namespace Paper
open Var
variable (R : Reading) (S : Setting) (T : Label → Textbook)

/-- I(x), which is new: x is one of 1, …, w. -/
def whole (x : Term) := anyIn 1 S.w fun i => x ≐ nat i
/-- What the integer reading adds to Equations 11 to 15. -/
def guard (φ : Formula) : Formula := if R = .printed then .top else φ

def agreesWithLabel (says : Label → Formula) :=
  allOf ([.E, .N, .C].map fun x => .iff (says x) (existsExactly (nat 1) .p (.Q [.label x] .p)))

/-- Equation 1. Repaired: φₓ does not count the label. -/
def S_T := agreesWithLabel fun x => (T x).around fun i => existsExactly (z i) .p <|
  if R = .repaired then (T x).body i ⋏ ∼(.Q labelSymbols .p) else (T x).body i

/-- Equation 3. Repaired: a is reduced. -/
def MODC (b a : Nat) (x : Term) :=
  anyIn 0 S.w fun y => x ≐ nat (y * b + if R = .repaired then a % b else a)

/-- Equation 5. Without f there is one copy of σₚ, not p. -/
def Q' : Reader := fun atom p => existsExactly (if S.padded then p else nat 1) .p' <|
  atom ⋏ anyIn 1 S.w fun i => .MOD i S.w .p' ⋏ p ≐ nat i

def unreserved : Formula := if S.reserved = [] then .top else ∼(.Q S.reserved .p')

/-- α, just before Equation 5. Repaired: p is inside σ. -/
def α (read : Reader) (φ : Formula) (p : Term) :=
  (if R = .repaired then read (unreserved S) p else .top) ⋏ φ.replace (leaf := id) fun
    | .Q symbols _ => read (.Q symbols .p') p
    | .MOD residue modulus _ => MODC R S modulus residue p
    | atom => atom

/-- Equations 6a to 6e: the predicate holds of i different values. -/
def E₃ (i : Nat) (holds : Term → Formula) := existsAll ((upto 1 i).map m) <|
  (allIn 1 i fun j => holds (m j) ⋏ if R = .printed then m j ≼ nat S.w else whole S (m j)) ⋏
  allIn 1 (i - 1) fun a => allIn (a + 1) i fun b => m a ≭ m b

/-- Equation 6f: it holds of at least z values. -/
def E (z : Var) (holds : Term → Formula) := anyIn 0 S.w fun i => E₃ R S i holds ⋏ z ≐ nat i

/-- Equation 7, and likewise 15d with 15e: it holds of exactly z values. -/
def exactly (z : Var) (holds : Term → Formula) := E R S z holds ⋏ ∼(.ex y (y ≻ z ⋏ E R S y holds))

/-- Equation 8. -/
def A (read : Reader) (φ : Textbook) := φ.around fun i => exactly R S (z i) (α R S read (φ.body i))

/-- Equation 9a. Every reading has ηₖ₊₁ for ηₖ, as η₀ does not exist. -/
def ψη (η : Word) (i : Term) := allOf (η.zipIdx.map fun (ηₖ, kth) => Q' S (.Q [ηₖ] .p') (i + nat kth))

/-- Equation 10a: a prefix starts at i. -/
def ψ (i : Term) := anyOf (S.N.map fun η => ψη S η i)

/-- Equations 9b and 10b: a prefix runs from i to j. -/
def ψ' (i j : Term) := anyOf (S.N.map fun η => ψη S η i ⋏ j ≐ i + nat η.length - nat 1)

/-- Equation 11: prefixes cover the positions from i to j. -/
def ρ (i j : Term) : Formula := .all k <| .implies (allOf [guard R (whole S k), i ≼ k, k ≼ j]) <|
  existsAll [a, b] (allOf [i ≼ a, a ≼ k, k ≼ b, b ≼ j, ψ' S a b])

/-- What Equation 12 denies: they cover a wider span from position 2 on. -/
def rival := existsAll [a', b'] <| allOf [
  guard R (whole S a' ⋏ whole S b'),
  a' ≻ nat 1 ⋏ ((a' ≼ i ⋏ b' ≻ j) ⋎ (a' ≺ i ⋏ b' ≽ j)),
  ρ R S a' b']

/-- What Equations 13 and 15g share: the run is from i to j. Repaired: j ≥ i, for j > i. -/
def span := allOf <| [
  guard R (whole S i ⋏ whole S j),
  (if R = .repaired then j ≽ i else j ≻ i) ⋏ i ≻ nat 1,
  ρ R S i j ⋏ ∼(rival R S)] ++ S.separator.toList.map fun a => Q' S (.Q [a] .p') (.var i - nat 1)

/-- Equation 13. -/
def F₁ (x : Label) := ∼(existsAll [i, j] (span R S)) ⋏ A R S (Q' S) (T x)

/-- Equation 14. -/
def β : Reader := fun atom z =>
  (z ≺ i ⋏ Q' S atom z) ⋎ (z ≽ i ⋏ Q' S atom (z + (.var j - .var i) + nat 1))

/-- Equations 15a to 15f. -/
def γ (x : Label) : Formula := .ex n <|
  exactly R S n (fun k => allOf [i ≼ k, k ≼ j, ψ S k]) ⋏
  ((MODC R S 2 1 n ⋏ A R S (β S) (T (G x))) ⋎ (MODC R S 2 0 n ⋏ A R S (β S) (T x)))

/-- Equation 15g. -/
def F₂ (x : Label) := existsAll [i, j] (span R S ⋏ γ R S T x)

/-- Equation 16. -/
def F (x : Label) := F₁ R S T x ⋎ F₂ R S T x

/-- Equation 17. -/
def S_T' := agreesWithLabel (F R S T)

end Paper

open Paper in
def Reading.equations (R : Reading) : Equations where
  S_T := S_T R
  Q' S a := Q' S (.Q [a] .p')
  Aᵢ S i φ := exactly R S (.z i) (α R S (Q' S) φ)
  A S := A R S (Q' S)
  ρ := ρ R
  F₁ := F₁ R
  A' S := A R S (β S)
  F₂ := F₂ R
  F := F R
  S_T' := S_T' R
