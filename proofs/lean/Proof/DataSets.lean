import Proof.Logic
/-!
# Data sets with no T′

Each row is (p, nᵈh) for some depth d, so any function T′ is just a label for each depth.
-/
namespace DataSets
abbrev p := Symbol.token 0
abbrev n := Symbol.token 1
abbrev h := Symbol.token 2

/-- `pnh` must be E in D, and C in D′. -/
theorem contradictory (w) (wide : w ≥ 4) : NoT' w (fun _ => .E) [([p], [h], .E), ([p], [n, h], .E)] [n] := by
  rintro ⟨T', same⟩
  have plain := same 0 (by simp; omega)
  have negated := same 1 (by simp; omega)
  cases e : T' [p, n, h] <;> simp [correct, List.countP_cons, Nat.repeat, G, e] at plain negated <;> grind

/-- T′ must be right at exactly one of the depths k, k + 1 and k + 3, for each k up to 6. -/
theorem consistent (w) (wide : w ≥ 11) :
    NoT' w (fun _ => .E) [([p], [h], .E), ([p], [n, h], .C), ([p], [n, n, n, h], .C)] [n] := by
  rintro ⟨T', same⟩
  obtain ⟨right, def_right⟩ : ∃ right : Nat → Nat, ∀ d,
    right d = if T' (p :: (List.replicate d n ++ [h])) = G^[d] .E then 1 else 0 := ⟨_, fun _ => rfl⟩
  have one (k) (le : k ≤ 6) : right (k + 3) + right (k + 1) + right k = 1 := by
    have flip : G^[k] .C = G^[k + 1] .E ∧ G^[k + 3] .E = G^[k + 1] .E := by
      simp only [Nat.repeat, repeat_G k]; split <;> decide
    refine Eq.trans ?_ (same k (by simp; omega))
    simp [def_right, correct, List.countP_cons, flip, List.replicate_succ']
  have := one 0; have := one 1; have := one 2; have := one 3; have := one 4; have := one 5; have := one 6
  simp only [Nat.reduceAdd, Nat.reduceLeDiff, true_implies, Nat.zero_le] at *
  have bit (d) : right d = 0 ∨ right d = 1 := by rw [def_right]; split <;> simp
  rcases bit 0 with _ | _ <;> rcases bit 1 with _ | _ <;> rcases bit 2 with _ | _ <;> omega
end DataSets
