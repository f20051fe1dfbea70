import Proof.Counterexamples
import Proof.DataSets
import Proof.Examples

/-- Everything in `Statements.lean`, for the formulas that `Tie.lean` prints. -/
theorem claims : Claims Reading.printed.equations Reading.integers.equations Reading.repaired.equations
    Scaling.sentence checkPrefixes evaluate where
  paper S := ⟨fun σ => ⟨lemma1 _ S σ, lemma2 S σ, lemma3 S σ, lemma4 (R := .repaired) nofun S σ, lemma5 S σ⟩,
    fun P η H => ⟨lemma6 S P η H, lemma7 S P η H, lemma8 S P η H, theorem1 S P η H⟩⟩
  scales := Scaling.scales
  strips _ _ _ _ := Row.strips
  prefixes := checkPrefixes_iff
  as_printed := open Counterexamples in
    ⟨refuted nofun, lemma4_printed (footnote9_single nofun), lemma4_printed row.conditionN⟩
  over_integers := ⟨Counterexamples.refuted nofun, Counterexamples.lemma4_overlap, lemma4 nofun⟩
  no_T' := ⟨DataSets.contradictory, DataSets.consistent⟩
  evaluates := evaluate_iff
