import Proof.Evaluator.Evaluate
import Proof.Lemma8
import Proof.Prefixes
import Proof.Scaling.Theorem
/-! # The hypotheses of each theorem can be met, and its conclusion then says something -/
open Paper
namespace Examples
abbrev a := Symbol.token 0
abbrev b := Symbol.token 1
abbrev c := Symbol.token 2
abbrev d := Symbol.token 3
abbrev bar := Symbol.token 4

def relation : Label → Relation | .E => .eq | .N => .lt | .C => .gt

/-- E if exactly one odd position holds no b, N if none does, and otherwise C. -/
def T (x : Label) : Textbook :=
  ⟨1, fun _ => ∼(.Q [b] .p) ⋏ .MOD 1 2 .p, .compare (relation x) (.var (.z 1)) (nat 1)⟩

abbrev paper : Setting := { w := 9, N := [[a, b], [c]], labelled := true }
abbrev lean : Setting := { paper with separator := bar, padded := false }

theorem valid (x) : (T x).Valid paper.reserved ∧ (T x).Valid lean.reserved := by cases x <;> decide
theorem row : Row paper [d] [[a, b], [c], [a, b]] [d] := by constructor <;> decide
/-- With a separator, the premise may hold a prefix. -/
theorem separated : Row lean [d, c, bar] [[c]] [d] := by constructor <;> decide

example : f 9 [d, a] ⊨ Q' paper (.Q [a] .p') (nat 2) :=
  (lemma1 .repaired paper [d, a] a 2 (by decide) (by decide) (by decide)).2 rfl

example : f 9 [d, a, d] ⊨[fun _ => 2] Reading.repaired.equations.Aᵢ paper 1 ((T .E).body 1) :=
  (lemma2 paper [d, a, d] _ 1 _ (by decide) (by decide)).2 (by decide +kernel)

example : f 9 [d, a] ⊨ A .repaired paper (Q' paper) (T .E) :=
  (lemma3 paper [d, a] _ (by decide) (valid _).1).2 (by decide +kernel)

example : f 9 [d, a, b, c] ⊨ ρ .repaired paper (nat 2) (nat 4) :=
  (lemma4 (R := .repaired) (by simp) paper [d, a, b, c] 2 4 row.valid row.conditionN (by decide) (by decide)
    (by decide) (by decide)).2 ⟨[[a, b], [c]], by decide⟩

example : f 9 [c, d] ⊨ F₁ .repaired paper T .E :=
  (lemma5 paper [c, d] T .E (valid · |>.1) row.valid row.conditionN (by decide) (by decide)).2 (by decide +kernel)

example : f 9 [d, a, b, c, a, b, d] ⊨[update (fun _ => 6) .i 2] A .repaired paper (β paper) (T .E) :=
  (lemma6 _ _ _ _ _ _ (valid _).1 row rfl rfl).2 (by decide +kernel)

example : f 9 [d, a, b, c, a, b, d] ⊨ F₂ .repaired paper T .C :=
  (lemma7 _ _ _ _ T .C (valid · |>.1) row (by simp)).2 (by decide +kernel)

example : f 9 [d, a, b, c, a, b, d] ++ [.label .C] ⊨ S_T' .repaired paper T :=
  (lemma8 _ _ _ _ T .E (valid · |>.1) row rfl).2 (by decide +kernel)

example : f 9 [d, a, b, c, a, b, d] ⊨ F .repaired paper T .C :=
  (theorem1 _ _ _ _ T .C (valid · |>.1) row).2 (by decide +kernel)

example : [d, c, bar, c, d] ⊨ F .repaired lean T .E :=
  (theorem1 _ _ _ _ T .E (valid · |>.2) separated).2 (by decide +kernel)

/-- The same classifier, in fologic's normal form. -/
def normal (x : Label) : Formula := .compare (relation x) (.count .p (.MOD 1 2 .p) ⟨[(b, 0)], 1⟩) (nat 1)

/-- This string has two runs, so it is no row. Only the first is deleted. -/
example : f 9 [d, c, d, b, c] ⊨ Scaling.sentence paper [] normal .C ↔ [d, d, b, c] ⊨ normal .E :=
  Scaling.scales paper [] normal [d, c, d, b, c] .C (fun _ => rfl) row.valid row.conditionN (by decide)

example : lean.strip [d, c, bar, c, d] = [d, c, bar, d] := separated.strips.1

example : ConditionN paper.N := ((checkPrefixes_iff _).1 (by decide)).2
example : ¬ checkPrefixes [[a, b], [b, c]] := by decide
end Examples
