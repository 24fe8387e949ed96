(* Functions of one variable: quotients of polynomials, monotony and convexity. *)

Definition between (lo hi : Rbar) (t : R) := Rbar_lt lo t /\ Rbar_lt t hi.

Definition within (lo hi : Rbar) (t : R) := Rbar_le lo t /\ Rbar_le t hi.

Ltac open_ranges := cbv [between within proper Rbar_lt Rbar_le] in *.

Ltac ranges := open_ranges; parts; try tauto; lra.

Lemma between_convex lo hi a b t : between lo hi a -> between lo hi b -> a <= t <= b -> between lo hi t.
Proof. destruct lo, hi; intros; ranges. Qed.

Lemma between_open lo hi t : between lo hi t -> locally t (between lo hi).
Proof. intros [A B]. now apply (locally_interval _ t lo hi). Qed.

(* x = n / d, in a form that needs no division. *)
Definition ratio (x n d : R) := d <> 0 /\ x * d = n.

Lemma ratio_self x : ratio x x 1.
Proof. split; lra. Qed.

Lemma ratio_whole {x n} : ratio x n 1 -> x = n.
Proof. intros [_ <-]. lra. Qed.

Lemma ratio_plus {x a b y c d} : ratio x a b -> ratio y c d -> ratio (x + y) (a * d + c * b) (b * d).
Proof. intros [? <-] [? <-]. split; [now apply Rmult_integral_contrapositive | ring]. Qed.

Lemma ratio_times {x a b y c d} : ratio x a b -> ratio y c d -> ratio (x * y) (a * c) (b * d).
Proof. intros [? <-] [? <-]. split; [now apply Rmult_integral_contrapositive | ring]. Qed.

Lemma ratio_negative {x a b} : ratio x a b -> ratio (- x) (- a) b.
Proof. intros [? <-]. split; [trivial | ring]. Qed.

Lemma ratio_inverse {x a b} : ratio x a b -> x <> 0 -> ratio (/ x) b a.
Proof. intros [? <-] ?. split; [now apply Rmult_integral_contrapositive | now field]. Qed.

Lemma ratio_pow k {x a b} : ratio x a b -> ratio (x ^ k) (a ^ k) (b ^ k).
Proof. intros [? <-]. split; [now apply pow_nonzero | now rewrite Rpow_mult_distr]. Qed.

Lemma ratio_cancel g n d {x a b} : ratio x a b -> a = g * n -> b = g * d -> ratio x n d.
Proof. intros [B <-] A ->. apply Rmult_neq_0_reg in B. split; [easy|]. apply Rmult_eq_reg_l with g; [lra | easy]. Qed.

Lemma ratio_equal {x y n d} : x = y -> ratio y n d -> ratio x n d.
Proof. now intros ->. Qed.

Lemma ratio_exp i j v u : u = number i * v - number j * v -> ratio (exp u) (exp v ^ i) (exp v ^ j).
Proof.
  intros ->. rewrite <- !power_whole, !power_pos, ln_exp by apply exp_pos.
  split; [apply Rgt_not_eq, exp_pos | rewrite <- exp_plus; f_equal; lra].
Qed.

Lemma ratio_power i j r p {u} : 0 < u -> p = number i * r - number j * r -> ratio (power u p) (power u r ^ i) (power u r ^ j).
Proof.
  intros U ->. rewrite <- !power_whole, !power_power by now apply power_positive.
  split; [now apply Rgt_not_eq, power_positive | rewrite <- power_plus; f_equal; lra].
Qed.

Lemma ratio_root n r {t} : 0 < t -> r * number n = 1 -> ratio t (power t r ^ n) 1.
Proof. intros T E. rewrite <- power_whole, power_power, E, power_one by (lra || now apply power_positive). apply ratio_self. Qed.

(* This multiple of ln t is bounded. Rabs keeps `field` from taking it apart. *)
Lemma damped_range t : 0 < t < 1 -> 0 < Rabs (- t * ln t / (1 - t)) < 1.
Proof.
  intros T. pose proof (proj1 (ln_signs t) T). pose proof (exp_ineq1 (- ln t) ltac:(lra)) as X. rewrite exp_Ropp, exp_ln in X by lra.
  assert (t * / t = 1) by (field; lra). rewrite Rabs_pos_eq by (apply Rdiv_le_0_compat; nra). split; [apply Rlt_div_r | apply Rlt_div_l]; nra.
Qed.

Lemma log_as_damped t : 0 < t < 1 -> ln t = Rabs (- t * ln t / (1 - t)) * (t - 1) / t.
Proof. intros T. pose proof (proj1 (ln_signs t) T). rewrite Rabs_pos_eq by (apply Rdiv_le_0_compat; nra). field. lra. Qed.

Lemma ratio_positive {x n d m} : ratio x n d -> 0 < m -> n * d = m -> 0 < x.
Proof. intros [D <-] ? <-. assert (0 < d * d) by nra. nra. Qed.

Lemma ratio_nonneg {x n d m} : ratio x n d -> 0 <= m -> n * d = m -> 0 <= x.
Proof. intros [D <-] ? <-. assert (0 < d * d) by nra. nra. Qed.

Lemma smooth_ext {lo hi f g d e} : smooth (between lo hi) g d ->
  (forall t, between lo hi t -> f t = g t /\ d t = e t) -> smooth (between lo hi) f e.
Proof.
  intros G E t T. destruct (G t T) as [G1 G2]. pose proof (between_open _ _ _ T) as O. split.
  - rewrite <- (proj2 (E t T)). apply is_derive_ext_loc with g; trivial. revert O. apply filter_imp. intros. symmetry. now apply E.
  - apply continuous_ext_loc with d; trivial. revert O. apply filter_imp. intros. now apply E.
Qed.

Lemma smooth_any_power p : smooth (fun t => 0 < t) (fun t => power t p) (fun t => p * power t p * / t).
Proof.
  intros t T. destruct (smooth_power p _ eq_refl t T) as [D _]. split.
  - replace (p * power t p * / t) with (p * power t (p - 1)); trivial. replace p with (p - 1 + 1) at 4 by lra.
    rewrite power_plus, power_one by lra. field. lra.
  - apply (continuous_mult (fun t => p * power t p) Rinv); [|apply continuous_Rinv; lra].
    apply (ex_derive_continuous (fun t => p * power t p)), (ex_derive_scal (fun t => power t p)). eexists. exact D.
Qed.

Definition unbroken (D : R -> Prop) (f : R -> R) := forall t, D t -> continuous f t.

Lemma unbroken_smooth {D f d} : smooth D f d -> unbroken D f.
Proof. intros F t. now apply (smooth_continuous t F). Qed.

Lemma unbroken_plus {D f g} : unbroken D f -> unbroken D g -> unbroken D (fun t => f t + g t).
Proof. intros F G t T. apply (continuous_plus f g); auto. Qed.

Lemma unbroken_times {D f g} : unbroken D f -> unbroken D g -> unbroken D (fun t => f t * g t).
Proof. intros F G t T. apply (continuous_mult f g); auto. Qed.

Lemma unbroken_of {D E f} g : unbroken E g -> unbroken D f -> (forall t, D t -> E (f t)) -> unbroken D (fun t => g (f t)).
Proof. intros G F I t T. apply continuous_comp; auto. Qed.

Lemma unbroken_negative {D f} : unbroken D f -> unbroken D (fun t => - f t).
Proof. intros F t T. apply (continuous_opp f); auto. Qed.

Lemma unbroken_abs : unbroken (fun _ => True) Rabs.
Proof. intros t _. apply continuous_Rabs. Qed.

Lemma unbroken_max {D f g} : unbroken D f -> unbroken D g -> unbroken D (fun t => Rmax (f t) (g t)).
Proof.
  intros F G t T. apply continuous_ext with (fun t => (f t + g t + Rabs (f t + - g t)) * / 2).
  { intros z. unfold Rmax, Rabs. destruct Rle_dec, Rcase_abs; simpl; lra. }
  revert t T. apply unbroken_times; [|intros ? ?; apply continuous_const].
  apply unbroken_plus; [now apply unbroken_plus|]. apply (unbroken_of _ unbroken_abs); auto using unbroken_plus, unbroken_negative.
Qed.

Lemma unbroken_min {D f g} : unbroken D f -> unbroken D g -> unbroken D (fun t => Rmin (f t) (g t)).
Proof.
  intros F G t T. apply continuous_ext with (fun t => - Rmax (- f t) (- g t)).
  { intros z. unfold Rmax, Rmin. repeat destruct Rle_dec; simpl; lra. }
  revert t T. apply unbroken_negative, unbroken_max; now apply unbroken_negative.
Qed.

Lemma unbroken_power p : 0 < p -> unbroken (fun _ => True) (fun t => power t p).
Proof.
  intros P t _. destruct (Rlt_dec 0 t) as [T | T]; [exact (smooth_continuous t (smooth_any_power p) T)|].
  apply continuity_pt_filterlim. intros e E. exists (exp (ln e / p)). split; [apply exp_pos|].
  intros z [_ Z]. simpl in *. unfold R_dist in *. apply Rabs_def2 in Z.
  rewrite (power_zero t), Rminus_0_r, Rabs_pos_eq by (lra || apply power_nonneg). unfold power. destruct Rlt_dec; trivial.
  rewrite <- (exp_ln e) by trivial. apply exp_increasing. assert (L : ln z < ln e / p) by (rewrite <- (ln_exp (ln e / p)); apply ln_increasing; lra).
  apply Rlt_div_r in L; lra.
Qed.

Definition rises (D : R -> Prop) (f : R -> R) := forall a b, D a -> D b -> a <= b -> f a <= f b.

Lemma mean_between {lo hi f d} a b : smooth (between lo hi) f d -> between lo hi a -> between lo hi b -> a <= b ->
  exists t, a <= t <= b /\ between lo hi t /\ f b - f a = d t * (b - a).
Proof.
  intros F A B L. destruct (mean_value f d a b L) as (t & T & E); [intros; apply F | exists t]; eauto using between_convex.
Qed.

Lemma rises_inside {lo hi f d} : smooth (between lo hi) f d -> (forall t, between lo hi t -> 0 <= d t) -> rises (between lo hi) f.
Proof. intros F P a b A B L. destruct (mean_between a b F A B L) as (t & _ & T & E). specialize (P t T). nra. Qed.

(* Up to the ends of a piece, as far as they lie in the domain. *)
Lemma rises_on_piece {D lo hi f d} : unbroken D f -> smooth (between lo hi) f d -> (forall t, between lo hi t -> 0 <= d t) ->
  rises (fun t => D t /\ within lo hi t) f.
Proof.
  intros C F P a b [Da A] [Db B] [L | ->]; [|lra]. assert (I : forall t, a < t < b -> between lo hi t) by (destruct lo, hi; intros; ranges).
  destruct (MVT_gen f a b (fun t => Rmax 0 (d t))) as (t & _ & E); rewrite ?Rmin_left, ?Rmax_right by lra.
  - intros t T. rewrite Rmax_right by auto. now apply F, I.
  - intros t [[T | <-] [U | ->]]; apply continuity_pt_filterlim; try now apply C. now apply (smooth_continuous t F), I.
  - pose proof (Rmax_l 0 (d t)). nra.
Qed.

Lemma rises_joined {D : R -> Prop} {lo hi f} (c : R) : D c -> Rbar_le lo c /\ Rbar_le c hi -> rises (fun t => D t /\ within lo c t) f ->
  rises (fun t => D t /\ within c hi t) f -> rises (fun t => D t /\ within lo hi t) f.
Proof.
  intros C [? ?] F G a b (? & ? & ?) (? & ? & ?) L. destruct (Rle_dec b c); [|destruct (Rle_dec c a); [|apply Rle_trans with (f c)]];
  [apply F | apply G | apply F | apply G]; repeat split; trivial; simpl; lra.
Qed.

(* f lies over its tangents, whose slopes are d. *)
Definition supports (D : R -> Prop) (f d : R -> R) := forall t z, D t -> D z -> f t + d t * (z - t) <= f z.

Lemma supports_by_slope {lo hi f d} : smooth (between lo hi) f d -> rises (between lo hi) d -> supports (between lo hi) f d.
Proof.
  intros F P t z T Z. destruct (Rle_dec t z) as [L | L].
  - destruct (mean_between t z F T Z L) as (x & ? & X & E). specialize (P t x T X ltac:(lra)). nra.
  - destruct (mean_between z t F Z T ltac:(lra)) as (x & ? & X & E). specialize (P x t X T ltac:(lra)). nra.
Qed.

Lemma supports_by_bend {lo hi f d e} : smooth (between lo hi) f d -> smooth (between lo hi) d e ->
  (forall t, between lo hi t -> 0 <= e t) -> supports (between lo hi) f d.
Proof. intros F D P. exact (supports_by_slope F (rises_inside D P)). Qed.

Lemma supports_middle {D f d} x v : supports D f d -> D x -> D (x + v) -> D (x - v) -> 2 * f x <= f (x + v) + f (x - v).
Proof. intros F X A B. pose proof (F x _ X A). pose proof (F x _ X B). lra. Qed.

Lemma supports_rises {D f d} : supports D f d -> rises D d.
Proof. intros F a b A B [L | ->]; [|lra]. pose proof (F a b A B). pose proof (F b a B A). nra. Qed.

Lemma crossing f a b : a <= b -> (forall t, a <= t <= b -> continuous f t) -> f a <= 0 <= f b -> exists t, a <= t <= b /\ f t = 0.
Proof.
  intros L C [[A | A] [B | B]]; try (now exists a; lra); try (now exists b; lra). destruct L as [L | ->]; [|lra].
  destruct (Ranalysis5.IVT_interv f a b) as [t T]; eauto. intros. now apply continuity_pt_filterlim, C.
Qed.

(* A weak inequality holds in the limit from the right. *)
Lemma from_right f a b : a < b -> continuous f a -> (forall t, a < t < b -> f t <= 0) -> f a <= 0.
Proof.
  intros L C F. apply Rnot_lt_le. intros P. apply continuity_pt_filterlim in C. destruct (C _ P) as (e & E & N).
  assert (T : exists t, a < t < b /\ t - a < e) by (exists (a + Rmin e (b - a) / 2); unfold Rmin; destruct Rle_dec; lra).
  destruct T as (t & T & ?). specialize (F t T). assert (X : Rabs (f t - f a) < f a).
  { apply N. repeat split; [lra|]. apply Rabs_def1; lra. }
  apply Rabs_def2 in X. lra.
Qed.

Lemma rises_part {D E : R -> Prop} {f} : rises D f -> (forall t, E t -> D t) -> rises E f.
Proof. intros F S a b A B. auto. Qed.

Definition floored (D : R -> Prop) (f : R -> R) := exists c, forall t, D t -> c <= f t.

Lemma floored_by_tails {D : R -> Prop} {f} a b : unbroken D f -> a <= b -> (forall t, a <= t <= b -> D t) ->
  floored (fun t => D t /\ t < a) f -> floored (fun t => D t /\ b < t) f -> floored D f.
Proof.
  intros C L I [c A] [d B]. destruct (continuity_ab_min f a b L) as (m & M & _); [intros; now apply continuity_pt_filterlim, C, I|].
  exists (Rmin (f m) (Rmin c d)). intros t T. pose proof (Rmin_l (f m) (Rmin c d)). pose proof (Rmin_r (f m) (Rmin c d)).
  pose proof (Rmin_l c d). pose proof (Rmin_r c d).
  destruct (Rlt_dec t a) as [X | ?]; [specialize (A t (conj T X)) | destruct (Rlt_dec b t) as [X | ?]; [specialize (B t (conj T X)) | specialize (M t)]]; lra.
Qed.

Lemma exp_of_log r z : r <> 0 -> 0 < z -> exp (r * (ln z / r)) = z.
Proof. intros. replace (r * (ln z / r)) with (ln z) by now field. now apply exp_ln. Qed.

Lemma power_of_root a b z : a * b = 1 -> 0 < z -> power (power z a) b = z.
Proof. intros E ?. rewrite power_power, E, power_one; lra. Qed.

Lemma power_below p t : 0 < p /\ 0 < t < 1 -> power t p < 1.
Proof. intros [P T]. rewrite power_pos by lra. apply exp_signs. pose proof (proj1 (ln_signs t) T). nra. Qed.

Lemma power_bounded u p : u < 1 /\ 0 <= p -> power u p < 2.
Proof.
  intros [U P]. unfold power. destruct Rlt_dec; [|lra]. pose proof (proj1 (ln_signs u) ltac:(lra)).
  pose proof (exp_le (p * ln u) 0 ltac:(nra)). rewrite exp_0 in *. lra.
Qed.

Lemma power_over_halves n u p : 1 / 2 <= u < 1 /\ 0 <= p <= number n -> (1 / 2) ^ n / 2 < power u p.
Proof.
  intros [U P]. rewrite <- power_whole, !power_pos by lra. pose proof (proj1 (ln_signs u) ltac:(lra)). pose proof (ln_le (1 / 2) u ltac:(lra) ltac:(lra)).
  pose proof (exp_pos (number n * ln (1 / 2))). pose proof (exp_le (number n * ln (1 / 2)) (p * ln u) ltac:(nra)). lra.
Qed.

Lemma two_or_more K : (2 <=? K) = true -> (2 <= K)%nat.
Proof. apply Nat.leb_le. Qed.

Lemma count_least K : (2 <= K)%nat -> 2 <= number K.
Proof. intros. apply IZR_le. lia. Qed.

Lemma below_zero {x} : 0 < - x -> x < 0.
Proof. lra. Qed.

Lemma unbroken_whole n : unbroken (fun _ => True) (fun t => t ^ n).
Proof. intros t _. apply (ex_derive_continuous (fun t => t ^ n)). now auto_derive. Qed.

Lemma unbroken_inverse n : unbroken (fun t => t <> 0) (fun t => / t ^ n).
Proof. intros t T. apply (ex_derive_continuous (fun t => / t ^ n)). auto_derive. now apply pow_nonzero. Qed.

(* Writes out each max, min and abs whose side is plain. *)
Ltac kinks := repeat match goal with
  | |- context [Rmax ?a ?b] => first [rewrite (Rmax_left a b) by lra | rewrite (Rmax_right a b) by lra]
  | |- context [Rmin ?a ?b] => first [rewrite (Rmin_left a b) by lra | rewrite (Rmin_right a b) by lra]
  | |- context [Rabs ?a] => first [rewrite (Rabs_pos_eq a) by lra | rewrite (Rabs_left1 a) by lra] end.
