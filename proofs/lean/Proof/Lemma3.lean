import Proof.Lemma2
/-! # Lemma 3: A(φ) says of f(σ) what φ says of σ -/
open Paper Classical
variable {S : Setting} {s τ : Word} {c : Var → Rat} {π : Position → Nat} {read : Reader}
  {φ : Textbook} {reserved : List Symbol}

/-- χ holds when each zᵢ is K(i). -/
def Textbook.Accepts (φ : Textbook) (K : Nat → Nat) := [] ⊨[fun | .z i => K i | _ => 0] φ.χ

/-- If the conjuncts pin each zᵢ, only χ is left. -/
theorem sat_around {conjunct} (K : Nat → Nat) (ok : φ.Valid reserved)
    (pins : ∀ i ∈ upto 1 φ.k, ∀ d : Var → Rat, d .i = c .i → d .j = c .j →
      (sat s d π (conjunct i) ↔ d (.z i) = K i)) :
    sat s c π (φ.around conjunct) ↔ φ.Accepts K := by
  have χ {d : Var → Rat} (h : ∀ i ∈ upto 1 φ.k, d (.z i) = K i) : sat s d π φ.χ ↔ φ.Accepts K := by
    refine sat_congr ok.2 (by simp) fun t leaf => ?_
    split at leaf
    · exact h _ (of_decide_eq_true leaf)
    · contradiction
  simp only [Textbook.around, sat_existsAll, sat_allOf, List.forall_mem_append, List.forall_mem_map,
    List.forall_mem_singleton]
  constructor
  · rintro ⟨d, same, conjuncts, h⟩
    exact (χ fun i m => (pins i m d (same _ (by simp)) (same _ (by simp))).1 (conjuncts i m)).1 h
  · intro h
    let d : Var → Rat := fun | .z i => if i ∈ upto 1 φ.k then K i else c (.z i) | v => c v
    refine ⟨d, fun v => ?_, fun i m => (pins i m d rfl rfl).2 (if_pos m), (χ fun i m => if_pos m).2 h⟩
    cases v <;> simp +contextual [d, -mem_upto]

theorem sat_sentence (ok : φ.Valid reserved) :
    sat τ c π φ.sentence ↔ φ.Accepts fun i => tally (HoldsAt (φ.body i) τ) τ.length :=
  sat_around _ ok fun i m _ _ _ => sat_counted (ok.1 i m)

/-- Lemma 3, through any reader. -/
theorem sat_A (h : Reads S s c read τ) (ok : φ.Valid S.reserved) :
    sat s c π (A .repaired S read φ) ↔ τ ⊨ φ.sentence :=
  (sat_around _ ok fun i m _ x y => sat_Aᵢ (h.at x y) (ok.1 i m)).trans (sat_sentence ok).symm

theorem lemma3 : ∀ S σ, Lemma3 Reading.repaired.equations S σ :=
  fun _ _ _ fits ok => sat_A (reads_Q' (encodes_input fits)) ok
