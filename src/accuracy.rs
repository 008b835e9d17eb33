//! Which of the guest's float rules a module keeps.

/// A switch for each float rule that costs instructions on a host. `true` keeps the guest's rule.
///
/// Integer arithmetic is always exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Accuracy {
    /// A product and a sum round separately, as in `v_mad_f32`. Off, the driver may fuse them.
    pub unfused_mad: bool,
    /// Zero times infinity or NaN is zero in the legacy multiplications.
    pub legacy_multiply: bool,
    /// Minus zero is below plus zero in a minimum or a maximum, and a legacy product with a zero
    /// factor is plus zero. Off, such a zero has either sign.
    pub signed_zeros: bool,
    /// A float that does not fit an integer becomes the nearest limit, and NaN becomes zero.
    pub saturating_conversions: bool,
    /// Conversions to and from f16 keep denormals and round as the guest does. Off, they are the
    /// host's own.
    pub half_conversions: bool,
    /// A fused multiply-add of f16 values rounds once. Off, it rounds to f32 first.
    pub half_fma: bool,
    /// The division sequence of a compiler rounds correctly. Off, it is the host's division.
    pub rounded_division: bool,
    /// The fraction of a tiny negative number stays below one.
    pub fract_below_one: bool,
    /// An angle is reduced without error before the host's sine sees it.
    pub angle_reduction: bool,
    /// An instruction flushes denormals where the guest does so and the host would not: where the
    /// mode at entry keeps them, or where an operand is only passed on.
    pub flush_denormals: bool,
    /// A colour that is exported as f16 is rounded toward zero. Off, the target gets the f32.
    pub export_rounding: bool,
}

impl Accuracy {
    /// Every rule. This is the default.
    pub const fn exact() -> Self {
        Self {
            unfused_mad: true,
            legacy_multiply: true,
            signed_zeros: true,
            saturating_conversions: true,
            half_conversions: true,
            half_fma: true,
            rounded_division: true,
            fract_below_one: true,
            angle_reduction: true,
            flush_denormals: true,
            export_rounding: true,
        }
    }

    /// Only the two rules without which a result can be far off: the legacy multiplications and
    /// the saturating conversions.
    pub const fn fast() -> Self {
        Self {
            unfused_mad: false,
            legacy_multiply: true,
            signed_zeros: false,
            saturating_conversions: true,
            half_conversions: false,
            half_fma: false,
            rounded_division: false,
            fract_below_one: false,
            angle_reduction: false,
            flush_denormals: false,
            export_rounding: false,
        }
    }

    /// Whether a rule computes with rounding errors, which reassociation would cancel.
    pub(crate) fn tracks_errors(self) -> bool {
        self.half_fma || self.rounded_division || self.angle_reduction
    }
}

impl Default for Accuracy {
    fn default() -> Self {
        Self::exact()
    }
}
