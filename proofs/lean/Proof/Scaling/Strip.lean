import Proof.Runs
/-! # What `start`, `run` and `strip` compute -/
open Classical
variable {S : Setting} {N η : List Word} {σ P H : Word} {k : Nat}

theorem leading_spec {most} (hN : ConditionN N) (enough : σ.length ≤ most) :
    RunAt N σ (leading N most σ) 0 ∧ ¬ Negated N (σ.drop (leading N most σ).flatten.length) := by
  fun_induction leading N most σ with
  | case1 σ => exact ⟨⟨nofun, by simp⟩, fun ⟨θ, m, x⟩ => by have := hN.pos m; have := x.length_le; simp at this; omega⟩
  | case2 most σ θ found ih =>
    have m := List.mem_of_find?_eq_some found
    obtain ⟨r, rfl⟩ : θ <+: σ := by simpa using List.find?_some found
    have ⟨⟨run, front⟩, last⟩ := ih (by have := hN.pos m; simp at enough ⊢; omega)
    rw [List.drop_left] at *
    exact ⟨⟨List.forall_mem_cons.2 ⟨m, run⟩, by simpa using front⟩, by simpa using last⟩
  | case3 most σ none => exact ⟨⟨nofun, by simp⟩, by simpa using none⟩

theorem leading_run {most} (hN : ConditionN N) (run : IsRun N η) (last : ¬ Negated N H)
    (enough : η.flatten.length ≤ most) : leading N most (η.flatten ++ H) = η := by
  induction η generalizing most with
  | nil => cases most <;> simp only [leading]; rw [List.find?_eq_none.2 (by simpa using last)]
  | cons θ η ih =>
    have ⟨m, rest⟩ := List.forall_mem_cons.1 run
    have := hN.pos m
    rw [List.flatten_cons, List.length_append] at enough
    obtain ⟨most, rfl⟩ : ∃ n, most = n + 1 := ⟨most - 1, by omega⟩
    rw [leading]; split
    · next θ' found =>
      obtain ⟨_, rfl⟩ := hN.same (σ := (θ :: η).flatten ++ H) (a := 1) (b := 1) m (List.mem_of_find?_eq_some found)
        (by simp [At]) (by simpa [At] using List.find?_some found) (by omega) (by omega)
      simpa using ih rest (most := most) (by omega)
    · next none => simpa using List.find?_eq_none.1 none θ m

/-- The run could start after k symbols. -/
def Mark (S : Setting) (σ : Word) (k : Nat) := 1 ≤ k ∧ match S.separator with
  | some a => σ[k - 1]? = some a
  | none => Negated S.N (σ.drop k)

/-- The start is the first mark, or with none, the end. -/
theorem start_spec (hN : ConditionN S.N) : S.start σ ≤ σ.length ∧
    (Mark S σ (S.start σ) ∨ S.start σ = σ.length) ∧ ∀ k, Mark S σ k → Mark S σ (S.start σ) ∧ S.start σ ≤ k := by
  have inside (k) (h : Mark S σ k) : k ≤ σ.length := by
    obtain ⟨_, h⟩ := h; split at h
    · have := (List.getElem?_eq_some_iff.1 h).1; omega
    · obtain ⟨θ, m, x⟩ := h; have := hN.pos m; have := x.length_le; simp at this; omega
  unfold Setting.start
  generalize test : (fun k => match S.separator with | some a => _ | none => _ : Nat → Bool) = marks
  have same (k) : Mark S σ k ↔ 1 ≤ k ∧ marks k := by subst test; unfold Mark; cases S.separator <;> simp
  cases found : (upto 1 σ.length).find? marks with
  | none =>
    exact ⟨Nat.le_refl _, .inr rfl, fun k h =>
      absurd ((same k).1 h).2 (List.find?_eq_none.1 found k (mem_upto.2 ⟨h.1, inside k h⟩))⟩
  | some n =>
    have ⟨yes, m, first⟩ := List.find?_range'_eq_some.1 found
    have mark := (same n).2 ⟨(mem_upto.1 m).1, yes⟩
    exact ⟨inside n mark, .inl mark, fun k h => ⟨mark, Nat.le_of_not_lt fun lt => by
      simpa [((same k).1 h).2] using first k h.1 lt⟩⟩

theorem run_spec (hN : ConditionN S.N) : RunAt S.N σ (S.run σ) (S.start σ) ∧
    ¬ Negated S.N (σ.drop (S.start σ + (S.run σ).flatten.length)) := by
  rw [← List.drop_drop]; exact leading_spec hN (by simp)

/-- σ is what comes before the run, the run, and what comes after it. -/
theorem strip_spec (hN : ConditionN S.N) :
    ∃ P H, σ = P ++ (S.run σ).flatten ++ H ∧ S.strip σ = P ++ H ∧ P.length = S.start σ := by
  have ⟨H, e⟩ := (run_spec (σ := σ) hN).1.2
  exact ⟨σ.take (S.start σ), H, by rw [List.append_assoc, e, List.take_append_drop],
    by rw [Setting.strip, ← List.drop_drop, ← e, List.drop_left], List.length_take_of_le (start_spec hN).1⟩

/-- On a row of Theorem 1, `strip` deletes just its run. -/
theorem Row.strips (row : Row S P η H) :
    S.strip (P ++ η.flatten ++ H) = P ++ H ∧ S.run (P ++ η.flatten ++ H) = η := by
  have hN := row.conditionN
  have ⟨_, marked, first⟩ := start_spec (σ := P ++ η.flatten ++ H) hN
  have marks (k) (h : Mark S (P ++ η.flatten ++ H) k) : P.length ≤ k ∧ (S.separator = none → η ≠ []) := by
    obtain ⟨k1, h⟩ := h; split at h
    · next e => exact ⟨Nat.le_of_eq ((row.separator_at e k1).1 h).symm, by simp [e]⟩
    · next e =>
      obtain ⟨θ, m, x⟩ := h
      have := hN.pos m
      have := row.inside (a := k + 1) (b := k + θ.length) e (by omega) ⟨θ, m, ⟨by omega, x⟩, by omega⟩
      exact ⟨by omega, fun _ => row.run_pos.1 (by omega)⟩
  by_cases h : S.separator = none → η ≠ []
  · have : Mark S (P ++ η.flatten ++ H) P.length := by
      refine ⟨row.premise_pos, ?_⟩; split
      · next e => exact (row.separator_at e row.premise_pos).2 rfl
      · next e =>
        obtain ⟨θ, η, rfl⟩ := List.exists_cons_of_ne_nil (h e)
        exact ⟨θ, row.runAt.uncons.1, row.runAt.uncons.2.1.2⟩
    have start := Nat.le_antisymm (first _ this).2 (marks _ (first _ this).1).1
    have run : S.run (P ++ η.flatten ++ H) = η := by
      rw [Setting.run, start, List.append_assoc, List.drop_left]
      exact leading_run hN row.run row.not_negated (by simp only [List.length_append]; omega)
    rw [Setting.strip, run, start]; simp [-List.length_flatten]
  · have start := marked.resolve_left fun m => h (marks _ m).2
    obtain rfl : η = [] := byContradiction fun ne => h fun _ => ne
    have run : S.run (P ++ [].flatten ++ H) = [] := by
      rw [Setting.run, start, List.drop_length]
      exact leading_run (η := []) (H := []) hN nofun (fun ⟨θ, m, x⟩ => (hN.2 θ m).1 (by simpa using x)) (by simp)
    rw [Setting.strip, run, start]; simp [-List.length_append]
