//! Names for the pieces of the guest's state, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use super::isa::{Sgpr, Vgpr};
use crate::WaveSize;

/// A piece of the guest's state.
///
/// A scalar register is two variables: its number, and each lane's bit of it. Either may be
/// absent, and each can be made from the other. Masks that are only ever masks thus stay
/// conditions, through every merge and loop. In wave64, a register's bit holds for the half of
/// the wave that matches its place in an aligned pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(pub u32);

impl Variable {
    /// The guest's scalar registers, then those made of spill lanes, then the hidden ones.
    pub const SCALARS: u32 = 256;
    pub const FIRST_HIDDEN: u32 = 248;
    pub const SCC: Self = Self(248);
    /// Picks among the ways on from an indirect jump or an irreducible loop's header.
    pub const SELECTOR: Self = Self(249);
    /// The `MODE` hardware register.
    pub const MODE: Self = Self(250);
    /// The low word of RDNA's `FLAT_SCRATCH` hardware register. The high word is next.
    pub const FLAT_SCRATCH: [Self; 2] = [Self(251), Self(252)];
    /// How many forks wait for their join.
    pub const FORK_DEPTH: Self = Self(253);
    /// 1 while vector instructions are skipped.
    pub const VSKIP: Self = Self(254);
    /// How often the wave has read a clock.
    pub const CLOCK_READINGS: Self = Self(255);
    pub const FIRST_VECTOR: u32 = 2 * Self::SCALARS;
    const FIRST_COUNTER: u32 = Self::FIRST_VECTOR + Vgpr::COUNT as u32;
    /// How many vertices the lane has emitted to each stream.
    pub const EMITTED: [Self; 4] = {
        let first = Self::FIRST_COUNTER;
        [Self(first), Self(first + 1), Self(first + 2), Self(first + 3)]
    };
    pub const FIRST_FLAG: u32 = Self::FIRST_COUNTER + 4;
    /// The last valid mask has left the lane's pixel out.
    pub const KILLED: Self = Self(Self::FIRST_FLAG);

    pub const fn number(register: Sgpr) -> Self {
        Self(register.0 as u32)
    }

    pub const fn bit(register: Sgpr) -> Self {
        Self(Self::SCALARS + register.0 as u32)
    }

    pub const fn vector(register: Vgpr) -> Self {
        Self(Self::FIRST_VECTOR + register.0 as u32)
    }

    /// Set while a jump to a place that the structuriser guards is under way.
    pub const fn flag(index: u32) -> Self {
        Self(Self::KILLED.0 + 1 + index)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of the 256 scalar or vector registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Bits([u64; 4]);

impl Bits {
    /// The bits of 64 registers.
    #[inline]
    pub fn word_mut(&mut self, word: u8) -> &mut u64 {
        &mut self.0[usize::from(word % 4)]
    }

    #[inline]
    pub fn insert(&mut self, register: u8) {
        self.0[usize::from(register >> 6)] |= 1 << (register & 63);
    }

    #[inline]
    pub fn contains(&self, register: u8) -> bool {
        self.0[usize::from(register >> 6)] >> (register & 63) & 1 != 0
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u8> {
        let (mut words, mut at) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(at)? == 0 {
                at += 1;
            }
            let bit = words[at].trailing_zeros() as usize;
            words[at] &= words[at] - 1;
            Some((64 * at + bit) as u8)
        })
    }
}

impl BitOr for Bits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl BitOrAssign for Bits {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Bits {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl Not for Bits {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// The variables that may still be read. Those of vector registers and flags always may.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Live {
    pub numbers: Bits,
    pub masks: Bits,
}

impl Live {
    /// EXEC, and the hidden registers whose readers are not tracked.
    pub fn always(wave: WaveSize) -> Self {
        let mut live = Self::default();
        (Variable::MODE.0 as u8..=u8::MAX).for_each(|hidden| live.numbers.insert(hidden));
        (0..wave.lanes() / 32).for_each(|n| live.masks.insert(Sgpr::EXEC.dword(n as u8).0));
        live
    }

    #[inline]
    pub fn contains(&self, variable: Variable) -> bool {
        match variable.0 / Variable::SCALARS {
            0 => self.numbers.contains(variable.0 as u8),
            1 => self.masks.contains(variable.0 as u8),
            _ => true,
        }
    }
}

impl BitOr for Live {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { numbers: self.numbers | other.numbers, masks: self.masks | other.masks }
    }
}
