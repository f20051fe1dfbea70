import Proof.Lemma3
import Proof.Runs
/-! # Lemma 6: β reads the string without its run -/
open Paper
variable {S : Setting} {s P H : Word} {η : List Word} {c : Var → Rat}

theorem reads_β (row : Row S P η H) (h : Encodes S s (P ++ η.flatten ++ H))
    (hi : c .i = (P.length + 1 : Nat)) (hj : c .j = (P ++ η.flatten).length) : Reads S s c (β S) (P ++ H) := by
  refine ⟨row.fits_plain, fun test d π t k di dj k1 _ e => ?_⟩
  clear row; generalize η.flatten = R at *
  simp only [β, sat_or, sat_and]
  rw [sat_Q' h test k1 e, sat_Q' h test (p := k + R.length) (by omega) fun π => by simp [e π, *]; grind]
  simp only [sat, Relation.holds, value, e π, di, hi, Rat.natCast_le_natCast, Rat.natCast_lt_natCast, Stands]
  by_cases before : k < P.length + 1
  · rw [show (P ++ R ++ H)[k - 1]? = (P ++ H)[k - 1]? by
      rw [List.append_assoc, List.getElem?_append_left (by omega), List.getElem?_append_left (by omega)]]
    simp [before]; omega
  · rw [show (P ++ R ++ H)[k + R.length - 1]? = (P ++ H)[k - 1]? by
      rw [List.getElem?_append_right (by simp; omega), List.getElem?_append_right (by omega)]
      congr 1; simp; omega]
    simp [before, k1, Nat.le_of_not_lt before, Nat.le_add_right_of_le k1]

theorem lemma6 : ∀ S P η H, Lemma6 Reading.repaired.equations S P η H :=
  fun _ _ _ _ _ _ ok row hi hj => sat_A (reads_β row (encodes_input row.fits) hi hj) ok
