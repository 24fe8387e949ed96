(* From a formula to its graph: docs/rules/graphs.md. *)

Lemma signed_one t : signed_power (-1) 1 t = t.
Proof. destruct (Rle_dec 0 t); [rewrite signed_right | rewrite signed_left]; rewrite ?power_one; lra. Qed.

Lemma whole_power n l p t : l = (-1) ^ S n /\ p = number (S n) -> t ^ S n = signed_power l p t.
Proof.
  intros [-> ->]. destruct (Rtotal_order t 0) as [? | [-> | ?]].
  - rewrite signed_left, power_whole, <- Rpow_mult_distr by lra. f_equal. lra.
  - rewrite signed_right, power_zero by lra. simpl. lra.
  - rewrite signed_right, power_whole; lra.
Qed.

Lemma inverse_power n l p t : l = (-1) ^ S n /\ p = - number (S n) -> / t ^ S n = signed_power l p t.
Proof.
  intros [L ->]. rewrite (whole_power n l (number (S n))) by tauto.
  assert (N : forall t p, power t (- p) = / power t p).
  { intros. unfold power. destruct Rlt_dec; [rewrite <- exp_Ropp; f_equal; lra | now rewrite Rinv_0]. }
  destruct (Rle_dec 0 t); [now rewrite !signed_right, N|].
  rewrite !signed_left, N, Rinv_mult, L, <- pow_inv by lra. do 2 f_equal. lra.
Qed.

Lemma reciprocal t : / t = signed_power (-1) (-1) t.
Proof. rewrite <- (inverse_power 0) by (numbers; lra). now rewrite pow_1. Qed.

Lemma fractional_power p t : power t p = signed_power 0 p t.
Proof. unfold signed_power. lra. Qed.

Lemma abs_as_max t : Rabs t = Rmax t (-1 * t).
Proof. unfold Rabs, Rmax. destruct Rcase_abs, Rle_dec; lra. Qed.

Lemma min_as_max a b : -1 * Rmin a b = Rmax (-1 * a) (-1 * b).
Proof. unfold Rmin, Rmax. do 2 destruct Rle_dec; lra. Qed.

Lemma logsumexp_one u : logsumexp [u] = u.
Proof. unfold logsumexp. simpl. now rewrite Rplus_0_r, ln_exp. Qed.

Lemma total_pos K (s : nat -> R) : 0 < sum (classes (S K)) (fun k => exp (s k)).
Proof. apply Rplus_lt_le_0_compat; [apply exp_pos | apply sum_nonneg; left; apply exp_pos]. Qed.

Lemma q_pos K s i : 0 < q (S K) s i.
Proof. apply Rdiv_lt_0_compat; [apply exp_pos | apply total_pos]. Qed.

Lemma q_total K s : sum (classes (S K)) (q (S K) s) = 1.
Proof.
  pose proof (total_pos K s). unfold q. set (total := sum _ (fun k => exp (s k))) in *.
  rewrite (sum_ext _ _ (fun k => / total * exp (s k))), sum_scaled by (intros; lra). fold total. field. lra.
Qed.

Lemma q_le K s i j : s i <= s j -> q (S K) s i <= q (S K) s j.
Proof. intros. apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat, total_pos | now apply exp_le]. Qed.

Lemma q_as_exp K s i : q (S K) s i = exp (-1 * ln (sum (classes (S K)) (fun k => exp (s k + -1 * s i)))).
Proof.
  pose proof (total_pos K s). rewrite (sum_ext _ _ (fun k => exp (-1 * s i) * exp (s k))), sum_scaled.
  - rewrite ln_mult, ln_exp by auto using exp_pos. unfold q. set (total := sum _ _) in *.
    replace (-1 * _) with (s i + - ln total) by lra. now rewrite exp_plus, exp_Ropp, exp_ln.
  - intros. rewrite exp_plus. lra.
Qed.

Lemma score_as_log K s i : s i = ln (q (S K) s i) + ln (sum (classes (S K)) (fun k => exp (s k))).
Proof. unfold q. rewrite ln_div, ln_exp; [lra | apply exp_pos | apply total_pos]. Qed.

Lemma log_of_sigmoid t : ln (sigmoid t) = -1 * softplus (-1 * t).
Proof.
  unfold sigmoid, softplus. pose proof (exp_pos (- t)). replace (-1 * t) with (- t) by lra. rewrite ln_Rinv; lra.
Qed.

Lemma sigmoid_reflected t : sigmoid t = 1 + -1 * sigmoid (-1 * t).
Proof.
  unfold sigmoid. replace (- (-1 * t)) with t by lra. rewrite exp_Ropp. pose proof (exp_pos t). field. lra.
Qed.

Lemma log_of_sigmoid_tail u t : u = 1 - sigmoid t -> ln u = -1 * softplus t.
Proof.
  intros ->. replace (1 - _) with (sigmoid (-1 * t)) by (rewrite (sigmoid_reflected t); lra).
  rewrite log_of_sigmoid. do 2 f_equal. lra.
Qed.

Lemma power_of_product l p a b : l * l = 1 \/ 0 < a ->
  signed_power l p (a * b) = signed_power l p a * signed_power l p b.
Proof.
  assert (M : forall a b, 0 <= a -> 0 <= b -> power (a * b) p = power a p * power b p).
  { intros u v [U | <-] [V | <-]; rewrite ?Rmult_0_l, ?Rmult_0_r, ?(power_zero 0); try lra.
    rewrite !power_pos, ln_mult, <- exp_plus by nra. f_equal. lra. }
  intros C. destruct (Rle_dec 0 a), (Rle_dec 0 b).
  - rewrite !signed_right, M; nra.
  - rewrite signed_left, (signed_right l p a), signed_left, Ropp_mult_distr_r, M; nra.
  - rewrite signed_left, signed_left, signed_right, Ropp_mult_distr_l, M; nra.
  - rewrite signed_right, !signed_left, <- Rmult_opp_opp, M by nra. destruct C as [C|]; [|lra].
    transitivity (l * l * (power (- a) p * power (- b) p)); [rewrite C|]; lra.
Qed.

Lemma power_of_abs l p u t : u = Rmax t (-1 * t) -> signed_power l p u = signed_power 1 p t.
Proof.
  intros ->. destruct (Rle_dec 0 t); [rewrite Rmax_left, !signed_right; lra|].
  rewrite Rmax_right, signed_right, signed_left, Rmult_1_l by lra. f_equal. lra.
Qed.

Lemma power_of_hinge l p u t : u = Rmax t 0 -> signed_power l p u = signed_power 0 p t.
Proof.
  intros ->. destruct (Rle_dec 0 t); [rewrite Rmax_left, !signed_right; lra|].
  rewrite Rmax_right, signed_right, signed_left, power_zero; lra.
Qed.

Lemma power_of_power l m n r p rp t : 0 <= t /\ rp = r * p ->
  signed_power l p (signed_power m r t) = signed_power n rp t.
Proof. intros [T ->]. rewrite !(signed_right _ _ t), signed_right; auto using power_nonneg, power_power. Qed.

Lemma power_reflected l p t : l * l = 1 -> signed_power l p t = l * signed_power l p (-1 * t).
Proof.
  intros L. unfold signed_power. replace (- (-1 * t)) with t by lra. replace (-1 * t) with (- t) by lra.
  rewrite Rmult_plus_distr_l, <- Rmult_assoc, L. lra.
Qed.

Lemma product_of_powers l a m b n c t : n = l * m /\ c = a + b ->
  signed_power n c t = signed_power l a t * signed_power m b t.
Proof.
  intros [-> ->]. destruct (Rle_dec 0 t); [rewrite !signed_right | rewrite !signed_left]; rewrite ?power_plus; lra.
Qed.

Lemma powers_cancel l a m b t : 0 < t /\ a + b = 0 -> signed_power l a t * signed_power m b t = 1.
Proof. intros [T E]. rewrite !signed_pos, <- exp_plus, <- Rmult_plus_distr_r, E, Rmult_0_l by trivial. apply exp_0. Qed.

Lemma reciprocal_as_sigmoid l u t : u = 1 + exp t -> signed_power l (-1) u = sigmoid (-1 * t).
Proof.
  intros ->. pose proof (exp_pos t). unfold sigmoid. replace (- (-1 * t)) with t by lra.
  rewrite signed_pos by lra. replace (-1 * _) with (- ln (1 + exp t)) by lra. rewrite exp_Ropp, exp_ln; lra.
Qed.

Lemma max_of_rising f : (forall a b, a <= b -> f a <= f b) -> forall a b, f (Rmax a b) = Rmax (f a) (f b).
Proof.
  intros M a b. destruct (Rle_dec a b); [rewrite !Rmax_right; auto|].
  rewrite !Rmax_left; trivial; [apply M|]; lra.
Qed.

Lemma logsumexp_of_two a b : a + softplus (b + -1 * a) = logsumexp [a; b].
Proof.
  unfold softplus, logsumexp. simpl. pose proof (exp_pos (b + -1 * a)).
  rewrite <- (ln_exp a) at 1. rewrite <- ln_mult by (apply exp_pos || lra).
  rewrite Rmult_plus_distr_l, <- exp_plus. replace (a + (b + -1 * a)) with b by lra. f_equal. lra.
Qed.

Ltac same_logsumexp := cbv [logsumexp fold_right]; refine (f_equal ln _); (ring || field).

Lemma norm_entry l p r w t : 0 < w /\ r * p = 1 -> signed_power 1 p (signed_power l r w * t) = w * signed_power 1 p t.
Proof.
  intros [W E]. rewrite power_of_product, (power_of_power 1 l 0 r p 1), (signed_right 0), power_one; lra.
Qed.

Lemma root_as_norm l m p r a b u entries : a = r * b /\ u = powers p entries ->
  signed_power l a u = signed_power m b (p_norm p r entries).
Proof. intros [-> ->]. symmetry. apply power_of_power. split; [apply powers_nonneg | lra]. Qed.

Lemma power_of_one l p : signed_power l p 1 = 1.
Proof. now rewrite signed_pos, ln_1, Rmult_0_r, exp_0 by lra. Qed.

Ltac same_norm := cbv [p_norm powers fold_right]; apply f_equal; field.

Lemma whole_part z p : IZR z <= p < IZR z + 1 -> Int_part p = z.
Proof. intros P. unfold Int_part. rewrite <- (up_tech p z); [lia | lra | rewrite plus_IZR; lra]. Qed.

Lemma real_power_whole z t p : p = IZR z -> real_power t p = powerRZ t z.
Proof. intros ->. unfold real_power. rewrite (whole_part z) by lra. now destruct Req_EM_T. Qed.

Lemma real_power_fraction z r t p : p = r /\ IZR z < r < IZR z + 1 -> real_power t p = power t r.
Proof. intros [-> P]. unfold real_power. rewrite (whole_part z) by lra. destruct Req_EM_T; lra. Qed.

Lemma has_power_at z t p : 0 < t \/ (0 <= t /\ 0 <= p) \/ (p = IZR z /\ (t <> 0 \/ 0 <= p)) -> has_power t p.
Proof. unfold has_power. intros [? | [? | [-> ?]]]; [| |rewrite (whole_part z) by lra]; lra. Qed.

Lemma q_ratio K s i j w ratio : exp w <= ratio -> s i <= s j + w -> q (S K) s i <= ratio * q (S K) s j.
Proof.
  intros W L. unfold q, Rdiv. rewrite <- Rmult_assoc. apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat, total_pos|].
  apply exp_le in L. rewrite exp_plus in L. pose proof (exp_pos (s j)). nra.
Qed.

Lemma softplus_reflected t : softplus t = t + softplus (-1 * t).
Proof.
  pose proof (log_of_sigmoid t) as A. pose proof (log_of_sigmoid_tail _ t eq_refl) as B. pose proof (sigmoid_range t). pose proof (exp_pos t).
  replace (sigmoid t) with (exp t * (1 - sigmoid t)) in A by (unfold sigmoid; rewrite exp_Ropp; field; lra).
  rewrite ln_mult, ln_exp in A; lra.
Qed.
