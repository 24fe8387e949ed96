(* The rules `separable_witness` and `pairwise`. *)

Lemma terms_in_groups {K D total psi phi counts G} p l h s : separable K D total psi phi -> grouping K counts G ->
  confined (length counts) (over_groups counts) (Rle 0) (Some 1) p -> scores K s -> total <> None \/ l = 0 ->
  each (classes (length counts)) (fun g => forall t, D t -> h g <= p g * psi t + phi t + l * t) ->
  over_groups counts h - l * match total with Some c => c | None => 0 end <= risk K s (fun k => p (G k)).
Proof.
  intros Sep T P S L Least. apply (confined_pooled _ _ (fun k => p (G k)) _ T) in P; trivial.
  destruct (terms_le_risk _ s Sep P S) as (x & [X C] & _ & B). apply Rle_trans with (2 := B).
  replace (l * _) with (l * sum (classes K) x) by (destruct total; [now rewrite (C r) | destruct L as [? | ->]; [easy | lra]]).
  unfold over_groups, terms. rewrite <- (proj2 T), <- sum_scaled. apply Rle_minus_l. rewrite <- sum_plus.
  apply sum_le. intros k I. apply (proj1 (each_iff _ _) Least); [now apply in_classes, T | now apply X, in_classes].
Qed.

(* phi is convex and rises, and its slopes at t and - t are in the ratio exp (rate * t). *)
Definition balanced (phi : R -> R) := exists rate d, 0 < rate /\ (forall t, 0 <= d t /\ d t = exp (rate * t) * d (- t)) /\
  forall u t, phi u + d u * (t - u) <= phi t.

Lemma balanced_exp : balanced exp.
Proof.
  exists 2, exp. parts; [lra | split; [left; apply exp_pos | rewrite <- exp_plus; f_equal; lra] |].
  intros u t. pose proof (bends_exp 1 Rle_0_1 u t I I). lra.
Qed.

Lemma balanced_softplus : balanced softplus.
Proof.
  exists 1, sigmoid. parts; [lra | split; [left; apply sigmoid_range|] |].
  - unfold sigmoid. rewrite Rmult_1_l, !exp_Ropp. pose proof (exp_pos t). field. lra.
  - intros u t. pose proof (bends_softplus 1 Rle_0_1 u t I I). lra.
Qed.

Lemma balanced_scaled {f} w a : balanced f -> 0 < w /\ 0 < a -> balanced (fun t => w * f (a * t)).
Proof.
  intros (rate & d & R0 & B & C) [W A]. exists (rate * a), (fun t => w * a * d (a * t)). parts; [nra | |].
  - intros t. destruct (B (a * t)) as [P E]. split; [apply Rmult_le_pos; nra|]. rewrite E, Ropp_mult_distr_r, <- (Rmult_assoc rate). lra.
  - intros u t. specialize (C (a * u) (a * t)). nra.
Qed.

Definition of_pairs K (phi : R -> R) c := forall s y, (y < K)%nat -> loss K s y = c + sum (classes K) (fun k => phi (s k - s y)).

Lemma pairs_of_others K c phi g (s : nat -> R) y : (y < K)%nat -> (forall k, g k = c + phi (s k - s y)) ->
  sum (others K y) g = (INR K - 1) * c - phi 0 + sum (classes K) (fun k => phi (s k - s y)).
Proof. intros Y E. rewrite sum_others, (sum_ext _ _ _ (fun k _ => E k)), sum_plus, sum_constant, E, Rminus_eq_0 by trivial. lra. Qed.

Lemma sum_exchange l m (f : nat -> nat -> R) : sum l (fun i => sum m (f i)) = sum m (fun j => sum l (fun i => f i j)).
Proof. induction l; simpl; [induction m; simpl; lra|]. now rewrite sum_plus, IHl. Qed.

(* The scores (ln p)/rate are best for every pair of classes at once. *)
Lemma pairs_gain {K phi c c2} : balanced phi -> of_pairs K phi c -> of_pairs 2 phi c2 -> admissible K -> admissible 2 ->
  (forall p n, (0 < n)%nat -> exists s, scores n s /\ forall i j, s i - s j = p i - p j) -> gains K delta_binary.
Proof.
  intros (rate & d & R0 & B & C) Loss Two Adm Adm2 Free p s a b (P & A & Bk & AB & Pos & Gap & Mass) S Top.
  destruct (Free (fun k => ln (p k) / rate) K ltac:(lia)) as (z & Z & Odds). set (pair (s : nat -> R) y k := p y * phi (s k - s y) + p k * phi (s y - s k)).
  assert (Best : forall y k t, (y < K)%nat -> (k < K)%nat -> pair z y k <= p y * phi t + p k * phi (- t)).
  { intros y k t Y I. unfold pair. replace (z y - z k) with (- (z k - z y)) by lra. set (u := z k - z y).
    destruct (Pos y Y) as [Py _], (Pos k I) as [Pk _]. assert (E : p y * d u = p k * d (- u)).
    { rewrite (proj2 (B u)). replace (rate * u) with (ln (p k) + - ln (p y)) by (unfold u; rewrite Odds; field; lra).
      rewrite exp_plus, exp_Ropp, !exp_ln by trivial. field. lra. }
    generalize (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Py) (C u t)) (Rmult_le_compat_l _ _ _ (Rlt_le _ _ Pk) (C (- u) (- t))) (f_equal (Rmult (t - u)) E). clear. lra. }
  assert (Risk : forall s, 2 * risk K s p = 2 * c + sum (classes K) (fun y => sum (classes K) (pair s y))).
  { intros x. unfold pair, risk. rewrite (sum_ext _ (fun y => sum _ _) _ (fun y _ => sum_plus _ _ _)), sum_plus.
    rewrite (sum_exchange _ _ (fun y k => p k * phi (x y - x k))), (sum_ext_below _ _ (fun y => c * p y + sum (classes K) (fun k => p y * phi (x k - x y)))).
    - rewrite sum_plus, sum_scaled, (proj2 P). lra.
    - intros y Y. rewrite Loss, sum_scaled by trivial. lra. }
  set (spare y k := pair s y k - pair z y k). assert (Spare : forall y k, (y < K)%nat -> (k < K)%nat -> 0 <= spare y k).
  { intros y k Y I. specialize (Best y k (s k - s y) Y I). rewrite Ropp_minus_distr in Best. unfold spare, pair in *. lra. }
  assert (Row : forall y k, (y < K)%nat -> (k < K)%nat -> y <> k -> spare y k <= sum (classes K) (spare y)).
  { intros y k Y I N. generalize (two_shares K (spare y) y k Y I N (fun j => Spare y j Y)) (Spare y y Y Y). lra. }
  pose proof (two_shares K (fun y => sum (classes K) (spare y)) a b A Bk AB) as Rows. cbv beta in Rows.
  rewrite (sum_ext _ (fun y => sum _ _) (fun y => 1 * sum (classes K) (pair s y) + -1 * sum (classes K) (pair z y))), sum_linear in Rows
    by (intros; rewrite <- sum_linear; apply sum_ext; intros; unfold spare; lra).
  specialize (Rows ltac:(intros y Y; apply sum_nonneg; intros k I; apply in_classes in I; auto)).
  enough (delta_binary (p b - p a) <= spare b a).
  { assert (spare a b = spare b a) by (unfold spare, pair; lra). pose proof (Row a b A Bk AB). pose proof (Row b a Bk A ltac:(auto)).
    pose proof (Risk s). pose proof (Risk z). pose proof (least_risk_le K p z Adm P Z). lra. }
  assert (Even : forall t, 2 * phi 0 <= phi t + phi (- t)) by (intros t; generalize (C 0 t) (C 0 (- t)); lra).
  pose proof (Pos a A) as Pa. assert (Wrong : (p a + p b) * phi 0 <= pair s b a).
  { unfold pair. replace (s b - s a) with (- (s a - s b)) by lra. pose proof (Top b Bk). pose proof (proj1 (B 0)).
    assert (phi 0 <= phi (s a - s b)) by (generalize (C 0 (s a - s b)); nra). specialize (Even (s a - s b)). nra. }
  destruct (Free (fun _ => 0) 2%nat ltac:(lia)) as (o & O & Flat). pose proof (least_risk_le 2 (vector [1 / 2; 1 / 2]) o Adm2 ltac:(spell; lra) O) as Centre.
  unfold delta_binary. set (centre := least_risk 2 _) in *. revert Centre. spell. rewrite !Two by lia. spell. rewrite !Flat, Rminus_eq_0. intros Centre.
  enough (centre - spare b a <= least_risk 2 (vector [(1 + (p b - p a)) / 2; (1 - (p b - p a)) / 2])) as L by (revert L; spell; lra).
  apply le_least_risk; [trivial | apply binary_distribution; lra |]. intros x _. spell. rewrite !Two by lia. spell. rewrite !Rminus_eq_0.
  specialize (Best b a (x 1%nat - x 0%nat) Bk A). specialize (Even (x 1%nat - x 0%nat)). rewrite Ropp_minus_distr in Best, Even.
  unfold spare. clear - Best Even Wrong Centre Mass. nra.
Qed.

Lemma shifted_to_sum c (p : nat -> R) n : (0 < n)%nat -> exists s, sum (classes n) s = c /\ forall i j, s i - s j = p i - p j.
Proof.
  intros C. exists (fun k => p k + (c - sum (classes n) p) / INR n). split; [|intros; lra]. rewrite sum_plus, sum_constant.
  change (fun k => p k) with p. field. apply not_0_INR. lia.
Qed.

Lemma chord_supported {f d} l a b c : supports (between 0 1) f d -> 0 <= l <= 1 /\ c = blend l a b /\ 0 < a < 1 /\ 0 < b < 1 /\ 0 < c < 1 ->
  f c <= blend l (f a) (f b).
Proof.
  intros F (L & E & A & B & C). generalize (F c a C A) (F c b C B). generalize (f c) (d c). rewrite E. unfold blend. intros u v X Y.
  apply (Rmult_le_compat_l (1 - l)) in X; [|lra]. apply (Rmult_le_compat_l l) in Y; lra.
Qed.
