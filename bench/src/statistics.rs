//! Summaries of repeated measurements.

use std::time::Duration;

use hdrhistogram::Histogram;

/// A figure, and the range that goes with it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    pub(crate) range: Option<[f64; 2]>,
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self { value, range: None }
    }
}

impl Estimate {
    /// The median, between the least and the greatest. Of no samples it is not a number.
    pub(crate) fn median(samples: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = samples.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN.into() };
        Self {
            value: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            range: Some([sorted[0], sorted[last]]),
        }
    }

    /// The median of round-by-round ratios, which cancels a machine's slow drift.
    pub(crate) fn ratio(above: &[f64], below: &[f64]) -> Self {
        Self::median(ratios(above, below))
    }

    /// The mean, within its 95% confidence interval by the normal approximation.
    pub(crate) fn mean(samples: &[f64]) -> Self {
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
        let margin = 1.96 * (squares / (count - 1.0) / count).sqrt();
        Self { value: mean, range: Some([mean - margin, mean + margin]) }
    }
}

pub(crate) fn ratios(above: &[f64], below: &[f64]) -> Vec<f64> {
    above.iter().zip(below).map(|(above, below)| above / below).collect()
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Microseconds of `time` for each of `count` things.
pub(crate) fn microseconds_each(time: Duration, count: usize) -> f64 {
    time.as_secs_f64() * 1e6 / count as f64
}

/// Any number of waits, to three digits, in little memory.
#[derive(Debug, Clone)]
pub(crate) struct Latencies(Histogram<u64>);

impl Default for Latencies {
    fn default() -> Self {
        const HOUR_IN_MICROSECONDS: u64 = 3_600_000_000;
        Self(Histogram::new_with_max(HOUR_IN_MICROSECONDS, 3).expect("the bounds are valid"))
    }
}

impl Latencies {
    pub(crate) fn record(&mut self, wait: Duration) {
        self.0.saturating_record(wait.as_micros() as u64);
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len() as usize
    }

    pub(crate) fn longest_ms(&self) -> f64 {
        self.0.max() as f64 / 1e3
    }

    pub(crate) fn percentile_ms(&self, percentile: u8) -> f64 {
        self.0.value_at_percentile(percentile.into()) as f64 / 1e3
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_median_is_the_middle_or_between_the_two_middles() {
        let odd = Estimate::median([9.0, 1.0, 2.0]);
        assert_eq!(odd, Estimate { value: 2.0, range: Some([1.0, 9.0]) });
        assert_eq!(Estimate::median([9.0, 1.0, 4.0, 2.0]).value, 3.0);
        assert!(Estimate::median([]).value.is_nan());
    }

    #[test]
    fn a_ratio_pairs_each_round_with_its_own_baseline() {
        let ratio = Estimate::ratio(&[1.0, 6.0, 8.0], &[2.0, 24.0, 8.0]);
        assert_eq!(ratio, Estimate { value: 0.5, range: Some([0.25, 1.0]) });
    }

    #[test]
    fn a_confidence_interval_uses_the_sample_deviation() {
        // The deviation is 2, so the standard error is 1.
        let mean = Estimate::mean(&[9.0, 9.0, 9.0, 13.0]);
        assert_eq!(mean, Estimate { value: 10.0, range: Some([10.0 - 1.96, 10.0 + 1.96]) });
    }

    #[test]
    fn percentiles_are_read_in_milliseconds() {
        let mut waits = Latencies::default();
        (1..=100).for_each(|step| waits.record(Duration::from_micros(10 * step)));
        assert_eq!([waits.percentile_ms(50), waits.percentile_ms(99)], [0.5, 0.99]);
    }
}
