import Proof.Logic
/-!
# Equation 2

f(σ) is a grid with w columns, and column m holds σₘ exactly m times. Both sentences read their
input only through its columns, so they read f(σ) and σ alike.
-/
variable {S : Setting} {s r σ : Word} {g : Symbol → Rat} {w m : Nat}

theorem weigh_left {k} (k1 : 1 ≤ k) (h : k ≤ s.length) : weigh g (s ++ r) k = weigh g s k := by
  rw [weigh, weigh, List.getElem?_append_left (by omega)]
theorem weigh_right {k} (k1 : 1 ≤ k) : weigh g (s ++ r) (s.length + k) = weigh g r k := by
  rw [weigh, weigh, List.getElem?_append_right (by omega)]; congr 3; omega
theorem weigh_past {k} (h : s.length < k) : weigh g s k = 0 := by
  rw [weigh, List.getElem?_eq_none (by omega)]; rfl
theorem weigh_zero {k} (h : ∀ a ∈ s, g a = 0) : weigh g s k = 0 := by
  cases e : s[k - 1]? with
  | none => simp [weigh, e]
  | some a => simp [weigh, e, h a (List.mem_of_getElem? e)]

/-- The total of g over the positions that are m modulo w. -/
def column (g : Symbol → Rat) (w m : Nat) (s : Word) :=
  sumTo (fun k => if k % w = m % w then weigh g s k else 0) s.length

theorem column_append : column g w m (s ++ r) = column g w m s +
    sumTo (fun k => if (s.length + k) % w = m % w then weigh g r k else 0) r.length := by
  rw [column, List.length_append, sumTo_add]
  congr 1
  · exact sumTo_congr fun k a b => by rw [weigh_left a b]
  · exact sumTo_congr fun k a _ => by rw [weigh_right a]

theorem column_short (h : s.length ≤ w) (m1 : 1 ≤ m) (mw : m ≤ w) : column g w m s = weigh g s m := by
  have residue (x) (h : x ≤ w) : x % w = if x = w then 0 else x := by
    split
    · simp [*]
    · exact Nat.mod_eq_of_lt (by omega)
  rw [column, ← sumTo_shorten h fun k a _ => by simp [weigh_past a], sumTo_single m m1 mw, if_pos rfl]
  intro k _ kw _
  rw [if_neg]; rw [residue k kw, residue m mw]; split <;> split <;> omega

theorem column_f (h : σ.length ≤ w) (hg : g .Ω = 0) (m1 : 1 ≤ m) (mw : m ≤ w) :
    column g w m (f w σ) = m * weigh g σ m := by
  let row k : Word := List.replicate k .Ω ++ σ.drop k ++ List.replicate (w - σ.length) .Ω
  have cell (k) : weigh g (row k) m = if k < m then weigh g σ m else 0 := by
    simp only [weigh, row]; grind
  have rows (n) (hn : n ≤ σ.length + 1) : ((List.range n).flatMap row).length = n * w ∧
      column g w m ((List.range n).flatMap row) = (min n m : Nat) * weigh g σ m := by
    induction n with
    | zero => simp [column, sumTo]
    | succ n ih =>
      have ⟨length, total⟩ := ih (by omega)
      have : (row n).length = w := by simp [row]; omega
      rw [List.range_succ, List.flatMap_append, List.flatMap_singleton, column_append,
        List.length_append, length, total]
      refine ⟨by rw [this, Nat.succ_mul], ?_⟩
      simp only [Nat.mul_add_mod_self_right]
      rw [← column, column_short (by omega) m1 mw, cell]
      split
      · rw [show min (n + 1) m = min n m + 1 by omega]; simp [Rat.add_mul]
      · rw [show min (n + 1) m = min n m by omega]; simp
  rw [f, (rows _ (Nat.le_refl _)).2]
  by_cases e : m ≤ σ.length
  · rw [show min (σ.length + 1) m = m by omega]
  · simp [weigh_past (Nat.lt_of_not_le e)]

/-- The columns of s hold σ, and otherwise only reserved symbols. -/
structure Encodes (S : Setting) (s σ : Word) : Prop where
  fits : S.Fits σ
  column {g : Symbol → Rat} {m : Nat} : (∀ a ∈ S.reserved, g a = 0) → 1 ≤ m → m ≤ S.w →
    column g S.w m s = S.copies m * weigh g σ m

theorem encodes_input (h : S.Fits σ) : Encodes S (S.input σ) σ := by
  refine ⟨h, fun hg m1 mw => ?_⟩
  unfold Setting.input Setting.copies; split
  · exact column_f h.1 (hg _ (by simp [Setting.reserved, *])) m1 mw
  · simp [column_short h.1 m1 mw]

theorem Encodes.append (h : Encodes S s σ) (hr : ∀ a ∈ r, a ∈ S.reserved) : Encodes S (s ++ r) σ := by
  refine ⟨h.fits, fun hg m1 mw => ?_⟩
  rw [column_append, h.column hg m1 mw, sumTo_zero, Rat.add_zero]
  simp [weigh_zero fun a m => hg a (hr a m)]

theorem copies_pos (m1 : 1 ≤ m) : 0 < S.copies m := by unfold Setting.copies; split <;> omega
