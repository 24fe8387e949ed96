(* Lee, Lin and Wahba's loss, if 1 / phi' is convex where phi rises. *)

(* phi is least at `from`, and right of it has the slope d. *)
Definition harmonic (from : Rbar) (phi d : R -> R) := Rbar_lt from 0 /\ unbroken (fun _ => True) phi /\
  smooth (between from p_infty) phi d /\ (forall t, between from p_infty t -> 0 < d t) /\ rises (between from p_infty) d /\
  bowed (between from p_infty) (fun t => / d t) /\ (exists least, forall t, least <= phi t) /\
  forall f t : R, from = f -> t <= f -> phi f <= phi t.

Lemma right_of (from : Rbar) a b : between from p_infty a -> a <= b -> between from p_infty b.
Proof. destruct from; intros; ranges. Qed.

Lemma harmonic_tangent {from phi d} t z : harmonic from phi d -> between from p_infty t -> phi t + d t * (z - t) <= phi z.
Proof.
  intros (_ & C & F & P & U & _ & _ & Least) T. pose proof (supports_by_slope F U t) as S. specialize (P t T).
  destruct from as [f| |]; try (apply S; ranges). destruct (Rlt_dec f z); [apply S; ranges|]. specialize (Least f z eq_refl ltac:(lra)).
  enough (phi t + d t * (f - t) + - phi f <= 0) by nra.
  apply (from_right (fun z => phi t + d t * (z - t) + - phi z) f t); [ranges | | intros x X; specialize (S x T ltac:(ranges)); lra].
  apply (continuous_plus (fun z => phi t + d t * (z - t)) (fun z => - phi z)); [|now apply (unbroken_negative C)].
  apply (ex_derive_continuous (fun z => phi t + d t * (z - t))). now auto_derive.
Qed.

Lemma harmonic_least {f : R} {phi d} t : harmonic f phi d -> phi f <= phi t.
Proof.
  intros (_ & C & F & P & _ & _ & _ & Least). destruct (Rle_dec t f); auto.
  apply (rises_on_piece C F (fun t T => Rlt_le _ _ (P t T))); ranges.
Qed.

(* What two classes of weights a and b gain, if their tie at x is parted by u. *)
Definition parting_gain (phi : R -> R) a b x u := (a + b) * phi x - a * phi (x + u) - b * phi (x - u).

Lemma harmonic_balance {from phi d} a b x : harmonic from phi d -> 0 < a <= b -> between from p_infty x ->
  exists u l, 2 * l <= (a + b) * d x /\ (forall z, a * phi (x + u) + l * (z - (x + u)) <= a * phi z) /\
    forall z, b * phi (x - u) + l * (z - (x - u)) <= b * phi z.
Proof.
  intros H A X. pose proof H as (_ & C & F & P & U & Bow & [least Least] & _). set (D := between from p_infty) in *.
  assert (Far : forall t, t <= x -> D (2 * x - t)) by (intros; apply (right_of _ x); trivial; lra).
  assert (Tangent : forall w t z, 0 < w -> D t -> w * phi t + w * d t * (z - t) <= w * phi z).
  { intros w t z W T. pose proof (harmonic_tangent t z H T). nra. }
  assert (Mean : forall t, D t -> t <= x -> a * d (2 * x - t) <= b * d t -> 2 * (a * d (2 * x - t)) <= (a + b) * d x).
  { intros t T L B. specialize (Bow _ _ T (Far t L)). cbv beta in Bow. replace ((t + (2 * x - t)) / 2) with x in Bow by lra.
    pose proof (P _ T) as P1. pose proof (P _ X) as P2. pose proof (P _ (Far t L)) as P3. set (e := d (2 * x - t)) in *. clearbody e.
    assert (Z : 2 * (d t * e) <= d x * (e + d t)).
    { replace (2 * (d t * e)) with (d x * d t * e * (2 * / d x)) by (field; lra). replace (d x * (e + d t)) with (d x * d t * e * (/ d t + / e)) by (field; lra).
      apply Rmult_le_compat_l; trivial. left. auto using Rmult_lt_0_compat. }
    clear - Z B P1 P2 P3 A. apply Rmult_le_reg_l with (d t); trivial. nra. }
  assert (Cont : forall t, t <= x -> continuous (fun t => a * d (2 * x - t)) t).
  { intros t L. apply (continuous_mult (fun _ => a) (fun t => d (2 * x - t))); [apply continuous_const|].
    apply (continuous_comp (fun t => 2 * x - t) d); [apply (ex_derive_continuous (fun t => 2 * x - t)); now auto_derive | now apply F, Far]. }
  destruct (Classical_Prop.classic (exists t, D t /\ t <= x /\ b * d t <= a * d (2 * x - t))) as [(t0 & T0 & L0 & B0) | Never].
  - destruct (crossing (fun t => b * d t - a * d (2 * x - t)) t0 x L0) as (t & L & E).
    { intros t L. apply (continuous_minus (fun t => b * d t) (fun t => a * d (2 * x - t))); [|now apply Cont].
      apply (continuous_mult (fun _ => b) d); [apply continuous_const | now apply F, (right_of _ t0)]. }
    { replace (2 * x - x) with x by lra. specialize (P x X). nra. }
    assert (T : D t) by now apply (right_of _ t0). exists (x - t), (a * d (2 * x - t)).
    replace (x + (x - t)) with (2 * x - t) by lra. replace (x - (x - t)) with t by lra. parts; [apply Mean; trivial; lra | |]; intros z.
    + apply Tangent, Far; lra.
    + replace (a * d (2 * x - t)) with (b * d t) by lra. apply Tangent; trivial; lra.
  - assert (Steep : forall t, D t -> t <= x -> a * d (2 * x - t) <= b * d t) by (intros t ? ?; apply Rnot_lt_le; intro; apply Never; exists t; parts; trivial; lra).
    destruct from as [f| |]; [|now destruct X|].
    + assert (Fx : f < x) by apply X. set (l := a * d (2 * x - f)). assert (Lp : 0 < l) by (specialize (P _ (Far f ltac:(lra))); unfold l; nra).
      assert (Limit : forall y c, f < y <= x -> (forall t, f < t < y -> a * d (2 * x - t) <= c) -> l <= c).
      { intros y c Y B. apply Rminus_le, (from_right (fun t => a * d (2 * x - t) - c) f y); [lra | | intros t T; specialize (B t T); lra].
        apply (continuous_minus (fun t => a * d (2 * x - t)) (fun _ => c)); [apply Cont; lra | apply continuous_const]. }
      exists (x - f), l. replace (x + (x - f)) with (2 * x - f) by lra. replace (x - (x - f)) with f by lra. parts.
      * enough (l <= (a + b) * d x / 2) by lra. apply (Limit x); [lra|]. intros t T. assert (Dt : D t) by (unfold D; ranges).
        specialize (Mean t Dt ltac:(lra) (Steep t Dt ltac:(lra))). lra.
      * intros z. apply Tangent, Far; lra.
      * intros z. destruct (Rle_dec z f); [pose proof (harmonic_least z H); nra|].
        enough (b * phi f + - l * f <= b * phi z + - l * z) by lra.
        apply (rises_on_piece (unbroken_plus (unbroken_times (unbroken_smooth (smooth_constant _ b)) C) (unbroken_smooth (smooth_times (smooth_constant _ (- l)) (smooth_variable _))))
          (smooth_plus (smooth_times (smooth_constant _ b) F) (smooth_times (smooth_constant _ (- l)) (smooth_variable _)))); try (clear - n; ranges).
        intros y Y. enough (l <= b * d y) by lra. pose proof (Rmin_l y x). pose proof (Rmin_r y x).
        apply (Limit (Rmin y x)); [split; trivial; apply Rmin_case; trivial; apply Y|]. intros t T. assert (Dt : D t) by (unfold D; ranges).
        specialize (Steep t Dt ltac:(lra)). specialize (U t y Dt Y ltac:(lra)). nra.
    + (* phi would fall without end. *)
      exfalso. pose proof (P x X) as Px. set (r := (b * (phi x - least) + 1) / (a * d x)). pose proof (Least x).
      assert (Er : r * (a * d x) = b * (phi x - least) + 1) by (unfold r; field; lra). assert (Ax : 0 < a * d x) by nra. assert (Rp : 0 < r) by nra.
      assert (T : D (x - r)) by easy. specialize (Steep _ T ltac:(lra)). specialize (U x _ X (Far (x - r) ltac:(lra)) ltac:(lra)).
      specialize (Tangent b (x - r) x ltac:(lra) T). specialize (Least (x - r)). assert (Z : a * d x <= b * d (x - r)) by nra.
      clearbody r. clear - Z Tangent Least Er Rp A. nra.
Qed.

(* Condition 7. Halving the way from 0 to x halves the error of the tangents. *)
Lemma harmonic_gain {from phi d} a b x v top : harmonic from phi d -> 0 < a <= b -> 0 <= x ->
  (forall u, parting_gain phi a b x u <= top) -> parting_gain phi a b 0 v <= top.
Proof.
  intros H A X Top. assert (D : forall t, 0 <= t -> between from p_infty t) by (intros; apply (right_of _ 0); trivial; split; [apply H | easy]).
  assert (Halves : forall n y z v, 0 <= y <= z -> exists u,
    parting_gain phi a b y v - (a + b) * (z - y) * (d z - d y) * (/ 2) ^ n <= parting_gain phi a b z u).
  { induction n as [|n IH]; intros y z w Y.
    - destruct (harmonic_balance a b z H A (D z ltac:(lra))) as (u & l & L & Up & Down). exists u.
      specialize (Up (y + w)). specialize (Down (y - w)). pose proof (harmonic_tangent y z H (D y ltac:(lra))) as T.
      apply (Rmult_le_compat_l (a + b)) in T; [|lra]. apply (Rmult_le_compat_l (z - y)) in L; [|lra]. unfold parting_gain. lra.
    - destruct (IH y ((y + z) / 2) w ltac:(lra)) as [u1 U1], (IH ((y + z) / 2) z u1 ltac:(lra)) as [u U]. exists u. simpl. lra. }
  set (c := (a + b) * (x - 0) * (d x - d 0)). apply le_epsilon. intros e E. pose proof (Rabs_pos c). pose proof (Rle_abs c).
  destruct (pow_lt_1_zero (/ 2) ltac:(apply Rabs_def1; lra) (e / (Rabs c + 1))) as [n N]; [apply Rdiv_lt_0_compat; lra|].
  specialize (N n (le_n n)). pose proof (pow_lt (/ 2) n ltac:(lra)). rewrite Rabs_pos_eq in N by lra. apply Rlt_div_r in N; [|lra].
  destruct (Halves n 0 x v ltac:(lra)) as [u U]. specialize (Top u). fold c in U. clearbody c. nra.
Qed.

Definition plain_llw K (phi : R -> R) := exists psi c,
  separable K (between m_infty p_infty) (Some 0) psi phi /\ forall t, psi t = c - phi t.

Definition raised (from : Rbar) t := match from with Finite f => Rmax t f | _ => t end.

Lemma raised_tangent {from phi d} t : harmonic from phi d ->
  exists l, 0 <= l /\ forall z, phi (raised from t) + l * (z - t) <= phi (raised from z).
Proof.
  intros H. pose proof H as (Neg & _ & _ & P & _). destruct from as [f| |]; [|easy|]; simpl.
  - destruct (Rle_dec t f); [exists 0; split; [lra|]; intros z; rewrite (Rmax_right t) by lra; pose proof (harmonic_least (Rmax z f) H); lra|].
    assert (T : between f p_infty t) by ranges. specialize (P t T). exists (d t). split; [lra|]. intros z. rewrite (Rmax_left t) by lra.
    pose proof (harmonic_tangent t (Rmax z f) H T). pose proof (Rmax_l z f). nra.
  - exists (d t). split; [left; now apply P | intros; now apply (harmonic_tangent _ _ H)].
Qed.

Lemma raised_le {from phi d} t : harmonic from phi d -> phi (raised from t) <= phi t /\ (0 <= t -> raised from t = t).
Proof.
  intros H. pose proof (proj1 H) as Neg. destruct from as [f| |]; simpl in *; try (split; trivial; lra).
  split; [apply Rmax_case; [lra | apply (harmonic_least _ H)] | intros; apply Rmax_left; lra].
Qed.

Lemma others_le K (f g : nat -> R) y : (y < K)%nat -> (forall k, f k <= g k) -> - f y + sum (classes K) f <= - g y + sum (classes K) g.
Proof.
  intros Y L. pose proof (splits_others K (fun t => t) f y Y) as F. pose proof (splits_others K (fun t => t) g y Y) as G.
  pose proof (sum_le (others K y) (fun k => f k) (fun k => g k) (fun k _ => L k)) as Z. cbv beta in *. now rewrite F, G in Z.
Qed.

(* Scores under `from` are raised to it, and then all shrink towards it. So phi may be taken to rise. *)
Lemma raised_llw {K from phi d} : (2 <= K)%nat -> harmonic from phi d -> plain_llw K phi -> exists c,
  separable K (between m_infty p_infty) (Some 0) (fun t => c - phi (raised from t)) (fun t => phi (raised from t)).
Proof.
  intros N H (psi & c & [A B] & E). exists c. split.
  - intros s S. destruct (A s S) as (x & X & O & L). exists x. parts; trivial. intros y Y. specialize (L y Y). rewrite E in L.
    pose proof (others_le K (fun k => phi (raised from (x k))) (fun k => phi (x k)) y Y (fun k => proj1 (raised_le _ H))). lra.
  - intros x X. assert (Z : exists z, fits K (between m_infty p_infty) (Some 0) z /\ forall k, phi (z k) <= phi (raised from (x k))).
    { pose proof (proj1 H) as Neg. destruct from as [f| |]; try (exists x; split; trivial; intros; simpl; lra). simpl in Neg.
      set (m := sum (classes K) (fun k => Rmax (x k) f)). pose proof (lt_0_INR K ltac:(lia)).
      assert (M : 0 <= m) by (rewrite <- (proj2 X 0 eq_refl); apply sum_le; intros; apply Rmax_l).
      assert (0 < - (INR K * f)) by nra. set (r := - (INR K * f) / (m - INR K * f)).
      assert (Er : r * (m - INR K * f) = - (INR K * f)) by (unfold r; field; lra). assert (Rr : 0 < r <= 1) by (clearbody r m; nra).
      exists (fun k => r * Rmax (x k) f + (1 - r) * f). split; [split; [easy|]|].
      - intros ? [= <-]. rewrite sum_plus, sum_scaled, sum_constant. fold m. lra.
      - intros k. pose proof (Rmax_r (x k) f). simpl. set (t := Rmax (x k) f) in *. destruct (raised_tangent (r * t + (1 - r) * f) H) as (l & L & T).
        specialize (T t). simpl in T. assert (0 <= t - (r * t + (1 - r) * f)) by nra. rewrite !Rmax_left in T by nra. nra. }
    destruct Z as (z & Z & Less). destruct (B z Z) as (s & S & L). exists s. split; trivial. intros y Y. specialize (L y Y). rewrite E in L.
    pose proof (others_le K (fun k => phi (z k)) (fun k => phi (raised from (x k))) y Y Less). lra.
Qed.

Definition odd_part (phi : R -> R) u := (phi u - phi (- u)) / 2.

Definition even_part (phi : R -> R) u := phi u + phi (- u) - 2 * phi 0.

(* The weights of the two classes add up to at most w - l g. *)
Definition parting K phi w l := forall u, 0 <= even_part phi u /\ gains K (fun g => g * odd_part phi u - (w - l * g) / 2 * even_part phi u).

Lemma llw_parting {K from phi d} w l : (2 <= K)%nat -> admissible K -> plain_llw K phi -> harmonic from phi d ->
  (w = 2 /\ l = 1) \/ (K = 2%nat /\ w = 1 /\ l = 0) -> parting K phi w l.
Proof.
  intros N Adm Llw H Width u. assert (Even : 0 <= even_part phi u).
  { assert (Z : between from p_infty 0) by (split; [apply H | easy]).
    pose proof (harmonic_tangent 0 u H Z). pose proof (harmonic_tangent 0 (- u) H Z). unfold even_part. lra. }
  split; trivial. intros p s a b C S Top. destruct (raised_llw N H Llw) as [c Sep].
  destruct (tie_at_top p s a b Sep) as (x & t & X & L & Ea & Eb & Most); trivial.
  { intros y z _ _ ?. destruct (raised_tangent y H) as (k & ? & T). specialize (T z). nra. }
  { intros y z _ _. destruct (raised_tangent ((y + z) / 2) H) as (k & _ & T). generalize (T y) (T z). lra. }
  { intros y z _ _. lra. }
  destruct C as (P & A & B & AB & Pp & Gap & Two). pose proof (Pp a A) as Pa.
  assert (T : 0 <= t).
  { apply sum_le_below in Most. rewrite sum_constant, (proj2 X 0) in Most by trivial. pose proof (lt_0_INR K ltac:(lia)). nra. }
  apply Rle_trans with (parting_gain phi (1 - p b) (1 - p a) 0 u).
  - assert (W : 2 - p a - p b <= w - l * (p b - p a)).
    { destruct Width as [[-> ->] | (-> & -> & ->)]; [lra|]. destruct P as [_ P]. spell_in P. destruct a as [|[|]], b as [|[|]]; lia || lra. }
    apply (Rmult_le_compat_r _ _ _ Even) in W. unfold parting_gain, odd_part, even_part in *. rewrite Rplus_0_l, Rminus_0_l. lra.
  - apply (harmonic_gain _ _ t _ _ H); try lra. intros v.
    pose proof (least_le_terms p (moved x a b (t - v) (t + v)) Sep Adm P ltac:(apply fits_moved; try easy; intros; lra)) as Least.
    rewrite terms_moved, Ea, Eb, (proj2 (raised_le t H) T) in Least by trivial.
    pose proof (Rmult_le_compat_l (1 - p a) _ _ ltac:(lra) (proj1 (raised_le (t - v) H))).
    pose proof (Rmult_le_compat_l (1 - p b) _ _ ltac:(lra) (proj1 (raised_le (t + v) H))). unfold parting_gain. lra.
Qed.

Lemma llw_binary {phi} e top : admissible 2 -> plain_llw 2 phi -> 0 <= e <= 1 ->
  (forall u, e * odd_part phi u - even_part phi u / 2 <= top) -> delta_binary e <= top.
Proof.
  intros A (psi & c & Sep & E) R Top. pose proof (binary_distribution e ltac:(lra)) as P. unfold delta_binary.
  pose proof (least_le_terms (vector [1 / 2; 1 / 2]) (fun _ => 0) Sep A ltac:(spell; lra) ltac:(split; [easy | intros ? [= <-]; spell; lra])) as L.
  set (h := least_risk 2 _) in L |- *. enough (h - top <= least_risk 2 (vector [(1 + e) / 2; (1 - e) / 2])) by lra.
  apply le_least_risk; trivial. intros s S. destruct (terms_le_risk _ s Sep P S) as (x & [_ X] & _ & M). refine (Rle_trans _ _ _ _ M).
  specialize (X 0 eq_refl). specialize (Top (x 0%nat)). revert X L Top. cbv [terms odd_part even_part]. spell. rewrite !E. intros X.
  replace (x 1%nat) with (- x 0%nat) by lra. lra.
Qed.

Lemma parting_binary {K phi w l} eps : (2 <= K)%nat -> admissible K -> admissible 2 -> plain_llw 2 phi -> parting K phi w l ->
  0 <= l /\ 1 <= w - l -> 0 < eps <= 1 -> Rbar_le ((w - l * eps) * delta_binary (eps / (w - l * eps))) (delta_max K eps).
Proof.
  intros N A A2 Llw G W E. apply binary_by_lines; trivial; [nra|]. intros u v U L.
  replace ((w - l * eps) * u + v * eps) with (w * u + (v - l * u) * eps) by lra. apply gains_line; trivial; try nra.
  intros p s a b C S Top. pose proof (fun z => proj2 (G z) p s a b C S Top) as Z. cbv beta in Z.
  assert (Gp : 0 < p b - p a < 1) by (destruct C as (_ & I & _ & _ & P & ?); specialize (P a I); lra).
  set (g := p b - p a) in *. set (x := risk K s p - _) in *. clearbody g x. set (m := w - l * g) in *. assert (M : 1 <= m) by (unfold m; nra).
  assert (Eg : g = m * (g / m)) by (field; lra). assert (Ex : x = m * (x / m)) by (field; lra). set (e := g / m) in *. set (y := x / m) in *.
  assert (Re : 0 <= e <= 1) by (clearbody e m; nra). specialize (L e Re). assert (B : delta_binary e <= y).
  { apply (llw_binary e y A2 Llw Re). intros z. specialize (Z z). rewrite Eg, Ex in Z. apply Rmult_le_reg_l with m; lra. }
  replace (w * u + (v - l * u) * g) with (m * u + v * g) by (unfold m; lra). rewrite Eg, Ex. clearbody e y m. nra.
Qed.

(* The step makes the odd part 2 c g. An even convex function is least at 0. *)
Lemma parting_parabola {K phi w l} c (r n : R) : parting K phi w l -> unbroken (fun _ => True) phi -> 0 < c /\ 0 < r /\ 0 <= l /\ n = - r ->
  2 * c <= odd_part phi r -> bowed (between n r) (fun u => odd_part phi u ^ 2 - 2 * c * w * even_part phi u) ->
  gains K (fun g => c * g ^ 2).
Proof.
  intros G C (Cp & Rp & L & ->) Far Bow p s a b P S Top.
  assert (Gp : 0 < p b - p a < 1) by (destruct P as (_ & I & _ & _ & P & ?); specialize (P a I); lra).
  destruct (crossing (fun u => odd_part phi u - 2 * c * (p b - p a)) 0 r) as (u & U & E); [lra | | |].
  { intros t _. pose proof (fun c => unbroken_smooth (smooth_constant (fun _ => True) c)) as Const.
    exact (unbroken_plus (unbroken_times (unbroken_plus C (unbroken_negative (unbroken_of _ C
      (unbroken_negative (unbroken_smooth (smooth_variable _))) (fun _ _ => I)))) (Const _)) (Const _) t I). }
  { unfold odd_part in *. rewrite Ropp_0. nra. }
  destruct (G u) as [Even Z]. specialize (Z p s a b P S Top). refine (Rle_trans _ _ _ _ Z). cbv beta. set (g := p b - p a) in *. clearbody g.
  assert (u <> r) by (intros ->; nra). specialize (Bow u (- u) ltac:(ranges) ltac:(ranges)). cbv beta in Bow.
  assert (F : 2 * c * w * even_part phi u <= odd_part phi u ^ 2).
  { revert Bow. replace ((u + - u) / 2) with 0 by lra. unfold odd_part, even_part. rewrite Ropp_involutive, Ropp_0. lra. }
  replace (odd_part phi u) with (2 * c * g) in * by lra. assert (0 <= l * g * even_part phi u) by (repeat apply Rmult_le_pos; lra).
  assert (w * even_part phi u <= 2 * c * g ^ 2) by (apply Rmult_le_reg_l with c; lra). lra.
Qed.

Lemma parting_slope {K phi w l} c u : parting K phi w l -> even_part phi u = 0 /\ c <= odd_part phi u -> gains K (fun g => c * g).
Proof. intros G [E O]. apply (gains_weaker (proj2 (G u))). intros g ?. rewrite E. nra. Qed.

(* If phi is a line from its least point on, so is delta_binary. *)
Lemma parting_linear {K phi d w l} {f : R} : admissible 2 -> plain_llw 2 phi -> harmonic f phi d -> parting K phi w l ->
  even_part phi (- f) = 0 -> gains K delta_binary.
Proof.
  intros A Llw H G E. apply (gains_weaker (parting_slope _ _ G (conj E (Rle_refl _)))). intros g Gp.
  apply (llw_binary g _ A Llw); [lra|]. intros u. pose proof (harmonic_least (- u) H). pose proof (proj1 (G u)).
  unfold odd_part, even_part in *. rewrite Ropp_involutive in *. nra.
Qed.

Lemma parting_calibrated {K from phi d w l} eps : (2 <= K)%nat -> admissible K -> harmonic from phi d -> parting K phi w l ->
  0 <= l /\ 0 <= w -> 0 < eps -> Rbar_lt 0 (delta_max K eps).
Proof.
  intros N A (Neg & _ & F & P & _) G W E. assert (Z : between from p_infty 0) by easy. specialize (P 0 Z). pose proof (proj1 (F 0 Z)) as D.
  set (k u := eps * odd_part phi u - w / 2 * even_part phi u). assert (Slope : is_derive k 0 (eps * d 0)).
  { unfold k, odd_part, even_part. auto_derive; rewrite Ropp_0; [parts; trivial; eexists; exact D|]. rewrite (is_derive_unique (fun x : R => phi x) _ _ D). lra. }
  apply is_derive_Reals in Slope. destruct (Slope (eps * d 0) ltac:(nra)) as [[r Rp] Near].
  specialize (Near (r / 2) ltac:(lra) ltac:(apply Rabs_def1; simpl; lra)). apply Rabs_def2 in Near. rewrite Rplus_0_l in Near.
  assert (Gain : 0 < k (r / 2)).
  { replace (k 0) with 0 in Near by (unfold k, odd_part, even_part; rewrite Ropp_0; lra).
    assert (X : 0 < (k (r / 2) - 0) / (r / 2)) by lra. apply Rlt_div_r in X; lra. }
  destruct (G (r / 2)) as [Even Line]. apply Rbar_lt_le_trans with (k (r / 2)); trivial. unfold k in *.
  set (o := odd_part _ _) in *. set (e := even_part _ _) in *. replace (eps * o - _) with (- (w / 2 * e) + o * eps) by lra.
  assert (0 <= w * e) by nra. assert (0 <= l * e) by nra. apply gains_line; trivial; [|nra]. apply (gains_weaker Line). intros. nra.
Qed.

Lemma harmonic_condition {from d} : harmonic from phi d -> condition7.
Proof.
  intros H p1 p2 x P1 P2 X. apply Lub_Rbar_correct. intros g [v ->]. unfold tie_gain.
  match goal with |- Rbar_le _ (Lub_Rbar ?E) => pose proof (fun u => proj1 (Lub_Rbar_correct E) _ (ex_intro _ u eq_refl)) as Top; destruct (Lub_Rbar E) as [top| |] end;
    [|easy | exact (Top 0)].
  assert (Ordered : forall a b v, 0 <= a <= b -> (forall u, parting_gain phi a b x u <= top) -> parting_gain phi a b 0 v <= top).
  { intros a b w [[A | <-] B] T; [now apply (harmonic_gain a b x w top H)|]. specialize (T (x + w)). unfold parting_gain in *.
    replace (x - (x + w)) with (0 - w) in T by lra. assert (Z : between from p_infty 0) by (split; [apply H | easy]).
    pose proof (harmonic_tangent 0 x H Z). destruct H as (_ & _ & _ & P & _). specialize (P 0 Z). assert (phi 0 <= phi x) by nra. nra. }
  assert (Same : forall y u, parted p1 p2 y 0 - parted p1 p2 y u = parting_gain phi (1 - p1) (1 - p2) y u).
  { intros. unfold parted, parting_gain. rewrite Rplus_0_r, Rminus_0_r. lra. }
  assert (Flip : forall a b y u, parting_gain phi a b y u = parting_gain phi b a y (- u)).
  { intros. unfold parting_gain, Rminus. rewrite Ropp_involutive. lra. }
  simpl in *. rewrite Same. destruct (Rle_dec p2 p1); [|rewrite Flip]; apply Ordered; try lra; intros u; [|rewrite Flip]; rewrite <- Same; apply Top.
Qed.
