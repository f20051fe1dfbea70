import Proof.Lemma1
/-! # Lemma 2: Equation 7 counts the positions of σ that satisfy a formula -/
open Paper Classical
variable {R : Reading} {S : Setting} {s σ τ : Word} {c d : Var → Rat} {π : Position → Nat}
  {P : Nat → Prop} {holds : Term → Formula} {read : Reader}

/-- m₁, …, mᵢ are different numbers from 1 to w that satisfy P. -/
def Listed (P : Nat → Prop) (w i : Nat) (m : Nat → Nat) :=
  (∀ j, 1 ≤ j → j ≤ i → 1 ≤ m j ∧ m j ≤ w ∧ P (m j)) ∧ ∀ a b, 1 ≤ a → a < b → b ≤ i → m a ≠ m b

theorem Listed.le_tally {w i m} (h : Listed P w i m) : i ≤ tally P w := by
  induction w generalizing i m with
  | zero => have := h.1 1; omega
  | succ w ih =>
    obtain ⟨inside, apart⟩ := h
    rw [tally]
    by_cases last : ∃ j, 1 ≤ j ∧ j ≤ i ∧ m j = w + 1
    · obtain ⟨j, j1, ji, e⟩ := last
      have := @ih (i - 1) (fun x => if x < j then m x else m (x + 1))
        ⟨fun x _ _ => by
          dsimp only; split
          · have ⟨a, _, p⟩ := inside x (by omega) (by omega)
            exact ⟨a, by have := apart x j; omega, p⟩
          · have ⟨a, _, p⟩ := inside (x + 1) (by omega) (by omega)
            exact ⟨a, by have := apart j (x + 1); omega, p⟩,
        fun x y _ _ _ => by dsimp only; split <;> split <;> apply apart <;> omega⟩
      rw [if_pos (e ▸ (inside j j1 ji).2.2)]; omega
    · have := @ih i m ⟨fun j x y =>
        have ⟨a, _, p⟩ := inside j x y
        ⟨a, by have := mt (fun e => ⟨j, x, y, e⟩) last; omega, p⟩, apart⟩
      omega

theorem listed_of_le_tally {w i} (h : i ≤ tally P w) : ∃ m, Listed P w i m := by
  induction w generalizing i with
  | zero => exact ⟨id, by simp [tally] at h; constructor <;> intros <;> omega⟩
  | succ w ih =>
    by_cases enough : i ≤ tally P w
    · obtain ⟨m, inside, apart⟩ := ih enough
      exact ⟨m, fun j x y => (inside j x y).imp_right (.imp_left Nat.le_succ_of_le), apart⟩
    · rw [tally] at h
      obtain ⟨m, inside, apart⟩ := @ih (i - 1) (by split at h <;> omega)
      have last : P (w + 1) := byContradiction fun no => by rw [if_neg no] at h; omega
      refine ⟨fun j => if j = i then w + 1 else m j, fun j x _ => ?_, fun a b x y _ => ?_⟩ <;> dsimp only
      · split
        · exact ⟨by omega, by omega, last⟩
        · exact (inside j x (by omega)).imp_right (.imp_left Nat.le_succ_of_le)
      · have := (inside a x (by omega)).2.1; have := apart a b x y
        split <;> split <;> omega

@[simp] theorem sat_whole {x} :
    sat s c π (whole S x) ↔ ∃ k : Nat, 1 ≤ k ∧ k ≤ S.w ∧ value s c π x = k := by simp [whole]

/-- `holds` says P of each whole number from 1 to w, wherever i and j are as in c. -/
def Means (S : Setting) (s : Word) (c : Var → Rat) (holds : Term → Formula) (P : Nat → Prop) :=
  ∀ {d : Var → Rat} {π t} {k : Nat}, d .i = c .i → d .j = c .j → 1 ≤ k → k ≤ S.w → Denotes s d t k →
    (sat s d π (holds t) ↔ P k)

theorem Means.at (h : Means S s c holds P) (i : d .i = c .i) (j : d .j = c .j) : Means S s d holds P :=
  fun x y => h (x.trans i) (y.trans j)

theorem sat_E₃ {i} (integers : R ≠ .printed) (h : Means S s c holds P) :
    sat s c π (E₃ R S i holds) ↔ i ≤ tally P S.w := by
  simp only [E₃, if_neg integers, sat_existsAll, sat_and, sat_allIn, sat_whole, sat, Relation.holds, value]
  constructor
  · rintro ⟨d, same, inside, apart⟩
    have witness (j) : ∃ k : Nat, 1 ≤ j → j ≤ i → (1 ≤ k ∧ k ≤ S.w ∧ P k) ∧ d (.m j) = k := by
      by_cases hj : 1 ≤ j ∧ j ≤ i
      · obtain ⟨x, k, k1, kw, e⟩ := inside j hj.1 hj.2
        have := (h (same _ (by simp)) (same _ (by simp)) k1 kw (t := Var.m j) fun _ => e).1 x
        exact ⟨k, fun _ _ => ⟨⟨k1, kw, this⟩, e⟩⟩
      · exact ⟨0, fun a b => (hj ⟨a, b⟩).elim⟩
    obtain ⟨m, hm⟩ := axiomOfChoice witness
    refine Listed.le_tally (m := m) ⟨fun j a b => (hm j a b).1, fun a b a1 ab bi e => ?_⟩
    refine apart a a1 (by omega) b ab bi ?_
    rw [(hm a a1 (by omega)).2, (hm b (by omega) bi).2, e]
  · intro le
    obtain ⟨m, inside, apart⟩ := listed_of_le_tally le
    let d : Var → Rat := fun | .m j => if 1 ≤ j ∧ j ≤ i then m j else c (.m j) | v => c v
    have dm (j) (a : 1 ≤ j) (b : j ≤ i) : d (.m j) = m j := by simp [d, a, b]
    refine ⟨d, fun v => ?_, fun j a b => ?_, fun a a1 _ b ab bi => ?_⟩
    · cases v <;> simp [d]; grind
    · obtain ⟨x, y, z⟩ := inside j a b
      exact ⟨(h (d := d) rfl rfl x y (t := Var.m j) fun _ => dm j a b).2 z, _, x, y, dm j a b⟩
    · rw [dm a a1 (by omega), dm b (by omega) bi]; simpa using apart a b a1 ab bi

/-- Equation 7 finds the greatest i for which Equation 6c holds. -/
theorem sat_exactly_of_E₃ {z : Var} {n} (fresh : z ≠ .y) (nw : n ≤ S.w)
    (h : ∀ {d : Var → Rat} {i}, d .i = c .i → d .j = c .j → i ≤ S.w → (sat s d π (E₃ R S i holds) ↔ i ≤ n)) :
    sat s c π (exactly R S z holds) ↔ c z = n := by
  have atLeast {d : Var → Rat} (z) (i : d .i = c .i) (j : d .j = c .j) :
      sat s d π (E R S z holds) ↔ ∃ k : Nat, k ≤ n ∧ d z = k := by
    simp only [E, sat_anyIn, sat_and, sat, Relation.holds, value]
    exact ⟨fun ⟨k, _, w, x, e⟩ => ⟨k, (h i j w).1 x, e⟩,
      fun ⟨k, x, e⟩ => ⟨k, by omega, by omega, (h i j (by omega)).2 x, e⟩⟩
  have more (r) := atLeast (d := update c .y r) .y rfl rfl
  simp only [exactly, sat_and, sat, atLeast z rfl rfl, more, Relation.holds, value, update_same,
    update_other _ fresh]
  constructor
  · rintro ⟨⟨k, kn, e⟩, most⟩
    rw [e]; congr 1
    exact byContradiction fun _ => most ⟨n, by simp [e]; omega, n, Nat.le_refl _, rfl⟩
  · exact fun e => ⟨⟨n, Nat.le_refl _, e⟩, by rintro ⟨_, lt, k, _, rfl⟩; simp [e] at lt; omega⟩

theorem sat_exactly {z : Var} (integers : R ≠ .printed) (h : Means S s c holds P) (fresh : z ≠ .y) :
    sat s c π (exactly R S z holds) ↔ c z = tally P S.w :=
  sat_exactly_of_E₃ fresh (tally_le ..) fun i j _ => sat_E₃ integers (h.at i j)

theorem sat_MODC {t} {k b a : Nat} (kw : k ≤ S.w) (e : value s c π t = k) :
    sat s c π (MODC .repaired S b a t) ↔ k % b = a % b := by
  simp only [MODC, sat_anyIn, sat, Relation.holds, value, e, Rat.natCast_inj, if_true]
  constructor
  · rintro ⟨y, _, _, rfl⟩; simp
  · exact fun h => ⟨k / b, by simp, Nat.le_trans (Nat.div_le_self ..) kw, by rw [← h, Nat.div_add_mod']⟩

/-- On s, `read` tells what stands at each position of τ. -/
structure Reads (S : Setting) (s : Word) (c : Var → Rat) (read : Reader) (τ : Word) : Prop where
  fits : S.Fits τ
  means {atom : Formula} {P : Symbol → Prop} : Tests S atom P → Means S s c (read atom) (Stands P τ)

theorem Reads.at (h : Reads S s c read τ) (i : d .i = c .i) (j : d .j = c .j) : Reads S s d read τ :=
  ⟨h.fits, fun test => Means.at (h.means test) i j⟩

theorem reads_Q' (h : Encodes S s σ) : Reads S s c (Q' S) σ :=
  ⟨h.fits, fun test _ _ _ _ _ _ k1 _ e => sat_Q' h test k1 e⟩

/-- The local formula φ holds at position k of τ. -/
def HoldsAt (φ : Formula) (τ : Word) (k : Nat) := sat τ (fun _ => 0) (fun _ => k) φ

theorem sat_local {φ : Formula} {reserved} (ok : φ.isLocal reserved) (same : s[π .p - 1]? = τ[π .p - 1]?) :
    sat s c π φ ↔ HoldsAt φ τ (π .p) := by
  refine sat_congr ok (fun atom h => ?_) (by simp)
  split at h <;> simp_all

theorem sat_counted {φ : Formula} {reserved t} (ok : φ.isLocal reserved) :
    sat τ c π (existsExactly t .p φ) ↔ value τ c π t = tally (HoldsAt φ τ) τ.length := by
  simp only [sat_existsExactly, sat_local ok rfl, update_same]; exact eq_comm

theorem means_α {φ : Formula} (h : Reads S s c read τ) (ok : φ.isLocal S.reserved) :
    Means S s c (α .repaired S read φ) fun k => k ≤ τ.length ∧ HoldsAt φ τ k := by
  intro d π t k i j k1 kw e
  rw [α, sat_and, if_pos rfl]
  apply and_congr
  · have : Tests S (unreserved S) (· ∉ S.reserved) :=
      ⟨fun e => by unfold unreserved; split <;> simp [*], by simp⟩
    rw [h.means this i j k1 kw e]
    exact ⟨Stands.le, fun _ => ⟨k1, τ[k - 1]'(by omega), by simp, h.fits.2 _ (by simp)⟩⟩
  · refine sat_replace (fun atom ok => ?_) (by simp) ok
    split at ok
    · exact (h.means (tests_Q (by simpa using ok)) i j k1 kw e).trans (by simp [Stands, k1])
    · exact sat_MODC kw (e π)
    · contradiction

/-- Lemma 2, through any reader. -/
theorem sat_Aᵢ {φ : Formula} {i} (h : Reads S s c read τ) (ok : φ.isLocal S.reserved) :
    sat s c π (exactly .repaired S (.z i) (α .repaired S read φ)) ↔
      c (.z i) = tally (HoldsAt φ τ) τ.length := by
  rw [sat_exactly (by simp) (means_α h ok) (by simp), tally_eq, tally_eq,
    sumTo_shorten h.fits.1 fun k _ _ => if_neg (by omega), sumTo_congr]
  intro k _ le; simp [le]

theorem lemma2 : ∀ S σ, Lemma2 Reading.repaired.equations S σ := fun _ _ _ _ _ fits ok =>
  (sat_Aᵢ (reads_Q' (encodes_input fits)) ok).trans (sat_counted (t := .var _) ok).symm
