(* What parting a tie gains, for convex terms on the simplex. *)

(* At the tie x, by the step v. The two probabilities have the mean m and the gap g. *)
Definition step_gain (psi phi : R -> R) x m g v := g * (psi (x - v) - psi (x + v)) / 2
  - m * (psi (x + v) + psi (x - v) - 2 * psi x) - (phi (x + v) + phi (x - v) - 2 * phi x).

(* For the ties x in (x0, x1], with the mean M x and a gap that is a share in (r0, r1] of the largest. *)
Definition answered psi phi c (M : R -> R) x0 x1 r0 r1 := forall x r, x0 < x <= x1 -> r0 < r <= r1 ->
  exists v, 0 <= v < x /\ c * (2 * M x * r) ^ 2 <= step_gain psi phi x (M x) (2 * M x * r) v.

Lemma answered_ties {psi phi c M x0 x1 x2 r0 r1} : answered psi phi c M x0 x1 r0 r1 -> answered psi phi c M x1 x2 r0 r1 -> answered psi phi c M x0 x2 r0 r1.
Proof. intros A B x r X R. destruct (Rle_dec x x1); [apply A | apply B]; lra. Qed.

Lemma answered_gaps {psi phi c M x0 x1 r0 r1 r2} : answered psi phi c M x0 x1 r0 r1 -> answered psi phi c M x0 x1 r1 r2 -> answered psi phi c M x0 x1 r0 r2.
Proof. intros A B x r X R. destruct (Rle_dec r r1); [apply A | apply B]; lra. Qed.

Definition curved (psi dpsi ddpsi phi dphi ddphi : R -> R) :=
  smooth (between 0 1) psi dpsi /\ smooth (between 0 1) dpsi ddpsi /\ smooth (between 0 1) phi dphi /\ smooth (between 0 1) dphi ddphi /\
  forall t, between 0 1 t -> dpsi t < 0 /\ 0 <= ddpsi t /\ 0 <= ddphi t.

Lemma curved_supports {psi dpsi ddpsi phi dphi ddphi} : curved psi dpsi ddpsi phi dphi ddphi ->
  supports (between 0 1) psi dpsi /\ supports (between 0 1) phi dphi.
Proof. intros (A & B & C & D & S). split; [apply (supports_by_bend A B) | apply (supports_by_bend C D)]; apply S. Qed.

Lemma step_gain_le {psi dpsi ddpsi phi dphi ddphi} x m M g v : curved psi dpsi ddpsi phi dphi ddphi -> 0 <= v < x -> x <= 1 / 2 -> m <= M ->
  step_gain psi phi x M g v <= step_gain psi phi x m g v.
Proof.
  intros C V X L. pose proof (supports_middle x v (proj1 (curved_supports C)) ltac:(ranges) ltac:(ranges) ltac:(ranges)). unfold step_gain. nra.
Qed.

(* One step serves a range of gaps if it serves both ends. *)
Lemma leap psi phi c M x0 x1 r0 r1 h : 0 <= x0 /\ 0 <= h < 1 -> 0 <= c ->
  (forall x, x0 <= x <= x1 -> 0 <= step_gain psi phi x (M x) (2 * M x * r0) (h * x) - c * (2 * M x * r0) ^ 2) ->
  (forall x, x0 <= x <= x1 -> 0 <= step_gain psi phi x (M x) (2 * M x * r1) (h * x) - c * (2 * M x * r1) ^ 2) ->
  answered psi phi c M x0 x1 r0 r1.
Proof.
  intros H C A B x r X R. exists (h * x). split; [nra|]. specialize (A x ltac:(lra)). specialize (B x ltac:(lra)).
  apply (Rmult_le_pos (r1 - r)) in A; [|lra]. apply (Rmult_le_pos (r - r0)) in B; [|lra].
  assert (0 <= c * M x ^ 2 * (r1 - r) * (r - r0) * (r1 - r0)) by (pose proof (pow2_ge_0 (M x)); do 4 (apply Rmult_le_pos; [|lra]); lra).
  apply Rmult_le_reg_l with (r1 - r0); [lra|]. unfold step_gain in *. lra.
Qed.

(* Pinsker's inequality, at h = tanh s. *)
Lemma log_gain s : 0 < s -> exists h, 0 < h < 1 /\ h <= s /\ s ^ 2 <= s * (ln (1 + h) - ln (1 - h)) + ln (1 + h) + ln (1 - h).
Proof.
  intros S. pose proof (proj2 (exp_signs (2 * s)) ltac:(lra)) as E. set (h := (exp (2 * s) - 1) / (exp (2 * s) + 1)).
  assert (Eh : h * (exp (2 * s) + 1) = exp (2 * s) - 1) by (unfold h; field; lra). clearbody h. assert (H : 0 < h < 1) by nra.
  set (l t := (ln (1 + t) - ln (1 - t)) / 2). assert (L : l h = s).
  { unfold l. replace (1 + h) with (exp (2 * s) * (1 - h)) by lra. rewrite ln_mult, ln_exp; lra. }
  assert (Z : ln (1 + 0) = 0 /\ ln (1 - 0) = 0) by (rewrite Rplus_0_r, Rminus_0_r, ln_1; lra).
  assert (Over : forall t, 0 <= t < 1 -> t <= l t).
  { intros t T. enough (l 0 - 0 <= l t - t) by (unfold l in *; lra). apply (rises_by_slope (fun t => l t - t) (fun t => t ^ 2 / ((1 + t) * (1 - t)))); [lra|].
    intros z ?. split; [unfold l; auto_derive; [|field]; lra | apply Rdiv_le_0_compat; nra]. }
  exists h. parts; try lra; [rewrite <- L; apply Over; lra|].
  enough (l 0 ^ 2 + ln (1 + 0) + ln (1 - 0) <= l h ^ 2 + ln (1 + h) + ln (1 - h)) by (rewrite <- L; unfold l in *; nra).
  apply (rises_by_slope (fun t => l t ^ 2 + ln (1 + t) + ln (1 - t)) (fun t => 2 * (l t - t) / ((1 + t) * (1 - t)))); [lra|].
  intros z ?. specialize (Over z ltac:(lra)). split; [unfold l, Rminus; auto_derive; [|field]; lra | apply Rdiv_le_0_compat; nra].
Qed.

(* On (t0, t1) the terms fall as fast as - a ln t, and bend no more than - b ln t. *)
Lemma stretch {psi dpsi ddpsi phi dphi ddphi} c M x0 x1 r1 (t0 t1 : R) top h a b : curved psi dpsi ddpsi phi dphi ddphi ->
  (forall x, x0 < x <= x1 -> 0 < M x <= top) -> 0 <= x0 /\ x1 <= 1 / 2 /\ 0 < h <= 1 /\ 0 <= t0 <= x0 * (1 - h) /\ x1 * (1 + h) <= t1 <= 1 ->
  0 < a -> 0 < b -> 4 * c * b <= a ^ 2 -> h = 1 \/ top * r1 * a < b * h ->
  (forall t, between t0 t1 t -> 0 <= - (t * dpsi t) - a) -> (forall t, between t0 t1 t -> 0 <= b - t ^ 2 * (top * ddpsi t + ddphi t)) ->
  answered psi phi c M x0 x1 0 r1.
Proof.
  intros C Top (X0 & X1 & H & T0 & T1) A B Enough Short Falls Bends x r X R. specialize (Top x X). set (g := 2 * M x * r).
  assert (G : 0 < g <= 2 * top * r1) by (unfold g; nra). clearbody g. set (s := g * a / (2 * b)). assert (Es : g * a = 2 * b * s) by (unfold s; field; lra).
  clearbody s. assert (Sp : 0 < s) by nra. destruct (log_gain s Sp) as (u & U & Us & Log).
  assert (Uh : u < h) by (destruct Short; [lra|]; clear - H0 G Es Us A B; nra). exists (u * x). assert (V : 0 <= u * x < x) by (clear - U X X0; nra).
  split; trivial. refine (Rle_trans _ _ _ _ (step_gain_le x (M x) top g _ C V ltac:(lra) ltac:(lra))).
  assert (Lo : t0 < x - u * x) by (clear - T0 X X0 Uh H; nra). assert (Hi : x + u * x < t1) by (clear - T1 X X0 Uh U; nra).
  destruct C as (P1 & P2 & F1 & F2 & _). assert (Sub : forall f d, smooth (between 0 1) f d -> smooth (between t0 t1) f d) by (intros f d F t ?; apply F; ranges).
  assert (L1 : smooth (between t0 t1) ln Rinv) by (intros t ?; apply smooth_ln; ranges).
  assert (L2 : smooth (between t0 t1) Rinv (fun t => - / t ^ 2)) by (intros t ?; apply smooth_inverse; ranges).
  assert (Mix : forall k l m {f d g e h i}, smooth (between t0 t1) f d -> smooth (between t0 t1) g e -> smooth (between t0 t1) h i ->
    smooth (between t0 t1) (fun t => k * f t + l * g t + m * h t) (fun t => k * d t + l * e t + m * i t)).
  { intros k l m f1 d1 f2 d2 f3 d3 S1 S2 S3. pose (Times k f d (S : smooth (between t0 t1) f d) := smooth_times (smooth_constant _ k) S).
    apply (smooth_ext (smooth_plus (smooth_plus (Times k _ _ S1) (Times l _ _ S2)) (Times m _ _ S3))). intros. lra. }
  assert (Odd : -1 * psi (x - u * x) + 0 * phi (x - u * x) + - a * ln (x - u * x) <= -1 * psi (x + u * x) + 0 * phi (x + u * x) + - a * ln (x + u * x)).
  { apply (rises_inside (Mix (-1) 0 (- a) _ _ _ _ _ _ (Sub _ _ P1) (Sub _ _ F1) L1)); try (clear - Lo Hi V; ranges).
    intros t T. specialize (Falls t T). assert (0 < t) by (clear - T T0; ranges). apply Rmult_le_reg_l with t; trivial. field_simplify; lra. }
  assert (Even := fun P => supports_middle x (u * x) (supports_by_bend (Mix (- top) (-1) (- b) _ _ _ _ _ _ (Sub _ _ P1) (Sub _ _ F1) L1)
    (Mix (- top) (-1) (- b) _ _ _ _ _ _ (Sub _ _ P2) (Sub _ _ F2) L2) P) ltac:(clear - Lo Hi V; ranges) ltac:(clear - Lo Hi V; ranges) ltac:(clear - Lo Hi V; ranges)).
  cbv beta in Even. lapply Even; [clear Even; intros Even|].
  2: { intros t T. specialize (Bends t T). assert (Tp : 0 < t) by (clear - T T0; ranges). apply Rmult_le_reg_l with (t ^ 2); [clear - Tp; nra|]. field_simplify; lra. }
  assert (Up : ln (x + u * x) = ln x + ln (1 + u)) by (rewrite <- ln_mult by lra; f_equal; lra).
  assert (Down : ln (x - u * x) = ln x + ln (1 - u)) by (rewrite <- ln_mult by lra; f_equal; lra). rewrite Up, Down in *.
  apply (Rmult_le_compat_l g) in Odd; [|lra]. apply (Rmult_le_compat_l b) in Log; [|lra].
  assert (Z : c * g ^ 2 <= b * s ^ 2).
  { apply Rmult_le_reg_l with (4 * b); [lra|]. replace (4 * b * (b * s ^ 2)) with ((g * a) ^ 2) by (rewrite Es; lra). clear - Enough. nra. }
  pose proof (f_equal (fun z => z * (ln (1 + u) - ln (1 - u))) Es) as Y. cbv beta in Y. unfold step_gain. clear - Odd Even Log Z Y. lra.
Qed.

(* phi is constant, and - t psi'(t) rises. *)
Definition levered (dpsi phi : R -> R) := (forall t z, phi t = phi z) /\ rises (between 0 (1 / 2)) (fun t => t * - dpsi t).

Lemma levered_intro {psi dpsi ddpsi phi dphi ddphi} : curved psi dpsi ddpsi phi dphi ddphi -> (forall t z, phi t = phi z) ->
  (forall t, between 0 (1 / 2) t -> 0 <= - dpsi t - t * ddpsi t) -> levered dpsi phi.
Proof.
  intros (_ & F & _) C P. split; trivial. assert (G : smooth (between 0 (1 / 2)) dpsi ddpsi) by (intros t T; apply F; ranges).
  apply (rises_inside (smooth_times (smooth_variable _) (smooth_negative G))). intros t T. specialize (P t T). lra.
Qed.

(* Low ties, whose mean is no more than the tie. *)
Lemma low_ties {psi dpsi ddpsi phi dphi ddphi} c x1 (t1 : R) h k a b : curved psi dpsi ddpsi phi dphi ddphi -> levered dpsi phi ->
  0 < h < 1 /\ 1 + h <= k * (1 - h) /\ x1 * (1 + h) < t1 <= 1 / 2 /\ 0 <= b /\ h * b * k <= 1 -> 2 * c <= h * a * (1 - h * b * k) ->
  0 <= - dpsi t1 - a -> (forall t, between 0 t1 t -> 0 <= - (b * dpsi t) - t * ddpsi t) ->
  answered psi phi c (fun x => x) 0 x1 0 1.
Proof.
  intros C [Flat Lever] (H & Kk & T1 & B & Room) Enough Falls Bends x r X R. pose proof (proj1 (curved_supports C)) as S. destruct C as (_ & F & _ & _ & Signs).
  set (g := 2 * x * r). assert (G : 0 < g <= 2 * x) by (unfold g; nra). clearbody g. set (v := h * g / 2).
  assert (V : 0 < v <= h * x /\ v <= g / 2 /\ v < x /\ x + v < t1) by (unfold v; clear - G H X T1; nra). exists v. split; [lra|].
  destruct (mean_between (x - v) (x + v) F) as (t & T & I & E); try ranges. destruct (Signs t I) as (Neg & Pos & _).
  specialize (Lever t (x + v) ltac:(ranges) ltac:(ranges) ltac:(lra)). specialize (Bends t ltac:(ranges)).
  pose proof (supports_rises S (x + v) t1 ltac:(ranges) ltac:(ranges) ltac:(lra)) as Flatter.
  pose proof (proj1 (Signs (x + v) ltac:(ranges))) as Neg2. cbv beta in Lever.
  pose proof (Rmult_le_compat_l (x + g / 2) _ _ ltac:(lra) (S (x + v) x ltac:(ranges) ltac:(ranges))) as Up.
  pose proof (Rmult_le_compat_l (x - g / 2) _ _ ltac:(lra) (S (x - v) x ltac:(ranges) ltac:(ranges))) as Down.
  unfold step_gain. rewrite (Flat (x + v) x), (Flat (x - v) x). replace (dpsi (x - v)) with (dpsi (x + v) - 2 * v * ddpsi t) in Down by lra.
  assert (K1 : x + v <= k * t) by (assert (0 < k) by (clear - H Kk; nra); assert (x * (1 - h) <= t) by lra; clear - H0 H1 Kk X V; nra).
  assert (K2 : - dpsi t <= k * - dpsi (x + v)) by (apply Rmult_le_reg_l with t; [lra | clear - K1 Lever Neg2; nra]).
  assert (K3 : (x - g / 2) * ddpsi t <= b * k * - dpsi (x + v)) by (clear - K2 Bends Pos B T V; nra).
  apply (Rmult_le_compat_l (2 * v ^ 2)) in K3; [|clear; nra].
  assert (K4 : 2 * c <= h * (1 - h * b * k) * - dpsi (x + v)) by (assert (0 <= h * (1 - h * b * k)) by (apply Rmult_le_pos; lra); clear - H0 Enough Falls Flatter; nra).
  apply (Rmult_le_compat_l (g ^ 2)) in K4; [|clear; nra]. clear - Up Down K3 K4. unfold v in *. lra.
Qed.

(* A tie under the mean is raised to it, while the other coordinates shrink. *)
Lemma raise_tie {K psi dpsi ddpsi phi dphi ddphi} p x a b t : curved psi dpsi ddpsi phi dphi ddphi -> levered dpsi phi -> contest K p a b ->
  fits K (between 0 1) (Some 1) x -> tied K x a b t -> 2 * t < p a + p b ->
  exists z, fits K (between 0 1) (Some 1) z /\ terms K psi phi p z <= terms K psi phi p x /\ z a = (p a + p b) / 2 /\ z b = (p a + p b) / 2.
Proof.
  intros C [Flat Lever] (P & A & B & AB & Pp & _ & Two) [X Total] (Ea & Eb & Most) Low. specialize (Total 1 eq_refl).
  pose proof (proj1 (curved_supports C)) as S. pose proof (X a A) as T. rewrite Ea in T. set (m := (p a + p b) / 2). assert (Em : p a + p b = 2 * m) by (unfold m; lra).
  clearbody m. assert (M : m < 1 / 2).
  { apply Rnot_le_lt. intros Full. enough (Z : sum (classes K) (fun k => moved x a b 0 0 k) <= sum (classes K) (fun _ => 0)).
    { rewrite (sum_moved K (fun _ t => t)), sum_constant in Z by trivial. change (fun k => x k) with x in Z. lra. }
    apply sum_le_below. intros k I. unfold moved. destruct (Nat.eqb_spec a k), (Nat.eqb_spec b k); try lra.
    pose proof (two_shares K (fun j => moved p a b (2 * m) 0 j) a k A I n) as Z. rewrite (sum_moved K (fun _ t => t)) in Z by trivial.
    change (fun k => p k) with p in Z. rewrite (proj2 P) in Z. unfold moved in Z. rewrite Nat.eqb_refl in Z.
    destruct (Nat.eqb_spec a k), (Nat.eqb_spec b k); try easy. pose proof (Pp k I). lapply Z; [lra|].
    intros j J. specialize (Pp j J). repeat destruct (_ =? _); ranges. }
  set (r := (1 - 2 * m) / (1 - 2 * t)). assert (Er : r * (1 - 2 * t) = 1 - 2 * m) by (unfold r; field; lra). clearbody r. assert (Rr : 0 < r < 1) by nra.
  set (over := m * - dpsi m * ((1 - r) / r)). exists (moved (fun k => r * x k) a b m m).
  assert (Small : forall k, (k < K)%nat -> 0 < r * x k < m) by (intros k I; specialize (Most k I); destruct (X k I) as [Z _]; simpl in Z; nra).
  parts; try (unfold moved; rewrite Nat.eqb_refl; now try destruct (_ =? _)).
  - split; [intros k I; specialize (Small k I); unfold moved; repeat destruct (_ =? _); ranges|]. intros ? [= <-].
    etransitivity; [apply (sum_moved K (fun _ t => t)); trivial|]. cbv beta. rewrite sum_scaled, Total, Ea, Eb. lra.
  - apply Rle_trans with (terms K psi phi p x + sum (classes K) (fun k => p k * moved (fun _ => over) a b (dpsi m * (m - t)) (dpsi m * (m - t)) k)).
    + unfold terms. rewrite <- sum_plus. apply sum_le_below. intros k I. rewrite (Flat _ (x k)). pose proof (Pp k I) as Pk.
      enough (Z : psi (moved (fun k => r * x k) a b m m k) <= psi (x k) + moved (fun _ => over) a b (dpsi m * (m - t)) (dpsi m * (m - t)) k) by (clear - Z Pk; nra).
      pose proof (S m t ltac:(ranges) T). unfold moved. destruct (Nat.eqb_spec a k) as [<- | _]; [rewrite Ea; lra|].
      destruct (Nat.eqb_spec b k) as [<- | _]; [rewrite Eb; lra|]. specialize (Small k I).
      specialize (S (r * x k) (x k) ltac:(ranges) (X k I)). specialize (Lever (r * x k) m ltac:(ranges) ltac:(ranges) ltac:(lra)).
      apply (Rmult_le_compat_r ((1 - r) / r)) in Lever; [|apply Rdiv_le_0_compat; lra]. fold over in Lever.
      replace (r * x k * _ * _) with (- dpsi (r * x k) * (x k - r * x k)) in Lever by (field; lra). lra.
    + rewrite (sum_moved K (fun k z => p k * z)), (sum_ext _ _ (fun k => over * p k)), sum_scaled, (proj2 P) by (trivial; intros; lra).
      assert (Z : over * (1 - 2 * m) = 2 * m * - dpsi m * (m - t)).
      { unfold over. rewrite <- Er. replace (m - t) with ((1 - r) * (1 - 2 * t) / 2) by lra. field. lra. }
      replace (p a) with (2 * m - p b) by lra. lra.
Qed.

Lemma simplex_tie {K psi dpsi ddpsi phi dphi ddphi} p s a b : separable K (between 0 1) (Some 1) psi phi -> curved psi dpsi ddpsi phi dphi ddphi ->
  contest K p a b -> scores K s -> (forall k, (k < K)%nat -> s k <= s a) ->
  exists x t, fits K (between 0 1) (Some 1) x /\ terms K psi phi p x <= risk K s p /\ tied K x a b t.
Proof.
  intros Sep C. destruct (curved_supports C) as [S1 S2]. apply (tie_at_top p s a b Sep).
  - intros y z Y Z L. specialize (S1 z y Z Y). destruct C as (_ & _ & _ & _ & Signs). specialize (Signs z Z). nra.
  - exact (supports_bowed S2).
  - intros y z Y Z. generalize (supports_bowed S1 y z Y Z) (supports_bowed S2 y z Y Z). lra.
Qed.

Lemma tie_parted {K psi phi} p x a b t : separable K (between 0 1) (Some 1) psi phi -> admissible K -> contest K p a b ->
  fits K (between 0 1) (Some 1) x -> x a = t -> x b = t ->
  0 < t <= 1 / 2 /\ forall v, 0 <= v < t -> step_gain psi phi t ((p a + p b) / 2) (p b - p a) v <= terms K psi phi p x - least_risk K p.
Proof.
  intros Sep Adm (P & A & B & AB & _) X Ea Eb. pose proof (proj1 X a A).
  pose proof (two_shares K x a b A B AB (fun k I => Rlt_le _ _ (proj1 (proj1 X k I)))) as Two. rewrite (proj2 X 1) in Two by trivial.
  split; [ranges|]. intros v V. pose proof (least_le_terms p (moved x a b (t - v) (t + v)) Sep Adm P ltac:(apply fits_moved; trivial; intros; ranges)) as L.
  rewrite terms_moved, Ea, Eb in L by trivial. unfold step_gain. lra.
Qed.

Lemma gains_by_steps {K psi dpsi ddpsi phi dphi ddphi c M} : separable K (between 0 1) (Some 1) psi phi -> admissible K ->
  curved psi dpsi ddpsi phi dphi ddphi -> M = (fun _ => 1 / 2) \/ (M = (fun x => x) /\ levered dpsi phi) ->
  answered psi phi c M 0 (1 / 2) 0 1 -> gains K (fun g => c * g ^ 2).
Proof.
  intros Sep Adm C Mean Steps p s a b P S Top. destruct (simplex_tie p s a b Sep C P S Top) as (x & t & X & L & T).
  pose proof P as (_ & A & _ & _ & Pp & Gap & Two). specialize (Pp a A).
  assert (Z : exists z u, fits K (between 0 1) (Some 1) z /\ terms K psi phi p z <= risk K s p /\ z a = u /\ z b = u /\ (p a + p b) / 2 <= M u).
  { pose proof T as (Ea & Eb & _). destruct Mean as [-> | [-> Lever]]; [|destruct (Rlt_dec (2 * t) (p a + p b)) as [Low | ?]]; try (exists x, t; parts; trivial; lra).
    destruct (raise_tie p x a b t C Lever P X T Low) as (z & ? & ? & ? & ?). exists z, ((p a + p b) / 2). parts; trivial; lra. }
  destruct Z as (z & u & Z & Less & Ea & Eb & Mu). destruct (tie_parted p z a b u Sep Adm P Z Ea Eb) as [U Parted].
  set (r := (p b - p a) / (2 * M u)). assert (Er : 2 * M u * r = p b - p a) by (unfold r; field; lra). clearbody r.
  destruct (Steps u r U ltac:(clear - Er Mu Gap Pp; nra)) as (v & V & Gain). rewrite Er in Gain. specialize (Parted v V).
  pose proof (step_gain_le u _ _ (p b - p a) v C V (proj2 U) Mu). lra.
Qed.

(* If psi is a line, the whole of a tie changes hands. It is at least 1 / K. *)
Lemma gains_by_line {K psi dpsi ddpsi phi dphi ddphi} k c : separable K (between 0 1) (Some 1) psi phi -> admissible K ->
  curved psi dpsi ddpsi phi dphi ddphi -> (forall t, psi t = psi 0 - k * t /\ phi t = phi 0) -> 0 <= c -> 0 <= k - c * number K -> gains K (fun g => c * g).
Proof.
  intros Sep Adm C Line Cp Enough p s a b P S Top. destruct (simplex_tie p s a b Sep C P S Top) as (x & t & X & L & Ea & Eb & Most).
  destruct (tie_parted p x a b t Sep Adm P X Ea Eb) as [T Parted]. destruct P as (_ & _ & _ & _ & _ & Gap & _).
  apply sum_le_below in Most. rewrite sum_constant, (proj2 X 1), INR_IZR_INZ in Most by trivial. fold (number K) in Most.
  set (e := terms K psi phi p x - least_risk K p) in *. assert (Z : (p b - p a) * k * (t - 0) - e <= 0).
  { apply (from_right (fun u => (p b - p a) * k * (t - u) - e) 0 t); [lra | apply (ex_derive_continuous (fun u => (p b - p a) * k * (t - u) - e)); now auto_derive |].
    intros u U. specialize (Parted (t - u) ltac:(lra)). revert Parted. unfold step_gain.
    destruct (Line t) as [-> ->], (Line (t + (t - u))) as [-> ->], (Line (t - (t - u))) as [-> ->]. lra. }
  assert (Y : c <= k * t) by (clear - Most Enough Cp T; nra). apply (Rmult_le_compat_l (p b - p a)) in Y; unfold e in *; lra.
Qed.

Definition pair_risk (f g : R -> R) eps u sign := (1 + eps) / 2 * f (1 - u) + g (1 - u) + sign * ((1 - eps) / 2 * f u + g u).

(* H lies over its tangent at (1 - u, u). *)
Lemma two_class_ceiling {psi dpsi ddpsi phi dphi ddphi} eps u (top : R) : separable 2 (between 0 1) (Some 1) psi phi -> admissible 2 ->
  curved psi dpsi ddpsi phi dphi ddphi -> 0 < eps <= 1 /\ 0 < u < 1 ->
  psi (1 / 2) + 2 * phi (1 / 2) - pair_risk psi phi eps u 1 - pair_risk dpsi dphi eps u (-1) * u <= top ->
  psi (1 / 2) + 2 * phi (1 / 2) - pair_risk psi phi eps u 1 + pair_risk dpsi dphi eps u (-1) * (1 - u) <= top ->
  Rbar_le (delta_max 2 eps) top.
Proof.
  intros Sep Adm C [E U] Left Right. destruct (curved_supports C) as [S1 S2].
  apply (tie_ceiling eps (1 / 2) top Sep Adm E); [split; [intros; ranges | intros ? [= <-]; spell; lra]|]. intros x y X Y T.
  replace y with (1 - x) in * by (specialize (T 1 eq_refl); lra). pose proof (S2 u _ ltac:(ranges) X) as A2. pose proof (S2 (1 - u) _ ltac:(ranges) Y) as B2.
  pose proof (Rmult_le_compat_l ((1 - eps) / 2) _ _ ltac:(lra) (S1 u _ ltac:(ranges) X)) as A1.
  pose proof (Rmult_le_compat_l ((1 + eps) / 2) _ _ ltac:(lra) (S1 (1 - u) _ ltac:(ranges) Y)) as B1.
  assert (Z : psi (1 / 2) + 2 * phi (1 / 2) - pair_risk psi phi eps u 1 + pair_risk dpsi dphi eps u (-1) * (x - u) <= top).
  { destruct X as [X0 X1]. simpl in X0, X1. clear - Left Right X0 X1. destruct (Rle_dec 0 (pair_risk dpsi dphi eps u (-1))); nra. }
  unfold pair_risk in Z. clear - A1 A2 B1 B2 Z. lra.
Qed.

(* If psi is a power, a lower tie is a smaller copy of the tie at 1 / 2. *)
Lemma answered_by_scale {psi phi c x0} w r : answered psi phi c (fun x => x) x0 (1 / 2) 0 1 -> 0 <= c /\ x0 < 1 / 2 /\ r <= 1 ->
  (forall t, psi t = psi 0 + w * power t r) -> (forall t z, phi t = phi z) -> answered psi phi c (fun x => x) 0 (1 / 2) 0 1.
Proof.
  intros Top (C & X0 & R1) Psi Flat x g X G. destruct (Top (1 / 2) g ltac:(lra) G) as (v & V & Gain). exists (2 * x * v). split; [nra|].
  assert (Scale : forall t, 0 < t -> power (2 * x * t) r = power (2 * x) r * power t r).
  { intros t T. rewrite !power_pos, <- exp_plus, ln_mult by nra. f_equal. lra. }
  assert (Large : 2 * x <= power (2 * x) r).
  { rewrite power_pos by lra. rewrite <- (exp_ln (2 * x)) at 1 by lra. apply exp_le. pose proof (ln_le (2 * x) 1 ltac:(lra) ltac:(lra)) as L. rewrite ln_1 in L. nra. }
  assert (E : step_gain psi phi x x (2 * x * g) (2 * x * v) = 2 * x * power (2 * x) r * step_gain psi phi (1 / 2) (1 / 2) (2 * (1 / 2) * g) v).
  { unfold step_gain. rewrite !(Flat (_ + _) 0), !(Flat (_ - _) 0), (Flat x 0), (Flat (1 / 2) 0).
    rewrite (Psi (x - _)), (Psi (x + _)), (Psi x), (Psi (1 / 2 - v)), (Psi (1 / 2 + v)), (Psi (1 / 2)).
    replace (x - 2 * x * v) with (2 * x * (1 / 2 - v)) by lra. replace (x + 2 * x * v) with (2 * x * (1 / 2 + v)) by lra.
    replace (power x r) with (power (2 * x * (1 / 2)) r) by (f_equal; lra). rewrite !Scale by lra. lra. }
  rewrite E. replace (c * (2 * x * g) ^ 2) with (2 * x * (2 * x) * (c * (2 * (1 / 2) * g) ^ 2)) by lra.
  apply Rmult_le_compat; trivial; [clear - X | clear - C | clear - X Large]; nra.
Qed.

(* If psi is a line, equal coordinates lose k eps / K where all classes but one are equally likely. *)
Lemma line_ceiling {K psi phi} k eps (top : R) : (2 <= K)%nat -> separable K (between 0 1) (Some 1) psi phi -> admissible K ->
  (forall t, psi t = psi 0 - k * t /\ phi t = phi 0) -> 0 <= k /\ 0 < eps /\ eps * number K <= 1 + eps /\ k * eps <= top * number K ->
  Rbar_le (delta_max K eps) top.
Proof.
  intros N Sep Adm Line. unfold number. rewrite <- INR_IZR_INZ. intros (Kp & E & Room & Top). destruct (uniform K N) as [U One].
  destruct (proj2 Sep (fun _ => / INR K)) as (s & S & L); [split; trivial; intros; rewrite sum_constant; auto|]. specialize (One 1 eq_refl).
  set (i := / INR K) in *. assert (Ip : 0 < i) by apply U. destruct (some_largest K s (fun _ => True)) as (a & A & _ & Most); [exists 0%nat; split; trivial; lia|].
  set (p y := (1 + eps) * i + - eps * same a y). assert (Pp : forall y, 0 <= p y <= (1 + eps) * i).
  { apply (Rmult_le_compat_r i) in Room; [|lra]. rewrite Rmult_assoc, One in Room. intros y. unfold p, same. destruct (a =? y); lra. }
  assert (P : distribution K p).
  { split; [apply each_below; intros; apply Pp|]. unfold p. rewrite sum_plus, sum_constant, (sum_same K a (fun _ => - eps)) by trivial. generalize (f_equal (Rmult eps) One). lra. }
  apply Rbar_le_trans with (risk K s p - least_risk K p).
  - apply inf_le. exists p, s. parts; trivial. set (b := match a with O => 1%nat | _ => O end). assert (B : (b < K)%nat /\ a <> b) by (destruct a; unfold b; lia).
    exists a, b. parts; try (now apply in_classes); [apply each_below; intros; now apply Most|].
    rewrite regret_as_gap by easy. unfold p, same. rewrite Nat.eqb_refl. destruct (Nat.eqb_spec a b); [easy | lra].
  - assert (Terms : forall x, terms K psi phi p x = psi 0 + INR K * phi 0 - k * sum (classes K) (fun y => p y * x y)).
    { intros x. unfold terms. rewrite (sum_ext _ _ (fun y => psi 0 * p y + - k * (p y * x y) + phi 0)), sum_plus, sum_linear, sum_constant, (proj2 P); [lra|].
      intros y _. destruct (Line (x y)) as [-> ->]. lra. }
    assert (Z : risk K s p <= terms K psi phi p (fun _ => i)).
    { rewrite terms_as_risk by trivial. apply sum_le_below. intros y Y. apply Rmult_le_compat_l; [apply Pp | auto]. }
    rewrite Terms, (sum_ext _ _ (fun y => i * p y)), sum_scaled, (proj2 P) in Z by (intros; lra).
    enough (psi 0 + INR K * phi 0 - k * ((1 + eps) * i * 1) <= least_risk K p).
    { apply (Rmult_le_compat_r i) in Top; [|lra]. rewrite (Rmult_assoc top), One in Top. simpl. lra. }
    apply le_least_risk; trivial. intros r R. destruct (terms_le_risk p r Sep P R) as (x & [X T] & _ & M). refine (Rle_trans _ _ _ _ M). rewrite Terms.
    apply Rplus_le_compat_l, Ropp_le_contravar, Rmult_le_compat_l; trivial. rewrite <- (T 1 eq_refl) at 2. rewrite <- sum_scaled.
    apply sum_le_below. intros y Y. apply Rmult_le_compat_r; [left; apply (X y Y) | apply Pp].
Qed.
