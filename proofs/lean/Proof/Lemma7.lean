import Proof.Lemma5
import Proof.Lemma6
/-! # Lemma 7: F₂ finds the run, counts its prefixes, and flips the label if they are odd -/
open Paper Classical
variable {S : Setting} {s P H : Word} {η : List Word} {c : Var → Rat} {π : Position → Nat}
  {T : Label → Textbook} {x : Label}

/-- The run is the only span, and the empty run is none. -/
theorem Row.span_iff {i j} (row : Row S P η H) :
    Span S (P ++ η.flatten ++ H) i j ↔ η ≠ [] ∧ i = P.length + 1 ∧ j = P.length + η.flatten.length := by
  have cover := row.runAt.covers
  have := row.premise_pos; have := row.length_le
  -- A span that touches the run cannot leave it, as some prefix would cross its edge.
  have within {i j} (two : 1 < i) (ij : i ≤ j) (h : Covers S.N (P ++ η.flatten ++ H) i j)
      (x : P.length ≤ j) (y : i ≤ P.length + η.flatten.length + 1) :
      P.length < i ∧ j ≤ P.length + η.flatten.length := by
    obtain ⟨_, _, _, _, _, _, first⟩ := h (max i P.length) (by omega) (by omega)
    obtain ⟨_, _, _, _, _, _, last⟩ := h (min j (P.length + η.flatten.length + 1)) (by omega) (by omega)
    have := row.touching (by omega) first (by omega) (by omega)
    have := row.touching (by omega) last (by omega) (by omega)
    omega
  rw [← row.run_pos]
  constructor
  · rintro ⟨two, ij, _, h, maximal, follows⟩
    have touches : P.length ≤ j ∧ i ≤ P.length + η.flatten.length + 1 := by
      cases e : S.separator with
      | some sep => have := (row.separator_at e (by omega)).1 (follows sep e); omega
      | none =>
        obtain ⟨_, _, _, _, _, _, o⟩ := h i (by omega) ij
        have := row.inside e (by omega) o; omega
    have := within two ij h touches.1 touches.2
    exact byContradiction fun _ => maximal ⟨_, _, by omega, by omega, by omega, by omega, by omega, cover⟩
  · rintro ⟨_, rfl, rfl⟩
    refine ⟨by omega, by omega, by omega, cover, fun ⟨a, b, two, _, _, _, _, h⟩ => ?_,
      fun sep e => (row.separator_at e row.premise_pos).2 rfl⟩
    have := within two (by omega) h (by omega) (by omega); omega

theorem sat_γ (row : Row S P η H) (h : Legible S s (P ++ η.flatten ++ H)) (ok : ∀ x, (T x).Valid S.reserved)
    (hi : c .i = (P.length + 1 : Nat)) (hj : c .j = (P.length + η.flatten.length : Nat)) :
    sat s c π (γ .repaired S T x) ↔ P ++ H ⊨ (T (G^[η.length] x)).sentence := by
  let Starts k := (P.length < k ∧ k ≤ P.length + η.flatten.length) ∧
    ∃ θ ∈ S.N, At (P ++ η.flatten ++ H) θ k ∧ True
  have total : tally Starts S.w = η.length := by
    rw [← Rat.natCast_inj, row.runAt.tally_starts _ row.conditionN (by have := row.length_le; omega)]
    clear row h hj Starts; induction η <;> simp_all [Rat.add_comm]
  have means : Means S s c (fun k => allOf [Var.i ≼ k, k ≼ Var.j, ψ S k]) Starts := by
    intro d π t k di dj k1 _ e
    simp [Starts, sat_ψ h k1 e, e π, di, dj, hi, hj, -Rat.natCast_add, -List.length_flatten, and_assoc, Nat.succ_le_iff]
  have counted (n) := sat_exactly (R := .repaired) (π := π) (z := .n) (by simp)
    (means.at (d := update c .n n) rfl rfl) (by simp)
  have says (n x) := sat_A (π := π)
    (reads_β (c := update c .n n) row h.toEncodes hi (by rwa [List.length_append])) (ok x)
  have parity (a) := sat_MODC (S := S) (s := s) (c := update c .n η.length) (π := π) (t := Var.n) (b := 2) (a := a)
    (total ▸ tally_le ..) rfl
  simp only [γ, sat, sat_and, sat_or, counted, says, total, update_same, exists_eq_left, parity, repeat_G]
  rcases Nat.mod_two_eq_zero_or_one η.length with e | e <;> simp [e]

theorem sat_F₂ (row : Row S P η H) (h : Legible S s (P ++ η.flatten ++ H)) (ok : ∀ x, (T x).Valid S.reserved) :
    sat s c π (F₂ .repaired S T x) ↔ η ≠ [] ∧ P ++ H ⊨ (T (G^[η.length] x)).sentence := by
  simp only [F₂, sat_exists₂, sat_and, sat_span h, row.span_iff]
  constructor
  · rintro ⟨_, _, ⟨_, _, hi, hj, run, rfl, rfl⟩, says⟩
    exact ⟨run, (sat_γ row h ok hi hj).1 says⟩
  · exact fun ⟨run, says⟩ => ⟨(P.length + 1 : Nat), (P.length + η.flatten.length : Nat),
      ⟨_, _, rfl, rfl, run, rfl, rfl⟩, (sat_γ row h ok rfl rfl).2 says⟩

theorem lemma7 : ∀ S P η H, Lemma7 Reading.repaired.equations S P η H :=
  fun _ _ _ _ _ _ ok row run =>
    (sat_F₂ row ((encodes_input row.fits).legible row.valid row.conditionN) ok).trans (and_iff_right run)
