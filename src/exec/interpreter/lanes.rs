//! Sets of lanes, and what a value is in each lane.

/// A bit for each lane of a subgroup.
pub type Mask = u128;

/// A set of lanes, also as a list, which is quicker to walk.
#[derive(Default)]
pub struct LaneSet {
    mask: Mask,
    list: Vec<u8>,
}

impl LaneSet {
    pub fn set(&mut self, mask: Mask) {
        if std::mem::replace(&mut self.mask, mask) != mask {
            self.list.clear();
            self.list.extend(bits(mask).map(|lane| lane as u8));
        }
    }

    pub fn mask(&self) -> Mask {
        self.mask
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn contains(&self, lane: u64) -> bool {
        lane < Mask::BITS.into() && self.mask >> lane & 1 != 0
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.list.iter().map(|&lane| lane.into())
    }

    /// Those of the lanes in which a condition holds.
    pub fn filter(&self, condition: Lanes) -> Mask {
        match condition.uniform() {
            Some(0) => 0,
            Some(_) => self.mask,
            None => self.iter().fold(0, |mask, lane| mask | Mask::from(condition.at(lane)) << lane),
        }
    }
}

/// The lanes of a mask, lowest first.
pub fn bits(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// A scalar in each lane. It has one entry if all lanes agree, so that they are computed once.
#[derive(Clone, Copy)]
pub struct Lanes<'a>(pub &'a [u64]);

impl Lanes<'_> {
    #[inline]
    pub fn at(self, lane: usize) -> u64 {
        self.0[lane & (self.0.len() - 1)]
    }

    #[inline]
    pub fn uniform(self) -> Option<u64> {
        (self.0.len() == 1).then(|| self.0[0])
    }
}
