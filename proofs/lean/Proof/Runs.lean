import Proof.Logic
/-! # Where prefixes occur in a string. No formula is mentioned here. -/
open Classical
variable {S : Setting} {N η : List Word} {σ θ P H : Word} {a b i j : Nat}

/-- θ stands in σ from position a on. -/
def At (σ θ : Word) (a : Nat) := 1 ≤ a ∧ θ <+: σ.drop (a - 1)
/-- A prefix runs from a to b. -/
def Occurs (N : List Word) (σ : Word) (a b : Nat) := ∃ θ ∈ N, At σ θ a ∧ b + 1 = a + θ.length
/-- Each position from i to j is in a prefix that lies between them. -/
def Covers (N : List Word) (σ : Word) (i j : Nat) :=
  ∀ k, i ≤ k → k ≤ j → ∃ a b, i ≤ a ∧ a ≤ k ∧ k ≤ b ∧ b ≤ j ∧ Occurs N σ a b

theorem at_iff (a1 : 1 ≤ a) : At σ θ a ↔ ∀ k (_ : k < θ.length), σ[a + k - 1]? = some θ[k] := by
  simp only [At, a1, true_and, List.prefix_iff_getElem?, List.getElem?_drop,
    show ∀ k, a - 1 + k = a + k - 1 by omega]

theorem At.le (h : At σ θ a) (ne : θ ≠ []) : a + θ.length ≤ σ.length + 1 := by
  have := h.2.length_le; have := List.length_pos_iff.2 ne; simp at *; omega

theorem at_append {r} : At (P ++ r) θ (P.length + 1) ↔ θ <+: r := by simp [At]

theorem ConditionN.pos (hN : ConditionN N) (m : θ ∈ N) : 0 < θ.length :=
  List.length_pos_iff.2 (hN.2 θ m).1

/-- Under condition (N), two prefixes that share a position are one and the same. -/
theorem ConditionN.same {θ'} (hN : ConditionN N) (m : θ ∈ N) (m' : θ' ∈ N) (x : At σ θ a) (y : At σ θ' b)
    (ab : a ≤ b) (meet : b < a + θ.length) : b = a ∧ θ' = θ := by
  have : θ.drop (b - a) <+: σ.drop (b - 1) := by
    obtain ⟨a1, r, e⟩ := x
    exact ⟨r, by rw [← List.drop_append_of_le_length (by omega), e, List.drop_drop]; congr 1; omega⟩
  have ⟨_, e⟩ := (hN.2 θ m).2 θ' m' (b - a) (by omega) (List.prefix_or_prefix_of_prefix y.2 this)
  exact ⟨by omega, e⟩

theorem Occurs.apart {a' b'} (hN : ConditionN N) (x : Occurs N σ a b) (y : Occurs N σ a' b') :
    a = a' ∧ b = b' ∨ b < a' ∨ b' < a := by
  obtain ⟨θ, m, x, _⟩ := x; obtain ⟨θ', m', y, _⟩ := y
  have := fun l r => (hN.same m m' x y l r).imp id (congrArg List.length)
  have := fun l r => (hN.same m' m y x l r).imp id (congrArg List.length)
  omega

theorem Occurs.bounds (hN : ConditionN N) (x : Occurs N σ a b) : 1 ≤ a ∧ a ≤ b ∧ b ≤ σ.length := by
  obtain ⟨θ, m, x, _⟩ := x
  have := x.1; have := x.le (hN.2 θ m).1; have := hN.pos m; omega

/-- The run η stands in σ after n symbols. -/
abbrev RunAt (N : List Word) (σ : Word) (η : List Word) (n : Nat) := IsRun N η ∧ η.flatten <+: σ.drop n

theorem RunAt.uncons {n} (h : RunAt N σ (θ :: η) n) : θ ∈ N ∧ At σ θ (n + 1) ∧ RunAt N σ η (n + θ.length) := by
  obtain ⟨run, r, e⟩ := h
  refine ⟨run θ (by simp), ⟨by omega, by simp [← e]⟩, fun x m => run x (by simp [m]), r, ?_⟩
  simp [← List.drop_drop, ← e]

theorem RunAt.covers {n} (h : RunAt N σ η n) : Covers N σ (n + 1) (n + η.flatten.length) := by
  induction η generalizing n with
  | nil => intro k _ b; simp at b; omega
  | cons θ η ih =>
    have ⟨m, first, rest⟩ := h.uncons
    rw [List.flatten_cons, List.length_append]
    intro k x y
    by_cases le : k ≤ n + θ.length
    · exact ⟨_, _, Nat.le_refl _, x, le, by omega, θ, m, first, by omega⟩
    · obtain ⟨a, b, _, _, _, _, o⟩ := ih rest k (by omega) (by omega)
      exact ⟨a, b, by omega, by omega, by omega, by omega, o⟩

/-- Conversely, what prefixes cover is a run. -/
theorem Covers.run {n size} (hN : ConditionN N) (h : Covers N σ (n + 1) (n + size)) :
    ∃ η, IsRun N η ∧ η.flatten = (σ.drop n).take size := by
  by_cases empty : size = 0
  · exact ⟨[], nofun, by simp [empty]⟩
  obtain ⟨a, b, _, _, _, _, o⟩ := h (n + 1) (by omega) (by omega)
  obtain rfl : a = n + 1 := by omega
  have ⟨θ, m, ⟨_, r, e⟩, _⟩ := o
  have := hN.pos m
  obtain ⟨η, run, rest⟩ := Covers.run (n := n + θ.length) (size := size - θ.length) hN fun k _ _ => by
    obtain ⟨a', b', _, _, _, _, o'⟩ := h k (by omega) (by omega)
    have := o.apart hN o'
    exact ⟨a', b', by omega, by omega, by omega, by omega, o'⟩
  refine ⟨θ :: η, List.forall_mem_cons.2 ⟨m, run⟩, ?_⟩
  rw [Nat.add_sub_cancel] at e
  simp [rest, ← List.drop_drop, ← e, List.take_append, List.take_of_length_le (show θ.length ≤ size by omega)]
termination_by size

/-- In a run, prefixes start only at its joints. So a sum over the starts is a sum over the run. -/
theorem RunAt.sum_starts {n} {Q : Word → Prop} (hN : ConditionN N) (h : RunAt N σ η n) :
    sumTo (fun k => if ∃ θ ∈ N, At σ θ (n + k) ∧ Q θ then 1 else 0) η.flatten.length =
      (η.map fun θ => if Q θ then 1 else 0).sum := by
  induction η generalizing n with
  | nil => rfl
  | cons θ η ih =>
    have ⟨m, first, rest⟩ := h.uncons
    rw [List.flatten_cons, List.length_append, sumTo_add, List.map_cons, List.sum_cons, ← ih rest,
      sumTo_single 1 (by omega) (hN.pos m)]
    · have : (∃ θ' ∈ N, At σ θ' (n + 1) ∧ Q θ') ↔ Q θ := ⟨fun ⟨θ', m', x, q⟩ =>
        (hN.same m m' first x (by omega) (by have := hN.pos m; omega)).2 ▸ q, fun q => ⟨θ, m, first, q⟩⟩
      simp only [this, Nat.add_assoc]
    · refine fun k _ _ _ => if_neg fun ⟨θ', m', x, _⟩ => ?_
      have := hN.same m m' first x (by omega) (by omega); omega

/-- The same sum, over all the positions up to w. -/
theorem RunAt.tally_starts {n w} (Q : Word → Prop) (hN : ConditionN N) (h : RunAt N σ η n)
    (fits : n + η.flatten.length ≤ w) :
    (tally (fun k => (n < k ∧ k ≤ n + η.flatten.length) ∧ ∃ θ ∈ N, At σ θ k ∧ Q θ) w : Rat) =
      (η.map fun θ => if Q θ then 1 else 0).sum := by
  rw [tally_eq, sumTo_shorten fits fun k _ _ => if_neg (by omega), sumTo_add,
    sumTo_zero fun k _ _ => if_neg (by omega), Rat.zero_add, ← h.sum_starts hN]
  exact sumTo_congr fun k a b => by simp only [show n < n + k ∧ n + k ≤ n + η.flatten.length by omega, true_and]

/-- No prefix holds the separator. -/
theorem Occurs.no_separator {k sep} (valid : S.Valid) (e : S.separator = some sep) (o : Occurs S.N σ a b)
    (x : a ≤ k) (y : k ≤ b) : σ[k - 1]? ≠ some sep := by
  obtain ⟨θ, m, h, _⟩ := o
  have := (at_iff h.1).1 h (k - a) (by omega)
  rw [show a + (k - a) = k by omega] at this
  rw [this, ← e]; exact (valid.1 θ m _ (by simp)).2.symm

theorem Plain.no_occurrence (hN : ConditionN N) (plain : Plain N σ) (a2 : 2 ≤ a) : ¬ Occurs N σ a b := fun o =>
  have := o.bounds hN
  have ⟨θ, m, x, _⟩ := o
  plain (a - 1) (by omega) (by omega) ⟨θ, m, x.2⟩

/-- No prefix reaches over the end of a run, or starts there, unless one starts there. -/
theorem RunAt.stops {n} (hN : ConditionN N) (h : RunAt N σ η n) (o : Occurs N σ a b)
    (last : ¬ Negated N (σ.drop (n + η.flatten.length))) (inside : n < a ∨ 0 < η.flatten.length)
    (x : a ≤ n + η.flatten.length + 1) : b ≤ n + η.flatten.length := by
  have : a ≠ n + η.flatten.length + 1 := by rintro rfl; have ⟨θ, m, x, _⟩ := o; exact last ⟨θ, m, x.2⟩
  obtain ⟨_, _, _, _, _, _, o'⟩ := h.covers (n + η.flatten.length) (by omega) (by omega)
  have := o.apart hN o'; omega

namespace Row
variable (row : Row S P η H)
include row

theorem premise_pos : 0 < P.length := List.length_pos_iff.2 row.conditionD.1
theorem runAt : RunAt S.N (P ++ η.flatten ++ H) η P.length := ⟨row.run, by simp⟩
theorem length_le : P.length + η.flatten.length + H.length ≤ S.w := by
  simpa only [List.length_append] using row.fits.1
theorem fits_plain : S.Fits (P ++ H) :=
  ⟨by have := row.length_le; simp; omega, fun a m => row.fits.2 a (by simp at m ⊢; grind)⟩

theorem run_pos : 0 < η.flatten.length ↔ η ≠ [] := by
  cases η with
  | nil => simp
  | cons θ η => have := row.conditionN.pos row.runAt.uncons.1; simp; omega

/-- The separator stands at the end of the premise, and nowhere else. -/
theorem separator_at {sep k} (e : S.separator = some sep) (k1 : 1 ≤ k) :
    (P ++ η.flatten ++ H)[k - 1]? = some sep ↔ k = P.length := by
  obtain ⟨last, once, _⟩ := row.conditionD.2.2 sep e
  obtain ⟨Q, rfl⟩ := List.getLast?_eq_some_iff.1 last
  have : sep ∉ η.flatten := fun m =>
    have ⟨θ, m, x⟩ := List.mem_flatten.1 m
    (row.valid.1 θ (row.run θ m) sep x).2 e
  generalize η.flatten = R at this
  rw [List.dropLast_concat] at once
  clear last row; grind

/-- With no separator, the only prefixes from position 2 on are in the run. -/
theorem inside (e : S.separator = none) (a2 : 2 ≤ a) (o : Occurs S.N (P ++ η.flatten ++ H) a b) :
    P.length < a ∧ b ≤ P.length + η.flatten.length := by
  have hN := row.conditionN
  have plain {a b} := @Plain.no_occurrence _ _ a b hN (row.conditionD.2.1 e)
  have cover := row.runAt.covers
  have := row.premise_pos; have := o.bounds hN
  generalize η.flatten = R at *
  have : 0 < R.length := List.length_pos_iff.2 fun empty => plain a2 (by simpa [empty] using o)
  have ⟨θ, m, x, size⟩ := o
  rw [at_iff (by omega)] at x
  have : P.length < b := byContradiction fun _ => plain a2 ⟨θ, m, (at_iff (by omega)).2 fun k hk => by
    rw [← x k hk, List.append_assoc, List.getElem?_append_left (by omega),
      List.getElem?_append_left (by omega)], size⟩
  have : a ≤ P.length + R.length := byContradiction fun _ =>
    plain (a := a - R.length) (b := b - R.length) (by omega) ⟨θ, m, (at_iff (by omega)).2 fun k hk => by
      rw [← x k hk, List.getElem?_append_right (by omega), List.getElem?_append_right (by simp; omega)]
      congr 1; simp; omega, by omega⟩
  obtain ⟨_, _, _, _, _, _, o'⟩ := cover (max a (P.length + 1)) (by omega) (by omega)
  have := o.apart hN o'; omega

theorem not_negated : ¬ Negated S.N H := by
  cases e : S.separator with
  | some sep => exact (row.conditionD.2.2 sep e).2.2
  | none =>
    rintro ⟨θ, m, x⟩
    have := row.premise_pos; have := row.conditionN.pos m
    have := row.inside (a := (P ++ η.flatten).length + 1) (b := (P ++ η.flatten).length + θ.length) e
      (by simp; omega) ⟨θ, m, at_append.2 x, by omega⟩
    rw [List.length_append] at this; omega

/-- A prefix that touches the run lies inside it. -/
theorem touching (a2 : 2 ≤ a) (o : Occurs S.N (P ++ η.flatten ++ H) a b)
    (x : P.length ≤ b) (y : a ≤ P.length + η.flatten.length + 1) :
    P.length < a ∧ b ≤ P.length + η.flatten.length := by
  cases e : S.separator with
  | none => exact row.inside e a2 o
  | some sep =>
    have : P.length < a := byContradiction fun _ =>
      o.no_separator row.valid e (by omega) x ((row.separator_at e row.premise_pos).2 rfl)
    refine ⟨this, row.runAt.stops row.conditionN o ?_ (.inl this) y⟩
    rw [← List.length_append, List.drop_left]; exact row.not_negated
end Row
