(* Moves of the scores: the rules `shift` and `direction` of docs/rules/targets.md. *)

Definition nudged (s : nat -> R) t (d : list R) k := s k + t * vector d k.

(* Other scores lower the loss of each class y by gain y. *)
Definition improvable K s (gain : nat -> R) :=
  exists z, scores K z /\ each (classes K) (fun y => loss K z y + gain y <= loss K s y).

Lemma improves K s p a b u v w : admissible K -> distribution K p ->
  improvable K s (fun y => u + v * (cost a y - cost b y) - w * loss K s y) ->
  u + v * regret K p a b - w * risk K s p <= risk K s p - least_risk K p.
Proof.
  intros A D (z & Z & G). pose proof (least_risk_le K p z A D Z).
  enough (u <= (1 + w) * risk K s p - risk K z p - v * regret K p a b) by lra.
  replace (_ - _) with (dot K p (fun y => (1 + w) * loss K s y - loss K z y - v * (cost a y - cost b y))).
  - apply dot_ge; trivial. rewrite each_iff in *. intros y Y. specialize (G y Y). lra.
  - unfold dot, risk, regret. clear. induction (classes K); simpl; lra.
Qed.

Lemma exp_step a b e c : exp e <= c -> a <= b + e -> exp a <= c * exp b.
Proof. intros E A. apply exp_le in A. rewrite exp_plus in A. pose proof (exp_pos b). nra. Qed.

Lemma logsumexp_shares c u l : fold_right (fun v rest => exp (v - c) + rest) 0 (u :: l) = exp (logsumexp (u :: l) - c).
Proof.
  rewrite <- (Rmult_1_r (exp _)), <- (logsumexp_total u l). generalize (logsumexp (u :: l)). intros top.
  induction (u :: l) as [|v m IH]; simpl; [lra|]. rewrite IH, Rmult_plus_distr_l, <- exp_plus. do 2 f_equal. lra.
Qed.

Lemma logsumexp_below c u l : logsumexp (u :: l) <= fold_right (fun v rest => exp (v - c) + rest) 0 (u :: l) - 1 + c.
Proof. rewrite logsumexp_shares. pose proof (exp_ineq1_le (logsumexp (u :: l) - c)). lra. Qed.

Lemma share_by_gaps c u l : exp (c - logsumexp (u :: l)) = exp (-1 * logsumexp (map (fun v => v + -1 * c) (u :: l))).
Proof.
  f_equal. unfold logsumexp at 2. replace (fold_right _ _ _) with (exp (logsumexp (u :: l) - c)); [rewrite ln_exp; lra|].
  rewrite <- logsumexp_shares. induction (u :: l) as [|v m IH]; simpl; trivial. rewrite IH. do 2 f_equal. lra.
Qed.

Lemma logsumexp_from c u l : logsumexp (u :: l) = c + logsumexp (map (fun v => v + -1 * c) (u :: l)).
Proof. pose proof (exp_inv _ _ (share_by_gaps c u l)). lra. Qed.

Lemma softplus_as_logsumexp u : softplus u = logsumexp [0; u].
Proof. unfold logsumexp. simpl. now rewrite exp_0, Rplus_0_r. Qed.

Lemma shares_of_two a b : exp (a - logsumexp [a; b]) = sigmoid (a - b) /\ exp (b - logsumexp [a; b]) = sigmoid (b - a).
Proof.
  pose proof (exp_pos a). pose proof (exp_pos b). unfold sigmoid, logsumexp, Rminus. simpl.
  rewrite !exp_Ropp, !exp_plus, !exp_Ropp, exp_ln by lra. split; field; lra.
Qed.

Lemma square_rise u v e : v = u + e -> signed_power 1 2 v <= signed_power 1 2 u + 2 * u * e + e * e.
Proof. intros ->. rewrite <- !(whole_power 1 1 2) by (numbers; lra). lra. Qed.

Lemma squared_hinge_rise u v e : v = u + e -> signed_power 0 2 v <= signed_power 0 2 u + 2 * Rmax u 0 * e + e * e.
Proof.
  intros ->. rewrite <- !(power_of_hinge 1 2 _ _ eq_refl), <- !(whole_power 1 1 2) by (numbers; lra).
  unfold Rmax. do 2 destruct Rle_dec; nra.
Qed.

Lemma exp_second_order u v e t c : exp (Rabs e) <= c -> v = u + t * e /\ 0 <= t <= 1 ->
  exp v <= exp u + t * (e * exp u) + t * t * (e * e * c * exp u).
Proof.
  intros C [-> T]. rewrite exp_plus. pose proof (exp_pos u).
  enough (exp (t * e) <= 1 + t * e + t * e * (t * e) * c) by nra.
  assert (L : forall x, x <= 1 * Rabs e -> exp x <= c) by (intros x X; apply Rle_trans with (2 := C), exp_le; lra).
  pose proof (Rle_abs e). pose proof (Rabs_pos e). pose proof (L 0 ltac:(lra)) as C1. rewrite exp_0 in C1.
  pose proof (L (t * e) ltac:(nra)) as C2. revert C2. generalize (t * e). intros x C2.
  pose proof (bends_exp 1 Rle_0_1 x 0 I I) as B. rewrite exp_0 in B. pose proof (exp_ineq1_le x).
  destruct (Rle_dec 0 x); [assert (exp x - 1 <= x * c) by nra | assert (x * x <= x * x * c) by nra]; nra.
Qed.

Lemma softplus_second_order u h : softplus (u + h) <= softplus u + sigmoid u * h + h * h / 8.
Proof.
  enough (B : bends 1 (fun _ => True) (fun _ => True) (fun t => t * t / 8 - softplus t) (fun t => t / 4 - sigmoid t)).
  { specialize (B u (u + h) I I). lra. }
  apply bends_by_slope; trivial.
  - intros t _. apply (is_derive_minus (fun t => t * t / 8) softplus); [auto_derive; trivial; lra | apply softplus_slope].
  - intros a b _ _ L. destruct (mean_value sigmoid bell a b L) as (t & _ & E); auto using sigmoid_slope.
    assert (bell t <= 1 / 4) by (unfold bell; pose proof (Rle_0_sqr (sigmoid t - 1 / 2)) as Q; unfold Rsqr in Q; lra). nra.
Qed.

Lemma two_point m h : 0 <= m <= 1 -> 1 - m + m * exp h <= exp (m * h + h * h / 8).
Proof.
  intros [[M0 | <-] [M1 | E]]; try lra; try subst m.
  - set (u := ln (m / (1 - m))). assert (U : exp u = m / (1 - m)) by (apply exp_ln, Rdiv_lt_0_compat; lra).
    pose proof (exp_le _ _ (softplus_second_order u h)) as B. pose proof (exp_pos u). pose proof (exp_pos (u + h)).
    replace (sigmoid u) with m in B by (unfold sigmoid; rewrite exp_Ropp, U; field; lra).
    rewrite Rplus_assoc, (exp_plus (softplus u)) in B. unfold softplus in B. rewrite !exp_ln, (exp_plus u), U in B by lra.
    apply Rmult_le_reg_l with (1 + m / (1 - m)); [lra|]. apply Rle_trans with (2 := B). right.
    field. lra.
  - pose proof (exp_le h (1 * h + h * h / 8)). nra.
  - pose proof (exp_le 0 (0 * h + h * h / 8)). rewrite exp_0 in *. nra.
Qed.

(* Hoeffding's lemma. Each entry is an argument and its speed. *)
Lemma logsumexp_second_order lo hi t x (l : list (R * R)) : lo < hi /\ each (x :: l) (fun x => lo <= snd x <= hi) ->
  let top := logsumexp (map fst (x :: l)) in
  logsumexp (map (fun x => fst x + t * snd x) (x :: l)) <=
  top + t * fold_right (fun x rest => snd x * exp (fst x - top) + rest) 0 (x :: l) + t * t * ((hi - lo) * (hi - lo) / 8).
Proof.
  intros [W B] top. set (mean := fold_right _ _ (x :: l)). set (h := t * (hi - lo)).
  pose proof (logsumexp_total (fst x) (map fst l) : fold_right (fun v rest => exp (v - top) + rest) 0 (map fst (x :: l)) = 1) as One.
  pose proof (logsumexp_shares (top + t * lo) (fst x + t * snd x) (map (fun x => fst x + t * snd x) l)) as Moved.
  change (_ :: map _ l) with (map (fun x => fst x + t * snd x) (x :: l)) in Moved.
  set (new := logsumexp (map (fun x => fst x + t * snd x) (x :: l))) in *. clearbody new top. set (mass := fold_right _ 0 (map fst _)) in One.
  set (total := fold_right _ 0 (map _ _)) in Moved.
  assert (C : lo * mass <= mean <= hi * mass /\ (hi - lo) * total <= hi * mass - mean + (mean - lo * mass) * exp h).
  { clear One Moved. subst mean mass total. induction (x :: l) as [|[u e] m IH]; simpl; [lra|]. destruct B as [E B].
    specialize (IH B). simpl in E. pose proof (exp_pos (u - top)). split; [nra|].
    replace (u + t * e - _) with (u - top + t * (e - lo)) by lra. rewrite exp_plus.
    pose proof (bends_exp (hi - e) ltac:(lra) (t * (e - lo)) 0 I I) as B0. rewrite exp_0 in B0.
    pose proof (bends_exp (e - lo) ltac:(lra) (t * (e - lo)) h I I) as B1.
    assert (Chord : (hi - lo) * exp (t * (e - lo)) <= hi - e + (e - lo) * exp h) by (generalize dependent (exp h); unfold h; intros; lra).
    apply (Rmult_le_compat_l (exp (u - top))) in Chord; lra. }
  rewrite One, Moved in C. clear One Moved. clearbody mean. set (m := (mean - lo) / (hi - lo)).
  assert (M : mean = lo + m * (hi - lo)) by (unfold m; field; lra). clearbody m. subst mean.
  pose proof (two_point m h ltac:(nra)) as T.
  enough (N : new - (top + t * lo) <= m * h + h * h / 8) by (clear - N; unfold h in N; lra).
  apply Rnot_lt_le. intros N. apply exp_increasing in N. destruct C as [_ C]. clear - N T C W. nra.
Qed.

(* Along some direction the losses fall with the regret, but for a term of second order. *)
Definition descends K s a b rate bend growth := exists l, rate <= l /\ forall t, 0 <= t -> growth = 0 \/ t <= 1 ->
  improvable K s (fun y => - (t * t * bend) + t * l * (cost a y - cost b y) - t * t * growth * loss K s y).

Lemma descent_gains K s p a b rate bend c eps : admissible K -> distribution K p -> descends K s a b rate bend 0 ->
  0 < rate /\ 0 < c /\ 4 * c * bend <= rate * rate -> 0 < eps <= regret K p a b -> c * eps ^ 2 <= risk K s p - least_risk K p.
Proof.
  intros A D (l & L & G) (R0 & C & M) E. set (t := 2 * c * eps / rate). assert (T : t * rate = 2 * c * eps) by (unfold t; field; lra).
  assert (T0 : 0 < t) by nra. clearbody t. pose proof (improves _ _ _ _ _ _ _ _ A D (G t ltac:(lra) ltac:(lra))) as B.
  assert (t * rate * eps <= t * l * regret K p a b) by (apply Rmult_le_compat; nra).
  assert (t * t * (4 * c * bend) <= t * rate * (t * rate)) by (clear - M; nra). rewrite T in *.
  assert (t * t * bend <= c * eps ^ 2) by (apply Rmult_le_reg_l with c; lra). lra.
Qed.

Lemma least_risk_bounded K : admissible K -> exists top, forall p, distribution K p -> least_risk K p <= top.
Proof.
  intros A. destruct (proj1 A) as [s S].
  assert (T : exists top, each (classes K) (fun y => loss K s y <= top)).
  { induction (classes K) as [|y l [top T]]; [now exists 0|]. exists (Rmax (loss K s y) top). split; [apply Rmax_l|].
    apply (each_iff l). intros k I. apply Rmax_Rle. right. now apply (proj1 (each_iff _ _) T). }
  destruct T as [top T]. exists top. intros p D. apply Rle_trans with (1 := least_risk_le K p s A D S).
  enough (- top <= dot K p (fun y => - loss K s y)) as B.
  - replace (dot _ _ _) with (- risk K s p) in B; [lra|]. unfold dot, risk. clear. induction (classes K); simpl; lra.
  - apply dot_ge; trivial. rewrite each_iff in *. intros y Y. specialize (T y Y). lra.
Qed.

Lemma descent_calibrates K rate bend growth eps : admissible K -> 0 < rate /\ 0 <= growth /\ 0 < eps ->
  (forall p s, distribution K p -> scores K s -> wrong K eps p s ->
     exists a b, eps <= regret K p a b /\ descends K s a b rate bend growth) -> Rbar_lt 0 (delta_max K eps).
Proof.
  intros A (R0 & G0 & E) W. destruct (least_risk_bounded K A) as [top Top].
  set (most := Rmax (rate * eps) (bend + growth * (top + 1))). destruct (max_bounds _ _ : _ <= most /\ _ <= most) as [M1 M2].
  assert (P : 0 < rate * eps) by nra. set (t := rate * eps / (2 * most)).
  assert (T : 2 * t * most = rate * eps) by (unfold t; field; lra). clearbody t most. assert (T0 : 0 < t <= 1) by nra.
  apply Rbar_lt_le_trans with (Rmin 1 (t * t * most)); [simpl; apply Rmin_case; nra|].
  apply le_delta_max. intros p s D S X. destruct (W p s D S X) as (a & b & G & l & L & F). specialize (Top p D).
  pose proof (improves _ _ _ _ _ _ _ _ A D (F t ltac:(lra) ltac:(lra))) as B.
  destruct (Rle_dec 1 (risk K s p - least_risk K p)); [apply Rle_trans with (1 := Rmin_l _ _); lra|].
  apply Rle_trans with (1 := Rmin_r _ _). assert (t * rate * eps <= t * l * regret K p a b) by (apply Rmult_le_compat; nra).
  assert (N : bend + growth * risk K s p <= most) by (clear - M2 G0 Top n; nra).
  apply (Rmult_le_compat_l (t * t)) in N; [|clear; nra]. apply (f_equal (Rmult t)) in T. lra.
Qed.

Definition lowers K z s := forall y, In y (classes K) -> loss K z y <= loss K s y.

(* If putting two neighbours in order raises no loss, neither does sorting the scores 0, ..., n. *)
Lemma sorting_lowers K n : each (classes n) (fun k => forall s, s k <= s (S k) ->
    each (classes K) (fun y => loss K (fun j => s (swap k (S k) j)) y <= loss K s y)) ->
  forall s, exists z, each (classes n) (fun k => z (S k) <= z k) /\ lowers K z s.
Proof.
  rewrite each_iff. intros Swap.
  enough (E : forall s, exists z, lowers K z s /\ (forall i j, (i <= j <= n)%nat -> z j <= z i) /\
    (forall j, (n < j)%nat -> z j = s j) /\ forall c, (forall j, (j <= n)%nat -> c <= s j) -> c <= z n).
  { intros s. destruct (E s) as (z & L & O & _). exists z. split; trivial. apply each_iff. intros k I. apply in_classes in I. apply O. lia. }
  induction n as [|n IH]; intros s.
  - exists s. parts; auto; [intros y _; lra | intros i j ?; replace i with j by lia; lra].
  - specialize (IH ltac:(intros k I; apply Swap; rewrite in_classes in *; lia)). destruct (IH s) as (u & L & O & U & M).
    assert (Last : forall z, (forall i j, (i <= j <= n)%nat -> z j <= z i) -> z (S n) <= z n -> forall i j, (i <= j <= S n)%nat -> z j <= z i).
    { intros z Z N i j I. destruct (Nat.eq_dec j (S n)) as [-> | ?]; [|apply Z; lia].
      destruct (Nat.eq_dec i (S n)) as [-> | ?]; [|specialize (Z i n ltac:(lia))]; lra. }
    destruct (Rle_dec (u (S n)) (u n)).
    + exists u. parts; auto; [intros; apply U; lia | intros c C; rewrite U; auto].
    + destruct (IH (fun j => u (swap n (S n) j))) as (z & L' & O' & U' & M').
      assert (E : z (S n) = u n) by (rewrite U' by lia; f_equal; unfold swap; rewrite Nat.eqb_refl; destruct (Nat.eqb_spec (S n) n); lia).
      exists z. parts.
      * intros y Y. specialize (Swap n ltac:(apply in_classes; lia) u ltac:(lra)). rewrite each_iff in Swap.
        generalize (L y Y) (L' y Y) (Swap y Y). lra.
      * apply Last; trivial. rewrite E. apply M'. intros j J. swaps; try lra. apply O. lia.
      * intros j J. rewrite U', <- U by lia. f_equal. swaps; lia.
      * intros c C. rewrite E. auto.
Qed.

Lemma improvable_unsorted K s gain z : (exists w, scores K w /\ lowers K w z) ->
  each (classes K) (fun y => loss K z y + gain y <= loss K s y) -> improvable K s gain.
Proof.
  intros (w & W & L) G. exists w. split; trivial. rewrite each_iff in *. intros y Y. generalize (L y Y) (G y Y). lra.
Qed.

Lemma softplus_rise a b : a <= b -> 0 <= softplus b - softplus a <= b - a.
Proof.
  intros L. destruct (mean_value softplus sigmoid a b L) as (t & _ & ->); auto using softplus_slope.
  pose proof (sigmoid_range t). nra.
Qed.

Lemma log_between_sigmoids u v : v < u ->
  ln (sigmoid u - sigmoid v) = ln (1 + -1 * exp (v + -1 * u)) + -1 * softplus (-1 * u) + -1 * softplus v.
Proof.
  intros L. pose proof (proj1 (exp_signs (v + -1 * u)) ltac:(lra)). pose proof (sigmoid_range u). pose proof (sigmoid_range v).
  rewrite <- log_of_sigmoid, <- (log_of_sigmoid_tail (1 - sigmoid v) v), <- !ln_mult by nra. f_equal.
  replace (-1 * u) with (- u) by lra. unfold sigmoid. rewrite exp_plus, !exp_Ropp.
  pose proof (exp_pos u). pose proof (exp_pos v). field. lra.
Qed.

Lemma sigmoid_lt u v : v < u -> 0 < sigmoid u - sigmoid v.
Proof.
  intros L. destruct (mean_value sigmoid bell v u) as (t & _ & ->); auto using sigmoid_slope; [lra|].
  pose proof (bell_pos t). nra.
Qed.
