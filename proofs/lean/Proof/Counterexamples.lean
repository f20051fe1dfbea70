import Proof.Evaluator.Evaluate
import Proof.Lemma8
/-!
# What fails before the repairs

One gap breaks every lemma that counts, in both readings: α does not ask that a position is inside
σ, so A finds w positions in every string. Lemma 4 fails for other causes, one in each reading.
-/
open Paper
open Small (a b setting overlapping)
namespace Counterexamples
variable {R : Reading} {S : Setting} {s : Word} {c : Var → Rat} {π : Position → Nat} {read : Reader}

/-! ## Padding is counted -/

theorem counts_padding {i} (unrepaired : R ≠ .repaired) :
    sat s c π (exactly R S (.z i) (α R S read .top)) ↔ c (.z i) = S.w := by
  refine sat_exactly_of_E₃ (by simp) (Nat.le_refl _) fun {d n} _ _ nw => iff_of_true ?_ nw
  let e : Var → Rat := fun | .m j => if j ∈ upto 1 n then j else d (.m j) | v => d v
  have em (j) (j1 : 1 ≤ j) (jn : j ≤ n) : e (.m j) = j := if_pos (mem_upto.2 ⟨j1, jn⟩)
  refine sat_existsAll.2 ⟨e, fun v => by cases v <;> simp +contextual [e, -mem_upto], ?_⟩
  simp only [sat_and, sat_allIn]
  refine ⟨fun j j1 jn => ⟨by simp [α, unrepaired, Formula.replace], ?_⟩, fun j j1 _ k _ kn => ?_⟩
  · split <;> simp [em j j1 jn] <;> omega
  · simp [em j j1 (by omega), em k (by omega) kn]; omega

/-- T says E, N or C as the string has fewer than three symbols, three, or more. -/
def T (x : Label) : Textbook :=
  ⟨1, fun _ => .top, .compare (match x with | .E => .lt | .N => .eq | .C => .gt) (.var (.z 1)) (nat 3)⟩

theorem valid (reserved x) : (T x).Valid reserved := ⟨fun _ _ => rfl, rfl⟩

/-- At w = 4, A never says N. -/
theorem never_A (unrepaired : R ≠ .repaired) : ¬ sat s c π (A R setting read (T .N)) := by
  rw [A, sat_around (fun _ => 4) (valid [] _) fun _ _ _ _ _ => counts_padding unrepaired]
  unfold Textbook.Accepts; decide +kernel

theorem never_F (unrepaired : R ≠ .repaired) :
    ¬ sat s c π (F₁ R setting T .N) ∧ ¬ sat s c π (F₂ R setting T .N) := by
  simp [F₁, F₂, γ, G, never_A unrepaired]

theorem says_N : [b, b, b] ⊨ (T .N).sentence := by decide +kernel
theorem row : Row setting [b] [[a]] [b, b] := by constructor <;> decide

section
variable (unrepaired : R ≠ .repaired)
include unrepaired

theorem lemma2 : ¬ Lemma2 R.equations setting [b] := fun h => absurd
  ((h .top 1 (fun _ => 4) (by decide) rfl).1 ((counts_padding unrepaired).2 rfl)) (by decide +kernel)

theorem lemma3 : ¬ Lemma3 R.equations setting [b, b, b] := fun h =>
  never_A unrepaired ((h (T .N) (by decide) (valid ..)).2 says_N)

theorem lemma5 : ¬ Lemma5 R.equations setting [b, b, b] := fun h => (never_F unrepaired).1
  ((h T .N (valid _) row.valid row.conditionN (by decide) (by decide)).2 says_N)

theorem lemma6 : ¬ Lemma6 R.equations setting [b] [[a]] [b, b] := fun h =>
  never_A unrepaired ((h (T .N) (fun _ => 2) (valid ..) row rfl rfl).2 says_N)

theorem lemma7 : ¬ Lemma7 R.equations setting [b] [[a]] [b, b] := fun h =>
  (never_F unrepaired).2 ((h T .N (valid _) row (by simp)).2 says_N)

theorem theorem1 : ¬ Theorem1 R.equations setting [b] [[a]] [b, b] := fun h =>
  (sat_or.1 ((h T .N (valid _) row).2 says_N)).elim (never_F unrepaired).1 (never_F unrepaired).2

/-- S_T accepts `bbN`, since Equation 1 counts the label too. -/
theorem lemma8 : ¬ Lemma8 R.equations setting [b] [] [b] := fun h => by
  have accepts := (h T .N (valid _) (by constructor <;> decide) rfl).2
    (by cases R <;> first | contradiction | decide +kernel)
  have := ((sat_agreesWithLabel (Unlabelled.input (by simp [Unlabelled]))).1 accepts .N).2 rfl
  exact (sat_or.1 this).elim (never_F unrepaired).1 (never_F unrepaired).2
end

/-! ## Lemma 4 -/

theorem footnote9_single {θ : Word} (ne : θ ≠ []) : Footnote9 [θ] := by
  intro _ m η run absent
  obtain rfl := List.mem_singleton.1 m
  obtain rfl : η = [] := List.eq_nil_iff_forall_not_mem.2 fun _ m => absent (List.mem_singleton.1 (run _ m) ▸ m)
  simpa

/-- As printed, no prefix covers k = 1½, so ρ(1, 2) is false of `aa` for N = {a}. -/
theorem lemma4_printed {condition} (meets : condition [[a]]) :
    ¬ Lemma4 Reading.printed.equations setting [a, a] condition := by
  intro h
  have fits : setting.Fits [a, a] := by decide
  have holds := (h 1 2 row.valid meets fits (by simp) (by simp) (by simp)).2 ⟨[[a], [a]], by decide⟩
  obtain ⟨i, j, _, ik, kj, _, _, m, _, size⟩ :=
    (sat_ρ_rational ((encodes_input fits).legible row.valid row.conditionN) (i := 1) (j := 2) (by simp)
      fun _ _ => ⟨rfl, rfl⟩).1 holds (3 / 2) (.inl rfl) (by decide +kernel) (by decide +kernel)
  obtain rfl := List.mem_singleton.1 m
  obtain rfl : j = i := by simpa using size
  have : ((2 * j : Nat) : Rat) = (3 : Nat) := by simp; grind
  have := Rat.natCast_inj.1 this; omega

/-- Footnote 9 allows N = {aa}. Then ρ(1, 3) is true of `aaa`, which is no run. -/
theorem lemma4_overlap : ¬ Lemma4 Reading.integers.equations overlapping [a, a, a] Footnote9 := by
  intro h
  have fits : overlapping.Fits [a, a, a] := by decide
  have covers : Covers overlapping.N [a, a, a] 1 3 := fun k _ _ =>
    if first : k = 1 then ⟨1, 2, by omega, by omega, by omega, by omega, _, .head _, by unfold At; decide⟩
    else ⟨2, 3, by omega, by omega, by omega, by omega, _, .head _, by unfold At; decide⟩
  obtain ⟨η, run, e⟩ := (h 1 3 (by decide) (footnote9_single (by simp)) fits (by simp) (by simp) (by simp)).1
    ((sat_ρ (by simp) ⟨encodes_input fits, by decide, by decide⟩ (by simp) (by decide) fun _ _ => ⟨rfl, rfl⟩).2 covers)
  rw [List.eq_replicate_of_mem fun θ m => List.mem_singleton.1 (run θ m)] at e
  have := congrArg List.length e
  simp at this; omega

theorem refuted (unrepaired : R ≠ .repaired) : Refuted R.equations :=
  ⟨lemma1 R, lemma2 unrepaired, lemma3 unrepaired, lemma5 unrepaired, lemma6 unrepaired,
    lemma7 unrepaired, lemma8 unrepaired, theorem1 unrepaired⟩

/-! ## The other slips, each where it starts -/

/-- Equation 3: MODC₂(3, 1) is false, though 1 ≡ 3. -/
example : ¬ [] ⊨ MODC .printed setting 2 3 (nat 1) := by decide +kernel

/-- Equation 6a lets m be 0, and Q′ₐ(0) is true of a string with no a. -/
example : f 4 [b] ⊨ Q' setting (.Q [a] .p') (nat 0) := by decide +kernel

/-- Equations 13 and 15g: j > i misses a prefix of one token. -/
example : ¬ sat s (fun _ => 2) π (span .integers setting) := by simp [span]

/-- Condition (D): after every other repair, a prefix in the premise `ba` still flips the label. -/
example : [b, a, b, b] ⊨ (T .C).sentence ∧ ¬ f 4 [b, a, b, b] ⊨ F .repaired setting T .C :=
  ⟨by decide +kernel, mt (_root_.theorem1 _ _ _ _ T .C (valid _) row).1 (by decide +kernel)⟩

/-- With an empty premise, the prefix in `ab` is taken for the premise, and nothing flips. -/
example : [b] ⊨ (T .E).sentence ∧ ¬ f 4 [a, b] ⊨ F .repaired setting T (G .E) :=
  ⟨by decide +kernel, mt (_root_.theorem1 setting [a] [] [b] T .C (valid _) (by constructor <;> decide)).1 (by decide +kernel)⟩
end Counterexamples
