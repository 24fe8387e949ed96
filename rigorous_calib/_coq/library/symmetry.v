(* A loss that names no class has the same excess risk after any relabelling. *)

Definition swap (i j k : nat) := if k =? i then j else if k =? j then i else k.

Ltac swaps := unfold swap in *; repeat match goal with |- context [?a =? ?b] => is_var a; destruct (Nat.eqb_spec a b) end.

Lemma swap_twice i j k : swap i j (swap i j k) = k.
Proof. swaps; congruence. Qed.

Lemma swap_eqb i j a b : (swap i j a =? swap i j b) = (a =? b).
Proof.
  apply Bool.eq_true_iff_eq. rewrite !Nat.eqb_eq. split; [|congruence].
  intros E. now rewrite <- (swap_twice i j a), E, swap_twice.
Qed.

Definition relabels i j l m := Permutation (map (swap i j) l) m.

Lemma relabels_intro i j l m : NoDup l -> NoDup m -> (forall k, In (swap i j k) l <-> In k m) -> relabels i j l m.
Proof.
  intros L M E. apply NoDup_Permutation; trivial.
  - apply FinFun.Injective_map_NoDup; trivial. intros a b X. now rewrite <- (swap_twice i j a), X, swap_twice.
  - intros k. rewrite <- E, in_map_iff. split; [intros (a & <- & ?) | exists (swap i j k)]; now rewrite swap_twice.
Qed.

Lemma relabels_classes K i j : (i < K)%nat -> (j < K)%nat -> relabels i j (classes K) (classes K).
Proof. intros. apply relabels_intro; try apply seq_NoDup. intros. rewrite !in_classes. swaps; lia. Qed.

Lemma relabels_others K i j y : (i < K)%nat -> (j < K)%nat -> relabels i j (others K y) (others K (swap i j y)).
Proof.
  intros. apply relabels_intro; try apply NoDup_filter, seq_NoDup. intros. unfold others.
  rewrite !filter_In, !in_classes, <- (swap_eqb i j k), swap_twice.
  apply and_iff_compat_r. swaps; lia.
Qed.

Lemma sum_relabelled i j l m f g : relabels i j l m -> (forall k, f k = g (swap i j k)) -> sum l f = sum m g.
Proof.
  intros P E. transitivity (sum (map (swap i j) l) g); [clear P; induction l; simpl; congruence|].
  induction P; simpl; lra.
Qed.

Lemma largest_spec l f : l <> [] -> (exists k, In k l /\ largest l f = f k) /\ forall k, In k l -> f k <= largest l f.
Proof.
  induction l as [|a [|b l] IH]; [easy | |]; intros _.
  - simpl. split; [eauto | intuition (subst; lra)].
  - destruct IH as [(k & I & E) B]; [easy|]. change (largest (a :: b :: l) f) with (Rmax (f a) (largest (b :: l) f)). split.
    + apply Rmax_case; [exists a | exists k]; auto using in_eq, in_cons.
    + intros c [<- | C]; [apply Rmax_l | apply Rmax_Rle; auto].
Qed.

Lemma largest_relabelled i j l m f g : relabels i j l m -> (forall k, f k = g (swap i j k)) -> largest l f = largest m g.
Proof.
  intros P E. pose proof (Permutation_length P) as N. destruct l as [|a l], m as [|b m]; try easy.
  destruct (largest_spec (a :: l) f) as [(u & U & Eu) Bf], (largest_spec (b :: m) g) as [(v & V & Ev) Bg]; try easy.
  apply Rle_antisym.
  - rewrite Eu, E. now apply Bg, (Permutation_in _ P), in_map.
  - apply (Permutation_in _ (Permutation_sym P)), in_map_iff in V as (k & <- & I). rewrite Ev, <- E. auto.
Qed.

Lemma each_relabelled i j l m (P : nat -> Prop) : relabels i j l m -> each m P -> each l (fun k => P (swap i j k)).
Proof. rewrite !each_iff. intros X F k I. now apply F, (Permutation_in _ X), in_map. Qed.

Ltac relabel i j :=
  lazymatch goal with
  | |- ?a = ?a => reflexivity
  | |- sum _ _ = _ => apply (sum_relabelled i j); [auto using relabels_classes, relabels_others | intro; relabel i j]
  | |- largest _ _ = _ => apply (largest_relabelled i j); [auto using relabels_classes, relabels_others | intro; relabel i j]
  | |- same _ _ = _ => unfold same; now rewrite swap_eqb
  | |- q _ _ _ = _ => unfold q; relabel i j
  | |- ?f _ _ = ?f _ _ => apply (f_equal2 f); relabel i j
  | |- ?f _ = ?f _ => apply (f_equal f); relabel i j
  | |- _ => reflexivity
  end.

Lemma risk_relabelled K i j s p : (i < K)%nat -> (j < K)%nat ->
  risk K (fun k => s (swap i j k)) (fun k => p (swap i j k)) = risk K s p.
Proof. intros. unfold risk, loss. relabel i j. Qed.

Lemma bounded_relabelled K i j (P : R -> Prop) s : (i < K)%nat -> (j < K)%nat ->
  each (classes K) (fun k => P (s k)) -> each (classes K) (fun k => P (s (swap i j k))).
Proof. intros I J. now apply (each_relabelled i j _ _ (fun k => P (s k))), relabels_classes. Qed.

Lemma scores_relabelled K i j s : (i < K)%nat -> (j < K)%nat -> scores K s -> scores K (fun k => s (swap i j k)).
Proof.
  intros I J. unfold scores. try replace (sum (classes K) (fun k => s (swap i j k))) with (sum (classes K) s) by (symmetry; relabel i j).
  intuition; match goal with E : each _ _ |- _ => exact (each_relabelled i j _ _ _ (relabels_classes K i j I J) E) end.
Qed.

Lemma first_class_suffices K c y : (y < K)%nat -> (forall s, scores K s -> c <= loss K s 0) ->
  forall s, scores K s -> c <= loss K s y.
Proof.
  intros Y B s S. assert (O : (0 < K)%nat) by lia. assert (E : forall z, loss K (fun k => s (swap 0 y k)) z = loss K s (swap 0 y z)).
  { intros. unfold loss. relabel 0%nat y. }
  change y with (swap 0 y 0). rewrite <- E. auto using scores_relabelled.
Qed.

Lemma distribution_relabelled K i j p : (i < K)%nat -> (j < K)%nat -> distribution K p -> distribution K (fun k => p (swap i j k)).
Proof. intros I J [P T]. split; [now apply (bounded_relabelled K i j (Rle 0)) | rewrite <- T; relabel i j]. Qed.

Lemma least_risk_relabelled K i j p : (i < K)%nat -> (j < K)%nat -> least_risk K (fun k => p (swap i j k)) = least_risk K p.
Proof.
  intros I J. apply (f_equal real), Glb_Rbar_eqset. intros r.
  split; intros (s & S & ->); exists (fun k => s (swap i j k)); split; auto using scores_relabelled.
  - rewrite <- (risk_relabelled K i j) by trivial. apply sum_ext. intros. now rewrite swap_twice.
  - now rewrite risk_relabelled.
Qed.

Lemma sum_same K a f : (a < K)%nat -> sum (classes K) (fun y => f y * same a y) = f a.
Proof.
  rewrite <- in_classes. generalize (seq_NoDup K 0 : NoDup (classes K)). unfold same.
  induction 1 as [|k l N _ IH]; simpl; [easy|]. destruct (Nat.eqb_spec a k) as [-> | ?]; [|intros [? | ?]; [congruence | rewrite IH; trivial; lra]].
  intros _. rewrite (sum_ext _ _ (fun y => 0 * f y)), sum_scaled; [lra|].
  intros y Y. destruct (Nat.eqb_spec k y); [congruence | lra].
Qed.

Lemma regret_as_gap K p a b : (a < K)%nat -> (b < K)%nat -> regret K p a b = p b - p a.
Proof.
  intros A B. rewrite <- (sum_same K a p), <- (sum_same K b p) by trivial.
  unfold regret, cost. induction (classes K); simpl; lra.
Qed.

(* It is enough to let class 1 be predicted, and the others be sorted by probability. *)
Lemma sorted_suffices K eps (good : R -> Prop) : (1 < K)%nat -> 0 < eps ->
  (forall p s, distribution K p -> scores K s -> predicts K s 1 -> eps <= regret K p 1 0 ->
     (forall i j, (i < j < K /\ i <> 1 /\ j <> 1)%nat -> p j <= p i) -> good (risk K s p - least_risk K p)) ->
  forall p s, distribution K p -> scores K s -> wrong K eps p s -> good (risk K s p - least_risk K p).
Proof.
  intros K1 E Root.
  set (holds a p s := distribution K p -> scores K s -> predicts K s a ->
    (exists b, (b < K)%nat /\ eps <= p b - p a) -> good (risk K s p - least_risk K p)).
  assert (Swap : forall i j a p s, (i < K)%nat -> (j < K)%nat ->
    holds a (fun k => p (swap i j k)) (fun k => s (swap i j k)) -> holds (swap i j a) p s).
  { intros i j a p s I J F D S P (b & B & G).
    rewrite <- (risk_relabelled K i j), <- (least_risk_relabelled K i j) by trivial.
    apply F; auto using scores_relabelled, distribution_relabelled.
    - exact (each_relabelled i j _ _ _ (relabels_classes K i j I J) P).
    - exists (swap i j b). rewrite swap_twice. split; trivial. swaps; lia. }
  assert (Sort : forall n m p s, (K <= n + m)%nat ->
    (forall i j, (i < m)%nat -> (i < j < K /\ i <> 1 /\ j <> 1)%nat -> p j <= p i) -> holds 1%nat p s).
  { induction n; intros m p s N O.
    - intros D S P (b & B & G). apply Root; trivial; [|intros; apply O; lia].
      rewrite regret_as_gap by lia. destruct b as [|[|b]]; try lra.
      specialize (O 0%nat (Datatypes.S (Datatypes.S b)) ltac:(lia) ltac:(lia)). lra.
    - assert (C : (m = 1 \/ K <= m \/ (m <> 1 /\ m < K))%nat) by lia.
      destruct C as [? | [? | [M1 MK]]]; try (apply (IHn (S m)); [|intros; apply O]; lia).
      assert (L : forall k, In k (filter (fun k => negb (k =? 1)) (seq m (K - m))) <-> (m <= k < K /\ k <> 1)%nat).
      { intros. rewrite filter_In, in_seq, Bool.negb_true_iff, Nat.eqb_neq. lia. }
      destruct (some_least (fun k => - p k) _ m (proj2 (L m) ltac:(lia))) as (t & T & Top). apply L in T.
      replace 1%nat with (swap m t 1) by (unfold swap; destruct (Nat.eqb_spec 1 m), (Nat.eqb_spec 1 t); lia).
      apply Swap; try lia. apply (IHn (S m)); [lia|]. intros i j I J.
      destruct (Nat.eq_dec i m) as [-> | ?].
      + replace (swap m t m) with t by (swaps; lia). apply Ropp_le_cancel, Top, L. swaps; lia.
      + replace (swap m t i) with i by (swaps; lia). apply O; swaps; lia. }
  intros p s D S (a & b & A & B & P & G). apply in_classes in A, B. rewrite regret_as_gap in G by trivial.
  enough (F : holds a p s) by (apply F; eauto).
  change a with (swap 1 a 1). apply Swap; trivial. apply (Sort K 0%nat); intros; lia.
Qed.
