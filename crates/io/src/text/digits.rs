//! Decimal digits to the nearest double, in vectors and with no branch on their number.
//!
//! Full-precision columns vary in length and sign from row to row, and a general parser spends most of
//! its time on those mispredicted branches. This one takes the common form only, and declines the rest.

use bytemuck::cast;
use wide::{i16x8, i32x8, u8x16, u16x8};

const MOST_DECIMALS: usize = 19;

/// A text, with a bit for each byte that says whether it is a digit.
///
/// Finding the digits first means that the end of one number is known long before its value is, so the
/// processor can work on the next meanwhile.
pub(super) struct Digits<'a> {
    pub(super) text: &'a [u8],
    bits: Vec<[u8; 2]>,
}

impl<'a> Digits<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let bits_of = |&bytes: &[u8; 16]| {
            let above_nine = (u8x16::from(bytes) - u8x16::splat(b'0')).saturating_sub(u8x16::splat(9));
            (above_nine.simd_eq(u8x16::ZERO).to_bitmask() as u16).to_le_bytes()
        };
        Self { text, bits: text.as_chunks().0.iter().map(bits_of).collect() }
    }

    /// Reads `-ddd.ddd` from `text[at..]`, and returns it with its length.
    ///
    /// The result is correctly rounded. `None` leaves the number to a general parser: it is long, has an
    /// exponent, lies near an end of the text, or is one of the few that are hard to round.
    #[inline(always)]
    pub(super) fn parse_at(&self, at: usize, mark: Option<u8>) -> Option<(f64, usize)> {
        let window: &[u8; 64] = self.text.get(at.wrapping_sub(32)..)?.first_chunk()?;
        let sign = usize::from(window[32] == b'-');
        let bits = u64::from_le_bytes(*self.bits.as_flattened().get(at / 8..)?.first_chunk()?);
        let stops = !((bits >> (at % 8)) as u32 | sign as u32);

        let whole_end = stops.trailing_zeros() as usize;
        if Some(*window.get(32 + whole_end)?) == mark {
            let length = (stops & (stops - 1)).trailing_zeros() as usize;
            convert(window, sign, whole_end, length, true)
        } else {
            convert(window, sign, whole_end, whole_end, false)
        }
    }
}

/// The number that starts in the middle of `window`, from which `whole_end` and `length` count.
#[inline(always)]
fn convert(
    window: &[u8; 64],
    sign: usize,
    whole_end: usize,
    length: usize,
    has_mark: bool,
) -> Option<(f64, usize)> {
    let count = length - sign - usize::from(has_mark);
    let decimals = count - (whole_end - sign);
    let is_common = whole_end > sign && has_mark == (decimals > 0) && decimals <= MOST_DECIMALS;
    if !is_common || window.get(32 + length)? | 0x20 == b'e' {
        return None;
    }
    // The digits, flush right. Those before the mark come from one byte further left, which closes the gap.
    let (unmoved, moved) = (vectors(window, length), vectors(window, length - 1));
    let (is_unmoved, is_digit) = (last_lanes(if has_mark { decimals } else { count }), last_lanes(count));
    let digits =
        |half: usize| (moved[half] ^ ((moved[half] ^ unmoved[half]) & is_unmoved[half])) & is_digit[half];
    let magnitude = divide_by_power_of_ten(integer(digits(0), digits(1))?, decimals)?;
    Some((f64::from_bits(magnitude.to_bits() | (sign as u64) << 63), length))
}

#[inline(always)]
fn vectors(bytes: &[u8; 64], start: usize) -> [u8x16; 2] {
    cast::<[u8; 32], _>(bytes[start..start + 32].try_into().expect("32 bytes"))
}

/// A mask of the last `count` of 32 lanes.
#[inline(always)]
fn last_lanes(count: usize) -> [u8x16; 2] {
    static STEP: [[u8; 32]; 2] = [[0; 32], [0xff; 32]];
    vectors(bytemuck::cast_ref(&STEP), count)
}

/// Joins 32 digits into twos, fours, eights and the whole, if that fits.
#[inline(always)]
fn integer(front: u8x16, back: u8x16) -> Option<u64> {
    let weights = |high: i16| i16x8::from([high, 1, high, 1, high, 1, high, 1]);
    let fours = |digits: u8x16| {
        let pairs: u16x8 = cast(digits & u8x16::splat(0x0f));
        let twos = (pairs * u16x8::splat((10 << 8) + 1)) >> 8_u32;
        cast::<_, i16x8>(twos).dot(weights(100))
    };
    let eights =
        i16x8::from_i32x8_saturate(cast::<_, i32x8>([fours(front), fours(back)])).dot(weights(10_000));
    let eights = eights.to_array();
    let eight = |index: usize| u64::from(eights[index] as u32);
    let (excess, high, middle, low) = (eight(0), eight(1), eight(2), eight(3));
    // Pairs of bytes were read as little-endian numbers.
    let fits = cfg!(target_endian = "little") && excess == 0 && high < u64::MAX / 10_u64.pow(16);
    fits.then(|| high * 10_u64.pow(16) + middle * 10_u64.pow(8) + low)
}

/// Multiplies by a truncated reciprocal, as Eisel and Lemire do.
///
/// The true quotient, scaled, lies between `low` and `low + 2`. Rounding is monotonic, so where both
/// round to the same double the quotient does too.
#[inline(always)]
fn divide_by_power_of_ten(mantissa: u64, decimals: usize) -> Option<f64> {
    if mantissa == 0 {
        return Some(0.0);
    }
    let (reciprocal, scale) = RECIPROCALS[decimals];
    let shift = mantissa.leading_zeros();
    let low = ((u128::from(mantissa << shift) * u128::from(reciprocal)) >> 65) as i64;
    let power_of_two = f64::from_bits(u64::from(1023 + 65 - scale - shift) << 52);
    (low as f64 == (low + 2) as f64).then_some(low as f64 * power_of_two)
}

/// `(⌊2ˢ / 10ᵏ⌋, s)`, with `s` chosen to fill 64 bits.
const RECIPROCALS: [(u64, u32); MOST_DECIMALS + 1] = {
    let mut table = [(0, 0); MOST_DECIMALS + 1];
    let mut k = 0;
    while k <= MOST_DECIMALS {
        let power = 10_u128.pow(k as u32);
        let scale = 63 + power.next_power_of_two().ilog2();
        table[k] = (((1 << scale) / power) as u64, scale);
        k += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Digits;

    fn parsed(number: &str) -> Option<(u64, usize)> {
        let text = format!("{:9>36},{number},{:9>96}", 9, 9);
        Digits::new(text.as_bytes()).parse_at(37, Some(b'.')).map(|(value, length)| (value.to_bits(), length))
    }

    fn by_std(number: &str) -> (u64, usize) {
        (number.parse::<f64>().unwrap().to_bits(), number.len())
    }

    #[test]
    fn common_numbers_are_taken() {
        for number in ["0", "-0.0", "1234567", "0.5", "-3.25", "0.6369616873214543", "0.0012345678901234567"]
        {
            assert_eq!(parsed(number), Some(by_std(number)), "{number}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20_000))]

        #[test]
        fn what_is_taken_is_what_std_gives(number in r"-?(0|[0-9]{1,9})(\.[0-9]{0,26})?(e-?[0-9])?") {
            prop_assert!(parsed(&number).is_none_or(|ours| ours == by_std(&number)));
        }

        #[test]
        fn numbers_next_to_a_tie_round_as_std_does(below in 1.0..10.0_f64) {
            let digits = |value: f64| format!("{value:.18}").replace('.', "").parse::<u64>().unwrap();
            let tie = digits(below).midpoint(digits(below.next_up()));
            for near in tie - 3..=tie + 3 {
                let number = format!("{}.{:018}", near / 10_u64.pow(18), near % 10_u64.pow(18));
                prop_assert!(parsed(&number).is_none_or(|ours| ours == by_std(&number)));
            }
        }
    }
}
