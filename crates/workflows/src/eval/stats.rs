//! How sure a figure is.

/// The 95% Wilson score interval.
pub fn wilson(passed: usize, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    if trials == 0 {
        return [0.0, 1.0];
    }
    let (passed, trials) = (passed as f64, trials as f64);
    let spread = Z * (passed * (trials - passed) / trials + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|side| ((passed + Z * Z / 2.0 + side) / (trials + Z * Z)).clamp(0.0, 1.0))
}

/// The two-sided p of an exact permutation test, in which each difference is as likely to have either sign.
/// With differences of one, it is McNemar's exact test.
pub fn paired_test(differences: &[i64]) -> f64 {
    let sizes = differences.iter().map(|difference| difference.unsigned_abs() as usize);
    let total: usize = sizes.clone().sum();
    // By the sum of those that come out positive.
    let mut chances = vec![0.0; total + 1];
    chances[0] = 1.0;
    for size in sizes.filter(|size| *size > 0) {
        for sum in (0..=total).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(size).map_or(0.0, |without| chances[without])) / 2.0;
        }
    }
    let seen = differences.iter().sum::<i64>().unsigned_abs() as usize;
    let as_extreme = chances.iter().enumerate().filter(|(sum, _)| (2 * sum).abs_diff(total) >= seen);
    as_extreme.map(|(_, chance)| chance).sum::<f64>().min(1.0)
}

/// Holm's correction of `own` for being one of `all`.
pub fn holm(own: f64, all: &[f64]) -> f64 {
    let scaled = |p: &f64| p * all.iter().filter(|other| *other >= p).count() as f64;
    all.iter().filter(|p| **p <= own).map(scaled).fold(0.0, f64::max).min(1.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn rounded<const N: usize>(values: [f64; N]) -> [f64; N] {
        values.map(|value| (value * 1e4).round() / 1e4)
    }

    #[test]
    fn the_figures_agree_with_statsmodels() {
        assert_eq!(rounded(wilson(81, 263)), [0.2553, 0.3662]);
        assert_eq!(rounded(wilson(0, 20)), [0.0, 0.1611]);
        assert_eq!(rounded(wilson(5, 5)), [0.5655, 1.0]);
        assert_eq!(rounded([paired_test(&[[1; 9].as_slice(), &[-1, -1, 0, 0]].concat())]), [0.0654]);
        let all = [0.04, 0.01, 0.03];
        assert_eq!(rounded(all.map(|own| holm(own, &all))), [0.06, 0.03, 0.06]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_test_agrees_with_trying_every_sign(differences in prop::collection::vec(-3..=3i64, 0..9)) {
            let sum = |signs: u32| differences.iter().zip(0..).map(|(one, bit)| if signs >> bit & 1 == 1 { -one } else { *one }).sum::<i64>().abs();
            let all = 1 << differences.len();
            let share = (0..all).filter(|signs| sum(*signs) >= sum(0)).count() as f64 / f64::from(all);
            prop_assert!((paired_test(&differences) - share).abs() < 1e-9);
        }
    }
}
