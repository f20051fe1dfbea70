import Proof.Scaling.Run
/-! # The sentence that scales counts on the string without its run -/
open Classical
namespace Scaling
variable {S : Setting} {σ : Word} {c : Var → Rat} {π : Position → Nat} {m : Nat} {W : Weights}

theorem sumTo_weigh (g) (σ : Word) : sumTo (weigh g σ) σ.length = (σ.map g).sum := by
  induction σ with
  | nil => rfl
  | cons a σ ih =>
    rw [List.length_cons, Nat.add_comm, sumTo_add, List.map_cons, List.sum_cons, ← ih]
    congr 1
    · simp [sumTo, weigh]
    · exact sumTo_congr fun k k1 _ => weigh_right (s := [a]) k1

/-- Equation 14, as a sum: what follows the run moves left by its size. -/
theorem sumTo_without {P R H : Word} (g) (Q : Nat → Prop) :
    sumTo (fun m => if ¬ (P.length < m ∧ m ≤ P.length + R.length) ∧ Q (if P.length < m then m - R.length else m)
      then weigh g (P ++ R ++ H) m else 0) (P ++ R ++ H).length =
    sumTo (fun k => if Q k then weigh g (P ++ H) k else 0) (P ++ H).length := by
  simp only [List.length_append, sumTo_add]
  rw [sumTo_zero (n := R.length) fun k _ _ => if_neg (by omega), Rat.add_zero]
  congr 1 <;> refine sumTo_congr fun k k1 le => ?_
  · simp [Nat.not_lt.2 le, weigh_left k1 le]
  · have moved := weigh_right (g := g) (s := P ++ R) (r := H) k1
    rw [List.length_append] at moved
    simp only [moved, weigh_right k1, show P.length < P.length + R.length + k by omega,
      show ¬ P.length + R.length + k ≤ P.length + R.length by omega,
      show P.length + R.length + k - R.length = P.length + k by omega, if_true, true_and, not_false_iff]

variable (h : Given S σ)
include h

theorem value_weight {condition} (m1 : 1 ≤ m) (mw : m ≤ S.w)
    (part : ∀ a, W.of a = 0 ∨ a ∉ S.reserved ∧ (S.padded → W.of a = 1)) :
    value (S.input σ) c π (weight S m W condition) =
      if sat (S.input σ) c π condition then weigh W.of σ m else 0 := by
  have read := value_column (c := c) (π := π) h (fun a r => (part a).resolve_right (·.1 r)) m1 mw
  unfold weight; split
  · next padded =>
    have : weigh W.of σ m = 0 ∨ weigh W.of σ m = 1 := by
      unfold weigh; cases σ[m - 1]? with
      | none => exact .inl rfl
      | some a => exact (part a).imp_right (·.2 padded)
    rcases this with e | e <;> simp [read, e, Setting.copies, padded, Rat.natCast_pos.2 m1]
  · simp [Setting.copies, *]

theorem value_total {parts kept} (right : Decomposes S W parts) :
    value (S.input σ) c π (total S parts kept) =
      sumTo (fun m => if sat (S.input σ) c π (kept m) then weigh W.of σ m else 0) σ.length := by
  have same (m) : weigh W.of σ m = weigh (fun a => (parts.map fun part => part.1 * part.2.of a).sum) σ m := by
    unfold weigh; cases e : σ[m - 1]? with
    | none => rfl
    | some a => exact ((right a).1 (h.fits.2 a (List.mem_of_getElem? e))).symm
  have each (part) (mem : part ∈ parts) (a) := (right a).2 part mem
  rw [← sumTo_shorten h.fits.1 fun k past _ => by simp [weigh_past past]]
  simp only [same]; clear same right
  induction parts with
  | nil => exact (sumTo_zero fun k _ _ => by simp [weigh_zero]).symm
  | cons part parts ih =>
    have ⟨first, rest⟩ := List.forall_mem_cons.1 each
    show part.1 * value _ c π (sumIn ..) + value _ c π (total S parts kept) = _
    rw [ih rest, value_sumIn, ← sumTo_linear]
    refine sumTo_congr fun k k1 kw => ?_
    rw [value_weight h k1 kw first]
    unfold weigh; split <;> cases σ[k - 1]? <;> simp

theorem sat_landsIn {region : Formula} (ok : region.builtFrom (· matches .MOD _ _ .p) fun _ => false)
    (inside : m ≤ σ.length) :
    sat (S.input σ) c π (landsIn S (overRun S (·.length)) region m) ↔
      ¬ (S.start σ < m ∧ m ≤ S.start σ + (S.run σ).flatten.length) ∧ sat (S.strip σ) c
        (update π .p (if S.start σ < m then m - (S.run σ).flatten.length else m)) region := by
  have mw := Nat.le_trans inside h.fits.1
  have behind : sat (S.input σ) c π (after S m) ↔ S.start σ < m := (sat_after h mw).trans
    (and_iff_right_of_imp fun _ => (start_spec h.conditionN).2.1.resolve_right (by omega))
  have size := @sat_among c π (S.input σ) _ m (e := value_size h)
  rw [landsIn, sat_and, sat, sat_gone h mw]
  generalize (S.run σ).flatten.length = n at *
  refine and_congr_right fun kept => sat_replace (fun atom mod => ?_) (by simp) ok
  split at mod
  · next r b =>
    by_cases moved : S.start σ < m
    · obtain ⟨k, rfl⟩ : ∃ k, m = n + k := ⟨m - n, by omega⟩
      have cancel : (n + r) % b = (n + k) % b ↔ k % b = r % b := by
        rw [Nat.mod_eq_mod_iff, Nat.mod_eq_mod_iff]
        constructor <;> exact fun ⟨x, y, _⟩ => ⟨y, x, by omega⟩
      dsimp only; split <;> simp [behind, moved, size, cancel]
    · dsimp only; split <;> simp [*]
  · contradiction

theorem value_stripped {hints} {region : Formula} (ok : region.builtFrom (· matches .MOD _ _ .p) fun _ => false) :
    value (S.input σ) c π (stripped S hints (overRun S (·.length)) (.count .p region W)) =
      value (S.strip σ) c π (.count .p region W) := by
  obtain ⟨P, H, cut, strip, start⟩ := strip_spec (σ := σ) h.conditionN
  have right := partsOf_decomposes S hints W
  by_cases everywhere : region = .top
  · subst everywhere
    have whole : value (S.input σ) c π
        (if S.padded then total S (partsOf S hints W) fun _ => .top else .count .p .top W) = (σ.map W.of).sum := by
      split
      · simp [value_total h right, sumTo_weigh]
      · next bare => simp [Setting.input, sumTo_weigh, bare]
    have run (η : List Word) : (η.map fun θ => (θ.map W.of).sum).sum = (η.flatten.map W.of).sum := by
      clear cut whole; induction η <;> simp_all
    rw [stripped, value_sub, whole, value_overRun h, run, strip]
    generalize (S.run σ).flatten = R at cut
    rw [show value (P ++ H) c π (.count .p .top W) = _ by simpa using sumTo_weigh W.of (P ++ H)]
    simp only [cut, List.map_append, List.sum_append]; grind
  · have := @sumTo_without P (S.run σ).flatten H W.of fun k => sat (S.strip σ) c (update π .p k) region
    rw [← cut, ← strip, start] at this
    rw [stripped, value_total h right, value, ← this]
    · exact sumTo_congr fun m _ inside => by simp only [sat_landsIn h ok inside]
    · exact everywhere

omit h in
theorem scales : Scales sentence := by
  intro S hints T σ x normal valid hN fits
  have h : Given S σ := ⟨valid, hN, fits⟩
  have says (x) : S.input σ ⊨ (T x).replace id (stripped S hints (overRun S (·.length))) ↔ S.strip σ ⊨ T x := by
    refine sat_replace (by simp) (fun t count => ?_) (normal x)
    split at count
    · exact value_stripped h count
    · contradiction
  rw [repeat_G]
  by_cases odd : (S.run σ).length % 2 = 1 <;> cases x <;> simp [sentence, says, sat_odd h, G, odd, -Nat.mod_two_not_eq_one]
end Scaling
