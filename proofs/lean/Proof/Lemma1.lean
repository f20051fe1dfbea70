import Proof.Columns
import Proof.Equations
/-! # Lemma 1: Q′ reads σ from its columns -/
open Paper Classical
variable {S : Setting} {s σ : Word} {c : Var → Rat} {π : Position → Nat} {P : Symbol → Prop}
  {atom : Formula} {t : Term}

/-- p is a position of σ, and its symbol satisfies P. -/
def Stands (P : Symbol → Prop) (σ : Word) (p : Nat) := 1 ≤ p ∧ ∃ a, σ[p - 1]? = some a ∧ P a

theorem Stands.le {p} (h : Stands P σ p) : p ≤ σ.length := by
  have ⟨_, _, e, _⟩ := h; have := (List.getElem?_eq_some_iff.1 e).1; omega

/-- The atom says P of the symbol at p′, and no reserved symbol satisfies P. -/
structure Tests (S : Setting) (atom : Formula) (P : Symbol → Prop) : Prop where
  says {s : Word} {c π a} : s[π .p' - 1]? = some a → (sat s c π atom ↔ P a)
  unreserved : ∀ a ∈ S.reserved, ¬ P a

theorem tests_Q {symbols} (h : ∀ a ∈ symbols, a ∉ S.reserved) : Tests S (.Q symbols .p') (· ∈ symbols) :=
  ⟨fun e => by simp [e], fun a r m => h a m r⟩

/-- Q′ at any rational. With f it holds of 0, as no position counts. -/
theorem sat_Q'_rational {r} (h : Encodes S s σ) (test : Tests S atom P) (e : Denotes s c t r) :
    sat s c π (Q' S atom t) ↔ S.padded ∧ r = 0 ∨ ∃ p : Nat, r = p ∧ Stands P σ p := by
  have target : value s c π (if S.padded then t else nat 1) = if S.padded then r else 1 := by
    split <;> simp [e _]
  rw [Q', sat_existsExactly, tally_eq, target]
  by_cases whole : ∃ p : Nat, 1 ≤ p ∧ p ≤ S.w ∧ r = p
  · obtain ⟨p, p1, pw, rfl⟩ := whole
    have total := h.column (g := fun a => if P a then 1 else 0) (by simpa using test.unreserved) p1 pw
    rw [column] at total
    rw [sumTo_congr, total]
    · have : (p : Rat) ≠ 0 := by simp; omega
      cases e : σ[p - 1]? with
      | none => cases e' : S.padded <;> simp [weigh, Stands, e, this, this.symm]
      | some a =>
        by_cases P a <;> cases e' : S.padded <;> simp [weigh, Stands, Setting.copies, this.symm, *]
    · intro k _ _
      have cell := List.getElem?_eq_getElem (show k - 1 < s.length by omega)
      have says := test.says (c := c) (π := update π .p' k) cell
      have : (∃ i, 1 ≤ i ∧ i ≤ S.w ∧ k % S.w = i % S.w ∧ p = i) ↔ k % S.w = p % S.w :=
        ⟨by rintro ⟨_, _, _, e, rfl⟩; exact e, fun e => ⟨p, p1, pw, e, rfl⟩⟩
      simp [weigh, e _, says, this, cell]; grind
  · rw [sumTo_zero fun k _ _ => if_neg (by simp [e _]; grind)]
    have : ¬ ∃ p : Nat, r = p ∧ Stands P σ p :=
      fun ⟨p, e, st⟩ => whole ⟨p, st.1, Nat.le_trans st.le h.fits.1, e⟩
    cases S.padded <;> simp only [this] <;> simp [eq_comm]

theorem sat_Q' {p : Nat} (h : Encodes S s σ) (test : Tests S atom P) (p1 : 1 ≤ p)
    (e : Denotes s c t p) : sat s c π (Q' S atom t) ↔ Stands P σ p := by
  rw [sat_Q'_rational h test e]; simp; omega

theorem sat_Q'_symbol {p : Nat} {a} (h : Encodes S s σ) (ha : a ∉ S.reserved) (p1 : 1 ≤ p)
    (e : Denotes s c t p) : sat s c π (Q' S (.Q [a] .p') t) ↔ σ[p - 1]? = some a := by
  rw [sat_Q' h (tests_Q (by simpa)) p1 e]; simp [Stands, p1]

theorem lemma1 (R : Reading) : ∀ S σ, Lemma1 R.equations S σ :=
  fun _ _ _ _ fits ha p1 => sat_Q'_symbol (encodes_input fits) ha p1 fun _ => rfl
