(* entmax is the least of a separable loss over a common shift. *)

Lemma young_plain a b d t : 1 < a -> b * (a - 1) = a -> 0 <= d -> d * t <= power d a / a + (a - 1) * (power t b / a).
Proof.
  intros A B D. pose proof (power_nonneg d a). pose proof (power_nonneg t b). apply Rmult_le_reg_l with a; [lra|].
  replace (a * (_ + _)) with (power d a + (a - 1) * power t b) by (field; lra).
  destruct (Rlt_dec 0 t) as [T | T]; [|assert (d * t <= 0) by nra; nra]. destruct D as [D | <-]; [|nra]. rewrite !power_pos by trivial.
  pose proof (exp_line (d * t) (a * ln d) ltac:(nra)) as X. pose proof (exp_line (d * t) (b * ln t) ltac:(nra)) as Y. rewrite ln_mult in X, Y by trivial.
  apply (Rmult_le_compat_l (a - 1)) in Y; [|lra]. pose proof (f_equal (fun z => d * t * ln t * z) B) as Z. cbv beta in Z. lra.
Qed.

Definition entmax_value K a (s d : nat -> R) :=
  sum (classes K) (fun k => d k * s k) + (1 - sum (classes K) (fun k => power (d k) a)) / (a * (a - 1)).

Definition entmax_dual K a b (s : nat -> R) z := / (a * (a - 1)) + z + sum (classes K) (fun k => power ((a - 1) * (s k - z)) b / a).

Lemma entmax_gap K a b s z d : 1 < a -> sum (classes K) d = 1 -> (a - 1) * (entmax_dual K a b s z - entmax_value K a s d) =
  sum (classes K) (fun k => power (d k) a / a + (a - 1) * (power ((a - 1) * (s k - z)) b / a) - d k * ((a - 1) * (s k - z))).
Proof.
  intros A T. symmetry. rewrite (sum_ext _ _ (fun k => (/ a * power (d k) a + (a - 1) * (power ((a - 1) * (s k - z)) b / a)) + ((1 - a) * (d k * s k) + (a - 1) * z * d k))) by (intros; lra).
  rewrite sum_plus, !sum_linear, T. unfold entmax_dual, entmax_value. field. lra.
Qed.

Lemma entmax_shift K a b (s : nat -> R) : (2 <= K)%nat -> 1 < a -> b * (a - 1) = a ->
  (forall z, entmax (classes K) a s <= entmax_dual K a b s z) /\ exists z, entmax (classes K) a s = entmax_dual K a b s z.
Proof.
  intros N A B. assert (B1 : 0 < b - 1) by nra. set (d z k := power ((a - 1) * (s k - z)) (b - 1)).
  assert (Weak : forall z e, each (classes K) (fun k => 0 <= e k) -> sum (classes K) e = 1 -> entmax_value K a s e <= entmax_dual K a b s z).
  { intros z e P T. apply Rmult_le_reg_l with (a - 1); [lra|]. enough (0 <= (a - 1) * (entmax_dual K a b s z - entmax_value K a s e)) by lra.
    rewrite entmax_gap by trivial. apply sum_nonneg. intros k I. pose proof (young_plain a b (e k) ((a - 1) * (s k - z)) A B (proj1 (each_iff _ _) P k I)). lra. }
  destruct (some_largest K s (fun _ => True)) as (j & J & _ & Top); [exists 0%nat; split; trivial; lia|].
  pose proof (Rinv_0_lt_compat (a - 1) ltac:(lra)). destruct (crossing (fun z => 1 - sum (classes K) (d z)) (s j - / (a - 1)) (s j)) as (z & _ & Z); [lra | | split |].
  - intros z _. apply (continuous_minus (fun _ => 1) (fun z => sum (classes K) (d z))); [apply continuous_const|]. clear - B1.
    induction (classes K) as [|k l IH]; [apply continuous_const|]. apply (continuous_plus (fun z => d z k) (fun z => sum l (d z))); trivial.
    apply (continuous_comp (fun z => (a - 1) * (s k - z)) (fun t => power t (b - 1))); [|now apply unbroken_power].
    apply (ex_derive_continuous (fun z => (a - 1) * (s k - z))). now auto_derive.
  - set (z := s j - _). assert (One : d z j = 1).
    { unfold d, z. replace ((a - 1) * _) with 1 by (field; lra). now rewrite power_pos, ln_1, Rmult_0_r, exp_0 by lra. }
    rewrite <- One at 1. rewrite <- (sum_same K j (d z) J). apply Rle_minus, sum_le. intros k _.
    pose proof (power_nonneg ((a - 1) * (s k - z)) (b - 1)). unfold same, d. destruct (j =? k); lra.
  - rewrite (sum_ext_below _ _ (fun _ => 0)), sum_constant; [lra|]. intros k I. apply power_zero. specialize (Top k I Logic.I). nra.
  - assert (T : sum (classes K) (d z) = 1) by lra. assert (P : each (classes K) (fun k => 0 <= d z k)) by (apply each_iff; intros; apply power_nonneg).
    assert (Tight : entmax_dual K a b s z = entmax_value K a s (d z)).
    { apply Rminus_diag_uniq, Rmult_eq_reg_l with (a - 1); [|lra]. rewrite entmax_gap, (sum_ext _ _ (fun _ => 0)), sum_constant; trivial; [lra|].
      intros k _. unfold d. set (t := (a - 1) * (s k - z)). rewrite power_power. replace ((b - 1) * a) with b by lra.
      replace (power t (b - 1) * t) with (power t b); [field; lra|]. destruct (Rle_dec t 0); [rewrite !power_zero; lra|].
      replace b with (b - 1 + 1) at 1 by lra. rewrite power_plus, power_one; lra. }
    assert (E : entmax (classes K) a s = entmax_dual K a b s z).
    { unfold entmax. rewrite (is_lub_Rbar_unique _ (entmax_dual K a b s z)); trivial. split.
      - intros v (e & ? & ? & ->). now apply Weak.
      - intros u U. apply U. now exists (d z). }
    split; [|now exists z]. intros y. rewrite E, Tight. now apply Weak.
Qed.

Lemma separable_entmax {K} a b (phi : R -> R) : (2 <= K)%nat -> 1 < a /\ b * (a - 1) = a -> (forall t, phi t = power t b / a) ->
  (forall s y, loss K s y = entmax (classes K) a s - s y) -> (forall s, scores K s) ->
  separable K (between m_infty p_infty) None (fun t => / (a * (a - 1)) - t / (a - 1)) phi.
Proof.
  intros N [A B] Phi L Free. split.
  - intros s _. destruct (entmax_shift K a b s N A B) as [_ [z E]]. exists (fun k => (a - 1) * (s k - z)). parts; [easy | intros; nra |].
    intros y _. rewrite L, E, (sum_ext _ _ _ (fun k _ => Phi _)). unfold entmax_dual. right. field. lra.
  - intros x _. exists (fun k => x k / (a - 1)). split; trivial. intros y _. rewrite L.
    generalize (proj1 (entmax_shift K a b (fun k => x k / (a - 1)) N A B) 0). unfold entmax_dual.
    rewrite (sum_ext _ _ (fun k => phi (x k))); [lra|]. intros k _. rewrite Phi. do 2 f_equal. field. lra.
Qed.

Lemma power_of_part t p : power (Rmax 0 t) p = power t p.
Proof. unfold Rmax. destruct Rle_dec; trivial. rewrite !power_zero; lra. Qed.

Lemma power_as_whole n t : Rmax 0 t ^ S n = power t (number (S n)).
Proof. destruct (Rlt_dec 0 t); [rewrite Rmax_right, power_whole | rewrite Rmax_left, power_zero; simpl]; lra. Qed.

Lemma entmax_ceiling a b eps z (top : R) {phi} : separable 2 (between m_infty p_infty) None (fun t => / (a * (a - 1)) - t / (a - 1)) phi ->
  admissible 2 -> 1 < a /\ b * (a - 1) = a /\ 0 < eps <= 1 -> (forall t, phi t = power t b / a) ->
  2 * power z b / a - z / (a - 1) + (power ((1 + eps) / 2) a + power ((1 - eps) / 2) a) / (a * (a - 1)) <= top -> Rbar_le (delta_max 2 eps) top.
Proof.
  intros Sep Adm (A & B & E) Phi Top. apply (tie_ceiling eps z top Sep Adm E); [easy|]. intros u v _ _ _. rewrite !Phi.
  assert (Young : forall d t, 0 <= d -> d * t / (a - 1) <= power d a / (a * (a - 1)) + power t b / a).
  { intros d t D. apply Rle_div_l; [lra|]. refine (Rle_trans _ _ _ (young_plain a b d t A B D) _). right. field. lra. }
  generalize (Young ((1 - eps) / 2) u ltac:(lra)) (Young ((1 + eps) / 2) v ltac:(lra)). lra.
Qed.
