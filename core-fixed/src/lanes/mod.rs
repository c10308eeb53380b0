//! Eight 32-bit integers at a time, with 64-bit sums of products.
//!
//! A hot loop is written once as a [`Kernel`] over [`Lanes`], and [`Simd::run`] picks the back end
//! at run time. Every back end gives the same bits. All that a kernel calls with lanes must be
//! `#[inline(always)]`, and no closure may hold a lane operation: only inlined code is compiled
//! for the back end's instruction set. A browser's module has only one of those, and is downloaded, so
//! there the larger functions are left to the compiler.

#[cfg(target_arch = "x86_64")]
mod avx2;
std::cfg_select! {
    any(target_arch = "x86", target_arch = "x86_64") => {
        mod halves;
        mod sse41;
        use sse41 as quad;
    }
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") => {
        mod halves;
        mod neon;
        use neon as quad;
    }
    target_arch = "wasm32" => {
        mod halves;
        mod simd128;
        use simd128 as quad;
    }
    _ => {
        mod no_quad;
        use no_quad as quad;
    }
}
mod functions;
mod number;
mod portable;
mod rotation;

pub use functions::{atan2, clamp_to_disc, direction_of, inverse_root, reciprocal};
pub use number::{Mask, Q, Sum, V3};
pub use portable::Pack;
pub use rotation::Q4;

/// How many integers one value holds, on every back end.
pub const WIDTH: usize = 8;

/// [`WIDTH`] integers. Every operation wraps. A mask is -1 in the lanes where it holds, else 0.
pub trait Lanes: Copy + Send + Sync + 'static {
    /// [`WIDTH`] 64-bit integers.
    type Wide: Copy;
    /// Whether this is plain Rust, which needs no inlining.
    const IS_PORTABLE: bool = false;

    fn splat(value: i32) -> Self;
    fn load(pack: &Pack) -> Self;
    fn as_array(&self) -> &[i32; WIDTH];
    fn as_array_mut(&mut self) -> &mut [i32; WIDTH];
    #[inline(always)]
    fn store(self) -> Pack {
        Pack(*self.as_array())
    }

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Shifts left by 0 to 31 bits.
    fn shl(self, bits: u32) -> Self;
    /// Shifts right by 0 to 31 bits, keeping the sign.
    fn shr(self, bits: u32) -> Self;

    /// The mask of `self < other`.
    fn less(self, other: Self) -> Self;
    /// `yes` where this mask holds, else `no`.
    fn select(self, yes: Self, no: Self) -> Self;
    /// Whether this mask holds in any lane.
    fn any(self) -> bool;

    fn mul_wide(self, other: Self) -> Self::Wide;
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    /// Drops 1 to 32 bits, rounding half up, and keeps the low 32 of the rest.
    fn narrow(wide: Self::Wide, bits: u32) -> Self;
    /// [`Lanes::narrow`] with a count for each lane.
    fn narrow_by(wide: Self::Wide, bits: Self) -> Self;

    /// Exchanges rows and columns.
    fn transpose(rows: [Self; WIDTH]) -> [Self; WIDTH];
}

/// The body of a function on lanes that has many callers. The portable back end keeps it out of line: with eight
/// copies of each operation at every call, a kernel takes minutes to compile.
#[doc(hidden)]
#[macro_export]
macro_rules! apart {
    ($lanes:ty, $body:expr) => {
        if <$lanes as $crate::lanes::Lanes>::IS_PORTABLE {
            $crate::lanes::out_of_line(|| $body)
        } else {
            $body
        }
    };
}

#[inline(never)]
pub fn out_of_line<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// A piece of work that can run on any back end.
pub trait Kernel {
    type Output;
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Which instructions the hot loops use. Every choice gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(BackEnd);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BackEnd {
    Portable,
    /// The processor's 128-bit instructions.
    Quad(quad::Detected),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Detected),
}

impl Simd {
    /// Plain Rust, which runs anywhere.
    pub const OFF: Simd = Simd(BackEnd::Portable);

    /// The fastest back end that this processor has.
    pub fn best() -> Simd {
        #[cfg(target_arch = "x86_64")]
        if let Some(detected) = avx2::Detected::new() {
            return Simd(BackEnd::Avx2(detected));
        }
        Simd::quad().unwrap_or(Simd::OFF)
    }

    fn quad() -> Option<Simd> {
        quad::Detected::new().map(|detected| Simd(BackEnd::Quad(detected)))
    }

    /// Every back end that this processor has, the fastest first.
    pub fn all() -> Vec<Simd> {
        let mut all =
            Vec::from_iter([Simd::best()].into_iter().chain(Simd::quad()).chain([Simd::OFF]));
        all.dedup();
        all
    }

    /// The back end's name: `avx2`, `sse4.1`, `neon`, `simd128` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            BackEnd::Portable => "portable",
            BackEnd::Quad(_) => quad::NAME,
            #[cfg(target_arch = "x86_64")]
            BackEnd::Avx2(_) => "avx2",
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        // A page's module is downloaded, and a second back end would be a sixth of it.
        #[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
        if let Some(detected) = quad::Detected::new() {
            return detected.run(kernel);
        }
        match self.0 {
            BackEnd::Portable => portable::run(kernel),
            BackEnd::Quad(detected) => detected.run(kernel),
            #[cfg(target_arch = "x86_64")]
            BackEnd::Avx2(detected) => detected.run(kernel),
        }
    }
}

impl Default for Simd {
    fn default() -> Simd {
        Simd::best()
    }
}
