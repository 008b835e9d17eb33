//! Guest memory as it was first seen, from reads that may overlap.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Part;

/// Pieces that do not overlap, by the number of their first word.
#[derive(Default)]
pub struct Snapshot(BTreeMap<u64, Vec<u32>>);

impl Snapshot {
    /// Keeps the words that are new, and replaces the others by what they were. The guest may write
    /// between two reads, but a request has one value for each word.
    pub fn record(&mut self, address: u64, words: &mut [u32]) {
        let whole = span(address / 4, words);
        let within = |part: &Range<u64>, first: u64| {
            (part.start - first) as usize..(part.end - first) as usize
        };
        let (mut gaps, mut end) = (Vec::new(), whole.end);
        for (&first, piece) in self.0.range(..whole.end).rev() {
            let shared = first.max(whole.start)..span(first, piece).end.min(whole.end);
            if shared.is_empty() {
                break;
            }
            words[within(&shared, whole.start)].copy_from_slice(&piece[within(&shared, first)]);
            gaps.push(shared.end..end);
            end = shared.start;
        }
        gaps.push(whole.start..end);
        for gap in gaps.iter().filter(|gap| !gap.is_empty()) {
            self.0.insert(gap.start, words[within(gap, whole.start)].to_vec());
        }
    }

    /// The address and the words of each unbroken run that lies outside `code`.
    pub fn regions(&self, code: &[Part]) -> Vec<(u64, Vec<u32>)> {
        let is_code =
            |at: &u64| code.iter().any(|part| span(part.address / 4, part.code).contains(at));
        let words = self.0.iter().flat_map(|(&first, piece)| span(first, piece).zip(piece));
        let mut regions: Vec<(u64, Vec<u32>)> = Vec::new();
        for (at, &word) in words.filter(|(at, _)| !is_code(at)) {
            match regions.last_mut() {
                Some((address, run)) if span(*address / 4, run).end == at => run.push(word),
                _ => regions.push((at.wrapping_mul(4), vec![word])),
            }
        }
        regions
    }
}

fn span(first: u64, words: &[u32]) -> Range<u64> {
    first..first + words.len() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_value_of_a_word_stands() {
        let mut snapshot = Snapshot::default();
        snapshot.record(0x104, &mut [1]);
        snapshot.record(0x10c, &mut [3, 4]);
        let mut again = [9; 4];
        snapshot.record(0x100, &mut again);
        assert_eq!(again, [9, 1, 9, 3]);
        assert_eq!(snapshot.regions(&[]), [(0x100, vec![9, 1, 9, 3, 4])]);
        let code = Part::new(&[0], 0x108);
        assert_eq!(snapshot.regions(&[code]), [(0x100, vec![9, 1]), (0x10c, vec![3, 4])]);
    }
}
