(* The two-class move, for the sum of phi(s_k - s_y), if phi rises and bends no more than a parabola. *)

Lemma supports_on_piece {lo hi f d e} : unbroken (fun _ => True) f -> unbroken (fun _ => True) d -> smooth (between lo hi) f d ->
  smooth (between lo hi) d e -> (forall t, between lo hi t -> 0 <= e t) -> supports (within lo hi) f d.
Proof.
  intros Cf Cd F D P t z T Z. pose proof (rises_on_piece Cd D P) as Up. pose (Line c := smooth_times (smooth_constant (fun _ => True) c) (smooth_variable _)).
  assert (In : forall a b x, within lo hi a -> within lo hi b -> between a b x -> between lo hi x /\ within lo hi x) by (clear; destruct lo, hi; intros; ranges).
  assert (C := unbroken_plus Cf (unbroken_smooth (Line (- d t)))).
  assert (S := fun a b (A : within lo hi a) (B : within lo hi b) => smooth_plus (fun x X => F x (proj1 (In a b x A B X))) (fun x _ => Line (- d t) x I)).
  destruct (Rle_dec t z) as [L | L].
  - enough (f t + - d t * t <= f z + - d t * z) by lra. apply (rises_on_piece C (S t z T Z)); try (clear - L; ranges).
    intros x X. pose proof (Up t x (conj I T) (conj I (proj2 (In t z x T Z X))) (Rlt_le _ _ (proj1 X))). lra.
  - enough (- (f z + - d t * z) <= - (f t + - d t * t)) by lra.
    apply (rises_on_piece (unbroken_negative C) (smooth_negative (S z t Z T))); try (clear - L; ranges).
    intros x X. pose proof (Up x t (conj I (proj2 (In z t x Z T X))) (conj I T) (Rlt_le _ _ (proj2 X))). lra.
Qed.

(* f is convex up to c, where it has the slope l at most. *)
Definition convex_to (c : R) (f : R -> R) l := forall t, t <= c -> exists k, k <= l /\ forall z, z <= c -> f t + k * (z - t) <= f z.

Definition tangents (f : R -> R) := forall t, exists k, forall z, f t + k * (z - t) <= f z.

Lemma tangents_whole {f d} : supports (within m_infty p_infty) f d -> tangents f.
Proof. intros F t. exists (d t). intros. now apply F. Qed.

Lemma convex_first {c : R} {f d} : supports (within m_infty c) f d -> convex_to c f (d c).
Proof. intros F t T. exists (d t). split; [apply (supports_rises F) | intros; apply F]; ranges. Qed.

Lemma convex_joined {c : R} {hi f l d} : convex_to c f l -> supports (within c hi) f d -> l <= d c -> forall t : R, Rbar_le t hi -> Rbar_le c hi ->
  exists k, k <= d (Rmax c t) /\ forall z : R, Rbar_le z hi -> f t + k * (z - t) <= f z.
Proof.
  intros A B L t T C. assert (W : forall z : R, c <= z -> Rbar_le z hi -> within c hi z) by easy. pose proof (W c (Rle_refl _) C) as Wc.
  destruct (Rle_dec t c) as [Left | Right].
  - destruct (A t Left) as (k & Kl & F). exists k. rewrite Rmax_left by lra. split; [lra|]. intros z Z. destruct (Rle_dec z c); auto.
    specialize (F c (Rle_refl _)). specialize (B c z Wc (W z ltac:(lra) Z)). nra.
  - exists (d t). rewrite Rmax_right by lra. split; [lra|]. intros z Z. pose proof (W t ltac:(lra) T) as Wt. destruct (Rle_dec c z); [auto|].
    destruct (A c (Rle_refl _)) as (k & Kl & F). specialize (F z ltac:(lra)). pose proof (supports_rises B c t Wc Wt ltac:(lra)). specialize (B t c Wt Wc). nra.
Qed.

Lemma convex_next {c e : R} {f l d} : convex_to c f l -> supports (within c e) f d -> c <= e -> 0 <= d c - l -> convex_to e f (d e).
Proof.
  intros A B C L t T. destruct (convex_joined A B ltac:(lra) t T C) as (k & Kl & F). exists k. split; trivial.
  refine (Rle_trans _ _ _ Kl (supports_rises B _ _ _ _ _)); unfold Rmax; try destruct Rle_dec; ranges.
Qed.

Lemma convex_last {c : R} {f l d} : convex_to c f l -> supports (within c p_infty) f d -> 0 <= d c - l -> tangents f.
Proof. intros A B L t. destruct (convex_joined A B ltac:(lra) t I I) as (k & _ & F). exists k. intros. now apply F. Qed.

Lemma tangents_spread {f} c u v : tangents f -> Rabs u <= Rabs v -> f (c + u) + f (c - u) <= f (c + v) + f (c - v).
Proof.
  intros F. assert (Z : forall u v, 0 <= u <= v -> f (c + u) + f (c - u) <= f (c + v) + f (c - v)).
  { clear u v. intros u v U. destruct (Req_dec u 0) as [-> | ?].
    - rewrite Rplus_0_r, Rminus_0_r. destruct (F c) as [k A]. generalize (A (c + v)) (A (c - v)). lra.
    - destruct (F (c + u)) as [k A], (F (c - u)) as [l B]. assert (l <= k) by (generalize (A (c - u)) (B (c + u)); nra).
      generalize (A (c + v)) (B (c - v)). nra. }
  intros L. specialize (Z _ _ (conj (Rabs_pos u) L)). revert Z. unfold Rabs, Rminus. repeat destruct Rcase_abs; rewrite ?Ropp_involutive; lra.
Qed.

Definition rivals K (phi : R -> R) (s : nat -> R) t := sum (classes K) (fun k => phi (s k - t)).

Definition by_differences K (phi : R -> R) := (forall s y, (y < K)%nat -> loss K s y = rivals K phi s (s y) - phi 0) /\
  (exists s, scores K s) /\ forall s z, scores K s -> sum (classes K) z = sum (classes K) s -> scores K z.

Lemma rivals_others K (phi : R -> R) w f s y : (y < K)%nat -> (forall k, w * f k = phi (s k - s y)) ->
  w * sum (others K y) f = rivals K phi s (s y) - phi 0.
Proof.
  intros Y E. rewrite <- sum_scaled, (sum_ext _ _ _ (fun k _ => E k)), (splits_others K (fun t => phi (t - s y)) s y Y), Rminus_eq_0. unfold rivals. lra.
Qed.

(* Two terms that differ only in how their affine parts are spelled. *)
Ltac congruent := first [reflexivity | lra | progress f_equal; congruent].

Lemma differences_admissible {K phi} : by_differences K phi -> floored (between m_infty p_infty) phi ->
  (forall s y, (y < K)%nat -> defined K s y) -> admissible K.
Proof.
  intros (L & S & _) [c C] D. split; trivial. exists (sum (classes K) (fun _ => c) - phi 0). intros s _. apply each_below. intros y Y. split; auto.
  rewrite L by trivial. apply Rplus_le_compat_r, sum_le. intros. now apply C.
Qed.

Lemma differences_move {K phi d} {lo hi : Rbar} bend eps : (2 <= K)%nat -> by_differences K phi -> admissible K -> rises (between m_infty p_infty) phi ->
  smooth (between lo hi) phi d -> between lo hi 0 -> 0 < d 0 -> 0 < bend -> tangents (fun t => bend * t ^ 2 - phi t) -> 0 < eps -> Rbar_lt 0 (delta_max K eps).
Proof.
  intros N (L & _ & Free) Adm Up F Zero Slope Bend Bow E. assert (Rise : forall a b, a <= b -> phi a <= phi b) by (intros; now apply Up).
  pose proof (lt_0_INR K ltac:(lia)) as K0. set (drag := INR K * (8 * bend)). assert (Drag : 0 < drag) by (unfold drag; nra).
  assert (Step : exists v, 0 < v /\ 2 * drag * v ^ 2 <= eps * (phi (2 * v) - phi 0)).
  { destruct (proj1 (is_derive_Reals _ _ _) (proj1 (F 0 Zero)) (d 0 / 2) ltac:(lra)) as [[r Rp] Near]. simpl in Near.
    assert (X : 0 < eps * d 0 / (2 * drag)) by (apply Rdiv_lt_0_compat; nra). pose proof (Rmin_l (r / 4) (eps * d 0 / (2 * drag))) as V1.
    pose proof (Rmin_r (r / 4) (eps * d 0 / (2 * drag))) as V2. set (v := Rmin _ _) in *. assert (V : 0 < v) by (apply Rmin_pos; lra). clearbody v.
    exists v. split; trivial. specialize (Near (2 * v) ltac:(lra) ltac:(apply Rabs_def1; lra)). apply Rabs_def2 in Near. rewrite Rplus_0_l in Near.
    assert (Y : d 0 / 2 <= (phi (2 * v) - phi 0) / (2 * v)) by lra. apply Rle_div_r in Y, V2; try lra. clear - Y V2 V E. nra. }
  destruct Step as (v & V & Step). assert (Gain : 0 < drag * v ^ 2) by (apply Rmult_lt_0_compat; nra).
  apply Rbar_lt_le_trans with (drag * v ^ 2 / 2); [simpl; lra|]. apply le_delta_max. intros p s D S (a & b & A & B & P & G).
  apply in_classes in A, B. rewrite regret_as_gap in G by trivial. assert (AB : a <> b) by (intros ->; lra).
  pose proof (proj1 (each_below _ _) P b B : s b <= s a) as O. set (x := (s a + s b) / 2). set (w := (s a - s b) / 2). set (z u := moved s a b (x - u) (x + u)).
  set (r u := sum (classes K) (fun y => p y * rivals K phi (z u) (z u y))).
  assert (Risk : forall u y, (forall k, y k = z u k) -> risk K y p = r u - phi 0).
  { intros u y Y. unfold risk. rewrite (sum_ext_below _ _ (fun k => 1 * (p k * rivals K phi (z u) (z u k)) + - phi 0 * p k)), sum_linear, (proj2 D); [unfold r; lra|].
    intros k I. rewrite L, Y by trivial. unfold rivals. rewrite (sum_ext _ _ (fun j => phi (z u j - z u k))) by (intros; now rewrite Y). lra. }
  assert (Least : forall u, least_risk K p <= r u - phi 0).
  { intros u. rewrite <- (Risk u (z u)) by trivial. apply least_risk_le, (Free s); trivial.
    etransitivity; [apply (sum_moved K (fun _ t => t)); trivial|]. change (fun k => s k) with s. unfold x. lra. }
  rewrite (Risk (- w) s) by (intros k; unfold z, moved, x, w; destruct (Nat.eqb_spec a k), (Nat.eqb_spec b k); subst; lra).
  assert (Rivals : forall u t, rivals K phi (z u) t = rivals K phi s t + (phi (x - u - t) - phi (s a - t)) + (phi (x + u - t) - phi (s b - t))).
  { intros u t. now apply (sum_moved K (fun _ y => phi (y - t))). }
  assert (Odd : forall u, 0 <= u -> eps * (phi (2 * u) - phi 0) <= r (- u) - r u).
  { intros u U. unfold r. rewrite (sum_ext _ (fun y => p y * rivals K phi (z (- u)) _) (fun y => p y * rivals K phi (z u) (z (- u) y))).
    2: { intros y _. rewrite !Rivals. replace (x - - u) with (x + u) by lra. change (x + - u) with (x - u). lra. }
    unfold z at 2 4. rewrite !(sum_moved K (fun y t => p y * rivals K phi (z u) t)) by trivial. replace (x - - u) with (x + u) by lra. change (x + - u) with (x - u).
    assert (Y : phi (2 * u) - phi 0 <= rivals K phi (z u) (x - u) - rivals K phi (z u) (x + u)).
    { enough (Y : sum (classes K) (fun k => phi (z u k - (x + u)) + (phi (2 * u) - phi 0) * same b k) <= rivals K phi (z u) (x - u)).
      { rewrite sum_plus, sum_same in Y by trivial. unfold rivals at 2. lra. }
      apply sum_le. intros k _. unfold same. destruct (Nat.eqb_spec b k) as [<- | _]; [|generalize (Rise (z u k - (x + u)) (z u k - (x - u))); lra].
      unfold z, moved. rewrite Nat.eqb_refl. destruct (Nat.eqb_spec a b); [easy|]. rewrite Rminus_eq_0. replace (x + u - (x - u)) with (2 * u); lra. }
    pose proof (Rise 0 (2 * u) ltac:(lra)) as Z. clear - Y Z G E. nra. }
  assert (W : 0 <= w) by (unfold w; lra). pose proof (Odd w W) as Ow. destruct (Rle_dec v w) as [Far | Near].
  - pose proof (Rmult_le_compat_l eps _ _ ltac:(lra) (Rise (2 * v) (2 * w) ltac:(lra))). specialize (Least w). lra.
  - assert (Even : r v + r (- v) <= r w + r (- w) + drag * v ^ 2).
    { replace (drag * v ^ 2) with (drag * v ^ 2 * sum (classes K) p) by (rewrite (proj2 D); lra). unfold r. rewrite <- sum_scaled, <- !sum_plus.
      apply sum_le_below. intros y Y. pose proof (proj1 (each_below _ _) (proj1 D) y Y) as Py. cbv beta in Py.
      enough (Z : rivals K phi (z v) (z v y) + rivals K phi (z (- v)) (z (- v) y) <= rivals K phi (z w) (z w y) + rivals K phi (z (- w)) (z (- w) y) + INR K * (8 * bend * v ^ 2)) by (unfold drag; clear - Z Py; nra).
      unfold rivals. rewrite <- sum_constant, <- !sum_plus. apply sum_le. intros k _.
      assert (Line : exists e, e ^ 2 <= 4 /\ forall u, z u k - z u y = z 0 k - z 0 y + e * u).
      { exists (z 1 k - z 1 y - (z 0 k - z 0 y)). unfold z, moved. clear. repeat destruct (_ =? _); split; intros; lra. }
      destruct Line as (e & Small & Line). rewrite (Line v), (Line (- v)), (Line w), (Line (- w)), <- !Ropp_mult_distr_r. generalize (z 0 k - z 0 y). intros c.
      pose proof (tangents_spread c (e * w) (e * v) Bow) as T. lapply T; [|rewrite !Rabs_mult, (Rabs_pos_eq w), (Rabs_pos_eq v) by lra; apply Rmult_le_compat_l; [apply Rabs_pos | lra]].
      assert (0 <= bend * (e * w) ^ 2) by (apply Rmult_le_pos; [lra | apply pow2_ge_0]).
      assert (0 <= bend * v ^ 2 * (4 - e ^ 2)) by (apply Rmult_le_pos; [clear - Bend; nra | lra]). unfold Rminus. lra. }
    pose proof (Rmult_le_compat_l eps _ _ ltac:(lra) (Rise 0 (2 * w) ltac:(lra))). specialize (Odd v ltac:(lra)). specialize (Least v). lra.
Qed.

(* At two classes a sum over pairs is a margin loss, so delta_binary lies over each line of phi. *)
Lemma pairs_parting {K phi c} : balanced phi -> of_pairs 2 phi c -> admissible 2 ->
  (forall p n, (0 < n)%nat -> exists s, scores n s /\ forall i j, s i - s j = p i - p j) -> gains K delta_binary -> parting K phi 1 0.
Proof.
  intros (_ & d & _ & _ & Tangent) L A Free G u.
  assert (Even : forall u, 0 <= even_part phi u) by (intros v; generalize (Tangent 0 v) (Tangent 0 (- v)); unfold even_part; lra).
  split; trivial. apply (gains_weaker G). intros g Gp. unfold delta_binary.
  assert (Centre : c + 2 * phi 0 <= least_risk 2 (vector [1 / 2; 1 / 2])).
  { apply le_least_risk; [trivial | spell; lra |]. intros s _. generalize (Even (s 1%nat - s 0%nat)). unfold even_part. spell.
    rewrite !L by lia. spell. rewrite !Rminus_eq_0, Ropp_minus_distr. lra. }
  destruct (Free (vector [u; 0]) 2%nat ltac:(lia)) as (s & S & E). pose proof (least_risk_le 2 _ s A (binary_distribution g ltac:(lra)) S) as Least.
  set (h := least_risk 2 _) in Least |- *. revert Least. spell. rewrite !L by lia. spell. rewrite !E. spell.
  rewrite !Rminus_eq_0, Rminus_0_r, Rminus_0_l. spell_in Centre. unfold odd_part, even_part. lra.
Qed.
