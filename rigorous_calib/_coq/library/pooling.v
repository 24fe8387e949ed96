(* A convex loss gains by pooling the scores of equal classes: docs/rules/cells.md. *)

Definition blend (l a b : R) := (1 - l) * a + l * b.

(* Where three lists of scores are in the relation D class by class, the values of f are in the relation P. *)
Definition related K (D P : R -> R -> R -> Prop) f := forall s z m e, (forall j, (e j < K)%nat) ->
  (forall k, (k < K)%nat -> D (s k) (z k) (m k)) ->
  P (evaluate K s f e) (evaluate K z f e) (evaluate K m f e).

Lemma related_const {K D} (P : R -> R -> R -> Prop) c : P c c c -> related K D P (Const c).
Proof. now intros ? ?. Qed.

Lemma related_same {K D} (P : R -> R -> R -> Prop) i j : (forall t, 0 <= t <= 1 -> P t t t) -> related K D P (Same i j).
Proof. intros F s z m e _ _. apply F. simpl. unfold same. destruct (_ =? _); lra. Qed.

Lemma related_score {K} {D : R -> R -> R -> Prop} (P : R -> R -> R -> Prop) i : (forall a b c, D a b c -> P a b c) -> related K D P (Score i).
Proof. intros F s z m e E X. apply F, X, E. Qed.

Lemma related_unary {K D P u} (Q : R -> R -> R -> Prop) f : related K D P u ->
  (forall a b c, P a b c -> Q (f a) (f b) (f c)) -> related K D Q (Unary f u).
Proof. intros U F s z m e E X. now apply F, U. Qed.

Lemma related_binary {K D P P' u v} (Q : R -> R -> R -> Prop) f : related K D P u -> related K D P' v ->
  (forall a b c a' b' c', P a b c -> P' a' b' c' -> Q (f a a') (f b b') (f c c')) -> related K D Q (Binary f u v).
Proof. intros U V F s z m e E X. apply F; [now apply U | now apply V]. Qed.

Definition keeps (P : R -> R -> R -> Prop) (f : R -> R -> R) :=
  forall a b c a' b' c', P a b c -> P a' b' c' -> P (f a a') (f b b') (f c c').

Lemma but_inhabited K skip e : (2 <= K)%nat -> but K skip e <> [].
Proof. destruct K as [|[|K]]; try lia. destruct skip as [i|]; [|easy]. simpl. now destruct (e i). Qed.

Lemma related_reduce {K D} {P : R -> R -> R -> Prop} {u} (Q : R -> R -> R -> Prop) r skip : (2 <= K)%nat -> related K D P u ->
  (forall a b c, P a b c -> Q a b c) ->
  keeps Q (match r with Sum => Rplus | Largest => Rmax | LogSum => fun a b => ln (exp a + exp b) end) ->
  related K D Q (Reduce r skip u).
Proof.
  intros N U W Keep s z m e E X. simpl. pose proof (but_inhabited K skip e N) as L.
  assert (Each : each (but K skip e) (fun k => Q (evaluate K s u (push k e)) (evaluate K z u (push k e)) (evaluate K m u (push k e)))).
  { apply each_iff. intros k I. apply W, U; trivial. intros [|j]; [|apply E]. destruct skip; [eapply in_others | apply in_classes]; eauto. }
  assert (One : forall k f, reduce r [k] f = f k) by (intros; destruct r; simpl; rewrite ?Rplus_0_r, ?ln_exp; trivial).
  induction (but K skip e) as [|k [|j l] IH]; [easy | rewrite !One; apply Each |].
  specialize (Keep _ _ _ _ _ _ (proj1 Each) (IH ltac:(easy) (proj2 Each))). destruct r; trivial. cbv [reduce] in *.
  rewrite !exp_ln in Keep; trivial; (apply Rplus_lt_le_0_compat; [apply exp_pos | apply sum_nonneg; left; apply exp_pos]).
Qed.

Lemma chord_of_tangents {k I D f d} (B : bends k I D f d) l a b : 0 <= l <= 1 -> I (blend l a b) -> D a -> D b ->
  k * f (blend l a b) <= k * blend l (f a) (f b).
Proof.
  intros L M A A'. apply (B _ _ M) in A, A'. revert A A'. generalize (f (blend l a b)) (d (blend l a b)). unfold blend. intros.
  apply (Rmult_le_compat_l (1 - l)) in A; [|lra]. apply (Rmult_le_compat_l l) in A'; lra.
Qed.

Lemma blend_le l a b c d : 0 <= l <= 1 -> a <= c -> b <= d -> blend l a b <= blend l c d.
Proof. unfold blend. nra. Qed.

Lemma blend_pos l a b : 0 <= l <= 1 -> 0 < a -> 0 < b -> 0 < blend l a b.
Proof. unfold blend. intros. destruct (Rle_dec a b); nra. Qed.

Lemma chord_exp l a b c : 0 <= l <= 1 /\ c <= blend l a b -> exp c <= blend l (exp a) (exp b).
Proof. intros [L C]. apply exp_le in C. pose proof (chord_of_tangents (bends_exp 1 Rle_0_1) l a b L I I I). lra. Qed.

Lemma chord_softplus l a b c : 0 <= l <= 1 /\ c <= blend l a b -> softplus c <= blend l (softplus a) (softplus b).
Proof. intros [L C]. apply softplus_le in C. pose proof (chord_of_tangents (bends_softplus 1 Rle_0_1) l a b L I I I). lra. Qed.

Lemma chord_ln l a b c : 0 <= l <= 1 /\ 0 < a /\ 0 < b /\ blend l a b <= c -> blend l (ln a) (ln b) <= ln c.
Proof.
  intros (L & A & B & C). pose proof (blend_pos l a b L A B) as M. apply (ln_le _ _ M) in C.
  pose proof (chord_of_tangents (bends_ln (-1) ltac:(lra)) l a b L M A B). lra.
Qed.

Lemma power_le p a b : 0 < p -> a <= b -> power a p <= power b p.
Proof.
  intros P L. destruct (Rlt_dec 0 a); [|rewrite (power_zero a) by lra; apply power_nonneg].
  rewrite !power_pos by lra. apply exp_le, Rmult_le_compat_l; [lra | now apply ln_le].
Qed.

Lemma chord_power p l a b c : 0 <= l <= 1 /\ 1 < p /\ 0 <= a /\ 0 <= b /\ c <= blend l a b -> power c p <= blend l (power a p) (power b p).
Proof.
  intros (L & P & A & B & C). apply (power_le p) in C; [|lra]. assert (0 <= blend l a b) by (unfold blend; nra).
  pose proof (chord_of_tangents (bends_power p (p - 1) 1 ltac:(nra)) l a b L ltac:(cbv beta; lra) ltac:(cbv beta; lra) ltac:(cbv beta; lra)). cbv beta in *. lra.
Qed.

Lemma chord_root p l a b c : 0 <= l <= 1 /\ 0 < p < 1 /\ 0 < a /\ 0 < b /\ blend l a b <= c -> blend l (power a p) (power b p) <= power c p.
Proof.
  intros (L & P & A & B & C). apply (power_le p) in C; [|lra]. pose proof (blend_pos l a b L A B).
  pose proof (chord_of_tangents (bends_power p (p - 1) (-1) ltac:(nra)) l a b L ltac:(now left) ltac:(now left) ltac:(now left)). cbv beta in *. lra.
Qed.

Lemma chord_pole p l a b c : 0 <= l <= 1 /\ p < 0 /\ 0 < a /\ 0 < b /\ blend l a b <= c -> power c p <= blend l (power a p) (power b p).
Proof.
  intros (L & P & A & B & C). pose proof (blend_pos l a b L A B). rewrite !power_pos by lra. apply chord_exp.
  pose proof (chord_ln l a b c ltac:(tauto)). unfold blend in *. nra.
Qed.

Lemma whole_as_power n t : 0 <= t -> t ^ S n = power t (number (S n)).
Proof. intros T. now rewrite (whole_power n _ _ t (conj eq_refl eq_refl)), signed_right. Qed.

Lemma chord_whole n l a b c : 0 <= l <= 1 /\ 0 <= a /\ 0 <= b /\ 0 <= c <= blend l a b -> c ^ S (S n) <= blend l (a ^ S (S n)) (b ^ S (S n)).
Proof. intros C. rewrite !whole_as_power by lra. apply chord_power. pose proof (count_above (S (S n)) ltac:(lia)). lra. Qed.

Lemma chord_abs l a b c : 0 <= l <= 1 /\ c = blend l a b -> Rabs c <= blend l (Rabs a) (Rabs b).
Proof. intros [L ->]. unfold blend, Rabs. repeat destruct Rcase_abs; nra. Qed.

Lemma chord_even n l a b c : 0 <= l <= 1 /\ c = blend l a b -> c ^ (2 * S n) <= blend l (a ^ (2 * S n)) (b ^ (2 * S n)).
Proof.
  intros C. assert (E : forall t, t ^ (2 * S n) = Rabs t ^ S (S (2 * n))).
  { intros. replace (S (S (2 * n))) with (2 * S n)%nat by lia. now rewrite !pow_mult, pow2_abs. }
  rewrite !E. apply chord_whole. pose proof (chord_abs l a b c C). parts; try apply Rabs_pos; lra.
Qed.

Lemma chord_inverse l a b c : 0 <= l <= 1 /\ 0 < a /\ 0 < b /\ blend l a b <= c -> / c <= blend l (/ a) (/ b).
Proof.
  intros C. pose proof (blend_pos l a b). rewrite !reciprocal, !signed_right by lra. apply chord_pole. lra.
Qed.

Lemma chord_max l a b c a' b' c' : 0 <= l <= 1 /\ c <= blend l a b /\ c' <= blend l a' b' -> Rmax c c' <= blend l (Rmax a a') (Rmax b b').
Proof. intros (L & C & C'). apply Rmax_lub; eapply Rle_trans; eauto; apply blend_le; auto using Rmax_l, Rmax_r. Qed.

Lemma chord_min l a b c a' b' c' : 0 <= l <= 1 /\ blend l a b <= c /\ blend l a' b' <= c' -> blend l (Rmin a a') (Rmin b b') <= Rmin c c'.
Proof. intros (L & C & C'). apply Rmin_glb; eapply Rle_trans; [|exact C| |exact C']; apply blend_le; auto using Rmin_l, Rmin_r. Qed.

(* Hoelder's inequality: a sum of log-convex terms is log-convex. *)
Lemma chord_log_sum l a b c a' b' c' : 0 <= l <= 1 /\ 0 < a /\ 0 < b /\ 0 < c /\ 0 < a' /\ 0 < b' /\ 0 < c' /\
  ln c <= blend l (ln a) (ln b) /\ ln c' <= blend l (ln a') (ln b') -> ln (c + c') <= blend l (ln (a + a')) (ln (b + b')).
Proof.
  intros C. set (top := blend l (ln (a + a')) _). rewrite <- (ln_exp top). apply ln_le; [lra|].
  assert (F : forall u v w, 0 < u /\ 0 < v /\ 0 < w /\ ln w <= blend l (ln u) (ln v) -> w / exp top <= blend l (u / (a + a')) (v / (b + b'))).
  { intros u v w X. generalize (chord_exp l (ln u + - ln (a + a')) (ln v + - ln (b + b')) (ln w + - top) ltac:(unfold top, blend in *; lra)).
    now rewrite !exp_plus, !exp_Ropp, !exp_ln by lra. }
  pose proof (F a b c ltac:(tauto)) as F1. pose proof (F a' b' c' ltac:(tauto)) as F2. rewrite <- (Rmult_1_l (exp top)).
  apply Rle_div_l; [apply exp_pos|]. replace 1 with (blend l (a / (a + a')) (b / (b + b')) + blend l (a' / (a + a')) (b' / (b + b'))); [lra|].
  unfold blend. field. lra.
Qed.

Lemma chord_logsumexp l a b c a' b' c' : 0 <= l <= 1 /\ c <= blend l a b /\ c' <= blend l a' b' ->
  ln (exp c + exp c') <= blend l (ln (exp a + exp a')) (ln (exp b + exp b')).
Proof. intros C. apply chord_log_sum. rewrite !ln_exp. parts; try apply exp_pos; lra. Qed.

(* On the way from s to z, which is straight in the coordinates e(score), the risk falls in proportion. *)
Definition sags K (e d : R -> R) := forall p s z, distribution K p -> risk K z p <= risk K s p -> exists rate, 0 < rate /\
  forall l m, 0 <= l <= 1 -> (forall k, m k = d (blend l (e (s k)) (e (z k)))) -> risk K m p <= risk K s p + rate * l * (risk K z p - risk K s p).

Lemma risk_chord K p s z m l : distribution K p -> (forall y, (y < K)%nat -> loss K m y <= blend l (loss K s y) (loss K z y)) ->
  risk K m p <= blend l (risk K s p) (risk K z p).
Proof.
  intros [P _] C. unfold blend, risk in *. rewrite <- sum_linear. apply sum_le. intros y Y.
  pose proof (Rmult_le_compat_l _ _ _ (proj1 (each_iff _ _) P y Y) (C y (proj1 (in_classes _ _) Y))). lra.
Qed.

Lemma sags_in_scores {K f} : written K f ->
  (forall l, 0 <= l <= 1 -> related K (fun a b c => c = blend l a b) (fun a b c => c <= blend l a b) f) -> sags K (fun t => t) (fun t => t).
Proof.
  intros W C p s z P _. exists 1. split; [lra|]. intros l m L M.
  enough (risk K m p <= blend l (risk K s p) (risk K z p)) by (unfold blend in *; lra).
  apply risk_chord; trivial. intros y Y. rewrite !W. now apply (C l L).
Qed.

Lemma sags_in_shares {K f} : (2 <= K)%nat -> (forall s y, loss K s y = evaluate K (q K s) f (fun _ => y)) ->
  (forall l, 0 <= l <= 1 -> related K (fun a b c => c = blend l a b /\ 0 < a < 1 /\ 0 < b < 1 /\ 0 < c < 1) (fun a b c => c <= blend l a b) f) -> sags K exp ln.
Proof.
  intros N W C p s z P Less. destruct K; [lia|]. pose proof (total_pos K s) as A. pose proof (total_pos K z) as B.
  set (a := sum _ _) in A. set (b := sum _ _) in B. exists (b / (a + b)). split; [apply Rdiv_lt_0_compat; lra|]. intros l m L M.
  pose proof (blend_pos l a b L A B) as Z. set (h := l * b / blend l a b).
  assert (H : b / (a + b) * l <= h <= 1).
  { split; [|apply Rle_div_l; unfold blend in *; nra]. replace (_ * l) with (l * b / (a + b)) by lra.
    apply Rmult_le_compat_l; [nra|]. apply Rinv_le_contravar; unfold blend in *; nra. }
  enough (risk (S K) m p <= blend h (risk (S K) s p) (risk (S K) z p)) by (clearbody h; unfold blend in *; nra).
  apply risk_chord; trivial. intros y Y. rewrite !W. apply (C h); [pose proof (Rdiv_lt_0_compat b (a + b)); nra | trivial |].
  intros k I. parts; try (now apply q_proper).
  assert (E : forall k, exp (m k) = blend l (exp (s k)) (exp (z k))) by (intros; rewrite M; auto using exp_ln, blend_pos, exp_pos).
  unfold q. rewrite E, (sum_ext _ _ _ (fun k _ => E k)). unfold h, blend in *. rewrite sum_linear. fold a b. field. lra.
Qed.

(* d undoes e, and the way between two scores stays between them. *)
Definition chart (e d : R -> R) := (forall a, d (e a) = a) /\
  forall l a b, 0 <= l <= 1 -> let c := d (blend l (e a) (e b)) in e c = blend l (e a) (e b) /\ (a <= c <= b \/ b <= c <= a).

Lemma chart_plain : chart (fun t => t) (fun t => t).
Proof. split; trivial. intros l a b L. split; trivial. unfold blend. destruct (Rle_dec a b); [left | right]; nra. Qed.

Lemma chart_exp : chart exp ln.
Proof.
  split; [apply ln_exp|]. intros l a b L. pose proof (blend_pos l _ _ L (exp_pos a) (exp_pos b)) as P. split; [now apply exp_ln|].
  destruct (proj2 (proj2 chart_plain l (exp a) (exp b) L)) as [[X Y] | [X Y]]; [left | right];
    apply ln_le in X, Y; trivial; try apply exp_pos; rewrite ln_exp in X, Y; tauto.
Qed.

(* A set that holds the means and the swaps within groups of its points holds one that is equal within groups. *)
Lemma equalised K (G : nat -> nat) (e : R -> R) (C : (nat -> R) -> Prop) :
  (forall i j s, (i < K)%nat -> (j < K)%nat -> G i = G j -> C s -> C (fun k => s (swap i j k))) ->
  (forall l s z, 0 <= l <= 1 -> C s -> C z -> exists m, C m /\ forall k, e (m k) = blend l (e (s k)) (e (z k))) ->
  forall s, C s -> exists z, C z /\ forall i j, (i < K)%nat -> (j < K)%nat -> G i = G j -> e (z i) = e (z j).
Proof.
  intros Swap Mean s Cs. generalize (le_n K). generalize K at 1 3 4. intros n. induction n as [|n IH]; intros N; [exists s; split; trivial; lia|].
  destruct (IH ltac:(lia)) as (z & Cz & Z). clear IH s Cs.
  destruct (Classical_Prop.classic (exists r, (r < n)%nat /\ G r = G n)) as [(r & R0 & Gr) | None].
  - assert (U : forall t, (t <= n)%nat -> exists u h, C u /\ 0 < h <= 1 /\ forall k,
      (k = n \/ (k < t)%nat /\ G k = G n -> e (u k) = blend h (e (z r)) (e (z n))) /\ (~ (k = n \/ (k < t)%nat /\ G k = G n) -> e (u k) = e (z k))).
    { induction t as [|t IH]; intros T; [exists z, 1; parts; trivial; try lra; split; trivial; intros [-> | ?]; [unfold blend; lra | lia]|].
      destruct (IH ltac:(lia)) as (u & h & Cu & H & U). destruct (Nat.eq_dec (G t) (G n)) as [Gt | ?].
      - assert (L : 0 < h / (1 + h) <= 1) by (split; [apply Rdiv_lt_0_compat | apply Rle_div_l]; lra).
        destruct (Mean (h / (1 + h)) u _ ltac:(lra) Cu (Swap t n z ltac:(lia) N Gt Cz)) as (m & Cm & M).
        exists m, (h / (1 + h)). split; trivial. split; trivial. intros k. rewrite M. destruct (U k) as [In Out]. clear U M IH Swap Mean.
        split; intros X.
        + swaps; subst.
          * rewrite Out, (Z t r) by lia. unfold blend. field. lra.
          * rewrite In, (Z t r) by lia. unfold blend. field. lra.
          * rewrite In, (Z k r) by lia. unfold blend. field. lra.
        + rewrite Out by lia. replace (swap t n k) with k by (swaps; subst; lia). unfold blend. lra.
      - exists u, h. split; trivial. split; trivial. intros k. assert (k = t -> G k = G t) by congruence. split; intros; apply U; lia. }
    destruct (U n (le_n n)) as (u & h & Cu & _ & V). exists u. split; trivial. intros i j I J E.
    assert (i = n -> G i = G n) by congruence. assert (j = n -> G j = G n) by congruence. destruct (Nat.eq_dec (G i) (G n)).
    + rewrite (proj1 (V i)), (proj1 (V j)) by lia. trivial.
    + rewrite (proj2 (V i)), (proj2 (V j)) by lia. apply Z; lia.
  - exists z. split; trivial. intros i j I J E. destruct (Nat.eq_dec i n) as [-> | ?], (Nat.eq_dec j n) as [-> | ?]; trivial;
      [destruct None; exists j | destruct None; exists i | apply Z]; lia.
Qed.

Definition gapless (D : R -> Prop) := forall a b t, D a -> D b -> a <= t <= b -> D t.

Lemma pooling {K f counts G e d} D total p s : written K f -> grouping K counts G -> chart e d -> sags K e d ->
  gapless D -> total = None \/ (forall t, e t = t) -> confined (length counts) (over_groups counts) (Rle 0) (Some 1) p ->
  confined K (sum (classes K)) D total s ->
  exists x, confined (length counts) (over_groups counts) D total x /\ pooled_risk f counts p x <= risk K s (fun k => p (G k)).
Proof.
  intros W T [Back Way] Sags Whole Plain P S. apply (confined_pooled _ _ (fun k => p (G k)) _ T) in P; trivial. set (r k := p (G k)) in *.
  destruct (equalised K G e (fun z => confined K (sum (classes K)) D total z /\ risk K z r <= risk K s r)) with (s := s) as (z & [Z L] & E).
  - intros i j z I J Same [[Z Total] L]. split; [split; [now apply bounded_relabelled|]|].
    + destruct total; trivial. rewrite <- Total. relabel i j.
    + rewrite <- (risk_relabelled K i j z) in L by trivial. refine (Rle_trans _ _ _ (Req_le _ _ _) L).
      apply sum_ext. intros k _. f_equal. unfold r. swaps; congruence.
  - intros l u v L [[U Tu] Lu] [[V Tv] Lv]. exists (fun k => d (blend l (e (u k)) (e (v k)))). split; [split; [split|] | intros; now apply Way].
    + rewrite each_iff in *. intros k I. destruct (proj2 (Way l (u k) (v k) L)); eauto.
    + destruct total; trivial. destruct Plain as [? | Id]; [easy|].
      rewrite (sum_ext _ _ (fun k => (1 - l) * u k + l * v k)), sum_linear, Tu, Tv; [lra|]. intros. now rewrite <- (Id (blend _ _ _)), Back, !Id.
    + destruct (Rle_dec (risk K v r) (risk K u r)) as [C | C].
      * destruct (Sags r u v P C) as (c & Pos & F). apply Rle_trans with (1 := F l _ L (fun _ => eq_refl)). assert (0 <= c * l); nra.
      * destruct (Sags r v u P ltac:(lra)) as (c & Pos & F). eapply Rle_trans; [apply (F (1 - l)); [lra|] | assert (0 <= c * (1 - l)); nra].
        intros. f_equal. unfold blend. lra.
  - split; [trivial | lra].
  - set (x g := z (hd O (filter (fun k => G k =? g) (classes K)))). assert (X : forall k, (k < K)%nat -> z k = x (G k)).
    { intros k I. unfold x. pose proof (fun j => filter_In (fun j => G j =? G k) j (classes K)) as F. destruct (filter _ _) as [|j m].
      - destruct (proj2 (F k)). now rewrite in_classes, Nat.eqb_eq.
      - destruct (proj1 (F j) (in_eq _ _)) as [J Same]. apply in_classes in J. apply Nat.eqb_eq in Same. simpl. now rewrite <- (Back (z j)), (E j k), Back. }
    exists x. rewrite <- (confined_pooled D total z x T X), <- (risk_pooled p z x W T X). now split.
Qed.

Lemma even_nonneg n t : 0 <= t ^ (2 * n).
Proof. rewrite pow_mult. apply pow_le, pow2_ge_0. Qed.
