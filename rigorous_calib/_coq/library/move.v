(* The two-class move, for a loss psi(q_y) + the sum of phi(q_k), at every K. *)

(* f has the continuous derivative d throughout D. *)
Definition smooth (D : R -> Prop) (f d : R -> R) := forall t, D t -> is_derive f t (d t) /\ continuous d t.

Lemma smooth_continuous {D f d} t : smooth D f d -> D t -> continuous f t.
Proof. intros F T. apply (ex_derive_continuous f). exists (d t). now apply F. Qed.

Lemma smooth_constant D c : smooth D (fun _ => c) (fun _ => 0).
Proof. split; [apply (is_derive_const c) | apply continuous_const]. Qed.

Lemma smooth_variable D : smooth D (fun t => t) (fun _ => 1).
Proof. split; [apply (is_derive_id t) | apply continuous_const]. Qed.

Lemma smooth_plus {D f d g e} : smooth D f d -> smooth D g e -> smooth D (fun t => f t + g t) (fun t => d t + e t).
Proof. intros F G t T. destruct (F t T), (G t T). split; [now apply (is_derive_plus f g) | now apply (continuous_plus d e)]. Qed.

Lemma smooth_negative {D f d} : smooth D f d -> smooth D (fun t => - f t) (fun t => - d t).
Proof. intros F t T. destruct (F t T). split; [now apply (is_derive_opp f) | now apply (continuous_opp d)]. Qed.

Lemma smooth_times {D f d g e} : smooth D f d -> smooth D g e ->
  smooth D (fun t => f t * g t) (fun t => d t * g t + f t * e t).
Proof.
  intros F G t T. pose proof (smooth_continuous t F T). pose proof (smooth_continuous t G T).
  destruct (F t T), (G t T). split; [apply (is_derive_mult f g); auto using Rmult_comm|].
  apply (continuous_plus (fun t => d t * g t) (fun t => f t * e t)); [now apply (continuous_mult d g) | now apply (continuous_mult f e)].
Qed.

Lemma smooth_of {D E f d g e} : smooth E g e -> smooth D f d -> (forall t, D t -> E (f t)) ->
  smooth D (fun t => g (f t)) (fun t => d t * e (f t)).
Proof.
  intros G F I t T. pose proof (smooth_continuous t F T). destruct (F t T), (G _ (I t T)).
  split; [now apply (is_derive_comp g f)|]. apply (continuous_mult d (fun t => e (f t))); trivial. now apply continuous_comp.
Qed.

Ltac twice := split; [| match goal with |- continuous ?d _ => apply (ex_derive_continuous d) end].

Lemma smooth_exp : smooth (fun _ => True) exp exp.
Proof. intros t _. twice; auto_derive; trivial; lra. Qed.

Lemma smooth_ln : smooth (fun t => 0 < t) ln Rinv.
Proof. intros t T. twice; auto_derive; lra. Qed.

Lemma smooth_softplus : smooth (fun _ => True) softplus sigmoid.
Proof. intros t _. twice; [apply softplus_slope | eexists; apply sigmoid_slope]. Qed.

Lemma smooth_sigmoid : smooth (fun _ => True) sigmoid (fun t => sigmoid t * sigmoid (- t)).
Proof.
  intros t _. pose proof (exp_pos (- t)). pose proof (exp_pos (- - t)). twice; [|unfold sigmoid; auto_derive; lra].
  replace (sigmoid (- t)) with (1 - sigmoid t); [apply sigmoid_slope|].
  rewrite (sigmoid_reflected t). replace (-1 * t) with (- t); lra.
Qed.

Lemma smooth_whole n : smooth (fun _ => True) (fun t => t ^ S n) (fun t => number (S n) * t ^ n).
Proof.
  intros t _. twice; [|now auto_derive]. unfold number. rewrite <- INR_IZR_INZ.
  apply is_derive_Reals, derivable_pt_lim_pow.
Qed.

Lemma smooth_inverse : smooth (fun t => t <> 0) Rinv (fun t => - / t ^ 2).
Proof. intros t T. twice; auto_derive; trivial; [now field | nra]. Qed.

Lemma smooth_power p r : r = p - 1 -> smooth (fun t => 0 < t) (fun t => power t p) (fun t => p * power t r).
Proof.
  intros -> t T. twice; [now apply power_slope|]. apply (ex_derive_scal (fun t => power t (p - 1))).
  eexists. now apply power_slope.
Qed.

Definition proper (t : R) := 0 < t < 1.

(* Where the scores nearly tie, a step gains. Where they are apart, a swap does. *)
Lemma pair_gains psi dpsi phi dphi low eps : 0 < low <= 1 / 2 -> 0 < eps ->
  smooth proper psi dpsi -> smooth proper phi dphi -> (forall t, proper t -> dpsi t < 0) ->
  exists gain, 0 < gain /\ forall pa pb a b, 0 <= pa -> pb <= 1 -> eps <= pb - pa -> 0 < b <= a -> low <= a < 1 -> a + b <= 1 ->
  exists u v, 0 < u /\ 0 < v /\ u + v = a + b /\
    pa * psi u + phi u + pb * psi v + phi v + gain <= pa * psi a + phi a + pb * psi b + phi b.
Proof.
  intros L E Psi Phi Falls. set (C t := low / 4 <= t <= 3 / 4).
  assert (Cont : forall f d, smooth proper f d -> forall t, C t -> continuity_pt d t).
  { intros f d F t T. apply continuity_pt_filterlim, F. unfold C, proper in *. lra. }
  assert (Mean : forall f d a b, smooth proper f d -> 0 < a <= b -> b < 1 -> exists t, a <= t <= b /\ f b - f a = d t * (b - a)).
  { intros f d a b F ? ?. apply mean_value; [lra|]. intros. apply F. unfold proper. lra. }
  destruct (continuity_ab_maj dpsi (low / 4) (3 / 4) ltac:(lra) (Cont _ _ Psi)) as (m & Most & M).
  assert (Dm : dpsi m < 0) by (apply Falls; unfold proper; lra). set (r := - dpsi m * eps / 4).
  assert (Rp : 0 < r) by (unfold r; nra).
  destruct (Heine_cor2 (Cont _ _ Psi) (mkposreal r Rp)) as [[d1 D1] N1], (Heine_cor2 (Cont _ _ Phi) (mkposreal r Rp)) as [[d2 D2] N2].
  simpl in N1, N2. assert (Hh : exists h, 0 < h /\ 4 * h <= d1 /\ 4 * h <= d2 /\ 4 * h <= low).
  { exists (Rmin (Rmin d1 d2) low / 4). unfold Rmin. repeat destruct Rle_dec; lra. }
  destruct Hh as (h & Hh & H1 & H2 & H3). exists (r * h). split; [nra|]. intros pa pb a b Pa Pb G B A T.
  destruct (Rle_dec (a - b) h).
  - exists (a - h), (b + h). parts; try lra.
    (* One mean value serves each function: that of its two rises together. *)
    destruct (Mean _ _ (a - h) a Psi) as (t1 & T1 & E1), (Mean _ _ b (b + h) Psi) as (t2 & T2 & E2),
      (Mean _ _ (a - h) a Phi) as (t3 & T3 & E3), (Mean _ _ b (b + h) Phi) as (t4 & T4 & E4); try lra.
    assert (X1 : Rabs (dpsi t2 - dpsi t1) < r) by (apply N1; try apply Rabs_def1; lra).
    assert (X2 : Rabs (dphi t4 - dphi t3) < r) by (apply N2; try apply Rabs_def1; lra).
    apply Rabs_def2 in X1, X2. pose proof (Most t2 ltac:(lra)) as X3.
    assert (Y1 : (pb - pa) * dpsi t2 <= -4 * r) by (unfold r; clear - X3 Dm G E; nra).
    assert (Y2 : pa * (dpsi t2 - dpsi t1) <= r) by (clear - X1 Pa Pb G E Rp; nra).
    assert (Y : h * (pb * dpsi t2 - pa * dpsi t1 + dphi t4 - dphi t3) <= h * - r) by (apply Rmult_le_compat_l; lra).
    replace (psi a) with (psi (a - h) + dpsi t1 * h) by lra. replace (psi (b + h)) with (psi b + dpsi t2 * h) by lra. lra.
  - exists b, a. parts; try lra.
    assert (Hc : exists c, low <= c <= 3 / 4 /\ b <= c - h /\ c <= a) by (destruct (Rle_dec a (3 / 4)); [exists a | exists (3 / 4)]; lra).
    destruct Hc as (c & C1 & C2 & C3).
    destruct (Mean _ _ b (c - h) Psi) as (t1 & T1 & E1), (Mean _ _ (c - h) c Psi) as (t2 & T2 & E2), (Mean _ _ c a Psi) as (t3 & T3 & E3); try lra.
    pose proof (Falls t1 ltac:(unfold proper; lra)) as F1. pose proof (Falls t3 ltac:(unfold proper; lra)) as F3.
    pose proof (Most t2 ltac:(lra)) as F2.
    assert (Y : psi a - psi b <= dpsi m * h) by (clear - E1 E2 E3 F1 F2 F3 C2 C3 Hh; nra).
    assert (Z : dpsi m * h < 0) by (clear - Dm Hh; nra). unfold r. clear - Y Z G E. nra.
Qed.

Lemma sum_plus l f g : sum l (fun k => f k + g k) = sum l f + sum l g.
Proof. induction l; simpl; lra. Qed.

Lemma sum_constant K c : sum (classes K) (fun _ => c) = INR K * c.
Proof.
  rewrite <- (seq_length K 0) at 2. fold (classes K). induction (classes K); [simpl; lra|].
  change (length (a :: l)) with (S (length l)). rewrite S_INR. simpl. lra.
Qed.

Definition moved (x : nat -> R) (a b : nat) u v k := if a =? k then u else if b =? k then v else x k.

Lemma sum_moved K (F : nat -> R -> R) x a b u v : (a < K)%nat -> (b < K)%nat -> a <> b ->
  sum (classes K) (fun k => F k (moved x a b u v k)) =
  sum (classes K) (fun k => F k (x k)) + (F a u - F a (x a)) + (F b v - F b (x b)).
Proof.
  intros A B N. rewrite <- (sum_same K a (fun k => F k u - F k (x k))), <- (sum_same K b (fun k => F k v - F k (x k))), <- !sum_plus by trivial.
  apply sum_ext. intros k _. unfold moved, same. destruct (Nat.eqb_spec a k), (Nat.eqb_spec b k); lra || lia.
Qed.

Lemma two_shares K x a b : (a < K)%nat -> (b < K)%nat -> a <> b -> (forall k, (k < K)%nat -> 0 <= x k) ->
  x a + x b <= sum (classes K) x.
Proof.
  intros A B N P. pose proof (sum_moved K (fun _ t => t) x a b 0 0 A B N) as E. cbv beta in E.
  enough (0 <= sum (classes K) (fun k => moved x a b 0 0 k)) by (change (fun k => x k) with x in E; lra).
  apply sum_nonneg. intros k I. apply in_classes in I. unfold moved. repeat destruct (_ =? _); auto; lra.
Qed.

Lemma q_proper K s k : (2 <= K)%nat -> (k < K)%nat -> proper (q K s k).
Proof.
  intros N I. destruct K; [lia|]. split; [apply q_pos|]. set (j := match k with O => 1%nat | _ => O end).
  pose proof (two_shares (S K) (q (S K) s) k j I) as T. rewrite q_total in T. pose proof (q_pos K s j).
  enough (q (S K) s k + q (S K) s j <= 1) by lra. apply T; try (destruct k; unfold j; lia). left. apply q_pos.
Qed.

Definition splits K (f : (nat -> R) -> nat -> R) (psi phi : R -> R) :=
  forall x y, (y < K)%nat -> f x y = psi (x y) + sum (classes K) (fun k => phi (x k)).

Lemma splits_own K g : splits K (fun x y => g (x y)) g (fun _ => 0).
Proof. intros x y _. rewrite sum_constant. lra. Qed.

Lemma splits_plus {K f a b g c d} : splits K f a b -> splits K g c d ->
  splits K (fun x y => f x y + g x y) (fun t => a t + c t) (fun t => b t + d t).
Proof. intros F G x y Y. rewrite F, G, sum_plus by trivial. lra. Qed.

Lemma splits_scaled {K f a b} G : (forall v, G v = G 1 * v) -> splits K f a b ->
  splits K (fun x y => G (f x y)) (fun t => G (a t)) (fun t => G (b t)).
Proof.
  intros L F x y Y. rewrite (sum_ext _ _ (fun k => G 1 * b (x k))), sum_scaled, (L (f x y)), (L (a _)), F by auto. lra.
Qed.

(* The body of a sum sees a probability, and whether its class is y, in either order. *)
Lemma splits_sum K (g : R -> R -> R -> R) :
  splits K (fun x y => sum (classes K) (fun k => g (x k) (same k y) (same y k))) (fun t => g t 1 1 + - g t 0 0) (fun t => g t 0 0).
Proof.
  intros x y Y. rewrite <- (sum_same K y (fun k => g (x k) 1 1 + - g (x k) 0 0)), <- sum_plus by trivial.
  apply sum_ext. intros k _. unfold same. rewrite (Nat.eqb_sym k). destruct (y =? k); lra.
Qed.

Lemma splits_others K (g : R -> R) : splits K (fun x y => sum (others K y) (fun k => g (x k))) (fun t => - g t) g.
Proof.
  intros x y Y. rewrite <- (sum_same K y (fun k => - g (x k))), <- sum_plus by trivial. unfold others, same.
  induction (classes K); simpl; trivial. rewrite (Nat.eqb_sym a). destruct (y =? a); simpl; lra.
Qed.

(* t is variable 0 of a graph, and K is variable 1. *)
Definition at_count (K : nat) (t : R) (k : nat) := match k with O => t | _ => number K end.

Lemma count_above K : (2 <= K)%nat -> 1 < number K.
Proof. intros. apply IZR_lt. lia. Qed.

Lemma in_others K y k : In k (others K y) -> (k < K)%nat.
Proof. intros I. apply filter_In in I. now apply in_classes. Qed.

Lemma cross_entropy K s y : (2 <= K)%nat -> ln (sum (classes K) (fun k => exp (s k))) - s y = - ln (q K s y).
Proof. destruct K; [lia|]. intros _. unfold q. rewrite ln_div, ln_exp; [lra | apply exp_pos | apply total_pos]. Qed.
