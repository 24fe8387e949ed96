(* A convex risk is least where it falls in no direction: the rule `sharp` of docs/rules/refutations.md. *)

(* g starts at v, with the speed D to the right. *)
Definition starts (g : R -> R) v D := g 0 = v /\ exists h, is_derive h 0 D /\ h 0 = v /\ at_right 0 (fun r => g r = h r).

Lemma starts_smoothly g D : is_derive g 0 D -> starts g (g 0) D.
Proof. split; trivial. exists g. parts; trivial. now apply filter_forall. Qed.

Lemma starts_constant c : starts (fun _ => c) c 0.
Proof. apply (starts_smoothly (fun _ => c)), (is_derive_const c). Qed.

Lemma starts_unary {g v D} f c : starts g v D -> is_derive f v c -> starts (fun r => f (g r)) (f v) (c * D).
Proof.
  intros (V & h & H & <- & E) F. split; [congruence|]. exists (fun r => f (h r)). parts; trivial.
  - rewrite Rmult_comm. now apply (is_derive_comp f h).
  - revert E. apply filter_imp. congruence.
Qed.

Lemma starts_scaled {g v D} c : starts g v D -> starts (fun r => c * g r) (c * v) (c * D).
Proof. intros G. apply (starts_unary (Rmult c) c G). auto_derive; trivial; lra. Qed.

Lemma starts_plus {g v D h w E} : starts g v D -> starts h w E -> starts (fun r => g r + h r) (v + w) (D + E).
Proof.
  intros (V & a & A & A0 & Ea) (W & b & B & B0 & Eb). split; [congruence|]. exists (fun r => a r + b r).
  parts; [now apply (is_derive_plus a b) | congruence |]. generalize (filter_and _ _ Ea Eb). apply filter_imp. intuition congruence.
Qed.

Lemma starts_times {g v D h w E} : starts g v D -> starts h w E -> starts (fun r => g r * h r) (v * w) (w * D + v * E).
Proof.
  intros (V & a & A & <- & Ea) (W & b & B & <- & Eb). split; [congruence|]. exists (fun r => a r * b r). parts; trivial.
  - rewrite (Rmult_comm _ D). apply (is_derive_mult a b); auto using Rmult_comm.
  - generalize (filter_and _ _ Ea Eb). apply filter_imp. intuition congruence.
Qed.

Lemma starts_same {g v D} h w E : starts g v D -> (forall r, g r = h r) -> v = w -> D = E -> starts h w E.
Proof.
  intros (V & a & A & A0 & Ea) F <- <-. split; [congruence|]. exists a. parts; trivial. revert Ea. apply filter_imp. congruence.
Qed.

Lemma starts_above {g v D} c : starts g v D -> 0 < v \/ (v = 0 /\ c < D) -> at_right 0 (fun r => c * r < g r).
Proof.
  intros (_ & h & H & <- & E) C. enough (N : at_right 0 (fun r => c * r < h r)).
  { generalize (filter_and _ _ E N). apply filter_imp. intros. lra. }
  destruct C as [C | [Z C]].
  - apply filter_le_within. assert (F : continuous (fun r => h r - c * r) 0) by (apply (ex_derive_continuous (fun r => h r - c * r)); auto_derive; now exists D).
    apply (filter_imp (fun r => 0 < h r - c * r)); [intros; lra|]. apply (F (fun t => 0 < t)), open_gt. lra.
  - apply is_derive_Reals in H. destruct (H (D - c) ltac:(lra)) as [delta N]. exists delta. intros r B P.
    change (Rabs (r - 0) < delta) in B. rewrite Rminus_0_r in B. specialize (N r ltac:(lra) B). rewrite Rplus_0_l, Z in N.
    apply Rabs_def2 in N. assert (X : c < (h r - 0) / r) by lra. apply Rlt_div_r in X; lra.
Qed.

Lemma starts_leading {g v D h w E} : starts g v D -> starts h w E -> w < v \/ (w = v /\ E < D) ->
  starts (fun r => Rmax (g r) (h r)) v D.
Proof.
  intros G H C. pose proof (starts_above 0 (starts_plus G (starts_scaled (-1) H)) ltac:(lra)) as L.
  destruct G as (V & a & A & A0 & Ea), H as [W _]. split; [rewrite Rmax_left; lra|]. exists a. parts; trivial.
  generalize (filter_and _ _ Ea L). apply filter_imp. intros. rewrite Rmax_left; lra.
Qed.

Lemma starts_max {g v D h w E} : starts g v D -> starts h w E -> exists F, starts (fun r => Rmax (g r) (h r)) (Rmax v w) F /\
  (w <= v -> D <= F) /\ (v <= w -> E <= F) /\ ((w <= v /\ F = D) \/ (v <= w /\ F = E)).
Proof.
  intros G H. assert (C : (w < v \/ (w = v /\ E < D)) \/ (v < w \/ (v = w /\ D < E)) \/ (w = v /\ E = D)) by lra.
  destruct C as [C | [C | [-> ->]]].
  - exists D. split; [|lra]. rewrite Rmax_left by lra. now apply (starts_leading G H).
  - exists E. split; [|lra]. apply (starts_same _ _ _ (starts_leading H G C)); auto using Rmax_comm. rewrite Rmax_right; lra.
  - exists D. split; [|lra]. destruct G as (V & a & A & A0 & Ea), H as (W & b & B & B0 & Eb). split; [congruence|].
    exists (fun r => Rmax (a r) (b r)). parts; [|congruence | generalize (filter_and _ _ Ea Eb); apply filter_imp; intuition congruence].
    apply is_derive_Reals in A, B. apply is_derive_Reals. intros c C. destruct (A c C) as [[u U] Na], (B c C) as [[u' U'] Nb].
    exists (mkposreal _ (Rmin_pos _ _ U U')). simpl in *. intros r R0 Small. apply Rmin_Rgt in Small as [? ?].
    rewrite A0, B0 in *. rewrite (Rmax_left v v) by lra. apply Rmax_case; auto.
Qed.

Lemma signed_slope l p m r t : m = - l /\ r = p - 1 /\ (t <> 0 \/ 1 < p) -> is_derive (signed_power l p) t (p * signed_power m r t).
Proof.
  intros (-> & -> & C). assert (P : forall t, t <> 0 \/ 1 < p -> is_derive (fun t => power t p) t (p * power t (p - 1))).
  { clear. intros t C. destruct (Rtotal_order t 0) as [T | [-> | T]]; [| |now apply power_slope]; rewrite power_zero, Rmult_0_r by lra.
    - apply is_derive_ext_loc with (fun _ => 0); [|apply (is_derive_const 0)].
      apply (filter_imp (fun t => t < 0)); [intros; rewrite power_zero; lra | now apply open_lt].
    - apply is_derive_Reals. intros c Pos. exists (mkposreal _ (power_positive c (/ (p - 1)) Pos)). simpl. intros h H Small.
      rewrite (power_zero 0), Rplus_0_l by lra. destruct (Rle_dec h 0); [rewrite power_zero by lra; apply Rabs_def1; lra|].
      replace p with (p - 1 + 1) by lra. rewrite power_plus, power_one by lra. replace (_ / h - 0) with (power h (p - 1)) by (field; lra).
      rewrite Rabs_pos_eq in * by (apply power_nonneg || lra). rewrite power_pos in * by lra. apply ln_increasing in Small; [|lra].
      rewrite ln_exp in Small. rewrite <- (exp_ln c Pos). apply exp_increasing. rewrite Rmult_comm. apply Rlt_div_r; lra. }
  unfold signed_power. replace (p * _) with (p * power t (p - 1) + l * (-1 * (p * power (- t) (p - 1)))) by lra.
  apply (is_derive_plus (fun t => power t p)); [now apply P|]. apply (is_derive_scal (fun t => power (- t) p)).
  apply (is_derive_comp (fun t => power t p) Ropp); [apply P; lra | auto_derive; trivial; lra].
Qed.

Lemma ln_slope t : 0 < t -> is_derive ln t (signed_power (-1) (-1) t).
Proof. rewrite <- reciprocal. intros. auto_derive; lra. Qed.

Lemma xlogx_slope t : 0 < t -> is_derive xlogx t (ln t + 1).
Proof. intros. unfold xlogx. auto_derive; [|field]; lra. Qed.

(* Each entry is an argument, its start and its speed. The speeds are measured from any m. *)
Lemma starts_logsumexp m x (l : list ((R -> R) * R * R)) : each (x :: l) (fun x => starts (fst (fst x)) (snd (fst x)) (snd x)) ->
  let top := logsumexp (map (fun x => snd (fst x)) (x :: l)) in
  starts (fun r => logsumexp (map (fun x => fst (fst x) r) (x :: l))) top
    (fold_right (fun x rest => exp (snd (fst x) - top) * (snd x - m) + rest) 0 (x :: l) + m).
Proof.
  intros A top. pose proof (logsumexp_total _ _ : fold_right (fun v rest => exp (v - top) + rest) 0 (map (fun x => snd (fst x)) (x :: l)) = 1) as One.
  set (total l := fold_right (fun u rest => exp u + rest) 0 l).
  assert (P : 0 < total (map (fun x => snd (fst x)) (x :: l))).
  { apply Rplus_lt_le_0_compat; [apply exp_pos|]. clear. induction l as [|a l IH]; simpl; [lra|]. left. apply Rplus_lt_le_0_compat; [apply exp_pos | exact IH]. }
  assert (T : starts (fun r => total (map (fun x => fst (fst x) r) (x :: l))) (total (map (fun x => snd (fst x)) (x :: l)))
    (exp top * (fold_right (fun x rest => exp (snd (fst x) - top) * (snd x - m) + rest) 0 (x :: l) +
                m * fold_right (fun v rest => exp (v - top) + rest) 0 (map (fun x => snd (fst x)) (x :: l))))).
  { clear One P. clearbody top. induction (x :: l) as [|a k IH]; [apply (starts_same _ _ _ (starts_constant 0)); simpl; trivial; lra|].
    apply (starts_same _ _ _ (starts_plus (starts_unary exp _ (proj1 A) (is_derive_exp _)) (IH (proj2 A)))); trivial. simpl.
    replace (exp (snd (fst a))) with (exp top * exp (snd (fst a) - top)); [lra|]. rewrite <- exp_plus. f_equal. lra. }
  apply (starts_same _ _ _ (starts_unary ln _ T (ln_slope _ P))); trivial.
  rewrite One, <- reciprocal. replace (exp top) with (total (map (fun x => snd (fst x)) (x :: l))) by (symmetry; now apply exp_ln).
  generalize dependent (total (map (fun x => snd (fst x)) (x :: l))). intros u U _. rewrite <- Rmult_assoc, Rinv_l; lra.
Qed.

(* The speed of a score that sets out from a towards b. It has the sign of b - a. *)
Definition sets_out (e d : R -> R) (speed : R -> R -> R) := forall a b,
  starts (fun r => d (blend r (e a) (e b))) a (speed a b) /\ (a <= b -> 0 <= speed a b) /\ (b <= a -> speed a b <= 0).

Lemma sets_out_plain : sets_out (fun t => t) (fun t => t) (fun a b => b - a).
Proof.
  intros a b. split; [|lra]. apply (starts_same _ _ _ (starts_smoothly (fun r => blend r a b) (b - a) ltac:(unfold blend; auto_derive; trivial; lra))); trivial.
  unfold blend. lra.
Qed.

Lemma sets_out_exp : sets_out exp ln (fun a b => / exp a * (exp b - exp a)).
Proof.
  intros a b. pose proof (Rinv_0_lt_compat _ (exp_pos a)). split; [|split; intros L; apply exp_le in L; nra].
  apply (starts_same _ _ _ (starts_unary ln _ (proj1 (sets_out_plain (exp a) (exp b))) (ln_slope _ (exp_pos a)))); auto using ln_exp.
  now rewrite <- reciprocal.
Qed.

Lemma least_where_steep {K f counts G e d} p x z V : written K f -> grouping K counts G -> sags K e d ->
  confined (length counts) (over_groups counts) (Rle 0) (Some 1) p ->
  starts (fun r => pooled_risk f counts p (fun g => d (blend r (e (x g)) (e (z g))))) (pooled_risk f counts p x) V -> 0 <= V ->
  pooled_risk f counts p x <= pooled_risk f counts p z.
Proof.
  intros W T Sags P Start Rises. apply (confined_pooled _ _ (fun k => p (G k)) _ T) in P; trivial. apply Rnot_lt_le. intros Less.
  assert (E := fun x => risk_pooled p (fun k => x (G k)) x W T (fun _ _ => eq_refl)).
  destruct (Sags _ (fun k => x (G k)) (fun k => z (G k)) P) as (c & Pos & F); [rewrite !E; lra|]. rewrite !E in F.
  set (fall := c * (pooled_risk f counts p z - pooled_risk f counts p x)). assert (fall < 0) by (unfold fall; nra).
  pose proof (starts_above fall (starts_plus Start (starts_constant (- pooled_risk f counts p x))) ltac:(lra)) as [[u U] N].
  set (r := Rmin (u / 2) 1). assert (R1 : 0 < r <= 1 /\ r < u) by (unfold r, Rmin; destruct Rle_dec; lra).
  specialize (N r ltac:(change (Rabs (r - 0) < u); apply Rabs_def1; lra) ltac:(lra)).
  specialize (F r _ ltac:(lra) (fun _ => eq_refl)). rewrite (E (fun g => d (blend r (e (x g)) (e (z g))))) in F. unfold fall in N. lra.
Qed.

(* A factor c from lo to hi, times a speed that is at least the sum of w e, where each e is at least 0. *)
Lemma times_speed c lo hi D (l : list (R * R * R)) : 0 <= lo /\ lo <= c <= hi ->
  each l (fun x => 0 <= snd x /\ fst (fst x) <= lo * snd (fst x) /\ fst (fst x) <= hi * snd (fst x)) ->
  fold_right (fun x rest => snd (fst x) * snd x + rest) 0 l <= D -> fold_right (fun x rest => fst (fst x) * snd x + rest) 0 l <= c * D.
Proof.
  intros C E L. apply (Rmult_le_compat_l c) in L; [|lra]. apply Rle_trans with (2 := L). clear L.
  induction l as [|[[a w] e] l IH]; simpl in *; [lra|]. destruct E as [E El]. specialize (IH El).
  assert (a <= c * w) by (destruct (Rle_dec 0 w); nra). assert (a * e <= c * w * e) by nra. lra.
Qed.

Ltac by_maxima := repeat match goal with H : context [Rmax _ _] |- _ => revert H end; unfold Rmax; repeat destruct Rle_dec; lra.

Lemma square_slope l t c : (l = 1 /\ c = 2 * t) \/ (l = 0 /\ c = 2 * Rmax t 0) -> is_derive (signed_power l 2) t c.
Proof.
  intros C. replace c with (2 * signed_power (- l) 1 t); [apply signed_slope; lra|]. unfold Rmax in C.
  destruct Rle_dec; [rewrite signed_left | rewrite signed_right]; rewrite ?power_one; try lra; destruct C as [[-> ->] | [-> ->]]; lra.
Qed.
