import Proof.Logic
/-! # The check on prefixes is condition (N) -/

/-- This follows `check_prefixes` in `fologic/nli/prefixes.py`. -/
def checkPrefixes (N : List Word) : Bool := N ≠ [] ∧ N.Nodup ∧ ∀ first ∈ N, first ≠ [] ∧ ∀ second ∈ N,
  (first ≠ second → ∀ k < first.length, (first.drop k).take second.length ≠ second) ∧
  ∀ size < min first.length second.length, 0 < size → first.drop (first.length - size) ≠ second.take size

theorem checkPrefixes_iff (N) : checkPrefixes N ↔ N ≠ [] ∧ ConditionN N := by
  rw [checkPrefixes, decide_eq_true_iff]
  refine and_congr_right fun _ => and_congr_right fun _ => ⟨fun check η m => ⟨(check η m).1, ?_⟩,
    fun hN η m => ⟨(hN η m).1, fun θ m' => ⟨fun ne k lt e => ?_, fun size lt pos e => ?_⟩⟩⟩
  · intro θ m' k lt
    have inside {η θ k} (m : η ∈ N) (m' : θ ∈ N) (lt : k < η.length) (x : θ <+: η.drop k) : k = 0 ∧ θ = η := by
      obtain rfl : η = θ := Classical.byContradiction fun ne =>
        ((check η m).2 θ m').1 ne k lt (List.prefix_iff_eq_take.1 x).symm
      have := x.length_le; simp at this; exact ⟨by omega, rfl⟩
    rintro (x | x)
    · exact inside m m' lt x
    have size := x.length_le; rw [List.length_drop] at size
    by_cases front : k = 0
    · subst front; exact ⟨rfl, (inside (k := 0) m' m (by omega) x).2.symm⟩
    by_cases all : η.length - k = θ.length
    · exact inside m m' lt (x.eq_of_length (by simpa) ▸ List.prefix_refl _)
    refine absurd ?_ (((check η m).2 θ m').2 (η.length - k) (by omega) (by omega))
    rw [show η.length - (η.length - k) = k by omega]; simpa using List.prefix_iff_eq_take.1 x
  · exact ne ((hN η m).2 θ m' k lt (.inl (e ▸ List.take_prefix ..))).2.symm
  · have := ((hN η m).2 θ m' (η.length - size) (by omega) (.inr (e ▸ List.take_prefix ..))).1
    omega
