//! The registers that resources are bound to.

use std::fmt;
use std::str::FromStr;

/// One of Direct3D's four kinds of binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RegisterClass {
    /// `cb`: a constant buffer.
    ConstantBuffer,
    /// `t`: a shader resource view.
    Resource,
    /// `s`: a sampler.
    Sampler,
    /// `u`: an unordered access view.
    Uav,
}

impl RegisterClass {
    const ALL: [Self; 4] = [Self::ConstantBuffer, Self::Resource, Self::Sampler, Self::Uav];

    const fn prefix(self) -> &'static str {
        ["cb", "t", "s", "u"][self as usize]
    }
}

/// A register. It prints and parses as `t3` or `t3,space1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Register {
    /// Its kind.
    pub class: RegisterClass,
    /// Its register space, which is 0 before Shader Model 5.1.
    pub space: u32,
    /// Its number.
    pub index: u32,
}

impl Register {
    /// A register of space 0.
    pub const fn new(class: RegisterClass, index: u32) -> Self {
        Self { class, space: 0, index }
    }

    /// The same number in another space.
    #[must_use]
    pub const fn in_space(self, space: u32) -> Self {
        Self { space, ..self }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.class.prefix(), self.index)?;
        match self.space {
            0 => Ok(()),
            space => write!(f, ",space{space}"),
        }
    }
}

/// Registers that follow each other. Unless there is just one, their binding is an array, which
/// may be partly bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Registers {
    /// The register of element 0.
    pub first: Register,
    /// How many there are, unless the range is unbounded.
    pub count: Option<u32>,
}

/// Text that does not name a [`Register`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0:.40}` is not a register such as cb0, t1, s2, u3 or t0,space1")]
pub struct ParseRegisterError(String);

impl FromStr for Register {
    type Err = ParseRegisterError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, space) = text.split_once(',').unwrap_or((text, "space0"));
        let parse = |class: RegisterClass| {
            let index = name.strip_prefix(class.prefix())?.parse().ok()?;
            Some(Self { class, space: space.trim().strip_prefix("space")?.parse().ok()?, index })
        };
        RegisterClass::ALL
            .into_iter()
            .find_map(parse)
            .ok_or_else(|| ParseRegisterError(text.into()))
    }
}
