import Proof.Lemma3
import Proof.Lemma4
/-! # Lemma 5: where there is no run, F₁ says what T says -/
open Paper Classical
variable {R : Reading} {S : Setting} {s σ : Word} {c : Var → Rat} {π : Position → Nat}

def Rival (S : Setting) (σ : Word) (i j : Nat) := ∃ a b,
  1 < a ∧ a ≤ S.w ∧ 1 ≤ b ∧ b ≤ S.w ∧ (a ≤ i ∧ j < b ∨ a < i ∧ j ≤ b) ∧ Covers S.N σ a b

/-- What the span of Equations 13 and 15g says of σ. -/
def Span (S : Setting) (σ : Word) (i j : Nat) := 1 < i ∧ i ≤ j ∧ j ≤ S.w ∧ Covers S.N σ i j ∧
  ¬ Rival S σ i j ∧ ∀ a ∈ S.separator, σ[i - 1 - 1]? = some a

theorem sat_rival {i j : Nat} (h : Legible S s σ) (hi : c .i = i) (hj : c .j = j) :
    sat s c π (rival .repaired S) ↔ Rival S σ i j := by
  have covers {a b : Nat} (a1 : 1 ≤ a) (bw : b ≤ S.w) :
      sat s (update (update c .a' a) .b' b) π (ρ .repaired S Var.a' Var.b') ↔ Covers S.N σ a b :=
    sat_ρ (by simp) h a1 bw fun d same => by simp [same]
  simp only [rival, Paper.guard, sat_exists₂]
  constructor
  · rintro ⟨_, _, all⟩
    simp [hi, hj] at all
    obtain ⟨⟨⟨a, a1, aw, rfl⟩, b, b1, bw, rfl⟩, ⟨two, wider⟩, cover⟩ := all
    exact ⟨a, b, Rat.natCast_lt_natCast.1 two, aw, b1, bw, by simpa using wider, (covers a1 bw).1 cover⟩
  · rintro ⟨a, b, two, aw, b1, bw, wider, cover⟩
    have a1 := Nat.le_of_lt two
    have : (1 : Rat) < a := Rat.natCast_lt_natCast.2 two
    exact ⟨a, b, by simp [covers a1 bw, *]⟩

theorem sat_span (h : Legible S s σ) :
    sat s c π (span .repaired S) ↔ ∃ i j : Nat, c .i = i ∧ c .j = j ∧ Span S σ i j := by
  have core {i j : Nat} (hi : c .i = i) (hj : c .j = j) (two : 1 < i) (jw : j ≤ S.w) :
      sat s c π (span .repaired S) ↔ Span S σ i j := by
    have covers := sat_ρ (R := .repaired) (c := c) (π := π) (x := Var.i) (y := Var.j) (by simp) h
      (Nat.le_of_lt two) jw fun d same => by simp [same, hi, hj]
    have follows (a) (m : S.separator = some a) := sat_Q'_symbol (c := c) (π := π) (t := .var .i - nat 1)
      (p := i - 1) h.toEncodes (h.valid.2 a m) (by omega) fun _ => by
        obtain ⟨n, rfl⟩ : ∃ n, i = n + 1 := ⟨i - 1, by omega⟩
        simp [hi]; grind
    have : (1 : Rat) < i := Rat.natCast_lt_natCast.2 two
    simp +contextual [span, Span, Paper.guard, covers, sat_rival h hi hj, follows, hi, hj, two, jw, this, and_assoc]
    exact ⟨(·.2.2.2), fun all => ⟨by omega, by have := all.1; omega, by have := all.1; omega, all⟩⟩
  refine ⟨fun all => ?_, fun ⟨i, j, hi, hj, span⟩ => (core hi hj span.1 span.2.2.1).2 span⟩
  have guards := all
  simp [span, Paper.guard] at guards
  obtain ⟨⟨⟨i, _, _, hi⟩, j, _, jw, hj⟩, ⟨_, two⟩, _⟩ := guards
  exact ⟨i, j, hi, hj, (core hi hj (Rat.natCast_lt_natCast.1 (hi ▸ two)) jw).1 all⟩

theorem sat_F₁ {T : Label → Textbook} {x} (h : Legible S s σ) (ok : (T x).Valid S.reserved) :
    sat s c π (F₁ .repaired S T x) ↔ (∀ i j, ¬ Span S σ i j) ∧ σ ⊨ (T x).sentence := by
  simp only [F₁, sat_and, sat, sat_exists₂, sat_span h, sat_A (reads_Q' h.toEncodes) ok]
  exact and_congr_left' ⟨fun none i j span => none ⟨i, j, i, j, rfl, rfl, span⟩,
    fun none ⟨_, _, i, j, _, _, span⟩ => none i j span⟩

theorem lemma5 : ∀ S σ, Lemma5 Reading.repaired.equations S σ := by
  intro S σ T x ok valid hN fits plain
  refine (sat_F₁ ((encodes_input fits).legible valid hN) (ok x)).trans (and_iff_right ?_)
  rintro i j ⟨_, ij, _, cover, _⟩
  obtain ⟨a, b, _, _, _, _, o⟩ := cover i (by omega) ij
  exact plain.no_occurrence hN (by omega) o
