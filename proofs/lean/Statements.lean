/-!
# What is proved

This file is all that a reader must trust: the logic, the operations on strings, and the claims.
The formulas that the claims speak of are parameters. `Proof.lean` supplies them and proves
`Claims`, and the tie shows that they are the formulas that fologic builds.

Positions count from 1. Equations and lemmas have the paper's numbers.
-/

/-! ## FOC[+;MOD] -/

inductive Label | E | N | C deriving DecidableEq
inductive Symbol | token (n : Nat) | Ω | label (x : Label) deriving DecidableEq
abbrev Word := List Symbol

inductive Position | p | p' | other (n : Nat) deriving DecidableEq
inductive Var | i | j | k | a | b | a' | b' | n | y | m (j : Nat) | z (j : Nat) deriving DecidableEq
inductive Relation | eq | ne | lt | le | gt | ge

/-- A number for every symbol: `other` for those that are not listed. -/
structure Weights where
  entries : List (Symbol × Rat)
  other : Rat
  deriving DecidableEq

def Weights.of (W : Weights) (a : Symbol) : Rat := (W.entries.lookup a).getD W.other

mutual
/-- The paper's terms, with two that fologic adds: a weighted count, and a choice. -/
inductive Term
  | var (x : Var) | const (r : Rat) | add (s t : Term) | scale (r : Rat) (t : Term)
  | count (p : Position) (φ : Formula) (W : Weights) | ite (φ : Formula) (s t : Term)
inductive Formula
  | top | bot | not (φ : Formula)
  | and (φ ψ : Formula) | or (φ ψ : Formula) | implies (φ ψ : Formula) | iff (φ ψ : Formula)
  | Q (symbols : List Symbol) (p : Position) | MOD (residue modulus : Nat) (p : Position)
  | compare (r : Relation) (s t : Term)
  | ex (x : Var) (φ : Formula) | all (x : Var) (φ : Formula)
  | somewhere (p : Position) (φ : Formula) | everywhere (p : Position) (φ : Formula)
end

def Relation.holds : Relation → Rat → Rat → Prop
  | eq, x, y => x = y | ne, x, y => x ≠ y | lt, x, y => x < y
  | le, x, y => x ≤ y | gt, x, y => y < x | ge, x, y => y ≤ x

def update {α β} [DecidableEq α] (g : α → β) (x : α) (y : β) := fun v => if v = x then y else g v

/-- g(1) + … + g(n). -/
def sumTo (g : Nat → Rat) : Nat → Rat | 0 => 0 | n + 1 => sumTo g n + g (n + 1)

/-- g(σₖ), or 0 past the end of σ. -/
def weigh (g : Symbol → Rat) (σ : Word) (k : Nat) : Rat := (σ[k - 1]?.map g).getD 0

open Classical in mutual
/-- The value of a term on σ, where `c` gives the count variables and `π` the positions. -/
noncomputable def value (σ : Word) (c : Var → Rat) (π : Position → Nat) : Term → Rat
  | .var x => c x
  | .const r => r
  | .add s t => value σ c π s + value σ c π t
  | .scale r t => r * value σ c π t
  | .count p φ W => sumTo (fun k => if sat σ c (update π p k) φ then weigh W.of σ k else 0) σ.length
  | .ite φ s t => if sat σ c π φ then value σ c π s else value σ c π t
noncomputable def sat (σ : Word) (c : Var → Rat) (π : Position → Nat) : Formula → Prop
  | .top => True
  | .bot => False
  | .not φ => ¬ sat σ c π φ
  | .and φ ψ => sat σ c π φ ∧ sat σ c π ψ
  | .or φ ψ => sat σ c π φ ∨ sat σ c π ψ
  | .implies φ ψ => sat σ c π φ → sat σ c π ψ
  | .iff φ ψ => sat σ c π φ ↔ sat σ c π ψ
  | .Q symbols p => ∃ a, σ[π p - 1]? = some a ∧ a ∈ symbols
  | .MOD r m p => π p % m = r % m
  | .compare r s t => r.holds (value σ c π s) (value σ c π t)
  | .ex x φ => ∃ r : Rat, sat σ (update c x r) π φ
  | .all x φ => ∀ r : Rat, sat σ (update c x r) π φ
  | .somewhere p φ => ∃ k < σ.length, sat σ c (update π p (k + 1)) φ
  | .everywhere p φ => ∀ k < σ.length, sat σ c (update π p (k + 1)) φ
end

notation:50 σ:51 " ⊨[" c "] " φ:51 => sat σ c (fun _ => 1) φ
notation:50 σ:51 " ⊨ " φ:51 => sat σ (fun _ => 0) (fun _ => 1) φ

/-! ## Classifiers: a sentence for each label, in one of two normal forms -/

def allOf (l : List Formula) : Formula := l.foldr .and .top
def existsAll (xs : List Var) (φ : Formula) : Formula := xs.foldr .ex φ
/-- ∃^{=t} p. φ -/
def existsExactly (t : Term) (p : Position) (φ : Formula) : Formula :=
  .compare .eq (.count p φ ⟨[], 1⟩) t
def upto (first last : Nat) := List.range' first (last + 1 - first)

mutual
/-- Connectives and arithmetic alone lead from these atoms and leaves to the formula. -/
def Formula.builtFrom (atom : Formula → Bool) (leaf : Term → Bool) : Formula → Bool
  | .top | .bot => true
  | .not φ => φ.builtFrom atom leaf
  | .and φ ψ | .or φ ψ | .implies φ ψ | .iff φ ψ => φ.builtFrom atom leaf && ψ.builtFrom atom leaf
  | .compare _ s t => s.builtFrom atom leaf && t.builtFrom atom leaf
  | φ => atom φ
def Term.builtFrom (atom : Formula → Bool) (leaf : Term → Bool) : Term → Bool
  | .const _ => true
  | .add s t => s.builtFrom atom leaf && t.builtFrom atom leaf
  | .scale _ t => t.builtFrom atom leaf
  | .ite φ s t => φ.builtFrom atom leaf && s.builtFrom atom leaf && t.builtFrom atom leaf
  | t => leaf t
end

/-- Equation 4: ∃z₁ … ∃zₖ [⋀ᵢ ∃^{=zᵢ} p. bodyᵢ ∧ χ]. -/
structure Textbook where
  k : Nat
  body : Nat → Formula
  χ : Formula

def Textbook.around (φ : Textbook) (conjunct : Nat → Formula) : Formula :=
  existsAll ((upto 1 φ.k).map .z) (allOf ((upto 1 φ.k).map conjunct ++ [φ.χ]))
def Textbook.sentence (φ : Textbook) := φ.around fun i => existsExactly (.var (.z i)) .p (φ.body i)

/-- φ speaks of the position p alone, and names no reserved symbol. -/
def Formula.isLocal (reserved : List Symbol) : Formula → Bool := Formula.builtFrom
  (fun | .Q symbols .p => symbols.all (· ∉ reserved) | .MOD _ _ .p => true | _ => false) fun _ => false

abbrev Textbook.Valid (reserved : List Symbol) (φ : Textbook) : Prop :=
  (∀ i ∈ upto 1 φ.k, (φ.body i).isLocal reserved) ∧
  φ.χ.builtFrom (fun _ => false) fun | .var (.z i) => i ∈ upto 1 φ.k | _ => false

/-- fologic's own normal form: arithmetic on weighted counts, whose bodies are made of MOD atoms. -/
def Formula.isNormal : Formula → Bool := Formula.builtFrom (fun _ => false) fun
  | .count .p region _ => region.builtFrom (· matches .MOD _ _ .p) fun _ => false
  | _ => false

/-! ## Strings, prefixes and rows -/

def G : Label → Label | .E => .C | .N => .N | .C => .E
notation:max "G^[" n "]" => Nat.repeat G n

/-- Equation 2. -/
def f (w : Nat) (σ : Word) : Word := (List.range (σ.length + 1)).flatMap fun k =>
  List.replicate k .Ω ++ σ.drop k ++ List.replicate (w - σ.length) .Ω

/-- What is fixed before T′ is built. -/
structure Setting where
  w : Nat
  N : List Word
  separator : Option Symbol := none
  /-- T′ reads f(σ), and not σ itself. -/
  padded : Bool := true
  /-- A label may follow the input, as in Equation 17. -/
  labelled : Bool := false

def labelSymbols : List Symbol := [.label .E, .label .N, .label .C]
def Setting.reserved (S : Setting) :=
  (if S.labelled then labelSymbols else []) ++ if S.padded then [.Ω] else []
def Setting.input (S : Setting) (σ : Word) := if S.padded then f S.w σ else σ
abbrev Setting.Fits (S : Setting) (σ : Word) := σ.length ≤ S.w ∧ ∀ a ∈ σ, a ∉ S.reserved
abbrev Setting.Valid (S : Setting) :=
  (∀ η ∈ S.N, ∀ a ∈ η, a ∉ S.reserved ∧ S.separator ≠ some a) ∧ ∀ a ∈ S.separator, a ∉ S.reserved

abbrev IsRun (N η : List Word) := ∀ θ ∈ η, θ ∈ N
abbrev Negated (N : List Word) (σ : Word) := ∃ η ∈ N, η <+: σ
/-- No prefix occurs in σ from position 2 on. -/
abbrev Plain (N : List Word) (σ : Word) := ∀ k < σ.length, 0 < k → ¬ Negated N (σ.drop k)

/-- No prefix contains or overlaps another, or overlaps itself. -/
abbrev ConditionN (N : List Word) := N.Nodup ∧ ∀ η ∈ N, η ≠ [] ∧
  ∀ θ ∈ N, ∀ k < η.length, θ <+: η.drop k ∨ η.drop k <+: θ → k = 0 ∧ θ = η

/-- The paper's weaker condition: no prefix stands inside a run of the others. -/
def Footnote9 (N : List Word) := ∀ θ ∈ N, ∀ η, IsRun N η → θ ∉ η → ¬ θ <:+: η.flatten

/-- Condition (D); or with a separator, that it ends P, stands once, and no prefix follows it. -/
abbrev ConditionD (S : Setting) (P H : Word) := P ≠ [] ∧ (S.separator = none → Plain S.N (P ++ H)) ∧
  ∀ a ∈ S.separator, P.getLast? = some a ∧ a ∉ P.dropLast ++ H ∧ ¬ Negated S.N H

/-- The hypotheses of Theorem 1 on a premise, a run of prefixes, and a hypothesis. -/
structure Row (S : Setting) (P : Word) (η : List Word) (H : Word) : Prop where
  valid : S.Valid
  conditionN : ConditionN S.N
  conditionD : ConditionD S P H
  run : IsRun S.N η
  fits : S.Fits (P ++ η.flatten ++ H)

/-- The prefixes at the front of σ, up to so many. -/
def leading (N : List Word) : Nat → Word → List Word
  | 0, _ => []
  | most + 1, σ => match N.find? (· <+: σ) with
    | some η => η :: leading N most (σ.drop η.length)
    | none => []

/-- The symbols before the run: up to the first separator, or with none, the first prefix from
position 2 on. -/
def Setting.start (S : Setting) (σ : Word) : Nat :=
  ((upto 1 σ.length).find? fun k => match S.separator with
    | some a => σ[k - 1]? = some a
    | none => Negated S.N (σ.drop k)).getD σ.length
def Setting.run (S : Setting) (σ : Word) := leading S.N σ.length (σ.drop (S.start σ))
def Setting.strip (S : Setting) (σ : Word) :=
  σ.take (S.start σ) ++ σ.drop (S.start σ + (S.run σ).flatten.length)

/-! ## The paper's lemmas, about one reading of its equations -/

structure Equations where
  /-- Equation 1. -/ S_T : (Label → Textbook) → Formula
  /-- Equation 5. -/ Q' : Setting → Symbol → Term → Formula
  /-- Equation 7, for zᵢ and (φₓ)ᵢ. -/ Aᵢ : Setting → Nat → Formula → Formula
  /-- Equation 8. -/ A : Setting → Textbook → Formula
  /-- Equation 11. -/ ρ : Setting → Term → Term → Formula
  /-- Equation 13. -/ F₁ : Setting → (Label → Textbook) → Label → Formula
  /-- Equation 8 after Equation 14, with i and j free. -/ A' : Setting → Textbook → Formula
  /-- Equation 15. -/ F₂ : Setting → (Label → Textbook) → Label → Formula
  /-- Equation 16. -/ F : Setting → (Label → Textbook) → Label → Formula
  /-- Equation 17. -/ S_T' : Setting → (Label → Textbook) → Formula

section
variable (E : Equations) (S : Setting) (σ P : Word) (η : List Word) (H : Word)

def Lemma1 := ∀ a (p : Nat), S.Fits σ → a ∉ S.reserved → 1 ≤ p →
  (S.input σ ⊨ E.Q' S a (.const p) ↔ σ[p - 1]? = some a)

/-- With zᵢ free, as Lemma 3 uses it. The paper binds zᵢ on each side, which follows. -/
def Lemma2 := ∀ (φ : Formula) i c, S.Fits σ → φ.isLocal S.reserved →
  (S.input σ ⊨[c] E.Aᵢ S i φ ↔ σ ⊨[c] existsExactly (.var (.z i)) .p φ)

def Lemma3 := ∀ φ : Textbook, S.Fits σ → φ.Valid S.reserved →
  (S.input σ ⊨ E.A S φ ↔ σ ⊨ φ.sentence)

def Lemma4 (condition : List Word → Prop) := ∀ i j : Nat,
  S.Valid → condition S.N → S.Fits σ → 1 ≤ i → i ≤ j → j ≤ σ.length →
  (S.input σ ⊨ E.ρ S (.const i) (.const j) ↔ ∃ η, IsRun S.N η ∧ η.flatten = (σ.take j).drop (i - 1))

def Lemma5 := ∀ (T : Label → Textbook) x, (∀ x, (T x).Valid S.reserved) →
  S.Valid → ConditionN S.N → S.Fits σ → Plain S.N σ →
  (S.input σ ⊨ E.F₁ S T x ↔ σ ⊨ (T x).sentence)

def Lemma6 := ∀ (φ : Textbook) (c : Var → Rat), φ.Valid S.reserved → Row S P η H →
  c .i = (P.length + 1 : Nat) → c .j = (P ++ η.flatten).length →
  (S.input (P ++ η.flatten ++ H) ⊨[c] E.A' S φ ↔ P ++ H ⊨ φ.sentence)

def Lemma7 := ∀ (T : Label → Textbook) x, (∀ x, (T x).Valid S.reserved) → Row S P η H →
  η ≠ [] → (S.input (P ++ η.flatten ++ H) ⊨ E.F₂ S T x ↔ P ++ H ⊨ (T (G^[η.length] x)).sentence)

def Lemma8 := ∀ (T : Label → Textbook) L, (∀ x, (T x).Valid S.reserved) → Row S P η H →
  S.labelled → (S.input (P ++ η.flatten ++ H) ++ [.label (G^[η.length] L)] ⊨ E.S_T' S T ↔
    P ++ H ++ [.label L] ⊨ E.S_T T)

/-- T′(f(PηH)) = Gⁿ(T(PH)), for a run η of n ≥ 0 prefixes. -/
def Theorem1 := ∀ (T : Label → Textbook) x, (∀ x, (T x).Valid S.reserved) → Row S P η H →
  (S.input (P ++ η.flatten ++ H) ⊨ E.F S T x ↔ P ++ H ⊨ (T (G^[η.length] x)).sentence)
end

def Repaired (E : Equations) := ∀ S,
  (∀ σ, Lemma1 E S σ ∧ Lemma2 E S σ ∧ Lemma3 E S σ ∧ Lemma4 E S σ ConditionN ∧ Lemma5 E S σ) ∧
  ∀ P η H, Lemma6 E S P η H ∧ Lemma7 E S P η H ∧ Lemma8 E S P η H ∧ Theorem1 E S P η H

/-! The counterexamples are within the paper's own terms: with f, no separator and no empty string. -/
namespace Small
abbrev a := Symbol.token 0
abbrev b := Symbol.token 1
abbrev setting : Setting := { w := 4, N := [[a]], labelled := true }
abbrev overlapping : Setting := { w := 3, N := [[a, a]] }
end Small

open Small in
/-- Lemma 1 holds, and the others fail. `Claims` has Lemma 4, as its causes differ. -/
def Refuted (E : Equations) := (∀ S σ, Lemma1 E S σ) ∧
  ¬ Lemma2 E setting [b] ∧ ¬ Lemma3 E setting [b, b, b] ∧ ¬ Lemma5 E setting [b, b, b] ∧
  ¬ Lemma6 E setting [b] [[a]] [b, b] ∧ ¬ Lemma7 E setting [b] [[a]] [b, b] ∧
  ¬ Lemma8 E setting [b] [] [b] ∧ ¬ Theorem1 E setting [b] [[a]] [b, b]

/-! ## The sentence that scales -/

/-- How fologic would write each table of weights as a sum of multiples of others. A wrong hint is
ignored, so hints change only the size of T′. -/
abbrev Hints := List (Weights × List (Rat × Weights))

/-- T′(f(σ)) = Gⁿ(T(σ without its run of n prefixes)), for every σ that fits. -/
def Scales (T' : Setting → Hints → (Label → Formula) → Label → Formula) :=
  ∀ (S : Setting) hints (T : Label → Formula) σ x, (∀ x, (T x).isNormal) →
  S.Valid → ConditionN S.N → S.Fits σ →
  (S.input σ ⊨ T' S hints T x ↔ S.strip σ ⊨ T (G^[(S.run σ).length] x))

/-! ## Data sets with no T′ -/

/-- How many rows M gets right, once k copies of the prefix θ are put before each hypothesis. -/
def correct (M : Word → Label) (D : List (Word × Word × Label)) (θ : Word) (k : Nat) : Nat :=
  D.countP fun (P, H, L) => M (P ++ (List.replicate k θ).flatten ++ H) = G^[k] L

/-- No function at all has the accuracy of T on every D′ that fits, as footnote 10 asks. -/
def NoT' (w : Nat) (T : Word → Label) (D : List (Word × Word × Label)) (θ : Word) :=
  ¬ ∃ T', ∀ k, (∀ row ∈ D, (row.1 ++ row.2.1).length + k * θ.length ≤ w) →
    correct T' D θ k = correct T D θ 0

/-! ## The claims -/

open Small in
structure Claims (printed integers repaired : Equations)
    (scaling : Setting → Hints → (Label → Formula) → Label → Formula)
    (checkPrefixes : List Word → Bool) (evaluate : Word → Formula → Bool) : Prop where
  paper : Repaired repaired
  scales : Scales scaling
  /-- So `scales` gives Theorem 1 for the sentence that scales. -/
  strips : ∀ S P η H, Row S P η H →
    S.strip (P ++ η.flatten ++ H) = P ++ H ∧ S.run (P ++ η.flatten ++ H) = η
  prefixes : ∀ N, checkPrefixes N ↔ N ≠ [] ∧ ConditionN N
  as_printed : Refuted printed ∧
    ¬ Lemma4 printed setting [a, a] Footnote9 ∧ ¬ Lemma4 printed setting [a, a] ConditionN
  over_integers : Refuted integers ∧
    ¬ Lemma4 integers overlapping [a, a, a] Footnote9 ∧ ∀ S σ, Lemma4 integers S σ ConditionN
  no_T' : let p := Symbol.token 0; let n := Symbol.token 1; let h := Symbol.token 2
    (∀ w ≥ 4, NoT' w (fun _ => .E) [([p], [h], .E), ([p], [n, h], .E)] [n]) ∧
    ∀ w ≥ 11, NoT' w (fun _ => .E) [([p], [h], .E), ([p], [n, h], .C), ([p], [n, n, n, h], .C)] [n]
  evaluates : ∀ σ φ, evaluate σ φ ↔ σ ⊨ φ
