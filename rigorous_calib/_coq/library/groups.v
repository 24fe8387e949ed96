(* A loss at scores that are equal within groups of classes, at a cost that is free of K. *)

Inductive reduction := Sum | Largest | LogSum.

(* Index 0 is that of the innermost reduction, and the last is y. *)
Inductive formula :=
  | Const (c : R) | Score (i : nat) | Share (i : nat) | Same (i j : nat)
  | Unary (f : R -> R) (a : formula) | Binary (f : R -> R -> R) (a b : formula)
  | Reduce (r : reduction) (skip : option nat) (a : formula).

Definition push (k : nat) (e : nat -> nat) j := match j with O => k | S j => e j end.

Definition reduce (r : reduction) l f :=
  match r with Sum => sum l f | Largest => largest l f | LogSum => ln (sum l (fun k => exp (f k))) end.

Definition but K (skip : option nat) (e : nat -> nat) := match skip with None => classes K | Some i => others K (e i) end.

Fixpoint evaluate K (s : nat -> R) (f : formula) (e : nat -> nat) :=
  match f with
  | Const c => c | Score i => s (e i) | Share i => q K s (e i) | Same i j => same (e i) (e j)
  | Unary f a => f (evaluate K s a e) | Binary f a b => f (evaluate K s a e) (evaluate K s b e)
  | Reduce r skip a => reduce r (but K skip e) (fun k => evaluate K s a (push k e))
  end.

(* G puts w g of the classes l into group g, for each g < n. *)
Definition tallies l (G : nat -> nat) n (w : nat -> Z) := (forall k, In k l -> (G k < n)%nat) /\
  forall f, sum l (fun k => f (G k)) = sum (classes n) (fun g => IZR (w g) * f g).

Definition present n (w : nat -> Z) := filter (fun g => (0 <? w g)%Z) (classes n).

Definition weighed (r : reduction) n (w : nat -> Z) (f : nat -> R) :=
  match r with
  | Sum => sum (present n w) (fun g => IZR (w g) * f g)
  | Largest => largest (present n w) f
  | LogSum => ln (sum (present n w) (fun g => exp (f g + ln (IZR (w g)))))
  end.

Definition fewer (w : nat -> Z) g h := if h =? g then (w h - 1)%Z else w h.

Definition extended {A} (n : nat) (a : A) (f : nat -> A) h := if h =? n then a else f h.

(* The formula at the scores x of n groups. An index takes a class out of its group, into the new group n. *)
Fixpoint pooled (share : R -> R) (f : formula) n w (x : nat -> R) (e : nat -> nat) :=
  match f with
  | Const c => c | Score i => x (e i) | Same i j => same (e i) (e j)
  | Share i => share (x (e i))
  | Unary f a => f (pooled share a n w x e) | Binary f a b => f (pooled share a n w x e) (pooled share b n w x e)
  | Reduce r skip a => weighed r n (match skip with None => w | Some i => fewer w (e i) end) (fun g =>
      pooled share a (S n) (extended n 1%Z (fewer w g)) (extended n (x g) x) (push n (fun j => extended g n (fun h => h) (e j))))
  end.

Definition count_of (counts : list positive) g := Zpos (nth g counts 1%positive).

Definition pooled_loss f counts x g := let n := length counts in
  pooled (fun t => exp (-1 * weighed LogSum n (count_of counts) (fun g => x g + -1 * t)))
    f (S n) (extended n 1%Z (fewer (count_of counts) g)) (extended n (x g) x) (fun _ => n).

Definition over_groups counts (f : nat -> R) := sum (classes (length counts)) (fun g => IZR (count_of counts g) * f g).

Definition pooled_risk f counts (p x : nat -> R) := over_groups counts (fun g => p g * pooled_loss f counts x g).

Lemma tallies_count {l G n w} g : tallies l G n w -> (g < n)%nat ->
  (0 <= w g)%Z /\ ((0 < w g)%Z <-> exists k, In k l /\ G k = g).
Proof.
  intros [_ T] N. specialize (T (same g)). rewrite sum_same in T by trivial.
  enough (0 <= IZR (w g) /\ (0 < IZR (w g) <-> exists k, In k l /\ G k = g)) as [? <-] by (split; [|split]; auto using le_IZR, lt_IZR, IZR_lt).
  rewrite <- T. clear. induction l as [|a l [P IH]]; simpl; [split; [|split; [|intros (? & [] & _)]]; lra|].
  unfold same at 1 3. destruct (Nat.eqb_spec g (G a)); (split; [lra | split]); [eauto | lra | |].
  - intros. destruct (proj1 IH ltac:(lra)) as (k & ? & ?). eauto.
  - intros (k & [-> | ?] & ?); [congruence|]. rewrite Rplus_0_l. apply IH. eauto.
Qed.

Lemma in_present {l G n w} g : tallies l G n w -> In g (present n w) <-> exists k, In k l /\ G k = g.
Proof.
  intros T. unfold present. rewrite filter_In, in_classes, Z.ltb_lt. split; [intros [N W]; now apply (tallies_count g T N)|].
  intros E. assert (N : (g < n)%nat) by (destruct E as (k & I & <-); now apply T). split; trivial. now apply (tallies_count g T N).
Qed.

Lemma reduce_tallied {l G n w} r f v : tallies l G n w -> (forall k, In k l -> f k = v (G k)) -> reduce r l f = weighed r n w v.
Proof.
  intros T E. assert (S : forall v, sum l (fun k => v (G k)) = sum (present n w) (fun g => IZR (w g) * v g)).
  { intros u. rewrite (proj2 T). unfold present. assert (P : each (classes n) (fun g => (0 <= w g)%Z)).
    { apply each_iff. intros g I. apply in_classes in I. apply (tallies_count g T I). }
    clear T. induction (classes n) as [|g m IH]; simpl; trivial. destruct P as [P Q]. rewrite (IH Q).
    destruct (Z.ltb_spec 0 (w g)); simpl; [|replace (w g) with 0%Z by lia]; lra. }
  destruct r; simpl.
  - rewrite <- S. now apply sum_ext.
  - pose proof (fun g => in_present g T) as P. destruct l as [|a l], (present n w) as [|b m]; trivial.
    + destruct (proj1 (P b) (in_eq _ _)) as (? & [] & _).
    + destruct (proj2 (P (G a))). eauto using in_eq.
    + destruct (largest_spec (a :: l) f) as [(k & I & ->) Bf], (largest_spec (b :: m) v) as [(g & J & ->) Bv]; try easy.
      apply P in J as (j & J & <-). destruct (largest_spec (a :: l) f) as [_ _]; [easy|].
      apply Rle_antisym; [rewrite E by trivial; apply Bv, P; eauto | rewrite <- E; auto].
  - f_equal. rewrite (sum_ext _ _ (fun k => exp (v (G k)))), (S (fun g => exp (v g))) by (intros; now rewrite E).
    apply sum_ext. intros g I. apply filter_In in I as [_ I]. apply Z.ltb_lt, IZR_lt in I. rewrite exp_plus, exp_ln; lra.
Qed.

Lemma sum_others K y f : (y < K)%nat -> sum (others K y) f = sum (classes K) f - f y.
Proof.
  intros Y. rewrite <- (sum_same K y f Y). unfold others, same. induction (classes K); simpl; [lra|].
  rewrite (Nat.eqb_sym a). destruct (y =? a); simpl; lra.
Qed.

Lemma sum_fewer n w g f : (g < n)%nat ->
  sum (classes n) (fun h => IZR (fewer w g h) * f h) = sum (classes n) (fun h => IZR (w h) * f h) - f g.
Proof.
  intros N. rewrite <- (sum_same n g f N). unfold fewer, same. induction (classes n); simpl; [lra|].
  rewrite (Nat.eqb_sym a). destruct (g =? a); rewrite ?minus_IZR; lra.
Qed.

Lemma tallies_others {K G n w} y : tallies (classes K) G n w -> (y < K)%nat -> tallies (others K y) G n (fewer w (G y)).
Proof.
  intros [B T] Y. split; [intros k I; apply filter_In in I; now apply B|]. intros f.
  rewrite sum_others, sum_fewer, T; trivial. now apply B, in_classes.
Qed.

Lemma sum_last n f : sum (classes (S n)) f = sum (classes n) f + f n.
Proof. unfold classes. rewrite seq_S. simpl. induction (seq 0 n); simpl; lra. Qed.

(* The scores s are x in the groups. *)
Definition spread K G n w (s x : nat -> R) := tallies (classes K) G n w /\ forall k, (k < K)%nat -> s k = x (G k).

Lemma spread_named {K G n w s x} y : spread K G n w s x -> (y < K)%nat ->
  spread K (extended y n G) (S n) (extended n 1%Z (fewer w (G y))) s (extended n (x (G y)) x) /\
  forall k, (k < K)%nat -> extended y n G k = n <-> k = y.
Proof.
  intros [T X] Y. assert (B : forall k, (k < K)%nat -> (G k < n)%nat) by (intros; now apply T, in_classes).
  split; [split; [split|]|]; unfold extended.
  - intros k I. apply in_classes, B in I. destruct (k =? y); lia.
  - intros f. pose proof (sum_others K y (fun k => f (if k =? y then n else G k)) Y) as E. cbv beta in E.
    rewrite (sum_ext _ _ (fun k => f (G k))), (proj2 (tallies_others y T Y)), Nat.eqb_refl in E.
    + rewrite sum_last, Nat.eqb_refl, (sum_ext (classes n) _ (fun g => IZR (fewer w (G y) g) * f g)); [lra|].
      intros g I. apply in_classes in I. destruct (Nat.eqb_spec g n); [lia | trivial].
    + intros k I. apply filter_In in I as [_ I]. now destruct (k =? y).
  - intros k I. specialize (B k I). destruct (Nat.eqb_spec k y) as [-> | ?]; [rewrite Nat.eqb_refl; auto|].
    destruct (Nat.eqb_spec (G k) n); [lia | auto].
  - intros k I. specialize (B k I). destruct (Nat.eqb_spec k y); lia.
Qed.

Lemma evaluate_pooled K s share f : (forall k, (k < K)%nat -> q K s k = share (s k)) -> forall G n w x c e, spread K G n w s x ->
  (forall j, (c j < K)%nat /\ forall k, (k < K)%nat -> G k = e j <-> k = c j) -> evaluate K s f c = pooled share f n w x e.
Proof.
  intros Q. induction f as [| | | | |? ? IHa ? IHb|r skip a IH]; intros G n w x cs e S C; pose proof S as [T X];
    assert (E : forall j, G (cs j) = e j) by (intros j0; destruct (C j0) as [? A]; now apply A); cbn [evaluate pooled].
  - trivial.
  - rewrite <- E. apply X, C.
  - rewrite <- E, <- X by apply C. apply Q, C.
  - unfold same. pose proof (proj2 (C j) _ (proj1 (C i))) as A. rewrite E in A.
    destruct (Nat.eqb_spec (cs i) (cs j)), (Nat.eqb_spec (e i) (e j)); tauto.
  - f_equal. eauto.
  - f_equal; eauto.
  - apply (@reduce_tallied _ G); [destruct skip; [rewrite <- E; apply tallies_others, C|]; trivial|].
    intros k I. assert (N : (k < K)%nat) by (destruct skip; [eapply in_others | apply in_classes]; eauto).
    destruct (spread_named k S N) as [S' New]. apply (IH _ _ _ _ _ _ S'). intros [|j]; [now split|]. simpl.
    destruct (C j) as [J A]. split; trivial. intros m M. pose proof (A m M). pose proof (A k N).
    pose proof (proj1 T m ltac:(now apply in_classes)). pose proof (proj1 T (cs j) ltac:(now apply in_classes)). rewrite E in *.
    unfold extended. destruct (Nat.eqb_spec m k), (Nat.eqb_spec (e j) (G k)); lia.
Qed.

Definition grouping K counts G := tallies (classes K) G (length counts) (count_of counts).

Definition written K f := forall s y, loss K s y = evaluate K s f (fun _ => y).

Lemma some_grouping K counts : Z.of_nat K = fold_right (fun n rest => Zpos n + rest)%Z 0%Z counts -> exists G, grouping K counts G.
Proof.
  unfold grouping, tallies, classes. generalize 0%nat at 1 2. revert K. induction counts as [|n l IH]; intros K a E; cbn [fold_right] in E.
  - replace K with 0%nat by lia. now exists (fun k => k).
  - assert (0 <= fold_right (fun n rest => Zpos n + rest) 0 l)%Z by (clear; induction l; cbn [fold_right]; lia).
    set (m := Pos.to_nat n). destruct (IH (K - m)%nat (a + m)%nat ltac:(lia)) as (G & B & T).
    exists (fun k => if k <? a + m then O else S (G k)). split.
    + intros k I. apply in_seq in I. simpl. destruct (Nat.ltb_spec k (a + m)); [|specialize (B k ltac:(apply in_seq; lia))]; lia.
    + intros f. replace K with (m + (K - m))%nat at 1 by lia. rewrite seq_app.
      assert (A : forall u v g, sum (u ++ v) g = sum u g + sum v g) by (induction u; intros; simpl; rewrite ?IHu; lra).
      assert (M : forall u g, sum (map S u) g = sum u (fun k => g (S k))) by (induction u; intros; simpl; now rewrite ?IHu).
      rewrite A. cbn [length seq]. rewrite <- seq_shift. change (sum (0%nat :: ?u) ?g) with (g O + sum u g). rewrite M. f_equal.
      * rewrite (sum_ext _ _ (fun _ => f O)) by (intros k I; apply in_seq in I; destruct (Nat.ltb_spec k (a + m)); trivial; lia).
        unfold count_of. simpl. rewrite <- positive_nat_Z, <- INR_IZR_INZ. fold m. generalize a. clear.
        induction m; intros; [simpl; lra|]. rewrite S_INR. simpl. rewrite IHm. lra.
      * refine (eq_trans _ (T (fun g => f (S g)))). apply sum_ext. intros k I. apply in_seq in I.
        destruct (Nat.ltb_spec k (a + m)); trivial; lia.
Qed.

Lemma group_member {K counts G} g : grouping K counts G -> (g < length counts)%nat -> exists k, (k < K)%nat /\ G k = g.
Proof. intros T N. destruct (proj1 (proj2 (tallies_count g T N)) eq_refl) as (k & I & E). exists k. now rewrite <- in_classes. Qed.

Lemma risk_pooled {K f counts G} p s x : written K f -> grouping K counts G -> (forall k, (k < K)%nat -> s k = x (G k)) ->
  risk K s (fun k => p (G k)) = pooled_risk f counts p x.
Proof.
  intros W T X. refine (eq_trans _ (proj2 T _)). apply sum_ext. intros y Y. apply in_classes in Y. f_equal. rewrite W.
  destruct (spread_named y (conj T X) Y) as [S New]. refine (evaluate_pooled _ _ _ _ _ _ _ _ _ _ _ S _); [|now split].
  intros k _. rewrite <- (reduce_tallied LogSum (fun j => s j + -1 * s k) _ T); [destruct K; [lia | apply q_as_exp]|].
  intros j J. apply in_classes in J. now rewrite X.
Qed.

(* Each score lies in D, and their sum may be fixed. *)
Definition confined n (add : (nat -> R) -> R) (D : R -> Prop) (total : option R) (x : nat -> R) :=
  each (classes n) (fun k => D (x k)) /\ match total with Some c => add x = c | None => True end.

Lemma confined_pooled {K counts G} D total s x : grouping K counts G -> (forall k, (k < K)%nat -> s k = x (G k)) ->
  confined K (sum (classes K)) D total s <-> confined (length counts) (over_groups counts) D total x.
Proof.
  intros T X. unfold confined. replace (sum (classes K) s) with (over_groups counts x).
  - apply and_iff_compat_r. rewrite !each_iff. split; intros F k I.
    + apply in_classes in I. destruct (group_member k T I) as (j & J & <-). rewrite <- X by trivial. now apply F, in_classes.
    + rewrite X by now apply in_classes. now apply F, in_classes, T.
  - symmetry. refine (eq_trans _ (proj2 T _)). apply sum_ext. intros. now apply X, in_classes.
Qed.

Lemma each_true {A} (l : list A) : each l (fun _ => True).
Proof. now apply each_iff. Qed.

(* Proves that a score set is `confined`, or the converse. *)
Ltac as_confined K := unfold scores, confined; pose proof (each_true (classes K)); tauto.

(* Writes sums and conjunctions over the groups out. *)
Ltac by_groups := cbv [confined pooled_risk over_groups count_of length each sum classes seq fold_right vector nth].

(* Leaves the operations on reals alone. *)
Ltac written_out := match goal with |- ?a = ?b =>
  let c := eval lazy - [Rplus Rminus Rmult Rdiv Ropp Rinv IZR exp ln pow Rmax Rmin Rabs power softplus sigmoid step] in a in
  change (c = b) end.

(* Wrong scores x, equal within the groups, come within u of any scores. Group j is predicted, and group i is better. *)
Lemma grouped_ceiling {K f counts G} D total p i j eps (u : R) : written K f -> grouping K counts G -> admissible K ->
  (forall s, confined K (sum (classes K)) D total s -> scores K s) ->
  (i < length counts /\ j < length counts)%nat ->
  confined (length counts) (over_groups counts) (Rle 0) (Some 1) p /\ eps <= p i - p j ->
  (forall slack, 0 < slack -> exists x, confined (length counts) (over_groups counts) D total x /\
     each (classes (length counts)) (fun g => x g <= x j) /\
     forall s, scores K s -> pooled_risk f counts p x <= risk K s (fun k => p (G k)) + u + slack) ->
  Rbar_le (delta_max K eps) u.
Proof.
  intros W T A Sc [I J] [P E] Near. apply (confined_pooled _ _ (fun k => p (G k)) _ T) in P; trivial.
  destruct (group_member i T I) as (b & B & <-), (group_member j T J) as (a & N & <-).
  apply (delta_max_le _ _ _ _ P), (delta_max_at_le _ _ _ a b (least_risk K (fun k => p (G k)) + u)); try (now apply in_classes).
  - intros slack Pos. destruct (Near slack Pos) as (x & X & Top & L). exists (fun k => x (G k)). parts.
    + apply Sc. now apply (confined_pooled _ _ _ x T).
    + apply each_iff. intros k Y. now apply (proj1 (each_iff _ _) Top), in_classes, T.
    + rewrite (risk_pooled p _ x W T) by trivial.
      enough (pooled_risk f counts p x - u - slack <= least_risk K (fun k => p (G k))) by lra.
      apply le_least_risk; trivial. intros s S. specialize (L s S). lra.
  - now rewrite regret_as_gap.
  - lra.
Qed.

Lemma exp_at_tie t n : 0 < n -> exp (t + -1 * t + ln n) = n.
Proof. intros N. rewrite <- (exp_ln n N) at 2. f_equal. lra. Qed.

Lemma exp_minus_ln t : 0 < t -> exp (-1 * ln t) = / t.
Proof. intros T. rewrite <- (exp_ln t T) at 2. rewrite <- exp_Ropp. f_equal. lra. Qed.
