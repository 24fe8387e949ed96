(* Cells of the simplex: docs/rules/cells.md. *)

(* p is a mixture of the vertices V: whatever is linear and holds at each of them holds at p. *)
Definition inside K (V : list (list R)) p :=
  forall z, each V (fun v => 0 <= dot K (vector v) z) -> 0 <= dot K p z.

Lemma dot_shifted K p z m h : dot K p (fun y => z y - m * h y) = dot K p z - m * dot K p h.
Proof. unfold dot. induction (classes K); simpl; lra. Qed.

(* The part of a cell over a cut h has the vertices A over it, and the crossings towards those, B, under it. *)
Lemma inside_cut K V A B W h p : inside K V p -> 0 <= dot K p (vector h) ->
  let height v := dot K (vector v) (vector h) in
  (forall P, each A P -> each B P -> each V P) ->
  each A (fun a => 0 <= height a) /\ each B (fun b => height b < 0) ->
  (forall z, let value v := dot K (vector v) z in each W (fun w => 0 <= value w) ->
     each A (fun a => 0 <= value a) /\
     each B (fun b => each A (fun a => 0 <= height a * value b - height b * value a))) ->
  inside K W p.
Proof.
  intros I P height Split [HA HB] C z Z. destruct (C z Z) as [ZA ZB]. clear C Z.
  set (value v := dot K (vector v) z).
  assert (M : exists m, 0 <= m /\ each A (fun v => m * height v <= value v) /\
                                  each B (fun v => m * height v <= value v)).
  { clear Split. rewrite each_iff in HA, ZA. induction B as [|b B IH].
    - exists 0. split; [lra|]. split; [|exact Logic.I]. apply each_iff. intros a X. specialize (ZA a X). unfold value. lra.
    - destruct HB as [Hb HB], ZB as [Zb ZB], (IH HB ZB) as (m & M & MA & MB). clear IH ZB.
      destruct (Rle_dec (m * height b) (value b)); [now exists m|].
      exists (value b / height b). assert (E : value b / height b * height b = value b) by (field; lra).
      set (k := value b / height b) in *. assert (m < k) by nra. split; [lra|]. split; [|split; [lra|]].
      + rewrite each_iff in *. intros a X. specialize (Zb a X). fold (value a) (value b) in Zb. rewrite <- E in Zb. nra.
      + change (each B (fun v => k * height v <= value v)). change (each B (fun v => height v < 0)) in HB.
        rewrite each_iff in *. intros v X. specialize (HB v X). specialize (MB v X). nra. }
  destruct M as (m & M & MA & MB). specialize (I (fun y => z y - m * vector h y)). rewrite dot_shifted in I.
  enough (0 <= dot K p z - m * dot K p (vector h)) by nra. apply I, each_iff. intros v X. rewrite dot_shifted.
  specialize (Split _ MA MB). rewrite each_iff in Split. specialize (Split v X). unfold value, height in Split. lra.
Qed.

Ltac cut_cell A B h I :=
  apply (inside_cut _ _ A B _ h _ I);
  [ spell; lra | cbv [each fold_right]; tauto | clear; spell; parts; lra
  | clear; intros z; spell; intros Z; parts; lra ].

Ltac whole_simplex D :=
  let z := fresh in intros z; let Z := fresh in intros Z; apply (dot_ge _ _ _ _ D); revert Z; clear; spell; lra.

Lemma inside_ge {K V p} c z : distribution K p -> inside K V p ->
  each V (fun v => 0 <= dot K (vector v) (fun y => z y - c * 1)) -> c <= dot K p z.
Proof.
  intros [_ T] I E. apply I in E. rewrite dot_shifted in E.
  replace (dot K p (fun _ => 1)) with 1 in E; [lra|]. rewrite <- T at 1. apply sum_ext. intros. lra.
Qed.

Lemma inside_nothing K p : distribution K p -> inside K [] p -> False.
Proof.
  intros D V. pose proof (inside_ge 1 (fun _ => 0) D V I) as E. unfold dot in E.
  rewrite (sum_ext _ _ (fun y => 0 * p y)), sum_scaled in E; intros; lra.
Qed.

(* That class y has probability 0 in a cell. *)
Ltac never y D V :=
  generalize (V (fun k => - same k y) ltac:(clear; spell; parts; lra)) (proj1 D); clear; spell; lra.

Lemma regret_between {K V p} lo hi a b : distribution K p -> inside K V p ->
  each V (fun v => 0 <= dot K (vector v) (fun y => cost a y - cost b y - lo * 1)) /\
  each V (fun v => 0 <= dot K (vector v) (fun y => cost b y - cost a y - - hi * 1)) ->
  lo <= regret K p a b <= hi.
Proof.
  intros D I [L U]. apply (inside_ge _ _ D I) in L, U. split; [exact L|].
  enough (regret K p a b = - dot K p (fun y => cost b y - cost a y)) by lra.
  unfold regret, dot. clear. induction (classes K); simpl; lra.
Qed.

Lemma some_least (f : nat -> R) l a : In a l -> exists b, In b l /\ forall k, In k l -> f b <= f k.
Proof.
  revert a. induction l as [|x [|y l] IH]; [easy | |]; intros _ _.
  - exists x. simpl. intuition (subst; lra).
  - destruct (IH y (in_eq _ _)) as (b & B & L). destruct (Rle_dec (f x) (f b)); [exists x | exists b].
    + split; [now left|]. intros k [<- | I]; [|specialize (L k I)]; lra.
    + split; [now right|]. intros k [<- | I]; [lra | auto].
Qed.

Lemma regret_as_costs K p a b : regret K p a b = dot K p (cost a) - dot K p (cost b).
Proof. unfold regret, dot. induction (classes K); simpl; lra. Qed.

(* The regret is largest against a best action. *)
Lemma against_best K eps p s : wrong K eps p s -> exists a b, In a (actions K) /\ In b (actions K) /\
  predicts K s a /\ eps <= regret K p a b /\ each (actions K) (fun k => 0 <= regret K p k b).
Proof.
  intros (a & c & A & C & P & G). destruct (some_least (fun a => dot K p (cost a)) _ _ A) as (b & B & L).
  exists a, b. parts; trivial; [specialize (L c C) | apply each_iff; intros k I; specialize (L k I)];
    rewrite regret_as_costs in *; lra.
Qed.

(* If the scores that beat a level all predict actions with a regret, some nearly best scores are wrong. *)
Lemma outranked K eps p b c : admissible K -> distribution K p -> In b (actions K) -> least_risk K p < c ->
  (forall s a, scores K s -> In a (actions K) -> predicts K s a -> risk K s p < c -> eps <= regret K p a b) ->
  Rbar_le (delta_max_at K eps p) 0.
Proof.
  intros A D B C W. apply inf_near. intros e E. set (level := Rmin c (least_risk K p + e)).
  assert (L : least_risk K p < level <= c /\ level <= least_risk K p + e) by (unfold level, Rmin; destruct Rle_dec; lra).
  destruct (Classical_Prop.classic (exists s, scores K s /\ risk K s p < level)) as [(s & S & N) | N].
  - destruct (some_least (fun a => - decoder K s a) _ _ B) as (a & I & Top).
    assert (P : predicts K s a) by (apply each_iff; intros k X; specialize (Top k X); lra).
    exists (risk K s p - least_risk K p). split; [|lra]. exists s. parts; trivial.
    exists a, b. parts; trivial. apply (W s); trivial; lra.
  - enough (level <= least_risk K p) by lra. apply le_least_risk; trivial. intros s S. apply Rnot_lt_le. eauto.
Qed.
