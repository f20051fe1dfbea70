import Proof.Lemma2
import Proof.Runs
/-! # Lemma 4: ρ(i, j) says that σ from i to j is a run -/
open Paper Classical
variable {R : Reading} {S : Setting} {s σ θ : Word} {c : Var → Rat} {π : Position → Nat} {t : Term}

/-- The columns of s hold σ, and the prefixes can be read from them. -/
structure Legible (S : Setting) (s σ : Word) : Prop extends Encodes S s σ where
  valid : S.Valid
  nonempty : ∀ θ ∈ S.N, θ ≠ []

theorem Encodes.legible (h : Encodes S s σ) (valid : S.Valid) (hN : ConditionN S.N) : Legible S s σ :=
  ⟨h, valid, fun θ m => (hN.2 θ m).1⟩

theorem sat_ψη_symbols : sat s c π (ψη S θ t) ↔
    ∀ k (_ : k < θ.length), sat s c π (Q' S (.Q [θ[k]] .p') (t + nat k)) := by
  simp only [ψη, sat_allOf_map, Prod.forall, List.mem_zipIdx_iff_getElem?, List.getElem?_eq_some_iff]
  exact ⟨fun h k lt => h _ k ⟨lt, rfl⟩, fun h _ k ⟨lt, e⟩ => e ▸ h k lt⟩

theorem sat_ψη {a : Nat} (h : Legible S s σ) (m : θ ∈ S.N) (a1 : 1 ≤ a) (e : Denotes s c t a) :
    sat s c π (ψη S θ t) ↔ At σ θ a := by
  rw [sat_ψη_symbols, at_iff a1]
  exact forall_congr' fun k => forall_congr' fun _ =>
    sat_Q'_symbol h.toEncodes (h.valid.1 θ m _ (by simp)).1 (by omega) fun π => by simp [e π]

theorem sat_ψ {a : Nat} (h : Legible S s σ) (a1 : 1 ≤ a) (e : Denotes s c t a) :
    sat s c π (ψ S t) ↔ ∃ θ ∈ S.N, At σ θ a := by
  rw [ψ, sat_anyOf_map]; exact exists_congr fun θ => and_congr_right fun m => sat_ψη h m a1 e

/-- Equation 10b needs no guard: from 1 on, Q′ holds only of whole numbers. -/
theorem sat_ψ' (h : Legible S s σ) (a1 : 1 ≤ c .a) :
    sat s c π (ψ' S Var.a Var.b) ↔ ∃ a b : Nat, c .a = a ∧ c .b = b ∧ Occurs S.N σ a b := by
  simp only [ψ', sat_anyOf_map, sat_and, sat, Relation.holds, value_sub, value_add, value]
  constructor
  · rintro ⟨θ, m, stands, ends⟩
    have pos := List.length_pos_iff.2 (h.nonempty θ m)
    have test := tests_Q (S := S) (symbols := [θ[0]]) (by simpa using (h.valid.1 θ m _ (by simp)).1)
    obtain zero | ⟨a, e, first⟩ := (sat_Q'_rational (r := c .a) h.toEncodes test fun _ => by simp).1
      (sat_ψη_symbols.1 stands 0 pos)
    · exact absurd (zero.2 ▸ a1) (by decide)
    obtain ⟨r, size⟩ : ∃ r, θ.length = r + 1 := ⟨θ.length - 1, by omega⟩
    exact ⟨a, a + r, e, by simp [ends, e, size]; grind, θ, m,
      (sat_ψη (t := Var.a) h m first.1 fun _ => e).1 stands, by omega⟩
  · rintro ⟨a, b, ea, eb, θ, m, stands, ends⟩
    refine ⟨θ, m, (sat_ψη (t := Var.a) h m stands.1 fun _ => ea).2 stands, ?_⟩
    rw [ea, eb, ← Rat.natCast_add, ← ends]; simp; grind

/-- Equation 11 in any reading. The terms x and y are i and j, whatever k, a and b are. -/
theorem sat_ρ_rational {x y : Term} {i j : Nat} (h : Legible S s σ) (i1 : 1 ≤ i)
    (ends : ∀ d : Var → Rat, (∀ v ∉ [Var.k, .a, .b], d v = c v) → value s d π x = i ∧ value s d π y = j) :
    sat s c π (ρ R S x y) ↔ ∀ k : Rat, (R = .printed ∨ ∃ n : Nat, 1 ≤ n ∧ n ≤ S.w ∧ k = n) → i ≤ k → k ≤ j →
      ∃ a b : Nat, i ≤ a ∧ a ≤ k ∧ k ≤ b ∧ b ≤ j ∧ Occurs S.N σ a b := by
  have outer (k) := ends (update c .k k) (by simp +contextual)
  have inner (k a b) := ends (update (update (update c .k k) .a a) .b b) (by simp +contextual)
  have one {a : Rat} (le : i ≤ a) : 1 ≤ a := Rat.le_trans (Rat.natCast_le_natCast (a := 1).2 i1) le
  have guarded (k) : sat s (update c .k k) π (Paper.guard R (whole S Var.k)) ↔
      R = .printed ∨ ∃ n : Nat, 1 ≤ n ∧ n ≤ S.w ∧ k = n := by unfold Paper.guard; split <;> simp [*]
  simp [ρ, outer, inner, guarded]
  refine forall_congr' fun k => imp_congr_right fun _ => imp_congr_right fun _ => imp_congr_right fun _ => ?_
  constructor
  · rintro ⟨_, ia, ak, _, kb, bj, spelled⟩
    obtain ⟨a, b, ea, eb, o⟩ := (sat_ψ' h (one ia)).1 spelled
    simp at ea eb; subst ea eb
    exact ⟨a, by simpa using ia, ak, b, kb, by simpa using bj, o⟩
  · rintro ⟨a, ia, ak, b, kb, bj, o⟩
    have ia := Rat.natCast_le_natCast.2 ia
    exact ⟨a, ia, ak, b, kb, by simpa, (sat_ψ' h (one ia)).2 ⟨a, b, rfl, rfl, o⟩⟩

theorem sat_ρ {x y : Term} {i j : Nat} (integers : R ≠ .printed) (h : Legible S s σ) (i1 : 1 ≤ i) (jw : j ≤ S.w)
    (ends : ∀ d : Var → Rat, (∀ v ∉ [Var.k, .a, .b], d v = c v) → value s d π x = i ∧ value s d π y = j) :
    sat s c π (ρ R S x y) ↔ Covers S.N σ i j := by
  rw [sat_ρ_rational h i1 ends]
  constructor
  · intro all k ik kj
    simpa using all k (.inr ⟨k, by omega, by omega, rfl⟩) (by simpa) (by simpa)
  · rintro all _ (printed | ⟨k, _, _, rfl⟩)
    · contradiction
    · simpa using all k

/-- Lemma 4 needs no repair beyond the integer reading and condition (N). -/
theorem lemma4 (integers : R ≠ .printed) : ∀ S σ, Lemma4 R.equations S σ ConditionN := by
  intro S σ i j valid hN fits i1 ij jσ
  refine (sat_ρ integers ((encodes_input fits).legible valid hN) i1 (Nat.le_trans jσ fits.1)
    fun _ _ => ⟨rfl, rfl⟩).trans ?_
  obtain ⟨n, rfl⟩ : ∃ n, i = n + 1 := ⟨i - 1, by omega⟩
  obtain ⟨size, rfl⟩ : ∃ size, j = n + size := ⟨j - n, by omega⟩
  rw [Nat.add_sub_cancel, ← List.take_drop]
  refine ⟨Covers.run hN, fun ⟨η, run, e⟩ => ?_⟩
  have := RunAt.covers (N := S.N) (σ := σ) (n := n) ⟨run, e ▸ List.take_prefix ..⟩
  rwa [e, List.length_take_of_le (by simp; omega)] at this
