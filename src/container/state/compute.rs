//! The state of a compute shader.

use serde_json::json;

use super::Draft;
use crate::Stage;
use crate::container::binary::Register;
use crate::container::bytes::bits;

const MAX_THREADS: u32 = 1024;
/// The usual workgroups with a thread id of one, two and three dimensions.
const USUAL_THREADS: [[u32; 3]; 3] = [[64, 1, 1], [8, 8, 1], [4, 4, 4]];
/// Compilers drop the barriers of a group that is one wave, so a group with one is larger.
const USUAL_THREADS_WITH_BARRIER: [[u32; 3]; 3] = [[256, 1, 1], [16, 16, 1], [8, 8, 4]];

/// What follows the user data.
struct SystemSgprs {
    first: u32,
    group_id: [bool; 3],
    tg_size: bool,
}

impl Draft<'_> {
    pub(super) fn compute(&mut self) -> Stage {
        let rsrc2 = self.binary.register(Register::Rsrc2);
        let dims = match rsrc2 {
            Some(rsrc2) => (bits(rsrc2, 11, 2) as usize + 1).min(3),
            None => self.survey.entry.vgprs_end(3).max(1),
        };
        let system = match rsrc2 {
            Some(rsrc2) => SystemSgprs {
                first: bits(rsrc2, 1, 5),
                group_id: [7, 8, 9].map(|bit| bits(rsrc2, bit, 1) == 1),
                tg_size: bits(rsrc2, 10, 1) == 1,
            },
            None => self.likely_system_sgprs(dims as u32),
        };
        self.user_data(0, system.first);
        if rsrc2.is_none() {
            let axes = ["x", "y", "z"].into_iter().zip(system.group_id).filter(|&(_, on)| on);
            for ((axis, _), register) in axes.zip(system.first..) {
                self.assume(format_args!("group id {axis} in s{register}"));
            }
        }
        self.fields["compute"] = json!({
            "threads": self.threads(dims, &system),
            "group_id": system.group_id,
            "tg_size": system.tg_size,
            "thread_id_dims": dims,
            "lds_bytes": self.lds_bytes(15, 9),
        });
        Stage::Compute
    }

    /// Group ids are the last SGPRs that are read. One that is added to a thread id fixes the rest.
    fn likely_system_sgprs(&self, dims: u32) -> SystemSgprs {
        let entry = &self.survey.entry;
        let (least, most) = (self.user_data_end(u32::MAX), self.binary.max_user_sgprs());
        let is_id = |at: &u32| *at >= least && entry.sgprs >> at & 1 == 1;
        let wave_index = entry
            .wave_index
            .map(u32::from)
            .filter(|&at| at >= least && at + 1 == entry.sgprs_end());
        let end = wave_index.unwrap_or(entry.sgprs_end());
        let anchors = (0..).zip(entry.global_ids).filter_map(|(axis, id)| {
            Some((axis, u32::from(id?.sgpr)))
                .filter(|&(_, at)| (least..end.min(most + 3)).contains(&at))
        });
        let (first_axis, first) = match anchors.min() {
            Some((axis, register)) => {
                let before = (register.saturating_sub(axis)..register).rev().take_while(is_id);
                let before = before.count() as u32;
                (axis - before, register - before)
            }
            None => (0, end.saturating_sub(dims).max(least)),
        };
        let first = first.min(most);
        let axes = first_axis..first_axis + end.saturating_sub(first);
        let group_id = [0, 1, 2].map(|axis| axes.contains(&axis));
        SystemSgprs { first, group_id, tg_size: wave_index.is_some() }
    }

    fn threads(&mut self, dims: usize, system: &SystemSgprs) -> [u32; 3] {
        let given = [0, 1, 2].map(|axis| self.binary.field(Register::NumThread(axis), 0, 16));
        if let [Some(x), Some(y), Some(z)] = given {
            return [x, y, z];
        }
        let usual =
            if self.survey.has_barrier { USUAL_THREADS_WITH_BARRIER } else { USUAL_THREADS };
        let usual = usual[dims - 1];
        let mut threads = std::array::from_fn(|axis| {
            let id = self.survey.entry.global_ids[axis];
            let id = id.filter(|id| axis < dims && u32::from(id.sgpr) >= system.first);
            id.map_or(usual[axis], |id| id.threads)
        });
        if threads.iter().product::<u32>() > MAX_THREADS {
            threads = usual;
        }
        let [x, y, z] = threads;
        self.assume(format_args!("workgroups of {x} x {y} x {z}"));
        threads
    }
}
