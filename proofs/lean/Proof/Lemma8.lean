import Proof.Theorem1
/-! # Lemma 8: the same, with the label at the end of the string -/
open Paper Classical
variable {S : Setting} {s σ : Word} {c : Var → Rat} {π : Position → Nat} {L : Label}

def Unlabelled (s : Word) := ∀ x, .label x ∉ s

theorem Setting.Fits.unlabelled (fits : S.Fits σ) (labelled : S.labelled) : Unlabelled σ :=
  fun x m => fits.2 _ m (by cases x <;> simp [Setting.reserved, labelSymbols, labelled])

theorem Unlabelled.input (h : Unlabelled σ) : Unlabelled (S.input σ) := by
  unfold Setting.input; split
  · intro x m; simp [f] at m; obtain ⟨k, _, m⟩ := m; exact h x (List.mem_of_mem_drop m)
  · exact h

theorem sat_agreesWithLabel {says} (h : Unlabelled s) :
    sat (s ++ [.label L]) c π (agreesWithLabel says) ↔ ∀ x, sat (s ++ [.label L]) c π (says x) ↔ L = x := by
  have once (x) : sat (s ++ [.label L]) c π (existsExactly (nat 1) .p (.Q [.label x] .p)) ↔ L = x := by
    rw [sat_existsExactly, tally_eq, List.length_append, List.length_singleton, sumTo, sumTo_zero]
    · by_cases L = x <;> simp [*]
    · intro k _ _
      simpa [List.getElem?_append_left (show k - 1 < s.length by omega)] using
        fun e => h x (List.mem_of_getElem? e)
  simp only [agreesWithLabel, sat_allOf_map, sat, once]
  exact ⟨fun all x => all x (by cases x <;> simp), fun all x _ => all x⟩

theorem sat_S_T {T : Label → Textbook} {reserved} (h : Unlabelled σ) (ok : ∀ x, (T x).Valid reserved) :
    sat (σ ++ [.label L]) c π (S_T .repaired T) ↔ ∀ x, σ ⊨ (T x).sentence ↔ L = x := by
  rw [S_T, sat_agreesWithLabel h]
  refine forall_congr' fun x => iff_congr ?_ Iff.rfl
  rw [sat_sentence (ok x)]
  refine sat_around _ (ok x) fun i m d _ _ => ?_
  rw [sat_existsExactly, if_pos rfl, List.length_append, List.length_singleton, tally,
    if_neg (by cases L <;> simp [labelSymbols]), Nat.add_zero, tally_congr]
  · exact eq_comm
  · intro k _ _
    have same := List.getElem?_append_left (l₂ := [.label L]) (show k - 1 < σ.length by omega)
    rw [sat_and, sat_local (τ := σ) ((ok x).1 i m) same]
    refine and_iff_left fun ⟨a, e, label⟩ => ?_
    have := List.mem_of_getElem? (same.symm.trans e)
    simp [labelSymbols] at label
    rcases label with rfl | rfl | rfl <;> exact h _ this

theorem lemma8 : ∀ S P η H, Lemma8 Reading.repaired.equations S P η H := by
  intro S P η H T L ok row labelled
  have encodes (x) := (encodes_input row.fits).append (r := [.label x])
    (by cases x <;> simp [Setting.reserved, labelSymbols, labelled])
  have twice (x) : G^[η.length] (G^[η.length] x) = x := by simp only [repeat_G]; split <;> cases x <;> rfl
  simp only [Reading.equations, S_T', sat_agreesWithLabel (row.fits.unlabelled labelled).input,
    sat_F row (encodes _) ok, sat_S_T (row.fits_plain.unlabelled labelled) ok]
  constructor <;> intro all x <;> have := all (G^[η.length] x) <;> grind
