(* Separable losses in which each class has a best coordinate of its own. *)

(* h is the least of q psi + phi. Y is its slope, and W is minus its bend. *)
Definition envelope (D : R -> Prop) (total : option R) (psi phi h Y W : R -> R) := exists best : R -> R,
  (total = None \/ total = Some 1 /\ forall q, proper q -> best q = q) /\ forall q, proper q ->
  D (best q) /\ h q = q * psi (best q) + phi (best q) /\ (forall t, D t -> h q <= q * psi t + phi t) /\
  is_derive h q (Y q) /\ is_derive Y q (- W q).

Lemma inverse_slope {lo hi Q dQ} (best : R -> R) q : smooth (between lo hi) Q dQ -> (forall t, between lo hi t -> 0 < dQ t) ->
  (forall q, proper q -> between lo hi (best q) /\ Q (best q) = q) -> proper q -> is_derive best q (/ dQ (best q)).
Proof.
  intros F P B I. destruct (B q I) as [T E]. set (t := best q) in *. pose proof (P t T) as Pt.
  assert (Up := rises_inside F (fun t T => Rlt_le _ _ (P t T))).
  assert (Mean : forall z, between lo hi z -> exists x, Rabs (x - t) <= Rabs (z - t) /\ 0 < dQ x /\ Q z - Q t = dQ x * (z - t)).
  { intros z Z. destruct (Rle_dec t z); [destruct (mean_between t z F T Z) as (x & ? & X & ?) | destruct (mean_between z t F Z T) as (x & ? & X & ?)];
    try lra; exists x; parts; auto; try lra; unfold Rabs; repeat destruct Rcase_abs; lra. }
  apply is_derive_Reals. intros e Ep.
  assert (C : continuous (fun x => / dQ x) t) by (apply continuous_Rinv_comp; [now apply F | lra]).
  destruct (filter_and _ _ (between_open _ _ _ T) (proj1 (filterlim_locally _ _) C (mkposreal e Ep))) as [[r Rp] Near]. simpl in Near.
  assert (N : forall x, Rabs (x - t) < r -> between lo hi x /\ Rabs (/ dQ x - / dQ t) < e) by exact Near.
  destruct (N (t + r / 2)) as [Hi _], (N (t - r / 2)) as [Lo _]; try (apply Rabs_def1; lra).
  destruct (Mean _ Hi) as (x1 & _ & ? & E1), (Mean _ Lo) as (x2 & _ & ? & E2). unfold proper in I.
  assert (Dp : 0 < Rmin (Rmin q (1 - q)) (Rmin (Q (t + r / 2) - q) (q - Q (t - r / 2)))) by (repeat apply Rmin_pos; nra).
  exists (mkposreal _ Dp). simpl. intros u U Small. repeat (apply Rmin_Rgt_l in Small; destruct Small as [? Small]).
  match goal with X : Rmin q _ > _ |- _ => apply Rmin_Rgt_l in X; destruct X end.
  pose proof (Rle_abs u). pose proof (Rabs_maj2 u). destruct (B (q + u)) as [Z Ez]; [unfold proper; lra|]. fold t. set (z := best (q + u)) in *.
  assert (Rabs (z - t) < r).
  { apply Rabs_def1; apply Rnot_le_lt; intro; [pose proof (Up _ _ Hi Z ltac:(lra)) | pose proof (Up _ _ Z Lo ltac:(lra))]; lra. }
  destruct (Mean z Z) as (x & ? & ? & Ex). replace ((z - t) / u) with (/ dQ x); [apply N; lra|].
  assert (Eu : u = dQ x * (z - t)) by lra. rewrite Eu in U |- *. apply Rmult_neq_0_reg in U. now field.
Qed.

(* On the core (lo, hi), the coordinate t is best for the probability Q t. *)
Lemma envelope_by_core {D : R -> Prop} {lo hi psi phi dpsi Q dQ} total (best : R -> R) :
  unbroken D psi -> unbroken D phi -> (forall t, between lo hi t -> D t) ->
  smooth (between lo hi) psi dpsi -> smooth (between lo hi) phi (fun t => - (Q t * dpsi t)) -> smooth (between lo hi) Q dQ ->
  (forall t, between lo hi t -> dpsi t < 0) -> (forall t, between lo hi t -> 0 < dQ t) ->
  (forall q, proper q -> between lo hi (best q) /\ Q (best q) = q) ->
  (forall t, D t -> within lo hi t \/ exists e, D e /\ within lo hi e /\ phi e <= phi t /\ psi e + phi e <= psi t + phi t) ->
  (total = None \/ total = Some 1 /\ forall q, proper q -> best q = q) ->
  exists h Y, envelope D total psi phi h Y (fun q => - dpsi (best q) * / dQ (best q)).
Proof.
  intros Cpsi Cphi Sub Psi Phi Fq Falls Rises Best Outside Free.
  exists (fun q => q * psi (best q) + phi (best q)), (fun q => psi (best q)), best. split; trivial. intros q I.
  destruct (Best q I) as [T E]. pose proof (inverse_slope best q Fq Rises Best I) as Slope.
  pose proof (is_derive_comp psi best q _ _ (proj1 (Psi _ T)) Slope) as D1.
  pose proof (is_derive_comp phi best q _ _ (proj1 (Phi _ T)) Slope) as D2. parts; auto.
  - assert (Up := rises_inside Fq (fun t T => Rlt_le _ _ (Rises t T))). set (c := best q) in *. set (f t := q * psi t + phi t).
    assert (F := smooth_plus (smooth_times (smooth_constant _ q) Psi) Phi).
    assert (C : unbroken D f) by exact (unbroken_plus (unbroken_times (unbroken_smooth (smooth_constant _ q)) Cpsi) Cphi).
    assert (Inside : forall t, D t -> within lo hi t -> f c <= f t).
    { intros t Dt Wt. destruct (Rle_dec c t).
      - assert (S : forall z, between c hi z -> between lo hi z) by (clear - T; destruct lo, hi; intros; ranges).
        apply (rises_on_piece C (fun z Z => F z (S z Z))); trivial; try (split; auto; clear - T Wt r; destruct lo, hi; ranges).
        intros z Z. pose proof (Up c z T (S z Z) (Rlt_le _ _ (proj1 Z))). pose proof (Falls z (S z Z)). nra.
      - assert (S : forall z, between lo c z -> between lo hi z) by (clear - T; destruct lo, hi; intros; ranges).
        apply Ropp_le_cancel, (rises_on_piece (unbroken_negative C) (fun z Z => smooth_negative F z (S z Z))); try lra;
          try (split; auto; clear - T Wt n; destruct lo, hi; ranges).
        intros z Z. pose proof (Up z c (S z Z) T (Rlt_le _ _ (proj2 Z))). pose proof (Falls z (S z Z)). nra. }
    intros t Dt. destruct (Outside t Dt) as [? | (e & De & We & ? & ?)]; [now apply Inside|].
    specialize (Inside e De We). unfold f, proper in *. nra.
  - evar_last; [exact (is_derive_plus _ _ _ _ _ (is_derive_mult _ _ _ _ _ (is_derive_id q) D1 Rmult_comm) D2)|].
    rewrite E. cbv [plus mult scal one]; simpl. cbv [mult]; simpl. ring.
  - evar_last; [exact D1|]. cbv [scal]; simpl. cbv [mult]; simpl. ring.
Qed.

Definition gap (h : R -> R) m e := 2 * h m - h (m + e) - h (m - e).

Lemma least_by_envelope {K D total psi phi h Y W} p : separable K D total psi phi -> admissible K -> envelope D total psi phi h Y W ->
  distribution K p -> (forall k, (k < K)%nat -> proper (p k)) -> least_risk K p = sum (classes K) (fun k => h (p k)).
Proof.
  intros Sep A (best & Free & B) P I. apply Rle_antisym.
  - rewrite (sum_ext_below _ _ (fun k => p k * psi (best (p k)) + phi (best (p k)))) by (intros; now apply B, I).
    apply (least_le_terms p (fun k => best (p k)) Sep A P). split; [intros; now apply B, I|].
    destruct Free as [-> | [-> Same]]; [easy|]. intros ? [= <-]. rewrite <- (proj2 P). apply sum_ext_below. auto.
  - apply le_least_risk; trivial. intros s S. destruct (terms_le_risk p s Sep P S) as (x & X & _ & L).
    refine (Rle_trans _ _ _ _ L). apply sum_le_below. intros k J. apply B; [auto | now apply X].
Qed.

(* Wrong scores cost no less if the two classes share their probability. *)
Lemma gains_by_gap {K D total psi phi h Y W} (B : R -> R) : separable K D total psi phi -> admissible K -> falls D psi ->
  envelope D total psi phi h Y W -> (forall m e, 0 < e < m -> m <= 1 / 2 -> B (2 * e) <= gap h m e) -> gains K B.
Proof.
  intros Sep Adm F Env J p s a b (P & A & Bb & AB & Most & Gap & Two) S Top. pose proof (Most a A) as Pa.
  assert (I : forall k, (k < K)%nat -> proper (p k)) by (intros k I; specialize (Most k I); unfold proper; lra).
  rewrite (least_by_envelope p Sep Adm Env P I). destruct Env as (best & _ & E).
  destruct (terms_le_risk p s Sep P S) as (x & [X _] & O & L). set (m := (p a + p b) / 2).
  specialize (J m ((p b - p a) / 2) ltac:(unfold m; lra) ltac:(unfold m; lra)). unfold gap in J.
  replace (2 * ((p b - p a) / 2)) with (p b - p a) in J by lra.
  replace (m + _) with (p b) in J by (unfold m; lra). replace (m - _) with (p a) in J by (unfold m; lra).
  assert (Z : sum (classes K) (fun k => h (moved p a b m m k)) <= sum (classes K) (fun k => moved p a b m m k * psi (x k) + phi (x k))).
  { apply sum_le_below. intros k Ik. apply E; auto. unfold moved. repeat destruct (_ =? _); auto; unfold proper, m; lra. }
  rewrite (sum_moved K (fun _ => h)), (sum_moved K (fun k q => q * psi (x k) + phi (x k))) in Z by trivial.
  specialize (F _ _ (X b Bb) (X a A) (O _ _ (Top b Bb))). cbv beta in F. unfold terms in L.
  assert (0 <= (p b - p a) * (psi (x b) - psi (x a))) by (clear - F Gap; nra). unfold m in *. lra.
Qed.

Lemma rises_by_slope f d a b : a <= b -> (forall t, a <= t <= b -> is_derive f t (d t) /\ 0 <= d t) -> f a <= f b.
Proof. intros L F. destruct (mean_value f d a b L) as (t & T & E); [intros; now apply F|]. destruct (F t T). nra. Qed.

(* Proves is_derive for a term in functions whose derivatives the lemma F gives. *)
Ltac chain F :=
  auto_derive; [parts; trivial; eexists; apply F; ranges |
    repeat (erewrite is_derive_unique; [|apply F; ranges]); unfold Rminus; try field].

(* W lies over a falling line, which is 4 c at the centre. *)
Lemma gap_over_parabola {D total psi phi h Y W} c l : envelope D total psi phi h Y W -> 0 <= l ->
  (forall q, proper q -> 4 * c + l * (1 / 2 - q) <= W q) -> forall m e, 0 < e < m -> m <= 1 / 2 -> c * (2 * e) ^ 2 <= gap h m e.
Proof.
  intros (best & _ & B) L Over m e E M. assert (H1 : forall q, proper q -> is_derive h q (Y q)) by (intros; now apply B).
  assert (H2 : forall q, proper q -> is_derive Y q (- W q)) by (intros; now apply B). clear B.
  pose proof (rises_by_slope (fun u => gap h m u - 4 * c * u ^ 2) (fun u => Y (m - u) - Y (m + u) - 8 * c * u) 0 e) as Z.
  unfold gap in *. rewrite Rplus_0_r, Rminus_0_r in Z. cut (0 <= e); [|lra]. intros Ep. apply Z in Ep; [lra|]. clear Z.
  intros u U. split; [chain H1|].
  pose proof (rises_by_slope (fun u => Y (m - u) - Y (m + u) - 8 * c * u) (fun u => W (m - u) + W (m + u) - 8 * c) 0 u (proj1 U)) as Z.
  cbv beta in Z. rewrite Rplus_0_r, Rminus_0_r in Z. refine (Rle_trans _ _ _ _ (Z _)); [lra|]. intros v V. split; [chain H2|].
  pose proof (Over (m - v) ltac:(ranges)). pose proof (Over (m + v) ltac:(ranges)). nra.
Qed.

Definition sinks (W : R -> R) := forall a b, 0 < a <= b -> a + b <= 1 -> W b <= W a.

Lemma gap_least_at_centre {D total psi phi h Y W} : envelope D total psi phi h Y W -> sinks W ->
  forall m e, 0 < e < m -> m <= 1 / 2 -> gap h (1 / 2) e <= gap h m e.
Proof.
  intros (best & _ & B) Sinks m e E M. assert (H1 : forall q, proper q -> is_derive h q (Y q)) by (intros; now apply B).
  assert (H2 : forall q, proper q -> is_derive Y q (- W q)) by (intros; now apply B). clear B.
  apply Ropp_le_cancel, (rises_by_slope (fun z => - gap h z e) (fun z => Y (z + e) + Y (z - e) - 2 * Y z)); trivial.
  intros z Z. split; [unfold gap; chain H1|].
  pose proof (rises_by_slope (fun u => Y (z + u) + Y (z - u)) (fun u => W (z - u) - W (z + u)) 0 e ltac:(lra)) as X.
  cbv beta in X. rewrite Rplus_0_r, Rminus_0_r in X. enough (Y z + Y z <= Y (z + e) + Y (z - e)) by lra. apply X.
  intros v V. split; [chain H2|]. pose proof (Sinks (z - v) (z + v)). lra.
Qed.

Lemma binary_by_envelope {D total psi phi h Y W} e : separable 2 D total psi phi -> admissible 2 -> envelope D total psi phi h Y W ->
  0 < e < 1 / 2 -> delta_binary (2 * e) = gap h (1 / 2) e.
Proof.
  intros Sep A Env E. unfold delta_binary, gap.
  rewrite !(least_by_envelope _ Sep A Env); try (spell; lra); try (intros [|[|k]] ?; [| | lia]; unfold proper; spell; lra).
  spell. replace ((1 + 2 * e) / 2) with (1 / 2 + e) by lra. replace ((1 - 2 * e) / 2) with (1 / 2 - e) by lra. lra.
Qed.

Lemma gains_binary {K} eps : (2 <= K)%nat -> admissible K -> admissible 2 -> gains K delta_binary -> 0 < eps <= 1 ->
  Rbar_le (delta_binary eps) (delta_max K eps).
Proof.
  intros N A A2 G E. replace (delta_binary eps) with (1 * delta_binary (eps / 1)) by (rewrite Rmult_1_l; f_equal; lra).
  apply binary_by_lines; trivial. intros u v U L. rewrite Rmult_1_l. apply gains_line; trivial; try lra.
  apply (gains_weaker G). intros. apply L. lra.
Qed.

Lemma best_rises {lo hi Q dQ} (best : R -> R) : smooth (between lo hi) Q dQ -> (forall t, between lo hi t -> 0 < dQ t) ->
  (forall q, proper q -> between lo hi (best q) /\ Q (best q) = q) -> forall a b, proper a -> between lo hi b -> a <= Q b -> best a <= b.
Proof.
  intros F P B a b A T L. destruct (B a A) as [Ta E]. apply Rnot_lt_le. intros X.
  destruct (mean_between b (best a) F T Ta) as (t & _ & I & M); [lra|]. specialize (P t I). nra.
Qed.

Lemma sinks_if_falling {lo hi Q dQ} w (best : R -> R) : smooth (between lo hi) Q dQ -> (forall t, between lo hi t -> 0 < dQ t) ->
  (forall q, proper q -> between lo hi (best q) /\ Q (best q) = q) -> falls (between lo hi) w -> sinks (fun q => w (best q)).
Proof.
  intros F P B Falls a b A S. destruct (B a ltac:(ranges)) as [Ta _], (B b ltac:(unfold proper; lra)) as [Tb E].
  apply Ropp_le_cancel, Falls; trivial. apply (best_rises best F P B); trivial; [unfold proper|]; lra.
Qed.

(* The core is symmetric about c, where w is least. *)
Lemma sinks_if_valley {lo hi Q dQ} w (best : R -> R) (c : R) : smooth (between lo hi) Q dQ -> (forall t, between lo hi t -> 0 < dQ t) ->
  (forall q, proper q -> between lo hi (best q) /\ Q (best q) = q) -> between lo hi c ->
  (forall t, between lo hi t -> between lo hi (2 * c - t) /\ Q (2 * c - t) = 1 - Q t /\ w (2 * c - t) = w t) ->
  falls (fun t => between lo hi t /\ within lo c t) w -> sinks (fun q => w (best q)).
Proof.
  intros F P B C Mirror Falls a b A S. assert (I : proper a) by (unfold proper; lra).
  destruct (B a I) as [Ta _], (B b ltac:(unfold proper; lra)) as [Tb E]. destruct (Mirror _ Tb) as (Tm & Qm & Wm).
  pose proof (best_rises best F P B a _ I Tb ltac:(lra)). pose proof (best_rises best F P B a _ I Tm ltac:(lra)).
  destruct (Rle_dec (best b) c); [|rewrite <- Wm]; apply Ropp_le_cancel, Falls; trivial; (split; [trivial|]);
  (split; [apply Rbar_lt_le; (apply Ta || apply Tb || apply Tm) | simpl; lra]).
Qed.
