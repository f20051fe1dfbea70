import Proof.Logic
/-!
# Tables as sums of tables

A column of f(σ) repeats its symbol, so with f a sentence can only ask whether σₘ is in a set. Each
table of T is therefore written as a sum of tables of zeros and ones. fologic's choice is a hint,
which is checked here.
-/
namespace Scaling
variable (S : Setting)

abbrev Parts := List (Rat × Weights)

def only (a : Symbol) : Weights := ⟨[(a, 1)], 0⟩

@[simp] theorem only_of (a b) : (only a).of b = if b = a then 1 else 0 := by
  by_cases h : b = a <;> simp [only, Weights.of, List.lookup_cons, h, beq_false_of_ne]

/-- The parts are right at one symbol, whose weight in each table is given. -/
abbrev RightAt (reserved : Prop) (weight : Weights → Rat) (W : Weights) (parts : Parts) :=
  (¬ reserved → (parts.map fun part => part.1 * weight part.2).sum = weight W) ∧
  ∀ part ∈ parts, weight part.2 = 0 ∨ ¬ reserved ∧ (S.padded → weight part.2 = 1)

def Decomposes (W : Weights) (parts : Parts) := ∀ a, RightAt S (a ∈ S.reserved) (·.of a) W parts

def named (W : Weights) (parts : Parts) :=
  S.reserved ++ (W :: parts.map (·.2)).flatMap fun V => V.entries.map (·.1)

/-- It is enough to check the symbols that are named, and one that is not. -/
def checkParts (W : Weights) (parts : Parts) : Bool :=
  RightAt S False (·.other) W parts ∧ ∀ a ∈ named S W parts, RightAt S (a ∈ S.reserved) (·.of a) W parts

theorem checkParts_sound {S W parts} (h : checkParts S W parts) : Decomposes S W parts := fun a => by
  have ⟨others, listed⟩ := of_decide_eq_true h
  by_cases m : a ∈ named S W parts
  · exact listed a m
  rw [named, List.mem_append, not_or] at m
  have unlisted (V) (mem : V ∈ W :: parts.map (·.2)) : V.of a = V.other := by
    rw [Weights.of, List.lookup_eq_none_iff.2]; rfl
    exact fun entry e => bne_iff_ne.2 fun same =>
      m.2 (List.mem_flatMap.2 ⟨V, mem, List.mem_map.2 ⟨entry, e, same.symm⟩⟩)
  have each (part) (mem : part ∈ parts) := unlisted part.2 (.tail _ (List.mem_map_of_mem mem))
  refine ⟨fun _ => ?_, fun part mem => by simpa [each part mem, m.1] using others.2 part mem⟩
  rw [List.map_congr_left fun part mem => congrArg (part.1 * ·) (each part mem)]
  exact (others.1 id).trans (unlisted W (.head _)).symm

/-- One part for each entry, which always works. -/
def byEntry (other : Rat) : List (Symbol × Rat) → Parts
  | [] => [(other, ⟨S.reserved.map (·, 0), 1⟩)]
  | (a, r) :: rest =>
    if a ∈ S.reserved then byEntry other rest
    else (r - Weights.of ⟨rest, other⟩ a, only a) :: byEntry other rest

theorem byEntry_decomposes (other entries) : Decomposes S ⟨entries, other⟩ (byEntry S other entries) := by
  have of_cons (b r rest other a) :
      Weights.of ⟨(b, r) :: rest, other⟩ a = if a = b then r else Weights.of ⟨rest, other⟩ a := by
    by_cases h : a = b <;> simp [Weights.of, List.lookup_cons, h, beq_false_of_ne]
  intro a
  induction entries with
  | nil =>
    have zeros (l : List Symbol) : Weights.of ⟨l.map (·, 0), 1⟩ a = if a ∈ l then 0 else 1 := by
      induction l with
      | nil => rfl
      | cons b l ih => by_cases a = b <;> simp_all
    by_cases h : a ∈ S.reserved <;> simp [RightAt, byEntry, zeros, h]; rfl
  | cons entry rest ih =>
    obtain ⟨b, r⟩ := entry
    obtain ⟨sum, each⟩ := ih
    rw [byEntry]; split
    · exact ⟨fun h => by simp only [sum h, of_cons]; grind, each⟩
    · refine ⟨fun h => ?_, List.forall_mem_cons.2 ⟨by by_cases a = b <;> simp [*], each⟩⟩
      simp only [List.map_cons, List.sum_cons, sum h, of_cons, only_of]; grind

def partsOf (hints : Hints) (W : Weights) : Parts :=
  ((hints.lookup W).filter (checkParts S W)).getD (byEntry S W.other W.entries)

theorem partsOf_decomposes (hints W) : Decomposes S W (partsOf S hints W) := by
  unfold partsOf
  cases e : (hints.lookup W).filter (checkParts S W) with
  | none => exact byEntry_decomposes S W.other W.entries
  | some parts => exact checkParts_sound (Option.filter_eq_some_iff.1 e).2
end Scaling
