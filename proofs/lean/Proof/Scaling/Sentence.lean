import Proof.Scaling.Parts
/-!
# The sentence that scales

This follows `compiler/negation/sentence.py`. Here m is always a constant position, from 1 to w.
-/
namespace Scaling
variable (S : Setting)

/-- The weight of σₘ, times its copies. -/
def column (m : Nat) (W : Weights) : Term := .count .p (.MOD m S.w .p) W

/-- The word stands at m. Each count is at most its copies, so one sum tells. -/
def spells (m : Nat) (θ : Word) : Formula :=
  if S.w < m + θ.length - 1 then .bot else
    sumOf ((θ.zipIdx m).map fun (a, k) => column S k (only a)) ≽
      nat ((θ.zipIdx m).map fun (_, k) => S.copies k).sum

/-- Some prefix includes m. -/
def covered (m : Nat) :=
  anyOf (S.N.flatMap fun θ => (upto (max 1 (m + 1 - θ.length)) m).map (spells S · θ))

/-- The separator is before m; or with none, a prefix has begun since position 2. -/
def after (m : Nat) := match S.separator with
  | some a => sumIn 1 (m - 1) (column S · (only a)) ≻ nat 0
  | none => anyIn 2 m fun k => anyOf (S.N.map (spells S k))

/-- m is in the run: it is after the separator, with no gap between. -/
def gone (m : Nat) := after S m ⋏ ∼(anyIn 1 m fun k => after S k ⋏ ∼(covered S k))

/-- How often θ occurs in the run. -/
def removed (θ : Word) := sumIn 1 S.w fun m => .ite (gone S m ⋏ spells S m θ) (nat 1) (nat 0)

/-- The total of g over the prefixes of the run. -/
def overRun (g : Word → Rat) := sumOf (S.N.map fun θ => .scale (g θ) (removed S θ))

/-- The term is a whole number, up to `most`, that passes the test. -/
def among (t : Term) (most : Nat) (test : Nat → Bool) :=
  anyOf (((upto 0 most).filter test).map fun k => t ≐ nat k)

def shortest := (S.N.map List.length).min?.getD 1
def odd := among (overRun S fun _ => 1) (S.w / shortest S) (· % 2 = 1)

/-- σₘ is kept, and is in the region once a run of this size is deleted. -/
def landsIn (size : Term) (region : Formula) (m : Nat) := ∼(gone S m) ⋏ region.replace (leaf := id) fun
  | .MOD r b _ =>
    let moved := after S m ⋏ among size m fun k => (k + r) % b = m % b
    if m % b = r % b then moved ⋎ ∼(after S m) else moved
  | atom => atom

/-- The weight of σₘ if the condition holds. -/
def weight (m : Nat) (W : Weights) (condition : Formula) : Term :=
  if S.padded then .ite (condition ⋏ column S m W ≻ nat 0) (nat 1) (nat 0)
  else .ite condition (column S m W) (nat 0)

def total (parts : Parts) (kept : Nat → Formula) :=
  sumOf (parts.map fun (r, W) => .scale r (sumIn 1 S.w fun m => weight S m W (kept m)))

/-- A count of T, as it is on the string without its run. -/
def stripped (hints : Hints) (size : Term) : Term → Term
  | .count p .top W =>
    (if S.padded then total S (partsOf S hints W) fun _ => .top else .count p .top W) -
      overRun S fun θ => (θ.map W.of).sum
  | .count _ region W => total S (partsOf S hints W) (landsIn S size region)
  | t => t

/-- T on the string without its run, flipped if the run is odd. -/
def sentence (hints : Hints) (T : Label → Formula) (x : Label) : Formula :=
  let says x := (T x).replace id (stripped S hints (overRun S (·.length)))
  if x = .N then says x else (∼(odd S) ⋏ says x) ⋎ (odd S ⋏ says (G x))
end Scaling
