(* Witnesses that are limits: along a ray, or at the border of an open score set. *)

(* The n-th point of a path. *)
Definition along (start ray inward : R) (n : nat) := start + ray * INR n + inward * / (INR n + 1).

Lemma along_terms n : 0 <= INR n /\ 0 < / (INR n + 1) <= 1.
Proof.
  pose proof (pos_INR n). parts; [trivial | apply Rinv_0_lt_compat; lra|].
  rewrite <- Rinv_1 at 2. apply Rinv_le_contravar; lra.
Qed.

Lemma tends_by_order f (l : Rbar) : is_lim_seq f l <->
  (forall c : R, Rbar_lt c l -> eventually (fun n => c < f n)) /\ (forall c : R, Rbar_lt l c -> eventually (fun n => f n < c)).
Proof.
  split.
  - intros F. split; intros c C; [apply (F (fun t => c < t)), (open_Rbar_gt' l c C) | apply (F (fun t => t < c)), (open_Rbar_lt' l c C)].
  - intros [A B]. apply is_lim_seq_spec. destruct l as [l| |]; simpl in *; auto. intros [e E]. simpl.
    assert (C : l - e < l < l + e) by lra.
    generalize (filter_and _ _ (A _ (proj1 C)) (B _ (proj2 C))). apply filter_imp. intros. apply Rabs_def1; lra.
Qed.

Lemma tends_same {f} g {a} b : is_lim_seq f a -> (forall n, f n = g n) -> a = b -> is_lim_seq g b.
Proof. intros F E <-. now apply (is_lim_seq_ext f). Qed.

Lemma tends_scaled {f a} w b : is_lim_seq f a ->
  match a with
  | Finite x => b = Finite (w * x)
  | _ => (0 < w /\ b = a) \/ (w < 0 /\ b = Rbar_opp a)
  end -> is_lim_seq (fun n => w * f n) b.
Proof.
  intros F B. replace b with (Rbar_mult w a); [now apply is_lim_seq_scal_l|].
  destruct a; [easy | |]; destruct B as [[W ->] | [W ->]]; simpl;
    destruct Rle_dec as [L|]; try destruct Rle_lt_or_eq_dec; trivial; lra.
Qed.

Lemma tends_plus {f g a b} c : is_lim_seq f a -> is_lim_seq g b -> Rbar_plus' a b = Some c -> is_lim_seq (fun n => f n + g n) c.
Proof. apply is_lim_seq_plus. Qed.

Lemma tends_along (a b c : R) (l : Rbar) : (b = 0 /\ l = a) \/ (0 < b /\ l = p_infty) \/ (b < 0 /\ l = m_infty) ->
  is_lim_seq (along a b c) l.
Proof.
  assert (Z : is_lim_seq (fun n => c * / (INR n + 1)) 0).
  { apply (@tends_scaled _ 0); [|f_equal; lra]. apply (is_lim_seq_inv _ p_infty); [|easy].
    exact (tends_plus _ is_lim_seq_INR (is_lim_seq_const 1) eq_refl). }
  intros [[-> ->] | [[B ->] | [B ->]]].
  - apply (tends_same _ _ (tends_plus (a + 0) (is_lim_seq_const a) Z eq_refl)); [intros; unfold along; ring | f_equal; lra].
  - exact (tends_plus _ (tends_plus _ (is_lim_seq_const a) (tends_scaled b p_infty is_lim_seq_INR ltac:(now left)) eq_refl) Z eq_refl).
  - exact (tends_plus _ (tends_plus _ (is_lim_seq_const a) (tends_scaled b m_infty is_lim_seq_INR ltac:(now right)) eq_refl) Z eq_refl).
Qed.

Lemma tends_smooth {D g d f} {a : R} : smooth D g d -> is_lim_seq f a -> D a -> is_lim_seq (fun n => g (f n)) (g a).
Proof. intros G F A. apply is_lim_seq_continuous; trivial. apply continuity_pt_filterlim, (smooth_continuous a G A). Qed.

Lemma tends_exp {f a} : is_lim_seq f a ->
  is_lim_seq (fun n => exp (f n)) (match a with Finite x => Finite (exp x) | p_infty => p_infty | m_infty => Finite 0 end).
Proof.
  intros F. destruct a; [exact (tends_smooth smooth_exp F I) | |];
    apply (filterlim_comp _ _ _ _ _ _ _ _ F); [apply is_lim_exp_p | apply is_lim_exp_m].
Qed.

Lemma tends_ln {f a} : is_lim_seq f a -> Rbar_lt 0 a ->
  is_lim_seq (fun n => ln (f n)) (match a with Finite x => Finite (ln x) | _ => p_infty end).
Proof.
  intros F A. destruct a; [exact (tends_smooth smooth_ln F A) | | easy].
  apply (filterlim_comp _ _ _ _ _ _ _ _ F), is_lim_ln_p.
Qed.

Lemma tends_softplus {f a} : is_lim_seq f a ->
  is_lim_seq (fun n => softplus (f n)) (match a with Finite x => Finite (softplus x) | p_infty => p_infty | m_infty => Finite 0 end).
Proof.
  intros F. destruct a; [exact (tends_smooth smooth_softplus F I) | |].
  - exact (tends_ln (tends_plus _ (is_lim_seq_const 1) (tends_exp F) eq_refl) I).
  - apply (tends_same _ _ (tends_ln (tends_plus _ (is_lim_seq_const 1) (tends_exp F) eq_refl) ltac:(simpl; lra))); trivial.
    now rewrite Rplus_0_r, ln_1.
Qed.

Lemma tends_sigmoid {f a} : is_lim_seq f a ->
  is_lim_seq (fun n => sigmoid (f n)) (Finite (match a with Finite x => sigmoid x | p_infty => 1 | m_infty => 0 end)).
Proof.
  intros F. destruct a; [exact (tends_smooth smooth_sigmoid F I) | |]; apply is_lim_seq_opp in F;
    pose proof (tends_plus _ (is_lim_seq_const 1) (tends_exp F) eq_refl) as G.
  - apply (tends_same _ _ (tends_smooth smooth_inverse G ltac:(cbv beta; lra))); trivial. f_equal. lra.
  - now apply (is_lim_seq_inv _ _ G).
Qed.

Lemma tends_max {f g a b} c : is_lim_seq f a -> is_lim_seq g b ->
  Rbar_le a c /\ Rbar_le b c /\ (Rbar_le c a \/ Rbar_le c b) -> is_lim_seq (fun n => Rmax (f n) (g n)) c.
Proof.
  rewrite !tends_by_order. intros [F1 F2] [G1 G2] (A & B & C). split; intros t T.
  - destruct C as [C | C]; [generalize (F1 t (Rbar_lt_le_trans _ _ _ T C)) | generalize (G1 t (Rbar_lt_le_trans _ _ _ T C))];
      apply filter_imp; intros n; maxima; lra.
  - generalize (filter_and _ _ (F2 t (Rbar_le_lt_trans _ _ _ A T)) (G2 t (Rbar_le_lt_trans _ _ _ B T))).
    apply filter_imp. intros. now apply Rmax_lub_lt.
Qed.

Lemma tends_finite_max {f g} {a b : R} : is_lim_seq f a -> is_lim_seq g b -> is_lim_seq (fun n => Rmax (f n) (g n)) (Rmax a b).
Proof. intros F G. apply (tends_max _ F G). simpl. unfold Rmax. destruct Rle_dec; lra. Qed.

Lemma tends_power_inside p {f} {a : R} : is_lim_seq f a -> 0 < a -> is_lim_seq (fun n => power (f n) p) (signed_power 0 p a).
Proof. intros F A. rewrite <- fractional_power. exact (tends_smooth (smooth_power p _ eq_refl) F A). Qed.

Lemma tends_power_far p l {f} : is_lim_seq f p_infty -> (0 < p /\ l = p_infty) \/ (p < 0 /\ l = Finite 0) ->
  is_lim_seq (fun n => power (f n) p) l.
Proof.
  intros F L. apply is_lim_seq_ext_loc with (fun n => exp (p * ln (f n))).
  - generalize (proj1 (proj1 (tends_by_order _ _) F) 0 I). apply filter_imp. intros. now rewrite power_pos.
  - destruct L as [[P ->] | [P ->]].
    + exact (tends_exp (tends_scaled p p_infty (tends_ln F I) ltac:(now left))).
    + exact (tends_exp (tends_scaled p m_infty (tends_ln F I) ltac:(now right))).
Qed.

Lemma tends_power_left p {f a} : is_lim_seq f a -> Rbar_lt a 0 \/ (Rbar_le a 0 /\ 0 < p) -> is_lim_seq (fun n => power (f n) p) 0.
Proof.
  rewrite !tends_by_order. intros [_ F] A. split; intros c C; simpl in C.
  - apply filter_forall. intros n. pose proof (power_nonneg (f n) p). lra.
  - destruct A as [A | [A P]]; [generalize (F 0 A); apply filter_imp; intros; rewrite power_zero; lra|].
    generalize (F (exp (ln c / p)) (Rbar_le_lt_trans _ 0 (exp _) A (exp_pos _))). apply filter_imp. intros n N.
    unfold power. destruct Rlt_dec as [Pos|]; trivial. apply (ln_increasing _ _ Pos) in N. rewrite ln_exp in N.
    rewrite <- (exp_ln c C). apply exp_increasing. rewrite Rmult_comm. now apply Rlt_div_r.
Qed.

Lemma tends_below {f} {a : R} c : is_lim_seq f a -> a <= c -> forall slack, 0 < slack -> eventually (fun n => f n <= c + slack).
Proof.
  intros F A e E. generalize (proj2 (proj1 (tends_by_order _ _) F) (c + e) ltac:(simpl; lra)). apply filter_imp. intros. lra.
Qed.

Lemma approached K (P : (nat -> R) -> Prop) p (w : nat -> nat -> R) c : distribution K p ->
  (forall n, scores K (w n)) -> (forall n, P (w n)) ->
  each (classes K) (fun y => p y = 0 \/ forall slack, 0 < slack -> eventually (fun n => loss K (w n) y <= c y + slack)) ->
  approaches K P p (dot K p c).
Proof.
  intros D S W C e E.
  assert (V : eventually (fun n => each (classes K) (fun y => p y = 0 \/ loss K (w n) y <= c y - - e * 1))).
  { induction (classes K); [now apply filter_forall|]. destruct C as [C Cl]. apply filter_and; [|exact (IHl Cl)].
    destruct C as [C | C]; [apply filter_forall; auto | generalize (C e E); apply filter_imp; intros; lra]. }
  destruct V as [n V]. exists (w n). parts; trivial. pose proof (risk_le _ _ _ _ D (V n (le_n n))) as B.
  rewrite dot_shifted in B. replace (dot K p (fun _ => 1)) with 1 in B; [lra|].
  rewrite <- (proj2 D) at 1. apply sum_ext. intros. lra.
Qed.
