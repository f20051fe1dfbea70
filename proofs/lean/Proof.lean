import Proof.Counterexamples
import Proof.DataSets
import Proof.Examples

/-- Everything in `Statements.lean`, for the formulas that `Tie.lean` prints. -/
theorem claims : Claims Reading.printed.equations Reading.integers.equations Reading.repaired.equations
    Scaling.sentence checkPrefixes evaluate where
  paper := ⟨lemma1 _, lemma2, lemma3, lemma4 nofun, lemma5, lemma6, lemma7, lemma8, theorem1⟩
  scales := Scaling.scales
  strips _ _ _ _ := Row.strips
  prefixes := checkPrefixes_iff
  as_printed := open Counterexamples in
    ⟨refuted nofun (lemma4_printed (footnote9_single nofun)), lemma4_printed row.conditionN⟩
  over_integers := ⟨Counterexamples.refuted nofun Counterexamples.lemma4_overlap, lemma4 nofun⟩
  no_T' := ⟨DataSets.contradictory, DataSets.consistent⟩
  evaluates := evaluate_iff
