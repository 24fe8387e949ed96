(* A convex function of several arguments is largest at a corner of a box. *)

Definition jointly (g : list R -> R) := forall l (x : list (R * R)), 0 <= l <= 1 ->
  g (map (fun x => blend l (fst x) (snd x)) x) <= blend l (g (map fst x)) (g (map snd x)).

(* Each entry has a slope, an argument, and its two ends. *)
Fixpoint cornered (box : list (R * R * (R * R))) (g : list R -> R) c :=
  match box with
  | [] => g [] <= c
  | (a, _, (lo, hi)) :: rest => cornered rest (fun u => g (lo :: u) + a * lo) c /\ cornered rest (fun u => g (hi :: u) + a * hi) c
  end.

Lemma at_corners box g c : jointly g -> each box (fun x => fst (snd x) <= snd (fst x) <= snd (snd x)) -> cornered box g c ->
  g (map (fun x => snd (fst x)) box) + fold_right (fun x rest => fst (fst x) * snd (fst x) + rest) 0 box <= c.
Proof.
  revert g. induction box as [|[[a t] [lo hi]] rest IH]; simpl; intros g J B C; [lra|]. destruct B as [T B], C as [Lo Hi].
  assert (Fixed : forall v k, jointly (fun u => g (v :: u) + k)).
  { intros v k l x L. generalize (J l ((v, v) :: x) L). simpl. replace (blend l v v) with v; unfold blend; lra. }
  apply IH in Lo, Hi; trivial. set (u := map _ rest) in *. assert (exists l, 0 <= l <= 1 /\ t = blend l lo hi) as (l & L & ->).
  { destruct (Req_dec lo hi); [exists 0; unfold blend; lra|]. exists ((t - lo) / (hi - lo)).
    split; [split; [apply Rdiv_le_0_compat | apply Rle_div_l] | unfold blend; field]; lra. }
  generalize (J l ((lo, hi) :: map (fun v => (v, v)) u) L). simpl. rewrite !map_map. simpl.
  rewrite (map_ext (fun v => blend l v v) (fun v => v)), !map_id by (intros; unfold blend; lra). unfold blend. clear - L Lo Hi. nra.
Qed.

Lemma jointly_scaled {g} w : jointly g -> 0 <= w -> jointly (fun u => w * g u).
Proof. intros J W l x L. specialize (J l x L). unfold blend in *. nra. Qed.

Lemma jointly_logsumexp : jointly logsumexp.
Proof.
  intros l x L. assert (Two : forall a b m, logsumexp (a :: b :: m) = ln (exp a + exp (logsumexp (b :: m)))).
  { intros. rewrite <- (Rminus_0_r (logsumexp (b :: m))), <- logsumexp_shares. unfold logsumexp. generalize (b :: m). intros k. simpl. do 2 f_equal.
    induction k as [|v k IH]; simpl; trivial. now rewrite Rminus_0_r, IH. }
  induction x as [|a [|b m] IH]; [simpl; unfold blend; lra | simpl; rewrite !logsumexp_one; lra |].
  cbn [map] in *. rewrite !Two. apply chord_logsumexp. lra.
Qed.

(* Minkowski's inequality: if two terms have convex roots, so has their sum. *)
Lemma chord_root_sum p r l a b c a' b' c' : 0 <= l <= 1 /\ 0 < r < 1 /\ r * p = 1 /\ 0 <= a /\ 0 <= b /\ 0 <= c /\ 0 <= a' /\ 0 <= b' /\ 0 <= c' /\
  power c r <= blend l (power a r) (power b r) /\ power c' r <= blend l (power a' r) (power b' r) ->
  power (c + c') r <= blend l (power (a + a') r) (power (b + b') r).
Proof.
  intros (L & R1 & RP & X). assert (P : 1 < p) by nra. apply le_epsilon. intros e E.
  assert (Back : forall t, 0 <= t -> power (power t r) p = t) by (intros; now rewrite power_power, RP, power_one).
  assert (Over : forall t M, 0 <= t -> 0 < M -> power (power t r / M) p = t / power M p).
  { intros t M T Pos. pose proof (power_positive M p Pos). apply Rmult_eq_reg_l with (power M p); [|lra].
    pose proof (power_nonneg t r). pose proof (power_of_product 0 p M (power t r / M) (or_intror Pos)) as Q.
    replace (M * _) with (power t r) in Q by (field; lra). rewrite <- !fractional_power, Back in Q by trivial. rewrite <- Q. field. lra. }
  pose proof (power_nonneg (a + a') r). pose proof (power_nonneg (b + b') r). set (A := power (a + a') r + e). set (B := power (b + b') r + e).
  assert (Pos : 0 < A /\ 0 < B) by (unfold A, B; lra). pose proof (blend_pos l A B L (proj1 Pos) (proj2 Pos)) as M0.
  replace (_ + e) with (blend l A B) by (unfold A, B, blend; lra). set (h := l * B / blend l A B).
  assert (Share : 0 <= h <= 1) by (split; [apply Rdiv_le_0_compat | apply Rle_div_l]; unfold blend in *; clear - L Pos M0; nra).
  assert (F : forall u v w, 0 <= u /\ 0 <= v /\ 0 <= w /\ power w r <= blend l (power u r) (power v r) ->
    w / power (blend l A B) p <= blend h (u / power A p) (v / power B p)).
  { intros u v w (U & V & W & C). rewrite <- !Over by tauto. apply chord_power. parts; try (apply Rdiv_le_0_compat; [apply power_nonneg|]); try tauto.
    replace (blend h _ _) with (blend l (power u r) (power v r) / blend l A B) by (unfold h, blend in *; field; lra).
    apply Rmult_le_compat_r; trivial. left. now apply Rinv_0_lt_compat. }
  assert (Small : forall t, 0 <= t -> t / power (power t r + e) p <= 1).
  { intros t T. pose proof (power_nonneg t r). apply Rle_div_l; [apply power_positive; lra|]. rewrite Rmult_1_l, <- (Back t T) at 1. apply power_le; lra. }
  pose proof (blend_le h _ _ _ _ Share (Small (a + a') ltac:(lra)) (Small (b + b') ltac:(lra))) as One. fold A B in One.
  pose proof (F a b c ltac:(tauto)) as F1. pose proof (F a' b' c' ltac:(tauto)) as F2. set (M := blend l A B) in *.
  rewrite <- (power_one M), <- RP, Rmult_comm, <- power_power by lra. apply power_le; [lra|]. rewrite <- (Rmult_1_l (power M p)).
  apply Rle_div_l; [now apply power_positive|]. clear - One F1 F2. unfold blend in *. lra.
Qed.

Lemma jointly_norm p r : 0 < r < 1 /\ r * p = 1 -> jointly (p_norm p r).
Proof.
  intros C l x L. unfold p_norm. rewrite !signed_right by apply powers_nonneg.
  induction x as [|[a b] m IH]; simpl; [unfold blend; lra|]. apply (chord_root_sum p). rewrite !size_power.
  parts; try apply powers_nonneg; try apply power_nonneg; try tauto.
  rewrite !power_power, (Rmult_comm p), (proj2 C), !power_one by apply Rabs_pos. now apply chord_abs.
Qed.

Lemma root_of_power p r t : r * p = 1 /\ 0 <= t -> power (power t p) r = t.
Proof. intros [E T]. now rewrite power_power, Rmult_comm, E, power_one. Qed.

Lemma root_of_whole n r t : r * number (S n) = 1 /\ 0 <= t -> power (t ^ S n) r = t.
Proof. intros C. rewrite whole_as_power by apply C. now apply root_of_power. Qed.

Lemma root_of_even n r t : r * number (2 * S n) = 1 -> power (t ^ (2 * S n)) r = Rabs t.
Proof. intros E. rewrite pow_mult, <- pow2_abs, <- pow_mult. apply root_of_whole. split; [exact E | apply Rabs_pos]. Qed.
