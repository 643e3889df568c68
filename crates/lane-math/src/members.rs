//! Looking bytes up in a set. No plain loop compiles to the shuffle that does 32 at once.

/// For each byte b, whether bit `b % 64` is set in word `b / 64` of the `set`: 0 if not, and otherwise not 0.
///
/// ```
/// let bytes: [u8; 256] = std::array::from_fn(|index| index as u8);
/// let found = lane_math::members(&bytes, &[1 << 3, 0, 1, 1 << 63]);
/// assert!(bytes.into_iter().filter(|&byte| found[usize::from(byte)] != 0).eq([3, 128, 255]));
/// ```
#[inline]
#[allow(unsafe_code)]
pub fn members(bytes: &[u8; 256], set: &[u64; 4]) -> [u8; 256] {
    #[cfg(target_arch = "x86_64")]
    if crate::level::has_avx2() {
        // SAFETY: the CPU has AVX2.
        return unsafe { by_shuffles(bytes, set) };
    }
    bytes.map(|byte| (set[usize::from(byte / 64)] >> (byte % 64) & 1) as u8)
}

/// A byte's upper five bits pick one of the set's 32 bytes, and its lower three a bit of that.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[allow(unsafe_code)]
fn by_shuffles(bytes: &[u8; 256], set: &[u64; 4]) -> [u8; 256] {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    let [a, b, c, d] = set.map(|word| word as i64);
    let (lower, upper) = (_mm256_set_epi64x(b, a, b, a), _mm256_set_epi64x(d, c, d, c));
    let bits = _mm256_set1_epi64x(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
    // SAFETY: both types are 256 bytes, of which any value is valid.
    let mut vectors = unsafe { transmute::<[u8; 256], [__m256i; 8]>(*bytes) };
    for own in &mut vectors {
        let index = _mm256_and_si256(_mm256_srli_epi16::<3>(*own), _mm256_set1_epi8(15));
        let byte = _mm256_blendv_epi8(
            _mm256_shuffle_epi8(lower, index),
            _mm256_shuffle_epi8(upper, index),
            *own,
        );
        *own = _mm256_and_si256(
            byte,
            _mm256_shuffle_epi8(bits, _mm256_and_si256(*own, _mm256_set1_epi8(7))),
        );
    }
    // SAFETY: as above.
    unsafe { transmute::<[__m256i; 8], [u8; 256]>(vectors) }
}
