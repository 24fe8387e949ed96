(* The atoms of a graph: their signs, their tangents and their values. *)

(* t^p right of 0, and left * |t|^p left of it. *)
Definition signed_power (left p t : R) := power t p + left * power (- t) p.

Definition logsumexp (l : list R) := ln (fold_right (fun u rest => exp u + rest) 0 l).

Definition xlogx (t : R) := t * ln t.

Definition bell (t : R) := sigmoid t * (1 - sigmoid t).  (* the slope of the sigmoid *)

Lemma power_pos t p : 0 < t -> power t p = exp (p * ln t).
Proof. unfold power. now destruct Rlt_dec. Qed.

Lemma power_zero t p : t <= 0 -> power t p = 0.
Proof. unfold power. destruct Rlt_dec; lra. Qed.

Lemma power_nonneg t p : 0 <= power t p.
Proof. unfold power. destruct Rlt_dec; [left; apply exp_pos | lra]. Qed.

Lemma power_positive t p : 0 < t -> 0 < power t p.
Proof. intros. rewrite power_pos by trivial. apply exp_pos. Qed.

Lemma power_one t : 0 <= t -> power t 1 = t.
Proof. intros [T | <-]; [rewrite power_pos, Rmult_1_l, exp_ln | rewrite power_zero]; lra. Qed.

Lemma power_plus t a b : power t (a + b) = power t a * power t b.
Proof. unfold power. destruct Rlt_dec; [rewrite <- exp_plus; f_equal|]; lra. Qed.

Lemma power_whole t n : 0 < t -> power t (number n) = t ^ n.
Proof. intros. unfold number. rewrite power_pos, <- INR_IZR_INZ, <- Rpower_pow; trivial. Qed.

Lemma power_power t a b : power (power t a) b = power t (a * b).
Proof.
  destruct (Rlt_dec 0 t).
  - rewrite !power_pos, ln_exp by auto using power_positive. f_equal. lra.
  - rewrite !(power_zero t), power_zero; lra.
Qed.

(* A power that is rational: t = r^n, and p = (i - j)/n. *)
Lemma power_exact r n i j t p v :
  0 < r /\ t = r ^ n /\ number n * p + number j = number i /\ v * r ^ j = r ^ i -> power t p = v.
Proof.
  intros (P & -> & E & V). apply Rmult_eq_reg_r with (r ^ j); [|apply pow_nonzero; lra].
  now rewrite V, <- !power_whole, power_power, <- power_plus, E.
Qed.

Ltac numbers := cbv [number Z.of_nat Pos.of_succ_nat Pos.succ].

Lemma signed_right l p t : 0 <= t -> signed_power l p t = power t p.
Proof. intros. unfold signed_power. rewrite (power_zero (- t)); lra. Qed.

Lemma signed_left l p t : t <= 0 -> signed_power l p t = l * power (- t) p.
Proof. intros. unfold signed_power. rewrite (power_zero t); lra. Qed.

Lemma signed_pos l p t : 0 < t -> signed_power l p t = exp (p * ln t).
Proof. intros. rewrite signed_right, power_pos; lra. Qed.

Lemma sigmoid_range t : 0 < sigmoid t < 1.
Proof.
  unfold sigmoid. pose proof (exp_pos (- t)). split; [apply Rinv_0_lt_compat; lra|].
  rewrite <- Rinv_1 at 2. apply Rinv_lt_contravar; lra.
Qed.

Lemma sigmoid_zero : sigmoid 0 = 1 / 2.
Proof. unfold sigmoid. rewrite Ropp_0, exp_0. lra. Qed.

Lemma bell_zero : bell 0 = 1 / 4.
Proof. unfold bell. rewrite sigmoid_zero. lra. Qed.

Lemma bell_pos t : 0 < bell t.
Proof. unfold bell. pose proof (sigmoid_range t). nra. Qed.

Lemma softplus_range t : 0 < softplus t /\ t < softplus t.
Proof.
  unfold softplus. pose proof (exp_pos t).
  split; [rewrite <- ln_1 | rewrite <- (ln_exp t) at 1]; apply ln_increasing; lra.
Qed.

Lemma exp_le a b : a <= b -> exp a <= exp b.
Proof. intros [L | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma sigmoid_le a b : a <= b -> sigmoid a <= sigmoid b.
Proof.
  intros L. pose proof (exp_pos (- b)). pose proof (exp_le (- b) (- a)). apply Rinv_le_contravar; lra.
Qed.

Lemma softplus_le a b : a <= b -> softplus a <= softplus b.
Proof. intros L. pose proof (exp_pos a). pose proof (exp_le a b). apply ln_le; lra. Qed.

(* k f lies over its tangents at the points of I, throughout D. *)
Definition bends k (I D : R -> Prop) (f d : R -> R) :=
  forall u t, I u -> D t -> 0 <= k * (f t - f u - d u * (t - u)).

Lemma mean_value f d a b : a <= b -> (forall t, a <= t <= b -> is_derive f t (d t)) ->
  exists t, a <= t <= b /\ f b - f a = d t * (b - a).
Proof.
  intros [L | ->] F; [|exists b; lra].
  destruct (MVT_cor2 f d a b L) as (t & ? & ?); [intros; now apply is_derive_Reals, F | exists t; lra].
Qed.

Lemma bends_by_slope k (I : R -> Prop) f d :
  (forall a b t, I a -> I b -> a <= t <= b -> I t) -> (forall t, I t -> is_derive f t (d t)) ->
  (forall a b, I a -> I b -> a <= b -> 0 <= k * (d b - d a)) -> bends k I I f d.
Proof.
  intros C F M u t U T. destruct (Rle_dec u t).
  - destruct (mean_value f d u t) as (m & B & ->); eauto.
    specialize (M u m U (C u t m U T B) (proj1 B)). nra.
  - destruct (mean_value f d t u) as (m & B & E); [lra | eauto |].
    specialize (M m u (C t u m T U B) U (proj2 B)).
    replace (f t - f u) with (d m * (t - u)) by lra. nra.
Qed.

Lemma bends_exp k : 0 <= k -> bends k (fun _ => True) (fun _ => True) exp exp.
Proof.
  intros P. apply bends_by_slope; trivial; [intros; apply is_derive_exp|].
  intros a b _ _ L. apply exp_le in L. nra.
Qed.

Lemma bends_ln k : k <= 0 -> bends k (fun t => 0 < t) (fun t => 0 < t) ln Rinv.
Proof.
  intros P. apply bends_by_slope; [intros; lra | intros; auto_derive; lra |].
  intros a b A _ L. pose proof (Rinv_le_contravar a b A L). nra.
Qed.

Lemma softplus_slope t : is_derive softplus t (sigmoid t).
Proof. unfold softplus, sigmoid. pose proof (exp_pos t). auto_derive; [lra|]. rewrite exp_Ropp. field. lra. Qed.

Lemma bends_softplus k : 0 <= k -> bends k (fun _ => True) (fun _ => True) softplus sigmoid.
Proof.
  intros P. apply bends_by_slope; auto using softplus_slope. intros a b _ _ L. apply sigmoid_le in L. nra.
Qed.

Lemma sigmoid_slope t : is_derive sigmoid t (bell t).
Proof. unfold bell, sigmoid. pose proof (exp_pos (- t)). auto_derive; [lra|]. field. lra. Qed.

Lemma bends_sigmoid_left k : 0 <= k -> bends k (fun t => t <= 0) (fun t => t <= 0) sigmoid bell.
Proof.
  intros P. apply bends_by_slope; [intros; lra | auto using sigmoid_slope |].
  intros a b _ B L. apply sigmoid_le in L, B. rewrite sigmoid_zero in B.
  apply Rmult_le_pos; unfold bell; nra.
Qed.

Lemma bends_sigmoid_right k : k <= 0 -> bends k (fun t => 0 <= t) (fun t => 0 <= t) sigmoid bell.
Proof.
  intros P. apply bends_by_slope; [intros; lra | auto using sigmoid_slope |].
  intros a b A _ L. apply sigmoid_le in L, A. rewrite sigmoid_zero in A.
  assert (bell b <= bell a) by (unfold bell; nra). nra.
Qed.

Lemma bends_xlogx k : 0 <= k -> bends k (fun t => 0 < t) (fun t => 0 <= t) xlogx (fun t => ln t + 1).
Proof.
  intros P u t U [T | <-]; [|unfold xlogx; nra]. revert u t U T.
  apply bends_by_slope; [intros; lra | intros; unfold xlogx; auto_derive; [|field]; lra |].
  intros a b A _ L. pose proof (ln_le a b A L). nra.
Qed.

Lemma power_slope p t : 0 < t -> is_derive (fun t => power t p) t (p * power t (p - 1)).
Proof.
  intros T. apply is_derive_ext_loc with (fun t => exp (p * ln t)).
  - apply (filter_imp (fun t => 0 < t)); [intros; now rewrite power_pos | now apply open_gt].
  - auto_derive; trivial. rewrite <- power_pos by trivial.
    replace p with (p - 1 + 1) at 2 by lra. rewrite power_plus, power_one by lra. field. lra.
Qed.

Lemma bends_power p r k : r = p - 1 /\ 0 <= k * (p * r) ->
  bends k (fun t => 0 < t \/ (t = 0 /\ 1 < p)) (fun t => 0 < t \/ (t = 0 /\ 0 < p))
    (fun t => power t p) (fun t => p * power t r).
Proof.
  intros [-> C] u t [U | [-> ?]] T.
  - destruct T as [T | [-> ?]].
    + revert u t U T. apply bends_by_slope; [intros; lra | apply power_slope |].
      intros a b A B L. pose proof (ln_le a b A L). rewrite !power_pos by trivial.
      destruct (Rtotal_order p 1) as [? | [-> | ?]].
      * pose proof (exp_le ((p - 1) * ln b) ((p - 1) * ln a) ltac:(nra)). assert (k * p <= 0); nra.
      * replace (1 - 1) with 0 by lra. rewrite !Rmult_0_l. lra.
      * pose proof (exp_le ((p - 1) * ln a) ((p - 1) * ln b) ltac:(nra)). assert (0 <= k * p); nra.
    + rewrite (power_zero 0) by lra. replace (power u p) with (power u (p - 1 + 1)) by (f_equal; lra).
      rewrite power_plus, power_one by lra. pose proof (power_nonneg u (p - 1)).
      assert (0 <= k * (p - 1)) by nra. assert (0 <= power u (p - 1) * u) by nra. nra.
  - rewrite !(power_zero 0) by lra. pose proof (power_nonneg t p). assert (0 < p * (p - 1)) by nra.
    assert (0 <= k) by nra. nra.
Qed.

(* A convex function rises away from a point where it has begun to. *)
Lemma convex_from {w I D f d} (B : bends w I D f d) a u t :
  I u /\ D t /\ (w * d u = a \/ (a <= w * d u /\ u <= t) \/ (w * d u <= a /\ t <= u)) ->
  w * f u - a * u <= w * f t - a * t.
Proof. intros (U & T & C). specialize (B u t U T). nra. Qed.

Lemma convex_between {w I D f d} (B : bends w I D f d) a u v t :
  I u /\ I v /\ D u /\ D v /\ D t /\ u <= v /\ w * d u <= a <= w * d v ->
  w * f u - a * u + (w * d u - a) * (v - u) <= w * f t - a * t.
Proof.
  intros (U & V & _ & V' & T & L & C). pose proof (B u t U T). pose proof (B u v U V').
  pose proof (B v t V T). destruct (Rle_dec t v); nra.
Qed.

Lemma concave_from {k I D f d} (B : bends k I D f d) a u t :
  (t = u \/ I t) /\ D u /\ ((a <= - k * d t /\ u <= t) \/ (- k * d t <= a /\ t <= u)) ->
  - k * f u - a * u <= - k * f t - a * t.
Proof. intros ([-> | T] & U & C); [lra|]. specialize (B t u T U). nra. Qed.

Lemma concave_between {k I D f d} (B : bends k I D f d) a u v t :
  (t = u \/ t = v \/ I t) /\ D u /\ D v /\ u <= t <= v ->
  - k * f u - a * u <= - k * f t - a * t \/ - k * f v - a * v <= - k * f t - a * t.
Proof.
  intros ([-> | [-> | T]] & U & V & C); try lra.
  destruct (Rle_dec a (- k * d t)); [left | right]; apply (concave_from B); intuition lra.
Qed.

(* Uses a fact whose one premise is linear. *)
Ltac use F := generalize (F ltac:(cbv beta; parts; lra)); cbv beta; intro.

Lemma affine_ends (g : R -> R) u v t c : u <= t <= v -> (forall t, g t = g 0 + (g 1 - g 0) * t) ->
  c <= g u -> c <= g v -> c <= g t.
Proof. intros B G. rewrite (G u), (G v), (G t). destruct (Rle_dec (g 0) (g 1)); nra. Qed.

Ltac at_ends t u v :=
  match goal with |- _ <= ?E => match eval pattern t in E with ?g _ =>
    apply (affine_ends g u v t); [lra | intro; field | |] end end.

Lemma max_bounds a b : a <= Rmax a b /\ b <= Rmax a b.
Proof. split; [apply Rmax_l | apply Rmax_r]. Qed.

Ltac maxima :=
  repeat match goal with |- context [Rmax ?a ?b] => generalize (max_bounds a b); generalize (Rmax a b); intro end.

Ltac same_maximum := apply Rle_antisym; repeat apply Rmax_lub; maxima; lra.

Ltac each_argument := repeat match goal with |- context [Rmax ?a ?b] => pattern (Rmax a b); apply Rmax_case end.

Lemma exp_line d t : 0 < d -> d * (1 + t - ln d) <= exp t.
Proof. intros P. pose proof (bends_exp 1 Rle_0_1 (ln d) t I I) as B. rewrite exp_ln in B; lra. Qed.

Lemma logsumexp_total u l : fold_right (fun v rest => exp (v - logsumexp (u :: l)) + rest) 0 (u :: l) = 1.
Proof.
  assert (N : forall l, 0 <= fold_right (fun u rest => exp u + rest) 0 l).
  { induction l0; simpl; [|pose proof (exp_pos a)]; lra. }
  assert (E : forall c l, fold_right (fun v rest => exp (v - c) + rest) 0 l =
    fold_right (fun u rest => exp u + rest) 0 l / exp c).
  { induction l0; simpl; [lra|]. rewrite IHl0. unfold Rminus. rewrite exp_plus, exp_Ropp. lra. }
  rewrite E. unfold logsumexp. simpl. specialize (N l). pose proof (exp_pos u). rewrite exp_ln by lra. field. lra.
Qed.

Lemma logsumexp_le u v l m : u <= v -> Forall2 Rle l m -> logsumexp (u :: l) <= logsumexp (v :: m).
Proof.
  intros L F. unfold logsumexp. simpl. set (total := fold_right _ 0).
  assert (0 <= total l <= total m) by (induction F as [|a b ? ? B]; simpl; [|pose proof (exp_pos a); apply exp_le in B]; lra).
  pose proof (exp_pos u). apply exp_le in L. apply ln_le; lra.
Qed.

Lemma exp_below_one t : exp t < 1 -> t < 0.
Proof. rewrite <- exp_0. apply exp_lt_inv. Qed.

Lemma exp_signs t : (t < 0 -> exp t < 1) /\ (0 < t -> 1 < exp t).
Proof. rewrite <- exp_0. split; apply exp_increasing. Qed.

Lemma ln_signs t : (0 < t < 1 -> ln t < 0) /\ (1 < t -> 0 < ln t).
Proof. rewrite <- ln_1 at 2 3. split; intros; apply ln_increasing; lra. Qed.

Lemma power_below_one l p t : 0 < p /\ 0 < t < 1 -> signed_power l p t < 1.
Proof. intros [P T]. rewrite signed_pos by lra. apply exp_signs. apply ln_signs in T. nra. Qed.

Ltac numeric bits :=
  rewrite ?power_pos by lra;
  cbv [softplus bell sigmoid xlogx logsumexp fold_right]; interval with (i_prec bits).

Ltac bisect t bits :=
  cbv [softplus sigmoid xlogx logsumexp fold_right]; apply Rminus_le;
  interval with (i_bisect t, i_autodiff t, i_depth 80, i_prec bits).

Definition powers (p : R) (l : list R) := fold_right (fun u rest => signed_power 1 p u + rest) 0 l.

(* The p-norm, for r = 1/p. *)
Definition p_norm (p r : R) (l : list R) := signed_power 0 r (powers p l).

Lemma size_power p t : signed_power 1 p t = power (Rabs t) p.
Proof. unfold Rabs. destruct Rcase_abs; [rewrite signed_left | rewrite signed_right]; lra. Qed.

Lemma powers_nonneg p l : 0 <= powers p l.
Proof. induction l; simpl; [|rewrite size_power; pose proof (power_nonneg (Rabs a) p)]; lra. Qed.

Lemma young p q r a u N : 0 < r < 1 /\ p * r = 1 /\ q * (1 - r) = 1 -> 0 < N ->
  a * u <= N * (r * (signed_power 1 p u / power N p) + (1 - r) * signed_power 1 q a).
Proof.
  intros (R & P & Q) Pos. rewrite !size_power. apply Rle_trans with (1 := Rle_abs _). rewrite Rabs_mult.
  pose proof (power_nonneg (Rabs a) q). pose proof (Rdiv_le_0_compat _ _ (power_nonneg (Rabs u) p) (power_positive N p Pos)).
  assert (0 <= N * (r * (power (Rabs u) p / power N p) + (1 - r) * power (Rabs a) q)) by (apply Rmult_le_pos; nra).
  destruct (Rabs_pos a) as [A | A], (Rabs_pos u) as [U | U]; try (assert (Rabs a * Rabs u = 0) by (clear - A U; nra); lra).
  rewrite !power_pos by trivial. unfold Rdiv. rewrite <- exp_Ropp, <- exp_plus.
  set (s := p * ln (Rabs u) + - (p * ln N)). set (t := q * ln (Rabs a)). set (m := r * s + (1 - r) * t).
  replace (Rabs a * Rabs u) with (N * exp m).
  - pose proof (bends_exp r ltac:(lra) m s I I). pose proof (bends_exp (1 - r) ltac:(lra) m t I I).
    apply Rmult_le_compat_l; [lra|]. generalize dependent (exp m). unfold m. intros. lra.
  - replace m with (p * r * ln (Rabs u) + - (p * r * ln N) + q * (1 - r) * ln (Rabs a)) by (unfold m, s, t; lra).
    rewrite P, Q, !Rmult_1_l, !exp_plus, exp_Ropp, !exp_ln by trivial. field. lra.
Qed.

Lemma hoelder p q r (l : list (R * R)) : 0 < r < 1 /\ p * r = 1 /\ q * (1 - r) = 1 -> powers q (map fst l) <= 1 ->
  fold_right (fun x rest => fst x * snd x + rest) 0 l <= p_norm p r (map snd l).
Proof.
  intros C S. unfold p_norm. pose proof (powers_nonneg p (map snd l)) as T. rewrite signed_right by trivial.
  apply le_epsilon. intros e E. pose proof (power_nonneg (powers p (map snd l)) r). set (N := _ + e). assert (Pos : 0 < N) by (unfold N; lra).
  pose proof (power_positive N p Pos) as Np. assert (B : powers p (map snd l) / power N p <= 1).
  { apply Rle_div_l; trivial. destruct T as [T | <-]; [|lra]. rewrite Rmult_1_l, <- (power_one (powers _ _)) by lra.
    replace 1 with (r * p) by lra. rewrite <- power_power. pose proof (power_positive _ r T) as Root.
    rewrite (power_pos N), (power_pos _ p Root) by trivial. apply exp_le, Rmult_le_compat_l; [nra | apply ln_le; unfold N; lra]. }
  apply Rle_trans with (N * (r * (powers p (map snd l) / power N p) + (1 - r) * powers q (map fst l))).
  - clearbody N. clear - C Pos. induction l as [|[a u] l]; simpl; [lra|]. pose proof (young p q r a u N C Pos). lra.
  - rewrite <- (Rmult_1_r N) at 3. apply Rmult_le_compat_l; nra.
Qed.
