import Proof.Columns
import Proof.Scaling.Sentence
import Proof.Scaling.Strip
/-! # The sentence that scales finds the run -/
open Classical
namespace Scaling

structure Given (S : Setting) (σ : Word) : Prop where
  valid : S.Valid
  conditionN : ConditionN S.N
  fits : S.Fits σ

variable {S : Setting} {σ θ : Word} {c : Var → Rat} {π : Position → Nat} {m : Nat} (h : Given S σ)
include h

theorem value_column {W : Weights} (zero : ∀ a ∈ S.reserved, W.of a = 0) (m1 : 1 ≤ m) (mw : m ≤ S.w) :
    value (S.input σ) c π (column S m W) = S.copies m * weigh W.of σ m := by
  rw [← (encodes_input h.fits).column zero m1 mw, column, value]
  exact sumTo_congr fun k _ _ => by simp

theorem value_only {a} (free : a ∉ S.reserved) (m1 : 1 ≤ m) (mw : m ≤ S.w) :
    value (S.input σ) c π (column S m (only a)) = (if σ[m - 1]? = some a then S.copies m else 0 : Nat) := by
  rw [value_column h (by simp; grind) m1 mw, weigh]
  cases σ[m - 1]? <;> simp; split <;> simp

theorem sat_spells (mem : θ ∈ S.N) (m1 : 1 ≤ m) : sat (S.input σ) c π (spells S m θ) ↔ At σ θ m := by
  unfold spells; split
  · exact ⟨False.elim, fun x => by have := x.le (h.conditionN.2 θ mem).1; have := h.fits.1; omega⟩
  next inside =>
  have free (a) (m : a ∈ θ) := (h.valid.1 θ mem a m).1
  suffices ∃ found : Nat, value (S.input σ) c π (sumOf ((θ.zipIdx m).map fun (a, k) => column S k (only a))) = found ∧
      found ≤ ((θ.zipIdx m).map fun (_, k) => S.copies k).sum ∧
      (((θ.zipIdx m).map fun (_, k) => S.copies k).sum ≤ found ↔ θ <+: σ.drop (m - 1)) by
    obtain ⟨found, e, _, full⟩ := this
    simp only [sat, Relation.holds, e, value, Rat.natCast_le_natCast, full, At, m1, true_and]
  clear mem
  induction θ generalizing m with
  | nil => exact ⟨0, by simp⟩
  | cons a θ ih =>
    rw [List.length_cons] at inside
    obtain ⟨found, e, le, full⟩ := @ih (m + 1) (by omega) (by omega) fun b m => free b (.tail _ m)
    have step : a :: θ <+: σ.drop (m - 1) ↔ σ[m - 1]? = some a ∧ θ <+: σ.drop m := by
      rw [← List.head?_drop, show σ.drop m = (σ.drop (m - 1)).tail by simp; congr 1; omega]
      cases σ.drop (m - 1) <;> simp [eq_comm]
    refine ⟨(if σ[m - 1]? = some a then S.copies m else 0) + found, ?_, ?_⟩
    · rw [Rat.natCast_add, ← e, ← value_only (c := c) (π := π) h (free a (.head _)) m1 (by omega)]; rfl
    · have := copies_pos (S := S) m1
      rw [Nat.add_sub_cancel] at full
      simp only [List.zipIdx_cons, List.map_cons, List.sum_cons, step, ← full] at le ⊢
      split <;> next e => simp only [e, true_and, false_and, iff_false]; omega

theorem sat_covered : sat (S.input σ) c π (covered S m) ↔ ∃ a b, a ≤ m ∧ m ≤ b ∧ Occurs S.N σ a b := by
  simp only [covered, sat_anyOf, List.mem_flatMap, List.mem_map, mem_upto]
  constructor
  · rintro ⟨_, ⟨θ, mem, a, _, rfl⟩, x⟩
    exact ⟨a, a + θ.length - 1, by omega, by omega, θ, mem, (sat_spells h mem (by omega)).1 x, by omega⟩
  · rintro ⟨a, b, _, _, θ, mem, x, _⟩
    exact ⟨_, ⟨θ, mem, a, by have := x.1; omega, rfl⟩, (sat_spells h mem x.1).2 x⟩

theorem sat_after (mw : m ≤ S.w) :
    sat (S.input σ) c π (after S m) ↔ Mark S σ (S.start σ) ∧ S.start σ < m := by
  suffices sat (S.input σ) c π (after S m) ↔ ∃ k < m, Mark S σ k from this.trans
    ⟨fun ⟨k, _, mark⟩ => ((start_spec h.conditionN).2.2 k mark).imp_right (by omega), fun ⟨mark, lt⟩ => ⟨_, lt, mark⟩⟩
  unfold after Mark
  cases e : S.separator with
  | some a =>
    simp only [sat, Relation.holds, value, value_sumIn]
    rw [sumTo_congr fun k k1 _ => value_only h (h.valid.2 a e) k1 (by omega)]
    refine (sumTo_pos fun _ _ _ => Rat.natCast_nonneg).2.trans (exists_congr fun k => ?_)
    have := @copies_pos S k
    rw [Rat.natCast_pos]; split <;> simp only [*, and_true, and_false, iff_false] <;> omega
  | none =>
    simp only [sat_anyIn, sat_anyOf_map]
    constructor
    · rintro ⟨k, _, _, θ, mem, x⟩
      exact ⟨k - 1, by omega, by omega, θ, mem, ((sat_spells h mem (by omega)).1 x).2⟩
    · rintro ⟨k, _, _, θ, mem, x⟩
      exact ⟨k + 1, by omega, by omega, θ, mem, (sat_spells h mem (by omega)).2 ⟨by omega, x⟩⟩

theorem run_fits : S.start σ + (S.run σ).flatten.length ≤ σ.length := by
  obtain ⟨P, H, e, _, _⟩ := strip_spec (σ := σ) h.conditionN
  have := congrArg List.length e
  simp only [List.length_append] at this; omega

theorem sat_gone (mw : m ≤ S.w) :
    sat (S.input σ) c π (gone S m) ↔ S.start σ < m ∧ m ≤ S.start σ + (S.run σ).flatten.length := by
  have ⟨run, last⟩ := run_spec (σ := σ) h.conditionN
  simp only [gone, sat_and, sat, sat_anyIn, sat_after h mw, sat_covered h]
  constructor
  · rintro ⟨⟨mark, lt⟩, gapless⟩
    refine ⟨lt, Nat.le_of_not_lt fun past => gapless ⟨S.start σ + (S.run σ).flatten.length + 1, by omega, past,
      (sat_after h (by omega)).2 ⟨mark, by omega⟩, fun ⟨a, b, x, _, o⟩ => ?_⟩⟩
    suffices S.start σ < a ∨ 0 < (S.run σ).flatten.length by have := run.stops h.conditionN o last this x; omega
    obtain ⟨_, mark⟩ := mark; split at mark
    · next e => exact .inl (Nat.lt_of_not_le fun le => o.no_separator h.valid e le (by omega) mark)
    · exact .inr (Nat.pos_of_ne_zero fun empty => last (by rwa [empty]))
  · rintro ⟨lt, le⟩
    have := run_fits h
    refine ⟨⟨(start_spec h.conditionN).2.1.resolve_right (by omega), lt⟩, fun ⟨k, _, _, behind, gap⟩ => gap ?_⟩
    obtain ⟨a, b, _, x, y, _, o⟩ := run.covers k ((sat_after h (by omega)).1 behind).2 (by omega)
    exact ⟨a, b, x, y, o⟩

theorem value_removed (mem : θ ∈ S.N) :
    value (S.input σ) c π (removed S θ) = ((S.run σ).map fun θ' => if θ' = θ then 1 else 0).sum := by
  have := (run_spec (σ := σ) h.conditionN).1.tally_starts (· = θ) h.conditionN (Nat.le_trans (run_fits h) h.fits.1)
  refine Eq.trans ?_ (this.trans (by congr 2; funext _; congr))
  rw [removed, value_sumIn, tally_eq]
  refine sumTo_congr fun k k1 kw => ?_
  have : (∃ θ' ∈ S.N, At σ θ' k ∧ θ' = θ) ↔ At σ θ k := ⟨fun ⟨_, _, x, e⟩ => e ▸ x, fun x => ⟨θ, mem, x, rfl⟩⟩
  simp only [value, sat_and, sat_gone h kw, sat_spells h mem k1, this]; rfl

theorem value_overRun (g) : value (S.input σ) c π (overRun S g) = ((S.run σ).map g).sum := by
  simp only [overRun, value_sumOf, List.map_map, Function.comp_def, value]
  rw [List.map_congr_left fun θ mem => congrArg (g θ * ·) (value_removed (c := c) (π := π) h mem)]
  have run := (run_spec (σ := σ) h.conditionN).1.1
  generalize S.run σ = η at run
  induction η with
  | nil => induction S.N <;> simp_all
  | cons θ η ih =>
    have one (N : List Word) (nodup : N.Nodup) (rest : Word → Rat) :
        (N.map fun θ' => g θ' * ((if θ = θ' then 1 else 0) + rest θ')).sum =
          (if θ ∈ N then g θ else 0) + (N.map fun θ' => g θ' * rest θ').sum := by
      clear ih run
      induction N with
      | nil => simp
      | cons θ' N ih =>
        have ⟨fresh, nodup⟩ := List.nodup_cons.1 nodup
        simp only [List.map_cons, List.sum_cons, ih nodup, List.mem_cons]; clear ih; grind
    have ⟨mem, run⟩ := List.forall_mem_cons.1 run
    simp only [List.map_cons, List.sum_cons, one _ h.conditionN.1, if_pos mem, ih run]

omit h in
theorem sat_among {s t most test} {k : Nat} (e : value s c π t = k) :
    sat s c π (among t most test) ↔ k ≤ most ∧ test k := by simp [among, e]

theorem value_size : value (S.input σ) c π (overRun S (·.length)) = (S.run σ).flatten.length := by
  rw [value_overRun h]; induction S.run σ <;> simp_all

theorem sat_odd : sat (S.input σ) c π (odd S) ↔ (S.run σ).length % 2 = 1 := by
  have least : 0 < shortest S ∧ ∀ θ ∈ S.N, shortest S ≤ θ.length := by
    unfold shortest
    cases e : (S.N.map List.length).min? with
    | none => simp_all
    | some n =>
      obtain ⟨attained, le⟩ := List.min?_eq_some_iff.1 e
      obtain ⟨θ, mem, rfl⟩ := List.mem_map.1 attained
      exact ⟨h.conditionN.pos mem, by simpa using le⟩
  have long (η) (run : IsRun S.N η) : η.length * shortest S ≤ η.flatten.length := by
    induction η with
    | nil => simp
    | cons θ η ih =>
      have ⟨mem, run⟩ := List.forall_mem_cons.1 run
      have := ih run; have := least.2 θ mem
      simp only [List.length_cons, List.flatten_cons, List.length_append, Nat.succ_mul]; omega
  have := long _ (run_spec (σ := σ) h.conditionN).1.1; have := run_fits h; have := h.fits.1
  rw [odd, sat_among (k := (S.run σ).length), Nat.le_div_iff_mul_le least.1, decide_eq_true_iff]
  · exact and_iff_right (by omega)
  · rw [value_overRun h]; induction S.run σ <;> simp [*, Rat.add_comm]
end Scaling
