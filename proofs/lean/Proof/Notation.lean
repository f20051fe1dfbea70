import Statements
/-!
# Writing formulas

Every conjunction, disjunction and sum is built from a list, so that the tie can read the list back
and compare it with fologic's.
-/

def anyOf (l : List Formula) : Formula := l.foldr .or .bot
def sumOf (l : List Term) : Term := l.foldr .add (.const 0)
def anyIn (first last : Nat) (g : Nat → Formula) := anyOf ((upto first last).map g)
def allIn (first last : Nat) (g : Nat → Formula) := allOf ((upto first last).map g)
def sumIn (first last : Nat) (g : Nat → Term) := sumOf ((upto first last).map g)

abbrev nat (k : Nat) : Term := .const k
instance : Coe Var Term := ⟨.var⟩
instance : Add Term := ⟨fun s t => sumOf [s, t]⟩
instance : Sub Term := ⟨fun s t => sumOf [s, .scale (-1) t]⟩

prefix:max "∼" => Formula.not
notation:35 φ:36 " ⋏ " ψ:36 => allOf [φ, ψ]
notation:30 φ:31 " ⋎ " ψ:31 => anyOf [φ, ψ]
infix:50 " ≐ " => Formula.compare Relation.eq
infix:50 " ≭ " => Formula.compare Relation.ne
infix:50 " ≺ " => Formula.compare Relation.lt
infix:50 " ≼ " => Formula.compare Relation.le
infix:50 " ≻ " => Formula.compare Relation.gt
infix:50 " ≽ " => Formula.compare Relation.ge

mutual
/-- The formula with its atoms and leaves, in the sense of `builtFrom`, replaced. -/
def Formula.replace (atom : Formula → Formula) (leaf : Term → Term) : Formula → Formula
  | .top => .top
  | .bot => .bot
  | .not φ => .not (φ.replace atom leaf)
  | .and φ ψ => .and (φ.replace atom leaf) (ψ.replace atom leaf)
  | .or φ ψ => .or (φ.replace atom leaf) (ψ.replace atom leaf)
  | .implies φ ψ => .implies (φ.replace atom leaf) (ψ.replace atom leaf)
  | .iff φ ψ => .iff (φ.replace atom leaf) (ψ.replace atom leaf)
  | .compare r s t => .compare r (s.replace atom leaf) (t.replace atom leaf)
  | φ => atom φ
def Term.replace (atom : Formula → Formula) (leaf : Term → Term) : Term → Term
  | .const r => .const r
  | .add s t => .add (s.replace atom leaf) (t.replace atom leaf)
  | .scale r t => .scale r (t.replace atom leaf)
  | .ite φ s t => .ite (φ.replace atom leaf) (s.replace atom leaf) (t.replace atom leaf)
  | t => leaf t
end

/-- How often the input holds σₘ in column m. -/
def Setting.copies (S : Setting) (m : Nat) : Nat := if S.padded then m else 1
