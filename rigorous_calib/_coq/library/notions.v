(* What a loss is written with. *)

Definition classes (K : nat) := seq 0 K.  (* 0, ..., K - 1 *)

Definition others (K y : nat) := filter (fun k => negb (k =? y)) (classes K).

Definition each {A} (l : list A) (P : A -> Prop) := fold_right (fun k rest => P k /\ rest) True l.

Definition sum (l : list nat) (f : nat -> R) := fold_right (fun k rest => f k + rest) 0 l.

Fixpoint largest (l : list nat) (f : nat -> R) :=
  match l with [] => 0 | [k] => f k | k :: rest => Rmax (f k) (largest rest f) end.

Definition number (n : nat) := IZR (Z.of_nat n).  (* n as a real *)

Definition vector (l : list R) (k : nat) := nth k l 0.

Definition same (i j : nat) := if i =? j then 1 else 0.

Definition q (K : nat) (s : nat -> R) (i : nat) := exp (s i) / sum (classes K) (fun k => exp (s k)).

Definition power (t p : R) := if Rlt_dec 0 t then exp (p * ln t) else 0.

Definition real_power (t p : R) := if Req_EM_T p (IZR (Int_part p)) then powerRZ t (Int_part p) else power t p.

Definition has_power (t p : R) := 0 < t \/ (t = 0 /\ 0 <= p) \/ (t < 0 /\ p = IZR (Int_part p)).

Definition softplus (t : R) := ln (1 + exp t).

Definition sigmoid (t : R) := / (1 + exp (- t)).

Definition step (t : R) := if Rle_dec 0 t then 1 else 0.

(* The largest, over distributions d, of d.f + (1 - the sum of d^a) / (a (a - 1)). sparsemax has a = 2. *)
Definition entmax (l : list nat) (a : R) (f : nat -> R) := real (Lub_Rbar (fun v => exists d, each l (fun k => 0 <= d k) /\
  sum l d = 1 /\ v = sum l (fun k => d k * f k) + (1 - sum l (fun k => power (d k) a)) / (a * (a - 1)))).
