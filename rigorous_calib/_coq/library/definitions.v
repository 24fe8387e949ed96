(* The calibration function, given loss, defined, scores, actions, cost and decoder. *)

Definition distribution K (p : nat -> R) := each (classes K) (fun y => 0 <= p y) /\ sum (classes K) p = 1.

Definition risk K s (p : nat -> R) := sum (classes K) (fun y => p y * loss K s y).

Definition admissible K := (exists s, scores K s) /\ exists least, forall s, scores K s ->
  each (classes K) (fun y => defined K s y /\ least <= loss K s y).

(* H(p). Glb_Rbar is the infimum of a set, which is finite here if the loss is admissible. *)
Definition least_risk K p := real (Glb_Rbar (fun r => exists s, scores K s /\ r = risk K s p)).

Definition predicts K s a := each (actions K) (fun b => decoder K s b <= decoder K s a).  (* ties too *)

Definition regret K (p : nat -> R) a b := sum (classes K) (fun y => p y * (cost a y - cost b y)).

Definition wrong K eps p s := exists a b,
  In a (actions K) /\ In b (actions K) /\ predicts K s a /\ eps <= regret K p a b.

Definition delta_max K eps : Rbar := Glb_Rbar (fun d => exists p s,
  distribution K p /\ scores K s /\ wrong K eps p s /\ d = risk K s p - least_risk K p).

Definition delta_max_at K eps p : Rbar := Glb_Rbar (fun d => exists s,
  scores K s /\ wrong K eps p s /\ d = risk K s p - least_risk K p).

Definition delta_binary eps :=
  least_risk 2 (vector [1 / 2; 1 / 2]) - least_risk 2 (vector [(1 + eps) / 2; (1 - eps) / 2]).

Definition convex (f : R -> R) :=
  forall a b l, 0 <= l <= 1 -> f (l * a + (1 - l) * b) <= l * f a + (1 - l) * f b.

(* What two classes of probabilities p1 and p2 add to the risk, at the scores x + u and x - u. *)
Definition parted p1 p2 x u := (1 - p1) * phi (x + u) + (1 - p2) * phi (x - u).

(* What is gained by parting a tie at the level x. Lub_Rbar is the supremum of a set. *)
Definition tie_gain p1 p2 x := Lub_Rbar (fun g => exists u, g = parted p1 p2 x 0 - parted p1 p2 x u).

Definition condition7 := forall p1 p2 x, 0 <= p1 <= 1 -> 0 <= p2 <= 1 -> 0 <= x ->
  Rbar_le (tie_gain p1 p2 0) (tie_gain p1 p2 x).
