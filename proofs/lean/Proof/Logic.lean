import Proof.Notation
/-! # Sums, counts, and what the notation means -/
open Classical

attribute [simp] sat value Relation.holds Rat.natCast_le_natCast Rat.natCast_lt_natCast
  Rat.add_zero Rat.zero_add

@[simp] theorem mem_upto {k first last} : k ∈ upto first last ↔ first ≤ k ∧ k ≤ last := by
  simp [upto, List.mem_range'_1]; omega

theorem repeat_G (n x) : G^[n] x = if n % 2 = 1 then G x else x := by
  induction n with
  | zero => rfl
  | succ n ih =>
    rw [Nat.repeat, ih]
    rcases Nat.mod_two_eq_zero_or_one n with h | h <;> cases x <;> simp [Nat.add_mod, h, G]

section Sums
variable {g h : Nat → Rat} {P Q : Nat → Prop} {n : Nat}

theorem sumTo_congr (e : ∀ k, 1 ≤ k → k ≤ n → g k = h k) : sumTo g n = sumTo h n := by
  induction n with
  | zero => rfl
  | succ n ih => rw [sumTo, sumTo, ih fun k a b => e k a (by omega), e _ (by omega) (by omega)]

theorem sumTo_zero (e : ∀ k, 1 ≤ k → k ≤ n → g k = 0) : sumTo g n = 0 := by
  rw [sumTo_congr e]; clear e; induction n <;> simp [sumTo, *]

theorem sumTo_add (g a b) : sumTo g (a + b) = sumTo g a + sumTo (fun k => g (a + k)) b := by
  induction b with
  | zero => simp [sumTo]
  | succ b ih => rw [← Nat.add_assoc, sumTo, ih, sumTo, Rat.add_assoc, Nat.add_assoc]

theorem sumTo_shorten {w} (le : n ≤ w) (e : ∀ k, n < k → k ≤ w → g k = 0) : sumTo g w = sumTo g n := by
  obtain ⟨r, rfl⟩ := Nat.exists_eq_add_of_le le
  rw [sumTo_add, sumTo_zero (n := r) fun k _ _ => e _ (by omega) (by omega), Rat.add_zero]

theorem sumTo_single (p) (p1 : 1 ≤ p) (pn : p ≤ n) (e : ∀ k, 1 ≤ k → k ≤ n → k ≠ p → g k = 0) :
    sumTo g n = g p := by
  obtain ⟨p, rfl⟩ : ∃ q, p = q + 1 := ⟨p - 1, by omega⟩
  rw [sumTo_shorten pn fun k _ b => e k (by omega) b (by omega), sumTo,
    sumTo_zero fun k a _ => e k a (by omega) (by omega), Rat.zero_add]

theorem sumTo_linear (r) : sumTo (fun k => r * g k + h k) n = r * sumTo g n + sumTo h n := by
  induction n <;> simp only [sumTo, *] <;> grind

theorem sumTo_pos (h : ∀ k, 1 ≤ k → k ≤ n → 0 ≤ g k) :
    0 ≤ sumTo g n ∧ (0 < sumTo g n ↔ ∃ k, 1 ≤ k ∧ k ≤ n ∧ 0 < g k) := by
  induction n with
  | zero => exact ⟨Rat.le_refl, by simp [sumTo]; omega⟩
  | succ n ih =>
    have ⟨_, _⟩ := ih fun k a b => h k a (by omega)
    have := h (n + 1) (by omega) (by omega)
    rw [sumTo]; grind

/-- How many of 1, …, n satisfy P. -/
noncomputable def tally (P : Nat → Prop) : Nat → Nat
  | 0 => 0
  | n + 1 => tally P n + if P (n + 1) then 1 else 0

theorem tally_eq [DecidablePred P] : (tally P n : Rat) = sumTo (fun k => if P k then 1 else 0) n := by
  induction n with
  | zero => rfl
  | succ n ih => by_cases P (n + 1) <;> simp [tally, sumTo, *]

theorem tally_congr (e : ∀ k, 1 ≤ k → k ≤ n → (P k ↔ Q k)) : tally P n = tally Q n := by
  rw [← Rat.natCast_inj, tally_eq, tally_eq]; exact sumTo_congr fun k a b => by simp [e k a b]

theorem tally_le (P n) : tally P n ≤ n := by
  induction n <;> simp only [tally] <;> (try split) <;> omega
end Sums

section Notation
variable {s τ : Word} {c d : Var → Rat} {π ϖ : Position → Nat}

@[simp] theorem update_same {α β} [DecidableEq α] (g : α → β) (x y) : update g x y x = y := if_pos rfl
@[simp] theorem update_other {α β} [DecidableEq α] (g : α → β) {x v y} (h : v ≠ x) :
    update g x y v = g v := if_neg h

@[simp] theorem sat_allOf {l} : sat s c π (allOf l) ↔ ∀ φ ∈ l, sat s c π φ := by
  induction l <;> simp_all [allOf]
theorem sat_anyOf {l} : sat s c π (anyOf l) ↔ ∃ φ ∈ l, sat s c π φ := by
  induction l <;> simp_all [anyOf]
@[simp] theorem sat_or {φ ψ} : sat s c π (φ ⋎ ψ) ↔ sat s c π φ ∨ sat s c π ψ := by simp [anyOf]
@[simp high] theorem sat_and {φ ψ} : sat s c π (φ ⋏ ψ) ↔ sat s c π φ ∧ sat s c π ψ := by simp
@[simp high] theorem sat_allOf_map {α} {l : List α} {g} :
    sat s c π (allOf (l.map g)) ↔ ∀ a ∈ l, sat s c π (g a) := by simp
@[simp] theorem sat_anyOf_map {α} {l : List α} {g} :
    sat s c π (anyOf (l.map g)) ↔ ∃ a ∈ l, sat s c π (g a) := by induction l <;> simp_all [anyOf]
@[simp] theorem sat_anyIn {a b g} : sat s c π (anyIn a b g) ↔ ∃ k, a ≤ k ∧ k ≤ b ∧ sat s c π (g k) := by
  simp [anyIn, and_assoc]
@[simp] theorem sat_allIn {a b g} : sat s c π (allIn a b g) ↔ ∀ k, a ≤ k → k ≤ b → sat s c π (g k) := by
  simp [allIn]

@[simp] theorem sat_exists₂ {x y φ} :
    sat s c π (existsAll [x, y] φ) ↔ ∃ a b, sat s (update (update c x a) y b) π φ := by
  simp [existsAll]

theorem sat_existsAll {xs φ} :
    sat s c π (existsAll xs φ) ↔ ∃ d : Var → Rat, (∀ v ∉ xs, d v = c v) ∧ sat s d π φ := by
  induction xs generalizing c with
  | nil => exact ⟨fun h => ⟨c, by simp, h⟩, fun ⟨d, e, h⟩ => funext (e · (by simp)) ▸ h⟩
  | cons x xs ih =>
    simp only [existsAll, List.foldr, sat] at ih ⊢
    simp only [ih]
    constructor
    · rintro ⟨r, d, e, h⟩
      exact ⟨d, fun v m => by simp at m; simp [e v m.2, m.1], h⟩
    · rintro ⟨d, e, h⟩
      exact ⟨d x, d, fun v m => by by_cases h : v = x <;> simp [e v, h, m], h⟩

@[simp] theorem value_sumOf {l} : value s c π (sumOf l) = (l.map (value s c π)).sum := by
  induction l <;> simp_all [sumOf]
@[simp] theorem value_add {x y : Term} : value s c π (x + y) = value s c π x + value s c π y :=
  value_sumOf.trans (by simp)
@[simp] theorem value_sub {x y : Term} : value s c π (x - y) = value s c π x - value s c π y :=
  value_sumOf.trans (by simp; grind)
@[simp] theorem value_sumIn {n g} : value s c π (sumIn 1 n g) = sumTo (fun k => value s c π (g k)) n := by
  simp only [sumIn, value_sumOf, upto, Nat.add_sub_cancel]
  induction n with
  | zero => rfl
  | succ n ih => rw [sumTo, ← ih]; simp [List.range'_concat, Nat.add_comm]

theorem sat_existsExactly {t p φ} : sat s c π (existsExactly t p φ) ↔
    (tally (fun k => sat s c (update π p k) φ) s.length : Rat) = value s c π t := by
  rw [existsExactly, sat, value, tally_eq, Relation.holds, sumTo_congr]
  intro k _ _
  simp [weigh, Weights.of, List.getElem?_eq_getElem (show k - 1 < s.length by omega)]

variable {atom : Formula → Formula} {leaf : Term → Term} {A : Formula → Bool} {L : Term → Bool}

mutual
/-- If each atom and leaf is replaced by one that says the same, so is the whole. -/
theorem sat_replace (hA : ∀ φ, A φ → (sat s c π (atom φ) ↔ sat τ d ϖ φ))
    (hL : ∀ t, L t → value s c π (leaf t) = value τ d ϖ t) :
    ∀ {φ : Formula}, φ.builtFrom A L → (sat s c π (φ.replace atom leaf) ↔ sat τ d ϖ φ)
  | .top, _ | .bot, _ => Iff.rfl
  | .not φ, h => not_congr (sat_replace hA hL (φ := φ) h)
  | .and φ ψ, h | .or φ ψ, h | .implies φ ψ, h | .iff φ ψ, h => by
    have ⟨a, b⟩ := Bool.and_eq_true_iff.1 h
    simp only [Formula.replace, sat, sat_replace hA hL (φ := φ) a, sat_replace hA hL (φ := ψ) b]
  | .compare _ x y, h => by
    have ⟨a, b⟩ := Bool.and_eq_true_iff.1 h
    simp only [Formula.replace, sat, value_replace hA hL (t := x) a, value_replace hA hL (t := y) b]
  | .Q .., h | .MOD .., h | .ex .., h | .all .., h | .somewhere .., h | .everywhere .., h => hA _ h
theorem value_replace (hA : ∀ φ, A φ → (sat s c π (atom φ) ↔ sat τ d ϖ φ))
    (hL : ∀ t, L t → value s c π (leaf t) = value τ d ϖ t) :
    ∀ {t : Term}, t.builtFrom A L → value s c π (t.replace atom leaf) = value τ d ϖ t
  | .const _, _ => rfl
  | .scale r t, h => congrArg (r * ·) (value_replace hA hL (t := t) h)
  | .add x y, h => by
    have ⟨a, b⟩ := Bool.and_eq_true_iff.1 h
    simp only [Term.replace, value, value_replace hA hL (t := x) a, value_replace hA hL (t := y) b]
  | .ite φ x y, h => by
    simp only [Term.builtFrom, Bool.and_eq_true] at h
    simp only [Term.replace, value, sat_replace hA hL (φ := φ) h.1.1,
      value_replace hA hL (t := x) h.1.2, value_replace hA hL (t := y) h.2]
  | .var _, h | .count .., h => hL _ h
end

mutual
theorem Formula.replace_id : ∀ φ : Formula, φ.replace id id = φ
  | .not φ => congrArg _ φ.replace_id
  | .and φ ψ | .or φ ψ | .implies φ ψ | .iff φ ψ => by rw [Formula.replace, φ.replace_id, ψ.replace_id]
  | .compare _ x y => by rw [Formula.replace, x.replace_id, y.replace_id]
  | .top | .bot | .Q .. | .MOD .. | .ex .. | .all .. | .somewhere .. | .everywhere .. => rfl
theorem Term.replace_id : ∀ t : Term, t.replace id id = t
  | .scale _ t => congrArg _ t.replace_id
  | .add x y => by rw [Term.replace, x.replace_id, y.replace_id]
  | .ite φ x y => by rw [Term.replace, φ.replace_id, x.replace_id, y.replace_id]
  | .const _ | .var _ | .count .. => rfl
end

theorem sat_congr {φ : Formula} (h : φ.builtFrom A L) (hA : ∀ φ, A φ → (sat s c π φ ↔ sat τ d ϖ φ))
    (hL : ∀ t, L t → value s c π t = value τ d ϖ t) : sat s c π φ ↔ sat τ d ϖ φ := by
  simpa [Formula.replace_id] using sat_replace (atom := id) (leaf := id) hA hL h

/-- The term has this value, even under a quantifier over positions. -/
def Denotes (s : Word) (c : Var → Rat) (t : Term) (r : Rat) := ∀ π, value s c π t = r
end Notation
