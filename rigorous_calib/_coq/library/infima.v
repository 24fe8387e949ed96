(* Sums, and bounds on the infima that define H and delta_max. *)

Definition dot K (p z : nat -> R) := sum (classes K) (fun y => p y * z y).

(* Scores with the property P come as near as one likes to a risk of c or less. *)
Definition approaches K (P : (nat -> R) -> Prop) p c :=
  forall slack, 0 < slack -> exists s, scores K s /\ P s /\ risk K s p <= c + slack.

Ltac spelled t :=
  eval cbv [scores distribution risk regret dot actions cost same predicts each sum classes seq
            fold_right vector nth Nat.eqb app] in t.

(* Writes sums and conjunctions over the classes out. *)
Ltac spell := match goal with |- ?G => let G' := spelled G in change G' end.

Ltac spell_in F := let T := type of F in let T' := spelled T in change T' in F.

Ltac parts := repeat match goal with |- _ /\ _ => split | |- True => exact I end.

Ltac listed := cbv [actions classes seq In]; tauto.

Lemma each_iff {A} (l : list A) P : each l P <-> forall k, In k l -> P k.
Proof. induction l; simpl; [tauto|]. rewrite IHl. intuition (subst; auto). Qed.

Lemma in_classes K k : In k (classes K) <-> (k < K)%nat.
Proof. unfold classes. rewrite in_seq. lia. Qed.

Lemma sum_le l f g : (forall k, In k l -> f k <= g k) -> sum l f <= sum l g.
Proof. induction l; simpl; intros F; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_ext l f g : (forall k, In k l -> f k = g k) -> sum l f = sum l g.
Proof. induction l; simpl; intros F; [lra|]. f_equal; auto. Qed.

Lemma sum_linear l a f b g : sum l (fun k => a * f k + b * g k) = a * sum l f + b * sum l g.
Proof. induction l; simpl; lra. Qed.

Lemma sum_scaled l a f : sum l (fun k => a * f k) = a * sum l f.
Proof. induction l; simpl; lra. Qed.

Lemma sum_nonneg l f : (forall k, In k l -> 0 <= f k) -> 0 <= sum l f.
Proof. induction l; simpl; intros F; [lra|]. apply Rplus_le_le_0_compat; auto. Qed.

Lemma dot_ge K p z c : distribution K p -> each (classes K) (fun y => c <= z y) -> c <= dot K p z.
Proof.
  intros [P T] Z. rewrite each_iff in P, Z. replace c with (c * sum (classes K) p) by (rewrite T; lra).
  rewrite <- sum_scaled. apply sum_le. intros k I. specialize (P k I). specialize (Z k I). nra.
Qed.

Lemma inf_le (E : R -> Prop) x : E x -> Rbar_le (Glb_Rbar E) x.
Proof. apply Glb_Rbar_correct. Qed.

Lemma le_inf (E : R -> Prop) (b : Rbar) : (forall x, E x -> Rbar_le b x) -> Rbar_le b (Glb_Rbar E).
Proof. apply Glb_Rbar_correct. Qed.

Lemma inf_near (E : R -> Prop) (c : R) :
  (forall slack, 0 < slack -> exists x, E x /\ x <= c + slack) -> Rbar_le (Glb_Rbar E) c.
Proof.
  intros N. pose proof (inf_le E) as L. destruct (Glb_Rbar E) as [g| |]; simpl in *; trivial.
  - apply le_epsilon. intros e P. destruct (N e P) as (x & X & ?). specialize (L x X). lra.
  - destruct (N 1 Rlt_0_1) as (x & X & _). exact (L x X).
Qed.

Lemma least_risk_finite K p : admissible K -> distribution K p ->
  Finite (least_risk K p) = Glb_Rbar (fun r => exists s, scores K s /\ r = risk K s p).
Proof.
  intros [[s S] [c B]] D. unfold least_risk. set (E := fun r => _).
  assert (U : Rbar_le (Glb_Rbar E) (risk K s p)) by (apply inf_le; now exists s).
  assert (L : Rbar_le c (Glb_Rbar E)).
  { apply le_inf. intros x (t & T & ->). apply dot_ge; trivial.
    specialize (B t T). rewrite each_iff in *. apply B. }
  now destruct (Glb_Rbar E).
Qed.

Lemma least_risk_le K p s : admissible K -> distribution K p -> scores K s ->
  least_risk K p <= risk K s p.
Proof.
  intros A D S. change (Rbar_le (least_risk K p) (risk K s p)).
  rewrite least_risk_finite by trivial. apply inf_le. now exists s.
Qed.

Lemma le_least_risk K p c : admissible K -> distribution K p ->
  (forall s, scores K s -> c <= risk K s p) -> c <= least_risk K p.
Proof.
  intros A D B. change (Rbar_le c (least_risk K p)).
  rewrite least_risk_finite by trivial. apply le_inf. intros x (s & S & ->). now apply B.
Qed.

Lemma least_risk_near K P p c : admissible K -> distribution K p -> approaches K P p c ->
  least_risk K p <= c.
Proof.
  intros A D N. apply le_epsilon. intros e E. destruct (N e E) as (s & S & _ & ?).
  pose proof (least_risk_le K p s A D S). lra.
Qed.

Lemma attained K (P : (nat -> R) -> Prop) p w c : scores K w -> P w -> risk K w p <= c -> approaches K P p c.
Proof. intros S W B e E. exists w. parts; trivial. lra. Qed.

Lemma risk_le K p w c : distribution K p ->
  each (classes K) (fun y => p y = 0 \/ loss K w y <= c y) -> risk K w p <= dot K p c.
Proof.
  intros [P _] C. rewrite each_iff in P, C. apply sum_le. intros y I.
  specialize (P y I). destruct (C y I) as [-> | ?]; nra.
Qed.

Lemma le_delta_max K eps (b : R) :
  (forall p s, distribution K p -> scores K s -> wrong K eps p s -> b <= risk K s p - least_risk K p) ->
  Rbar_le b (delta_max K eps).
Proof. intros B. apply le_inf. intros x (p & s & D & S & W & ->). now apply B. Qed.

Lemma delta_max_nonneg K eps (b : R) : admissible K -> b <= 0 -> Rbar_le b (delta_max K eps).
Proof. intros A B. apply le_delta_max. intros p s D S _. pose proof (least_risk_le K p s A D S). lra. Qed.

Lemma delta_max_at_le K eps p a b c (u : R) : approaches K (fun s => predicts K s a) p c ->
  In a (actions K) -> In b (actions K) -> eps <= regret K p a b -> c - least_risk K p <= u ->
  Rbar_le (delta_max_at K eps p) u.
Proof.
  intros N A B G U. apply inf_near. intros e E. destruct (N e E) as (s & S & P & ?).
  exists (risk K s p - least_risk K p). split; [|lra]. exists s. parts; trivial. now exists a, b.
Qed.

Lemma delta_max_le K eps p u : distribution K p -> Rbar_le (delta_max_at K eps p) u ->
  Rbar_le (delta_max K eps) u.
Proof.
  intros D. apply Rbar_le_trans, le_inf. intros x (s & ? & ? & ?). apply inf_le. now exists p, s.
Qed.

Lemma binary_distribution e : -1 <= e <= 1 -> distribution 2 (vector [(1 + e) / 2; (1 - e) / 2]).
Proof. spell. lra. Qed.

Lemma binary_at_zero : delta_binary 0 = 0.
Proof. unfold delta_binary. rewrite Rplus_0_r, Rminus_0_r. lra. Qed.

(* H is concave, so delta_binary lies under its chords. *)
Lemma binary_chord a b u v e : admissible 2 -> 0 <= u <= e /\ e <= v <= 1 ->
  delta_binary u <= a + b * u -> delta_binary v <= a + b * v -> delta_binary e <= a + b * e.
Proof.
  unfold delta_binary. set (centre := least_risk 2 (vector [1 / 2; 1 / 2])). intros A E U V.
  enough (centre - a - b * e <= least_risk 2 (vector [(1 + e) / 2; (1 - e) / 2])) by lra.
  apply le_least_risk; [trivial | apply binary_distribution; lra |]. intros s S.
  pose proof (least_risk_le 2 _ s A (binary_distribution u ltac:(lra)) S) as Hu.
  pose proof (least_risk_le 2 _ s A (binary_distribution v ltac:(lra)) S) as Hv.
  set (hu := least_risk 2 _) in U, Hu. set (hv := least_risk 2 _) in V, Hv. revert Hu Hv. spell.
  destruct (Rle_dec 0 (loss 2 s 0 - loss 2 s 1 + 2 * b)); nra.
Qed.
