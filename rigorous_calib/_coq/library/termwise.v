(* The range of a reduction over the classes, from that of its terms. *)

Definition among K (l : list nat) := l <> [] /\ (length l <= K)%nat /\ forall k, In k l -> (k < K)%nat.

Lemma among_classes K : (2 <= K)%nat -> among K (classes K).
Proof. split; [now destruct K|]. split; [unfold classes; now rewrite seq_length | apply in_classes]. Qed.

Lemma among_others K y : (2 <= K)%nat -> among K (others K y).
Proof.
  split; [now apply (but_inhabited K (Some y) (fun k => k))|]. split; [|apply in_others].
  rewrite <- (seq_length K 0) at 2. apply NoDup_incl_length; [apply NoDup_filter, seq_NoDup | apply incl_filter].
Qed.

Lemma each_among {K l} (P : nat -> Prop) : among K l -> (forall k, (k < K)%nat -> P k) -> each l P.
Proof. intros (_ & _ & L) F. apply each_iff. auto. Qed.

Lemma largest_among {K l} (P : R -> Prop) f : among K l -> (forall k, (k < K)%nat -> P (f k)) -> P (largest l f).
Proof. intros (N & _ & L) F. destruct (largest_spec l f N) as [(k & I & ->) _]. auto. Qed.

(* Q n holds of a sum of n terms. *)
Lemma sum_among {K l} (P Q : R -> Prop) (by_count : R -> R -> Prop) f : among K l -> (forall k, (k < K)%nat -> P (f k)) ->
  (forall a, P a -> by_count 1 a) /\ (forall n a b, 1 <= n -> P a -> by_count n b -> by_count (n + 1) (a + b)) /\
  (forall n a, 1 <= n <= number K -> by_count n a -> Q a) -> Q (sum l f).
Proof.
  intros (N & Short & L) F (One & More & Last). assert (E : 1 <= INR (length l) /\ by_count (INR (length l)) (sum l f)).
  { clear Short. induction l as [|a [|b l] IH]; [easy | simpl; rewrite Rplus_0_r; split; [lra | auto using in_eq] |].
    destruct IH; [easy | auto using in_cons |]. change (length (a :: b :: l)) with (S (length (b :: l))). rewrite S_INR.
    split; [lra | apply More; auto using in_eq]. }
  apply Last with (2 := proj2 E). split; [apply E|]. unfold number. rewrite <- INR_IZR_INZ. now apply le_INR.
Qed.

Lemma same_range i j : 0 <= same i j /\ same i j <= 1.
Proof. unfold same. destruct (_ =? _); lra. Qed.

Lemma score_among {K D total s} k : confined K (sum (classes K)) D total s -> (k < K)%nat -> D (s k).
Proof. intros [S _] I. now apply (proj1 (each_iff _ _) S), in_classes. Qed.

Lemma confined_evenly K (D : R -> Prop) total t : D t -> match total with Some c => number K * t = c | None => True end ->
  confined K (sum (classes K)) D total (fun _ => t).
Proof. split; [now apply each_iff|]. now rewrite sum_constant, INR_IZR_INZ. Qed.

Lemma own_le_largest K f y : (y < K)%nat -> f y <= largest (classes K) f.
Proof. intros Y. apply largest_spec; [destruct K; [lia | easy] | now apply in_classes]. Qed.

Lemma own_le_logsumexp K f y : (y < K)%nat -> f y <= ln (sum (classes K) (fun k => exp (f k))).
Proof.
  intros Y. rewrite <- (ln_exp (f y)). apply ln_le; [apply exp_pos|]. apply Rminus_le_0.
  rewrite <- (sum_others K y (fun k => exp (f k)) Y). apply sum_nonneg. left. apply exp_pos.
Qed.
