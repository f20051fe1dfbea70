import Proof.Evaluator.Cells
/-!
# An evaluator, which equals the semantics

On a given string, a formula is a function of its count variables that is constant on the cells of
some linear forms, and a term is linear on each cell.
-/
namespace Evaluator

structure Test where
  forms : List Linear
  run : Values → Bool

structure Amount where
  forms : List Linear
  pieces : List Linear
  run : Values → Rat

instance (r : Relation) (x y) : Decidable (r.holds x y) := by
  cases r <;> unfold Relation.holds <;> infer_instance

def Test.const (b : Bool) : Test := ⟨[], fun _ => b⟩
def Test.not (t : Test) : Test := ⟨t.forms, (!t.run ·)⟩
def Test.join (op : Bool → Bool → Bool) (s t : Test) : Test :=
  ⟨tidy (s.forms ++ t.forms), fun c => op (s.run c) (t.run c)⟩
def Test.any (g : Nat → Test) : Nat → Test
  | 0 => .const false
  | n + 1 => .join or (any g n) (g n)
def Test.compare (r : Relation) (s t : Amount) : Test :=
  ⟨tidy (tidy (s.forms ++ t.forms) ++ pairs .sub s.pieces t.pieces), fun c => r.holds (s.run c) (t.run c)⟩
def Test.ex (x : Var) (t : Test) : Test :=
  let rs := roots x t.forms
  ⟨project x t.forms, fun c => (samples (rs.map (·.at c))).any fun r => t.run (update c x r)⟩

def Amount.const (r : Rat) : Amount := ⟨[], [⟨[], r⟩], fun _ => r⟩
def Amount.var (x : Var) : Amount := ⟨[], [⟨[(x, 1)], 0⟩], (· x)⟩
def Amount.scale (r : Rat) (t : Amount) : Amount := ⟨t.forms, t.pieces.map (.scale r), (r * t.run ·)⟩
def Amount.add (s t : Amount) : Amount :=
  ⟨tidy (s.forms ++ t.forms), (pairs .add s.pieces t.pieces).eraseDups, fun c => s.run c + t.run c⟩
def Amount.sum (g : Nat → Amount) : Nat → Amount
  | 0 => .const 0
  | n + 1 => .add (sum g n) (g (n + 1))
def Amount.ite (test : Test) (s t : Amount) : Amount :=
  if test.forms = [] then if test.run fun _ => 0 then s else t
  else ⟨tidy (test.forms ++ tidy (s.forms ++ t.forms)), s.pieces ++ t.pieces,
    fun c => if test.run c then s.run c else t.run c⟩

mutual
def amount (σ : Word) (π : Position → Nat) : Term → Amount
  | .var x => .var x
  | .const r => .const r
  | .add s t => .add (amount σ π s) (amount σ π t)
  | .scale r t => .scale r (amount σ π t)
  | .count p φ W => .sum (fun k => .ite (test σ (update π p k) φ) (.const (weigh W.of σ k)) (.const 0)) σ.length
  | .ite φ s t => .ite (test σ π φ) (amount σ π s) (amount σ π t)
def test (σ : Word) (π : Position → Nat) : Formula → Test
  | .top => .const true
  | .bot => .const false
  | .not φ => .not (test σ π φ)
  | .and φ ψ => .join and (test σ π φ) (test σ π ψ)
  | .or φ ψ => .join or (test σ π φ) (test σ π ψ)
  | .implies φ ψ => .join (!· || ·) (test σ π φ) (test σ π ψ)
  | .iff φ ψ => .join (· == ·) (test σ π φ) (test σ π ψ)
  | .Q symbols p => .const (σ[π p - 1]?.any (· ∈ symbols))
  | .MOD r m p => .const (π p % m = r % m)
  | .compare r s t => .compare r (amount σ π s) (amount σ π t)
  | .ex x φ => .ex x (test σ π φ)
  | .all x φ => .not (.ex x (.not (test σ π φ)))
  | .somewhere p φ => .any (fun k => test σ (update π p (k + 1)) φ) σ.length
  | .everywhere p φ => .not (.any (fun k => .not (test σ (update π p (k + 1)) φ)) σ.length)
end

/-- The test decides P, and is constant on each cell. -/
structure Test.Is (t : Test) (P : Values → Prop) : Prop where
  right (c : Values) : t.run c ↔ P c
  steady {c d : Values} : Alike t.forms c d → t.run c = t.run d

/-- The amount computes g, and is one of its pieces on each cell. -/
structure Amount.Is (t : Amount) (g : Values → Rat) : Prop where
  right (c : Values) : t.run c = g c
  steady {c d : Values} : Alike t.forms c d → ∃ l ∈ t.pieces, t.run c = l.at c ∧ t.run d = l.at d

variable {P Q : Values → Prop} {g h : Values → Rat}

theorem Test.Is.congr {t : Test} (x : t.Is P) (e : ∀ c, P c ↔ Q c) : t.Is Q :=
  ⟨fun c => (x.right c).trans (e c), x.steady⟩

theorem Test.is_const {b : Bool} (e : ∀ c, b ↔ P c) : (const b).Is P := ⟨e, fun _ => rfl⟩

theorem Test.Is.not {t : Test} (x : t.Is P) : t.not.Is (¬ P ·) :=
  ⟨fun c => by simp [Test.not, ← x.right], fun h => congrArg (!·) (x.steady h)⟩

theorem Test.Is.join {s t : Test} {op} (joined : Prop → Prop → Prop) (x : s.Is P) (y : t.Is Q)
    (e : ∀ a b : Bool, op a b = true ↔ joined a b := by decide) : (join op s t).Is fun c => joined (P c) (Q c) :=
  ⟨fun c => by rw [← x.right, ← y.right]; exact e ..,
    fun h => by simp only [Test.join, x.steady h.of_tidy.1, y.steady h.of_tidy.2]⟩

theorem Test.is_any {tests} {P : Nat → Values → Prop} (each : ∀ k, (tests k).Is (P k)) :
    ∀ n, (any tests n).Is fun c => ∃ k < n, P k c
  | 0 => is_const (by simp)
  | n + 1 => ((is_any each n).join Or (each n)).congr fun _ => Nat.exists_lt_succ_right.symm

theorem Test.is_compare {s t : Amount} (r) (x : s.Is g) (y : t.Is h) :
    (compare r s t).Is fun c => r.holds (g c) (h c) := by
  refine ⟨fun c => by simp only [compare, x.right, y.right, decide_eq_true_iff], fun alike => ?_⟩
  obtain ⟨l, ml, lc, ld⟩ := x.steady alike.of_tidy.1.of_tidy.1
  obtain ⟨m, mm, mc, md⟩ := y.steady alike.of_tidy.1.of_tidy.2
  have sign := alike.of_tidy.2 _ (mem_pairs ml mm)
  simp only [compare, lc, ld, mc, md, decide_eq_decide, SameSign, Linear.at_sub] at sign ⊢
  cases r <;> simp only [Relation.holds] <;> grind

theorem Test.Is.ex {t : Test} (v) (x : t.Is P) : (t.ex v).Is fun c => ∃ r, P (update c v r) := by
  have found {c d} (alike : Alike (project v t.forms) c d) : (t.ex v).run d ↔ ∃ r, P (update c v r) := by
    simp only [Test.ex, List.any_eq_true, ← x.right]
    constructor
    · rintro ⟨r, _, yes⟩
      obtain ⟨s, _, like⟩ := exists_sample alike.symm r
      exact ⟨s, x.steady like ▸ yes⟩
    · rintro ⟨r, yes⟩
      obtain ⟨s, sample, like⟩ := exists_sample alike r
      exact ⟨s, sample, x.steady like ▸ yes⟩
  exact ⟨fun c => found .refl, fun alike => Bool.eq_iff_iff.2 ((found .refl).trans (found alike).symm)⟩

theorem Amount.is_const (r) : (const r).Is fun _ => r :=
  ⟨fun _ => rfl, fun _ => by simp [const, Linear.at, dot]⟩

theorem Amount.is_var (x) : (var x).Is (· x) := ⟨fun _ => rfl, fun _ => by simp [var, Linear.at, dot]⟩

theorem Amount.Is.scale {t : Amount} (r) (x : t.Is g) : (t.scale r).Is (r * g ·) :=
  ⟨fun c => congrArg _ (x.right c), fun alike =>
    have ⟨l, m, lc, ld⟩ := x.steady alike
    ⟨_, List.mem_map_of_mem m, by simp [Amount.scale, lc, ld]⟩⟩

theorem Amount.Is.add {s t : Amount} (x : s.Is g) (y : t.Is h) : (s.add t).Is fun c => g c + h c :=
  ⟨fun c => by simp [Amount.add, x.right, y.right], fun alike =>
    have ⟨l, ml, lc, ld⟩ := x.steady alike.of_tidy.1
    have ⟨m, mm, mc, md⟩ := y.steady alike.of_tidy.2
    ⟨_, List.mem_eraseDups.2 (mem_pairs ml mm), by simp [Amount.add, lc, ld, mc, md]⟩⟩

theorem Amount.is_sum {amounts} {g : Nat → Values → Rat} (each : ∀ k, (amounts k).Is (g k)) :
    ∀ n, (sum amounts n).Is fun c => sumTo (g · c) n
  | 0 => is_const 0
  | n + 1 => (is_sum each n).add (each (n + 1))

open Classical in
theorem Amount.is_ite {test : Test} {s t : Amount} (decides : test.Is P) (x : s.Is g) (y : t.Is h) :
    (ite test s t).Is fun c => if P c then g c else h c := by
  unfold ite; split
  · next none =>
    have constant (c) : P c ↔ test.run fun _ => 0 := by rw [← decides.right, decides.steady (by rw [none]; nofun)]
    split <;> simp [*]
  refine ⟨fun c => by simp only [decides.right, x.right, y.right], fun alike => ?_⟩
  simp only [decides.steady alike.of_tidy.1]; split
  · exact (x.steady alike.of_tidy.2.of_tidy.1).imp fun _ => .imp_left (List.mem_append_left _)
  · exact (y.steady alike.of_tidy.2.of_tidy.2).imp fun _ => .imp_left (List.mem_append_right _)

mutual
theorem amount_is (σ π) : ∀ t, (amount σ π t).Is (value σ · π t)
  | .var x => Amount.is_var x
  | .const r => Amount.is_const r
  | .add s t => (amount_is σ π s).add (amount_is σ π t)
  | .scale r t => (amount_is σ π t).scale r
  | .count _ φ _ => Amount.is_sum (fun _ => Amount.is_ite (test_is σ _ φ) (Amount.is_const _) (Amount.is_const 0)) _
  | .ite φ s t => Amount.is_ite (test_is σ π φ) (amount_is σ π s) (amount_is σ π t)
theorem test_is (σ π) : ∀ φ, (test σ π φ).Is (sat σ · π φ)
  | .top | .bot | .Q .. | .MOD .. => Test.is_const (by simp [Option.any_eq_true])
  | .not φ => (test_is σ π φ).not
  | .and φ ψ => (test_is σ π φ).join And (test_is σ π ψ)
  | .or φ ψ => (test_is σ π φ).join Or (test_is σ π ψ)
  | .implies φ ψ => (test_is σ π φ).join (· → ·) (test_is σ π ψ)
  | .iff φ ψ => (test_is σ π φ).join Iff (test_is σ π ψ)
  | .compare r s t => Test.is_compare r (amount_is σ π s) (amount_is σ π t)
  | .ex x φ => (test_is σ π φ).ex x
  | .all x φ => ((test_is σ π φ).not.ex x).not.congr (by simp)
  | .somewhere _ φ => Test.is_any (fun _ => test_is σ _ φ) _
  | .everywhere _ φ => (Test.is_any (fun _ => (test_is σ _ φ).not) _).not.congr (by simp)
end
end Evaluator

def evaluate (σ : Word) (φ : Formula) : Bool := (Evaluator.test σ (fun _ => 1) φ).run fun _ => 0

theorem evaluate_iff (σ φ) : evaluate σ φ ↔ σ ⊨ φ := (Evaluator.test_is σ _ φ).right _

instance (σ c π φ) : Decidable (sat σ c π φ) := decidable_of_iff _ ((Evaluator.test_is σ π φ).right c)
