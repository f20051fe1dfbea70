import Lean.Data.Json
import Proof.Equations
import Proof.Evaluator.Evaluate
import Proof.Prefixes
import Proof.Scaling.Sentence
/-!
# Lean's side of the tie

A program that answers questions about the definitions, a line of JSON each. `lemmas/tie.py` asks them and
compares the answers with fologic's. The proof does not import this file.
-/
open Lean (Json FromJson ToJson fromJson? toJson)
set_option linter.constructorNameAsVariable false

/-! ## Reading -/

def labels : List Label := [.E, .N, .C]
def Label.index : Label → Nat | .E => 0 | .N => 1 | .C => 2

instance : FromJson Rat := ⟨fun json => do let (n, d) ← fromJson? json; return mkRat n d⟩
instance : FromJson Symbol := ⟨fun
  | .str "Ω" => pure .Ω | .str "E" => pure (.label .E) | .str "N" => pure (.label .N)
  | .str "C" => pure (.label .C) | json => .token <$> fromJson? json⟩
instance : FromJson Position :=
  ⟨fun json => (fun | 0 => .p | 1 => .p' | n => .other n) <$> json.getNat?⟩
instance : FromJson Var := ⟨(.z <$> fromJson? ·)⟩
deriving instance FromJson for Relation, Weights, Setting, Reading

/-! A node is its kind, its children, and then its fields. -/
mutual
partial def Term.read (json : Json) : Except String Term := do match (← json.getArr?).toList with
  | ["var", _, x] => return .var (← fromJson? x)
  | ["const", _, r] => return .const (← fromJson? r)
  | ["add", .arr ts] => return sumOf (← ts.toList.mapM Term.read)
  | ["scale", .arr #[t], r] => return .scale (← fromJson? r) (← Term.read t)
  | ["count", .arr #[φ], p, W] => return .count (← fromJson? p) (← Formula.read φ) (← fromJson? W)
  | ["ite", .arr #[φ, s, t]] => return .ite (← Formula.read φ) (← Term.read s) (← Term.read t)
  | _ => throw s!"not a term: {json}"
partial def Formula.read (json : Json) : Except String Formula := do match (← json.getArr?).toList with
  | ["and", .arr φs] => return allOf (← φs.toList.mapM Formula.read)
  | ["or", .arr φs] => return anyOf (← φs.toList.mapM Formula.read)
  | ["not", .arr #[φ]] => return .not (← Formula.read φ)
  | ["implies", .arr #[φ, ψ]] => return .implies (← Formula.read φ) (← Formula.read ψ)
  | ["iff", .arr #[φ, ψ]] => return .iff (← Formula.read φ) (← Formula.read ψ)
  | ["Q", _, symbols, p] => return .Q (← fromJson? symbols) (← fromJson? p)
  | ["MOD", _, r, m, p] => return .MOD (← fromJson? r) (← fromJson? m) (← fromJson? p)
  | ["compare", .arr #[s, t], r] => return .compare (← fromJson? r) (← Term.read s) (← Term.read t)
  | ["ex", .arr #[φ], x] => return .ex (← fromJson? x) (← Formula.read φ)
  | ["all", .arr #[φ], x] => return .all (← fromJson? x) (← Formula.read φ)
  | ["somewhere", .arr #[φ], p] => return .somewhere (← fromJson? p) (← Formula.read φ)
  | ["everywhere", .arr #[φ], p] => return .everywhere (← fromJson? p) (← Formula.read φ)
  | _ => throw s!"not a formula: {json}"
end
instance : FromJson Formula := ⟨Formula.read⟩

inductive Question
  | paper (R : Reading) (S : Setting) (T : Array (Array Formula × Formula))
  | scaling (S : Setting) (hints : Hints) (T : Array Formula)
  | strip (S : Setting) (strings : List Word)
  | prefixes (sets : List (List Word))
  | evaluate (sentence : Formula) (strings : List Word)
  deriving FromJson

/-! ## Writing formulas, as a list of nodes that give their children by index -/

instance : ToJson Rat := ⟨fun r => toJson (r.num, r.den)⟩
instance : ToJson Symbol := ⟨fun
  | .Ω => "Ω" | .label .E => "E" | .label .N => "N" | .label .C => "C" | .token n => n⟩
instance : ToJson Position := ⟨fun | .p => "p" | .p' => "p'" | .other n => s!"p_{n}"⟩
instance : ToJson Var := ⟨fun
  | .i => "i" | .j => "j" | .k => "k" | .a => "a" | .b => "b" | .a' => "a'" | .b' => "b'"
  | .n => "n" | .y => "y" | .m j => s!"m_{j}" | .z j => s!"z_{j}"⟩
deriving instance ToJson for Relation, Weights

def conjuncts : Formula → List Formula | .top => [] | .and φ ψ => φ :: conjuncts ψ | φ => [φ]
def disjuncts : Formula → List Formula | .bot => [] | .or φ ψ => φ :: disjuncts ψ | φ => [φ]
def summands : Term → List Term | .add s t => s :: summands t | t => [t]
def bound : Formula → List Var × Formula
  | .ex x φ => let (xs, body) := bound φ; (x :: xs, body)
  | φ => ([], φ)

structure Written where
  nodes : Array Json := #[]
  byAddress : Std.HashMap USize Nat := {}

def node (kind : String) (fields : List Json) (children : List Nat := []) : StateM Written Nat :=
  modifyGet fun ⟨nodes, byAddress⟩ =>
    (nodes.size, ⟨nodes.push (toJson (toJson kind :: toJson children :: fields)), byAddress⟩)

/-- As trees the sentences are huge, so equal parts are made to share an address, and are written once. -/
@[inline] unsafe def once {α} (part : α) (write : Unit → StateM Written Nat) : StateM Written Nat := do
  if let some index := (← get).byAddress[ptrAddrUnsafe part]? then return index
  let index ← write ()
  modify fun written => { written with byAddress := written.byAddress.insert (ptrAddrUnsafe part) index }
  return index

mutual
unsafe def Term.write (t : Term) : StateM Written Nat := once t fun _ => do match t with
  | .var x => node "var" [toJson x]
  | .const r => node "const" [toJson r]
  | .add .. => node "add" [] (← (summands t).mapM Term.write)
  | .scale r t => node "scale" [toJson r] [← t.write]
  | .count p φ W => node "count" [toJson p, toJson W] [← φ.write]
  | .ite φ s t => node "ite" [] [← φ.write, ← s.write, ← t.write]
unsafe def Formula.write (φ : Formula) : StateM Written Nat := once φ fun _ => do match φ with
  | .top | .and .. => node "and" [] (← (conjuncts φ).mapM Formula.write)
  | .bot | .or .. => node "or" [] (← (disjuncts φ).mapM Formula.write)
  | .not φ => node "not" [] [← φ.write]
  | .implies φ ψ => node "implies" [] [← φ.write, ← ψ.write]
  | .iff φ ψ => node "iff" [] [← φ.write, ← ψ.write]
  | .Q symbols p => node "Q" [toJson symbols, toJson p]
  | .MOD r m p => node "MOD" [r, m, toJson p]
  | .compare r s t => node "compare" [toJson r] [← s.write, ← t.write]
  | .ex .. => node "ex" [toJson (bound φ).1] [← (bound φ).2.write]
  | .all x φ => node "all" [toJson [x]] [← φ.write]
  | .somewhere p φ => node "ex" [toJson [p]] [← φ.write]
  | .everywhere p φ => node "all" [toJson [p]] [← φ.write]
end

/-- The sentences, and whether the hypotheses of their theorem hold. -/
unsafe def sentences (hypotheses : Bool) (φs : List Formula) : Json :=
  let φs := ShareCommon.shareCommon' φs
  let (roots, written) := (φs.mapM Formula.write).run {}
  -- φs is read last so that it stays alive, and no address is used twice.
  toJson [toJson hypotheses, toJson written.nodes, toJson (roots.take φs.length)]

/-! ## Answering -/

/-- A formula from every field, so that no lemma speaks of an equation that the tie leaves out. -/
def Equations.each (E : Equations) (S : Setting) (T : Label → Textbook) : List Formula :=
  [E.S_T T, E.Q' S (S.N.flatten.headD .Ω) (nat S.w), E.Aᵢ S 1 ((T .E).body 1), E.A S (T .E),
    E.ρ S (nat 1) (nat S.w), E.F₁ S T .E, E.A' S (T .E), E.F₂ S T .E, E.F S T .E, E.S_T' S T]

unsafe def Question.answer : Question → Json
  | .paper R S forms =>
    let T (x : Label) : Textbook :=
      let (bodies, χ) := forms.getD x.index (#[], .bot)
      ⟨bodies.size, fun i => bodies.getD (i - 1) .bot, χ⟩
    let E := R.equations
    sentences (S.Valid ∧ ConditionN S.N ∧ ∀ x ∈ labels, (T x).Valid S.reserved)
      (if S.labelled then E.each S T else labels.map (E.F S T))
  | .scaling S hints forms =>
    let T (x : Label) := forms.getD x.index .bot
    sentences (S.Valid ∧ ConditionN S.N ∧ ∀ x ∈ labels, (T x).isNormal) (labels.map (Scaling.sentence S hints T))
  | .strip S strings => toJson (strings.map fun σ => [toJson (S.input σ), toJson (S.strip σ), toJson (S.run σ).length])
  | .prefixes sets => toJson (sets.map checkPrefixes)
  | .evaluate φ strings => toJson (strings.map (_root_.evaluate · φ))

unsafe def main : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  repeat
    let line ← input.getLine
    if line.isEmpty then return
    let question : Question ← IO.ofExcept (Json.parse line >>= fromJson?)
    output.putStrLn question.answer.compress
    output.flush
