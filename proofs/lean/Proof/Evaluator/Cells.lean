import Proof.Logic
/-!
# Linear forms, and the cells that their signs cut out

Along one variable, finitely many points meet every cell. So a quantifier over the rationals can be
decided by trying those points.
-/
namespace Evaluator

abbrev Values := Var → Rat

structure Linear where
  terms : List (Var × Rat)
  constant : Rat
  deriving DecidableEq

def dot (c : Values) : List (Var × Rat) → Rat
  | [] => 0
  | (x, r) :: rest => r * c x + dot c rest

def insert (x : Var) (r : Rat) : List (Var × Rat) → List (Var × Rat)
  | [] => [(x, r)]
  | (y, s) :: rest =>
    if x ≠ y then (y, s) :: insert x r rest else if r + s = 0 then rest else (x, r + s) :: rest

theorem dot_insert (c x r terms) : dot c (insert x r terms) = r * c x + dot c terms := by
  fun_induction insert <;> simp only [dot, *] <;> grind

namespace Linear
def «at» (l : Linear) (c : Values) := dot c l.terms + l.constant
def add (l m : Linear) : Linear := ⟨l.terms.foldr (fun (x, r) => insert x r) m.terms, l.constant + m.constant⟩
def scale (r : Rat) (l : Linear) : Linear := ⟨l.terms.map fun (x, s) => (x, r * s), r * l.constant⟩
def sub (l m : Linear) := l.add (m.scale (-1))
def slope (l : Linear) (x : Var) := dot (update (fun _ => 0) x 1) l.terms
def without (l : Linear) (x : Var) : Linear := ⟨l.terms.filter (·.1 ≠ x), l.constant⟩
/-- The value of x that makes the form 0. -/
def root (l : Linear) (x : Var) := (l.without x).scale (-(l.slope x)⁻¹)

variable {l m : Linear} {c : Values}

@[simp] theorem at_add : (l.add m).at c = l.at c + m.at c := by
  simp only [add, «at»]
  induction l.terms <;> simp only [List.foldr, dot_insert, dot] <;> grind
@[simp] theorem at_scale {r} : (l.scale r).at c = r * l.at c := by
  simp only [scale, «at»]
  induction l.terms <;> simp only [List.map, dot] <;> grind
@[simp] theorem at_sub : (l.sub m).at c = l.at c - m.at c := by simp [sub]; grind

theorem at_update {x r} : l.at (update c x r) = l.slope x * r + (l.without x).at c := by
  simp only [«at», slope, without]
  induction l.terms with
  | nil => simp [dot]
  | cons term _ _ => by_cases h : term.1 = x <;> simp [dot, h] at * <;> grind

theorem at_root {x r} (h : l.slope x ≠ 0) : l.at (update c x r) = l.slope x * (r - (l.root x).at c) := by
  have := Rat.mul_inv_cancel _ h
  rw [at_update, root, at_scale]; grind
end Linear

def SameSign (x y : Rat) := (x < 0 ↔ y < 0) ∧ (0 < x ↔ 0 < y)

theorem SameSign.mul {x y r} (h : SameSign x y) (ne : r ≠ 0) : SameSign (r * x) (r * y) := by
  have positive {x y r} (h : SameSign x y) (pos : 0 < r) : SameSign (r * x) (r * y) := by
    simpa only [SameSign, Rat.mul_neg_iff_of_pos_left pos, Rat.mul_pos_iff_of_pos_left pos] using h
  by_cases pos : 0 < r
  · exact positive h pos
  · have := @positive x y (-r) h (by grind)
    simp only [SameSign, Rat.neg_mul] at this ⊢; grind

/-- c and d are in one cell. -/
def Alike (forms : List Linear) (c d : Values) := ∀ l ∈ forms, SameSign (l.at c) (l.at d)

variable {forms : List Linear} {c d : Values}

theorem Alike.refl : Alike forms c c := fun _ _ => ⟨.rfl, .rfl⟩
theorem Alike.symm (h : Alike forms c d) : Alike forms d c := fun l m => (h l m).imp .symm .symm

/-- Constants and repeats cut nothing. -/
def tidy (forms : List Linear) := (forms.filter (·.terms ≠ [])).eraseDups

theorem Alike.of_tidy {more} (h : Alike (tidy (forms ++ more)) c d) : Alike forms c d ∧ Alike more c d := by
  refine List.forall_mem_append.1 fun l m => ?_
  by_cases e : l.terms = []
  · simp [SameSign, Linear.at, e, dot]
  · exact h l (List.mem_eraseDups.2 (List.mem_filter.2 ⟨m, by simpa⟩))

def pairs {α β} (op : α → α → β) (left right : List α) := left.flatMap fun a => right.map (op a)

theorem mem_pairs {α β} {op : α → α → β} {a b left right} (x : a ∈ left) (y : b ∈ right) :
    op a b ∈ pairs op left right := List.mem_flatMap.2 ⟨a, x, List.mem_map_of_mem y⟩

def roots (x : Var) (forms : List Linear) := ((forms.filter (·.slope x ≠ 0)).map (·.root x)).eraseDups

/-- Forms without x, whose signs fix the order of the roots in x. -/
def project (x : Var) (forms : List Linear) :=
  tidy ((forms.filter (·.slope x = 0)).map (·.without x) ++ pairs .sub (roots x forms) (roots x forms))

/-- A positive number below each positive number in the list. -/
def below : List Rat → Rat
  | [] => 1
  | r :: rest => let ε := below rest; if 0 < r ∧ r ≤ ε then r / 2 else ε

theorem below_spec (l) : 0 < below l ∧ ∀ r ∈ l, 0 < r → below l < r := by
  fun_induction below <;> grind

/-- Each root, and a point on either side of it. -/
def samples (roots : List Rat) :=
  let ε := below (pairs (· - ·) roots roots)
  0 :: roots.flatMap fun r => [r, r + ε, r - ε]

theorem exists_greatest {α} (key : α → Rat) (P : α → Prop) (l : List α) :
    (∀ a ∈ l, ¬ P a) ∨ ∃ a ∈ l, P a ∧ ∀ b ∈ l, P b → key b ≤ key a := by
  induction l with
  | nil => simp
  | cons a l ih =>
    simp only [List.mem_cons, forall_eq_or_imp, exists_eq_or_imp]
    rcases ih with none | ⟨b, m, p, most⟩
    · grind
    · by_cases P a ∧ key b ≤ key a
      · exact .inr (.inl (by grind))
      · exact .inr (.inr ⟨b, m, p, by grind, most⟩)

/-- If the roots are in the same order at c and at d, each point at c has its like among the samples. -/
theorem exists_sample_of_order {rs : List Linear} (r : Rat)
    (order : ∀ l ∈ rs, ∀ m ∈ rs, SameSign (l.at c - m.at c) (l.at d - m.at d)) :
    ∃ s ∈ samples (rs.map (·.at d)), ∀ l ∈ rs, SameSign (r - l.at c) (s - l.at d) := by
  have ⟨pos, small⟩ := below_spec (pairs (· - ·) (rs.map (·.at d)) (rs.map (·.at d)))
  unfold samples
  generalize below _ = ε at pos small
  rcases exists_greatest (·.at c) (·.at c ≤ r) rs with above | ⟨l, mem, le, nearest⟩
  · rcases exists_greatest (-·.at c) (fun _ => True) rs with none | ⟨l, mem, _, least⟩
    · exact ⟨0, .head _, fun l m => (none l m trivial).elim⟩
    refine ⟨l.at d - ε, .tail _ (List.mem_flatMap.2 ⟨_, List.mem_map_of_mem mem, by simp⟩), fun m mem' => ?_⟩
    have := order l mem m mem'; have := above m mem'; have := least m mem' trivial
    clear order above least small; simp only [SameSign] at *; grind
  · refine ⟨if l.at c = r then l.at d else l.at d + ε,
      .tail _ (List.mem_flatMap.2 ⟨_, List.mem_map_of_mem mem, by split <;> simp⟩), fun m mem' => ?_⟩
    have := order l mem m mem'; have := nearest m mem'
    have := small (m.at d - l.at d) (mem_pairs (List.mem_map_of_mem mem') (List.mem_map_of_mem mem))
    clear order nearest small; simp only [SameSign] at *; grind

theorem exists_sample {x} (h : Alike (project x forms) c d) (r : Rat) :
    ∃ s ∈ samples ((roots x forms).map (·.at d)), Alike forms (update c x r) (update d x s) := by
  have ⟨flat, order⟩ := h.of_tidy
  obtain ⟨s, sample, like⟩ := exists_sample_of_order (c := c) (d := d) r
    fun l x m y => by simpa using order _ (mem_pairs x y)
  refine ⟨s, sample, fun l m => ?_⟩
  by_cases zero : l.slope x = 0
  · simpa [Linear.at_update, zero] using flat _ (List.mem_map_of_mem (List.mem_filter.2 ⟨m, by simpa⟩))
  · rw [Linear.at_root zero, Linear.at_root zero]
    exact (like _ (List.mem_eraseDups.2 (List.mem_map_of_mem (List.mem_filter.2 ⟨m, by simpa⟩)))).mul zero
end Evaluator
