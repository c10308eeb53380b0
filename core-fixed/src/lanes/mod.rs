//! Eight 32-bit integers at a time, with 64-bit sums of products.
//!
//! A hot loop is written once as a [`Kernel`] over [`Lanes`], and [`Simd::run`] picks the back end
//! at run time. Every back end gives the same bits. Only code that is inlined into a kernel, or into
//! an [`apart!`](crate::apart) or an [`outlined!`](crate::outlined), is compiled for the back end's
//! instruction set. So all that a kernel
//! calls with lanes must be `#[inline(always)]`, and no other closure may hold a lane operation.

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
mod scaled;
mod single;

pub use functions::{angle_of, clamp_to_disc, direction_of, inverse_root, reciprocal};
pub use number::{Mask, Q, Sum, V3};
pub use portable::Pack;
pub use rotation::{Q4, half_turn};
pub use scaled::{Scaled, ScaledBits};
pub use single::Single;

/// How many integers one value holds, on every back end.
pub const WIDTH: usize = 8;

/// Integers in lanes: [`WIDTH`] of them, or a [`Single`] one. Every operation wraps. A mask is -1 in the lanes where it
/// holds, else 0.
pub trait Integers: Copy + Default + Send + Sync + 'static {
    /// As many 64-bit integers.
    type Wide: Copy;
    /// How many lanes it has.
    const COUNT: usize = WIDTH;

    /// Runs the body of an [`apart!`](crate::apart). A back end that does not inline it must compile it with its own instructions.
    #[inline(always)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    /// Runs the body of an [`outlined!`](crate::outlined), as a function of its own. A back end that has
    /// [`Lanes::SHIFTS_BY_LANE`] must compile that with its own instructions.
    #[inline(never)]
    fn outlined<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    fn splat(value: i32) -> Self;
    fn as_slice(&self) -> &[i32];
    fn as_slice_mut(&mut self) -> &mut [i32];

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

    /// [`Integers::shl`] with a count for each lane.
    #[inline(always)]
    fn shl_by(self, bits: Self) -> Self {
        lane_by_lane(self, bits, |own, bits| own.wrapping_shl(bits as u32))
    }
    /// [`Integers::shr`] with a count for each lane. Any count outside 0 to 31 leaves only the sign.
    #[inline(always)]
    fn shr_by(self, bits: Self) -> Self {
        lane_by_lane(self, bits, |own, bits| own >> (bits as u32).min(31))
    }
    /// How many bits it needs beside its sign: 0 to 31.
    #[inline(always)]
    fn bit_length(self) -> Self {
        lane_by_lane(self, self, |own, _| 32 - (own ^ (own >> 31)).leading_zeros() as i32)
    }

    /// The mask of `self < other`.
    fn less(self, other: Self) -> Self;
    /// `yes` where this mask holds, else `no`.
    fn select(self, yes: Self, no: Self) -> Self;
    /// Whether this mask holds in any lane.
    fn any(self) -> bool;

    fn mul_wide(self, other: Self) -> Self::Wide;
    #[inline(always)]
    fn wide_zero() -> Self::Wide {
        Self::splat(0).mul_wide(Self::splat(0))
    }
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    /// Drops 1 to 32 bits, rounding half up, and keeps the low 32 of the rest.
    fn narrow(wide: Self::Wide, bits: u32) -> Self;
    /// [`Integers::narrow`] with a count for each lane.
    fn narrow_by(wide: Self::Wide, bits: Self) -> Self;

    /// The columns of the packs at `rows`, with one pack in each lane.
    fn gather(packs: &[Pack], rows: &[u32; WIDTH]) -> [Self; WIDTH];
    fn scatter(columns: [Self; WIDTH], packs: &mut [Pack], rows: &[u32; WIDTH]);
}

/// [`WIDTH`] integers.
pub trait Lanes: Integers {
    /// Whether this is plain Rust, with no vector unit behind it.
    const IS_PORTABLE: bool = false;
    /// Whether it has instructions for a shift by lane and a bit length. Without them, work on [`Scaled`] numbers is
    /// quicker on a [`Single`] lane at a time.
    const SHIFTS_BY_LANE: bool = false;

    fn load(pack: &Pack) -> Self;
    #[inline(always)]
    fn store(self) -> Pack {
        let mut pack = Pack::default();
        pack.0.copy_from_slice(self.as_slice());
        pack
    }
    /// Exchanges rows and columns.
    fn transpose(rows: [Self; WIDTH]) -> [Self; WIDTH];
}

#[inline(always)]
fn gather_by_transpose<L: Lanes>(packs: &[Pack], rows: &[u32; WIDTH]) -> [L; WIDTH] {
    let mut lanes = [L::splat(0); WIDTH];
    for k in 0..WIDTH {
        lanes[k] = L::load(&packs[rows[k] as usize]);
    }
    L::transpose(lanes)
}

#[inline(always)]
fn scatter_by_transpose<L: Lanes>(columns: [L; WIDTH], packs: &mut [Pack], rows: &[u32; WIDTH]) {
    let lanes = L::transpose(columns);
    for k in 0..WIDTH {
        packs[rows[k] as usize] = lanes[k].store();
    }
}

/// For an operation that most vector units lack.
#[inline(always)]
fn lane_by_lane<L: Integers>(mut own: L, other: L, operation: impl Fn(i32, i32) -> i32) -> L {
    for (own, other) in own.as_slice_mut().iter_mut().zip(other.as_slice()) {
        *own = operation(*own, *other);
    }
    own
}

/// The body of a function on lanes that has many callers.
///
/// The optimiser's time grows faster than the length of a function, so a kernel that is inlined whole is slow to
/// compile. That is worth it on the best back end of each platform, where it makes the solver up to a tenth faster. The
/// fallbacks, SSE4.1 and plain Rust, compile such a body once, as a function of its own.
#[doc(hidden)]
#[macro_export]
macro_rules! apart {
    ($lanes:ty, $body:expr) => {
        <$lanes as $crate::lanes::Integers>::apart(
            #[inline(always)]
            || $body,
        )
    };
}

/// The body of a long function on lanes, which every back end compiles once, however many callers it has.
#[doc(hidden)]
#[macro_export]
macro_rules! outlined {
    ($lanes:ty, $body:expr) => {
        <$lanes as $crate::lanes::Integers>::outlined(
            #[inline(always)]
            || $body,
        )
    };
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
        // A browser without simd128 cannot load the module at all, so no other back end is compiled for it.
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
