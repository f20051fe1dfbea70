import Proof.Lemma7
/-! # Theorem 1: F₁ decides a row with no run, and F₂ every other -/
open Paper Classical
variable {S : Setting} {s P H : Word} {η : List Word} {c : Var → Rat} {π : Position → Nat}
  {T : Label → Textbook} {x : Label}

theorem sat_F (row : Row S P η H) (h : Encodes S s (P ++ η.flatten ++ H)) (ok : ∀ x, (T x).Valid S.reserved) :
    sat s c π (F .repaired S T x) ↔ P ++ H ⊨ (T (G^[η.length] x)).sentence := by
  have h := h.legible row.valid row.conditionN
  simp only [F, sat_or, sat_F₁ h (ok x), sat_F₂ row h ok, row.span_iff]
  cases η <;> simp [Nat.repeat]

theorem theorem1 : ∀ S P η H, Theorem1 Reading.repaired.equations S P η H :=
  fun _ _ _ _ _ _ ok row => sat_F row (encodes_input row.fits) ok
