(* Convex functions of one variable, for Condition 7. *)

Lemma convex_affine f : (forall t, f t = f 0 + (f 1 - f 0) * t) -> convex f.
Proof. intros F a b l _. rewrite (F (_ + _)), (F a), (F b). lra. Qed.

Lemma convex_same {f} g : convex f -> (forall t, f t = g t) -> convex g.
Proof. intros F E a b l L. rewrite <- !E. now apply F. Qed.

Lemma convex_plus {f g} w : convex f -> convex g -> 0 <= w -> convex (fun t => f t + w * g t).
Proof. intros F G W a b l L. specialize (F a b l L). specialize (G a b l L). nra. Qed.

Lemma convex_max {f g} : convex f -> convex g -> convex (fun t => Rmax (f t) (g t)).
Proof.
  intros F G a b l L. specialize (F a b l L). specialize (G a b l L). apply Rmax_lub; maxima; nra.
Qed.

(* g has a rising line under it at each point. *)
Definition supported (g : R -> R) := forall u, exists d, 0 <= d /\ forall t, g u + d * (t - u) <= g t.

Lemma convex_rising {g f} : supported g -> convex f -> convex (fun t => g (f t)).
Proof.
  intros G F a b l L. specialize (F a b l L). destruct (G (f (l * a + (1 - l) * b))) as (d & D & B).
  pose proof (B (f a)). pose proof (B (f b)). set (m := f (_ + _)) in *.
  assert (0 <= d * (l * f a + (1 - l) * f b - m)) by (apply Rmult_le_pos; lra). nra.
Qed.

Lemma supported_exp : supported exp.
Proof. intros u. exists (exp u). split; [left; apply exp_pos|]. intros t. pose proof (bends_exp 1 Rle_0_1 u t I I). lra. Qed.

Lemma supported_softplus : supported softplus.
Proof.
  intros u. exists (sigmoid u). split; [left; apply sigmoid_range|]. intros t. pose proof (bends_softplus 1 Rle_0_1 u t I I). lra.
Qed.

Lemma supported_power p : 1 < p -> supported (fun t => power t p).
Proof.
  intros P u. destruct (Rle_dec u 0).
  - exists 0. split; [lra|]. intros t. rewrite power_zero by trivial. pose proof (power_nonneg t p). lra.
  - pose proof (power_nonneg u (p - 1)). assert (D : 0 <= p * power u (p - 1)) by nra.
    exists (p * power u (p - 1)). split; trivial. intros t. pose proof (bends_power p (p - 1) 1 ltac:(nra) u) as B. cbv beta in B.
    destruct (Rle_dec t 0); [specialize (B 0); rewrite (power_zero t), (power_zero 0) in * | specialize (B t)]; try lra.
    specialize (B ltac:(lra) ltac:(lra)). nra.
Qed.

(* A convex function that is no higher at u than on either side has little room under f u. *)
Lemma convex_bracket f u r c : convex f -> 0 < r -> f u <= f (u - r) -> f u <= f (u + r) ->
  c <= 2 * f u - f (u - r) -> c <= 2 * f u - f (u + r) -> forall t, c <= f t.
Proof.
  intros F R A B C D t.
  assert (Chord : forall a m b, a <= m <= b -> a < b -> (b - a) * f m <= (b - m) * f a + (m - a) * f b).
  { intros a m b M L. set (l := (b - m) / (b - a)). assert (E : b - m = l * (b - a)) by (unfold l; field; lra).
    pose proof (F a b l ltac:(nra)) as X. replace (l * a + (1 - l) * b) with m in X by lra.
    replace (m - a) with ((1 - l) * (b - a)) by lra. rewrite E. nra. }
  destruct (Rle_dec t u); [destruct (Rle_dec t (u - r)) | destruct (Rle_dec (u + r) t)].
  - pose proof (Chord t (u - r) u ltac:(lra) ltac:(lra)). assert (f u <= f t); nra.
  - pose proof (Chord t u (u + r) ltac:(lra) ltac:(lra)). assert (2 * f u - f (u + r) <= f t); nra.
  - pose proof (Chord u (u + r) t ltac:(lra) ltac:(lra)). assert (f u <= f t); nra.
  - pose proof (Chord (u - r) u t ltac:(lra) ltac:(lra)). assert (2 * f u - f (u - r) <= f t); nra.
Qed.

Lemma convex_parted p x : convex phi -> p <= 1 -> convex (parted p 0 x).
Proof.
  intros F P a b l L. unfold parted. pose proof (F (x + a) (x + b) l L) as A. pose proof (F (x - a) (x - b) l L) as B.
  replace (l * (x + a) + _) with (x + (l * a + (1 - l) * b)) in A by lra.
  replace (l * (x - a) + _) with (x - (l * a + (1 - l) * b)) in B by lra. nra.
Qed.

Lemma against_condition7 p x shift c : 0 <= p <= 1 /\ 0 <= x -> (forall u, c <= parted p 0 x u) ->
  parted p 0 x 0 - c < parted p 0 0 0 - parted p 0 0 shift -> ~ condition7.
Proof.
  intros [P X] B G C. specialize (C p 0 x P ltac:(lra) X). revert C. apply Rbar_lt_not_le.
  apply Rbar_le_lt_trans with (parted p 0 x 0 - c).
  - apply Lub_Rbar_correct. intros g [u ->]. specialize (B u). simpl. lra.
  - apply Rbar_lt_le_trans with (parted p 0 0 0 - parted p 0 0 shift); trivial. apply Lub_Rbar_correct. now exists shift.
Qed.

Lemma over_zero c t : 0 < c -> c <= 1 * t -> 0 < t.
Proof. lra. Qed.
