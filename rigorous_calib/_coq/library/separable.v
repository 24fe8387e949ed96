(* Losses psi(x_y) + the sum of phi(x_k), in coordinates x that keep the order of the scores. *)

Definition fits K (D : R -> Prop) (total : option R) (x : nat -> R) :=
  (forall k, (k < K)%nat -> D (x k)) /\ forall c, total = Some c -> sum (classes K) x = c.

Definition separable K D total (psi phi : R -> R) :=
  (forall s, scores K s -> exists x, fits K D total x /\ (forall i j, s i <= s j -> x i <= x j) /\
     forall y, (y < K)%nat -> psi (x y) + sum (classes K) (fun k => phi (x k)) <= loss K s y) /\
  (forall x, fits K D total x -> exists s, scores K s /\
     forall y, (y < K)%nat -> loss K s y <= psi (x y) + sum (classes K) (fun k => phi (x k))).

Lemma sum_le_below K f g : (forall k, (k < K)%nat -> f k <= g k) -> sum (classes K) f <= sum (classes K) g.
Proof. intros F. apply sum_le. intros k I. now apply F, in_classes. Qed.

Lemma sum_ext_below K f g : (forall k, (k < K)%nat -> f k = g k) -> sum (classes K) f = sum (classes K) g.
Proof. intros F. apply sum_ext. intros k I. now apply F, in_classes. Qed.

Lemma each_below K P : each (classes K) P <-> forall k, (k < K)%nat -> P k.
Proof. rewrite each_iff. split; intros F k I; now apply F, in_classes. Qed.

Lemma separable_in_scores {K f psi phi} D total : splits K f psi phi -> (forall s y, (y < K)%nat -> loss K s y = f s y) ->
  (forall s, scores K s <-> fits K D total s) -> separable K D total psi phi.
Proof. intros F L S. split; intros s I; exists s; (split; [now apply S|]); [split; trivial|]; intros y Y; rewrite L, F by trivial; lra. Qed.

(* Scores whose softmax is x. Their sum may be chosen. *)
Lemma softmax_onto K x c : (2 <= K)%nat -> fits K (between 0 1) (Some 1) x ->
  exists s, sum (classes K) s = c /\ forall k, (k < K)%nat -> q K s k = x k.
Proof.
  intros N [X T]. pose proof (lt_0_INR K ltac:(lia)). set (z := (c - sum (classes K) (fun k => ln (x k))) / INR K).
  exists (fun k => ln (x k) + z). split; [rewrite sum_plus, sum_constant; unfold z; field; lra|].
  assert (E : forall k, (k < K)%nat -> exp (ln (x k) + z) = exp z * x k) by (intros k I; rewrite exp_plus, exp_ln by (now apply X); lra).
  intros k I. unfold q. rewrite (sum_ext_below _ _ _ E), sum_scaled, (T 1), E by trivial. field. apply Rgt_not_eq, exp_pos.
Qed.

Lemma softmax_fits K s : (2 <= K)%nat -> fits K (between 0 1) (Some 1) (q K s).
Proof. intros N. split; [intros; now apply q_proper|]. intros ? [= <-]. destruct K; [lia | apply q_total]. Qed.

Lemma separable_in_softmax {K f psi phi} c : (2 <= K)%nat -> splits K f psi phi -> (forall s y, (y < K)%nat -> loss K s y = f (q K s) y) ->
  (forall s, sum (classes K) s = c -> scores K s) -> separable K (between 0 1) (Some 1) psi phi.
Proof.
  intros N F L S. split.
  - intros s _. exists (q K s). split; [now apply softmax_fits|]. split; [destruct K; [lia | apply q_le]|].
    intros y Y. rewrite L, F by trivial. lra.
  - intros x X. destruct (softmax_onto K x c N X) as (s & C & Q). exists s. split; auto. intros y Y.
    rewrite L, F, Q, (sum_ext_below _ _ (fun k => phi (x k))) by (trivial; intros; now rewrite Q). lra.
Qed.

Lemma log_total K s y : (2 <= K)%nat -> ln (sum (classes K) (fun k => exp (s k))) = - ln (q K s y) + s y.
Proof. intros N. pose proof (cross_entropy K s y N). lra. Qed.

Lemma odds_against K s y : (2 <= K)%nat -> (y < K)%nat -> sum (others K y) (fun k => exp (s k - s y)) = / q K s y - 1.
Proof.
  intros N Y. rewrite (splits_others K (fun t => exp (t - s y)) s y Y), Rminus_eq_0, exp_0.
  rewrite (sum_ext _ _ (fun k => / exp (s y) * exp (s k))), sum_scaled by (intros; unfold Rminus; rewrite exp_plus, exp_Ropp; lra).
  unfold q. destruct K; [lia|]. field. split; apply Rgt_not_eq; [apply total_pos | apply exp_pos].
Qed.

(* With a fixed sum, a multiple of the coordinate in phi adds a constant. *)
Lemma separable_tilted {K D c psi phi} l : separable K D (Some c) psi phi ->
  separable K D (Some c) (fun t => psi t - l * c) (fun t => phi t + l * t).
Proof.
  intros [A B]. split; [intros s S; destruct (A s S) as (x & X & O & L); exists x | intros x X; destruct (B x X) as (s & S & L); exists s];
  parts; trivial; intros y Y; specialize (L y Y); rewrite sum_plus, sum_scaled, (proj2 X c) by trivial; lra.
Qed.

Lemma separable_admissible {K D total psi phi} (t0 : R) : (2 <= K)%nat -> separable K D total psi phi ->
  D t0 -> (forall c, total = Some c -> INR K * t0 = c) -> (forall s y, scores K s -> (y < K)%nat -> defined K s y) ->
  (exists c, forall t, D t -> c <= phi t) -> (exists c, forall t, D t -> c <= psi t + phi t) -> admissible K.
Proof.
  intros N [A B] T E Def [c C] [d Own]. split.
  - destruct (B (fun _ => t0)) as (s & S & _); [|now exists s]. split; trivial. intros. rewrite sum_constant. auto.
  - exists (d + sum (classes K) (fun _ => c) - c). intros s S. apply each_below. intros y Y. split; auto.
    destruct (A s S) as (x & [X _] & _ & L). specialize (L y Y). specialize (Own _ (X y Y)).
    enough (Z : sum (classes K) (fun k => c + (phi (x k) - c) * same y k) <= sum (classes K) (fun k => phi (x k))).
    { rewrite sum_plus, sum_same in Z by trivial. lra. }
    apply sum_le_below. intros k I. specialize (C _ (X k I)). unfold same. destruct (y =? k); lra.
Qed.

Definition terms K (psi phi : R -> R) (p x : nat -> R) := sum (classes K) (fun k => p k * psi (x k) + phi (x k)).

Lemma terms_as_risk K psi phi p x : distribution K p ->
  terms K psi phi p x = sum (classes K) (fun y => p y * (psi (x y) + sum (classes K) (fun k => phi (x k)))).
Proof.
  intros [_ T]. unfold terms. rewrite sum_plus. set (c := sum _ (fun k => phi _)).
  rewrite (sum_ext _ (fun y => p y * (_ + c)) (fun y => p y * psi (x y) + c * p y)), sum_plus, sum_scaled, T by (intros; lra). lra.
Qed.

Lemma least_le_terms {K D total psi phi} p x : separable K D total psi phi -> admissible K -> distribution K p ->
  fits K D total x -> least_risk K p <= terms K psi phi p x.
Proof.
  intros [_ B] A P X. destruct (B x X) as (s & S & L). apply Rle_trans with (risk K s p); [now apply least_risk_le|].
  rewrite terms_as_risk by trivial. apply sum_le_below. intros y Y. apply Rmult_le_compat_l; auto. revert y Y. apply each_below, P.
Qed.

Lemma terms_le_risk {K D total psi phi} p s : separable K D total psi phi -> distribution K p -> scores K s ->
  exists x, fits K D total x /\ (forall i j, s i <= s j -> x i <= x j) /\ terms K psi phi p x <= risk K s p.
Proof.
  intros [A _] P S. destruct (A s S) as (x & X & O & L). exists x. parts; trivial.
  rewrite terms_as_risk by trivial. apply sum_le_below. intros y Y. apply Rmult_le_compat_l; auto. revert y Y. apply each_below, P.
Qed.

Lemma some_largest K (f : nat -> R) (P : nat -> Prop) : (exists k, (k < K)%nat /\ P k) ->
  exists b, (b < K)%nat /\ P b /\ forall k, (k < K)%nat -> P k -> f k <= f b.
Proof.
  induction K as [|n IH]; intros (j & J & Pj); [lia|]. destruct (Classical_Prop.classic (exists k, (k < n)%nat /\ P k)) as [E | E].
  - destruct (IH E) as (b & B & Pb & M). destruct (Classical_Prop.classic (P n /\ f b <= f n)) as [[? ?] | No].
    + exists n. parts; auto. intros k I Pk. destruct (Nat.eq_dec k n) as [-> | ?]; [lra|]. specialize (M k ltac:(lia) Pk). lra.
    + exists b. parts; auto. intros k I Pk. destruct (Nat.eq_dec k n) as [-> | ?]; [|apply M; trivial; lia].
      apply Rnot_lt_le. intro. apply No. split; trivial; lra.
  - assert (Only : forall k, (k < S n)%nat -> P k -> k = n) by (intros k ? ?; destruct (Nat.eq_dec k n); trivial; destruct E; exists k; split; trivial; lia).
    exists j. parts; trivial. intros k I Pk. rewrite (Only k), (Only j); trivial. lra.
Qed.

(* No class has probability 0, b is the most probable, and a is less so. *)
Definition contest K (p : nat -> R) a b := distribution K p /\ (a < K)%nat /\ (b < K)%nat /\ a <> b /\
  (forall k, (k < K)%nat -> 0 < p k <= p b) /\ p a < p b /\ p a + p b <= 1.

Definition gains K (B : R -> R) := forall p s a b, contest K p a b -> scores K s -> (forall k, (k < K)%nat -> s k <= s a) ->
  B (p b - p a) <= risk K s p - least_risk K p.

Lemma gains_weaker {K} {B C : R -> R} : gains K B -> (forall g, 0 < g < 1 -> C g <= B g) -> gains K C.
Proof. intros G L p s a b P S T. refine (Rle_trans _ _ _ (L _ _) (G p s a b P S T)). destruct P as (_ & A & _ & _ & P & ?). specialize (P a A). lra. Qed.

(* A step towards the uniform distribution changes little, as H is concave. *)
Lemma gains_line {K} u v eps : (2 <= K)%nat -> admissible K -> gains K (fun g => u + v * g) -> 0 <= v -> 0 < eps ->
  Rbar_le (u + v * eps) (delta_max K eps).
Proof.
  intros N Adm G V E. apply le_delta_max. intros p s D S (a & b0 & A & B0 & P & Gap).
  apply in_classes in A, B0. rewrite regret_as_gap in Gap by trivial. pose proof (proj1 (each_below _ _) P) as Top.
  destruct (some_largest K p (fun _ => True)) as (b & B & _ & Most); [now exists a|]. pose proof (Most b0 B0 I).
  pose proof (lt_0_INR K ltac:(lia)) as K0. pose proof (Rinv_0_lt_compat _ K0) as K1. set (flat (_ : nat) := / INR K).
  assert (F : distribution K flat) by (split; [apply each_below; intros; unfold flat | unfold flat; rewrite sum_constant; field]; lra).
  set (x := risk K s p - least_risk K p). set (y := risk K s flat - least_risk K flat).
  enough (Z : u + (1 - 0) * (v * (p b - p a) - x) - 0 * y <= 0) by (clearbody x y; nra).
  apply (from_right (fun l => u + (1 - l) * (v * (p b - p a) - x) - l * y) 0 1); [lra | apply (ex_derive_continuous (fun l => u + (1 - l) * (v * (p b - p a) - x) - l * y)); now auto_derive |].
  intros l L. set (r k := (1 - l) * p k + l * flat k). pose proof (proj1 (each_below _ _) (proj1 D)) as Pp. cbv beta in Pp.
  assert (Rp : forall k, (k < K)%nat -> 0 < r k <= r b) by (intros k J; specialize (Pp k J); specialize (Most k J I); unfold r, flat; nra).
  assert (Rd : distribution K r).
  { split; [apply each_below; intros k J; left; now apply Rp|]. unfold r. rewrite sum_linear, (proj2 D), (proj2 F). lra. }
  assert (Mix : forall z, risk K z r = (1 - l) * risk K z p + l * risk K z flat).
  { intros z. unfold risk. rewrite <- sum_linear. apply sum_ext. intros. unfold r. lra. }
  assert (AB : a <> b) by (intros ->; lra). assert (C : contest K r a b).
  { unfold contest. parts; trivial; [unfold r, flat; nra|]. rewrite <- (proj2 Rd). apply two_shares; trivial. intros k J. left. now apply Rp. }
  specialize (G r s a b C S Top). cbv beta in G. rewrite Mix in G.
  assert (Concave : (1 - l) * least_risk K p + l * least_risk K flat <= least_risk K r).
  { apply le_least_risk; trivial. intros z Z. rewrite Mix. pose proof (least_risk_le K p z Adm D Z). pose proof (least_risk_le K flat z Adm F Z). nra. }
  change (r b - r a) with ((1 - l) * p b + l * / INR K - ((1 - l) * p a + l * / INR K)) in G. unfold x, y. lra.
Qed.

Lemma gains_parabola {K} c eps : (2 <= K)%nat -> admissible K -> gains K (fun g => c * g ^ 2) -> 0 <= c -> 0 < eps ->
  Rbar_le (c * eps ^ 2) (delta_max K eps).
Proof.
  intros N A G C E. replace (c * eps ^ 2) with (- c * eps ^ 2 + 2 * c * eps * eps) by ring. apply gains_line; trivial; [|nra].
  apply (gains_weaker G). intros g _. pose proof (Rmult_le_pos _ _ C (pow2_ge_0 (g - eps))). lra.
Qed.

Lemma parabola_calibrated {K} c eps : (2 <= K)%nat -> admissible K -> gains K (fun g => c * g ^ 2) -> 0 < c -> 0 < eps ->
  Rbar_lt 0 (delta_max K eps).
Proof. intros N A G C E. refine (Rbar_lt_le_trans _ _ _ _ (gains_parabola c eps N A G (Rlt_le _ _ C) E)). apply Rmult_lt_0_compat; nra. Qed.

Lemma gains_slope {K} c eps : (2 <= K)%nat -> admissible K -> gains K (fun g => c * g) -> 0 <= c -> 0 < eps ->
  Rbar_le (c * eps) (delta_max K eps).
Proof. intros N A G C E. rewrite <- (Rplus_0_l (c * eps)). apply gains_line; trivial. apply (gains_weaker G). intros. lra. Qed.

(* delta_binary is the supremum of a line for each pair of scores. So is w * delta_binary (eps / w). *)
Lemma binary_by_lines w eps (x : Rbar) : admissible 2 -> 0 < eps <= w ->
  (forall u v, u <= 0 <= v -> (forall g, 0 <= g <= 1 -> u + v * g <= delta_binary g) -> Rbar_le (w * u + v * eps) x) ->
  Rbar_le (w * delta_binary (eps / w)) x.
Proof.
  intros A E L. set (c := least_risk 2 (vector [1 / 2; 1 / 2])). set (e := eps / w). assert (Ew : eps = w * e) by (unfold e; field; lra).
  assert (Half : forall s, scores 2 s -> c <= (loss 2 s 0 + loss 2 s 1) / 2).
  { intros s S. generalize (least_risk_le 2 (vector [1 / 2; 1 / 2]) s A ltac:(spell; lra) S). fold c. spell. lra. }
  assert (Line : forall s, scores 2 s -> forall g, 0 <= g <= 1 -> c - (loss 2 s 0 + loss 2 s 1) / 2 + (loss 2 s 1 - loss 2 s 0) / 2 * g <= delta_binary g).
  { intros s S g G. unfold delta_binary. fold c. generalize (least_risk_le 2 _ s A (binary_distribution g ltac:(lra)) S). spell. lra. }
  assert (Zero : Rbar_le (w * 0 + 0 * eps) x).
  { apply L; [lra|]. intros g G. unfold delta_binary. fold c. enough (least_risk 2 (vector [(1 + g) / 2; (1 - g) / 2]) <= c) by lra.
    apply le_least_risk; [trivial | spell; lra |]. intros s S. pose proof (binary_distribution g ltac:(lra)) as D.
    pose proof (least_risk_relabelled 2 0 1 (vector [(1 + g) / 2; (1 - g) / 2]) ltac:(lia) ltac:(lia)) as Same.
    generalize (least_risk_le 2 _ s A D S) (least_risk_le 2 _ s A (distribution_relabelled 2 0 1 _ ltac:(lia) ltac:(lia) D) S).
    rewrite Same. set (least_risk 2 _). cbv [swap]. spell. lra. }
  destruct x as [x| |]; try easy. simpl in *. unfold delta_binary. fold c.
  enough (Z : c - x / w <= least_risk 2 (vector [(1 + e) / 2; (1 - e) / 2])) by (assert (x = w * (x / w)) by (field; lra); nra).
  apply le_least_risk; [trivial | apply binary_distribution; nra |]. intros s S. spell. specialize (Half s S).
  assert (X : x = w * (x / w)) by (field; lra). assert (0 <= x / w) by nra. assert (0 < e) by nra.
  destruct (Rle_dec (loss 2 s 0) (loss 2 s 1)); [|nra]. specialize (Line s S). apply L in Line; [|lra]. rewrite Ew in Line.
  apply Rmult_le_reg_l with w; lra.
Qed.

Lemma terms_moved K psi phi p x a b u v : (a < K)%nat -> (b < K)%nat -> a <> b ->
  terms K psi phi p (moved x a b u v) = terms K psi phi p x
    + (p a * psi u + phi u - (p a * psi (x a) + phi (x a))) + (p b * psi v + phi v - (p b * psi (x b) + phi (x b))).
Proof. apply (sum_moved K (fun k t => p k * psi t + phi t)). Qed.

Lemma fits_moved K (D : R -> Prop) total x a b u v : (a < K)%nat -> (b < K)%nat -> a <> b -> fits K D total x ->
  D u -> D v -> (total <> None -> u + v = x a + x b) -> fits K D total (moved x a b u v).
Proof.
  intros A B N [X T] U V E. split; [intros; unfold moved; repeat destruct (_ =? _); auto|]. intros c C.
  specialize (T c C). specialize (E ltac:(congruence)). pose proof (sum_moved K (fun _ t => t) x a b u v A B N) as M.
  change (sum (classes K) (moved x a b u v) = sum (classes K) x + (u - x a) + (v - x b)) in M. lra.
Qed.

Definition falls (D : R -> Prop) (f : R -> R) := rises D (fun t => - f t).

(* A swap gives the most probable class the second coordinate. *)
Lemma top_two {K D total psi phi} p s a b : separable K D total psi phi -> falls D psi -> contest K p a b -> scores K s ->
  (forall k, (k < K)%nat -> s k <= s a) -> exists x, fits K D total x /\ terms K psi phi p x <= risk K s p /\
  x b <= x a /\ forall k, (k < K)%nat -> k <> a -> x k <= x b.
Proof.
  intros Sep F (P & A & B & AB & Most & _) S Top. destruct (terms_le_risk p s Sep P S) as (x & X & O & L).
  destruct (some_largest K x (fun k => k <> a)) as (j & J & JA & M); [exists b; auto|].
  destruct (Nat.eq_dec b j) as [<- | BJ]; [exists x; auto 6|].
  exists (moved x b j (x j) (x b)). parts.
  - apply fits_moved; trivial; try (now apply X). lra.
  - rewrite terms_moved by trivial. pose proof (F _ _ (proj1 X b B) (proj1 X j J) (M b B ltac:(auto))). pose proof (Most j J). cbv beta in *. nra.
  - unfold moved. rewrite Nat.eqb_refl. destruct (Nat.eqb_spec b a), (Nat.eqb_spec j a); try congruence. auto.
  - intros k I KA. unfold moved. rewrite Nat.eqb_refl. repeat destruct (_ =? _); auto; lra.
Qed.

Definition tied K (x : nat -> R) a b t := x a = t /\ x b = t /\ forall k, (k < K)%nat -> x k <= t.

Definition bowed (D : R -> Prop) (f : R -> R) := forall u v, D u -> D v -> 2 * f ((u + v) / 2) <= f u + f v.

Lemma supports_bowed {lo hi f d} : supports (between lo hi) f d -> bowed (between lo hi) f.
Proof.
  intros F u v U V. assert (X : between lo hi ((u + v) / 2)) by (destruct lo, hi; ranges).
  pose proof (F _ _ X U). pose proof (F _ _ X V). lra.
Qed.

Lemma tie_at_top {K lo hi total psi phi} p s a b : separable K (between lo hi) total psi phi -> falls (between lo hi) psi ->
  bowed (between lo hi) phi -> bowed (between lo hi) (fun t => psi t + phi t) -> contest K p a b -> scores K s ->
  (forall k, (k < K)%nat -> s k <= s a) ->
  exists x t, fits K (between lo hi) total x /\ terms K psi phi p x <= risk K s p /\ tied K x a b t.
Proof.
  intros Sep F C0 C1 C S Top. destruct (top_two p s a b Sep F C S Top) as (x & X & L & O & M).
  destruct C as (P & A & B & AB & Most & Gap & Two). pose proof (proj1 X a A) as Xa. pose proof (proj1 X b B) as Xb.
  specialize (C0 _ _ Xa Xb). specialize (C1 _ _ Xa Xb). specialize (F _ _ Xb Xa O). cbv beta in *. set (t := (x a + x b) / 2) in *.
  assert (T : between lo hi t) by (apply (between_convex _ _ _ _ _ Xb Xa); unfold t; lra).
  exists (moved x a b t t), t. parts.
  - apply fits_moved; trivial. unfold t. lra.
  - rewrite terms_moved by trivial. pose proof (Most a A) as Pa. clear - L C0 C1 F Gap Two Pa. nra.
  - unfold tied, moved. rewrite !Nat.eqb_refl. parts; [trivial | now destruct (_ =? _) |]. intros k I.
    destruct (Nat.eqb_spec a k), (b =? k); try lra. specialize (M k I ltac:(auto)). unfold t. lra.
Qed.

(* Proves that a score set is an interval, perhaps with a fixed sum. *)
Ltac same_scores := intros s; unfold scores, fits; rewrite ?each_below; cbv [between within Rbar_lt Rbar_le]; split;
  [ intros S; split; [intros k J; try pose proof (S k J); try pose proof (proj1 S k J); tauto | intros c E; first [discriminate | injection E as <-; apply S]]
  | intros [X T]; parts; try (now apply T); intros k J; specialize (X k J); tauto ].

Lemma total_positive K (s : nat -> R) : (2 <= K)%nat -> 0 < sum (classes K) (fun k => exp (s k)).
Proof. destruct K; [lia | intros; apply total_pos]. Qed.

Lemma uniform K : (2 <= K)%nat -> between 0 1 (/ INR K) /\ forall c, Some 1 = Some c -> INR K * / INR K = c.
Proof.
  intros N. assert (2 <= INR K) by apply (le_INR 2 K N). assert (INR K * / INR K = 1) by (field; lra).
  split; [split; simpl; nra | now intros ? [= <-]].
Qed.

Lemma two_class_move {K psi phi dpsi dphi} eps : (2 <= K)%nat -> separable K (between 0 1) (Some 1) psi phi -> admissible K ->
  smooth proper psi dpsi -> smooth proper phi dphi -> (forall t, proper t -> dpsi t < 0) -> 0 < eps -> Rbar_lt 0 (delta_max K eps).
Proof.
  intros N Sep Adm Psi Phi Falls E. assert (N2 : 2 <= INR K) by apply (le_INR 2 K N).
  assert (Low : 0 < / INR K <= 1 / 2) by (pose proof (Rinv_le_contravar 2 (INR K)); split; [apply Rinv_0_lt_compat|]; lra).
  destruct (pair_gains _ _ _ _ _ _ Low E Psi Phi Falls) as (gain & Gain & Move).
  apply Rbar_lt_le_trans with gain; trivial. apply le_delta_max. intros p s D S (a & b & A & B & P & G).
  apply in_classes in A, B. rewrite regret_as_gap in G by trivial. assert (AB : a <> b) by (intros ->; lra).
  destruct (terms_le_risk p s Sep D S) as (x & X & O & L). pose proof (proj2 X 1 eq_refl) as Total.
  pose proof (proj1 X a A : 0 < x a < 1) as Xa. pose proof (proj1 X b B : 0 < x b < 1) as Xb.
  assert (Top : forall k, (k < K)%nat -> x k <= x a) by (intros k I; apply O; exact (proj1 (each_below _ _) P k I)).
  pose proof (proj1 (each_below _ _) (proj1 D)) as Pp. pose proof (two_shares K p a b A B AB Pp) as P2. rewrite (proj2 D) in P2.
  pose proof (two_shares K x a b A B AB (fun k I => Rlt_le _ _ (proj1 (proj1 X k I)))) as X2.
  pose proof (Pp a A : 0 <= p a). pose proof (Top b B). apply sum_le_below in Top. rewrite sum_constant in Top.
  assert (/ INR K <= x a) by (apply Rmult_le_reg_l with (INR K); rewrite ?Rinv_r; lra).
  destruct (Move (p a) (p b) (x a) (x b)) as (u & v & U & V & Same & Better); try lra.
  pose proof (least_le_terms p (moved x a b u v) Sep Adm D ltac:(apply fits_moved; trivial; ranges)) as Least.
  rewrite terms_moved in Least by trivial. lra.
Qed.

Lemma bound_equal {a b : R} {x} : a = b -> Rbar_le b x -> Rbar_le a x.
Proof. now intros ->. Qed.

Definition steep (D : R -> Prop) (d : R -> R) := exists k, 0 < k /\ forall t, D t -> 0 <= d t - k.

Lemma steep_grows {f d} (far top : R) : smooth (between m_infty p_infty) f d -> steep (between far p_infty) d ->
  exists r, forall t, r <= t -> top <= f t.
Proof.
  intros F (k & Kp & S). set (u := Rabs (top - f (far + 1)) / k). assert (U : u * k = Rabs (top - f (far + 1))) by (unfold u; field; lra).
  pose proof (Rle_abs (top - f (far + 1))). pose proof (Rabs_pos (top - f (far + 1))). clearbody u. assert (0 <= u) by nra.
  exists (far + 1 + u). intros t T. destruct (mean_between (far + 1) t F) as (x & X & _ & E); try easy; [lra|].
  specialize (S x ltac:(ranges)). nra.
Qed.

(* Without a fixed sum. Far coordinates cost more than 0 does, and near ones gain by a step. *)
Lemma line_move {K psi phi dpsi dphi} (lo hi : R) eps : (2 <= K)%nat -> separable K (between m_infty p_infty) None psi phi -> admissible K ->
  smooth (between m_infty p_infty) psi dpsi -> smooth (between m_infty p_infty) phi dphi -> (forall t, between m_infty p_infty t -> dpsi t < 0) ->
  floored (between m_infty p_infty) phi -> floored (between m_infty p_infty) (fun t => psi t + phi t) ->
  steep (between m_infty lo) (fun t => - (dpsi t + dphi t)) -> steep (between hi p_infty) dphi -> 0 < eps -> Rbar_lt 0 (delta_max K eps).
Proof.
  intros N Sep Adm Psi Phi Falls [c0 C0] [c1 C1] Left Right E. assert (All : forall t : R, between m_infty p_infty t) by easy.
  assert (Near : exists r, forall m t, eps / 2 <= m <= 1 / 2 -> exists z, - r <= z <= r /\ m * psi z + phi z <= m * psi t + phi t).
  { set (big := (Rabs (phi 0 - c0) + Rabs (psi 0 + phi 0 - c1)) * (2 + 2 / eps)).
    destruct (steep_grows hi (c0 + big) Phi Right) as [r1 R1].
    edestruct (steep_grows (- lo) (c1 + big) (smooth_of (smooth_plus Psi Phi) (smooth_negative (smooth_variable _)) (fun t _ => All _))) as [r2 R2].
    { destruct Left as (k & ? & S). exists k. split; trivial. intros t T. specialize (S (- t) ltac:(ranges)). lra. }
    exists (Rabs r1 + Rabs r2). intros m t M. pose proof (Rle_abs r1). pose proof (Rle_abs r2). pose proof (Rabs_pos r1). pose proof (Rabs_pos r2).
    destruct (Rle_dec (Rabs t) (Rabs r1 + Rabs r2)) as [T | T]; [exists t; apply Rabs_le_between in T; lra|]. exists 0. split; [lra|].
    pose proof (C0 0 (All _)). pose proof (C1 0 (All _)). specialize (C0 t (All _)). specialize (C1 t (All _)). cbv beta in *.
    specialize (R1 t). specialize (R2 (- t)). rewrite Ropp_involutive in R2. unfold big in *. rewrite !(Rabs_pos_eq (_ - _)) in * by lra.
    set (w := phi 0 - c0 + (psi 0 + phi 0 - c1)) in *. assert (W : 0 <= w) by (unfold w; lra).
    assert (V : m * psi 0 + phi 0 <= m * c1 + (1 - m) * c0 + w) by (unfold w; nra). clearbody w.
    assert (Ie : eps * (2 / eps) = 2) by (field; lra). set (i := 2 / eps) in *. clearbody i. assert (Ip : 0 < i) by (clear - Ie E; nra).
    assert (B1 : w <= m * (w * (2 + i))) by (assert (Z : 1 <= m * (2 + i)) by (clear - Ie Ip M E; nra); clear - Z W; nra).
    assert (B2 : w <= (1 - m) * (w * (2 + i))) by (assert (Z : 1 <= (1 - m) * (2 + i)) by (clear - Ip M; nra); clear - Z W; nra).
    set (b := w * (2 + i)) in *. clearbody b. unfold Rabs at 1 in T.
    destruct Rcase_abs; [specialize (R2 ltac:(lra)); clear - R2 C0 V B1 M E | specialize (R1 ltac:(lra)); clear - R1 C1 V B2 M E]; nra. }
  destruct Near as [r Near]. destruct (Rle_dec eps 1) as [E1 | E1].
  2: { apply Rbar_lt_le_trans with 1; [simpl; lra|]. apply le_delta_max. intros p s [P T] _ (a & b & A & B & _ & G). apply in_classes in A, B.
    rewrite regret_as_gap in G by trivial. rewrite each_below in P. pose proof (two_shares K p a b A B ltac:(intros ->; lra) P). specialize (P a A). lra. }
  assert (Rp : 0 <= r) by (destruct (Near (1 / 2) 0); [lra | lra]).
  assert (Cont : forall f d, smooth (between m_infty p_infty) f d -> forall t, - r - 1 <= t <= r + 1 -> continuity_pt d t) by (intros f d F t _; now apply continuity_pt_filterlim, F).
  destruct (continuity_ab_maj dpsi (- r - 1) (r + 1) ltac:(lra) (Cont _ _ Psi)) as (top & Most & _). pose proof (Falls top (All _)).
  set (k := - dpsi top * eps / 4). assert (Kp : 0 < k) by (unfold k; nra).
  destruct (Heine_cor2 (Cont _ _ Psi) (mkposreal k Kp)) as [[d1 D1] N1], (Heine_cor2 (Cont _ _ Phi) (mkposreal k Kp)) as [[d2 D2] N2]. simpl in N1, N2.
  assert (Hh : exists h, 0 < h /\ 4 * h <= d1 /\ 4 * h <= d2 /\ h <= 1) by (exists (Rmin (Rmin d1 d2) 1 / 4); unfold Rmin; repeat destruct Rle_dec; lra).
  destruct Hh as (h & Hh & H1 & H2 & H3). apply Rbar_lt_le_trans with (k * h); [simpl; nra|].
  apply le_delta_max. intros p s D S (a & b & A & B & P & G). apply in_classes in A, B. rewrite regret_as_gap in G by trivial. assert (AB : a <> b) by (intros ->; lra).
  destruct (terms_le_risk p s Sep D S) as (x & X & O & L). specialize (O b a (proj1 (each_below _ _) P b B)).
  pose proof (proj1 (each_below _ _) (proj1 D)) as Pp. pose proof (two_shares K p a b A B AB Pp) as P2. rewrite (proj2 D) in P2. pose proof (Pp a A : 0 <= p a) as Pa.
  destruct (mean_between _ _ Psi (All _) (All _) O) as (t0 & _ & T0 & E0). apply Falls in T0. set (m := (p a + p b) / 2).
  assert (Z : exists z, - r <= z <= r /\ 2 * (m * psi z + phi z) <= p a * psi (x a) + phi (x a) + p b * psi (x b) + phi (x b)).
  { assert (Y : 0 <= (p b - p a) * (psi (x b) - psi (x a))) by (apply Rmult_le_pos; [lra | clear - E0 T0 O; nra]).
    destruct (Near m (x a)) as (u & ? & ?), (Near m (x b)) as (v & ? & ?); try (unfold m; lra).
    destruct (Rle_dec (m * psi u + phi u) (m * psi v + phi v)); [exists u | exists v]; unfold m in *; lra. }
  destruct Z as (z & Z & Tie). pose proof (least_le_terms p (moved x a b (z - h) (z + h)) Sep Adm D ltac:(apply fits_moved; easy)) as Least.
  rewrite terms_moved in Least by trivial.
  destruct (mean_between (z - h) z Psi) as (t1 & T1 & _ & F1), (mean_between z (z + h) Psi) as (t2 & T2 & _ & F2),
    (mean_between (z - h) z Phi) as (t3 & T3 & _ & F3), (mean_between z (z + h) Phi) as (t4 & T4 & _ & F4); trivial; try lra.
  assert (X1 : Rabs (dpsi t2 - dpsi t1) < k) by (apply N1; try apply Rabs_def1; lra).
  assert (X2 : Rabs (dphi t4 - dphi t3) < k) by (apply N2; try apply Rabs_def1; lra).
  apply Rabs_def2 in X1, X2. pose proof (Most t2 ltac:(lra)) as X3.
  assert (Y1 : (p b - p a) * dpsi t2 <= -4 * k) by (unfold k; clear - X3 H G E; nra).
  assert (Y2 : p a * (dpsi t2 - dpsi t1) <= k) by (clear - X1 Pa P2 G E Kp; nra).
  assert (Y : h * (p b * dpsi t2 - p a * dpsi t1 + dphi t4 - dphi t3) <= h * - k) by (apply Rmult_le_compat_l; lra).
  replace (psi (z - h)) with (psi z - dpsi t1 * h) in Least by lra. replace (psi (z + h)) with (psi z + dpsi t2 * h) in Least by lra.
  clear - Least Y F3 F4 Tie L. unfold m in *. lra.
Qed.

(* At two classes, some scores cost no more than the tie at z, and are wrong for one order of the classes. *)
Lemma tie_ceiling {D : R -> Prop} {total psi phi} eps z (top : R) : separable 2 D total psi phi -> admissible 2 -> 0 < eps <= 1 -> fits 2 D total (fun _ => z) ->
  (forall u v, D u -> D v -> (forall c, total = Some c -> u + v = c) -> psi z + 2 * phi z - top <= (1 - eps) / 2 * psi u + phi u + (1 + eps) / 2 * psi v + phi v) ->
  Rbar_le (delta_max 2 eps) top.
Proof.
  intros Sep Adm E Z Least. destruct (proj2 Sep _ Z) as (s & S & L). set (tie := psi z + 2 * phi z) in *.
  assert (Near : forall a b : nat, (a = 0 /\ b = 1 \/ a = 1 /\ b = 0)%nat -> s b <= s a -> Rbar_le (delta_max 2 eps) top).
  { intros a b AB O. set (p k := if a =? k then (1 - eps) / 2 else (1 + eps) / 2).
    assert (P : distribution 2 p) by (unfold p; destruct AB as [[-> ->] | [-> ->]]; spell; lra). apply Rbar_le_trans with (risk 2 s p - least_risk 2 p).
    - apply inf_le. exists p, s. parts; trivial. exists a, b. unfold p. destruct AB as [[-> ->] | [-> ->]]; parts; try listed; cbv [predicts decoder]; spell; lra.
    - assert (Y : risk 2 s p <= tie).
      { generalize (L 0%nat ltac:(lia)) (L 1%nat ltac:(lia)). unfold p, tie. destruct AB as [[-> ->] | [-> ->]]; spell; clear - E; nra. }
      enough (tie - top <= least_risk 2 p) by (simpl; lra). apply le_least_risk; trivial. intros r R.
      destruct (terms_le_risk p r Sep P R) as (x & [X T] & _ & M). refine (Rle_trans _ _ _ (Least (x a) (x b) (X a ltac:(lia)) (X b ltac:(lia)) _) (Rle_trans _ _ _ _ M)).
      + intros c C. generalize (T c C). destruct AB as [[-> ->] | [-> ->]]; spell; lra.
      + unfold terms, p. destruct AB as [[-> ->] | [-> ->]]; spell; lra. }
  destruct (Rle_dec (s 1%nat) (s 0%nat)); [apply (Near 0 1)%nat | apply (Near 1 0)%nat]; auto; lra.
Qed.
