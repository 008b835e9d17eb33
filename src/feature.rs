//! The optional abilities of a Vulkan device that a module can need.

use std::fmt;

macro_rules! features {
    ($($feature:ident $name:literal;)*) => {
        /// Something that a device must offer, and that the host must enable if it is a feature.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("`", $name, "`.")] $feature,)*
        }

        impl Feature {
            const ALL: &[Self] = &[$(Self::$feature),*];

            /// Its name in the Vulkan specification.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$feature => $name,)*
                }
            }
        }
    };
}

features! {
    Int64                "shaderInt64";
    Float64              "shaderFloat64";
    Float16              "shaderFloat16";
    BufferInt64Atomics   "shaderBufferInt64Atomics";
    DeviceAddresses      "bufferDeviceAddress";
    MemoryModel          "vulkanMemoryModel";
    FloatControls2       "shaderFloatControls2";
    MaximalReconvergence "shaderMaximalReconvergence";
    SubgroupClock        "shaderSubgroupClock";
    SubgroupVote         "VK_SUBGROUP_FEATURE_VOTE_BIT";
    SubgroupBallot       "VK_SUBGROUP_FEATURE_BALLOT_BIT";
    SubgroupShuffle      "VK_SUBGROUP_FEATURE_SHUFFLE_BIT";
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of [`Feature`]s.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Features(u64);

impl Features {
    /// Whether the set holds `feature`.
    pub const fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u8 & 1 != 0
    }

    /// The features in the set.
    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }

    pub(crate) fn insert(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u8;
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
